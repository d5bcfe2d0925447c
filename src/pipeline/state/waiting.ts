import type { Cdf } from "../../cdf/client.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { RawTable } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";
import type { ExpandedNode } from "../../extract/related/related.js";
import { rowKey, type StateTables } from "./tables.js";

/** The records that wait for a file's text. CDF sends no signal when it has indexed one, so each run looks. */
export class Waiting {
  /** The file that each waits for, as this run found. */
  readonly files = new Map<string, string>();
  private readonly table: RawTable<{ record: string; file?: string }>;
  private readonly stored = new Set<string>();
  private readonly processed: string[] = [];

  constructor(private readonly tables: StateTables) {
    this.table = tables.table("_waiting");
  }

  async list(cdf: Cdf): Promise<NodeId[]> {
    const rows = (await this.tables.needed(() => this.table.all(cdf))) ?? [];
    for (const { key } of rows) this.stored.add(key);
    return rows.flatMap(({ columns }) => parseNodeName(String(columns.record)) ?? []);
  }

  async add(cdf: Cdf, records: ExpandedNode[]): Promise<void> {
    for (const record of records) this.files.set(rowKey(record), record.waitsFor ?? "");
    const rows = records
      .map((record) => ({ key: rowKey(record), columns: { record: nodeName(record), file: record.waitsFor } }))
      .filter(({ key }) => !this.stored.has(key));
    await this.tables.needed(() => this.table.put(cdf, rows));
    for (const { key } of rows) this.stored.add(key);
  }

  markProcessed(ids: NodeId[]): void {
    this.processed.push(...ids.map(rowKey));
  }

  /** Deletes the rows of those that were processed, and did not have to wait again. */
  async finish(cdf: Cdf): Promise<void> {
    const keys = this.processed.filter((key) => !this.files.has(key));
    await this.tables.wanted("update the records that wait for files", cdf, (connection) =>
      this.table.delete(connection, keys),
    );
  }
}
