// An audit that finds our values wanting has each unreviewed one judged once more, with no model request.
import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { isReviewer, OWN_LABEL, sourceOf } from "../values/source.js";
import { among, itemsOf, targetValue } from "./compare.js";
import { appendsItems, touchedByOthers, valuesOf } from "./merge.js";
import type { Need } from "./need.js";
import { answerIn, type PropertyState, type TargetHistory } from "./property-state.js";
import type { Rule, Snapshot, Validity } from "./types.js";

/** Whether a machine gave the answer, and it was last judged before the audit that now decides. */
export function predatesAudit({ name }: Rule, state: PropertyState | undefined, { policy }: Validity): boolean {
  const [audit, answer] = [lookUp(policy?.audits, name), answerIn(state)];
  if (!audit || !answer || answer.audit === audit) return false;
  return sourceOf(answer.model) !== "person" && answer.model !== OWN_LABEL;
}

/** The need, unless it would leave such an answer in the target, or put it there. */
export function underAudit(rule: Rule, snapshot: Snapshot, need: Need, validity: Validity): Need {
  const { state } = need;
  if (!state || !lookUp(validity.policy?.audits, rule.name)) return need;
  // What a new answer would replace must not outlast it if it is held.
  if (need.kind === "ask") {
    const withdraws = unreviewedIn(rule, snapshot, state.target, need.ownership.isRefresh || !appendsItems(rule));
    return withdraws.length > 0 ? { ...need, withdraws } : need;
  }
  if (!predatesAudit(rule, state, validity)) return need;
  if (state.status === "unasked" || state.answer.text_hash !== snapshot.textHash) return need;
  if (state.status === "undone" || state.status === "dropped") return need;
  const { target } = state;
  const answer = { ...state.answer, generation: validity.generation };
  const withdraws = unreviewedIn(rule, snapshot, target);
  if (withdraws.length > 0) return { kind: "judge", state: { status: "held", answer, target }, withdraws };
  const isUnwritten = state.status === "pending" && !answer.is_refresh && !state.late_items;
  return isUnwritten ? { kind: "judge", state: { status: "held", answer, target } } : need;
}

/** Our values in the target. A person who has edited it has looked at the rest, except in a list that is appended to. */
function unreviewedIn(rule: Rule, snapshot: Snapshot, { own }: TargetHistory, ofAnyText = false): Json[] {
  const current = targetValue(snapshot, rule.target);
  if (!appendsItems(rule) && touchedByOthers(rule, current, own).length > 0) return [];
  const ours = own.filter(
    ({ model, text_hash }) => !isReviewer(model) && (ofAnyText || text_hash === snapshot.textHash),
  );
  return valuesOf(ours).filter(among(itemsOf(current), rule.type));
}
