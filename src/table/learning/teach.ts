import { isoTime } from "../../base/clock.js";
import { lookUp, sha256, signatureOf } from "../../base/data.js";
import { sleep } from "../../base/waiting.js";
import type { Review } from "../../extract/merge/review.js";
import type { Predictor } from "../../extract/predictor.js";
import {
  audited,
  type Calibrations,
  calibrateAll,
  checkLearned,
  thresholdOf,
  whyAllHeld,
} from "../../learn/calibration/properties.js";
import { auditsIn } from "../../learn/calibration/reviews.js";
import { Teaching, TrainedModel, type TrainingSet } from "../../learn/index.js";
import { FORMAT } from "../../learn/learners/pack.js";
import { type ModelChecks, measureModel, type StoredCheck } from "../../learn/training/checks.js";
import { LearningPredictor } from "../../learn/training/learning-predictor.js";
import { hasModel } from "../../models/create.js";
import type { LabelCounts } from "../../pipeline/learning/notebook.js";
import { summaryOf } from "../../pipeline/learning/summary.js";
import { outcomesOf } from "../../pipeline/learning/teacher.js";
import { auditAlert } from "../../run/alerts.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { LearningSummary } from "../../run/types.js";

const BREATH_MS = 100;

/** Keeps what was learned, and the model's paid answers to coded records, from run to run. */
export interface LessonStore {
  get<T>(key: string): T | undefined;
  put(key: string, value: unknown): void;
}

export interface Course {
  lessons: TrainingSet[];
  counts: LabelCounts;
  reviews: Review[];
  store: LessonStore;
  onProgress(label: string, done: number, total: number): void;
}

/** Records' own labels, as a Predictor. */
export interface TaughtRecords {
  predictor: LearningPredictor;
  summaries: LearningSummary[];
  alerts: string[];
  /** Changes with whatever could release a held value. */
  standard: string;
}

type StoredLesson = { labels: string; time: string; learned: string };

/** Teaches unless the labels are those of the last run, and measures the model. Throws the cause of an early end. */
export async function teachRecords(
  course: Course,
  { call, pipeline, model, signal }: { call: Call; pipeline: Pipeline; model: Predictor; signal: AbortSignal },
): Promise<TaughtRecords> {
  const { config, plan } = pipeline;
  const rules = plan.rules.filter(({ learning }) => learning);
  const { learned, time } = await learnedFrom(course, call, signal);
  checkLearned(learned, hasModel(config), call.log);
  const checks = hasModel(config) ? await checksOf(model, learned, course, call, pipeline) : undefined;
  const learnables = rules.map((rule) => ({ rule, field: rule.field }));
  const unaudited = calibrateAll(learnables, learned, checks);
  course.store.put("calibrations", unaudited);
  const calibrations = audited(unaudited, auditsIn(course.reviews, rules));
  const thresholds = rules.map((rule) => ({ rule, threshold: thresholdOf(rule, calibrations) }));
  for (const why of thresholds.flatMap(({ rule, threshold }) => whyAllHeld(rule, threshold) ?? [])) call.log.warn(why);
  const lesson = { time, counts: course.counts, outcomes: outcomesOf(learned) };
  return {
    predictor: new LearningPredictor(model, { learned, calibrations }, plan, hasModel(config)),
    summaries: rules.map((rule) => summaryOf(rule, lesson, calibrations)),
    alerts: thresholds.flatMap(({ rule, threshold }) => (threshold?.auditFailed ? [auditAlert(rule.name)] : [])),
    standard: signatureOf([time, calibrations]).slice(0, 8),
  };
}

/** What the last run learned. The calibrations are without the audits. */
export function lastTaught(store: LessonStore): { calibrations: Calibrations; learned(): TrainedModel | undefined } {
  const lesson = store.get<StoredLesson>("lesson");
  return {
    calibrations: store.get("calibrations") ?? {},
    learned: () => lesson && TrainedModel.load(Buffer.from(lesson.learned, "base64")),
  };
}

async function learnedFrom(
  { lessons, store }: Course,
  { clock, log }: Call,
  signal: AbortSignal,
): Promise<{ learned: TrainedModel; time: string }> {
  const labels = sha256(JSON.stringify([FORMAT, lessons]));
  const stored = store.get<StoredLesson>("lesson");
  const known = stored?.labels === labels && TrainedModel.load(Buffer.from(stored.learned, "base64"));
  if (known) return { learned: known, time: stored.time };
  log.info(`Learning from ${lessons.map(({ name, examples }) => `${examples.length} labels of ${name}`).join(", ")}.`);
  const steps = Teaching.start(lessons).steps();
  let step = steps.next();
  for (let breathMs = clock.now() + BREATH_MS; !step.done; step = steps.next()) {
    if (clock.now() < breathMs) continue;
    await sleep(clock, 0, signal);
    breathMs = clock.now() + BREATH_MS;
  }
  const time = isoTime(clock.now());
  store.put("lesson", { labels, time, learned: Buffer.from(step.value.save()).toString("base64") });
  return { learned: step.value, time };
}

/** Each answer is stored as it comes, since it is paid for. */
async function checksOf(
  model: Predictor,
  learned: TrainedModel,
  { store, onProgress }: Course,
  { stop }: Call,
  { plan }: Pipeline,
): Promise<ModelChecks> {
  const rules = plan.rules.filter(({ learning }) => learning);
  const earlier = rules.map(({ name, definition }) => [name, store.get<StoredCheck[]>(`checks.${definition}`) ?? []]);
  let done = 0;
  const keep = (checks: ModelChecks, total: number): void => {
    for (const { name, definition } of rules) store.put(`checks.${definition}`, lookUp(checks, name));
    onProgress("Measuring the model", ++done, total);
  };
  const learnables = rules.map((rule) => ({ rule, field: rule.field }));
  const checks = await measureModel(model, learnables, learned, Object.fromEntries(earlier), stop, keep);
  if (stop.isRequested) throw stop.cause;
  return checks;
}
