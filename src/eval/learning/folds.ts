import { fingerprint } from "../../base/digest-index.js";
import {
  type Calibration,
  calibrate,
  type HeldOut,
  MOST_QUESTIONS,
  type ModelAnswer,
  type ModelCheck,
  type Shape,
  textKey,
} from "../../learn/index.js";

export type HeldOutText = HeldOut & { text: string };

export const FOLDS = 10;

/** Equal texts share a fold. */
export function foldOf(text: string): number {
  return fingerprint(textKey(text)) % FOLDS;
}

/** The model's answers that a run would have measured it by. `answers` go by the key of their text. */
export function modelChecksOf(heldOut: HeldOutText[], answers: Map<string, ModelAnswer>): ModelCheck[] {
  const checks = heldOut.flatMap(({ id, text, independent }) => {
    const answer = independent && answers.get(textKey(text));
    return answer ? [{ id, ...answer }] : [];
  });
  return checks.slice(0, MOST_QUESTIONS);
}

/** One for each fold, from the checks of the others, so that no record sets the route or threshold that it is scored by. */
export function calibrationsByFold(shape: Shape, heldOut: HeldOutText[], modelChecks?: ModelCheck[]): Calibration[] {
  const folds = heldOut.map(({ text }) => foldOf(text));
  return Array.from({ length: FOLDS }, (_, fold) => {
    const others = heldOut.filter((_, index) => folds[index] !== fold);
    return calibrate(shape, others, modelChecks);
  });
}
