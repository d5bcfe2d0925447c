import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { NamedProperty } from "../../dataset/columns.js";
import { itemsOf } from "../../extract/merge/compare.js";
import type { Predictor } from "../../extract/predictor.js";
import { recordText } from "../../extract/prompt/build.js";
import type { Input, Predictions } from "../../extract/values/types.js";
import {
  type Calibration,
  type Calibrations,
  calibrate,
  checkOf,
  doubtfulLabels,
  Examples,
  FAILED,
  LearningPredictor,
  MOST_QUESTIONS,
  type ModelCheck,
  type PropertyModel,
  passes,
  type TrainedModel,
  textKey,
  thresholdFor,
} from "../../learn/index.js";
import { hasModel } from "../../models/create.js";
import { noUsage } from "../../models/limits/usage.js";
import { predictorFor } from "../../run/pipeline.js";
import { type Asked, answersOf, askModel } from "../asking.js";
import type { Candidate } from "../candidate.js";
import type { LearningResults } from "../scoring/learning.js";
import type { AnswerSet } from "../scoring/types.js";
import { type Check, calibrationsByFold, checksOf, FOLDS, foldOf } from "./cross-validation.js";
import type { Learners } from "./train.js";

const ACCURACIES = [0.8, 0.85, 0.9, 0.95, 0.99];

/** A record of the sample. `said` is the model's answer: empty with no model, and absent where the work stopped first. */
type Case = { inputs: Input[]; text: string; fold: number; said?: Predictions };

/** Asks the model about each record once. A run's Predictor then decides, as if it had just asked. */
export async function askWithLearners(
  candidate: Candidate,
  learners: Learners,
  records: Input[][],
  onAnswered: (count: number) => void,
): Promise<Asked> {
  const { config, plan } = candidate.pipeline;
  const { properties } = candidate.columns;
  const asksModel = hasModel(config);
  const examples = new Examples(learners.all, learners.sets);
  const { predictions, usage, durationMs } = asksModel
    ? await askModel(candidate, records, onAnswered, (fields, inputs) =>
        examples.similar(fields, recordText(inputs, plan.guidance)),
      )
    : {
        predictions: records.map(() => ({})),
        usage: predictorFor(candidate.call, candidate.pipeline).usage,
        durationMs: 0,
      };
  const cases = records.map((inputs, at): Case => {
    const text = recordText(inputs, plan.guidance);
    return { inputs, text, fold: foldOf(text), said: predictions[at] };
  });

  const learning = properties.filter(({ rule }) => rule.learning);
  const measured = learning.map((property) => measure(property, learners, asksModel ? cases : undefined));
  const byFold = Array.from({ length: FOLDS }, (_, fold) =>
    Object.fromEntries(measured.map(({ name, folds }) => [name, folds[fold] as Calibration])),
  );
  const answers = await predict(candidate, cases, learners.all, byFold, asksModel);
  const parts = {
    learner: !asksModel ? answers : await predict(candidate, cases, learners.all, byFold, false),
    half: await predict(candidate, cases, learners.half, byFold, false),
    quarter: await predict(candidate, cases, learners.quarter, byFold, false),
    model: asksModel ? predictions.map((own) => own && answersOf(own, properties)) : undefined,
  };
  const results = measured.map(({ name, folds, ...about }): LearningResults => {
    const confidences = answers.map((own) => lookUp(own, about.property)?.confidence);
    return { ...about, ...parts, passing: passingRecords(about.minAccuracy, folds, cases, confidences) };
  });
  return { answers, learning: results, usage, durationMs: durationMs + learners.durationMs };
}

/** `asked` is absent where there is no model. */
function measure(property: NamedProperty, { all, sets, audited }: Learners, asked: Case[] | undefined) {
  const { name, learning } = property.rule;
  const trained = all.properties.get(name) as PropertyModel;
  const checks = checksOf(trained, sets.find((set) => set.name === name)?.examples ?? []);
  const modelChecks = asked && modelChecksOf(property, checks, asked);
  const repeats = checks.flatMap(({ sameText, sameTemplate }) => sameText ?? sameTemplate ?? []);
  const texts = new Map(checks.map(({ id, text }) => [id, text]));
  return {
    ...{ name, property: property.name, minAccuracy: learning?.minAccuracy, method: trained.method ?? null },
    basis: "coded" as const,
    isAudited: audited.has(name),
    taught: { labels: trained.counts.examples, texts: trained.counts.texts },
    modelChecks: modelChecks?.length,
    sameText: { records: repeats.length, right: repeats.filter(({ right }) => right).length },
    doubts: doubtfulLabels(calibrate(trained.shape, checks), checks).map(({ id, label, suggestion }) => ({
      id,
      text: texts.get(id) ?? "",
      label: itemsOf(label as Json),
      suggestion: itemsOf(suggestion.value as Json),
      confidence: suggestion.confidence,
    })),
    folds: calibrationsByFold(trained.shape, checks, modelChecks),
  };
}

/** The model's answers that a run would have measured it by. */
function modelChecksOf({ field }: NamedProperty, checks: Check[], asked: Case[]): ModelCheck[] {
  const saidOf = new Map(asked.flatMap(({ text, said }) => (said ? [[textKey(text), said]] : [])));
  const answered = checks.flatMap(({ id, text, independent }) => {
    const check = independent && checkOf(lookUp(saidOf.get(textKey(text)), field.name), field);
    return check ? [{ id, ...(check.answer ?? FAILED) }] : [];
  });
  return answered.slice(0, MOST_QUESTIONS);
}

/** Each record's answers, by the calibrations of its fold. The model's stored answers stand in for asking it. */
async function predict(
  { pipeline, columns: { properties } }: Candidate,
  cases: Case[],
  trained: TrainedModel,
  byFold: Calibrations[],
  asksModel: boolean,
): Promise<(AnswerSet | undefined)[]> {
  const saidOf = new Map(cases.map(({ inputs, said }) => [inputs, said]));
  const replay: Predictor = {
    capacity: 1,
    askedCount: 0,
    usage: noUsage(),
    predict: async ({ inputs }) => saidOf.get(inputs) ?? {},
  };
  const examples = new Examples(trained, []);
  const predictors = byFold.map(
    (calibrations) =>
      new LearningPredictor(asksModel ? replay : undefined, { trained, calibrations, examples }, pipeline.plan),
  );
  const fields = properties.map(({ field }) => field);
  const answers: (AnswerSet | undefined)[] = [];
  for (const { inputs, fold, said } of cases) {
    const predictor = predictors[fold] as Predictor;
    answers.push(said && answersOf(inputs.length > 0 ? await predictor.predict({ inputs, fields }) : {}, properties));
  }
  return answers;
}

function passingRecords(
  minAccuracy: number | undefined,
  folds: Calibration[],
  cases: Case[],
  confidences: (number | undefined)[],
): LearningResults["passing"] {
  const accuracies = [...new Set([...ACCURACIES, minAccuracy ?? []].flat())].sort((a, b) => a - b);
  return accuracies.map((accuracy) => {
    const thresholds = folds.map((calibration) => thresholdFor(calibration, accuracy));
    const records = cases.map(({ fold }, index) => {
      const threshold = thresholds[fold];
      return threshold !== undefined && passes(threshold, confidences[index]);
    });
    return { accuracy, records };
  });
}
