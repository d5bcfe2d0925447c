import { formatCost } from "../models/limits/cost-text.js";
import type { PipelineStatus } from "../pipeline/operate/overview.js";
import type { Status } from "../pipeline/operate/status.js";
import type { CommandResult } from "./session.js";
import { counted, formatDuration, formatNumber } from "./terminal/format.js";
import { facts, table } from "./terminal/table.js";

const HEADER = ["Pipeline", "Backlog", "Failures", "Last run", "This month"];
const NONE = "No pipeline of the extractor was found. Deploy one, or ask for extractionPipelinesAcl READ on it.";

/** What `status --all` prints. */
export function statusTable(pipelines: PipelineStatus[], width: number): CommandResult {
  const errors = pipelines.flatMap((each): [string, string][] =>
    "error" in each ? [[each.pipeline, each.error]] : [],
  );
  const rows = pipelines.map((each) => ("error" in each ? [each.pipeline, "-", "-", "see below", "-"] : rowOf(each)));
  const parts = [
    rows.length > 0 ? table(HEADER, rows, width) : NONE,
    ...(errors.length > 0 ? [`Could not be read:\n${facts(errors, width)}`] : []),
  ];
  const ok = errors.length === 0;
  return { json: { status: ok ? "success" : "failure", pipelines }, ok, text: parts.join("\n\n") };
}

function rowOf(status: Status): string[] {
  const { records, ageMs, waitingForFiles } = status.backlog;
  const open = records > 0 ? `${formatNumber(records)} (${formatDuration(ageMs ?? 0)})` : "none";
  const backlog = waitingForFiles ? `${open}, ${formatNumber(waitingForFiles)} waiting for files` : open;
  if (!status.isStoreOn) return [status.pipeline, backlog, "-", "keeps no state", "-"];
  const failures = Object.entries(status.failures).flatMap(([state, count]) =>
    count > 0 ? `${formatNumber(count)} ${state}` : [],
  );
  const { tokens, cost, isListPrice } = status.spending;
  const spent = counted(tokens, "token") + (cost === null ? "" : `, cost ${formatCost(cost, isListPrice)}`);
  return [status.pipeline, backlog, failures.join(", ") || "none", describeLastRun(status), spent];
}

function describeLastRun({ lastRun, lease, time }: Status): string {
  if (lease?.isHeld) return "running now";
  if (!lastRun) return "none";
  const age = formatDuration(Math.max(0, Date.parse(time) - Date.parse(lastRun.start_time)));
  return `${lastRun.stop_reason === "spend_budget" ? "at its cap" : lastRun.status}, ${age} ago`;
}
