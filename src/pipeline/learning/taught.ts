import { signatureOf } from "../../base/data.js";
import type { ThresholdPolicy } from "../../extract/merge/types.js";
import type { Predictor } from "../../extract/predictor.js";
import type { Predictions, Question } from "../../extract/values/types.js";
import { type Calibrations, type Knowledge, thresholdOf } from "../../learn/calibration/properties.js";
import { passes, type Threshold } from "../../learn/index.js";
import { LearningPredictor } from "../../learn/training/learning-predictor.js";
import { hasModel } from "../../models/create.js";
import type { Usage } from "../../models/model.js";
import type { LearningSummary } from "../../run/types.js";
import type { Classroom } from "./classroom.js";
import type { StoredLesson } from "./notebook.js";
import { summaryOf } from "./summary.js";

/** A learned answer takes no time, so only many records at once fill a commit. */
const LEARNED_AT_ONCE = 1000;

export interface WhatWasLearned {
  lesson: StoredLesson;
  /** Names the calibrations, audits apart. */
  signature: string;
  calibrations: Calibrations;
  /** The same before the audits joined them. */
  unaudited: Calibrations;
  /** By property name: the coded texts that a call would still ask the model about. */
  openChecks: Record<string, string[]>;
}

/** What a pipeline has learned, as its Predictor. The learners are large, and are fetched only when first needed. */
export class Taught implements Predictor {
  readonly summaries: LearningSummary[];
  /** By property name, for those with `minAccuracy`. */
  readonly thresholds = new Map<string, Threshold>();
  readonly policy: ThresholdPolicy;
  private loading?: Promise<Knowledge>;
  private opening?: Promise<LearningPredictor>;

  constructor(
    private readonly room: Classroom,
    readonly findings: WhatWasLearned,
    private readonly model: Predictor,
    private readonly load: () => Promise<Knowledge["learned"]>,
  ) {
    const { lesson, calibrations, signature } = findings;
    for (const rule of room.rules) {
      const threshold = thresholdOf(rule, calibrations);
      if (threshold) this.thresholds.set(rule.name, threshold);
    }
    this.summaries = room.rules.map((rule) => summaryOf(rule, lesson, calibrations));
    const bars = [...this.thresholds].map(([name, { confidence, passesUnscored }]) => [
      name,
      confidence,
      passesUnscored,
    ]);
    this.policy = {
      calibration: signature,
      signature: bars.length > 0 ? signatureOf([signature, bars, room.pipeline.plan.scope]) : undefined,
      passes: (name, confidence) => {
        const threshold = this.thresholds.get(name);
        return !threshold || passes(threshold, confidence);
      },
    };
  }

  get capacity(): number {
    return Math.max(this.model.capacity, LEARNED_AT_ONCE);
  }

  get askedCount(): number {
    return this.model.askedCount;
  }

  get usage(): Usage {
    return this.model.usage;
  }

  async predict(question: Question): Promise<Predictions> {
    const learns = question.fields.some(({ name }) => this.room.rules.some((rule) => rule.name === name));
    return (learns ? await this.predictor() : this.model).predict(question);
  }

  knowledge(): Promise<Knowledge> {
    this.loading ??= this.load().then((learned) => ({ learned, calibrations: this.findings.calibrations }));
    return this.loading;
  }

  predictor(): Promise<LearningPredictor> {
    const { config, plan } = this.room.pipeline;
    this.opening ??= this.knowledge().then((known) => new LearningPredictor(this.model, known, plan, hasModel(config)));
    return this.opening;
  }
}
