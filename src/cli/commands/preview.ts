import { Argument, Option } from "commander";
import { MAX_PREVIEW_RECORDS } from "../../base/config/payload.js";
import { ExtractorError } from "../../base/errors.js";
import { listNames } from "../../base/suggest.js";
import { nodeName } from "../../cdf/ids.js";
import { describeCost, formatCost } from "../../models/limits/cost-text.js";
import { type PreviewReport, reportPreview } from "../../pipeline/operate/report.js";
import { remarkOn } from "../../report/reasons.js";
import type { Invocation } from "../../run/operation.js";
import type { Estimate, PreviewProperty } from "../../run/preview-types.js";
import type { Progress } from "../../run/types.js";
import { parseCsvConfig } from "../../table/config.js";
import type { TableFormat } from "../../table/formats/table.js";
import { jobFilesFor } from "../../table/job-files.js";
import { previewTable, type TablePreview } from "../../table/preview.js";
import type { CommandSpec } from "../command.js";
import { connect, fileInvocation } from "../connect.js";
import { learnFromOption, type ProjectFlags, projectOptions, tableOptions, wholeNumberBetween } from "../options.js";
import type { CommandResult, Session } from "../session.js";
import { formatDuration, formatNumber, formatShare, formatValue } from "../terminal/format.js";
import { facts, table } from "../terminal/table.js";

const LONGEST_TEXT = 400;

interface Flags extends ProjectFlags, TableFormat {
  limit: number;
  reset?: boolean;
  out?: string;
  learnFrom?: string[];
  model?: string;
}

export const command: CommandSpec<Flags> = {
  examples: ["preview --limit 20", "preview --config draft.yaml --reset", "preview orders.csv --config config.yaml"],
  arguments: [new Argument("[file]", "a CSV or .xlsx workbook (default: the pipeline's view)")],
  options: [
    new Option("--limit <count>", "how many records to try")
      .default(10)
      .argParser(wholeNumberBetween(0, MAX_PREVIEW_RECORDS)),
    new Option("--reset", "show what would follow a reset, records that have an answer included"),
    new Option("--out <file>", 'with a file: the --out that "extract" will have'),
    new Option("--model <name>", "with a file: the model, in place of the config's"),
    learnFromOption(),
    ...tableOptions(),
    ...projectOptions(),
  ],
  async run(session, flags, [file]) {
    if (file !== undefined) return previewFile(session, flags, file);
    if (flags.out ?? flags.model ?? flags.learnFrom)
      throw new ExtractorError("--out, --model and --learn-from are for a file. Name one, or leave them out.");
    const report = await previewOf(session, await connect(session, flags), flags.reset, flags.limit);
    const { outcomes, ...json } = report;
    const records = report.records.map((record) => ({ ...record, row: nodeName(record) }));
    return { json, text: describe({ ...report, records }, session.width), ok: report.status === "success" };
  },
};

async function previewFile(session: Session, flags: Flags, file: string): Promise<CommandResult> {
  const { config, out, model, learnFrom } = flags;
  if (flags.local !== undefined) throw new ExtractorError(`Give either the file ${file} or --local, not both.`);
  if (config === undefined) throw new ExtractorError(`Add --config FILE, to say what to extract from ${file}.`);
  const job = {
    input: { ...flags, ...session.place(file) },
    config: parseCsvConfig(session.readFile(config)),
    files: jobFilesFor(session.io.cwd, { input: file, config, out, learnFrom }),
    model,
    invocation: fileInvocation(session, flags),
    watcher: session.terminal,
  };
  const json = await previewTable(job, flags);
  return { json, text: describe(json, session.width), ok: json.status === "success" };
}

export function previewOf(
  session: Session,
  { payload, options }: Invocation,
  resetState: boolean | undefined,
  limit: number,
): Promise<PreviewReport> {
  const onProgress = ({ processed, found }: Progress): void => session.terminal.progress("Trying", processed, found);
  return reportPreview({ ...payload, resetState }, { ...options, onProgress }, limit);
}

function describe({ records, estimate, message, status }: Omit<TablePreview, "usage">, width: number): string {
  const parts = [
    records.length > 0 && table(["Record", "Property", "Before", "After"], records.flatMap(rowsOf), width),
    message,
    status === "failure" ? "The cost and time are unknown, as the preview failed." : describeEstimate(estimate, width),
    status !== "failure" && describeBatching(estimate),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function rowsOf(record: TablePreview["records"][number]): string[][] {
  const text = (record.inputs ?? []).map((input) => input.text).join("\n");
  const heading = `${record.row}\n${text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}…` : text}`;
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
  const cost = describeCost(estimate, estimate.costSaved, "learning saves");
  const rows: [string, string][] = [
    ["Backlog", `${formatNumber(records)} records, ${formatNumber(recordsToAsk)} distinct questions`],
    ["Model calls", `${about} ${formatNumber(modelCalls)}${measuring}`],
    ["Tokens", `${about} ${formatNumber(inputTokens)} in and ${formatNumber(outputTokens)} out`],
    ["Cost", modelCalls === 0 && !estimate.costs ? "nothing" : cost],
    ["Time", seconds === null ? "unknown, as no model call was timed" : time],
  ];
  return facts(
    estimate.learning && modelCalls === 0 ? rows.filter(([name]) => name !== "Tokens" && name !== "Time") : rows,
    width,
  );
}

function describeBatching({ batching, costs }: Estimate): string | undefined {
  if (!batching) return undefined;
  const { llmBatchSize, modelCalls, inputTokens, cost } = batching;
  const price = cost ? `, and cost ${formatCost(cost, costs?.isListPrice)}` : "";
  return (
    `With processing.llmBatchSize: ${llmBatchSize}, it would take about ${formatNumber(modelCalls)} calls and ` +
    `${formatNumber(inputTokens)} tokens in${price}. "eval --per-prompt ${llmBatchSize}" shows whether the accuracy holds.`
  );
}
