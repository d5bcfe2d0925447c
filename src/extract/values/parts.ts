import { isPlainObject, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Field } from "./types.js";

/** A field and, if it holds findings, their parts. */
export const withParts = (field: Field): Field[] => [field, ...(field.parts ?? [])];

export const hasUnit = (field: Field): boolean => withParts(field).some(({ type }) => type.unit);

/** One part of a finding. Null where it has none. */
export function partOf(finding: Json | undefined, name: string): Json {
  return (isPlainObject(finding) ? lookUp(finding, name) : null) ?? null;
}

/** A finding has a key for every part. One with no value at all is none. */
export function findingOf(parts: [name: string, value: Json][]): Json {
  return parts.some(([, value]) => value !== null) ? Object.fromEntries(parts) : null;
}
