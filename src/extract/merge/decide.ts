import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { coerce } from "../values/coerce.js";
import { isOutdatedSuggestion, isReviewer } from "../values/source.js";
import { underAudit } from "./audited.js";
import { machineValues } from "./authorship.js";
import { isEmpty, isSame, targetValue } from "./compare.js";
import { withEditsNoted } from "./edits.js";
import {
  appendsItems,
  holdsOwnValue,
  isWritable,
  type Ownership,
  refreshable,
  valueToWrite,
  withoutRemoved,
} from "./merge.js";
import type { Need } from "./need.js";
import {
  answerIn,
  type Held,
  type Pending,
  type PropertyState,
  type StoredAnswer,
  type Success,
} from "./property-state.js";
import { dropped, recogniseWrite, refilled, released, retargeted, withAnswer } from "./transitions.js";
import type { Rule, RunStamp, Snapshot, Validity } from "./types.js";

export function needOf(
  rule: Rule,
  snapshot: Snapshot,
  stored: PropertyState | undefined,
  validity: Validity,
  stamp: RunStamp,
): Need {
  const state = withEditsNoted(rule, snapshot, stored && updated(rule, snapshot, stored, validity, stamp));
  return underAudit(rule, snapshot, needOfState(rule, snapshot, state, validity), validity);
}

function needOfState(rule: Rule, snapshot: Snapshot, state: PropertyState | undefined, validity: Validity): Need {
  switch (state?.status) {
    case "pending":
      return { kind: "write", state };
    case "success":
      if (isValid(rule, snapshot, state.answer, validity))
        return upkeepOf(rule, targetValue(snapshot, rule.target), state);
      return needOfAnswer(rule, snapshot, state, validity);
    case "held": {
      const need = needOfAnswer(rule, snapshot, state, validity);
      const stands = state.answer.text_hash === snapshot.textHash && isValid(rule, snapshot, state.answer, validity);
      if (!stands || isOutdatedSuggestion(rule, state.answer.model, state.answer.definition) || need.kind !== "ask")
        return need;
      return lookUp(snapshot.coded, rule.name) === undefined
        ? needOfHeld(rule, state, validity)
        : { kind: "judge", state };
    }
    case "undone":
      if (isCurrent(snapshot, state.answer, validity)) return { kind: "nothing", reason: "undone", state };
      return needOfAnswer(rule, snapshot, state, validity);
    case "dropped":
    case "unasked":
    case undefined:
      return needOfAnswer(rule, snapshot, state, validity);
  }
}

/** What a valid, held answer needs, while its target is open to it. */
export function needOfHeld({ name, learning }: Rule, state: Held, { policy }: Validity): Need {
  const { calibration, confidence, value } = state.answer;
  if (policy && learning && calibration !== policy.calibration) return { kind: "judge", state };
  const isAbstention = learning && isEmpty(value);
  const isReleased = !isAbstention && (!learning || policy?.passes(name, confidence));
  if (!isReleased) return { kind: "nothing", reason: "held", state };
  return { kind: "write", state: withAnswer(released(state), { audit: lookUp(policy?.audits, name) }) };
}

/** What a property with a valid, written answer needs. */
function upkeepOf(rule: Rule, current: Json, state: Success): Need {
  const value = valueToWrite(state.answer, rule);
  const wasEmptied = isEmpty(current) && !isEmpty(value);
  const isProtected = rule.protectManualEdits || isEmpty(withoutRemoved(rule, value, state.target.removed));
  if (wasEmptied && !isProtected && fitsTarget(rule, state.answer)) {
    return { kind: "refill", state: refilled(state, current) };
  }
  // Nobody has removed a link that was never written, but `protectManualEdits` guards the whole of a cleared target.
  const isLocked = wasEmptied && rule.protectManualEdits && !appendsItems(rule);
  if (state.answer.unresolved && rule.lookup && !isLocked) return { kind: "relink", state };
  return { kind: "nothing", reason: wasEmptied && isProtected ? "protected" : "answered", state };
}

/** What a property with no valid answer needs. */
function needOfAnswer(rule: Rule, snapshot: Snapshot, state: PropertyState | undefined, validity: Validity): Need {
  const current = targetValue(snapshot, rule.target);
  const former = rule.learning && state && machineValues(state).filter(({ id }) => id === rule.targetId);
  const ownership = { ...ownershipOf(rule, snapshot, state, validity), former };
  const { own, textHash, isRefresh } = ownership;
  if (isWritable(rule, current, ownership)) {
    if (snapshot.inputs.length > 0) return { kind: "ask", ownership, state };
    const hasOwnValues = isRefresh && holdsOwnValue(rule, current, refreshable(rule, own));
    return hasOwnValues ? { kind: "withdraw", ownership, state } : { kind: "nothing", reason: "no_text", state };
  }
  if (isWritable({ ...rule, protectManualEdits: false }, current, ownership)) {
    return { kind: "nothing", reason: "protected", state };
  }
  // An answer that filled the target cannot be asked again, so it is carried over for as long as it has work left.
  const hasFilled = state?.status === "success" && own.length > 0 && state.answer.text_hash === textHash;
  const left = hasFilled && upkeepOf(rule, current, withAnswer(state, { generation: validity.generation }));
  return left && left.kind !== "nothing" ? left : { kind: "nothing", reason: "has_value", state };
}

/** Under `refreshOwnValues`, our values from another text or definition stay only if the next answer has them too. */
function ownershipOf(rule: Rule, snapshot: Snapshot, state: PropertyState | undefined, validity: Validity): Ownership {
  const { textHash } = snapshot;
  const { own = [], others = [] } = state?.target ?? {};
  const answer = answerIn(state);
  if (!rule.refreshOwnValues || !answer) return { own, others, textHash, isRefresh: false };
  const isRedefined = !rule.isRefreshImplied && answer.definition !== rule.definition;
  if (isRedefined && holdsOwnValue(rule, targetValue(snapshot, rule.target), own)) {
    return { own: own.map((value) => ({ ...value, text_hash: "" })), others, textHash, isRefresh: true };
  }
  const textChanged =
    answer.generation === validity.generation &&
    (state?.status === "dropped" ? answer.is_refresh === true : answer.text_hash !== textHash);
  return { own, others, textHash, isRefresh: textChanged || own.some(({ text_hash }) => text_hash !== textHash) };
}

/** Whether the target holds a value that we wrote for an earlier text. */
export function holdsStaleValue(rule: Rule, snapshot: Snapshot, state: PropertyState | undefined): boolean {
  const stale = state?.target.own.filter(
    ({ text_hash, model }) => text_hash !== snapshot.textHash && !isReviewer(model),
  );
  return holdsOwnValue(rule, targetValue(snapshot, rule.target), stale ?? []);
}

/** Follows a moved target, and finds out what became of a write that an earlier call left pending. */
function updated(
  rule: Rule,
  snapshot: Snapshot,
  stored: PropertyState,
  validity: Validity,
  stamp: RunStamp,
): PropertyState {
  const current = targetValue(snapshot, rule.target);
  const hasMoved = stored.target.id !== rule.targetId;
  const state = hasMoved ? retargeted(rule, stored, current, fitsTarget(rule, answerIn(stored))) : stored;
  if (state.status !== "pending") return state;
  const isStillRight = isValid(rule, snapshot, state.answer, validity) && isForText(state, snapshot, validity);
  return recogniseWrite(rule, state, current, stamp) ?? (isStillRight ? state : dropped(state));
}

/** An answer that was never written must be for the present text, whatever `trackTextChanges` says. */
export function isForText({ answer, late_items }: Pending, snapshot: Snapshot, validity: Validity): boolean {
  const wasWrittenBefore = answer.refills !== undefined || late_items !== undefined;
  return answer.text_hash === snapshot.textHash || (wasWrittenBefore && !validity.trackTextChanges);
}

/** The target, or its type, may have changed since the answer was given. */
function fitsTarget(rule: Rule, answer: StoredAnswer | undefined): boolean {
  if (!answer || isEmpty(answer.value)) return true;
  const { value, links } = answer;
  if (Boolean(links) !== Boolean(rule.lookup) || Array.isArray(value) !== Boolean(rule.type.list)) return false;
  if (links) return true;
  const result = coerce(value, rule.field, {});
  return "value" in result && isSame(result.value, value, rule.type);
}

function isCurrent({ textHash }: Snapshot, answer: StoredAnswer, validity: Validity): boolean {
  return answer.generation === validity.generation && (!validity.trackTextChanges || answer.text_hash === textHash);
}

function isValid(rule: Rule, snapshot: Snapshot, answer: StoredAnswer, validity: Validity): boolean {
  const isAsDefined = !validity.reextractOnDefinitionChange || answer.definition === rule.definition;
  return isAsDefined && isCurrent(snapshot, answer, validity);
}
