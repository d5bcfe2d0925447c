import { lookUp } from "../../base/data.js";
import { Stopped } from "../../base/errors.js";
import type { Predictor } from "../../extract/predictor.js";
import { checkLearned, thresholdOf, whyAllHeld } from "../../learn/calibration/properties.js";
import { TrainedModel, type TrainingSet } from "../../learn/index.js";
import { hasModel } from "../../models/create.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { TeachingProgress } from "../../run/types.js";
import type { ChangedRecords } from "../select/changed.js";
import { Classroom, type StateOfCall } from "./classroom.js";
import { Decisions } from "./decisions.js";
import { measure, measureSignature } from "./measuring.js";
import { type LabelCounts, Notebook, type StoredLesson } from "./notebook.js";
import { LabelReading } from "./reading.js";
import { describeLearning, labelWarnings } from "./summary.js";
import { Taught } from "./taught.js";
import { lacksLabels, Teacher } from "./teacher.js";

export interface LearningRequest {
  /**
   * `keep`, under the lease: teaches if need be, measures the model, and stores both.
   * `rehearse`: teaches in memory if need be, and goes by the stored checks. It stores nothing and asks no model.
   * `look`: only what is stored.
   */
  mode: "keep" | "rehearse" | "look";
  /** The language model alone, from `predictorFor`. */
  model: Predictor;
  onProgress?(progress: TeachingProgress): void;
  /** Called if the call stops before all is taught and measured, and has brought that nearer. */
  onHeadway?(): void;
  /** The call's scan, which tells the teacher of changes in related nodes. */
  changes?: Pick<ChangedRecords, "onRelatedChange">;
}

/** What the pipeline has learned. Undefined where no property learns, or a `look` finds nothing for this config. */
export async function openLearning(
  call: Call,
  pipeline: Pipeline,
  store: StateOfCall,
  request: LearningRequest,
): Promise<Taught | undefined> {
  if (!pipeline.plan.labelled) return undefined;
  const room = new Classroom(call, pipeline, store);
  room.onProgress = request.onProgress ?? room.onProgress;
  const notebook = await Notebook.open(store.tables, call.cdf(), request.mode !== "keep");
  const teacher = new Teacher(room, notebook);
  if (request.changes) request.changes.onRelatedChange = teacher.touch;
  try {
    const decisions = await Decisions.open(room, notebook);
    const areWanted = request.mode !== "look" && wantsLabels(room, notebook, teacher.lesson);
    const lesson = request.mode === "look" ? teacher.lesson : await teacher.update(areWanted, decisions.news);
    if (!lesson) return undefined;
    if (request.mode !== "look") check(room, lesson);
    const taught = await taughtBy(lesson, teacher.learned, room, notebook, decisions, request);
    if (request.mode !== "look") announce(room, taught, teacher.learned !== undefined);
    return taught;
  } catch (error) {
    if (error instanceof Stopped && (teacher.hasAdvanced || request.model.askedCount > 0)) request.onHeadway?.();
    throw error;
  }
}

/** People's labels in the pipeline's view, as they would teach now: a lesson for each property that learns. */
export async function readLabels(
  call: Call,
  pipeline: Pipeline,
  store: StateOfCall,
): Promise<{ lessons: TrainingSet[]; counts: LabelCounts }> {
  if (!pipeline.plan.labelled) return { lessons: [], counts: {} };
  const room = new Classroom(call, pipeline, store);
  const reading = await LabelReading.open(room, await room.traces());
  await reading.run();
  for (const warning of room.rules.flatMap((rule) => labelWarnings(rule, reading))) call.log.warn(warning);
  return { lessons: await reading.lessons(), counts: reading.counts };
}

async function taughtBy(
  lesson: StoredLesson,
  fresh: TrainedModel | undefined,
  room: Classroom,
  notebook: Notebook,
  decisions: Decisions,
  { mode, model }: LearningRequest,
): Promise<Taught> {
  let learned = fresh;
  const load = async (): Promise<TrainedModel> => (learned ??= await fetchLearned(room, notebook, lesson));
  const signature = measureSignature(room, lesson);
  const { measured } = notebook.page;
  const isMeasured = measured?.signature === signature;
  const { calibrations, openChecks } = isMeasured
    ? { ...measured, openChecks: {} }
    : await measure(room, notebook, await load(), mode === "keep" ? model : undefined);
  if (!isMeasured) await notebook.write(room.call.cdf("committing"), { measured: { signature, calibrations } });
  const findings = { lesson, signature, openChecks, unaudited: calibrations };
  return new Taught(room, { ...findings, calibrations: await decisions.applyTo(calibrations, signature) }, model, load);
}

async function fetchLearned({ call }: Classroom, notebook: Notebook, { parcels }: StoredLesson): Promise<TrainedModel> {
  const bytes = await notebook.bytes(call.cdf(), parcels.learned);
  const learned = bytes && TrainedModel.load(bytes);
  if (learned) return learned;
  await notebook.write(call.cdf("committing"), { lesson: undefined });
  throw new Stopped("busy", "what was learned is damaged or from another release, and the next call teaches it again");
}

/** Whether too few labels keep a property from being learned, or its values from being written. */
function wantsLabels({ rules }: Classroom, { page }: Notebook, lesson: StoredLesson | undefined): boolean {
  if (!lesson || lacksLabels(lesson)) return true;
  const measured = page.reviewed ?? page.measured;
  return rules.some((rule) => measured && thresholdOf(rule, measured.calibrations)?.checksNeeded);
}

function check({ call, rules, pipeline }: Classroom, lesson: StoredLesson): void {
  for (const warning of rules.flatMap((rule) => labelWarnings(rule, lesson))) call.log.warn(warning);
  checkLearned({ properties: new Map(Object.entries(lesson.outcomes)) }, hasModel(pipeline.config), call.log);
}

function announce({ call, rules }: Classroom, { summaries, thresholds, findings }: Taught, isNew: boolean): void {
  if (isNew) for (const summary of summaries) call.log.info(describeLearning(summary));
  for (const rule of rules.filter(({ name }) => !lookUp(findings.openChecks, name)?.length)) {
    const why = whyAllHeld(rule, thresholds.get(rule.name));
    if (why) call.log.warn(why);
  }
}
