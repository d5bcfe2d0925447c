import { isPlainObject, lookUp } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";
import { answerIn, type PropertyState } from "../../extract/merge/property-state.js";
import { LEARNING_KEY, METADATA_KEY, type Metadata, migratedDefinition, RESET_KEY, REVIEWED_KEY } from "./metadata.js";
import { DamagedRow, decodeProperty, decodeRow, encodeRow, type InstanceRow, ROW_COLUMNS } from "./row-codec.js";
import { isKeyOf, rowKey, type StateTables } from "./tables.js";

/** A row before it is decoded. */
type UndecodedRow = { digest?: string; properties?: unknown; stale?: unknown };

type FoundState = { id: NodeId; name: string; state: PropertyState };

/** Rows that may be written back come with other people's columns, and so with the trained model, which is large. */
type RowUse = "reading" | "rewriting";

/** The digest of a row that has work left. No node matches it. */
export const UNSETTLED = 0;

/** Listing this many digests costs about as much as reading one row by its key. */
const DIGESTS_PER_READ = 1000;
const FREE_READS = 4;
const MOST_WARNINGS = 10;

export function idOf(row: Pick<InstanceRow, "instance_space" | "instance_external_id">): NodeId {
  return { space: row.instance_space, externalId: row.instance_external_id };
}

/**
 * The instance rows. Each has a digest of the node as it was when nothing was left to do, so a node that matches
 * it is passed over without its row being read.
 */
export class InstanceRows {
  private readonly table: RawTable<UndecodedRow>;
  private readonly index = new DigestIndex();
  private readonly generationStartMs: number;
  private readonly clearedMs: number;
  private readonly damagedKeys = new Set<string>();
  private isIndexComplete = false;
  private expectedCount = 0;
  /** About how many rows there are. */
  estimate: number;

  constructor(
    private readonly tables: StateTables,
    private readonly metadata: Metadata,
  ) {
    this.table = tables.table();
    this.generationStartMs = Date.parse(metadata.generation_start ?? "") || 0;
    this.clearedMs = Date.parse(metadata.history_cleared_at ?? "") || 0;
    this.estimate = metadata.row_estimate;
  }

  /** Announces nodes to come. Once single reads would cost more, all digests are listed instead. */
  async expect(cdf: Cdf, count: number): Promise<void> {
    this.expectedCount += count;
    if (this.isIndexComplete || this.expectedCount <= FREE_READS + this.estimate / DIGESTS_PER_READ) return;
    await this.tables.needed(async () => {
      let rowCount = 0;
      for await (const page of this.table.pages(cdf, { columns: ["digest"] })) {
        const rows = page.filter(({ key, columns }) => this.counts(key, columns));
        rowCount += rows.length;
        // What this run has written since the listing began is newer.
        for (const { key, columns } of rows)
          if (this.index.get(key) === undefined) this.index.set(key, digestIn(columns));
      }
      this.estimate = rowCount;
      this.isIndexComplete = true;
    });
  }

  isKnownSettled(key: string, digest: number): boolean {
    return this.index.get(key) === digest;
  }

  async read(cdf: Cdf, key: string): Promise<InstanceRow | DamagedRow | undefined> {
    if (this.isIndexComplete && this.index.get(key) === undefined) return undefined;
    const row = await this.tables.needed(() => this.table.get(cdf, key));
    return row && this.decode(key, row);
  }

  /** Damaged rows are left out, with a warning. */
  async *all(cdf: Cdf, use: RowUse = "reading"): AsyncGenerator<InstanceRow[]> {
    for await (const { rows } of this.from(cdf, undefined, use)) yield rows;
  }

  /** The same from a cursor on. Each page has the cursor of the next, if there is one. */
  async *from(
    cdf: Cdf,
    cursor: string | undefined,
    use: RowUse = "reading",
  ): AsyncGenerator<{ rows: InstanceRow[]; cursor?: string }> {
    if (!this.tables.isOn) return;
    const columns = use === "reading" ? ROW_COLUMNS : undefined;
    for await (const { items, nextCursor } of this.table.resume(cdf, { limit: 2000, columns }, cursor)) {
      yield { rows: items.map(({ key, columns }) => this.decode(key, columns)).filter(isSound), cursor: nextCursor };
    }
  }

  /** The states of these properties that have one of these statuses, at a fraction of the cost of whole rows. */
  states(cdf: Cdf, names: string[], statuses: string[]): Promise<FoundState[]> {
    const columns = ["instance_space", "instance_external_id", "properties", "digest"];
    return this.table.gather(cdf, { limit: 2000, columns }, (page) => {
      const found: FoundState[] = [];
      for (const { key, columns: row } of page) {
        for (const name of names) {
          const stored = isPlainObject(row.properties) && lookUp(row.properties, name);
          if (!isPlainObject(stored) || !statuses.includes(String(stored.status)) || !this.counts(key, row)) continue;
          const [id, state] = [idOf(row as InstanceRow), decodeProperty(stored)];
          if (state && isKeyOf(key, id)) found.push({ id, name, state: this.migrated(state) });
          // For its warning.
          else this.decode(key, row);
        }
      }
      return found;
    });
  }

  /** By property name: how many nodes hold a value that we wrote for an earlier text. */
  async staleCounts(cdf: Cdf): Promise<Map<string, number>> {
    const counts = new Map<string, number>();
    for await (const page of this.tables.isOn ? this.table.pages(cdf, { columns: ["digest", "stale"] }) : []) {
      for (const { key, columns } of page) {
        if (!Array.isArray(columns.stale) || !this.counts(key, columns)) continue;
        for (const name of columns.stale) counts.set(name, (counts.get(name) ?? 0) + 1);
      }
    }
    return counts;
  }

  async write(cdf: Cdf, rows: { row: InstanceRow; digest: number }[]): Promise<void> {
    const prefix = this.generationStartMs.toString(36);
    const items = rows.map(({ row, digest }) => ({
      key: rowKey(idOf(row)),
      columns: encodeRow({ ...row, digest: `${prefix}.${digest.toString(36)}` }),
    }));
    // Should the write's fate stay unknown, the row must be read, not assumed.
    for (const { key } of items) this.index.set(key, UNSETTLED);
    await this.tables.needed(() => this.table.put(cdf, items));
    for (const { key, columns } of items) this.index.set(key, digestIn(columns));
  }

  /** Deletes the rows that `clearHistory` has already made void. A row without a digest is not ours. */
  async purge(cdf: Cdf): Promise<void> {
    for await (const page of this.table.pages(cdf, { columns: ["digest"] })) {
      const cleared = page.filter(({ key, columns }) => columns.digest && !this.counts(key, columns));
      await this.table.delete(
        cdf,
        cleared.map(({ key }) => key),
      );
    }
  }

  private decode(key: string, columns: UndecodedRow): InstanceRow | DamagedRow | undefined {
    if (!(columns.digest || columns.properties) || !this.counts(key, columns)) return undefined;
    const row = decodeRow(this.table.name, key, columns);
    if (row instanceof DamagedRow && !this.damagedKeys.has(key) && this.damagedKeys.size < MOST_WARNINGS) {
      this.damagedKeys.add(key);
      this.tables.log.warn(row.fault.message);
    }
    if (isSound(row)) for (const state of Object.values(row.properties)) this.migrated(state);
    return row;
  }

  private migrated(state: PropertyState): PropertyState {
    const answer = answerIn(state);
    if (answer) answer.definition = migratedDefinition(this.metadata, answer.definition);
    return state;
  }

  private counts(key: string, row: Pick<InstanceRow, "digest">): boolean {
    return isInstanceKey(key) && (Number.parseInt(String(row.digest ?? ""), 36) || 0) >= this.clearedMs;
  }
}

export function isSound(row: InstanceRow | DamagedRow | undefined): row is InstanceRow {
  return row !== undefined && !(row instanceof DamagedRow);
}

export function isInstanceKey(key: string): boolean {
  return key !== METADATA_KEY && key !== RESET_KEY && key !== REVIEWED_KEY && !key.startsWith(LEARNING_KEY);
}

export function digestIn(row: Pick<InstanceRow, "digest">): number {
  return Number.parseInt(String(row.digest).split(".")[1] ?? "", 36) || UNSETTLED;
}
