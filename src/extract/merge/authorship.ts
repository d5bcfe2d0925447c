// Whose value is this? A view, a file and an array each gather the facts, and `authorOf` alone decides.

import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { among, isEmpty, itemsOf, targetValue, without } from "./compare.js";
import type { FormerValue, PropertyState, PropertyStates } from "./property-state.js";
import { isListed, listedIn } from "./provenance.js";
import type { LabelPlace, Rule, Snapshot } from "./types.js";

type Place = Pick<LabelPlace, "id" | "name" | "type">;

/**
 * - `label`: a person's, where no machine had written. Only these measure accuracy.
 * - `correction`: a person's, in place of a machine's. For a blank, a person cleared the machine's value.
 * - `decision`: a person's, from review.
 * - `machine`: ours or the Python module's. For a list, any of its items.
 * - `unknown`: the history that would tell is gone.
 */
export type Author = "label" | "correction" | "decision" | "machine" | "unknown";

/** `written`: a machine wrote this value. `replaced`: it wrote another here. `unwritten`: it wrote nothing here. */
export type Trace = "written" | "replaced" | "unwritten";

/** What is known about one value. Leave out what does not apply. */
export interface ValueFacts {
  /** A review decision that was not taken back put this value here. */
  isDecided?: boolean;
  /** What our state says: the node's row, or the answers file. Undefined if it does not know the place. */
  history?: Trace;
  /**
   * What the record says of itself: a node's provenance, or a row's Source column. `claimed`: a machine wrote here,
   * but the mark does not say which value.
   */
  mark?: Trace | "claimed";
  /** The Python module stamps a node, and keeps no record of what it wrote. */
  hasForeignStamp?: boolean;
  /** We may have written here under state that has since been cleared or lost. */
  isHistoryLost?: boolean;
}

export function authorOf({ isDecided, history, mark, hasForeignStamp, isHistoryLost }: ValueFacts): Author {
  if (isDecided) return "decision";
  if (history === "written" || mark === "written") return "machine";
  if (history === "replaced" || mark === "replaced") return "correction";
  if (mark === "claimed" || hasForeignStamp) return "machine";
  return isHistoryLost ? "unknown" : "label";
}

export function isPerson(author: Author): boolean {
  return author !== "machine" && author !== "unknown";
}

/** How a value relates to the items that a machine is known to have written in its place. */
export function traceOf(value: Json, written: Json[], type: PropertyType): Trace {
  if (written.length === 0) return "unwritten";
  return itemsOf(value).some(among(written, type)) ? "written" : "replaced";
}

/** `ValueFacts.history`, from a node's row. */
export function historyOf(states: PropertyStates, { id, type }: Place, value: Json): Trace | undefined {
  const all = Object.values(states);
  const written = all.flatMap(machineValues).flatMap((one) => (one.id === id ? [one.value] : []));
  return written.length > 0 || all.some(({ target }) => target.id === id) ? traceOf(value, written, type) : undefined;
}

/** `ValueFacts.mark`, from a node's provenance. One that was cut short to fit does not name its values. */
export function markOf(provenance: Json, { name, type }: Omit<Place, "id">, value: Json): ValueFacts["mark"] {
  if (!isListed(provenance, name)) return undefined;
  const listed = listedIn(provenance, name).map((one) => one.value);
  if (traceOf(value, listed, type) === "written") return "written";
  const entries = itemsOf(lookUp(provenance as Record<string, Json>, name) ?? null);
  return listed.length < entries.length && !isEmpty(value) ? "claimed" : "replaced";
}

/** What a node and the pipeline's state say about one of the node's values. */
export interface NodeEvidence extends Pick<ValueFacts, "isDecided" | "history" | "isHistoryLost"> {
  /** The node's `provenanceProperty`, or null. */
  provenance: Json;
  /** Its `aiTimestampProperty` has a value. */
  isStamped: boolean;
  hasRow: boolean;
  /** The pipeline took over from the Python module: the state has an `epoch_start`. */
  followsPythonModule: boolean;
}

/** The facts about a node's value in one of the pipeline's targets. `place.name` is the target's name. */
export function nodeFacts(place: Omit<Place, "id">, value: Json, evidence: NodeEvidence): ValueFacts {
  const { isDecided, history, isHistoryLost, provenance, isStamped, hasRow, followsPythonModule } = evidence;
  // We set the same stamp, but never without leaving a row or a provenance.
  const isOurStamp = (provenance !== null || hasRow) && (!followsPythonModule || history === "unwritten");
  const mark = markOf(provenance, place, value);
  return { isDecided, history, mark, hasForeignStamp: isStamped && !isOurStamp, isHistoryLost };
}

/** Stands in a state for the model of an answer that was taken over. */
export const PYTHON_MODULE = "python-module";

/** Every item that a state shows a machine to have written, or to have been about to write. */
export function machineValues(state: PropertyState): FormerValue[] {
  const { id, own, former = [], last_write } = state.target;
  const items = [...own, ...(last_write?.own_before ?? [])].map(({ value }) => value);
  if (state.status !== "unasked") {
    const { value, links, model, previous_value } = state.answer;
    const answered = links?.map(({ node }): Json => node) ?? itemsOf(value);
    const added = (before: Json, after: Json[]): Json[] => without(after, itemsOf(before), { type: "json" });
    if (model === PYTHON_MODULE) items.push(...itemsOf(previous_value));
    // A crash may have come between the write and its record.
    else if (state.status === "pending" || state.status === "dropped") items.push(...added(previous_value, answered));
    // An unfinished undo has disowned a value that it has yet to take back.
    if (state.status === "undone" && last_write) items.push(...added(last_write.before, itemsOf(last_write.after)));
  }
  return [...former, ...items.map((value) => ({ id, value }))];
}

/** The properties that still hold the confidence of values that someone has since replaced or removed. */
export function staleConfidences(rules: Rule[], states: PropertyStates, snapshot: Snapshot): string[] {
  return rules.flatMap(({ name, target, type, learning }) => {
    const property = learning?.confidenceProperty;
    if (!property || targetValue(snapshot, property) === null) return [];
    const [state, items] = [lookUp(states, name), itemsOf(targetValue(snapshot, target))];
    const ours = state ? machineValues(state).map(({ value }) => value) : [];
    const isReplaced = authorOf({ history: traceOf(items, ours, type) }) === "correction";
    const isStale =
      items.length === 0 || isReplaced || isAbandonedAnswer(state, items, targetValue(snapshot, property), type);
    return isStale ? [property] : [];
  });
}

/** Someone gave the very value that we had given up writing: our write would have brought its own confidence. */
function isAbandonedAnswer(
  state: PropertyState | undefined,
  items: Json[],
  confidence: Json,
  type: PropertyType,
): boolean {
  if (state?.status !== "dropped" && state?.status !== "undone") return false;
  const own = state.target.own.map(({ value }) => value);
  return (
    traceOf(items, itemsOf(state.answer.value), type) === "written" &&
    traceOf(items, own, type) !== "written" &&
    Math.fround(Number(confidence)) !== Math.fround(state.answer.confidence ?? 0)
  );
}
