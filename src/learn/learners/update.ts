// Adds a few labels to a trained model, in a small part of the time that fitting it anew would take.
import { stableJson } from "../../base/data.js";
import { adjustClassifier } from "./classifier.js";
import type { Vocabulary } from "./features.js";
import { taggerFitter } from "./fitters.js";
import { type Group, groupsOf, heldOutAnswer, isLabelled, storedGroups, withoutCopies } from "./groups.js";
import { Likeness } from "./likeness.js";
import { indexTexts, TextIndex } from "./neighbours.js";
import { type StoredModel, type StoredProperty, usableLabels } from "./stored.js";
import { TrainedModel } from "./trained-model.js";
import type { Steps, TrainingSet } from "./types.js";
import { agree, votesOf } from "./values.js";

/** Fitting anew pays once this share of the labels has changed. */
export const CHANGED_SHARE = 0.02;
/** Fewer are fitted anew in about a second. */
const FEWEST_LABELS = 1000;

/** All of a property's texts, and those among them that the earlier model lacks. */
type Change = { earlier: StoredProperty; groups: Group[]; added: Group[] };

/** Whether the earlier model is worth loading, by how many labels it had in all. */
export function mayUpdate(sets: readonly TrainingSet[], earlierLabels: number): boolean {
  const labels = sets.reduce((sum, { examples }) => sum + examples.filter(({ isUnfit }) => !isUnfit).length, 0);
  return earlierLabels >= FEWEST_LABELS && Math.abs(labels - earlierLabels) <= earlierLabels * CHANGED_SHARE;
}

/**
 * The held-out answers stand, and a new text's comes from the earlier learner, which never saw it. Undefined unless texts
 * were only added, and few: what was learned from a label that is gone or changed must not stay.
 */
export function* updateSteps(trained: TrainedModel, sets: readonly TrainingSet[]): Steps<TrainedModel | undefined> {
  const before = trained.stored;
  const changes = sets.flatMap((set, at) => changeOf(before.properties[at], set, before.texts) ?? []);
  if (changes.length < sets.length || sets.length !== before.properties.length) return undefined;

  const texts = new Map(changes.flatMap(({ added }) => added.map(({ hash, text }) => [hash, text] as const)));
  const vocabulary = trained.vocabulary?.extendedBy([...texts.values()]);
  for (const hash of before.texts) texts.delete(hash);
  const stored: StoredModel = {
    texts: [...before.texts, ...texts.keys()],
    index: yield* indexTexts([...texts.values()], 1, before.index),
    vocabulary: vocabulary?.stored,
    properties: [],
  };
  const index = new TextIndex(stored.index);
  for (const change of changes) {
    const { earlier, groups, added } = change;
    const model = yield* updatedModel(change, vocabulary as Vocabulary);
    if (earlier.model && !model) return undefined;
    const learner = trained.properties.get(earlier.name)?.learner;
    const likeness = new Likeness(index, earlier);
    const templates = new Set(earlier.groups.map(({ template }) => template));
    for (const group of added) {
      const kind = templates.has(group.template) ? "matched" : "unseen";
      if (kind === "matched" && learner && !earlier.groups.some(({ matched }) => matched)) return undefined;
      group[kind] = learner && heldOutAnswer(group, learner.answer(group.text), likeness);
    }
    stored.properties.push({ ...earlier, model, groups: storedGroups(groups, stored.texts) });
  }
  return new TrainedModel(stored, vocabulary);
}

function changeOf(earlier: StoredProperty | undefined, set: TrainingSet, hashes: string[]): Change | undefined {
  const { name, shape, names = [] } = set;
  if (earlier?.name !== name || earlier.shape !== shape || stableJson(earlier.names) !== stableJson(names))
    return undefined;
  const known = new Map(earlier.groups.map((group) => [hashes[group.text] as string, group]));
  const groups = groupsOf(set, known);
  for (const group of groups) {
    const own = known.get(group.hash);
    const value = own && votesOf(shape, usableLabels(own))[0]?.value;
    if (
      own &&
      !(value === group.value || (isLabelled(group) && value !== undefined && agree(shape, value, group.value)))
    )
      return undefined;
    Object.assign(group, { unseen: own?.unseen, matched: own?.matched, isAdded: own ? own.isAdded : true });
  }
  const added = groups.filter(({ hash }) => !known.has(hash));
  const isFew = groups.filter(({ isAdded }) => isAdded).length <= groups.length * CHANGED_SHARE;
  const mayLiftObstacle = added.length > 0 && (earlier.approach.obstacle?.reason ?? "type") !== "type";
  return isFew && !mayLiftObstacle && groups.length - added.length === known.size
    ? { earlier, groups, added }
    : undefined;
}

/** A tagger is fitted anew, though only once. */
function* updatedModel({ earlier, groups, added }: Change, vocabulary: Vocabulary): Steps<StoredProperty["model"]> {
  const { model, shape } = earlier;
  if (!model) return undefined;
  if ("moves" in model) {
    if (added.length === 0) return model;
    const fitter = yield* taggerFitter(model.method, groups, 1);
    return (yield* fitter(withoutCopies(groups.filter(isLabelled)))).model;
  }
  const coded = added.filter(isLabelled).map(({ text, value }) => ({ vector: vocabulary.vectorOf(text), value }));
  return yield* adjustClassifier(model, shape, coded, vocabulary);
}
