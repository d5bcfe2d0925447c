import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { among, distinct, isEmpty, isSame, itemsOf, without } from "./compare.js";
import type { FormerValue, OwnValue, Pending, StoredAnswer } from "./property-state.js";
import type { Rule } from "./types.js";

export type Policy = Pick<Rule, "type" | "mode" | "protectManualEdits" | "learning">;

/** What the extractor has at stake in a target. */
export interface Ownership {
  own: OwnValue[];
  others: Json[];
  textHash: string;
  isRefresh: boolean;
  former?: FormerValue[];
}

export const appendsItems = (policy: Policy): boolean => policy.mode === "append" && policy.type.list === true;

export const valuesOf = (own: { value: Json }[]): Json[] => own.map(({ value }) => value);

/** Our values that came from an earlier text or definition, if a refresh may take them back. */
function outdated({ type, protectManualEdits }: Policy, { own, others, textHash, isRefresh }: Ownership): Json[] {
  const earlier = isRefresh ? valuesOf(own.filter(({ text_hash }) => text_hash !== textHash)) : [];
  return protectManualEdits ? without(earlier, others, type) : earlier;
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
  const peoples = without(items, valuesOf([...own, ...former]), type);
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
  return ownership.isRefresh ? holdsOwnValue(policy, current, ownership.own) : policy.mode === "overwrite";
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
function mergesItems({ type, mode }: Policy, { answer, late_items }: Pending): boolean {
  return type.list === true && (mode === "append" || answer.is_refresh === true || late_items !== undefined);
}

/** The target's next value. It is `current` where nothing is to be written. */
export function merge(policy: Policy, current: Json, state: Pending): Json {
  const { answer, target, late_items, is_held } = state;
  const ownership = {
    own: target.own,
    others: target.others,
    textHash: answer.text_hash,
    isRefresh: answer.is_refresh === true,
    former: target.former,
  };

  if (late_items) {
    return isProtected(policy, current, ownership) ? current : mergeItems(policy, current, late_items, [], ownership);
  }
  const value = valueToWrite(answer, policy);
  return mergeAnswer(
    policy,
    current,
    is_held ? partIn(current, value, policy) : value,
    ownership,
    answer.previous_value,
  );
}

/** What the target holds already of a value. */
function partIn(current: Json, value: Json, { type }: Policy): Json {
  const items = itemsOf(value).filter(among(itemsOf(current), type));
  return type.list ? items : (items[0] ?? null);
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
  if (policy.type.list && (policy.mode === "append" || ownership.isRefresh)) {
    return mergeItems(policy, current, itemsOf(answer), outdated(policy, ownership), ownership);
  }
  if (isEmpty(current)) return isEmpty(answer) ? current : answer;
  if (ownership.isRefresh) return isEmpty(answer) ? null : answer;
  const changedMeanwhile = !isSame(current, seen, policy.type);
  return isEmpty(answer) || changedMeanwhile ? current : answer;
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
  return [...kept, ...without(written, valuesOf(kept), type).map((value) => ownValue(policy, answer, value))];
}

function ownValue(
  { type }: Policy,
  { links, evidence, text_hash, run_id, model, time, confidence }: StoredAnswer,
  value: Json,
): OwnValue {
  const said = links?.find(({ node }) => isSame(node, value, type))?.mention ?? value;
  const { quote, node } = evidence?.find((found) => isSame(found.value, said, type)) ?? {};
  return { value, text_hash, run_id, model, time, quote, ...(node && { node }), confidence };
}
