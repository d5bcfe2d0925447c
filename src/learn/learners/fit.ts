import type { Clock } from "../../base/clock.js";
import { sleep } from "../../base/waiting.js";
import { Classifier, type ClassifierModel, fitClassifier } from "./classifier.js";
import { type Vector, Vocabulary } from "./features.js";
import { type Approach, approachFor, asSpans, FEWEST_LABELS } from "./method.js";
import { indexTexts, TextIndex } from "./neighbours.js";
import { hashOf, inHashOrder } from "./random.js";
import { type StoredGroup, type StoredModel, type StoredProperty, usableLabels } from "./stored.js";
import { Tagger, type TaggerModel } from "./tagger.js";
import { fitTagger, type Tagged, tagged, taggerBuckets } from "./tagger-fit.js";
import { templateHash, textHash, textKey } from "./text.js";
import { TrainedModel } from "./trained-model.js";
import {
  ABSTENTION,
  type ClassName,
  type Example,
  type LearnerAnswer,
  type Shape,
  type Steps,
  type TrainingSet,
  type Value,
} from "./types.js";
import { groupBy, votesOf } from "./values.js";

const YIELD_EVERY_MS = 100;
/** Fewer texts that share their template say too little about such texts to measure them apart. */
const FEWEST_MATCHES = 20;

/** More folds understate the learner less, and cost little while texts are few. */
export const foldsFor = (texts: number): number => (texts <= 1000 ? 10 : texts <= 12_000 ? 5 : 3);

export interface FitHost {
  clock: Clock;
  signal: AbortSignal;
  /** Features that fewer texts have are left out of the model. Default: 1. */
  minTexts?: number;
  onStep?(done: number): void;
}

/** The examples that share a text. `value` is their commonest label, and is absent where all are unfit. */
type Group = Omit<StoredGroup, "text"> & { key: string; text: string; value?: Value };
type Labelled = Group & { value: Value };

/** Fits a learner to some of a property's texts, so that it can answer the others. */
type Fitter = (
  groups: Labelled[],
) => Steps<{ model: ClassifierModel | TaggerModel; answer(group: Group): LearnerAnswer }>;

/** Cross-validates each property, then fits it on all its labels. Yields to the event loop, and ends if `signal` aborts. */
export async function fit(sets: readonly TrainingSet[], host: FitHost): Promise<TrainedModel> {
  const { clock, signal, minTexts, onStep } = host;
  const steps = fitSteps(sets, minTexts);
  for (let done = 0, yieldAtMs = clock.now(); ; done++) {
    if (clock.now() >= yieldAtMs) {
      onStep?.(done);
      await sleep(clock, 0, signal);
      yieldAtMs = clock.now() + YIELD_EVERY_MS;
    }
    const step = steps.next();
    if (step.done) return step.value;
  }
}

export function* fitSteps(sets: readonly TrainingSet[], minTexts = 1): Steps<TrainedModel> {
  const properties: (TrainingSet & Pick<StoredProperty, "approach"> & { groups: Group[] })[] = [];
  for (const set of sets) {
    const groups = groupsOf(set);
    const unfit = groups.reduce((sum, group) => sum + group.examples.length - usableLabels(group).length, 0);
    const approach = approachFor(set.shape, groups.filter(isLabelled), unfit);
    properties.push({ ...set, groups, approach: withNames(approach, set, unfit) });
    yield;
  }
  const texts = distinctTexts(properties);
  const rows = new Map([...texts.keys()].map((key, row) => [key, row]));
  // Names are no secret, so they are repeated to get past `minTexts`.
  const nameTexts = properties.flatMap(({ names = [] }) =>
    names.flatMap(({ text }) => Array<string>(minTexts).fill(text)),
  );
  const index = yield* indexTexts([...texts.values(), ...nameTexts], minTexts);
  const stored: StoredModel = { texts: [...texts.values()].map(textHash), index, properties: [] };

  const classified = distinctTexts(properties.filter(({ approach }) => approach.method?.startsWith("class")));
  let features: Features | undefined;
  for (const { name, shape, approach, groups, names = [], trainingShare = 1 } of properties) {
    const { method } = approach;
    let fitter: Fitter | undefined;
    if (method === "span" || method === "spans") fitter = yield* taggerFitter(method, groups, minTexts);
    else if (method) {
      features ??= yield* featuresOf(classified, nameTexts, minTexts);
      stored.vocabulary = { rarities: features.vocabulary.rarities, texts: features.vocabulary.texts };
      fitter = classifierFitter(method, shape, names, features);
    }
    const model = fitter && (yield* crossValidateAndFit(groups, fitter, trainingShare, new TextIndex(index)));
    const kept = groups.map(({ key, text, value, ...group }) => ({ ...group, text: rows.get(key) as number }));
    stored.properties.push({ name, shape, approach, model, groups: kept });
  }
  return new TrainedModel(stored);
}

/** The names of two classes are enough for a classifier, unless most labels fit no class: that is a fault in the config. */
function withNames(
  approach: Approach,
  { shape, examples, names = [] }: TrainingSet,
  unfit: number,
): StoredProperty["approach"] {
  const { obstacle } = approach;
  const isMisfit = unfit > Math.max(FEWEST_LABELS, examples.length / 2);
  const isNamed = (shape === "class" || shape === "classes") && new Set(names.map(({ value }) => value)).size > 1;
  return obstacle && isNamed && !isMisfit ? { method: shape, obstacle } : approach;
}

const isLabelled = (group: Group): group is Labelled => group.value !== undefined;

function groupsOf({ shape, examples: given }: TrainingSet): Group[] {
  const all = inHashOrder(given, ({ id }) => id).filter(
    ({ text, measures, isUnfit }) => text.trim() !== "" && (measures || !isUnfit),
  );
  return inHashOrder([...groupBy(all, ({ text }) => textKey(text))], ([key]) => key).map(([key, alike]) => {
    const examples = alike.map(({ id, value, measures, isUnfit }): Group["examples"][number] =>
      isUnfit ? [id, null, 1, true] : [id, value, measures ? 1 : 0],
    );
    const [commonest] = votesOf(shape, usableLabels({ examples }));
    const { text } = alike[0] as Example;
    return { key, text, template: templateHash(text), examples, value: commonest?.value };
  });
}

function distinctTexts(properties: { groups: Group[] }[]): Map<string, string> {
  return new Map(properties.flatMap(({ groups }) => groups.map(({ key, text }) => [key, text] as const)));
}

/** Notes each group's held-out answers in it. */
function* crossValidateAndFit(
  groups: Group[],
  fitter: Fitter,
  share: number,
  index: TextIndex,
): Steps<StoredProperty["model"]> {
  const trains = (group: Group): group is Labelled => isLabelled(group) && hashOf(group.key, 1) < share * 2 ** 32;
  for (const fold of foldsOf(groups)) {
    const { answer } = yield* fitter(withoutCopies(groups.filter((group) => !fold.has(group)).filter(trains)));
    for (const [done, [group, kind]] of [...fold].entries()) {
      const { value, score } = index.isUnfamiliar(group.text, { isIndexed: true }) ? ABSTENTION : answer(group);
      group[kind] = [value, Number(score.toPrecision(5))];
      if (done % 200 === 199) yield;
    }
  }
  return (yield* fitter(withoutCopies(groups.filter(trains)))).model;
}

/** Where a template's texts all have one label, their digits say nothing, and the copies would outweigh other texts. */
function withoutCopies(groups: Labelled[]): Labelled[] {
  return [...groupBy(groups, ({ template }) => template).values()].flatMap((alike) =>
    alike.length > 1 &&
    votesOf(
      "text",
      alike.map(({ value }) => value),
    ).length === 1
      ? alike.slice(0, 1)
      : alike,
  );
}

/** The texts that each fold leaves out. One fold leaves out a whole template, and the others share out its texts. */
function foldsOf(groups: Group[]): Map<Group, "unseen" | "matched">[] {
  const folds = Array.from({ length: foldsFor(groups.length) }, () => new Map<Group, "unseen" | "matched">());
  const templates = [...groupBy(groups, ({ template }) => template).values()];
  const measuresMatches = templates.filter((alike) => alike.length > 1).flat().length >= FEWEST_MATCHES;
  for (const [row, alike] of templates.entries()) {
    for (const [place, group] of alike.entries()) {
      folds[row % folds.length]?.set(group, "unseen");
      const other = (row + 1 + (place % (folds.length - 1))) % folds.length;
      if (measuresMatches && alike.length > 1) folds[other]?.set(group, "matched");
    }
  }
  return folds;
}

interface Features {
  vocabulary: Vocabulary;
  vectors: Map<string, Vector>;
}

function* featuresOf(texts: Map<string, string>, names: string[], minTexts: number): Steps<Features> {
  const { vocabulary, vectors } = yield* Vocabulary.of([...texts.values(), ...names], minTexts);
  return { vocabulary, vectors: new Map([...texts.keys()].map((key, row) => [key, vectors[row] as Vector])) };
}

function classifierFitter(
  method: ClassifierModel["method"],
  shape: Shape,
  names: readonly ClassName[],
  { vocabulary, vectors }: Features,
): Fitter {
  const named = names.map(({ text, value }) => ({ vector: vocabulary.vectorOf(text), value }));
  const vectorOf = ({ key }: Group): Vector => vectors.get(key) as Vector;
  return function* (groups) {
    const coded = groups.map((group) => ({ vector: vectorOf(group), value: group.value }));
    const model = yield* fitClassifier({ method, shape }, coded, named, vocabulary.size);
    const classifier = new Classifier(model, vocabulary);
    return { model, answer: (group) => classifier.answerVector(vectorOf(group)) };
  };
}

function* taggerFitter(method: TaggerModel["method"], all: Group[], minTexts: number): Steps<Fitter> {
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
