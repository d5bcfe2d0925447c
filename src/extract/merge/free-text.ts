// A value in free text may be a piece of its record's text, so `redact` and a deletion apply to it as well.

import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { withParts } from "../values/parts.js";
import type { Field } from "../values/types.js";
import { among, itemsOf, without } from "./compare.js";
import type { PropertyState, PropertyStates } from "./property-state.js";
import type { Rule } from "./types.js";

export interface Masking {
  rules: Rule[];
  redact: (text: string) => string;
}

const VALUE_KEY = /^(value|previous_value|before|after|from|to|suggestion|undone|ownItems)$/;

const isFreeText = ({ type, choices, isTag, parts }: Field): boolean =>
  (type.type === "text" || type.type === "json") && !choices && !isTag && !parts;

/** What stays of a deleted node's states: those of the properties that hold only codes, numbers, dates and links. */
export function withoutFreeText(rules: Rule[], states: PropertyStates): PropertyStates {
  const kept = rules.filter(({ field }) => !withParts(field).some(isFreeText)).map(({ name }) => name);
  return Object.fromEntries(Object.entries(states).filter(([name]) => kept.includes(name)));
}

/** A code that a pattern happens to match stays, and so does a learned class. With no `rule`, any string is text. */
export function maskedValue(value: Json, rule: Rule | undefined, redact: Masking["redact"]): Json {
  const mask = (one: Json, field: Field | undefined): Json => {
    if (typeof one === "string") return !field || isFreeText(field) ? redact(one) : one;
    if (Array.isArray(one)) return one.map((item) => mask(item, field));
    if (!isPlainObject(one)) return one;
    const fieldOf = (key: string): Field | undefined =>
      field?.parts ? field.parts.find(({ name }) => name === key) : field;
    return Object.fromEntries(Object.entries(one).map(([key, part]) => [key, mask(part as Json, fieldOf(key))]));
  };
  return rule?.learning ? value : mask(value, rule?.field);
}

/** What is shown of one target, with each value in it masked. A stored value may be older than a pattern. */
export function withValuesMasked<Shown extends { target: string }>(shown: Shown, { rules, redact }: Masking): Shown {
  const rule = rules.find(({ target }) => target === shown.target);
  return rule?.learning ? shown : mapValues(shown, (value) => maskedValue(value, rule, redact));
}

/** Masks the values of ours that a later write has replaced. A person's stay whole, for `undo` to restore. */
export function withReplacedMasked(states: PropertyStates, { rules, redact }: Masking): PropertyStates {
  const masked = (name: string, state: PropertyState): PropertyState => {
    const { seen, last_write: write } = state.target;
    const rule = rules.find((one) => one.name === name);
    if (!rule || !write?.own_before || state.status === "pending") return state;
    const ours = write.own_before.map(({ value }) => value);
    const isReplaced = among(without(ours, [...seen, ...itemsOf(write.after)], rule.type), rule.type);
    const mask = (value: Json): Json =>
      Array.isArray(value) ? value.map(mask) : isReplaced(value) ? maskedValue(value, rule, redact) : value;
    return mapValues(state, mask);
  };
  return Object.fromEntries(Object.entries(states).map(([name, state]) => [name, masked(name, state)]));
}

function mapValues<T>(holder: T, convert: (value: Json) => Json): T {
  if (Array.isArray(holder)) return holder.map((item) => mapValues(item, convert)) as T;
  if (!isPlainObject(holder)) return holder;
  const entries = Object.entries(holder).map(([key, part]) => [
    key,
    VALUE_KEY.test(key) ? convert(part as Json) : mapValues(part, convert),
  ]);
  return Object.fromEntries(entries);
}
