import type { Clock } from "../../base/clock.js";
import { sleep } from "../../base/waiting.js";
import { classifierFitter, type Features, type Fitter, featuresOf, taggerFitter } from "./fitters.js";
import {
  type Group,
  groupsOf,
  heldOutAnswer,
  isLabelled,
  type Labelled,
  storedGroups,
  withoutCopies,
} from "./groups.js";
import { Likeness, usualWords } from "./likeness.js";
import { type Approach, approachFor, FEWEST_LABELS } from "./method.js";
import { indexTexts, TextIndex } from "./neighbours.js";
import { hashOf } from "./random.js";
import { type StoredModel, type StoredProperty, usableLabels } from "./stored.js";
import { TrainedModel } from "./trained-model.js";
import type { Steps, TrainingSet } from "./types.js";
import { updateSteps } from "./update.js";
import { groupBy } from "./values.js";

const YIELD_EVERY_MS = 100;
/** Fewer texts that share their template say too little about such texts to measure them apart. */
const FEWEST_MATCHES = 20;

/** More folds understate the learner less, and cost little while texts are few. */
const foldsFor = (texts: number): number => (texts <= 1000 ? 10 : texts <= 3000 ? 5 : 3);

type Fold = Map<Group, "unseen" | "matched">;

interface FitOptions {
  /** Features that fewer texts have are left out of the model. Default: 1. */
  minTexts?: number;
  /** A model of nearly the same labels, which is updated where that will do. */
  earlier?: TrainedModel;
}

export interface FitHost extends FitOptions {
  clock: Clock;
  signal: AbortSignal;
  /** In labels. */
  onProgress?(done: number, total: number): void;
}

/** Cross-validates each property, then fits it on all its labels. Yields to the event loop, and ends if `signal` aborts. */
export async function fit(sets: readonly TrainingSet[], host: FitHost): Promise<TrainedModel> {
  const { clock, signal, onProgress } = host;
  const total = sets.reduce((sum, { examples }) => sum + examples.length, 0);
  let done = 0;
  const steps = fitSteps(sets, { ...host, onFit: (labels) => (done += labels) });
  for (let yieldAtMs = clock.now(); ; ) {
    if (clock.now() >= yieldAtMs) {
      onProgress?.(Math.round(done), total);
      await sleep(clock, 0, signal);
      yieldAtMs = clock.now() + YIELD_EVERY_MS;
    }
    const step = steps.next();
    if (!step.done) continue;
    onProgress?.(total, total);
    return step.value;
  }
}

/** `onFit` gets each fit's part of its property's labels. */
export function* fitSteps(
  sets: readonly TrainingSet[],
  { minTexts = 1, earlier, onFit }: FitOptions & { onFit?(labels: number): void } = {},
): Steps<TrainedModel> {
  // An update cannot count how many texts have a feature that was left out.
  const updated = earlier && minTexts === 1 ? yield* updateSteps(earlier, sets) : undefined;
  if (updated) return updated;

  const properties: (TrainingSet & Pick<StoredProperty, "approach"> & { groups: Group[] })[] = [];
  for (const set of sets) {
    const groups = groupsOf(set);
    const unfit = groups.reduce((sum, group) => sum + group.examples.length - usableLabels(group).length, 0);
    const approach = approachFor(set.shape, groups.filter(isLabelled), unfit);
    properties.push({ ...set, groups, approach: withNames(approach, set, unfit) });
    yield;
  }
  const texts = distinctTexts(properties);
  // Names are no secret, so they are repeated to get past `minTexts`.
  const nameTexts = properties.flatMap(({ names = [] }) =>
    names.flatMap(({ text }) => Array<string>(minTexts).fill(text)),
  );
  const index = yield* indexTexts([...texts.values(), ...nameTexts], minTexts);
  const stored: StoredModel = { texts: [...texts.keys(), ...nameTexts.map(() => "")], index, properties: [] };

  const classified = distinctTexts(properties.filter(({ approach }) => approach.method?.startsWith("class")));
  const textIndex = new TextIndex(index);
  let features: Features | undefined;
  for (const { name, shape, approach, groups, examples, names = [], trainingShare = 1 } of properties) {
    const { method } = approach;
    let fitter: Fitter | undefined;
    if (method === "span" || method === "spans") fitter = yield* taggerFitter(method, groups, minTexts);
    else if (method) {
      features ??= yield* featuresOf(classified, nameTexts, minTexts);
      stored.vocabulary = features.vocabulary.stored;
      fitter = classifierFitter(method, shape, names, features);
    }
    const onFold = (): void => onFit?.(examples.length / (foldsFor(groups.length) + 1));
    const templates = groupBy(groups, ({ template }) => template);
    const indexed = [...templates.values()].map((alike) => ({
      text: (alike[0] as Group).text,
      copies: alike.length,
      records: alike.reduce((sum, group) => sum + group.examples.length, 0),
    }));
    const usual = approach.obstacle ? undefined : usualWords(textIndex, indexed);
    const likeness = new Likeness(textIndex, { usual, names });
    const model = fitter && (yield* crossValidateAndFit(groups, fitter, trainingShare, likeness, onFold));
    onFit?.(fitter ? examples.length / (foldsFor(groups.length) + 1) : examples.length);
    stored.properties.push({
      name,
      shape,
      names,
      approach,
      usual,
      model,
      groups: storedGroups(groups, stored.texts),
    });
  }
  return new TrainedModel(stored, features?.vocabulary);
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

function distinctTexts(properties: { groups: Group[] }[]): Map<string, string> {
  return new Map(properties.flatMap(({ groups }) => groups.map(({ hash, text }) => [hash, text] as const)));
}

/** Notes each group's held-out answers in it. */
function* crossValidateAndFit(
  groups: Group[],
  fitter: Fitter,
  share: number,
  likeness: Likeness,
  onFold: () => void,
): Steps<StoredProperty["model"]> {
  const among = (part: number, some: Group[]): Labelled[] =>
    withoutCopies(some.filter(isLabelled).filter(({ key }) => hashOf(key, 1) < part * 2 ** 32));
  const { folds, foldShare } = foldsAt(share, groups);
  const templates = groupBy(groups, ({ template }) => template);
  let last: StoredProperty["model"];
  for (const fold of folds) {
    const { answer, model } = yield* fitter(
      among(
        foldShare,
        groups.filter((group) => !fold.has(group)),
      ),
    );
    for (const [done, [group, kind]] of [...fold].entries()) {
      const copies = kind === "unseen" ? templates.get(group.template)?.length : 1;
      group[kind] = heldOutAnswer(group, answer(group), likeness, copies);
      if (done % 200 === 199) yield;
    }
    last = model;
    onFold();
  }
  // A fit on a share only shows a score, so a fold's model will do for other texts.
  if (share < 1) return last;
  return (yield* fitter(among(share, groups))).model;
}

/** Where a fit is to have at most half of the texts, two folds give it as many as more folds would, in fewer fits. */
function foldsAt(share: number, groups: Group[]): { folds: Fold[]; foldShare: number } {
  const count = foldsFor(groups.length);
  const shareOfAll = (share * (count - 1)) / count;
  if (shareOfAll > 1 / 2) return { folds: foldsOf(groups, count), foldShare: share };
  return { folds: foldsOf(groups, 2), foldShare: 2 * shareOfAll };
}

/** The texts that each fold leaves out. One fold leaves out a whole template, and the others share out its texts. */
function foldsOf(groups: Group[], count: number): Fold[] {
  const folds = Array.from({ length: count }, (): Fold => new Map());
  const templates = [...groupBy(groups, ({ template }) => template).values()];
  // Of two folds, the other one must keep the whole template to train on.
  const measuresMatches = count > 2 && templates.filter((alike) => alike.length > 1).flat().length >= FEWEST_MATCHES;
  for (const [row, alike] of templates.entries()) {
    for (const [place, group] of alike.entries()) {
      folds[row % folds.length]?.set(group, "unseen");
      const other = (row + 1 + (place % (folds.length - 1))) % folds.length;
      if (measuresMatches && alike.length > 1) folds[other]?.set(group, "matched");
    }
  }
  return folds;
}
