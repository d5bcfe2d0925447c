import type { ClassifierModel, FittedClass } from "./classifier.js";
import type { Approach } from "./method.js";
import { inHashOrder } from "./random.js";
import type { TaggerModel } from "./tagger.js";
import { textKey } from "./text.js";
import type { Example, Shape, TrainingSet, Value } from "./types.js";
import { groupBy, type Vote, votesOf } from "./values.js";

/** All that is known, whether teaching has ended or not. It is what gets packed. */
export interface StoredLearner {
  /** Each once, for all properties. */
  texts: string[];
  vocabulary?: { rarities: Uint8Array; texts: number };
  properties: StoredProperty[];
}

export interface StoredProperty {
  name: string;
  shape: Shape;
  trainingShare: number;
  examples: [id: string, text: number, value: Value, measures: 0 | 1, isUnfit?: true][];
  approach?: Approach;
  foldsDone: number;
  /** For each distinct text, in the order of `groupsOf`, the answer of the fold that left it out. */
  unseen: ([value: Value, score: number] | null)[];
  /** The part of a fit that is done. */
  fitting: FittedClass[];
  model?: ClassifierModel | TaggerModel;
}

/** The examples that share a text. */
export interface Group {
  key: string;
  text: string;
  examples: Example[];
  /** Empty where every label is unfit. */
  votes: Vote[];
  /** The commonest label. */
  value: Value;
}

export function storedOf(lessons: readonly TrainingSet[]): StoredLearner {
  const numbers = new Map<string, number>();
  const numberOf = (text: string): number => numbers.get(text) ?? numbers.set(text, numbers.size).size - 1;
  const properties = lessons.map(
    ({ name, shape, examples, trainingShare = 1 }): StoredProperty => ({
      ...{ name, shape, trainingShare, foldsDone: 0, unseen: [], fitting: [] },
      examples: inHashOrder(examples, ({ id }) => id)
        .filter(({ text, measures, isUnfit }) => text.trim() !== "" && (measures || !isUnfit))
        .map(({ id, text, value, measures, isUnfit }) =>
          isUnfit ? [id, numberOf(text), null, 1, true] : [id, numberOf(text), value, measures ? 1 : 0],
        ),
    }),
  );
  return { texts: [...numbers.keys()], properties };
}

/** In an order that has nothing to do with their labels, or with the order in which they were given. */
export function groupsOf({ texts }: StoredLearner, { shape, examples }: StoredProperty): Group[] {
  const all = examples.map(([id, text, value, measures, isUnfit]) => ({
    id,
    text: texts[text] as string,
    value,
    measures: !!measures,
    ...(isUnfit && { isUnfit }),
  }));
  return inHashOrder([...groupBy(all, ({ text }) => textKey(text))], ([key]) => key).map(([key, examples]) => {
    const labels = examples.filter(({ isUnfit }) => !isUnfit).map(({ value }) => value);
    const votes = votesOf(shape, labels);
    return { key, text: (examples[0] as Example).text, examples, votes, value: votes[0]?.value ?? null };
  });
}

export function teaches({ votes }: Group): boolean {
  return votes.length > 0;
}

export function unfitCount({ examples }: StoredProperty): number {
  return examples.filter(([, , , , isUnfit]) => isUnfit).length;
}
