import { existsSync } from "node:fs";
import { Argument, Option } from "commander";
import { type Confirm, confirmReplacing } from "../../base/files/replace.js";
import { describeMeasure, FEWEST_LABELS } from "../../learn/index.js";
import { costLines } from "../../models/limits/cost-text.js";
import { parseCsvConfig } from "../../table/config.js";
import { extractTable, type TableJob, type TableResult } from "../../table/extract.js";
import type { TableFormat } from "../../table/formats/table.js";
import { type JobFiles, jobFilesFor } from "../../table/job-files.js";
import { ERROR_COLUMN } from "../../table/layout.js";
import { noRows } from "../../table/row-counts.js";
import type { CommandSpec } from "../command.js";
import { fileInvocation } from "../connect.js";
import {
  type EnvironmentFlags,
  environmentOptions,
  type LearnFromFlags,
  learnFromOption,
  tableOptions,
} from "../options.js";
import { counted, formatNumber } from "../terminal/format.js";

interface Flags extends EnvironmentFlags, LearnFromFlags, TableFormat {
  config: string;
  out?: string;
  model?: string;
  yes?: boolean;
}

export const command: CommandSpec<Flags> = {
  examples: ["extract orders.csv --config config.yaml", "extract orders.csv --config config.yaml --out coded.csv"],
  arguments: [new Argument("<file>", "a CSV or .xlsx workbook with a column of text")],
  options: [
    new Option("--config <file>", "the YAML config; it needs no view").makeOptionMandatory(),
    new Option("--out <file>", "the .csv or .xlsx to write (default: beside the input, as NAME.extracted.csv)"),
    new Option("--model <name>", "the model, in place of the config's"),
    new Option("-y, --yes", "do not ask before replacing a file, or downloading the local model"),
    learnFromOption(),
    ...tableOptions(),
    ...environmentOptions(),
  ],
  async run(session, flags, [input = ""]) {
    const config = parseCsvConfig(session.readFile(flags.config));
    const files = jobFilesFor(session.io.cwd, {
      input,
      config: flags.config,
      out: flags.out,
      learnFrom: flags.learnFrom,
    });
    const onForeignOutput = await confirmOutput(files, (question) => session.terminal.confirm(question, flags.yes));
    const invocation = fileInvocation(session, flags);
    const result = await extractTable({
      input: { ...flags, path: session.path(input), name: input },
      config,
      files,
      model: flags.model,
      invocation,
      watcher: session.terminal,
      onForeignOutput,
    });
    const { totals } = result;
    const { ours, learnedRows, ...written } = result.written ?? noRows();
    const json = { ...totals, output: files.output.name, project: files.answers.name, ...written };
    const audit = `review ${input} --config ${flags.config}${flags.out ? ` --out ${flags.out}` : ""} --audit 200`;
    return { json, text: describe(result, files, audit), ok: totals.status === "success" };
  },
};

/** Where there is an answers file, only that can tell whether the output is ours, so the question is left to the job. */
async function confirmOutput({ output, answers }: JobFiles, confirm: Confirm): Promise<TableJob["onForeignOutput"]> {
  const ask = (): Promise<void> => confirmReplacing(output, confirm);
  if (!output.isInput && existsSync(answers.path)) return ask;
  await (output.isInput ? confirm(`Replace the input, ${output.name}, with the result?`) : ask());
  return undefined;
}

function describe({ totals, written }: TableResult, { output, answers }: JobFiles, audit: string): string {
  if (!written) return `Nothing was written. ${totals.message}`;
  const { rows, failedRows, pendingRows, editedRows } = written;
  return [
    `Wrote ${counted(rows, "row")} to ${output.name}. The model was asked about ${counted(totals.asked, "text")}.`,
    editedRows > 0 && `What was edited in the output is kept, in ${counted(editedRows, "row")}.`,
    failedRows > 0 && `${counted(failedRows, "row")} failed: the column ${ERROR_COLUMN} says why.`,
    pendingRows > 0 && `${counted(pendingRows, "row is", "rows are")} not extracted yet.`,
    ...costLines(totals),
    totals.status === "failure" && totals.message,
    `The answers are kept in ${answers.name}, so running this again asks only about what is new or failed.`,
    ...(totals.learning ?? []).map((summary) => describeProperty(summary, audit)),
  ]
    .filter(Boolean)
    .join("\n");
}

function describeProperty(summary: NonNullable<TableResult["totals"]["learning"]>[number], audit: string): string {
  const { property, labels, written, held, accuracy, minAccuracy } = summary;
  const counts = `${property}: trained on ${counted(labels, "row")}, ${formatNumber(written)} written, ${formatNumber(held)} held.`;
  if (accuracy?.basis === "audit") return `${counts} ${describeMeasure(summary)}`;
  if (minAccuracy && summary.threshold === null && summary.uncodedDiffers)
    return `${counts} The uncoded rows look different from the coded ones. Audit them with "${audit}".`;
  if (summary.coded < FEWEST_LABELS && summary.checksNeeded)
    return `${counts} An audit trains and measures: run "${audit}".`;
  if (!accuracy || (written === 0 && held > 0))
    return `${counts} ${minAccuracy ? `No value is measured to reach ${minAccuracy} yet.` : "Too few labels to measure the accuracy."}`;
  return `${counts} ${describeMeasure(summary)}`;
}
