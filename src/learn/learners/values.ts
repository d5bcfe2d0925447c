import { signatureOf, stableJson } from "../../base/data.js";
import { textKey } from "./text.js";
import type { Shape, Value } from "./types.js";

export function itemsOf(value: Value): readonly Value[] {
  if (value === null) return [];
  return Array.isArray(value) ? value : [value];
}

/** Values with one key agree. Free text ignores case and spacing; lists of classes, texts or objects, order and repeats. */
export function valueKey(shape: Shape, value: Value): string {
  const keys = itemsOf(value).map((item) => {
    const isFreeText = typeof item === "string" && (shape === "text" || shape === "texts");
    return typeof item === "object" ? stableJson(item) : JSON.stringify(isFreeText ? textKey(item) : item);
  });
  const isOrdered = shape === "other" && typeof itemsOf(value)[0] !== "object";
  return (isOrdered || keys.length < 2 ? keys : [...new Set(keys)].sort()).join();
}

/** Either value may be `hashed`. */
export function agree(shape: Shape, one: Value, other: Value): boolean {
  if (valueKey(shape, one) === valueKey(shape, other)) return true;
  return !isFixedSet(shape) && valueKey(shape, hashed(shape, one)) === valueKey(shape, hashed(shape, other));
}

const isFixedSet = (shape: Shape): boolean => shape === "class" || shape === "classes";
const HASHED = /^sha:[0-9a-f]{16}$/;

/** An answer with a hash in place of each free text, which may quote its record. It can be compared, and not read. */
export function hashed(shape: Shape, value: Value): Value {
  if (isFixedSet(shape) || value === null) return value;
  if (Array.isArray(value)) return value.map((item) => hashed(shape, item));
  if (typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, hashed(shape, part)]));
  }
  if (typeof value !== "string" || HASHED.test(value)) return value;
  return `sha:${signatureOf(shape === "other" ? value : textKey(value))}`;
}

export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export interface Vote {
  key: string;
  value: Value;
  count: number;
}

/** The distinct values, commonest first, each as it is most often spelled. */
export function votesOf(shape: Shape, values: readonly Value[]): Vote[] {
  return [...groupBy(values, (value) => valueKey(shape, value))]
    .map(([key, alike]) => ({ key, value: usualSpelling(alike), count: alike.length }))
    .sort((a, b) => b.count - a.count);
}

function usualSpelling(alike: Value[]): Value {
  if (alike.length < 3) return alike[0] as Value;
  const spellings = [...groupBy(alike, (value) => JSON.stringify(value)).values()];
  return spellings.reduce((usual, next) => (next.length > usual.length ? next : usual))[0] as Value;
}
