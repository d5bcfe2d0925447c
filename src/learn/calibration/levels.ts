import { type RightCount, tallyOf } from "./bounds.js";
import { rounded } from "./curve.js";

const MOST_LEVELS = 100;

/** A final answer whose label is known. */
export interface ScoredAnswer {
  confidence: number;
  right: boolean;
  /** An answer of "no value" writes nothing, so it must not make up for values that are wrong. */
  hasValue: boolean;
  weight: number;
  /** True for one record of each distinct text. */
  independent: boolean;
  /** Whether it is the answer that a new text would get. */
  unseen: boolean;
  /** Whether it is the answer that this record would get, with its repeats coded. */
  inMix: boolean;
}

/** `count` says how many checks there were; `checks` what they are worth, which is less if their weights differ. */
export type Counted = RightCount & { count: number };

/** The checks of the values that a threshold would let through. */
export interface Level {
  confidence: number;
  /** All sources together, one check for each distinct text. */
  mix: Counted;
  /** New texts alone. Repeats are easy, and nobody knows how many will come, so they must not carry these. */
  unseen: Counted;
  /** The share of records let through. */
  share: number;
  /** The share of those that are right, repeats and all, since one doubtful text may be very common. */
  shareRight: number;
}

const countRight = (checks: readonly { right: boolean; weight?: number }[]): Counted => ({
  ...tallyOf(checks),
  count: checks.length,
});
const weightOf = (checks: readonly ScoredAnswer[]): number => checks.reduce((total, { weight }) => total + weight, 0);

/** From strict to loose, at even steps of rank. */
export function levelsOf(checks: readonly ScoredAnswer[]): Level[] {
  const values = checks.filter(({ hasValue, confidence }) => hasValue && confidence > 0);
  const ranked = values.flatMap((check) => (check.independent ? check.confidence : [])).sort((a, b) => b - a);
  const steps = Array.from({ length: MOST_LEVELS }, (_, step) => Math.ceil((ranked.length * (step + 1)) / MOST_LEVELS));
  const records = weightOf(checks.filter(({ inMix }) => inMix));
  const mix = values.filter(({ inMix }) => inMix);
  const [mixFrom, rightFrom, independentFrom, unseenFrom] = [
    passing(mix),
    passing(mix.filter(({ right }) => right)),
    passing(mix.filter(({ independent }) => independent)),
    passing(values.filter(({ unseen, independent }) => unseen && independent)),
  ];
  return [...new Set(steps.flatMap((rank) => ranked[rank - 1] ?? []))].map((confidence) => {
    const weight = weightOf(mixFrom(confidence));
    return {
      confidence,
      mix: countRight(independentFrom(confidence)),
      unseen: countRight(unseenFrom(confidence)),
      share: rounded(weight / records || 0),
      shareRight: weight > 0 ? rounded(weightOf(rightFrom(confidence)) / weight) : 1,
    };
  });
}

/** Gives the checks with at least a confidence, for confidences that fall from call to call. */
function passing(checks: readonly ScoredAnswer[]): (confidence: number) => readonly ScoredAnswer[] {
  const waiting = checks.toSorted((a, b) => a.confidence - b.confidence);
  const passed: ScoredAnswer[] = [];
  return (confidence) => {
    while ((waiting.at(-1)?.confidence ?? -Infinity) >= confidence) passed.push(waiting.pop() as ScoredAnswer);
    return passed;
  };
}
