import type { Json } from "../../base/json.js";
import { itemsOf } from "../merge/compare.js";
import { limitBreach } from "../values/limits.js";
import { shown } from "../values/reading.js";
import type { Field, FieldResult, StatedResult } from "../values/types.js";
import type { Results } from "./check.js";

const keyOf = (value: Json): string => JSON.stringify(value);

/** One result from those of a text's parts. A field that any part failed on fails; one that any part lacks is absent. */
export function combineParts(parts: Results[], fields: Field[]): Results {
  const combined: Results = new Map();
  for (const field of fields) {
    const results = parts.map((part) => part.get(field.name));
    const failed = results.find((result) => result && "fault" in result);
    const found = results.filter((result) => result !== undefined && "value" in result);
    if (failed) combined.set(field.name, failed);
    else if (found.length === parts.length) combined.set(field.name, combine(found, field));
  }
  return combined;
}

function combine(results: StatedResult[], field: Field): FieldResult {
  const stated = results.filter(({ value }) => value !== null);
  const [first] = stated;
  if (!first) return results.some(({ isImplied }) => isImplied) ? { value: null, isImplied: true } : { value: null };
  const { type, list } = field.type;
  if (list) return union(stated, field);
  // A part that is silent on a matter tends to answer false.
  if (type === "boolean") return stated.find(({ value }) => value === true) ?? first;
  const isProse = type === "json" || (type === "text" && !field.choices && !field.isTag);
  const [winner = first, runnerUp] = commonest(stated);
  if (isProse || !runnerUp) return winner;
  const message = `The parts of this long text disagree: ${shown(winner.value)} and ${shown(runnerUp.value)}. Raise processing.maxPromptCharacters so that the model reads it whole.`;
  return { fault: { cause: "too_long", message } };
}

/** The first result for each of the values that most parts gave, in text order. */
function commonest(results: StatedResult[]): StatedResult[] {
  const tallies = new Map<string, { first: StatedResult; count: number }>();
  for (const result of results) {
    const tally = tallies.get(keyOf(result.value)) ?? { first: result, count: 0 };
    tallies.set(keyOf(result.value), { ...tally, count: tally.count + 1 });
  }
  const most = Math.max(...[...tallies.values()].map(({ count }) => count));
  return [...tallies.values()].filter(({ count }) => count === most).map(({ first }) => first);
}

function union(results: StatedResult[], field: Field): FieldResult {
  const items = results.flatMap((result) => itemsOf(result.value));
  const value = distinct(items, keyOf);
  const breach = limitBreach(value, field.type);
  if (breach) return { fault: { cause: "invalid_value", message: `The list from all parts of the text ${breach}.` } };
  const quotes = results.flatMap((result) => result.evidence ?? []);
  const evidence = distinct(quotes, ({ value, part = null }) => keyOf([value, part]));
  return evidence.length > 0 ? { value, evidence } : { value };
}

function distinct<T>(items: T[], identify: (item: T) => string): T[] {
  const seen = new Set<string>();
  return items.filter((item) => !seen.has(identify(item)) && seen.add(identify(item)));
}
