import { setImmediate } from "node:timers/promises";
import {
  type Example,
  type HeldOut,
  type PropertyModel,
  Teaching,
  type TrainedModel,
  type TrainingSet,
  textKey,
} from "../../learn/index.js";
import type { Call } from "../../run/call.js";

const BREATHE_AFTER_MS = 50;

/** What was learned, as it looks to a record that nobody has coded. */
export interface Blind {
  /** It answers a coded text as a learner that never saw it, and shows the model neither it nor its repeats. */
  learned: TrainedModel;
  /** The checks that a run would have, by property name. */
  checks: Map<string, HeldOut[]>;
}

/** Every text gets a held-out answer, as any may be scored. Only those that measure in a run become checks. */
export async function teachBlind(lessons: TrainingSet[], call: Call): Promise<Blind> {
  const measuringAll = lessons.map((lesson) => ({
    ...lesson,
    examples: lesson.examples.map((example) => ({ ...example, measures: true })),
  }));
  const learned = await taught(measuringAll, call);
  const properties = new Map<string, PropertyModel>();
  const checks = new Map<string, HeldOut[]>();
  for (const { name, examples } of lessons) {
    const property = learned.properties.get(name) as PropertyModel;
    const heldOut = property.heldOut();
    properties.set(name, blinded(property, heldOut));
    checks.set(name, measuring(heldOut, examples));
  }
  return { learned: overriding(learned, { properties }), checks };
}

async function taught(lessons: TrainingSet[], { clock, stop }: Call): Promise<TrainedModel> {
  const steps = Teaching.start(lessons).steps();
  for (let breathedMs = clock.now(); ; ) {
    const step = steps.next();
    if (step.done) return step.value;
    if (clock.now() - breathedMs < BREATHE_AFTER_MS) continue;
    await setImmediate();
    if (stop.cause !== undefined) throw stop.cause;
    breathedMs = clock.now();
  }
}

function blinded(property: PropertyModel, heldOut: HeldOut[]): PropertyModel {
  const unseen = new Map(heldOut.map(({ text, learner }) => [textKey(text), learner]));
  return overriding(property, {
    answer: (text) => (unseen.has(textKey(text)) ? unseen.get(textKey(text)) : property.answer(text)),
    nearest: (text, count) => property.nearest(text, count, { text }),
  });
}

function measuring(heldOut: HeldOut[], examples: readonly Example[]): HeldOut[] {
  const ids = new Set(examples.filter(({ measures }) => measures).map(({ id }) => id));
  const seen = new Set<string>();
  return heldOut
    .filter(({ id }) => ids.has(id))
    .map((own) => ({ ...own, independent: seen.size < seen.add(textKey(own.text)).size }));
}

function overriding<T extends object>(original: T, changes: Partial<T>): T {
  return Object.assign(Object.create(original), changes);
}
