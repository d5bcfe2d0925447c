import type { HeldOut } from "../learners/types.js";
import { confidenceAt, curveOf, type ScoredCheck } from "./curve.js";

export const MOST_QUESTIONS = 300;
/** Above every score, and unlike Infinity it survives JSON. */
const ALWAYS = Number.MAX_VALUE;
/** The model is spared the records on which, all together, it would add less than this to the accuracy. */
const NEGLIGIBLE_GAIN = 0.0075;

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
  const gains = [0];
  for (const confidence of scores.map(confidenceOf)) {
    gains.push((gains.at(-1) as number) + (modelAccuracy(confidence) - confidence) / scores.length);
  }
  const best = gains.reduce((most, gain) => Math.max(most, gain));
  const asked = gains.findIndex((gain) => gain >= best - NEGLIGIBLE_GAIN);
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
