import { lookUp, signatureOf } from "../../base/data.js";
import { Stopped } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { ThresholdPolicy } from "../../extract/merge/types.js";
import type { Predictor } from "../../extract/predictor.js";
import type { Field, Predictions, Question } from "../../extract/values/types.js";
import { noUsage } from "../../models/limits/usage.js";
import type { Usage } from "../../models/model.js";
import { type Calibrations, thresholdOf } from "../calibration/properties.js";
import { passes, type Threshold } from "../calibration/threshold.js";
import type { TrainedModel } from "../learners/trained-model.js";
import { Examples, textReader } from "./examples.js";
import { type CalibratedModel, LearningPredictor } from "./learning-predictor.js";
import { changeCounter, type TrainingContext } from "./retrain.js";
import { auditAlert, type LearningSummary, summaryOf } from "./summary.js";

/** A learner's answer takes no time, so only many records at once fill a commit. */
const LEARNED_AT_ONCE = 1000;

export type LoadedModel = Omit<CalibratedModel, "calibrations">;
export type OpenCheck = { text: string; fields: Field[] };

export interface CodedNeighbour {
  id: string;
  text: string;
  value: Json;
  /** From 0 to 1. */
  similarity: number;
}

/** The result of training: its figures at once, and its answers once the trained model has been fetched. */
export class TrainedPredictor implements Predictor {
  readonly unaudited: Calibrations;
  readonly calibrations: Calibrations;
  /** By property name, for those with `minAccuracy`. */
  readonly thresholds = new Map<string, Threshold>();
  readonly summaries: LearningSummary[];
  readonly alerts: string[];
  readonly policy: ThresholdPolicy;
  /** Takes the ids of records whose text may have changed in a way that the Dataset's positions do not show. */
  readonly countChanges: (ids: string[]) => Promise<void>;
  private predictor?: Promise<LearningPredictor>;

  /** `openChecks` are the coded records that a dry run would have asked the model about. */
  constructor(
    private readonly context: Omit<TrainingContext, "host">,
    audited: Calibrations,
    private readonly model: Predictor | undefined,
    readonly load: () => Promise<LoadedModel>,
    readonly openChecks: OpenCheck[],
  ) {
    const { plan, state } = context;
    const { measured, uncoded, lesson: last } = state.now;
    const rules = plan.rules.filter(({ learning }) => learning);
    this.countChanges = changeCounter(context);
    const scores = uncoded?.signature === measured?.signature ? uncoded?.scores : undefined;
    const withUncoded = (all: Calibrations): Calibrations =>
      Object.fromEntries(Object.entries(all).map(([name, own]) => [name, { ...own, uncoded: lookUp(scores, name) }]));
    this.unaudited = withUncoded(measured?.calibrations ?? {});
    this.calibrations = withUncoded(audited);
    for (const rule of rules) {
      const threshold = thresholdOf(rule, this.calibrations);
      if (threshold) this.thresholds.set(rule.name, threshold);
    }
    this.summaries = last ? rules.map((rule) => summaryOf(rule, last, this.calibrations)) : [];
    this.alerts = [...this.thresholds].flatMap(([name, { auditFailed, confidence }]) =>
      auditFailed && confidence === null ? [auditAlert(name)] : [],
    );
    const audits = Object.fromEntries(
      [...this.thresholds].flatMap(([name, { doubtsWritten }]) => {
        const { shown, overall } = lookUp(audited, name)?.audit ?? {};
        return doubtsWritten ? [[name, signatureOf([shown, overall])]] : [];
      }),
    );
    const limits = [...this.thresholds].map(([name, one]) => [name, one.confidence, one.passesUnscored]);
    const calibration = measured?.signature ?? "";
    this.policy = {
      calibration,
      signature: signatureOf([calibration, limits, plan.scope, audits]),
      audits,
      passes: (name, confidence) => {
        const threshold = this.thresholds.get(name);
        return !threshold || passes(threshold, confidence);
      },
    };
  }

  get capacity(): number {
    return Math.max(this.model?.capacity ?? 0, LEARNED_AT_ONCE);
  }

  get askedCount(): number {
    return this.model?.askedCount ?? 0;
  }

  get usage(): Usage {
    return this.model?.usage ?? noUsage();
  }

  /** Whether the property's uncoded records are clearly unlike its coded ones, which then cannot stand for them. */
  looksDifferent(property: string): boolean {
    return this.summaries.some((own) => own.property === property && own.uncodedDiffers);
  }

  async predict(question: Question): Promise<Predictions> {
    const { model, calibrations } = this;
    const { plan } = this.context;
    const learns = question.fields.some(({ name }) => Object.hasOwn(calibrations, name));
    if (model && !learns && !question.earlier) return model.predict(question);
    this.predictor ??= this.load().then((loaded) => new LearningPredictor(model, { ...loaded, calibrations }, plan));
    return (await this.predictor).predict(question);
  }

  /** Undefined where it is damaged, or a later run has replaced it. */
  async trainedModel(): Promise<TrainedModel | undefined> {
    try {
      return (await this.load()).trained;
    } catch (error) {
      if (error instanceof Stopped) return undefined;
      throw error;
    }
  }

  /** The coded records that are most like a text. Their texts are read anew each time, so a deleted one is never shown. */
  async neighbours(
    property: string,
    text: string,
    count: number,
    without?: { id?: string; text?: string },
  ): Promise<CodedNeighbour[]> {
    const { data, plan } = this.context;
    const trained = await this.trainedModel();
    if (!trained) return [];
    const nearest = trained.properties.get(property)?.nearest(text, count, without) ?? [];
    const found = await new Examples(trained, [], textReader(data, plan.guidance)).withTexts(nearest);
    return found.map(({ id, text, value, similarity }) => ({ id, text, value: value as Json, similarity }));
  }
}
