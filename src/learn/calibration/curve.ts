import { type RightCount, smoothedShare } from "./bounds.js";

export interface ScoredCheck {
  score: number;
  right: boolean;
}

/** Confidence by score: rising points, joined by straight lines from (0, 0) on. */
export type Curve = [score: number, confidence: number][];

interface Bin extends RightCount {
  scoreSum: number;
}

const SMALLEST_BIN = 20;
const MOST_BINS = 25;
/** The ends of the curve slope this much, so that confidence keeps the order of the scores. */
const END_SLOPE = 0.005;

export function rounded(confidence: number): number {
  return Math.round(confidence * 10_000) / 10_000;
}

/** Isotonic regression over bins of checks, smoothed by joining the bins' centres. Empty if there are no checks. */
export function curveOf(checks: readonly ScoredCheck[]): Curve {
  const sorted = checks.filter(({ score }) => score > 0).sort((a, b) => a.score - b.score);
  const centres: Curve = rising(binsOf(sorted)).map((bin) => [bin.scoreSum / bin.checks, smoothedShare(bin)]);
  const [first, last] = [centres[0], centres.at(-1)];
  if (!first || !last) return [];
  const points: Curve = [
    [sorted[0]?.score as number, first[1] - Math.min(END_SLOPE, first[1] / 2)],
    ...centres,
    [sorted.at(-1)?.score as number, last[1] + Math.min(END_SLOPE, (1 - last[1]) / 2)],
  ];
  const isNearCentre = (score: number): boolean => centres.some(([centre]) => Math.abs(centre - score) < 1e-9);
  return points
    .filter((point) => centres.includes(point) || !isNearCentre(point[0]))
    .map(([score, confidence]) => [Number(score.toPrecision(6)), rounded(confidence)]);
}

/** Equal scores share a bin. */
function binsOf(sorted: readonly ScoredCheck[]): Bin[] {
  const size = Math.max(SMALLEST_BIN, sorted.length / MOST_BINS);
  const bins: Bin[] = [];
  sorted.forEach(({ score, right }, at) => {
    const isFull = (bins.at(-1)?.checks ?? 0) >= size / (score - (sorted[at - 1]?.score ?? 0) >= 1 ? 4 : 1);
    const mayStart = isFull && score !== sorted[at - 1]?.score && sorted.length - at >= size / 2;
    if (at === 0 || mayStart) bins.push({ checks: 0, right: 0, scoreSum: 0 });
    bins.push(joined(bins.pop() as Bin, { checks: 1, right: Number(right), scoreSum: score }));
  });
  return bins;
}

/** Pools neighbours until each bin is right more often than the one before. */
function rising(bins: readonly Bin[]): Bin[] {
  const pooled: Bin[] = [];
  for (let bin of bins) {
    while (pooled.length > 0 && smoothedShare(pooled.at(-1) as Bin) >= smoothedShare(bin)) {
      bin = joined(pooled.pop() as Bin, bin);
    }
    pooled.push(bin);
  }
  return pooled;
}

function joined(one: Bin, other: Bin): Bin {
  return { checks: one.checks + other.checks, right: one.right + other.right, scoreSum: one.scoreSum + other.scoreSum };
}

/** Undefined where nothing was measured. */
export function confidenceAt(curve: Curve | undefined, score: number): number | undefined {
  if (score <= 0) return 0;
  const next = curve?.findIndex(([at]) => at >= score) ?? -1;
  if (!curve || next < 0) return curve?.at(-1)?.[1];
  const [fromScore, from] = curve[next - 1] ?? [0, 0];
  const [toScore, to] = curve[next] as Curve[number];
  return rounded(from + ((to - from) * (score - fromScore)) / (toScore - fromScore));
}
