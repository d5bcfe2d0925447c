import { Option } from "commander";
import { MAX_PREVIEW_RECORDS } from "../../base/config/payload.js";
import { listNames } from "../../base/suggest.js";
import { nodeName } from "../../cdf/ids.js";
import { describeCost } from "../../models/limits/cost-text.js";
import { type PreviewReport, reportPreview } from "../../pipeline/operate/report.js";
import { remarkOn } from "../../report/reasons.js";
import type { Invocation } from "../../run/operation.js";
import type { Estimate, PreviewProperty, PreviewRecord } from "../../run/preview-types.js";
import type { Progress } from "../../run/types.js";
import type { CommandSpec } from "../command.js";
import { connect } from "../connect.js";
import { type ProjectFlags, projectOptions, wholeNumberBetween } from "../options.js";
import type { Session } from "../session.js";
import { formatDuration, formatNumber, formatShare, formatValue } from "../terminal/format.js";
import { facts, table } from "../terminal/table.js";

const LONGEST_TEXT = 400;

export const command: CommandSpec<ProjectFlags & { limit: number; reset?: boolean }> = {
  examples: ["preview --limit 20", "preview --config draft.yaml --reset"],
  options: [
    new Option("--limit <count>", "how many records to try")
      .default(10)
      .argParser(wholeNumberBetween(0, MAX_PREVIEW_RECORDS)),
    new Option("--reset", "show what would follow a reset, records that have an answer included"),
    ...projectOptions(),
  ],
  async run(session, flags) {
    const report = await previewOf(session, await connect(session, flags), flags.reset, flags.limit);
    const { outcomes, ...json } = report;
    return { json, text: describe(report, session.width), ok: report.status === "success" };
  },
};

export function previewOf(
  session: Session,
  { payload, options }: Invocation,
  resetState: boolean | undefined,
  limit: number,
): Promise<PreviewReport> {
  const onProgress = ({ processed, found }: Progress): void => session.terminal.progress("Trying", processed, found);
  return reportPreview({ ...payload, resetState }, { ...options, onProgress }, limit);
}

function describe({ records, estimate, message, status }: PreviewReport, width: number): string {
  const parts = [
    records.length > 0 && table(["Record", "Property", "Before", "After"], records.flatMap(rowsOf), width),
    message,
    status === "failure" ? "The cost and time are unknown, as the preview failed." : describeEstimate(estimate, width),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function rowsOf(record: PreviewRecord): string[][] {
  const text = (record.inputs ?? []).map((input) => input.text).join("\n");
  const heading = `${nodeName(record)}\n${text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}`;
  return record.properties.map((property, index) => {
    const remark = [remarkOn(property), originOf(property), nodesBehind(property)].filter(Boolean).join("; ");
    const after = formatValue(property.after) + (remark && ` (${remark})`);
    return [index === 0 ? heading : "", property.target, formatValue(property.before), after];
  });
}

function nodesBehind({ evidence = [] }: PreviewProperty): string {
  const nodes = [...new Set(evidence.flatMap(({ node }) => node ?? []))];
  return nodes.length > 0 ? `from ${listNames(nodes)}` : "";
}

function originOf({ source, confidence, suggestion, reason }: PreviewProperty): string {
  const held = suggestion !== undefined && `${reason ? "" : "held: "}${formatValue(suggestion)}`;
  const sureness = confidence === undefined ? "not measured" : `${formatShare(confidence)} sure`;
  return source ? [held, source, sureness].filter(Boolean).join(", ") : "";
}

function describeEstimate(estimate: Estimate, width: number): string {
  const { records, recordsToAsk, modelCalls, inputTokens, outputTokens, seconds } = estimate;
  if (records === 0) return "Nothing is waiting. Add --reset to try records that have an answer.";
  const about = estimate.isComplete ? "about" : "over";
  const time = `${about} ${formatDuration((seconds ?? 0) * 1000)}, if the provider admits the configured concurrency`;
  const measuring = estimate.measuringCalls
    ? `, of which ${formatNumber(estimate.measuringCalls)} measure the model`
    : "";
  const rows: [string, string][] = [
    ["Backlog", `${formatNumber(records)} records, ${formatNumber(recordsToAsk)} distinct questions`],
    ["Model calls", `${about} ${formatNumber(modelCalls)}${measuring}`],
    ["Tokens", `${about} ${formatNumber(inputTokens)} in and ${formatNumber(outputTokens)} out`],
    ["Cost", describeCost(estimate, estimate.costSaved)],
    ["Time", seconds === null ? "unknown, as no model call was timed" : time],
  ];
  return facts(
    estimate.learning && modelCalls === 0 ? rows.filter(([name]) => name !== "Tokens" && name !== "Time") : rows,
    width,
  );
}
