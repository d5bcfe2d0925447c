import { dirname, relative } from "node:path";
import { isoTime } from "../base/clock.js";
import { ExtractorError, Stopped } from "../base/errors.js";
import type { NamedFile } from "../base/files/replace.js";
import { trainingStoreOver } from "../dataset/training/store.js";
import { hasModel } from "../models/create.js";
import { spentWith } from "../models/limits/spending.js";
import { Call } from "../run/call.js";
import type { Invocation } from "../run/operation.js";
import { type CallOutcome, resultOf } from "../run/result.js";
import { addUp, type Totals } from "../run/totals.js";
import type { LearningSummary } from "../run/types.js";
import { Answering } from "./answering.js";
import { type CsvConfig, tableOptionsOf } from "./config.js";
import {
  adoptReleasedDecisions,
  auditedUnder,
  copyDecisions,
  noteDecidedTexts,
  reviseDecisions,
  shareDecisions,
} from "./config-decisions.js";
import { TableDataset } from "./dataset.js";
import { checkFitsWorkbook } from "./file-cells.js";
import { basisOf, outcomeAfter } from "./finished-run.js";
import { recordFormat1Output } from "./format-1-output.js";
import { openTable, type TableFormat } from "./formats/table.js";
import { isWorkbookName } from "./formats/write-table.js";
import { migrateWorkbookTexts } from "./former-texts.js";
import { type History, NO_HISTORY, withInputHistory } from "./history/history.js";
import { inputTableOf } from "./input.js";
import { type InputTable, targetsOf } from "./input-table.js";
import { type JobFiles, restrict } from "./job-files.js";
import { ERROR_COLUMN } from "./layout.js";
import { checkTrainedOn, otherTablesOf, trainedOn } from "./other-tables.js";
import { Output } from "./output.js";
import { fileHashOf, OutputFile } from "./output-file.js";
import { pruneAnswers } from "./prune.js";
import { historyOfOutput, withAnswersBeside } from "./read-output.js";
import { answerFor, type TextState } from "./records.js";
import {
  asLastRun,
  beginRun,
  formerDefinitionsOf,
  notePopulation,
  openAnswers,
  spentThisMonth,
  waitFor,
} from "./resume.js";
import type { RowCounts } from "./row-counts.js";
import { type InputScan, scanInput } from "./scan.js";
import type { AnswersFile } from "./store/answers-file.js";

const NO_TEXT = "No row has a text to ask about. Check extraction.textProperty and processing.filters.";
const REMEDIES: Partial<Record<Totals["stopReason"], string>> = {
  time_budget: "Run the same command again to go on.",
  spend_budget: "Run it again later, or raise the cap under spending.",
  busy: "Run the same command again when it has ended.",
};

export interface TableJob {
  input: NamedFile & TableFormat;
  config: CsvConfig;
  files: JobFiles;
  /** In place of the config's. */
  model?: string;
  invocation: Invocation;
  /** Called before any request if the answers file does not show the existing output to be ours. Throw to keep it. */
  onForeignOutput?: () => Promise<void>;
  watcher: { note(message: string): void; progress(label: string, done: number, total: number): void };
}

export interface TableResult {
  totals: Omit<Totals, "learning"> & { learning?: (LearningSummary & { written: number; held: number })[] };
  /** Absent if the run was stopped before it had the output. */
  written?: RowCounts;
}

/** A table in, the table with its extracted columns out. Throws if an error came before any answer. */
export async function extractTable(job: TableJob): Promise<TableResult> {
  const call = new Call(job.invocation.payload, job.invocation.options);
  let file: AnswersFile | undefined;
  try {
    // A file takes as long as it takes, so the call's budget covers only the checks.
    const input = await inputOf(call, job).finally(() => call.budget.dispose());
    file = await openAnswers(call, job.files, (message) => job.watcher.note(message));
    return await extractInto(job, { call, input, file });
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return { totals: { ...totalsOf(call, { stopCause: error }), learning: undefined } };
  } finally {
    file?.close();
  }
}

/** A job's input and answers. */
export interface OpenJob {
  call: Call;
  input: InputTable;
  file: AnswersFile;
}

/** For work on the last run's answers, whichever model gave them. It asks none, and so needs no key. */
export async function withOpenJob<T>(job: TableJob, use: (open: OpenJob) => Promise<T>): Promise<T> {
  const call = new Call(job.invocation.payload, job.invocation.options);
  const input = await inputOf(call, job, false).finally(() => call.budget.dispose());
  const file = await openAnswers(call, job.files, (message) => job.watcher.note(message));
  try {
    checkTrainedOn(job.files.learnFrom, file, job.files.answers);
    return await use({ call, input: { ...input, pipeline: asLastRun(input.pipeline, file.notes) }, file });
  } finally {
    file.close();
  }
}

/** Writes the output again from what is stored, people's decisions included. With `retrains`, they first train. */
export function rewriteOutput(job: TableJob, { retrains = false } = {}): Promise<RowCounts> {
  return withOpenJob(job, async (open) => {
    const { outputFile, history } = await openOutput(job, open);
    const scan = await scanInput(open.input, history);
    if (retrains) await retrain(job, open, scan, history);
    const output = outputOf(open, scan, history);
    await output.addErrorColumnIfNeeded(false);
    return outputFile.replace(output, history, job.files.mode);
  });
}

async function retrain(job: TableJob, open: OpenJob, scan: InputScan, history: History): Promise<void> {
  const { call, input, file } = open;
  const { stopCause } = await new Answering({
    call,
    pipeline: input.pipeline,
    store: file,
    asksNoModel: true,
    spentThisMonth: spentThisMonth(call, file.notes),
    dataset: await datasetOf(job, open, history),
    failuresLocation: `the column ${ERROR_COLUMN}`,
    onProgress: () => {},
  }).run(scan);
  if (stopCause) throw stopCause;
}

/** The job's output and its history, which includes the input's if that is an earlier output. */
export async function openOutput(
  { input: location, files }: TableJob,
  { call, input, file }: OpenJob,
): Promise<{ outputFile: OutputFile; history: History; ofInput: History }> {
  const { output } = files;
  const ofInput = output.isInput
    ? NO_HISTORY
    : await withAnswersBeside(location, waitFor(location, call), async (earlier) => {
        if (!earlier) return NO_HISTORY;
        file.adopt(earlier, input.pipeline.config.stateStore.configVersion);
        return historyOfOutput(input, earlier, location);
      });
  const name = relative(dirname(output.path), location.path);
  const source = output.isInput ? undefined : { name, fileHash: fileHashOf(location) };
  migrateWorkbookTexts(input, file);
  await shareDecisions(file, files);
  const outputFile = new OutputFile(output, input, file.snapshots, call.log, source);
  const isUnrecorded = file.notes.isOutputUnrecorded && file.snapshots.list().length === 0;
  if (isUnrecorded && outputFile.exists) await recordFormat1Output(input, file, output.isInput);
  return { outputFile, ofInput, history: withInputHistory(await outputFile.history(), ofInput) };
}

/** The rows as the last run trained on them, with the files of its --learn-from. */
export async function datasetOf(
  job: TableJob,
  { call, input, file }: OpenJob,
  history: History,
  { learnFrom = trainedOn(file, job.files.answers), training = trainingStoreOver(file.training) } = {},
): Promise<TableDataset> {
  const { decisions } = job.files;
  const others = await otherTablesOf(call, input, { input: job.input, decisions, learnFrom });
  return new TableDataset(input, history, training, file.decisions(), others);
}

function outputOf({ input, file }: OpenJob, scan: InputScan, history: History): Output {
  return new Output({
    input,
    scan,
    history,
    store: file,
    answerIn: (state, rule) => answerFor(input.pipeline, rule, state),
  });
}

export async function inputOf(
  call: Call,
  { input, config, files, model, watcher }: TableJob,
  checksModel = true,
): Promise<InputTable> {
  const warn = (message: string): void => call.log.warn(message);
  const table = await openTable(input.path, input.name, { ...input, ...tableOptionsOf(config), warn });
  const hasOtherLabels = !checksModel || files.learnFrom.length > 0;
  return inputTableOf(call, table, config, { model, checksModel, hasOtherLabels, note: (text) => watcher.note(text) });
}

/** Read the history, scan the rows, ask, write, prune. */
async function extractInto(job: TableJob, open: OpenJob): Promise<TableResult> {
  const { call, input, file } = open;
  const { output: location, mode } = job.files;
  const former = formerDefinitionsOf(input.pipeline);
  const definitions = input.pipeline.plan.rules.map(({ name, definition }) => [
    name,
    [definition, ...(former[name] ?? [])],
  ]);
  await adoptReleasedDecisions(job.files, Object.fromEntries(definitions));
  const { outputFile, history: known, ofInput } = await openOutput(job, open);
  if (outputFile.isForeign) await job.onForeignOutput?.();
  const basis = ofInput === NO_HISTORY ? await basisOf(input, file, job) : undefined;
  const { finished: last, previewed } = file.notes;
  if (last && last.basis === basis && last.outputHash === fileHashOf(location) && !previewed) {
    restrict(location, mode);
    const { written } = last;
    return { totals: withRowCounts(totalsOf(call, outcomeAfter(last, call, input)), written, input), written };
  }

  const warningsBefore = call.log.warnings.size;
  const scan = await scanInput(input, known);
  if (scan.keys.size + scan.refusedCount === 0) call.log.warn(NO_TEXT);
  if (isWorkbookName(location.name)) checkFitsWorkbook(location.name, scan);
  const { outcome, warnings } = await ask(job, open, scan, known);
  await pruneAnswers(file, job.files, input, scan);
  const { stopReason, processed, failed, message, code } = resultOf(call, outcome);
  if (stopReason === "error" && processed === 0) throw new ExtractorError(message, { code });

  // Someone may have saved the output, or decided values, while the model was at work.
  await copyDecisions(file, job.files.decisions);
  await noteDecidedTexts(file, job.files, job.input, scan.keys);
  const history = withInputHistory(await outputFile.history(), ofInput);
  const output = outputOf(open, scan, history);
  const isAnswered = stopReason === "caught_up" && failed + scan.refusedCount === 0;
  const isUnchanged = history.counts === known.counts;
  await output.addErrorColumnIfNeeded(isAnswered && isUnchanged);
  const written = await outputFile.replace(output, history, mode);
  const { outdated } = history.counts;
  if (outdated > 0)
    call.log.warn(
      `Corrected cells in ${location.name} whose row has a changed text: ${outdated}. Check that they still hold.`,
    );
  const totals = withRowCounts(totalsOf(call, outcome), written, input);
  const hasOtherWarnings = call.log.warnings.size > warningsBefore + warnings.length;
  const isClean = totals.status === "success" && written.failedRows === 0 && !hasOtherWarnings;
  if (basis && isAnswered && isUnchanged && isClean && basis === (await basisOf(input, file, job))) {
    const outputHash = file.snapshots.list()[0]?.fileHash;
    file.notes.finished = { basis, outputHash, texts: scan.keys.size, learning: outcome.learning, warnings, written };
    file.write();
  }
  file.compact();
  return { totals, written };
}

/** `warnings` are those of the training. */
async function ask(
  job: TableJob,
  open: OpenJob,
  scan: InputScan,
  history: History,
): Promise<{ outcome: CallOutcome; warnings: string[] }> {
  const { call, input, file } = open;
  const { pipeline } = input;
  const { files } = job;
  notePopulation(file, scan);
  file.notes.learnFrom = files.learnFrom.map(({ path }) => relative(dirname(files.answers.path), path));
  const spent = beginRun(call, pipeline, file);
  const former = formerDefinitionsOf(pipeline);
  const renewed = auditedUnder(hasModel(pipeline.config) ? [] : pipeline.plan.rules, file.reviews.all());
  await reviseDecisions(file, files, (review) => renewed(file.migrated(review, former)));
  const write = (states: Map<string, TextState>): void => {
    file.notes.spent = { month: spent.month, ...spentWith(spent, answering.predictor.usage) };
    file.write(states);
  };
  const answering: Answering = new Answering({
    ...{ call, pipeline },
    store: { read: (keys) => file.read(keys), write },
    spentThisMonth: spent,
    dataset: await datasetOf(job, open, history),
    failuresLocation: `the column ${ERROR_COLUMN}`,
    onProgress: (...progress) => job.watcher.progress(...progress),
  });
  return { outcome: await answering.run(scan), warnings: [...answering.trainingLog.warnings] };
}

/** What is learned and held is counted in the output's rows, and each property goes by its column. */
function withRowCounts(totals: Totals, { ours, learnedRows }: RowCounts, input: InputTable): TableResult["totals"] {
  const targets = targetsOf(input);
  const learning = totals.learning?.map((summary) => ({
    ...summary,
    ...(ours[summary.property] ?? { written: 0, held: 0 }),
    property: targets.find(({ rule }) => rule.name === summary.property)?.header ?? summary.property,
  }));
  return {
    ...totals,
    learning,
    learned: learnedRows,
    held: Object.values(ours).reduce((sum, { held }) => sum + held, 0),
  };
}

/** Unlike a function's call, a command that stops early has failed. */
function totalsOf(call: Call, outcome: CallOutcome): Totals {
  const cursor = outcome.stopCause === undefined ? isoTime(call.budget.startMs) : null;
  const totals = addUp(undefined, resultOf(call, { ...outcome, cursor }));
  const remedy = REMEDIES[totals.stopReason];
  return remedy ? { ...totals, status: "failure", message: `${totals.message} ${remedy}` } : totals;
}
