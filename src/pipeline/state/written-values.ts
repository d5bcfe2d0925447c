import { DigestIndex, fingerprint } from "../../base/digest-index.js";
import type { Json } from "../../base/json.js";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import type { Node } from "../../cdf/types.js";
import { machineValues, type Trace } from "../../extract/merge/authorship.js";
import { itemsOf, valueKey } from "../../extract/merge/compare.js";
import type { LabelPlace } from "../../extract/merge/types.js";
import { pack, unpack } from "../../learn/learners/pack.js";
import { DamagedRow, decodeRow } from "./row-codec.js";
import { isInstanceKey } from "./rows.js";
import { rowKey, type StateTables } from "./tables.js";

/** Listing this many rows costs about as much as reading one by its key. */
const ROWS_PER_READ = 200;
const FREE_READS = 4;
/** Allows for clocks that disagree, and for a row that is slow to show. */
const OVERLAP_MS = 10_000;
const COLUMNS = ["instance_space", "instance_external_id", "properties"];
const MOST_WARNINGS = 10;

/** In the index, in place of an item's fingerprint. */
const NOTHING_WRITTEN = 1;
const UNREADABLE = 2;

/** How far the rows have been listed. */
interface Listing {
  /** Rows that were written later may be missing. */
  startMs: number;
  cursor?: string;
  isDone: boolean;
}

type Place = Pick<LabelPlace, "id" | "type">;

/** The values that the instance rows, cleared ones included, show a machine to have written in some properties. 16 bytes each. */
export class WrittenValues {
  private readonly table: RawTable<{ properties?: unknown }>;
  private index = new DigestIndex();
  private listing?: Listing;
  private hasAdvanced = false;
  private readCount = 0;
  private damagedCount = 0;

  constructor(
    private readonly tables: StateTables,
    private readonly places: Place[],
    private readonly rowEstimate: number,
  ) {
    this.table = tables.table();
  }

  /** Goes on with a listing that an earlier run saved. */
  resume(bytes: Uint8Array | undefined): void {
    const saved = bytes && !this.listing ? unpack<{ index: Uint8Array; listing: Listing }>(bytes) : undefined;
    if (!saved) return;
    this.index = DigestIndex.load(saved.index);
    this.listing = saved.listing;
  }

  saveIfAdvanced(): Uint8Array | undefined {
    return this.hasAdvanced ? pack({ index: this.index.save(), listing: this.listing }) : undefined;
  }

  /** Reads the rows of a few nodes by key, and lists the table for many. */
  async load(cdf: Cdf, nodes: Node[]): Promise<void> {
    this.readCount += nodes.length;
    await this.tables.needed(async () => {
      if (this.listing || this.readCount > FREE_READS + this.rowEstimate / ROWS_PER_READ) return this.list(cdf, nodes);
      await Promise.all(nodes.map(rowKey).map(async (key) => this.note(key, await this.table.get(cdf, key))));
    });
  }

  /** Undefined where the row knows nothing of the place. A damaged row may have written anything. */
  historyOf(key: string, { id, type }: Place, value: Json): Trace | undefined {
    if (this.index.get(key) === UNREADABLE) return "written";
    const first = this.index.get(`${key}\n${id}`);
    if (first === undefined) return undefined;
    if (first === NOTHING_WRITTEN) return "unwritten";
    const prints = itemsOf(value).map((item) => fingerprint(valueKey([item], type)));
    const isWritten = prints.some((print) => print === first || this.index.get(`${key}\n${id}\n${print}`));
    return isWritten ? "written" : "replaced";
  }

  hasRow(key: string): boolean {
    return this.index.get(key) !== undefined || this.places.some(({ id }) => this.index.get(`${key}\n${id}`));
  }

  private async list(cdf: Cdf, nodes: Node[]): Promise<void> {
    const options = { columns: COLUMNS, limit: 2000 };
    const nowMs = cdf.serverNow();
    const listing = this.listing ?? { startMs: nowMs, isDone: false };
    const isFresh = !this.listing;
    this.listing = listing;
    for await (const { items, nextCursor } of listing.isDone ? [] : this.table.resume(cdf, options, listing.cursor)) {
      for (const { key, columns } of items) this.note(key, columns);
      listing.cursor = nextCursor;
      this.hasAdvanced = true;
    }
    listing.isDone = true;
    const writtenAfterMs = listing.startMs - OVERLAP_MS;
    if (isFresh || nodes.every(({ lastUpdatedTime }) => lastUpdatedTime < writtenAfterMs)) return;
    for await (const page of this.table.pages(cdf, { ...options, writtenAfterMs })) {
      for (const { key, columns } of page) this.note(key, columns);
    }
    listing.startMs = nowMs;
  }

  private note(key: string, columns: { properties?: unknown } | undefined): void {
    if (!columns?.properties || !isInstanceKey(key)) return;
    const row = decodeRow(this.table.name, key, columns);
    if (row instanceof DamagedRow) {
      if (this.damagedCount++ < MOST_WARNINGS) this.tables.log.warn(row.fault.message);
      this.index.set(key, UNREADABLE);
      return;
    }
    const states = Object.values(row.properties);
    const values = states.flatMap(machineValues);
    for (const { id, type } of this.places) {
      if (states.some(({ target }) => target.id === id)) this.add(`${key}\n${id}`, NOTHING_WRITTEN);
      for (const own of values) if (own.id === id) this.add(`${key}\n${id}`, fingerprint(valueKey([own.value], type)));
    }
    if (!this.hasRow(key)) this.index.set(key, NOTHING_WRITTEN);
  }

  /** Most places hold one item, which then takes no second slot. */
  private add(place: string, print: number): void {
    const first = this.index.get(place) ?? NOTHING_WRITTEN;
    if (first === NOTHING_WRITTEN) this.index.set(place, print);
    else if (print !== first && print !== NOTHING_WRITTEN) this.index.set(`${place}\n${print}`, print);
  }
}
