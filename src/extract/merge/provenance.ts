import { isPlainObject, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { limitBreach } from "../values/limits.js";
import { isReviewer } from "../values/source.js";
import { among, isSame, itemsOf, targetValue } from "./compare.js";
import { valuesOf } from "./merge.js";
import type { OwnValue, PropertyStates } from "./property-state.js";
import type { Rule } from "./types.js";

const LONGEST_QUOTE = 300;
const LONGEST_VALUE = 300;

type Detail = (own: OwnValue) => Json;

const brief: Detail = ({ model, run_id, time, confidence }) => ({
  model,
  run: run_id,
  time,
  ...(confidence !== undefined && { confidence }),
});

const withValue: Detail = (own) => ({
  ...(JSON.stringify(own.value).length <= LONGEST_VALUE && { value: own.value }),
  ...(brief(own) as object),
});

const withQuote: Detail = (own) => ({
  ...(withValue(own) as object),
  quote: own.quote === undefined ? null : [...own.quote].slice(0, LONGEST_QUOTE).join(""),
  ...(own.node && { node: own.node }),
});

/** CDF caps a JSON property's bytes and keys, so detail is given up step by step until it fits. */
const LEVELS: ((own: OwnValue[]) => Json[])[] = [
  (own) => own.map(withQuote),
  (own) => own.map(withValue),
  (own) => own.slice(-1).map(brief),
];

/** For each target, our values that it holds now. Keys that are not our targets belong to others, and stay. */
export function provenanceOf(
  rules: Pick<Rule, "name" | "target" | "type">[],
  states: PropertyStates,
  targets: Record<string, Json>,
  existing: Json,
): Json {
  const isOurs = (key: string): boolean => rules.some(({ target }) => target === key);
  const foreign = isPlainObject(existing) ? Object.entries(existing).filter(([key]) => !isOurs(key)) : [];
  const present = rules.flatMap(({ name, target, type }) => {
    const isPresent = among(itemsOf(targetValue({ targets }, target)), type);
    const listed = listedIn(existing, target);
    // A value that a person has confirmed is theirs, though the state goes on naming who answered.
    const isConfirmed = (own: OwnValue): boolean =>
      listed.some(({ value, model, time }) => isReviewer(model) && time > own.time && isSame(value, own.value, type));
    const stored = (lookUp(states, name)?.target.own ?? []).filter((own) => !isConfirmed(own));
    const isStored = among(valuesOf(stored), type);
    const earlier = listed.filter(({ value }) => !isStored(value));
    const own = [...earlier, ...stored].filter(({ value }) => isPresent(value));
    return own.length > 0 ? [{ target, own }] : [];
  });
  if (foreign.length + present.length === 0) return null;
  for (const describe of LEVELS) {
    const provenance: Json = Object.fromEntries([
      ...foreign,
      ...present.map(({ target, own }) => [target, describe(own)]),
    ]);
    if (!limitBreach(provenance, { type: "json" })) return provenance;
  }
  return existing;
}

/** For the targets that are `changed`, the least confidence of our values that each now holds, by `confidenceProperty`. */
export function confidencesOf(
  rules: Rule[],
  states: PropertyStates,
  before: Record<string, Json>,
  changed: Record<string, Json>,
): Record<string, Json> {
  return Object.fromEntries(
    rules.flatMap(({ name, target, type, learning }) => {
      const [property, value] = [learning?.confidenceProperty, lookUp(changed, target)];
      if (!property || value === undefined) return [];
      const isPresent = among(itemsOf(value), type);
      const own = lookUp(states, name)?.target.own.filter((own) => isPresent(own.value)) ?? [];
      const known = own.flatMap(({ confidence }) => confidence ?? []);
      const least = known.length > 0 ? Math.min(...known) : null;
      return least === targetValue({ targets: before }, property) ? [] : [[property, least]];
    }),
  );
}

/** Whether a target holds values of ours, and the provenance could say so and does not. */
export function lacksProvenance(
  rules: Rule[],
  states: PropertyStates,
  targets: Record<string, Json>,
  existing: Json,
): boolean {
  const unlisted = rules.filter(
    ({ name, target }) => lookUp(states, name)?.target.own.length && !isListed(existing, target),
  );
  if (unlisted.length === 0) return false;
  const full = provenanceOf(rules, states, targets, existing);
  return unlisted.some(({ target }) => isListed(full, target));
}

export function isListed(provenance: Json, target: string): boolean {
  return isPlainObject(provenance) && Object.hasOwn(provenance, target);
}

/** A value stays the extractor's when the state forgets it, as after `clearHistory` or in another partition. */
export function listedIn(provenance: Json, target: string): OwnValue[] {
  const items = isPlainObject(provenance) ? lookUp(provenance, target) : undefined;
  return (Array.isArray(items) ? items : []).flatMap((item) => {
    if (!isPlainObject(item)) return [];
    const { value, model, run, time, quote, node, confidence } = item;
    if (value === undefined || typeof model !== "string" || typeof run !== "string" || typeof time !== "string")
      return [];
    const details = {
      ...(typeof quote === "string" && { quote }),
      ...(typeof node === "string" && { node }),
      ...(typeof confidence === "number" && { confidence }),
    };
    return [{ value, text_hash: "", run_id: run, model, time, ...details }];
  });
}
