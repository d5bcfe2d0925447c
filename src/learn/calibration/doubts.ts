import type { HeldOut, Value } from "../learners/types.js";
import type { Calibration } from "./calibration.js";
import { type Choice, decide } from "./decision.js";

const LEAST_CONFIDENCE = 0.8;

export interface Doubt {
  id: string;
  label: Value;
  /** What the other labels suggest. */
  suggestion: Choice & { confidence: number };
}

/** The labels that a sure held-out answer contradicts, the most doubtful first. */
export function doubtfulLabels(calibration: Calibration, heldOut: readonly HeldOut[]): Doubt[] {
  const doubts = heldOut.flatMap(({ id, label, isUnfit, learner, sameTemplate, sameText }) => {
    const answer = isUnfit ? undefined : (sameText ?? sameTemplate ?? learner);
    const decision = answer && !answer.right ? decide(calibration, answer) : undefined;
    const confidence = decision?.confidence ?? 0;
    return decision && confidence >= LEAST_CONFIDENCE ? { id, label, suggestion: { ...decision, confidence } } : [];
  });
  return doubts.sort((a, b) => b.suggestion.confidence - a.suggestion.confidence);
}
