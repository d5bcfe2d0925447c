import * as z from "zod";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import { time } from "../../extract/merge/property-state.js";
import type { Result } from "../../run/types.js";
import { costsSchema } from "./metadata.js";
import type { StateTables } from "./tables.js";

const [text, count] = [z.string(), z.number()];

const runSchema = z.looseObject({
  /** It starts with the run's time, so keys sort oldest first. */
  run_id: text,
  start_time: time,
  /** Absent for a run of the extractor. */
  kind: z.literal("undo").optional(),
  duration_ms: count,
  status: z.enum(["success", "failure"]),
  stop_reason: text,
  message: text,
  model: text,
  generation: text,
  processed: count,
  updated: count,
  skipped: count,
  failed: count,
  asked: count,
  empty: count,
  refilled: count,
  /** Only where a property learns. */
  learned: count.optional(),
  held: count.optional(),
  properties_written: count,
  model_calls: count,
  input_tokens: count,
  output_tokens: count,
  tokens_estimated: z.boolean(),
  cached_input_tokens: count.optional(),
  /** Both are absent where no price was known. */
  cost: count.optional(),
  costs: costsSchema.optional(),
});

export type RunRow = z.output<typeof runSchema>;

export class History {
  private readonly table: RawTable<RunRow>;

  constructor(private readonly tables: StateTables) {
    this.table = tables.table("_runs");
  }

  /** Without the undos. */
  async calls(cdf: Cdf): Promise<RunRow[]> {
    return (await this.list(cdf)).filter(({ kind }) => kind === undefined);
  }

  /** Newest first. A row that cannot be read is left out. */
  async list(cdf: Cdf): Promise<RunRow[]> {
    const rows = (await this.tables.needed(() => this.table.all(cdf))) ?? [];
    return rows
      .flatMap(({ columns }) => runSchema.safeParse(columns).data ?? [])
      .sort((a, b) => (a.start_time < b.start_time ? 1 : -1));
  }

  /** Old runs are removed only now and then, so that an idle run stays cheap. The table may exceed `limit` by 5%. */
  async add(cdf: Cdf, run: RunRow, runCount: number, limit: number): Promise<void> {
    await this.tables.wanted("store the run in the history", cdf, async () => {
      await this.table.put(cdf, [{ key: run.run_id, columns: run }]);
      if (runCount % Math.max(1, Math.floor(limit / 20)) === 0) await this.prune(cdf, limit);
    });
  }

  /** A frequent schedule makes mostly idle runs, which go first; the newest tenth stays whatever it is. */
  private async prune(cdf: Cdf, limit: number): Promise<void> {
    const rows = await this.table.all(cdf, ["start_time", "processed", "status", "kind"]);
    const older = rows
      .sort((a, b) => (a.columns.start_time < b.columns.start_time ? -1 : 1))
      .slice(0, -Math.ceil(limit / 10));
    const matters = ({ columns }: (typeof rows)[number]): number =>
      Number(columns.processed > 0 || columns.kind === "undo" || columns.status === "failure");
    const surplus = older.sort((a, b) => matters(a) - matters(b)).slice(0, Math.max(0, rows.length - limit));
    await this.table.delete(
      cdf,
      surplus.map(({ key }) => key),
    );
  }
}

export function runRowOf(result: Result, about: Pick<RunRow, "start_time" | "model" | "generation">): RunRow {
  const { processed, updated, skipped, failed, asked, empty, refilled, learned, held, usage } = result;
  return {
    run_id: result.runId,
    ...about,
    duration_ms: result.durationMs,
    status: result.status,
    stop_reason: result.stopReason,
    message: result.message,
    ...{ processed, updated, skipped, failed, asked, empty, refilled },
    ...((result.learning ?? learned + held > 0) && { learned, held }),
    properties_written: result.propertiesWritten,
    model_calls: usage.modelCalls,
    input_tokens: usage.inputTokens,
    output_tokens: usage.outputTokens,
    tokens_estimated: usage.estimated,
    ...(usage.cachedInputTokens > 0 && { cached_input_tokens: usage.cachedInputTokens }),
    ...(usage.cost !== null && { cost: usage.cost, costs: usage.costs }),
  };
}
