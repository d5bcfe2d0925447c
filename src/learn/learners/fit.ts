import { Classifier, type ClassifierModel, fitClassifier } from "./classifier.js";
import { type Vector, Vocabulary } from "./features.js";
import { approachFor } from "./method.js";
import { pack, unpack } from "./pack.js";
import { hashOf } from "./random.js";
import {
  type Group,
  groupsOf,
  type StoredLearner,
  type StoredProperty,
  storedOf,
  teaches,
  unfitCount,
} from "./stored.js";
import { Tagger, type TaggerModel } from "./tagger.js";
import { fitTagger, type Tagged, tagged, taggerBuckets } from "./tagger-fit.js";
import { TrainedModel } from "./trained-model.js";
import type { LearnerAnswer, Steps, TrainingSet } from "./types.js";

/** More folds understate the learner less, and cost little while texts are few. */
export const foldsFor = (texts: number): number => (texts <= 1000 ? 10 : texts <= 12_000 ? 5 : 3);

/** A way to learn from some of a property's texts, and to answer the others. */
type Fit = (taught: Group[]) => Steps<{ model: ClassifierModel | TaggerModel; answer(group: Group): LearnerAnswer }>;

/** Cross-validates each property and then fits it whole. It can be saved at any pause, and resumed by another process. */
export class Teaching {
  private constructor(private readonly stored: StoredLearner) {}

  static start(lessons: readonly TrainingSet[]): Teaching {
    return new Teaching(storedOf(lessons));
  }

  /** Undefined for bytes that cannot be read: start again. */
  static resume(bytes: Uint8Array): Teaching | undefined {
    const stored = unpack<StoredLearner>(bytes);
    return stored && new Teaching(stored);
  }

  /** Holds the examples too, so they need not be read again. */
  save(): Uint8Array {
    return pack(this.stored);
  }

  *steps(): Steps<TrainedModel> {
    const courses: { property: StoredProperty; groups: Group[] }[] = [];
    for (const property of this.stored.properties) {
      const groups = groupsOf(this.stored, property);
      property.approach ??= approachFor(property.shape, groups.filter(teaches), unfitCount(property));
      courses.push({ property, groups });
      yield;
    }
    const classified = courses.filter(({ property }) => property.approach?.method?.startsWith("class"));
    let counted: Counted | undefined;
    for (const { property, groups } of courses) {
      const method = property.approach?.method;
      if (!method || property.model) continue;
      if (method === "span" || method === "spans") {
        yield* teachProperty(property, groups, yield* taggerFit(method, groups));
        continue;
      }
      counted ??= yield* this.count(classified.flatMap(({ groups }) => groups));
      yield* teachProperty(property, groups, classifierFit(method, property, counted));
    }
    return new TrainedModel(this.stored);
  }

  private *count(groups: Group[]): Steps<Counted> {
    const texts = new Map(groups.map(({ key, text }) => [key, text]));
    const { vocabulary, vectors } = yield* Vocabulary.of([...texts.values()]);
    this.stored.vocabulary = { rarities: vocabulary.rarities, texts: vocabulary.texts };
    return { vocabulary, vectors: new Map([...texts.keys()].map((key, row) => [key, vectors[row] as Vector])) };
  }
}

/** Teaches without a pause. */
export function teach(lessons: readonly TrainingSet[]): TrainedModel {
  const steps = Teaching.start(lessons).steps();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

interface Counted {
  vocabulary: Vocabulary;
  vectors: Map<string, Vector>;
}

function* teachProperty(property: StoredProperty, groups: Group[], fit: Fit): Steps<void> {
  const folds = foldsFor(groups.length);
  const isTaught = (group: Group): boolean => teaches(group) && hashOf(group.key, 1) < property.trainingShare * 2 ** 32;
  const isMeasured = property.examples.some(([, , , measures]) => measures);
  if (property.foldsDone === 0) property.unseen = groups.map(() => null);
  for (; isMeasured && property.foldsDone < folds; property.foldsDone++) {
    const { answer } = yield* fit(groups.filter((group, row) => row % folds !== property.foldsDone && isTaught(group)));
    for (let row = property.foldsDone, done = 1; row < groups.length; row += folds, done++) {
      const { value, score } = answer(groups[row] as Group);
      property.unseen[row] = [value, Number(score.toPrecision(5))];
      if (done % 200 === 0) yield;
    }
    property.fitting = [];
  }
  property.model = (yield* fit(groups.filter(isTaught))).model;
  property.fitting = [];
}

function classifierFit(method: ClassifierModel["method"], property: StoredProperty, counted: Counted): Fit {
  const { vocabulary, vectors } = counted;
  const vectorOf = ({ key }: Group): Vector => vectors.get(key) as Vector;
  return function* (taught) {
    const labels = taught.map(({ value }) => value);
    const kind = { method, shape: property.shape };
    const model = yield* fitClassifier(kind, taught.map(vectorOf), labels, vocabulary.size, property.fitting);
    const classifier = new Classifier(model, vocabulary);
    return { model, answer: (group) => classifier.answerVector(vectorOf(group)) };
  };
}

function* taggerFit(method: TaggerModel["method"], groups: Group[]): Steps<Fit> {
  const buckets = taggerBuckets(groups.map(({ text }) => text));
  const texts = new Map<Group, Tagged | undefined>();
  for (const group of groups) {
    if (texts.set(group, tagged(group.text, group.value, buckets)).size % 200 === 0) yield;
  }
  return function* (taught) {
    const usable = taught.flatMap((group) => texts.get(group) ?? []);
    const model = yield* fitTagger(method, usable, buckets);
    const tagger = new Tagger(model);
    return { model, answer: ({ text }) => tagger.answer(text) };
  };
}
