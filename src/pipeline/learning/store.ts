import { hash } from "node:crypto";
import * as z from "zod";
import { isPlainObject, lookUp, signatureOf } from "../../base/data.js";
import type { RawTable } from "../../cdf/raw.js";
import type { StoredCheck, TrainingStore } from "../../dataset/training/store.js";
import type { Call } from "../../run/call.js";
import { LEARNING_KEY } from "../state/metadata.js";
import type { StateTables } from "../state/tables.js";

/** As base64 this is 2,000,000 characters, and RAW takes 2,621,440 in a value. */
const PART_BYTES = 1_500_000;

/** Where a blob's parts are. The hash tells if one is missing, or was overwritten by a run that overlapped. */
const blobReference = z.object({ slot: z.int().nonnegative(), parts: z.int().min(0).max(1000), sha256: z.string() });
const mainRow = z.looseObject({ blobs: z.record(z.string(), blobReference).catch({}) });
const partRow = z.object({ base64: z.string() });
const checksRow = z.object({ checks: z.array(z.custom<StoredCheck>(isPlainObject)) });

type BlobReference = z.output<typeof blobReference>;

/**
 * The row `_learning` of the instance table, and the rows whose keys start with that. A blob goes into a slot that
 * nothing refers to, and counts once the row does, so a kill leaves the earlier one whole.
 */
export class RawTrainingStore implements TrainingStore {
  private readonly table: RawTable<object>;
  private row?: Promise<z.output<typeof mainRow> | undefined>;

  /** State of an older format keeps its checks under their definition and `wording`, a signature of the inputs. */
  constructor(
    private readonly call: Call,
    private readonly tables: StateTables,
    private readonly wording = "",
  ) {
    this.table = tables.table();
  }

  state(): Promise<z.output<typeof mainRow> | undefined> {
    this.row ??= this.get(LEARNING_KEY, mainRow);
    return this.row;
  }

  async blob(name: string): Promise<Uint8Array | undefined> {
    const reference = lookUp((await this.state())?.blobs, name);
    if (!reference) return undefined;
    const parts = await Promise.all(keysOf(reference).map((key) => this.get(key, partRow)));
    const bytes = Buffer.concat(parts.map((part) => Buffer.from(part?.base64 ?? "", "base64")));
    return hash("sha256", bytes) === reference.sha256 ? bytes : undefined;
  }

  async save(state: object, changed: Record<string, Uint8Array | null | undefined> = {}): Promise<void> {
    const before = (await this.state())?.blobs ?? {};
    const blobs = { ...before };
    for (const [name, bytes] of Object.entries(changed)) {
      if (bytes) blobs[name] = await this.putBlob(bytes, [...Object.values(before), ...Object.values(blobs)]);
      else delete blobs[name];
    }
    const row = { ...state, blobs };
    await this.put(LEARNING_KEY, row);
    this.row = Promise.resolve(row);
    const unused = Object.keys(changed).flatMap((name) => lookUp(before, name) ?? []);
    await this.tables.wanted("delete the earlier trained model", this.call.cdf("committing"), (cdf) =>
      this.table.delete(cdf, unused.flatMap(keysOf)),
    );
  }

  async checks(definition: string): Promise<StoredCheck[]> {
    const state = await this.state();
    const row = await this.get(checksKey(definition), checksRow);
    if (row || state?.format) return row?.checks ?? [];
    return (await this.get(checksKey(signatureOf([definition, this.wording])), checksRow))?.checks ?? [];
  }

  saveChecks(definition: string, checks: StoredCheck[]): Promise<void> {
    return this.put(checksKey(definition), { checks });
  }

  /** RAW cannot list by prefix, so this lists every key. The main row goes last, so that a kill leaves it to do again. */
  async clear(kept: Record<string, StoredCheck[]> = {}): Promise<void> {
    for (const [definition, checks] of Object.entries(kept)) await this.saveChecks(definition, checks);
    const keptKeys = Object.keys(kept).map(checksKey);
    const cdf = this.call.cdf();
    await this.tables.needed(async () => {
      const keys = await this.table.gather(cdf, { columns: ["format"] }, (rows) =>
        rows.map(({ key }) => key).filter((key) => key.startsWith(`${LEARNING_KEY}.`) && !keptKeys.includes(key)),
      );
      await this.table.delete(cdf, keys);
      await this.table.delete(cdf, [LEARNING_KEY]);
    });
    this.row = Promise.resolve(undefined);
  }

  private async putBlob(bytes: Uint8Array, inUse: BlobReference[]): Promise<BlobReference> {
    let slot = 0;
    while (inUse.some((reference) => reference.slot === slot)) slot++;
    const reference = { slot, parts: Math.ceil(bytes.length / PART_BYTES), sha256: hash("sha256", bytes) };
    const putPart = (key: string, part: number): Promise<void> =>
      this.put(key, {
        base64: Buffer.from(bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES)).toString("base64"),
      });
    await Promise.all(keysOf(reference).map(putPart));
    return reference;
  }

  /** Undefined where the row is missing or malformed. */
  private async get<T>(key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    return schema.safeParse(await this.tables.needed(() => this.table.get(this.call.cdf(), key))).data;
  }

  private async put(key: string, columns: object): Promise<void> {
    await this.tables.needed(() => this.table.put(this.call.cdf("committing"), [{ key, columns }]));
  }
}

const checksKey = (definition: string): string => `${LEARNING_KEY}.checks.${definition}`;

function keysOf({ slot, parts }: BlobReference): string[] {
  return Array.from({ length: parts }, (_, part) => `${LEARNING_KEY}.${slot}.${part}`);
}
