import {
  type Example,
  Examples,
  fit,
  type HeldOut,
  type PropertyModel,
  type TrainedModel,
  type TrainingSet,
  textHash,
} from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import type { HeldOutText } from "./folds.js";

/** What was learned, as it looks to a record that nobody has coded. */
export interface Blind {
  /** It answers a coded text as a learner that never saw it, and shows the model neither it nor its repeats. */
  learned: TrainedModel;
  examples: Examples;
  /** The checks that a run would have, by property name. */
  checks: Map<string, HeldOutText[]>;
}

/** Every text gets a held-out answer, as any may be scored. Only those that measure in a run become checks. */
export async function teachBlind(lessons: TrainingSet[], call: Call): Promise<Blind> {
  const measuringAll = lessons.map((lesson) => ({
    ...lesson,
    examples: lesson.examples.map((example) => ({ ...example, measures: true })),
  }));
  const learned = await fit(measuringAll, { clock: call.clock, signal: call.stop.signal });
  const properties = new Map<string, PropertyModel>();
  const checks = new Map<string, HeldOutText[]>();
  for (const { name, examples } of lessons) {
    const property = learned.properties.get(name) as PropertyModel;
    const heldOut = property.heldOut();
    properties.set(name, blinded(property, heldOut));
    checks.set(name, measuring(heldOut, examples));
  }
  const blind = overriding(learned, { properties });
  return { learned: blind, examples: new Examples(blind, lessons), checks };
}

function blinded(property: PropertyModel, heldOut: HeldOut[]): PropertyModel {
  const unseen = new Map(heldOut.map(({ textHash, learner }) => [textHash, learner]));
  return overriding(property, {
    answer: (text) => (unseen.has(textHash(text)) ? unseen.get(textHash(text)) : property.answer(text)),
    nearest: (text, count) => property.nearest(text, count, { text }),
  });
}

function measuring(heldOut: HeldOut[], examples: readonly Example[]): HeldOutText[] {
  const texts = new Map(examples.filter(({ measures }) => measures).map(({ id, text }) => [id, text]));
  const seen = new Set<string>();
  return heldOut
    .filter(({ id }) => texts.has(id))
    .map((own) => ({ ...own, text: texts.get(own.id) ?? "", independent: seen.size < seen.add(own.textHash).size }));
}

function overriding<T extends object>(original: T, changes: Partial<T>): T {
  return Object.assign(Object.create(original), changes);
}
