import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { itemsOf } from "../../extract/merge/compare.js";
import type { Predictor } from "../../extract/predictor.js";
import { recordText } from "../../extract/prompt/build.js";
import { sourceOf } from "../../extract/values/source.js";
import type { CodedRecord, Input, Predictions } from "../../extract/values/types.js";
import { type Calibrations, checkLearnable } from "../../learn/calibration/properties.js";
import {
  type Calibration,
  calibrate,
  doubtfulLabels,
  Examples,
  type ModelAnswer,
  type PropertyModel,
  passes,
  type TrainedModel,
  type TrainingSet,
  textKey,
  thresholdFor,
} from "../../learn/index.js";
import { type Learnable, shapeOf } from "../../learn/labels/read.js";
import { checkOf, FAILED } from "../../learn/training/checks.js";
import { LearningPredictor } from "../../learn/training/learning-predictor.js";
import { hasModel } from "../../models/create.js";
import { predictorFor } from "../../run/pipeline.js";
import { type Asked, type AskedRule, answersOf, askedRules, type Candidate, predictAll } from "../asking.js";
import type { LearningTrial } from "../scoring/learning.js";
import type { AnswerSet } from "../scoring/types.js";
import { type Blind, teachBlind } from "./blind.js";
import type { Coded } from "./coded.js";
import { calibrationsByFold, FOLDS, foldOf, type HeldOutText, modelChecksOf } from "./folds.js";

const ACCURACIES = [0.8, 0.85, 0.9, 0.95, 0.99];

/** A record of the sample, with what the model said of it. */
type Case = { inputs: Input[]; text: string; said?: Predictions };

/** A config that learns, taught and ready to be asked. */
export class Trial {
  private constructor(
    private readonly candidate: Candidate,
    private readonly rules: AskedRule[],
    private readonly taught: Record<"all" | "half" | "quarter", Blind>,
    private readonly teachingMs: number,
  ) {}

  /** It calls no model. Undefined for a config that does not learn. */
  static async teach(
    candidate: Candidate,
    coded: Coded | undefined,
    onTaught: (done: number, total: number) => void,
  ): Promise<Trial | undefined> {
    const { call, pipeline } = candidate;
    const rules = await askedRules(candidate);
    const lessons = rules
      .filter(({ rule }) => rule.learning)
      .map(
        ({ rule: { name }, field }): TrainingSet => ({ name, shape: shapeOf(field), examples: coded?.get(name) ?? [] }),
      );
    if (lessons.length === 0) return undefined;
    const labels = Math.max(...lessons.map(({ examples }) => examples.length));
    const by = (trainingShare: number, progress: number): Promise<Blind> => {
      onTaught(Math.round(labels * progress), labels);
      const shared = lessons.map((lesson) => ({ ...lesson, trainingShare }));
      return teachBlind(shared, call);
    };
    const startMs = call.clock.now();
    const all = await by(1, 0);
    const teachingMs = call.clock.now() - startMs;
    checkLearnable(all.learned, hasModel(pipeline.config), call.log);
    const [half, quarter] = [await by(0.5, 0.55), await by(0.25, 0.85)];
    onTaught(labels, labels);
    return new Trial(candidate, rules, { all, half, quarter }, teachingMs);
  }

  /** The model is asked about each record once. A run's Predictor then decides, as if it had just asked. */
  async ask(records: Input[][], onAnswered: (count: number) => void): Promise<Asked> {
    const { call, pipeline } = this.candidate;
    const { learned, examples } = this.taught.all;
    const fields = this.rules.map(({ field }) => field);
    const textOf = (inputs: Input[]): string => recordText(inputs, pipeline.plan.guidance);
    const similar = new Map<Input[], CodedRecord[]>();
    for (const inputs of hasModel(pipeline.config) ? records : []) {
      similar.set(inputs, await examples.similar(fields, textOf(inputs)));
    }
    const questionOf = (inputs: Input[]) => ({
      inputs,
      fields,
      similar: similar.get(inputs),
    });
    const { predictions, ...cost } = hasModel(pipeline.config)
      ? await predictAll(this.candidate, records, questionOf, onAnswered)
      : { predictions: records.map(() => ({})), usage: predictorFor(call, pipeline).usage, durationMs: 0 };
    const cases = records.map((inputs, index) => ({ inputs, text: textOf(inputs), said: predictions[index] }));

    const measured = this.learnables.map((learnable) => this.measure(learnable, cases));
    const byFold = Array.from({ length: FOLDS }, (_, fold) =>
      Object.fromEntries(measured.map(({ name, folds }) => [name, folds[fold] as Calibration])),
    );
    const answers = await this.answer(cases, learned, byFold, hasModel(pipeline.config));
    const alone = (blind: Blind): Promise<(AnswerSet | undefined)[]> =>
      this.answer(cases, blind.learned, byFold, false);
    const others = {
      learner: await alone(this.taught.all),
      half: await alone(this.taught.half),
      quarter: await alone(this.taught.quarter),
      model: hasModel(pipeline.config) ? predictions.map((own) => own && answersOf(own, this.rules)) : undefined,
    };
    const learning = measured.map(({ name, folds, ...about }): LearningTrial => {
      const confidences = answers.map((own) => lookUp(own, about.property)?.confidence);
      return { ...about, ...others, vouched: vouchedAt(about.minAccuracy, folds, cases, confidences) };
    });
    return { answers, learning, usage: cost.usage, durationMs: cost.durationMs + this.teachingMs };
  }

  private get learnables(): AskedRule[] {
    return this.rules.filter(({ rule }) => rule.learning);
  }

  private measure(learnable: AskedRule, cases: Case[]) {
    const { name, learning } = learnable.rule;
    const { shape, counts, method } = this.taught.all.learned.properties.get(name) as PropertyModel;
    const heldOut = this.taught.all.checks.get(name) as HeldOutText[];
    const checks = hasModel(this.candidate.pipeline.config)
      ? modelChecksOf(heldOut, modelAnswers(learnable, cases))
      : undefined;
    const repeats = heldOut.flatMap(({ sameText }) => sameText ?? []);
    const texts = new Map(heldOut.map(({ id, text }) => [id, text]));
    const doubts = doubtfulLabels(calibrate(shape, heldOut), heldOut);
    return {
      ...{ name, property: learnable.name, minAccuracy: learning?.minAccuracy, method: method ?? null },
      taught: { labels: counts.examples, texts: counts.texts },
      modelChecks: checks?.length,
      sameText: { records: repeats.length, right: repeats.filter(({ right }) => right).length },
      doubts: doubts.map(({ id, label, suggestion: { value, confidence } }) => {
        return {
          id,
          text: texts.get(id) ?? "",
          label: itemsOf(label as Json),
          suggestion: itemsOf(value as Json),
          confidence,
        };
      }),
      folds: calibrationsByFold(shape, heldOut, checks),
    };
  }

  private async answer(
    cases: Case[],
    learned: TrainedModel,
    byFold: Calibrations[],
    asksModel: boolean,
  ): Promise<(AnswerSet | undefined)[]> {
    const { call, pipeline } = this.candidate;
    const saidOf = new Map(cases.map(({ inputs, said }) => [inputs, asksModel ? said : {}]));
    const { capacity, askedCount, usage } = predictorFor(call, pipeline);
    const model: Predictor = { capacity, askedCount, usage, predict: async ({ inputs }) => saidOf.get(inputs) ?? {} };
    const examples = new Examples(learned, []);
    const predictors = byFold.map(
      (calibrations) =>
        new LearningPredictor(
          asksModel ? model : undefined,
          { trained: learned, calibrations, examples },
          pipeline.plan,
        ),
    );
    const fields = this.rules.map(({ field }) => field);
    const answers: (AnswerSet | undefined)[] = [];
    for (const { inputs, text, said } of cases) {
      const predictor = predictors[foldOf(text)] as Predictor;
      const predictions = said && inputs.length > 0 ? await predictor.predict({ inputs, fields }) : {};
      answers.push(said && this.withOrigins(predictions));
    }
    return answers;
  }

  private withOrigins(predictions: Predictions): AnswerSet {
    const answers = answersOf(predictions, this.rules);
    for (const { name, rule } of this.learnables) {
      const own = lookUp(predictions, rule.name);
      if (!own || "fault" in own) continue;
      const { by, confidence, isHeld } = own;
      answers[name] = { items: [], ...answers[name], source: sourceOf(by), confidence, isHeld };
    }
    return answers;
  }
}

function modelAnswers({ field }: Learnable, cases: Case[]): Map<string, ModelAnswer> {
  return new Map(
    cases.flatMap(({ text, said }): [string, ModelAnswer][] => {
      const check = checkOf(lookUp(said, field.name), field);
      return check ? [[textKey(text), check.answer ?? FAILED]] : [];
    }),
  );
}

function vouchedAt(
  minAccuracy: number | undefined,
  folds: Calibration[],
  cases: Case[],
  confidences: (number | undefined)[],
): LearningTrial["vouched"] {
  const accuracies = [...new Set([...ACCURACIES, minAccuracy ?? []].flat())].sort((a, b) => a - b);
  const ownFolds = cases.map(({ text }) => foldOf(text));
  return accuracies.map((accuracy) => {
    const thresholds = folds.map((calibration) => thresholdFor(calibration, accuracy));
    const records = ownFolds.map((fold, index) => {
      const threshold = thresholds[fold];
      return threshold !== undefined && passes(threshold, confidences[index]);
    });
    return { accuracy, records };
  });
}
