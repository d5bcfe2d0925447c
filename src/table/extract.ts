import { isoTime } from "../base/clock.js";
import { ExtractorError, Stopped } from "../base/errors.js";
import { spentWith } from "../models/limits/spending.js";
import { Call } from "../run/call.js";
import type { Invocation } from "../run/operation.js";
import { type CallOutcome, resultOf } from "../run/result.js";
import { addUp, type Totals } from "../run/totals.js";
import type { LearningSummary } from "../run/types.js";
import { Answering } from "./answering.js";
import { type CsvConfig, columnNames } from "./config.js";
import { checkFitsWorkbook } from "./file-cells.js";
import { openTable, type TableFormat } from "./formats/table.js";
import { isWorkbookName } from "./formats/write-table.js";
import { inputTableOf, settledBy } from "./input.js";
import { ERROR_COLUMN } from "./layout.js";
import { labelsOfJob } from "./learning/course.js";
import type { TableLabels } from "./learning/labels.js";
import { Output } from "./output.js";
import { OutputFile, type RowCounts } from "./output-file.js";
import type { FilePlace, Places } from "./places.js";
import { answerFor, type TextState } from "./records.js";
import { asLastRun, beginRun, openAnswers, recordFormat1Output } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { type InputTable, type Survey, surveyOf, targetsOf } from "./survey.js";

const NO_TEXT = "No row has a text to ask about. Check extraction.textProperty and processing.filters.";
const REMEDIES: Partial<Record<Totals["stopReason"], string>> = {
  time_budget: "Run the same command again to go on.",
  spend_budget: "Run it again later, or raise the cap under spending.",
  busy: "Run the same command again when it has ended.",
};

export interface TableJob {
  input: FilePlace & TableFormat;
  config: CsvConfig;
  places: Places;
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
    file = await openAnswers(call, job.places, (message) => job.watcher.note(message));
    return await extractInto(call, job, input, file);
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
  const file = await openAnswers(call, job.places, (message) => job.watcher.note(message));
  const pipeline = asLastRun(input.pipeline, file.notes);
  return use({ call, input: { ...input, pipeline }, file }).finally(() => file.close());
}

/** Writes the output again from what is stored, people's decisions included. */
export function rewriteOutput(job: TableJob): Promise<RowCounts> {
  return withOpenJob(job, async ({ call, input, file }) => {
    const outputFile = new OutputFile(job.places.output, input, file.editions, call.log);
    if (file.notes.isOutputUnrecorded && outputFile.exists)
      await recordFormat1Output(input, file, job.places.output.isInput);
    const edits = await outputFile.edits();
    const survey = await surveyOf(input, settledBy(input, edits));
    const output = new Output({
      ...{ input, survey, edits, store: file },
      answerIn: (state, rule) => answerFor(input.pipeline, rule, state),
    });
    await output.addErrorColumnIfNeeded(false);
    return outputFile.replace(output, edits, job.places.mode);
  });
}

async function inputOf(
  call: Call,
  { input, config, model, watcher }: TableJob,
  checksModel = true,
): Promise<InputTable> {
  const names = { expected: columnNames(config), required: config.config.extraction.textProperty };
  const table = await openTable(input.path, input.name, {
    ...input,
    ...names,
    warn: (message) => call.log.warn(message),
  });
  return inputTableOf(call, table, config, { model, checksModel, note: (text) => watcher.note(text) });
}

/** Find people's edits, survey the rows, ask, write. */
async function extractInto(call: Call, job: TableJob, input: InputTable, file: AnswersFile): Promise<TableResult> {
  const { output: place, mode } = job.places;
  const outputFile = new OutputFile(place, input, file.editions, call.log);
  if (file.notes.isOutputUnrecorded && outputFile.exists) await recordFormat1Output(input, file, place.isInput);

  const known = await outputFile.edits();
  if (outputFile.isForeign) await job.onForeignOutput?.();
  const survey = await surveyOf(input, settledBy(input, known));
  if (survey.wanted.size + survey.refusedCount === 0) call.log.warn(NO_TEXT);
  if (isWorkbookName(place.name)) checkFitsWorkbook(place.name, survey);
  const labels = await labelsOfJob(call, job, { input, edits: known, file });
  const outcome = await ask(call, job, input, survey, file, labels);
  const { stopReason, processed, failed, message, code } = resultOf(call, outcome);
  if (stopReason === "error" && processed === 0) throw new ExtractorError(message, { code });

  // Someone may have saved the output while the model was at work.
  const edits = await outputFile.edits();
  const output = new Output({
    ...{ input, survey, edits },
    store: file,
    answerIn: (state, rule) => answerFor(input.pipeline, rule, state),
    amended: labels?.amended,
  });
  await output.addErrorColumnIfNeeded(
    stopReason === "caught_up" && failed + survey.refusedCount === 0 && edits === known,
  );
  const written = await outputFile.replace(output, edits, mode);
  return { totals: withRowCounts(totalsOf(call, outcome), written, input), written };
}

async function ask(
  call: Call,
  job: TableJob,
  { pipeline }: InputTable,
  survey: Survey,
  file: AnswersFile,
  labels: TableLabels | undefined,
): Promise<CallOutcome> {
  const spent = beginRun(call, pipeline, file);
  const write = (states: Map<string, TextState>): void => {
    file.notes.spent = { month: spent.month, ...spentWith(spent, answering.predictor.usage) };
    file.write(states);
  };
  const answering: Answering = new Answering({
    ...{ call, pipeline },
    store: { read: (keys) => file.read(keys), write },
    spentThisMonth: spent,
    course: labels && {
      ...labels,
      reviews: file.reviews.all(),
      store: file.lessons,
      onProgress: (...progress) => job.watcher.progress(...progress),
    },
    failuresPlace: `the column ${ERROR_COLUMN}`,
    onProgress: (done, total) => job.watcher.progress("Extracting", done, total),
  });
  return answering.run(survey);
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
