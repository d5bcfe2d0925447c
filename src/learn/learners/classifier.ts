import type { Vector, Vocabulary } from "./features.js";
import { separate, textsWithFeature } from "./svm.js";
import { isWord, type Token } from "./text.js";
import {
  ABSTENTION,
  type Learner,
  type LearnerAnswer,
  type Scored,
  type Shape,
  type Steps,
  type Value,
} from "./types.js";
import { itemsOf, valueKey, votesOf } from "./values.js";
import { addWeights, type ClassWeights, columnOf, type Weights, weightOf, weightsOf } from "./weights.js";

/** Time and size grow with the classes. Those rarer than the commonest 500 are never answered. */
export const MOST_CLASSES = 500;
const LEAST_WEIGHT = 0.02;
/** A text's score fades to 0 between these: what is said of another language, say, comes from the biases alone. */
const FAMILIARITY = { enough: 0.55, none: 0.1 };
/** An unusual text gets an answer only if its features add this much to the best class's bias. */
const LEAST_SUPPORT = 0.25;
/** A name is only a small part of a record's text, so its weights count this many times. */
const NAME_STRENGTH = 2;
const MOST_EVIDENCE = 3;

export interface ClassifierModel extends Weights {
  method: "class" | "classes";
  classes: Value[];
  biases: number[];
  /** Whether any label was an empty list. */
  mayBeEmpty: boolean;
  /** A text is unusual under this familiarity, which is well under that of nine in ten coded texts. */
  unusualBelow: number;
}

export type LabelledVector = { vector: Vector; value: Value };

/** Separates each class from the rest, starting from what the classes' names alone say. */
export function* fitClassifier(
  { method, shape }: { method: ClassifierModel["method"]; shape: Shape },
  coded: readonly LabelledVector[],
  names: readonly LabelledVector[],
  featureCount: number,
): Steps<ClassifierModel> {
  const all = [...coded, ...names];
  const [vectors, labels] = [all.map(({ vector }) => vector), all.map(({ value }) => value)];
  const nameVectors = vectors.slice(coded.length);
  const namesWith = textsWithFeature(nameVectors, featureCount);
  const classesOf = labels.map((label) => (method === "class" ? [label] : itemsOf(label)));
  const keys = classesOf.map((classes) => classes.map((value) => valueKey(shape, value)));
  const votes = votesOf(shape, classesOf.flat()).slice(0, MOST_CLASSES);
  const textsWith = textsWithFeature(vectors, featureCount);
  const fitted: (ClassWeights & { bias: number })[] = [];
  for (const { key } of votes) {
    const isMember = keys.map((own) => own.includes(key));
    const byNames = names.length > 0 && (yield* separate(nameVectors, isMember.slice(coded.length), namesWith));
    const prior = byNames ? byNames.weights.map((weight) => weight * NAME_STRENGTH) : undefined;
    const { weights, bias } = yield* separate(vectors, isMember, textsWith, prior);
    fitted.push({ ...columnOf(weights, LEAST_WEIGHT), bias });
    yield;
  }
  const biases = fitted.map(({ bias }) => bias);
  const mayBeEmpty = keys.some((own) => own.length === 0);
  const familiarities = Float64Array.from(coded, ({ vector }) => vector.familiarity).sort();
  const unusualBelow = 0.75 * (familiarities[Math.floor(coded.length / 10)] ?? 0);
  return {
    method,
    classes: votes.map(({ value }) => value),
    biases,
    mayBeEmpty,
    unusualBelow,
    ...weightsOf(fitted, featureCount),
  };
}

export class Classifier implements Learner {
  private readonly outputs: Map<string, number>;

  constructor(
    private readonly model: ClassifierModel,
    private readonly vocabulary: Vocabulary,
  ) {
    this.outputs = new Map(model.classes.map((value, output) => [valueKey("class", value), output]));
  }

  answer(text: string): LearnerAnswer {
    return this.answerVector(this.vocabulary.vectorOf(text));
  }

  answerVector(vector: Vector): LearnerAnswer {
    const { biases, unusualBelow } = this.model;
    const sums = this.sumsOf(vector);
    const best = bestOf(sums);
    const support = (sums[best] ?? 0) - (biases[best] ?? 0);
    if (vector.familiarity < unusualBelow && support < LEAST_SUPPORT) return { source: "classifier", ...ABSTENTION };
    const { chosen, margin } = this.choose(sums);
    const trust = (vector.familiarity - FAMILIARITY.none) / (FAMILIARITY.enough - FAMILIARITY.none);
    return { source: "classifier", value: this.valueOf(chosen), score: margin * Math.max(0, Math.min(1, trust)) ** 2 };
  }

  evidence(text: string, value: Value): string[] {
    return [...new Set(this.outputsOf(value).flatMap((output) => this.weightiestWords(text, output)))];
  }

  alternatives(text: string, value: Value): Scored[] {
    const sums = this.sumsOf(this.vocabulary.vectorOf(text));
    const chosen = this.outputsOf(value);
    const kept = this.model.method === "class" ? [] : chosen;
    return ranked(sums)
      .filter((output) => !chosen.includes(output))
      .map((output) => ({ value: this.valueOf([...kept, output]), score: sums[output] as number }));
  }

  private outputsOf(value: Value): number[] {
    const classes = this.model.method === "class" ? [value] : itemsOf(value);
    return classes.flatMap((one) => this.outputs.get(valueKey("class", one)) ?? []);
  }

  private valueOf(chosen: number[]): Value {
    const values = chosen.map((index) => this.model.classes[index] as Value);
    return this.model.method === "class" || values.length === 0 ? (values[0] ?? null) : values;
  }

  private sumsOf({ features, values }: Vector): Float64Array {
    const sums = new Float64Array(this.model.biases);
    for (let at = 0; at < features.length; at++)
      addWeights(this.model, features[at] as number, values[at] as number, sums);
    return sums;
  }

  /** One class leads the next by its margin. A set of classes is as sure as its closest decision. */
  private choose(sums: Float64Array): { chosen: number[]; margin: number } {
    if (sums.length === 0) return { chosen: [], margin: 0 };
    const best = bestOf(sums);
    const top = sums[best] as number;
    if (this.model.method === "class" || (top <= 0 && !this.model.mayBeEmpty)) {
      const lead = top - (sums[bestOf(sums, best)] ?? top);
      // Where no class passes and yet one is due, the best is a far weaker answer than its lead suggests.
      return { chosen: [best], margin: this.model.method === "class" ? lead : lead / 4 };
    }
    return {
      chosen: ranked(sums).filter((index) => (sums[index] as number) > 0),
      margin: Math.min(...sums.map(Math.abs)),
    };
  }

  private weightiestWords(text: string, output: number): string[] {
    const { tokens, shares } = this.vocabulary.sharesOf(text, (feature) => weightOf(this.model, feature, output));
    const words = ranked(shares).filter((at) => (shares[at] as number) > 0 && isWord(tokens[at] as Token));
    const weighty = words.filter((at) => (shares[at] as number) >= (shares[words[0] as number] as number) / 4);
    const quotes = weighty.map((at) => text.slice(tokens[at]?.start, tokens[at]?.end));
    return [...new Set(quotes)].slice(0, MOST_EVIDENCE);
  }
}

function ranked(numbers: Float64Array): number[] {
  return [...numbers.keys()].sort((a, b) => (numbers[b] as number) - (numbers[a] as number));
}

/** -1 if there is none. */
function bestOf(numbers: Float64Array, except = -1): number {
  let best = -1;
  for (let at = 0; at < numbers.length; at++) {
    if (at !== except && (best < 0 || (numbers[at] as number) > (numbers[best] as number))) best = at;
  }
  return best;
}
