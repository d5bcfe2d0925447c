import type { HeldOut } from "../learners/types.js";
import { confidenceAt, curveOf, type ScoredCheck } from "./curve.js";

export const MOST_QUESTIONS = 300;
/** Above every score, and unlike Infinity it survives JSON. */
const ALWAYS = Number.MAX_VALUE;
/** The model is spared the records on which, all together, it would add less than this to the accuracy. */
const NEGLIGIBLE_GAIN = 0.0075;
/** But it is never spared a record on which it is this much likelier to be right. */
const LARGE_GAIN = 0.25;

/** The labelled records to ask the model about: distinct texts, at random, and mostly the same ones next time. */
export function questionsFor(heldOut: readonly HeldOut[]): HeldOut[] {
  return heldOut.filter(({ independent }) => independent).slice(0, MOST_QUESTIONS);
}

/**
 * The learner's score under which the model answers better. `model` has the learner's score for each record that the
 * model was asked about, and whether the model was right.
 */
export function scoreToAskBelow(learner: readonly ScoredCheck[], model: readonly ScoredCheck[]): number {
  if (learner.length === 0 || model.length === 0) return ALWAYS;
  const curve = curveOf(learner);
  const confidenceOf = (score: number): number => confidenceAt(curve, score) ?? 0;
  // What is hard for the learner is often hard for the model. The checks are too few for more than a line.
  const modelAccuracy = lineThrough(model.map(({ score, right }) => [confidenceOf(score), Number(right)]));
  const scores = learner.map(({ score }) => score).sort((a, b) => a - b);
  const gains = scores.map(confidenceOf).map((confidence) => modelAccuracy(confidence) - confidence);
  const totals = [0];
  for (const gain of gains) totals.push((totals.at(-1) as number) + gain / scores.length);
  const best = totals.reduce((most, total) => Math.max(most, total));
  const asked = totals.findIndex((total, at) => total >= best - NEGLIGIBLE_GAIN && (gains[at] ?? 0) < LARGE_GAIN);
  return asked === 0 ? 0 : (scores[asked] ?? ALWAYS);
}

/** Least squares, drawn towards a level line, and never falling. */
function lineThrough(points: [x: number, y: number][]): (x: number) => number {
  const meanOf = (part: (point: [number, number]) => number): number =>
    points.reduce((sum, point) => sum + part(point), 0) / points.length;
  const [meanX, meanY] = [meanOf(([x]) => x), meanOf(([, y]) => y)];
  const spread = meanOf(([x]) => (x - meanX) ** 2) + 1 / points.length;
  const slope = Math.max(0, meanOf(([x, y]) => (x - meanX) * (y - meanY)) / spread);
  return (x) => Math.min(1, meanY + slope * (x - meanX));
}
