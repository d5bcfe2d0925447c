import * as z from "zod";
import { listOf, name, optional, section } from "../../base/config/fields.js";
import { checkStrictly } from "../../base/config/load.js";
import { filter } from "../../base/config/schema.js";
import { isPlainObject, sha256, stableJson } from "../../base/data.js";
import { ConfigError, ExtractorError } from "../../base/errors.js";

/** CDF runs at most this many workflow tasks at once in a project. */
const MOST_PARTITIONS = 50;
/** Leaves room in a RAW table's name for the default table before it, and "_failures" after it. */
const LONGEST_NAME = 32;
const TABLE_SUFFIX = /(^|_)(failures|runs|reviews)$/;
const SPACE_RULE = "Not a space's id. Use a letter, then at most 42 letters, digits, dashes or underscores.";
const NAME_RULE = `Use at most ${LONGEST_NAME} characters: a-z, A-Z, digits, dashes or underscores.`;

const partitionName = z
  .string()
  .max(LONGEST_NAME, NAME_RULE)
  .regex(/^[\w-]+$/, NAME_RULE);
const spaces = listOf(name("a space's id").refine((id) => /^[a-zA-Z][\w-]{0,42}$/.test(id), SPACE_RULE));

export const partitionsSchema = z.array(z.object({ name: partitionName, filters: z.array(filter).min(1) }));
export type Partition = z.output<typeof partitionsSchema>[number];

const entrySchema = section({
  name: optional(name("the partition's name").pipe(partitionName)),
  space: optional(spaces),
  spaces: optional(spaces),
  filters: optional(listOf(filter)),
});
const listSchema = z.object({ partitions: z.array(entrySchema) });
type PartitionEntry = z.output<typeof entrySchema>;

/** `given` lists space ids, or maps of `name`, `spaces` and `filters`, and may stand under a key `partitions`. */
export function parsePartitions(given: unknown): Partition[] {
  const list = isPlainObject(given) && Object.keys(given).length === 1 ? given.partitions : given;
  if (!Array.isArray(list) || list.length === 0) {
    throw new ExtractorError('Expected a list of partitions. Start each with "- ": a space, or a name with filters.');
  }
  if (list.length > MOST_PARTITIONS) {
    const limit = `CDF runs at most ${MOST_PARTITIONS} tasks at once`;
    throw new ExtractorError(`There are ${list.length} partitions, and ${limit}. Put several spaces in one.`);
  }
  const entries = list.map((entry) => (typeof entry === "string" ? { space: entry } : entry));
  const partitions = checkStrictly(listSchema, { partitions: entries }).partitions.map(partitionOf);
  refuseOverlap(partitions);
  return partitions;
}

function partitionOf(entry: PartitionEntry, index: number): Partition {
  const refuse = (message: string): Error => new ConfigError([{ key: `partitions[${index}]`, message }]);
  const ids = [...(entry.space ?? []), ...(entry.spaces ?? [])];
  const bySpace = ids.length > 0 ? [{ type: "in" as const, property: ["node", "space"], value: ids }] : [];
  const filters = [...bySpace, ...(entry.filters ?? [])];
  if (filters.length === 0) throw refuse("It would take the whole view. Give it spaces or filters.");
  const name = entry.name ?? (ids.length === 1 && filters.length === 1 ? nameOfSpace(ids.join("")) : undefined);
  if (!name) throw refuse("Only a single space names itself. Add a name: it goes into the pipeline's id.");
  if (TABLE_SUFFIX.test(name)) throw refuse(`"${name}" could name another partition's table. End the name otherwise.`);
  return { name, filters };
}

function nameOfSpace(space: string): string {
  const fits = space.length <= LONGEST_NAME && !TABLE_SUFFIX.test(space);
  return fits ? space : `${space.slice(0, LONGEST_NAME - 7)}_${sha256(space).slice(0, 6)}`;
}

/** Catches what can be told without the data. A node in two partitions is paid for twice. */
function refuseOverlap(partitions: Partition[]): void {
  for (const [index, one] of partitions.entries()) {
    for (const other of partitions.slice(0, index)) {
      if (one.name.toLowerCase() === other.name.toLowerCase()) {
        throw new ExtractorError(`The partition "${one.name}" is there twice. Remove or rename one.`);
      }
      if (covers(one, other) || covers(other, one)) {
        throw new ExtractorError(
          `The partitions "${other.name}" and "${one.name}" take some of the same nodes, which would be paid for ` +
            "twice. Give each space or filter to one partition.",
        );
      }
    }
  }
}

/** Whether every filter of `wide` lets through nodes that `narrow` asks for by name. */
function covers(wide: Partition, narrow: Partition): boolean {
  type Filter = Partition["filters"][number];
  const choices = ({ type, property, value }: Filter): string[] =>
    type === "in" && Array.isArray(value)
      ? value.map((item) => stableJson(["equals", property, item]))
      : [stableJson([type, property, value])];
  const asked = new Set(narrow.filters.flatMap(choices));
  return wide.filters.every((filter) => choices(filter).some((choice) => asked.has(choice)));
}
