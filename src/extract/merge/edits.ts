// Notices what people did to a target between two runs, since the target will not show it for ever.

import type { Json } from "../../base/json.js";
import { distinct, isEmpty, isSame, itemsOf, targetValue, without } from "./compare.js";
import { appendsItems, touchedByOthers, valuesOf } from "./merge.js";
import type { PropertyState, TargetHistory } from "./property-state.js";
import { listedIn } from "./provenance.js";
import { noHistory } from "./transitions.js";
import type { Rule, Snapshot } from "./types.js";

/**
 * The state after a look at the node: the same object if nothing is new. A pending write that has landed must be
 * confirmed first, or the value that it replaced would count as removed by a person.
 */
export function withEditsNoted<State extends PropertyState | undefined>(
  rule: Rule,
  snapshot: Snapshot,
  state: State,
): State | PropertyState {
  const current = targetValue(snapshot, rule.target);
  if (!state && rule.refillsRemoved) return state;
  const known = state ?? { status: "unasked", target: noHistory(rule) };
  const { target } = known;
  const noted = {
    seen: itemsOf(current),
    removed: removedSoFar(rule, snapshot, target),
    others: othersSoFar(rule, current, known),
  };
  if (!state && noted.seen.length + noted.removed.length === 0) return state;
  const marker = markerOn(rule, snapshot);
  const isNew = (["seen", "removed", "others"] as const).some((key) => !isSame(noted[key], target[key], rule.type));
  return isNew || marker !== target.marker ? { ...known, target: { ...target, ...noted, marker } } : state;
}

/** A person clears a value. A source sync that rewrites the container also clears our provenance and timestamp. */
export function isWiped(rule: Rule, snapshot: Snapshot, { marker }: TargetHistory): boolean {
  const hasLostMarker = rule.markers.some((name) => name === marker) && markerOn(rule, snapshot) === undefined;
  return hasLostMarker && isEmpty(targetValue(snapshot, rule.target));
}

function markerOn({ markers }: Rule, snapshot: Snapshot): string | undefined {
  return markers.find((name) => !isEmpty(targetValue(snapshot, name)));
}

/** A value that someone has put back is no longer removed. */
function removedSoFar(rule: Rule, snapshot: Snapshot, target: TargetHistory): Json[] {
  if (rule.refillsRemoved) return [];
  // The provenance also knows of a write that the state has forgotten, or that a killed run did not record.
  const listed = rule.markers.flatMap((name) => valuesOf(listedIn(targetValue(snapshot, name), rule.target)));
  const earlier = [...target.removed, ...(isWiped(rule, snapshot, target) ? [] : [...target.seen, ...listed])];
  return distinct(without(earlier, itemsOf(targetValue(snapshot, rule.target)), rule.type), rule.type);
}

function othersSoFar(rule: Rule, current: Json, { status, target }: PropertyState): Json[] {
  const { own, others, last_write } = target;
  // An unfinished undo has disowned a value that it has yet to take back.
  const isBeingUndone = status === "undone" && last_write !== undefined;
  if (!rule.protectManualEdits || isBeingUndone || (others.length > 0 && !appendsItems(rule))) return others;
  return distinct([...others, ...touchedByOthers(rule, current, own)], rule.type);
}
