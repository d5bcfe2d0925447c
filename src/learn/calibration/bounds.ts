export interface RightCount {
  checks: number;
  right: number;
}

export interface Accuracy extends RightCount {
  share: number;
  /** One-sided, at 95%. */
  lowerBound: number;
  /** Two-sided, at 95%. */
  interval: [low: number, high: number];
}

const RISK = 0.05;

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

const reversed = ({ checks, right }: RightCount): RightCount => ({ checks, right: checks - right });

/** Whether the exact one-sided 95% lower bound reaches `accuracy`. */
export function proves(tally: RightCount, accuracy: number): boolean {
  return chanceOfAtLeast(tally, accuracy) <= RISK;
}

/** Whether the exact one-sided 95% upper bound is under `accuracy`. */
export function refutes(tally: RightCount, accuracy: number): boolean {
  return proves(reversed(tally), 1 - accuracy);
}

/** So many checks prove an accuracy if all are right: 29 for 0.9, and 59 for 0.95. */
export function fewestChecks(accuracy: number): number {
  return Math.ceil(Math.log(RISK) / Math.log(accuracy));
}

/** Clopper and Pearson's bound, by bisection. */
function lowerBound(tally: RightCount, risk: number): number {
  let [low, high] = [0, 1];
  for (let round = 0; round < 30; round++) {
    const middle = (low + high) / 2;
    if (chanceOfAtLeast(tally, middle) <= risk) low = middle;
    else high = middle;
  }
  return low;
}

export function accuracyOf(tally: RightCount): Accuracy | undefined {
  if (tally.checks === 0) return undefined;
  return {
    ...tally,
    share: tally.right / tally.checks,
    lowerBound: lowerBound(tally, RISK),
    interval: [lowerBound(tally, RISK / 2), 1 - lowerBound(reversed(tally), RISK / 2)],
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
