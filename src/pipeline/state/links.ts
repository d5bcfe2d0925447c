import * as z from "zod";
import { DigestIndex, fingerprint } from "../../base/digest-index.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { RawTable } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";
import type { Link } from "../../extract/related/related.js";
import { rowKey, type StateTables } from "./tables.js";

type LinkRow = { records: string[] };

const recordNames = z.array(z.string()).catch([]);
const FREE_READS = 4;
/** Listing the links of this many records costs about as much as reading one link by its key. */
const RECORDS_PER_READ = 200;

const keyOf = (relation: string, holder: NodeId): string => `${relation}:${rowKey(holder)}`;
const fingerprintOf = (records: string[]): number => fingerprint(records.join("\n"));

/** The records that each child or edge was read for. One that has moved shows only where it is now. */
export class Links {
  private readonly table: RawTable<LinkRow>;
  /** A fingerprint of each row that this run has listed or written. */
  private readonly index = new DigestIndex();
  private isIndexComplete = false;
  private readCount = 0;
  private lastWrite: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly tables: StateTables,
    private readonly recordCount: number,
  ) {
    this.table = tables.table("_links");
  }

  /** All the records that these have been read for. `current` are known already, and may be left out. */
  async recordsOf(cdf: Cdf, relation: string, holders: NodeId[], current: NodeId[][]): Promise<NodeId[]> {
    const wanted = holders.map((holder, index) => ({
      key: keyOf(relation, holder),
      records: (current[index] ?? []).map(nodeName),
    }));
    return (await this.stored(cdf, wanted)).flat().flatMap((name) => parseNodeName(name) ?? []);
  }

  /** A holder that changed after `settledMs` may have moved, and its former record must be kept until that change is processed. */
  note(cdf: Cdf, links: Link[], settledMs: number): Promise<void> {
    const write = this.lastWrite.then(() => this.write(cdf, links, settledMs));
    this.lastWrite = write.catch(() => {});
    return write;
  }

  private async write(cdf: Cdf, links: Link[], settledMs: number): Promise<void> {
    const unknown = links
      .map(({ relation, holder, record }) => ({
        key: keyOf(relation, holder),
        records: [nodeName(record)],
        isSettled: holder.lastUpdatedTime < settledMs,
      }))
      .filter(({ key, records }) => this.index.get(key) !== fingerprintOf(records));
    const recent = unknown.filter(({ isSettled }) => !isSettled);
    const stored = await this.stored(cdf, recent);
    const merged = recent.flatMap(({ key, records }, index) => {
      const former = stored[index] ?? [];
      return records.every((name) => former.includes(name)) ? [] : [{ key, records: [...former, ...records] }];
    });
    const rows = [...unknown.filter(({ isSettled }) => isSettled), ...merged];
    const items = new Map(rows.map(({ key, records }) => [key, { key, columns: { records } }]));
    await this.tables.needed(() => this.table.put(cdf, [...items.values()]));
    for (const { key, columns } of items.values()) this.index.set(key, fingerprintOf(columns.records));
  }

  /** Each row's records. Where the index shows that they are the expected ones, the row is not read. */
  private async stored(cdf: Cdf, wanted: ({ key: string } & LinkRow)[]): Promise<string[][]> {
    this.readCount += wanted.length;
    if (this.readCount > FREE_READS + this.recordCount / RECORDS_PER_READ) await this.list(cdf);
    return Promise.all(
      wanted.map(async ({ key, records }) => {
        const print = this.index.get(key);
        if (print === fingerprintOf(records)) return records;
        if (print === undefined && this.isIndexComplete) return [];
        const found = recordNames.parse((await this.tables.needed(() => this.table.get(cdf, key)))?.records);
        if (this.index.get(key) === undefined) this.index.set(key, fingerprintOf(found));
        return found;
      }),
    );
  }

  private async list(cdf: Cdf): Promise<void> {
    if (this.isIndexComplete) return;
    await this.tables.needed(async () => {
      for await (const page of this.table.pages(cdf, {})) {
        // What this run has written since the listing began is newer.
        for (const { key, columns } of page)
          if (this.index.get(key) === undefined) this.index.set(key, fingerprintOf(recordNames.parse(columns.records)));
      }
      this.isIndexComplete = true;
    });
  }
}
