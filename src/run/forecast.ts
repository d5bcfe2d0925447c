import { lookUp } from "../base/data.js";
import type { ThresholdPolicy } from "../extract/merge/types.js";
import type { Predictor } from "../extract/predictor.js";
import { recordText } from "../extract/prompt/build.js";
import { sourceOf } from "../extract/values/source.js";
import type { Field, Predictions, Question } from "../extract/values/types.js";
import {
  type Calibration,
  calibrate,
  decide,
  LearningPredictor,
  needsModel,
  type PropertyModel,
  passes,
  questionsFor,
  type Threshold,
  type TrainedPredictor,
  thresholdOf,
} from "../learn/index.js";
import { itemsOf } from "../learn/learners/values.js";
import { hasModel } from "../models/create.js";
import type { Pipeline } from "./pipeline.js";
import type { LearningForecast } from "./preview-types.js";

/** Until the model is measured, it is supposed to be right this often, and so gets what the learner is less sure of. */
const SUPPOSED_ACCURACY = 0.9;

interface PropertyForecast {
  learner: PropertyModel;
  calibration: Calibration;
  threshold?: Threshold;
  counts: LearningForecast;
}

/** Works out who would answer each record of a backlog, and what would be held. It asks no model. */
export class Forecast {
  private constructor(
    private readonly pipeline: Pipeline,
    private readonly trained: TrainedPredictor,
    private readonly byProperty: Map<string, PropertyForecast>,
    /** For the records that are tried. */
    readonly predictor: Predictor,
  ) {}

  static async open(pipeline: Pipeline, trained: TrainedPredictor, model: Predictor): Promise<Forecast> {
    const loaded = await trained.load();
    const byProperty = new Map<string, PropertyForecast>();
    for (const rule of pipeline.plan.rules) {
      const [learner, known] = [loaded.trained.properties.get(rule.name), lookUp(trained.calibrations, rule.name)];
      if (!learner || !known) continue;
      const recordsToMeasure = trained.openChecks.filter(({ fields }) =>
        fields.some(({ name }) => name === rule.name),
      ).length;
      const isMeasured = recordsToMeasure === 0 || recordsToMeasure * 2 < questionsFor(learner.heldOut()).length;
      const calibration = isMeasured ? known : supposed(learner);
      const threshold = thresholdOf(rule, { [rule.name]: calibration });
      const counts = { property: rule.name, values: 0, learned: 0, asked: 0, held: 0, recordsToMeasure, isMeasured };
      byProperty.set(rule.name, { learner, calibration, threshold, counts });
    }
    const unmeasured = [...byProperty].flatMap(([name, { counts }]) => (counts.isMeasured ? [] : name));
    if (unmeasured.length === 0) return new Forecast(pipeline, trained, byProperty, trained);
    const calibrations = Object.fromEntries([...byProperty].map(([name, { calibration }]) => [name, calibration]));
    const predictor = new LearningPredictor(model, { ...loaded, calibrations }, pipeline.plan);
    return new Forecast(pipeline, trained, byProperty, withoutGuesses(predictor, unmeasured));
  }

  /** Held values are not judged by a supposition. */
  get policy(): ThresholdPolicy | undefined {
    return this.predictor === this.trained ? this.trained.policy : undefined;
  }

  /** Counts a record, and gives the part of its question that would reach the model. */
  add(question: Question): Question {
    const text = recordText(question.inputs, this.pipeline.plan.guidance);
    return { ...question, fields: question.fields.filter((field) => !this.isLearned(field, text)) };
  }

  /** The coded records that a run would first measure the model on. */
  checks(): Question[] {
    return this.trained.openChecks.map(({ text, fields }) => ({ inputs: [{ name: "", text }], fields }));
  }

  /** What the learner answers is counted. What is held of the model's answers goes by the checks. */
  totals(): LearningForecast[] {
    return [...this.byProperty.values()].map(({ calibration, threshold, counts }) => {
      if (!threshold || !counts.isMeasured) return counts;
      const expected = Math.round(counts.values * ((calibration.levels.at(-1)?.share ?? 1) - threshold.shareWritten));
      return { ...counts, held: Math.min(counts.held + counts.asked, Math.max(counts.held, expected)) };
    });
  }

  private isLearned({ name }: Field, text: string): boolean {
    const forecast = this.byProperty.get(name);
    if (!forecast) return false;
    const { learner, calibration, threshold, counts } = forecast;
    const answer = learner.answer(text);
    const isLearned = answer !== undefined && !(hasModel(this.pipeline.config) && needsModel(calibration, answer));
    counts.values++;
    counts[isLearned ? "learned" : "asked"]++;
    if (isLearned && threshold && itemsOf(answer.value).length > 0) {
      counts.held += Number(!passes(threshold, decide(calibration, answer)?.confidence));
    }
    return isLearned;
  }
}

function supposed(learner: PropertyModel): Calibration {
  const heldOut = learner.heldOut();
  const alone = calibrate(learner.shape, heldOut);
  const askBelow = heldOut.reduce((least, { learner: answer }) => {
    const isSure = answer && (decide(alone, answer)?.confidence ?? 0) >= SUPPOSED_ACCURACY;
    return isSure ? Math.min(least, answer.score) : least;
  }, Number.MAX_VALUE);
  return { ...alone, askBelow };
}

/** Nobody can say yet how sure the model is of these properties, or whether its values would be held. */
function withoutGuesses(predictor: Predictor, unmeasured: string[]): Predictor {
  const predict = async (question: Question): Promise<Predictions> => {
    const predictions = { ...(await predictor.predict(question)) };
    for (const name of unmeasured) {
      const own = lookUp(predictions, name);
      if (!own || "fault" in own || sourceOf(own.by) !== "model") continue;
      const { confidence, isHeld, ...answer } = own;
      predictions[name] = answer;
    }
    return predictions;
  };
  return Object.assign(Object.create(predictor), { predict });
}
