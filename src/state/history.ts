import type { Cdf } from "../cdf/client.js";
import type { RawTable } from "../cdf/raw.js";
import type { StateTables } from "./tables.js";

/** A run's id starts with its time, so keys sort oldest first. */
export type RunRow = {
  run_id: string;
  start_time: string;
  duration_ms: number;
  status: "success" | "failure";
  stop_reason: string;
  message: string;
  model: string;
  generation: string;
  processed: number;
  updated: number;
  skipped: number;
  failed: number;
  asked: number;
  empty: number;
  refilled: number;
  properties_written: number;
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  tokens_estimated: boolean;
};

export class History {
  private readonly table: RawTable<RunRow>;

  constructor(private readonly tables: StateTables) {
    this.table = tables.table("_runs");
  }

  /** Newest first. */
  async list(cdf: Cdf): Promise<RunRow[]> {
    const rows = (await this.tables.needed(() => this.table.all(cdf))) ?? [];
    return rows.map(({ columns }) => columns).sort((a, b) => (a.start_time < b.start_time ? 1 : -1));
  }

  /** Old runs are removed only now and then, so that an idle call stays cheap. The table may exceed `limit` by 5%. */
  async add(cdf: Cdf, run: RunRow, runCount: number, limit: number): Promise<void> {
    await this.tables.wanted("store the run in the history", cdf, async () => {
      await this.table.put(cdf, [{ key: run.run_id, columns: run }]);
      if (runCount % Math.max(1, Math.floor(limit / 20)) === 0) await this.prune(cdf, limit);
    });
  }

  /** A frequent schedule makes mostly idle runs, which go first; the newest tenth stays whatever it is. */
  private async prune(cdf: Cdf, limit: number): Promise<void> {
    const rows = await this.table.all(cdf, ["start_time", "processed", "status"]);
    const older = rows
      .sort((a, b) => (a.columns.start_time < b.columns.start_time ? -1 : 1))
      .slice(0, -Math.ceil(limit / 10));
    const matters = ({ columns }: (typeof rows)[number]): number =>
      Number(columns.processed > 0 || columns.status === "failure");
    const surplus = older.sort((a, b) => matters(a) - matters(b)).slice(0, Math.max(0, rows.length - limit));
    await this.table.delete(
      cdf,
      surplus.map(({ key }) => key),
    );
  }
}
