import { isoTime } from "../../base/clock.js";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import { decodeFailure, dueTimeMs, type FailureRow, type RecordAttempt, timesBlamed } from "./failures.js";
import type { FailureBookmark } from "./metadata.js";
import { idOf } from "./rows.js";
import { rowKey, type StateTables } from "./tables.js";

/** Listing this many rows costs about as much as reading one by its key. */
const ROWS_PER_READ = 50;

type Listed = { failure: FailureRow; writtenMs: number };

/**
 * The failures table, as far as a run has read it. Parked rows pile up, and RAW can filter only by the time of
 * writing, so a bookmark says from when on a run must list the table. Older rows are read by key as their nodes change.
 */
export class Failures {
  private readonly table: RawTable<FailureRow>;
  /** Undefined for a key that is known to have no row. */
  private readonly byKey = new Map<string, FailureRow | undefined>();
  private wholeListing?: Promise<unknown>;
  private singleReads = 0;
  private rowCount = 0;
  private hasWritten = false;

  constructor(
    private readonly tables: StateTables,
    public bookmark?: FailureBookmark,
  ) {
    this.table = tables.table("_failures");
  }

  async loadAll(cdf: Cdf): Promise<this> {
    this.wholeListing ??= this.tables.needed(() => this.read(cdf));
    await this.wholeListing;
    return this;
  }

  /** Loads at least the failures that are due. */
  async loadDue(cdf: Cdf, attempt: RecordAttempt): Promise<void> {
    await this.tables.needed(() => this.follow(cdf, attempt));
  }

  /** Makes `get` exact for this key. */
  async load(cdf: Cdf, key: string): Promise<void> {
    if (this.byKey.has(key)) return;
    if (this.wholeListing || ++this.singleReads * ROWS_PER_READ > this.rowCount) return void (await this.loadAll(cdf));
    const columns = await this.tables.needed(() => this.table.get(cdf, key));
    this.remember(key, columns && decodeFailure(key, columns));
  }

  /** Moves the bookmark past this run's own writes, so that the next run need not read them. */
  async finish(cdf: Cdf, attempt: RecordAttempt): Promise<void> {
    if (this.rowCount <= ROWS_PER_READ) this.bookmark = undefined;
    else if (this.hasWritten)
      await this.tables.wanted("note which failures are due", cdf, () => this.follow(cdf, attempt));
  }

  get(key: string): FailureRow | undefined {
    return this.byKey.get(key);
  }

  /** Those that are loaded. */
  list(): FailureRow[] {
    return [...this.byKey.values()].filter((failure) => failure !== undefined);
  }

  async save(cdf: Cdf, failures: FailureRow[]): Promise<void> {
    const rows = failures.map((columns) => ({ key: rowKey(idOf(columns)), columns }));
    await this.tables.needed(() => this.table.put(cdf, rows));
    for (const { key, columns } of rows) this.noteWrite(key, columns);
  }

  async remove(cdf: Cdf, keys: string[]): Promise<void> {
    const known = keys.filter((key) => this.get(key));
    await this.tables.needed(() => this.table.delete(cdf, known));
    for (const key of known) this.noteWrite(key, undefined);
  }

  /** Makes failures due with a full set of attempts. It is stored, so that it outlasts a run that runs out of time. */
  async revive(cdf: Cdf, failures: FailureRow[], nowMs: number): Promise<void> {
    const fresh = { attempts: 0, parked: false, next_attempt_time: isoTime(nowMs) };
    await this.save(
      cdf,
      failures.map((failure) => ({ ...failure, revived_after: timesBlamed(failure), ...fresh })),
    );
  }

  /** Lists what was written after the bookmark, and the older rows too once one of them is due. */
  private async follow(cdf: Cdf, { generation, nowMs }: RecordAttempt): Promise<void> {
    const known = this.bookmark?.generation === generation ? this.bookmark : undefined;
    const due = known?.waiting && known.waiting.due_ms <= nowMs ? known.waiting : undefined;
    this.rowCount ||= known?.row_count ?? 0;
    const rows = await this.read(cdf, due ? due.written_ms - 1 : known?.read_until_ms);
    if (!known) this.wholeListing ??= Promise.resolve();
    let waiting = due ? null : (known?.waiting ?? null);
    let read_until_ms = known?.read_until_ms ?? 0;
    for (const { failure, writtenMs } of rows) {
      read_until_ms = Math.max(read_until_ms, writtenMs);
      const dueMs = dueTimeMs(failure, generation);
      if (dueMs === undefined) continue;
      const { written_ms = writtenMs, due_ms = dueMs } = waiting ?? {};
      waiting = { written_ms: Math.min(written_ms, writtenMs), due_ms: Math.min(due_ms, dueMs) };
    }
    this.bookmark = { generation, row_count: this.rowCount, read_until_ms, waiting };
  }

  private async read(cdf: Cdf, writtenAfterMs?: number): Promise<Listed[]> {
    const rows: Listed[] = [];
    for await (const page of this.table.pages(cdf, { writtenAfterMs })) {
      for (const { key, columns, lastUpdatedTime } of page) {
        const failure = decodeFailure(key, columns);
        if (failure) rows.push({ failure, writtenMs: lastUpdatedTime });
        this.remember(key, failure);
      }
    }
    this.rowCount = Math.max(rows.length, writtenAfterMs === undefined ? 0 : this.rowCount);
    return rows;
  }

  /** What this run has written since the read began is newer. */
  private remember(key: string, failure: FailureRow | undefined): void {
    if (!this.byKey.has(key)) this.byKey.set(key, failure);
  }

  private noteWrite(key: string, failure: FailureRow | undefined): void {
    this.rowCount += Number(failure !== undefined) - Number(this.get(key) !== undefined);
    this.hasWritten = true;
    this.byKey.set(key, failure);
  }
}
