import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { isReviewer } from "../values/source.js";
import { authorOf, isPerson, traceOf } from "./authorship.js";
import { among, distinct, isEmpty, isSame, itemsOf, without } from "./compare.js";
import type { FormerValue, OwnValue, Pending, StoredAnswer } from "./property-state.js";
import type { Rule } from "./types.js";

export type Policy = Pick<Rule, "type" | "mode" | "protectManualEdits"> &
  Partial<Pick<Rule, "refillsRemoved" | "isRefreshImplied" | "isRequired" | "learning">>;

/** Who wrote what into a target, as in `TargetHistory`, and the text that is being answered. */
export interface Ownership {
  own: OwnValue[];
  others: Json[];
  removed?: Json[];
  former?: FormerValue[];
  textHash: string;
  /** Our values from other texts stay only if the answer has them too. */
  isRefresh: boolean;
}

export const appendsItems = (policy: Policy): boolean => policy.mode === "append" && policy.type.list === true;

export const valuesOf = (own: { value: Json }[]): Json[] => own.map(({ value }) => value);

/** The values that a refresh may change. A reviewer's are among them only under `refreshOwnValues: true`. */
export function refreshable({ isRefreshImplied }: Policy, own: OwnValue[]): OwnValue[] {
  return isRefreshImplied ? own.filter(({ model }) => !isReviewer(model)) : own;
}

/** Our values that came from an earlier text or definition, if a refresh may take them back. */
function outdated(policy: Policy, { own, others, textHash, isRefresh }: Ownership): Json[] {
  const earlier = isRefresh ? valuesOf(refreshable(policy, own).filter(({ text_hash }) => text_hash !== textHash)) : [];
  return policy.protectManualEdits ? without(earlier, others, policy.type) : earlier;
}

/** The answer without the items that a person has removed or replaced. */
export function withoutRemoved({ type, refillsRemoved }: Policy, answer: Json, removed: Json[] = []): Json {
  if (refillsRemoved || removed.length === 0) return answer;
  const isRemoved = among(removed.map(withoutNulls), type);
  const items = itemsOf(answer).filter((item) => !isRemoved(withoutNulls(item)));
  return type.list ? items : (items[0] ?? null);
}

/** Whether an answer replaces whatever the target holds, other people's values included. */
function overwrites({ mode, isRefreshImplied }: Policy, isRefresh: boolean): boolean {
  return mode === "overwrite" && (!isRefresh || isRefreshImplied === true);
}

/** Someone else set, changed or cleared the target. An appended list is protected item by item instead. */
function isProtected(policy: Policy, current: Json, { own, others }: Ownership): boolean {
  if (!policy.protectManualEdits || appendsItems(policy)) return false;
  return others.length > 0 || touchedByOthers(policy, current, own).length > 0;
}

/** People's values in a target that is learned from are labels, which no write mode replaces. */
function holdsLabel(policy: Policy, current: Json, { own, former = [] }: Ownership): boolean {
  const { learning, type } = policy;
  if (!learning || learning.from.id !== learning.target.id) return false;
  const items = without(itemsOf(current), learning.target.blanks, type);
  const written = valuesOf([...own, ...former]);
  const peoples = items.filter((item) => isPerson(authorOf({ history: traceOf([item], written, type) })));
  // A list that has some of our items is no label, and appending to it loses nothing.
  return peoples.length > 0 && (!appendsItems(policy) || peoples.length === items.length);
}

/** What the target holds that is not ours, and what it lacks that is. */
export function touchedByOthers({ type }: Policy, current: Json, own: OwnValue[]): Json[] {
  const [present, ours] = [itemsOf(current), valuesOf(own)];
  return [...without(present, ours, type), ...without(ours, present, type)];
}

export function holdsOwnValue({ type }: Policy, current: Json, own: OwnValue[]): boolean {
  return itemsOf(current).some(among(valuesOf(own), type));
}

/** Whether any answer could change the target. If none could, the model is not asked. */
export function isWritable(policy: Policy, current: Json, ownership: Ownership): boolean {
  if (isProtected(policy, current, ownership) || holdsLabel(policy, current, ownership)) return false;
  if (isEmpty(current) || appendsItems(policy)) return true;
  const { isRefresh, own } = ownership;
  return overwrites(policy, isRefresh) || (isRefresh && holdsOwnValue(policy, current, refreshable(policy, own)));
}

/** The value that an answer stands for in the target. */
export function valueToWrite({ value, links }: StoredAnswer, { type }: Pick<Policy, "type">): Json {
  if (!links) return value;
  const nodes = distinct(
    links.map(({ node }) => node),
    type,
  );
  return type.list ? nodes : (nodes[0] ?? null);
}

/** Whether the answer goes into the target item by item, beside other people's items. */
function mergesItems(policy: Policy, state: Pending): boolean {
  const { answer, target, late_items, is_held } = state;
  if (!policy.type.list) return false;
  if (policy.mode === "append" || late_items !== undefined || is_held || state.withdraws) return true;
  const isRefresh = answer.is_refresh === true;
  const wanted = withoutRemoved(policy, valueToWrite(answer, policy), target.removed);
  return isRefresh && (!overwrites(policy, isRefresh) || isEmpty(wanted));
}

/** The target's next value. It is `current` where nothing is to be written. */
export function merge(policy: Policy, current: Json, state: Pending): Json {
  const { answer, target, late_items, is_held } = state;
  const ownership = { ...target, textHash: answer.text_hash, isRefresh: answer.is_refresh === true };
  // A reviewer may choose a value that someone removed.
  if (isReviewer(answer.model)) ownership.removed = [];
  if (late_items) {
    const links = itemsOf(withoutRemoved(policy, late_items, ownership.removed));
    return isProtected(policy, current, ownership) ? current : mergeItems(policy, current, links, [], ownership);
  }
  const value = valueToWrite(answer, policy);
  if (state.withdraws) {
    const wanted = is_held ? null : withoutRemoved(policy, value, ownership.removed);
    return isSame(current, answer.previous_value, policy.type)
      ? replaced(policy, current, state.withdraws, wanted)
      : current;
  }
  if (!is_held) return mergeAnswer(policy, current, value, ownership, answer.previous_value);
  return isWritable(policy, current, ownership) ? withdrawn(policy, current, value, ownership) : current;
}

/** The write modes. `seen` is what the target held when the answer was given. */
export function mergeAnswer(
  policy: Policy,
  current: Json,
  answer: Json,
  ownership: Ownership,
  seen: Json = current,
): Json {
  if (!isWritable(policy, current, ownership)) return current;
  const { isRefresh, removed, own } = ownership;
  const wanted = withoutRemoved(policy, answer, removed);
  // The answer that a reviewer rejected must not cost them their correction.
  const isRejected = !isSame(wanted, answer, policy.type);
  const decided = own.filter(({ model }) => isReviewer(model));
  if (isRejected && !appendsItems(policy) && holdsOwnValue(policy, current, decided)) return current;
  if (isEmpty(wanted)) return withdrawn(policy, current, null, ownership);
  const replaces = overwrites(policy, isRefresh);
  if (appendsItems(policy) || (policy.type.list && isRefresh && !replaces)) {
    return mergeItems(policy, current, itemsOf(wanted), outdated(policy, ownership), ownership);
  }
  if (isEmpty(current) || !replaces) return wanted;
  const changedMeanwhile = !isSame(current, seen, policy.type);
  return changedMeanwhile || undoesListEdit(policy, current, wanted, own) ? current : wanted;
}

/** The target without those of our outdated values that the answer lacks. */
function withdrawn(policy: Policy, current: Json, answer: Json, ownership: Ownership): Json {
  const { type, isRequired } = policy;
  const present = itemsOf(current);
  const kept = without(present, without(outdated(policy, ownership), itemsOf(answer), type), type);
  if (kept.length === present.length) return current;
  if (kept.length > 0) return kept;
  return isRequired ? current : null;
}

/** The target with the answer's items in place of these. */
function replaced({ type, isRequired }: Policy, current: Json, items: Json[], answer: Json): Json {
  const kept = without(itemsOf(current), without(items, itemsOf(answer), type), type);
  const all = distinct([...kept, ...itemsOf(answer)], type);
  if (all.length === 0) return isRequired ? current : null;
  return type.list ? all : (all[0] as Json);
}

/** Someone has added to our list, and the answer is that list again. */
function undoesListEdit({ type, refillsRemoved }: Policy, current: Json, answer: Json, own: OwnValue[]): boolean {
  const [present, wanted] = [itemsOf(current), itemsOf(answer)];
  const ours = present.filter(among(valuesOf(own), type));
  const isOurList = ours.length === wanted.length && wanted.every(among(ours, type));
  return !refillsRemoved && isOurList && present.length > ours.length;
}

function mergeItems(policy: Policy, current: Json, answer: Json[], withdrawable: Json[], ownership: Ownership): Json {
  const { type } = policy;
  const present = itemsOf(current);
  const kept = without(present, without(withdrawable, answer, type), type);
  const unwelcome = policy.protectManualEdits ? [...present, ...valuesOf(ownership.own), ...ownership.others] : present;
  const isUnwelcome = among(unwelcome.map(withoutNulls), type);
  const added = distinct(
    answer.filter((item) => !isUnwelcome(withoutNulls(item))),
    type,
  );
  if (added.length === 0 && kept.length === present.length) return current;
  return kept.length + added.length > 0 ? [...kept, ...added] : null;
}

/** A person leaves out the parts that a finding lacks, and we write them as null. It is the same finding. */
function withoutNulls(item: Json): Json {
  return isPlainObject(item) ? Object.fromEntries(Object.entries(item).filter(([, part]) => part !== null)) : item;
}

/** What a pending answer's write made of the target, if the target shows that it took effect. */
export function landedValue(policy: Policy, state: Pending, current: Json): Json | undefined {
  const { type } = policy;
  const before = state.answer.previous_value;
  const after = merge(policy, before, state);
  if (isSame(before, after, type)) return undefined;
  const isPresent = among(itemsOf(current), type);
  const hasLanded = mergesItems(policy, state)
    ? without(itemsOf(after), itemsOf(before), type).every(isPresent) &&
      !without(itemsOf(before), itemsOf(after), type).some(isPresent)
    : isSame(current, after, type);
  return hasLanded ? after : undefined;
}

/** Our values, once the answer has taken the target from `before` to `after`. */
export function ownAfter(policy: Policy, state: Pending, before: Json, after: Json): OwnValue[] {
  const { type } = policy;
  const { answer, target } = state;
  const [was, is] = [itemsOf(before), itemsOf(after)];
  const [wasPresent, isPresent] = [among(was, type), among(is, type)];
  const isAnswered = among(itemsOf(valueToWrite(answer, policy)), type);
  const kept = target.own
    .filter(({ value }) => isPresent(value) || (policy.protectManualEdits && !wasPresent(value)))
    .map((own) => (isAnswered(own.value) ? { ...own, text_hash: answer.text_hash } : own));
  const isReplaced = !mergesItems(policy, state) && !isSame(before, after, type);
  const written = isReplaced ? is : without(is, was, type);
  return [...kept, ...without(written, valuesOf(kept), type).map((value) => ownValue(answer, value))];
}

function ownValue({ text_hash, run_id, model, time, confidence }: StoredAnswer, value: Json): OwnValue {
  return { value, text_hash, run_id, model, time, confidence };
}
