import type { Vector, Vocabulary } from "./features.js";
import { type Planes, type Sample, separate } from "./svm.js";
import { isWord, type Token } from "./text.js";
import type { Learner, LearnerAnswer, Scored, Shape, Steps, Value } from "./types.js";
import { itemsOf, valueKey, votesOf } from "./values.js";
import { addWeights, weightOf } from "./weights.js";

/** Time and size grow with the classes. Those rarer than the commonest 500 are never answered. */
export const MOST_CLASSES = 500;
/** A text's score fades to 0 between these: what is said of another language, say, comes from the biases alone. */
const FAMILIARITY = { enough: 0.55, none: 0.1 };
const MOST_EVIDENCE = 3;

export interface ClassifierModel extends Planes {
  method: "class" | "classes";
  classes: Value[];
  /** Whether any label was an empty list. */
  mayBeEmpty: boolean;
}

export type LabelledVector = { vector: Vector; value: Value };
type Kind = { method: ClassifierModel["method"]; shape: Shape };

export function* fitClassifier(
  kind: Kind,
  coded: readonly LabelledVector[],
  names: readonly LabelledVector[],
  features: number,
): Steps<ClassifierModel> {
  const all = [...coded, ...names];
  const votes = votesOf(
    kind.shape,
    all.flatMap(({ value }) => classesIn(kind, value)),
  );
  const classes = votes.slice(0, MOST_CLASSES).map(({ value }) => value);
  const samples = samplesOf(kind, all, classes).map((own, row) => ({ ...own, isName: row >= coded.length }));
  return {
    method: kind.method,
    classes,
    mayBeEmpty: all.some(({ value }) => classesIn(kind, value).length === 0),
    ...(yield* separate(samples, { classes: classes.length, features })),
  };
}

/** Learns a few more texts without the earlier ones. Undefined if they bring a class that the model lacks. */
export function* adjustClassifier(
  model: ClassifierModel,
  shape: Shape,
  added: readonly LabelledVector[],
  { size: features, common }: Vocabulary,
): Steps<ClassifierModel | undefined> {
  const { method, classes, mayBeEmpty } = model;
  const samples = samplesOf({ method, shape }, added, classes);
  const isNew = (own: Sample): boolean =>
    own.classes.length === 0 ? !mayBeEmpty : own.classes.includes(-1) && classes.length < MOST_CLASSES;
  if (samples.some(isNew)) return undefined;
  return { ...model, ...(yield* separate(samples, { classes: classes.length, features, common }, model)) };
}

const classesIn = ({ method }: Kind, label: Value): readonly Value[] => (method === "class" ? [label] : itemsOf(label));

/** A class that is not among `classes` is -1. */
function samplesOf(kind: Kind, texts: readonly LabelledVector[], classes: Value[]): Sample[] {
  const numbers = new Map(classes.map((value, number) => [valueKey(kind.shape, value), number]));
  return texts.map(({ vector, value }) => ({
    vector,
    classes: [...new Set(classesIn(kind, value).map((one) => numbers.get(valueKey(kind.shape, one)) ?? -1))],
  }));
}

export class Classifier implements Learner {
  private readonly outputs: Map<string, number>;
  /** Of the last text. A new array for each would cost more than adding them up. */
  private readonly sums: Float64Array;

  constructor(
    private readonly model: ClassifierModel,
    private readonly vocabulary: Vocabulary,
  ) {
    this.outputs = new Map(model.classes.map((value, output) => [valueKey("class", value), output]));
    this.sums = new Float64Array(model.biases.length);
  }

  answer(text: string): LearnerAnswer {
    return this.answerVector(this.vocabulary.vectorOf(text));
  }

  answerVector(vector: Vector): LearnerAnswer {
    const sums = this.sumsOf(vector);
    const best = bestOf(sums);
    const support = (sums[best] ?? 0) - (this.model.biases[best] ?? 0);
    const { chosen, margin } = this.choose(sums);
    const trust = (vector.familiarity - FAMILIARITY.none) / (FAMILIARITY.enough - FAMILIARITY.none);
    const score = margin * Math.max(0, Math.min(1, trust)) ** 2;
    return { source: "classifier", value: this.valueOf(chosen), score, support };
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
    const { sums } = this;
    sums.set(this.model.biases);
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
