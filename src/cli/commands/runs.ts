import { describeCost, formatCost } from "../../models/limits/cost-text.js";
import { STORE_IS_OFF } from "../../pipeline/operate/pipeline-state.js";
import { costOfRuns, listRuns } from "../../pipeline/operate/runs.js";
import type { RunRow } from "../../pipeline/state/history.js";
import type { CommandSpec } from "../command.js";
import { operateOn } from "../connect.js";
import { limitOption } from "../operator-options.js";
import { type ProjectFlags, projectOptions } from "../options.js";
import { formatDuration, formatNumber } from "../terminal/format.js";
import type { Fact } from "../terminal/table.js";
import { facts, table } from "../terminal/table.js";

const HEADER = [
  "Run (UTC date-time)",
  "Result",
  "Took",
  "Processed",
  "Updated",
  "Failed",
  "Requests",
  "Tokens",
  "Cost",
];

export const command: CommandSpec<ProjectFlags & { limit: number }> = {
  examples: ["runs", "runs --limit 100 --json"],
  options: [limitOption("how many to list", 20), ...projectOptions()],
  async run(session, flags) {
    const { isStoreOn, runs: all } = await operateOn(session, flags, listRuns);
    const shown = all.slice(0, flags.limit);
    const spent = costOfRuns(shown);
    const json = { isStoreOn, total: all.length, runs: shown, ...spent };
    if (shown.length === 0) return { json, text: isStoreOn ? "No run has been recorded yet." : STORE_IS_OFF };
    const notable = shown.flatMap<Fact>((run) =>
      run.status === "failure" || run.kind === "undo" ? [[run.run_id, run.message]] : [],
    );
    const parts = [
      table(HEADER, shown.map(cellsOf), session.width),
      shown.some((run) => run.model_calls > 0) && `Cost of these runs: ${describeCost(spent, spent.costSaved)}.`,
      notable.length > 0 && facts(notable, session.width),
      all.length > shown.length && `The history holds ${formatNumber(all.length)}. Raise --limit for more.`,
    ];
    return { json, text: parts.filter(Boolean).join("\n\n") };
  },
};

function cellsOf(run: RunRow): string[] {
  return [
    run.run_id,
    run.kind ?? (run.status === "failure" ? "failure" : run.stop_reason),
    formatDuration(run.duration_ms),
    ...[run.processed, run.updated, run.failed, run.model_calls].map(formatNumber),
    (run.tokens_estimated ? "~" : "") + formatNumber(run.input_tokens + run.output_tokens),
    run.model_calls > 0 ? formatCost(run.cost, run.costs?.isListPrice) : "0",
  ];
}
