// A few of a table's rows, and what the others would cost.
import { lookUp } from "../base/data.js";
import { fingerprint } from "../base/digest-index.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { ThresholdPolicy } from "../extract/merge/types.js";
import { sourceOf } from "../extract/values/source.js";
import type { Prediction, Predictions, Question } from "../extract/values/types.js";
import { type TrainedPredictor, train } from "../learn/index.js";
import { hasModel } from "../models/create.js";
import { spentWith } from "../models/limits/spending.js";
import { Call } from "../run/call.js";
import { describeForecast, Estimator, keepLowest } from "../run/estimator.js";
import { hostOf } from "../run/pipeline.js";
import type { Estimate, PreviewProperty, PreviewRecord } from "../run/preview-types.js";
import { resultOf } from "../run/result.js";
import type { Result } from "../run/types.js";
import { needsAnswer, nextValue } from "./cells.js";
import { datasetOf, inputOf, type OpenJob, openOutput, type TableJob } from "./extract.js";
import { valueInCell } from "./formats/cells.js";
import { placeOfRows } from "./formats/row.js";
import type { Row } from "./formats/table.js";
import type { History } from "./history/history.js";
import { IdleTimeout } from "./idle-timeout.js";
import { type TargetColumn, targetsOf, textIn } from "./input-table.js";
import { answerFor, isToReconsider } from "./records.js";
import { openAnswers, spentThisMonth, withPreviewed } from "./resume.js";
import { type InputScan, scanInput } from "./scan.js";

export interface TablePreview extends Pick<Result, "status" | "message" | "usage"> {
  /** `row` is its place in the file. */
  records: ({ row: string } & Pick<PreviewRecord, "inputs" | "properties">)[];
  estimate: Estimate;
}

interface PreviewRequest {
  limit: number;
  /** Stored answers are ignored, as after a new `configVersion`. */
  reset?: boolean;
}

type ScannedJob = OpenJob & { scan: InputScan; history: History };

interface Waiting {
  row: Row;
  key: string;
  question: Question;
}

/** It writes no output. The model's answers are kept in the answers file, for `extract`. */
export async function previewTable(job: TableJob, request: PreviewRequest): Promise<TablePreview> {
  const call = new Call(job.invocation.payload, job.invocation.options);
  const input = await inputOf(call, job, request.limit > 0).finally(() => call.budget.dispose());
  const file = await openAnswers(call, job.files, (message) => job.watcher.note(message));
  let deadline: IdleTimeout | undefined;
  try {
    const open = { call, input, file };
    const { history } = await openOutput(job, open);
    const scan = await scanInput(input, history);
    deadline = new IdleTimeout(input.pipeline, call.clock, () => estimator.model.usage.modelCalls, call.options.signal);
    const host = { ...hostOf(call, spentThisMonth(call, file.notes)), deadline };
    const estimator: Estimator = new Estimator(call, input.pipeline, host);
    const training = { ...host, signal: deadline.signal, isDryRun: true };
    const model = hasModel(input.pipeline.config) ? estimator.model : undefined;
    const { plan } = input.pipeline;
    const trained = plan.rules.some(({ learning }) => learning)
      ? await train(await datasetOf(job, open, history, { learnFrom: job.files.learnFrom }), plan, model, training)
      : undefined;
    return await previewOf(job, { ...open, scan, history, estimator, trained }, request);
  } finally {
    deadline?.dispose();
    file.close();
  }
}

async function previewOf(
  job: TableJob,
  open: ScannedJob & { estimator: Estimator; trained?: TrainedPredictor },
  { limit, reset }: PreviewRequest,
): Promise<TablePreview> {
  const { call, input, file, scan, estimator, trained } = open;
  const { model } = estimator;
  const spent = spentThisMonth(call, file.notes);
  const forecast = trained && (await estimator.useLearner(trained));
  const drawn: (Waiting & { lot: number; asked: Question })[] = [];
  const seen = new Set<string>();
  for await (const waiting of backlogOf(open, reset, forecast?.policy)) {
    const asked = estimator.add(waiting.question);
    if (!seen.has(waiting.key)) keepLowest(drawn, { ...waiting, asked, lot: fingerprint(waiting.key) }, limit);
    seen.add(waiting.key);
  }

  let done = 0;
  const tries = drawn
    .sort((a, b) => a.row.line - b.row.line)
    .map(async ({ row, key, question, asked }) => {
      estimator.sample.add(asked);
      const predictions = await (forecast?.predictor ?? model).predict(question);
      file.notes.spent = { month: spent.month, ...spentWith(spent, model.usage) };
      keep(open, key, predictions);
      job.watcher.progress("Trying", ++done, drawn.length);
      const properties = targetsOf(input).map((target, index) =>
        propertyOf(target, row, lookUp(predictions, target.rule.name), scan.formats[index] ?? {}),
      );
      return { row: placeOfRows(input.table, row.line), inputs: question.inputs, properties };
    });
  const tried = await Promise.all(tries.map((each) => each.catch(call.stop.request)));

  const estimate = estimator.estimate(true);
  const headerOf = (name: string): string => targetsOf(input).find(({ rule }) => rule.name === name)?.header ?? name;
  estimate.learning &&= estimate.learning.map((each) => ({ ...each, property: headerOf(each.property) }));
  const kept =
    model.usage.modelCalls > 0 && `The model's answers are kept in ${job.files.answers.name}, for "extract".`;
  const summary = ["No output was written.", kept, ...(estimate.learning ?? []).map(describeForecast)];
  const outcome = { stopCause: call.stop.cause, usage: model.usage, summary: summary.filter(Boolean).join(" ") };
  const { status, message, usage } = resultOf(call, outcome);
  return { status, message, usage, records: tried.filter((record) => record !== undefined), estimate };
}

/** The rows that `extract` would work on. Judging the model's stored answer again costs nothing, so it is left out. */
async function* backlogOf(
  { input, file, scan, history }: ScannedJob,
  reset = false,
  policy?: ThresholdPolicy,
): AsyncGenerator<Waiting> {
  const { pipeline } = input;
  const targets = targetsOf(input);
  const { configVersion: stored, previewed } = file.notes;
  const { configVersion = stored } = pipeline.config.stateStore;
  const startsOver = reset || (stored !== undefined && stored !== configVersion);
  for await (const batch of scan.rows()) {
    const rows = batch.flatMap(({ row, text }) => (typeof text === "string" ? { row, key: text } : []));
    const states = file.read([...new Set(rows.map(({ key }) => key))]);
    for (const { row, key } of rows) {
      const known = startsOver ? { ...states.get(key), answers: {} } : states.get(key);
      const state = withPreviewed(pipeline, known, lookUp(previewed, key));
      const isOpen = ({ rule, name, column }: TargetColumn): boolean => {
        if (!scan.wanted(key).includes(rule) || !needsAnswer(row.cells[column] ?? "", rule, history.at(row, name)))
          return false;
        const answer = answerFor(pipeline, rule, state);
        return !answer || (sourceOf(answer.by) === "learned" && isToReconsider(rule, answer, policy));
      };
      const fields = targets.filter(isOpen).map(({ rule }) => rule.field);
      const text = fields.length > 0 ? textIn(input, row) : undefined;
      if (text && "inputs" in text) yield { row, key, question: { inputs: text.inputs, fields } };
    }
  }
}

/** They are stored without a `minAccuracy`, so a run judges them by its own measurements. */
function keep({ input, file }: OpenJob, key: string, predictions: Predictions): void {
  const answers = { ...lookUp(file.notes.previewed, key) };
  for (const { name, definition } of input.pipeline.plan.rules) {
    const prediction = lookUp(predictions, name);
    if (prediction && "value" in prediction && sourceOf(prediction.by) === "model")
      answers[name] = { ...prediction, definition };
  }
  if (Object.keys(answers).length > 0) file.notes.previewed = { ...file.notes.previewed, [key]: answers };
  file.write();
}

function propertyOf(
  { rule, header, name, column }: TargetColumn,
  row: Row,
  prediction: Prediction | undefined,
  format: InputScan["formats"][number],
): PreviewProperty {
  const cell = row.cells[column] ?? "";
  const before = cell.trim() ? valueInCell(cell, rule.type, format) : null;
  const unchanged = { property: header, target: name, before, after: before, isChanged: false };
  if (!prediction) return unchanged;
  if ("fault" in prediction) return { ...unchanged, fault: prediction.fault };
  const { value, by, confidence, isHeld, evidence } = prediction;
  const next = isHeld ? undefined : nextValue(cell, value, rule, format);
  return {
    ...unchanged,
    ...(next && "value" in next && { after: next.value, isChanged: true }),
    ...(rule.learning && !isEmpty(value) && { source: sourceOf(by), confidence, suggestion: isHeld && value }),
    evidence,
  };
}
