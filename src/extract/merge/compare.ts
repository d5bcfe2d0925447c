import { lookUp, stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import type { Snapshot } from "./types.js";

/** `0` and `false` are values. */
export function isEmpty(value: Json | undefined): boolean {
  return value === undefined || value === null || value === "" || (Array.isArray(value) && value.length === 0);
}

export function targetValue(snapshot: Pick<Snapshot, "targets">, target: string): Json {
  return lookUp(snapshot.targets, target) ?? null;
}

/** A list's items, or a single value as a list of one. */
export function itemsOf(value: Json): Json[] {
  if (isEmpty(value)) return [];
  return Array.isArray(value) ? value : [value];
}

/** Equal for two items that CDF would store alike, however it spells them on the way back. */
function itemKey(item: Json, { type }: PropertyType): string {
  if (type === "timestamp" && typeof item === "string") {
    return String(Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(item) ? item : `${item}Z`));
  }
  if (type === "float32" && typeof item === "number") return String(Math.fround(item));
  return typeof item === "object" ? stableJson(item) : JSON.stringify(item);
}

export function valueKey(value: Json, type: PropertyType): string {
  return itemsOf(value)
    .map((item) => itemKey(item, type))
    .join(",");
}

export function isSame(a: Json, b: Json, type: PropertyType): boolean {
  return a === b || valueKey(a, type) === valueKey(b, type);
}

/** A test for membership of `items`. */
export function among(items: Json[], type: PropertyType): (item: Json) => boolean {
  const keys = new Set(items.map((item) => itemKey(item, type)));
  return (item) => keys.has(itemKey(item, type));
}

export function without(items: Json[], unwanted: Json[], type: PropertyType): Json[] {
  const isUnwanted = among(unwanted, type);
  return items.filter((item) => !isUnwanted(item));
}

export function distinct(items: Json[], type: PropertyType): Json[] {
  return [...new Map(items.map((item) => [itemKey(item, type), item])).values()];
}
