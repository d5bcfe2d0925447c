// Linear SVMs with squared hinge loss, each class against the rest, by dual coordinate descent.
import type { Vector } from "./features.js";
import { shuffle } from "./random.js";
import type { Steps } from "./types.js";
import { addWeights, type ClassWeights, columnsOf, type Weights, weightsOf } from "./weights.js";

/** Keeps the weights small. It is 1 / (2C), for the usual error cost C. */
const RIDGE = 1;
/** An error on a text of a class with this many texts costs double, so that rare classes are not given up. */
const RARE = 5;
/** The bias moves like a feature that every text has, with this square. */
const BIAS_STEP = 0.25;
/** Most texts are outside most classes. From this bias on, those need no step. */
const FIRST_BIAS = -1;
/** Names overlap, as "hand" and "hand tool" do, so beside the labels a name counts this many times less against other classes. */
const NAME_RIDGE = 5;
/** A text this near to its optimum is left as it is. */
const TOLERANCE = 0.1;
/** Every second pass looks only at the few classes that a text pulls on. More passes answer new texts no better. */
const PASSES = 4;
/** An emphasis is a byte, in multiples of this. A feature that is not typical of a class has one unit. */
const EMPHASIS = { unit: 0.25, scale: 1.3, smoothing: 0.5 };
const LEAST_WEIGHT = 0.02;
/** Classes are fitted side by side, in blocks of at most this many weights. */
const BLOCK_SIZE = 2 ** 23;
const TEXTS_PER_STEP = 500;

/** A text, and the numbers of its classes. */
export interface Sample {
  vector: Vector;
  classes: number[];
  isName?: boolean;
}

export type Planes = Weights & { biases: number[] };

/**
 * With `earlier`, the samples adjust its weights. Its biases stay, and so do the weights of the first `common` features:
 * a change in those would shift the scores of all the texts that have them.
 */
export function* separate(
  samples: readonly Sample[],
  { classes, features, common = 0 }: { classes: number; features: number; common?: number },
  earlier?: Planes,
): Steps<Planes> {
  const width = Math.ceil(classes / Math.ceil((classes * features + 1) / BLOCK_SIZE));
  const census = censusOf(samples, classes, features);
  const [columns, biases]: [ClassWeights[], number[]] = [[], []];
  for (let first = 0; first < classes; first += width) {
    const block = new Block(first, Math.min(width, classes - first), features);
    block.emphasise(census);
    yield* earlier ? block.adjust(earlier, samples, common) : block.fit(samples);
    columns.push(...columnsOf(block.weights, block.width, LEAST_WEIGHT));
    biases.push(...block.biases);
  }
  return { ...weightsOf(columns, features), biases };
}

/** The texts of each class, how many texts have each feature, and the sum of those counts. */
type Census = { byClass: Sample[][]; textsWith: Int32Array; size: number };

function censusOf(samples: readonly Sample[], classes: number, features: number): Census {
  const byClass = Array.from({ length: classes }, (): Sample[] => []);
  const textsWith = new Int32Array(features);
  for (const sample of samples) {
    for (const number of sample.classes) byClass[number]?.push(sample);
    countFeatures(sample.vector, textsWith);
  }
  return { byClass, textsWith, size: sizeOf(samples) };
}

/** Lists in `firstSeen` the features whose count was 0. */
function countFeatures({ features }: Vector, counts: Int32Array, firstSeen?: number[]): void {
  for (let at = 0; at < features.length; at++) {
    if ((counts[features[at] as number] as number)++ === 0) firstSeen?.push(features[at] as number);
  }
}

const sizeOf = (samples: readonly Sample[]): number =>
  samples.reduce((sum, { vector }) => sum + vector.features.length, 0);

const meanSizeOf = (samples: readonly Sample[]): number => Math.max(1, sizeOf(samples) / Math.max(1, samples.length));

/** `width` classes from `first` on. A feature's weights lie together, so one reading of a text scores them all. */
class Block {
  readonly weights: Float32Array;
  readonly biases: Float64Array;
  private readonly emphasis: Uint8ClampedArray;
  private readonly memberRidges: Float64Array;

  constructor(
    private readonly first: number,
    readonly width: number,
    features: number,
  ) {
    this.weights = new Float32Array(features * width);
    this.biases = new Float64Array(width).fill(FIRST_BIAS);
    this.emphasis = new Uint8ClampedArray(features * width).fill(1);
    this.memberRidges = new Float64Array(width);
  }

  /**
   * A feature may weigh more, the more of the class's texts have it than the other texts would lead one to expect.
   * This is Wang and Manning's naive Bayes ratio, smoothed by counts so that it also holds for a class of two texts.
   */
  emphasise({ byClass, textsWith, size }: Census): void {
    const { unit, scale, smoothing } = EMPHASIS;
    const inside = new Int32Array(textsWith.length);
    for (let column = 0; column < this.width; column++) {
      const members = byClass[this.first + column] as Sample[];
      const odds = sizeOf(members) / Math.max(1, size - sizeOf(members));
      const present: number[] = [];
      for (const { vector } of members) countFeatures(vector, inside, present);
      for (const feature of present) {
        const own = inside[feature] as number;
        const ratio = (own + smoothing) / (((textsWith[feature] as number) - own) * odds + smoothing);
        if (ratio > 1) this.emphasis[feature * this.width + column] = 1 + (scale / unit) * Math.log(ratio) ** 2;
        inside[feature] = 0;
      }
      this.memberRidges[column] = RIDGE / (1 + RARE / Math.max(1, members.length));
    }
  }

  /** The weights start from what the names alone say, and stay near that where the labels are silent. */
  *fit(samples: readonly Sample[]): Steps<void> {
    const { weights } = this;
    const names = samples.filter(({ isName }) => isName).map((name) => ({ ...name, isName: false }));
    const labels = samples.filter(({ isName }) => !isName);
    if (names.length > 0) {
      yield* this.descend(names, BIAS_STEP);
      // Texts are scaled to one length, so a name's words weigh less in a longer text. This makes up for that.
      const strength = Math.sqrt(Math.max(1, meanSizeOf(labels) / meanSizeOf(names)));
      for (let at = 0; at < weights.length; at++) (weights[at] as number) *= strength;
      this.biases.fill(FIRST_BIAS);
    }
    // A few labels would teach their everyday words as signs of their classes, so they count less until they outnumber the names.
    yield* this.descend(samples, BIAS_STEP, 1 + names.length / Math.max(1, labels.length));
  }

  *adjust(earlier: Planes, samples: readonly Sample[], common: number): Steps<void> {
    const { first, width } = this;
    this.emphasis.fill(0, 0, common * width);
    const row = new Float64Array(earlier.biases.length);
    for (let feature = 0; feature < earlier.starts.length - 1; feature++) {
      addWeights(earlier, feature, 1, row.fill(0));
      this.weights.set(row.subarray(first, first + width), feature * width);
    }
    this.biases.set(earlier.biases.slice(first, first + width));
    yield* this.descend(samples, 0);
  }

  private *descend(samples: readonly Sample[], biasStep: number, labelRidge = 1): Steps<void> {
    // For each text and class: how hard the text pulls on the plane (the dual variable), and its length there.
    const [pulls, squares] = [
      new Float32Array(samples.length * this.width),
      new Float32Array(samples.length * this.width),
    ];
    const state = { pulls, squares, scores: new Float64Array(this.width), biasStep, labelRidge };
    const rows = Int32Array.from(samples.keys());
    for (let pass = 0; pass < PASSES; pass++) {
      shuffle(rows, pass);
      for (const [done, row] of rows.entries()) {
        this.step(samples[row] as Sample, row * this.width, pass % 2 === 0, state);
        if (done % TEXTS_PER_STEP === 0) yield;
      }
    }
  }

  private step(
    { vector, classes, isName }: Sample,
    offset: number,
    isFull: boolean,
    { pulls, squares, scores, biasStep, labelRidge }: Descent,
  ): void {
    if (isFull) addScores(this.weights, vector, scores.fill(0));
    for (let column = 0; column < this.width; column++) {
      const pull = pulls[offset + column] as number;
      if (pull === 0 && !isFull) continue;
      const score = (isFull ? (scores[column] as number) : this.dot(vector, column)) + (this.biases[column] as number);
      const isMember = classes.includes(this.first + column);
      const sign = isMember ? 1 : -1;
      const ridge =
        (isMember ? (this.memberRidges[column] as number) : isName ? NAME_RIDGE : RIDGE) * (isName ? 1 : labelRidge);
      const slope = sign * score - 1 + ridge * pull;
      if (slope > -TOLERANCE && (pull === 0 || slope < TOLERANCE)) continue;
      squares[offset + column] ||= this.squaredLength(vector, column);
      const change = Math.max(-pull, -slope / ((squares[offset + column] as number) + biasStep + ridge));
      pulls[offset + column] = pull + change;
      (this.biases[column] as number) += sign * change * biasStep;
      this.add(vector, column, sign * change * EMPHASIS.unit);
    }
  }

  private dot({ features, values }: Vector, column: number): number {
    const { weights, width } = this;
    let sum = 0;
    for (let at = 0; at < features.length; at++) {
      sum += (weights[(features[at] as number) * width + column] as number) * (values[at] as number);
    }
    return sum;
  }

  private squaredLength({ features, values }: Vector, column: number): number {
    const { emphasis, width } = this;
    let sum = 0;
    for (let at = 0; at < features.length; at++) {
      const value = values[at] as number;
      sum += (emphasis[(features[at] as number) * width + column] as number) * value * value;
    }
    return sum * EMPHASIS.unit;
  }

  private add({ features, values }: Vector, column: number, amount: number): void {
    const { weights, emphasis, width } = this;
    for (let at = 0; at < features.length; at++) {
      const place = (features[at] as number) * width + column;
      (weights[place] as number) += amount * (values[at] as number) * (emphasis[place] as number);
    }
  }
}

type Descent = {
  pulls: Float32Array;
  squares: Float32Array;
  scores: Float64Array;
  biasStep: number;
  labelRidge: number;
};

/** Training spends most of its time here. Four features a turn spare the loop's checks, and let the reads overlap. */
function addScores(weights: Float32Array, { features, values }: Vector, scores: Float64Array): void {
  const width = scores.length;
  for (let at = 0; at < features.length; at += 4) {
    const a = (features[at] as number) * width;
    const b = (features[at + 1] ?? 0) * width;
    const c = (features[at + 2] ?? 0) * width;
    const d = (features[at + 3] ?? 0) * width;
    const timesA = values[at] as number;
    const timesB = values[at + 1] ?? 0;
    const timesC = values[at + 2] ?? 0;
    const timesD = values[at + 3] ?? 0;
    for (let column = 0; column < width; column++) {
      (scores[column] as number) +=
        timesA * (weights[a + column] as number) +
        timesB * (weights[b + column] as number) +
        timesC * (weights[c + column] as number) +
        timesD * (weights[d + column] as number);
    }
  }
}
