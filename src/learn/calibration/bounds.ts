import type { Basis, StatedAccuracy } from "./basis.js";

export interface RightCount {
  checks: number;
  right: number;
}

export interface Accuracy extends RightCount, StatedAccuracy {
  /** Two-sided, at 95%. */
  interval: [low: number, high: number];
}

const RISK = 0.05;
/** Each alternative has this share of the errors that the accuracy under test allows. The weights add up to 1. */
const ALTERNATIVES = [
  { errors: 0.05, weight: 0.25 },
  { errors: 0.25, weight: 0.3 },
  { errors: 0.5, weight: 0.25 },
  { errors: 0.75, weight: 0.15 },
  { errors: 0.9, weight: 0.05 },
];
/** The error rate of further checks is estimated as if so many more had been right, so that one early error is not final. */
const BENEFIT_OF_DOUBT = 10;
const MOST_CHECKS = 5000;

/** The chance of so many right answers or more, if each is right with probability `share`. */
function chanceOfAtLeast({ checks, right }: RightCount, share: number): number {
  const logOdds = Math.log((1 - share) / share);
  let logTerm = checks * Math.log(share);
  let sum = Math.exp(logTerm);
  for (let wrong = 1; wrong <= checks - right; wrong++) {
    logTerm += Math.log((checks - wrong + 1) / wrong) + logOdds;
    sum += Math.exp(logTerm);
  }
  return sum;
}

/**
 * As `chanceOfAtLeast`, but valid after any number of looks: the inverse of a mixture of likelihood ratios, which by
 * Ville's inequality ever falls to 5% in at most 5% of audits.
 */
function chanceAtAnyTime({ checks, right }: RightCount, share: number): number {
  const ratios = ALTERNATIVES.map(({ errors, weight }) => {
    const logRatio = right * Math.log(errors + (1 - errors) / share) + (checks - right) * Math.log(errors);
    return weight * Math.exp(logRatio);
  });
  return 1 / ratios.reduce((total, ratio) => total + ratio);
}

const reversed = ({ checks, right }: RightCount): RightCount => ({ checks, right: checks - right });

/** Whether the exact one-sided 95% lower bound reaches `accuracy`. */
export function proves(tally: RightCount, accuracy: number): boolean {
  return chanceOfAtLeast(tally, accuracy) <= RISK;
}

/** As `proves`, for checks whose number was not fixed beforehand. */
export function provesAnytime(tally: RightCount, accuracy: number, shareOfRisk = 1): boolean {
  return tally.right > tally.checks * accuracy && chanceAtAnyTime(tally, accuracy) <= RISK * shareOfRisk;
}

/** Whether the exact one-sided 95% upper bound is under `accuracy`. */
export function refutes(tally: RightCount, accuracy: number): boolean {
  return proves(reversed(tally), 1 - accuracy);
}

/** So many checks prove an accuracy if all are right: 29 for 0.9, and 59 for 0.95. */
export function fewestChecks(accuracy: number): number {
  return Math.ceil(Math.log(RISK) / Math.log(accuracy));
}

/** About how many more checks it takes, if errors go on at their rate so far. Null where no number would do. */
export function checksToProve({ checks, right }: RightCount, isProven: (tally: RightCount) => boolean): number | null {
  const errorRate = (checks - right) / (checks + BENEFIT_OF_DOUBT);
  for (let more = 1; more <= MOST_CHECKS; more += Math.ceil(more / 60)) {
    if (isProven({ checks: checks + more, right: right + more - Math.round(more * errorRate) })) return more;
  }
  return null;
}

/** By bisection. With `chanceOfAtLeast` it is Clopper and Pearson's bound. */
function lowerBound(tally: RightCount, risk: number, chanceOf: typeof chanceOfAtLeast): number {
  let [low, high] = [0, 1];
  for (let round = 0; round < 30; round++) {
    const middle = (low + high) / 2;
    if (chanceOf(tally, middle) <= risk) low = middle;
    else high = middle;
  }
  return low;
}

/** An audit can be stopped and taken up again at will, so its bounds hold at any time. */
export function accuracyOf({ checks, right }: RightCount, basis: Basis = "coded"): Accuracy | undefined {
  if (checks === 0) return undefined;
  const [tally, chanceOf] = [{ checks, right }, basis === "audit" ? chanceAtAnyTime : chanceOfAtLeast];
  return {
    ...{ checks, right, basis, share: right / checks },
    lowerBound: lowerBound(tally, RISK, chanceOf),
    interval: [lowerBound(tally, RISK / 2, chanceOf), 1 - lowerBound(reversed(tally), RISK / 2, chanceOf)],
  };
}

/** Never quite 0 or 1, and nearer a half the fewer checks there are. */
export function smoothedShare({ checks, right }: RightCount): number {
  return (right + 0.5) / (checks + 1);
}

export function sum(one: RightCount, other: RightCount): RightCount {
  return { checks: one.checks + other.checks, right: one.right + other.right };
}

/**
 * Counts checks. Where some stand for more records than others, they count as the smaller number of equal checks
 * that would be as precise (Korn and Graubard's effective sample size). Both numbers are rounded down, which keeps the
 * risk under 5% where the checks are worth few.
 */
export function tallyOf(checks: readonly { right: boolean; weight?: number }[]): RightCount {
  let [total, good, goodSquares, badSquares] = [0, 0, 0, 0];
  for (const { right, weight = 1 } of checks) {
    total += weight;
    if (right) good += weight;
    if (right) goodSquares += weight ** 2;
    else badSquares += weight ** 2;
  }
  if (total === 0) return { checks: 0, right: 0 };
  const share = good / total;
  const variance = (goodSquares * (1 - share) ** 2 + badSquares * share ** 2) / total ** 2;
  const byVariance = goodSquares && badSquares ? (share * (1 - share)) / variance : Infinity;
  const effective = Math.floor(Math.min(total ** 2 / (goodSquares + badSquares), byVariance) + 1e-6);
  return { checks: effective, right: Math.floor(share * effective + 1e-6) };
}
