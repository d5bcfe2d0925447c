import { setImmediate } from "node:timers/promises";
import {
  type Example,
  type HeldOut,
  type Learned,
  type LearnedProperty,
  type Lesson,
  Teaching,
  textKey,
} from "../../learn/learners/index.js";
import type { Call } from "../../run/call.js";

const BREATHE_AFTER_MS = 50;

/** What was learned, as it looks to a record that nobody has coded. */
export interface Blind {
  /** It answers a coded text as a learner that never saw it, and shows the model neither it nor its repeats. */
  learned: Learned;
  /** The checks that a run would have, by property name. */
  checks: Map<string, HeldOut[]>;
}

/** Every text gets a held-out answer, as any may be scored. Only those that measure in a run become checks. */
export async function teachBlind(lessons: Lesson[], call: Call): Promise<Blind> {
  const measuringAll = lessons.map((lesson) => ({
    ...lesson,
    examples: lesson.examples.map((example) => ({ ...example, measures: true })),
  }));
  const learned = await taught(measuringAll, call);
  const properties = new Map<string, LearnedProperty>();
  const checks = new Map<string, HeldOut[]>();
  for (const { name, examples } of lessons) {
    const property = learned.properties.get(name) as LearnedProperty;
    const heldOut = property.heldOut();
    properties.set(name, blinded(property, heldOut));
    checks.set(name, measuring(heldOut, examples));
  }
  return { learned: overriding(learned, { properties }), checks };
}

async function taught(lessons: Lesson[], { clock, stop }: Call): Promise<Learned> {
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

function blinded(property: LearnedProperty, heldOut: HeldOut[]): LearnedProperty {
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
