import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { limitBreach } from "../values/limits.js";
import type { Fault } from "../values/types.js";
import { staleConfidences } from "./authorship.js";
import { isEmpty, isSame, targetValue } from "./compare.js";
import { isForText } from "./decide.js";
import { merge } from "./merge.js";
import type { PropertyStates } from "./property-state.js";
import { confidencesOf, isProvenanceStale, provenanceOf } from "./provenance.js";
import { confirmed, dropped, recogniseWrite } from "./transitions.js";
import type { Rule, RunStamp, Snapshot, Validity } from "./types.js";

export interface Targets {
  rules: Rule[];
  timestampProperty?: string;
  provenanceProperty?: string;
}

export interface ValueChange {
  property: string;
  target: string;
  before: Json;
  after: Json;
}

/** What to send to one node, and what is true once it has landed. */
export interface Draft {
  values: Record<string, Json>;
  changes: ValueChange[];
  /** The states of the properties that this draft finishes. */
  states: PropertyStates;
  /** Changes that an earlier attempt turns out to have made. */
  landed: ValueChange[];
  faults: Record<string, Fault>;
}

export interface DraftRequest {
  states: PropertyStates;
  /** The properties, all pending, to merge. */
  names: string[];
  /** Undefined when the node is gone. */
  snapshot: Snapshot | undefined;
  mayHaveLanded: boolean;
  /** The provenance and the confidences are brought up to date even if no answer is written. */
  needsBookkeeping?: boolean;
}

/** Merges pending answers into a node as it is now. */
export function draftPatch(targets: Targets, request: DraftRequest, validity: Validity, stamp: RunStamp): Draft {
  const { snapshot } = request;
  const draft: Draft = { values: {}, changes: [], states: {}, landed: [], faults: {} };
  for (const rule of targets.rules) {
    const state = request.names.includes(rule.name) ? lookUp(request.states, rule.name) : undefined;
    if (state?.status !== "pending") continue;
    const { name: property, target } = rule;
    const before = snapshot ? targetValue(snapshot, target) : null;
    const landed = snapshot && request.mayHaveLanded ? recogniseWrite(rule, state, before, stamp) : undefined;
    if (landed) {
      draft.states[property] = landed;
      draft.landed.push({ property, target, before: state.answer.previous_value, after: before });
      continue;
    }
    if (!snapshot || !isForText(state, snapshot, validity)) {
      draft.states[property] = dropped(state);
      continue;
    }
    const after = merge(rule, before, state);
    const isChanged = !isSame(before, after, rule.type);
    const breach = isChanged && !isEmpty(after) ? limitBreach(after, rule.type) : undefined;
    if (breach) {
      draft.faults[property] = {
        cause: "write_refused",
        message: `The merged value of ${target} ${breach}.`,
      };
      continue;
    }
    draft.states[property] = confirmed(rule, state, before, after, stamp);
    if (!isChanged) continue;
    draft.values[target] = after;
    draft.changes.push({ property, target, before, after });
  }
  if (snapshot) addBookkeeping(targets, draft, request, snapshot);
  return draft;
}

function addBookkeeping(targets: Targets, draft: Draft, request: DraftRequest, snapshot: Snapshot): void {
  const { timestampProperty, provenanceProperty, rules } = targets;
  const stale = staleConfidences(rules, request.states, snapshot);
  const known = { ...snapshot.targets, ...Object.fromEntries(stale.map((property) => [property, null])) };
  for (const property of stale) draft.values[property] = null;
  Object.assign(draft.values, confidencesOf(rules, draft.states, known, draft.values));
  const answerTimes = Object.values(draft.states).flatMap((state) =>
    state.status === "success" || state.status === "held" ? [state.answer.time] : [],
  );
  const answerTime = answerTimes.sort().at(-1);
  if (timestampProperty && answerTime) {
    const stamped = Date.parse(String(targetValue(snapshot, timestampProperty)));
    if (!(stamped >= Date.parse(answerTime))) draft.values[timestampProperty] = answerTime;
  }
  if (!provenanceProperty) return;
  const existing = targetValue(snapshot, provenanceProperty);
  if (answerTime || (request.needsBookkeeping && isProvenanceStale(rules, request.states, snapshot, existing))) {
    const provenance = provenanceOf(
      rules,
      { ...request.states, ...draft.states },
      { ...snapshot.targets, ...draft.values },
      existing,
      snapshot,
    );
    if (!isSame(provenance, existing, { type: "json" })) draft.values[provenanceProperty] = provenance;
  }
}
