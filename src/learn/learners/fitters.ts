import { Classifier, type ClassifierModel, fitClassifier } from "./classifier.js";
import { type Vector, Vocabulary } from "./features.js";
import { type Group, isLabelled, type Labelled } from "./groups.js";
import { asSpans } from "./method.js";
import { Tagger, type TaggerModel } from "./tagger.js";
import { fitTagger, type Tagged, tagged, taggerBuckets } from "./tagger-fit.js";
import { ABSTENTION, type ClassName, type LearnerAnswer, type Shape, type Steps } from "./types.js";

/** Fits a learner to some of a property's texts, so that it can answer the others. */
export type Fitter = (
  groups: Labelled[],
) => Steps<{ model: ClassifierModel | TaggerModel; answer(group: Group): LearnerAnswer }>;

export interface Features {
  vocabulary: Vocabulary;
  vectors: Map<string, Vector>;
}

export function* featuresOf(texts: Map<string, string>, names: string[], minTexts: number): Steps<Features> {
  const { vocabulary, vectors } = yield* Vocabulary.of([...texts.values(), ...names], minTexts);
  return { vocabulary, vectors: new Map([...texts.keys()].map((hash, row) => [hash, vectors[row] as Vector])) };
}

export function classifierFitter(
  method: ClassifierModel["method"],
  shape: Shape,
  names: readonly ClassName[],
  { vocabulary, vectors }: Features,
): Fitter {
  const named = names.map(({ text, value }) => ({ vector: vocabulary.vectorOf(text), value }));
  const vectorOf = ({ hash }: Group): Vector => vectors.get(hash) as Vector;
  return function* (groups) {
    const coded = groups.map((group) => ({ vector: vectorOf(group), value: group.value }));
    const model = yield* fitClassifier({ method, shape }, coded, named, vocabulary.size);
    const classifier = new Classifier(model, vocabulary);
    // The fold that leaves out the only template has no labels, and its guesses would count against the real learner.
    const override = groups.length === 0 && ABSTENTION;
    return { model, answer: (group) => ({ ...classifier.answerVector(vectorOf(group)), ...override }) };
  };
}

export function* taggerFitter(method: TaggerModel["method"], all: Group[], minTexts: number): Steps<Fitter> {
  const buckets = taggerBuckets(all.map(({ text }) => text));
  const texts = new Map<Group, Tagged | undefined>();
  for (const group of all.filter(isLabelled)) {
    if (texts.set(group, tagged(group.text, asSpans(group.value), buckets)).size % 200 === 0) yield;
  }
  return function* (groups) {
    const usable = groups.flatMap((group) => texts.get(group) ?? []);
    const model = yield* fitTagger(method, usable, buckets, minTexts);
    const tagger = new Tagger(model);
    return { model, answer: ({ text }) => tagger.answer(text) };
  };
}
