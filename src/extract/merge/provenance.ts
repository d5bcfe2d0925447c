import { isPlainObject, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { limitBreach } from "../values/limits.js";
import { isReviewer } from "../values/source.js";
import { among, isSame, itemsOf, targetValue } from "./compare.js";
import { answerIn, type OwnValue, type PropertyStates } from "./property-state.js";
import { evidenceFor, type ListedQuote, locate, type RecordText } from "./quotes.js";
import type { Rule, Snapshot } from "./types.js";

const LONGEST_QUOTE = 300;
const LONGEST_VALUE = 300;

type ListedValue = OwnValue & ListedQuote;
type Detail = (own: ListedValue) => Json;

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
const LEVELS: ((own: ListedValue[]) => Json[])[] = [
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
  text: RecordText,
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
    const isStored = among(
      stored.map(({ value }) => value),
      type,
    );
    const earlier = listed.filter(({ value }) => !isStored(value));
    const sources = { answer: answerIn(lookUp(states, name)), listed };
    const quoted = (one: OwnValue): ListedValue => {
      const [found] = isReviewer(one.model) ? [] : evidenceFor(one.value, type, sources, text);
      return { ...one, quote: found?.quote, node: found?.node };
    };
    const own = [...earlier, ...stored].filter(({ value }) => isPresent(value)).map(quoted);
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

/** Whether the provenance quotes words that the text has lost, or could list values of ours and does not. */
export function isProvenanceStale(rules: Rule[], states: PropertyStates, snapshot: Snapshot, existing: Json): boolean {
  const isLost = (listed: ListedQuote): boolean => Boolean(listed.quote) && !locate(listed, snapshot.inputs);
  if (rules.some(({ target }) => listedIn(existing, target).some(isLost))) return true;
  const unlisted = rules.filter(
    ({ name, target }) => lookUp(states, name)?.target.own.length && !isListed(existing, target),
  );
  if (unlisted.length === 0) return false;
  const full = provenanceOf(rules, states, snapshot.targets, existing, snapshot);
  return unlisted.some(({ target }) => isListed(full, target));
}

export function isListed(provenance: Json, target: string): boolean {
  return isPlainObject(provenance) && Object.hasOwn(provenance, target);
}

/** A value stays the extractor's when the state forgets it, as after `clearHistory` or in another partition. */
export function listedIn(provenance: Json, target: string): ListedValue[] {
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
