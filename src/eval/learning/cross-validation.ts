import { extended } from "../../base/data.js";
import { fingerprint } from "../../base/digest-index.js";
import {
  type Calibration,
  calibrate,
  type Example,
  fit,
  type HeldOut,
  type ModelCheck,
  type PropertyModel,
  type Shape,
  type TrainedModel,
  type TrainingSet,
  templateHash,
  textHash,
} from "../../learn/index.js";
import type { Candidate } from "../candidate.js";

export const FOLDS = 10;
const NO_REASONS = { evidence: [], alternatives: [] };

/** A coded record, with the answer of a learner that was not trained on its text. */
export type Check = HeldOut & { text: string };

/** Texts of one template share a fold. */
export function foldOf(text: string): number {
  return fingerprint(templateHash(text)) % FOLDS;
}

/**
 * A model that treats each coded text as new: it gives that text's held-out answer, and leaves the text out of its
 * neighbours. Every example gets a held-out answer, as any may be scored.
 */
export async function fitHeldOut(sets: TrainingSet[], { call, pipeline }: Candidate): Promise<TrainedModel> {
  const { clock, stop } = call;
  // No score depends on the evidence, unless a value needs some to count.
  const unexplained = pipeline.plan.guidance.evidence === "require" ? {} : { reasons: () => NO_REASONS };
  const measured = sets.map((set) => ({
    ...set,
    examples: set.examples.map((one) => extended(one, { measures: true })),
  }));
  const trained = await fit(measured, { clock, signal: stop.signal });
  const properties = new Map(
    [...trained.properties].map(([name, property]) => [name, overriding(heldOutView(property), unexplained)]),
  );
  return overriding(trained, { properties });
}

/** The checks that a run would have: corrections and decisions are none. */
export function checksOf(property: PropertyModel, examples: readonly Example[]): Check[] {
  const texts = new Map(examples.filter(({ measures }) => measures).map(({ id, text }) => [id, text]));
  const seen = new Set<string>();
  return property.heldOut().flatMap((one) => {
    const text = texts.get(one.id);
    return text === undefined ? [] : [extended(one, { text, independent: seen.size < seen.add(one.textHash).size })];
  });
}

/** One for each fold, from the other folds' checks, so that no record sets the route or threshold that it is scored by. */
export function calibrationsByFold(shape: Shape, checks: Check[], modelChecks?: ModelCheck[]): Calibration[] {
  const folds = checks.map(({ text }) => foldOf(text));
  return Array.from({ length: FOLDS }, (_, fold) => {
    const others = checks.filter((_, index) => folds[index] !== fold);
    return calibrate(shape, others, modelChecks);
  });
}

function heldOutView(property: PropertyModel): PropertyModel {
  const answers = new Map(property.heldOut().map((one) => [one.textHash, one.learner]));
  return overriding(property, {
    answer: (text, hash = textHash(text)) => (answers.has(hash) ? answers.get(hash) : property.answer(text, hash)),
    nearest: (text, count) => property.nearest(text, count, { templateOf: text }),
  });
}

function overriding<T extends object>(original: T, changes: Partial<T>): T {
  return Object.assign(Object.create(original), changes);
}
