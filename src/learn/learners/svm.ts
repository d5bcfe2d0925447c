import type { Vector } from "./features.js";
import { shuffle } from "./random.js";
import type { Steps } from "./types.js";

/** Keeps the weights small. It is 1 / (2C), for the usual error cost C. */
const RIDGE = 0.75;
/** The bias moves like a feature that every text has, with this square. */
const BIAS = 0.25;
/** The emphasis of a feature that is no commoner in the class than outside it. */
const LEAST_EMPHASIS = 0.25;
/** A text that clears the margin by this much is not looked at again. */
const CLEAR = 0.2;
/** A text this near to its optimum is left as it is. */
const TOLERANCE = 0.05;
/** Further passes fit the training texts more closely, and answer new ones no better. */
const MOST_PASSES = 6;

export interface Plane {
  weights: Float32Array;
  bias: number;
}

export function textsWithFeature(vectors: readonly Vector[], featureCount: number): Int32Array {
  const counts = new Int32Array(featureCount);
  for (const { features } of vectors) {
    for (let at = 0; at < features.length; at++) (counts[features[at] as number] as number)++;
  }
  return counts;
}

/** A feature may weigh more, the more typical it is of the class: naive Bayes' log ratio, squared (Wang and Manning). */
function emphasisOf(members: readonly Vector[], textsWith: Int32Array): Float32Array {
  const inside = textsWithFeature(members, textsWith.length);
  let [allInside, allOutside] = [0, 0];
  for (let feature = 0; feature < textsWith.length; feature++) {
    if (!textsWith[feature]) continue;
    allInside += 1 + (inside[feature] as number);
    allOutside += 1 + (textsWith[feature] as number) - (inside[feature] as number);
  }
  const emphasis = new Float32Array(textsWith.length).fill(LEAST_EMPHASIS);
  for (let feature = 0; feature < textsWith.length; feature++) {
    const own = inside[feature] as number;
    const ratio = ((1 + own) * allOutside) / ((1 + (textsWith[feature] as number) - own) * allInside);
    if (ratio > 1) (emphasis[feature] as number) += Math.log(ratio) ** 2;
  }
  return emphasis;
}

/** Separates members from the rest: a linear SVM with squared hinge loss, by dual coordinate descent. The weights stay near `prior`. */
export function* separate(
  vectors: readonly Vector[],
  isMember: readonly boolean[],
  textsWith: Int32Array,
  prior?: Float32Array,
): Steps<Plane> {
  const members = vectors.filter((_, row) => isMember[row]);
  const descent = new Descent(vectors, isMember, emphasisOf(members, textsWith));
  if (prior) descent.weights.set(prior);
  for (let pass = 0; pass < MOST_PASSES && descent.pass(pass); pass++) yield;
  return descent;
}

class Descent implements Plane {
  readonly weights: Float32Array;
  bias = 0;
  /** How hard each text pulls on the plane: the dual variables. */
  private readonly pulls: Float64Array;
  private readonly curvatures: Float64Array;
  private rows: Int32Array;

  constructor(
    private readonly vectors: readonly Vector[],
    private readonly isMember: readonly boolean[],
    private readonly emphasis: Float32Array,
  ) {
    this.weights = new Float32Array(emphasis.length);
    this.pulls = new Float64Array(vectors.length);
    this.curvatures = new Float64Array(vectors.length);
    this.rows = new Int32Array(vectors.length).map((_, row) => row);
  }

  /** Returns whether the plane moved. */
  pass(seed: number): boolean {
    const { rows, pulls, curvatures, weights, emphasis } = this;
    let [kept, hasMoved] = [0, false];
    shuffle(rows, seed);
    for (let at = 0; at < rows.length; at++) {
      const row = rows[at] as number;
      const vector = this.vectors[row] as Vector;
      const sign = this.isMember[row] ? 1 : -1;
      const pull = pulls[row] as number;
      const slope = sign * (dot(weights, vector) + this.bias) - 1 + RIDGE * pull;
      if (pull > 0 || slope < CLEAR) rows[kept++] = row;
      if ((pull === 0 && slope >= 0) || Math.abs(slope) < TOLERANCE) continue;
      hasMoved = true;
      curvatures[row] ||= squaredLength(vector, emphasis) + BIAS + RIDGE;
      const change = Math.max(-pull, -slope / (curvatures[row] as number));
      pulls[row] = pull + change;
      this.bias += sign * change * BIAS;
      add(weights, vector, emphasis, sign * change);
    }
    this.rows = rows.subarray(0, kept);
    return hasMoved;
  }
}

/** Training spends most of its time here. Eight terms a turn spare the loop's checks, and let the reads overlap. */
function dot(weights: Float32Array, { features, values }: Vector): number {
  let [sum, at] = [0, 0];
  for (; at + 8 <= features.length; at += 8)
    sum += fourTerms(weights, features, values, at) + fourTerms(weights, features, values, at + 4);
  for (; at < features.length; at++) sum += (weights[features[at] as number] as number) * (values[at] as number);
  return sum;
}

function fourTerms(weights: Float32Array, features: Int32Array, values: Float32Array, at: number): number {
  return (
    (weights[features[at] as number] as number) * (values[at] as number) +
    (weights[features[at + 1] as number] as number) * (values[at + 1] as number) +
    (weights[features[at + 2] as number] as number) * (values[at + 2] as number) +
    (weights[features[at + 3] as number] as number) * (values[at + 3] as number)
  );
}

function squaredLength({ features, values }: Vector, emphasis: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < features.length; at++) {
    const value = values[at] as number;
    sum += (emphasis[features[at] as number] as number) * value * value;
  }
  return sum;
}

function add(weights: Float32Array, { features, values }: Vector, emphasis: Float32Array, amount: number): void {
  for (let at = 0; at < features.length; at++) {
    const feature = features[at] as number;
    (weights[feature] as number) += amount * (values[at] as number) * (emphasis[feature] as number);
  }
}
