// An extracted property as something to chart and filter by. Nothing imported here may need Node.
import { isPlainObject, type Json, jsonIn } from "../base/json.js";
import { labelOf } from "./labels.js";
import type { PageValue } from "./page-data.js";

/** For each row. Undefined where a run left the property alone. */
type Values = (PageValue | undefined)[];

function labelCounts(values: Values): Map<string, number> {
  const counts = new Map<string, number>();
  const count = (label: string): unknown => counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const value of values)
    for (const labels of [value?.after, value?.suggestion, value?.predicted]) labels?.forEach(count);
  return counts;
}

/** The fields that a finding's label gives, by name. Undefined for any other label. */
export function fieldsIn(label: string): Map<string, string[]> | undefined {
  const finding = label.startsWith("{") ? jsonIn(label) : undefined;
  if (!isPlainObject(finding)) return undefined;
  const labelsOf = (field: unknown): string[] => ([field ?? []].flat() as Json[]).map(labelOf);
  return new Map(Object.entries(finding).map(([name, field]) => [name, labelsOf(field)]));
}

/** No two findings are alike, so each of their fields is charted by itself, as `property.field`. */
export function byField(property: string, values: Values): [name: string, values: Values][] {
  const findings = new Map([...labelCounts(values).keys()].map((label) => [label, fieldsIn(label)]));
  const names = new Set([...findings.values()].flatMap((fields) => [...(fields?.keys() ?? [])]));
  if (names.size === 0) return [[property, values]];
  return [...names].map((name) => [
    `${property}.${name}`,
    relabelled(values, (label) => findings.get(label)?.get(name) ?? []),
  ]);
}

/** Labels that differ only in case or spacing get the commonest of their spellings. */
export function inOneSpelling(values: Values): Values {
  const counts = labelCounts(values);
  const folded = (label: string): string => label.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
  const commonest = new Map([...counts].sort((a, b) => a[1] - b[1]).map(([label]) => [folded(label), label]));
  return commonest.size === counts.size ? values : relabelled(values, (label) => commonest.get(folded(label)) ?? label);
}

function relabelled(values: Values, convert: (label: string) => string | string[]): Values {
  const converted = (labels: string[]): string[] => [...new Set(labels.flatMap(convert))];
  return values.map((value) => {
    if (!value) return undefined;
    const suggestion = converted(value.suggestion ?? []);
    const predicted = value.predicted && converted(value.predicted);
    return {
      ...value,
      after: converted(value.after),
      suggestion: suggestion.length > 0 ? suggestion : undefined,
      predicted,
    };
  });
}
