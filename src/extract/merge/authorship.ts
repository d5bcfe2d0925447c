// Tells people's values from a machine's, which must never teach or score.

import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { among, itemsOf, targetValue, without } from "./compare.js";
import type { FormerValue, PropertyState, PropertyStates } from "./property-state.js";
import { isListed, listedIn } from "./provenance.js";
import type { Rule, Snapshot } from "./types.js";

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

/** The items of a target that the node's provenance claims. All of them, where it had no room to name them. */
export function claimedItems(provenance: Json, target: string, current: Json, type: PropertyType): Json[] {
  if (!isListed(provenance, target)) return [];
  const listed = listedIn(provenance, target).map(({ value }) => value);
  const entries = itemsOf((provenance as Record<string, Json>)[target] ?? null);
  const items = itemsOf(current);
  return listed.length < entries.length ? items : without(items, without(items, listed, type), type);
}

/** What a node that has no row shows of a machine's work, by its provenance or else by the Python module's stamp. */
export function inheritedItems(rule: Rule, snapshot: Snapshot, provenance: Json, isStamped: boolean): Json[] {
  const current = targetValue(snapshot, rule.target);
  if (provenance === null) return isStamped ? itemsOf(current) : [];
  return claimedItems(provenance, rule.target, current, rule.type);
}

/** The properties that still hold the confidence of values that someone has since replaced or removed. */
export function staleConfidences(rules: Rule[], states: PropertyStates, snapshot: Snapshot): string[] {
  return rules.flatMap(({ name, target, type, learning }) => {
    const property = learning?.confidenceProperty;
    if (!property || targetValue(snapshot, property) === null) return [];
    const [state, items] = [lookUp(states, name), itemsOf(targetValue(snapshot, target))];
    const ours = state ? machineValues(state).map(({ value }) => value) : [];
    return items.length === 0 || (ours.length > 0 && !items.some(among(ours, type))) ? [property] : [];
  });
}
