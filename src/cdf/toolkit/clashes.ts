import type { Config, FilterConfig } from "../../base/config/schema.js";
import { lookUp, stableJson } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { ModuleOptions } from "./options.js";
import { type StagedPipeline, tablesOf } from "./pipeline-config.js";
import { configsIn } from "./reach.js";
import type { Files } from "./resources.js";
import { itemsOf } from "./stopped.js";
import { resolve, type Values } from "./template.js";

/* What the pipelines of one module must not share. `values` are one environment's variables. */

const LONGEST_TABLE_NAME = 64;
const MOST_TASKS_AT_ONCE = 50;
const LIMITS = [
  { kind: "Schedule", most: 100, limit: "schedules, and a function can have", remedy: "use --scheduler workflow" },
  {
    kind: "WorkflowTrigger",
    most: 200,
    limit: "triggers, and a project can have",
    remedy: "use --no-on-change, or partitions in place of pipelines",
  },
] as const;

export function refuseSharing(pipelines: StagedPipeline[], values: Values): void {
  const ids = new Set<string>();
  const owners = new Map<string, string>();
  for (const part of pipelines.flatMap(({ parts }) => parts)) {
    const id = resolve(part.externalId, values);
    // Ids name files, and some disks ignore case.
    if (ids.has(id.toLowerCase())) {
      throw new ExtractorError(`Two pipelines or partitions would have the id ${id}. Give one of them another.`);
    }
    ids.add(id.toLowerCase());
    for (const name of tablesOf(part).map((table) => resolve(table, values))) {
      const table = `${resolve(part.rawDatabase, values)}/${name}`;
      const remedy = "stateStore.rawTable in its config";
      if (owners.has(table)) {
        const cause = `The pipelines ${owners.get(table)} and ${id} would share the state table ${table}`;
        throw new ExtractorError(`${cause}, and only one could run. Give the new one another ${remedy}.`);
      }
      if (name.length > LONGEST_TABLE_NAME) {
        const cause = `The pipeline ${id} needs the table ${name}, and RAW allows ${LONGEST_TABLE_NAME} characters`;
        throw new ExtractorError(`${cause}. Set a shorter ${remedy}.`);
      }
      owners.set(table, id);
    }
  }
}

export function adviceOnNumber(pipelines: StagedPipeline[], scheduler: ModuleOptions["scheduler"]): string[] {
  const count = pipelines.flatMap(({ parts }) => parts).length;
  if (scheduler === "function" || count <= MOST_TASKS_AT_ONCE) return [];
  const limit = `CDF runs ${MOST_TASKS_AT_ONCE} tasks at once`;
  return [`There are ${count} pipelines and partitions, and ${limit}. Give them schedules that do not coincide.`];
}

/** `files` include the stopped triggers and schedules, which CDF counts too. */
export function refuseTooMany(files: Files): void {
  for (const { kind, most, limit, remedy } of LIMITS) {
    const { length } = itemsOf(files, kind);
    if (length <= most) continue;
    throw new ExtractorError(
      `The module would have ${length} ${limit} ${most}. Delete stopped ones, in CDF and in the module, or ${remedy}.`,
    );
  }
}

interface Writer {
  name: string;
  view: string;
  /** Undefined for every property that can be filled. */
  targets?: string[];
  /** Those of each partition. */
  filters: FilterConfig[][];
}

/** Only a warning, since filters may keep two pipelines apart in ways that only the data shows. */
export function adviceOnTargets(pipelines: StagedPipeline[], values: Values): string[] {
  const writers = pipelines.length > 1 ? pipelines.flatMap((pipeline) => writerOf(pipeline, values) ?? []) : [];
  return writers.flatMap((one, index) =>
    writers.slice(0, index).flatMap((other) => {
      const shared = one.view === other.view ? sharedTargets(other, one) : [];
      const meets = (own: FilterConfig[]): boolean => other.filters.some((theirs) => !areDisjoint(own, theirs));
      if (shared.length === 0 || !one.filters.some(meets)) return [];
      return (
        `The pipelines ${other.name} and ${one.name} both write ${shared.join(", ")} in ${one.view}. A node that both ` +
        "read is paid for twice, and one may overwrite the other. Give each its own properties, or " +
        "filters that exclude the other's nodes."
      );
    }),
  );
}

function writerOf(pipeline: StagedPipeline, values: Values): Writer | undefined {
  const configs = configsIn(pipeline, values);
  if (!configs[0]) return undefined;
  const { view, targetView = view, extraction } = configs[0];
  return {
    name: pipeline.id ?? pipeline.parts.map(({ externalId }) => resolve(externalId, values)).join(", "),
    // The versions of a view mostly show the same stored properties.
    view: `${targetView.space}:${targetView.externalId}`,
    targets: targetsOf(extraction),
    filters: configs.map(({ processing: { filters, spaces } }) =>
      spaces.length > 0 ? [...filters, { type: "in", property: ["node", "space"], value: spaces }] : filters,
    ),
  };
}

function targetsOf(extraction: Config["extraction"]): string[] | undefined {
  const { properties, propertiesToExtract = [], aiPropertyMapping = {}, aiTimestampProperty } = extraction;
  const targets = properties?.length
    ? properties.flatMap((each) => [each.targetProperty ?? each.property, each.confidenceProperty ?? []].flat())
    : propertiesToExtract.map((name) => lookUp(aiPropertyMapping, name) ?? name);
  return targets.length > 0 ? targets.concat(aiTimestampProperty ?? []) : undefined;
}

function sharedTargets({ targets: one }: Writer, { targets: other }: Writer): string[] {
  return one && other ? one.filter((name) => other.includes(name)) : (one ?? other ?? ["every property"]);
}

/** Whether the two ask for different values of one property. */
function areDisjoint(one: FilterConfig[], other: FilterConfig[]): boolean {
  const listing = (filters: FilterConfig[]): { property: string; values: string[] }[] =>
    filters
      .filter(({ type }) => type === "equals" || type === "in")
      .map(({ property, value }) => ({ property: stableJson(property), values: [value].flat().map(stableJson) }));
  return listing(one).some(({ property, values }) =>
    listing(other).some((theirs) => theirs.property === property && !theirs.values.some((v) => values.includes(v))),
  );
}
