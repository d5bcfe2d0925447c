// Every change of a property's status. No switch here has a default, so the compiler lists what a new status must decide.
import type { Json } from "../../base/json.js";
import type { Evidence } from "../values/types.js";
import { machineValues, PYTHON_MODULE } from "./authorship.js";
import { isEmpty, isSame, itemsOf, targetValue } from "./compare.js";
import { landedValue, type Ownership, ownAfter, type Policy } from "./merge.js";
import type {
  Answered,
  Held,
  Pending,
  PropertyState,
  PropertyStates,
  StoredAnswer,
  Success,
  TargetHistory,
  Undone,
} from "./property-state.js";
import { isHeld } from "./property-state.js";
import type { Rule, RunStamp, Snapshot } from "./types.js";

export interface NewAnswer extends RunStamp {
  value: Json;
  evidence?: Evidence[];
  rejection?: string;
  model: string;
  confidence?: number;
  generation: string;
}

/** A new answer. What we wrote earlier carries over. */
export function answered(
  rule: Rule,
  snapshot: Snapshot,
  { state, ownership }: { state?: PropertyState; ownership?: Ownership },
  { value, generation, runId, model, time, evidence, rejection, confidence }: NewAnswer,
): Pending {
  const answer = {
    value,
    previous_value: targetValue(snapshot, rule.target),
    text_hash: snapshot.textHash,
    generation,
    definition: rule.definition,
    run_id: runId,
    model,
    time,
    confidence,
    evidence: evidence?.length ? withNodes(evidence, snapshot) : undefined,
    rejection,
    is_refresh: ownership?.isRefresh || undefined,
  };
  const target = { ...(state?.target ?? noHistory(rule)), property: rule.target, own: ownership?.own ?? [] };
  const keepsFormer = state && hasUnownedValues(state);
  return { status: "pending", answer, target: keepsFormer ? { ...target, former: machineValues(state) } : target };
}

/** The Python module's values, and those of an unfinished undo, are known only by the answer that is being replaced. */
function hasUnownedValues(state: PropertyState): boolean {
  const isBeingUndone = state.status === "undone" && state.target.last_write !== undefined;
  return isBeingUndone || (state.status !== "unasked" && state.answer.model === PYTHON_MODULE);
}

/** The answer misses the threshold. Our values from the text or definition that it replaces still have to go. */
export function held({ answer, target }: Pending, calibration: string | undefined): Held | Pending {
  const waiting = { answer: { ...answer, calibration }, target };
  return answer.is_refresh ? { status: "pending", ...waiting, is_held: true } : { status: "held", ...waiting };
}

/** A held answer has come to pass the threshold. */
export function released({ answer, target }: Held): Pending {
  return { status: "pending", answer: { ...answer, calibration: undefined }, target };
}

/** A written answer was judged again after an audit. `withdraws` are its values in the target, which is `current`. */
export function rejudgedAfterAudit(state: Pending | Held, withdraws: Json[], current: Json): Pending {
  const answer = { ...state.answer, previous_value: current };
  const is_held = state.status === "held" || state.is_held;
  return { status: "pending", answer, target: state.target, withdraws, is_held };
}

/** An answer that another program has written, so that none of its values is ours. */
export function adopted(rule: Rule, snapshot: Snapshot, answer: NewAnswer): Success {
  return { ...answered(rule, snapshot, {}, answer), status: "success" };
}

/** The target has gone from `before` to `after`, which may be the same. */
export function confirmed(policy: Policy, state: Pending, before: Json, after: Json, stamp: RunStamp): Success | Held {
  const { target } = state;
  // A held answer is released onto what its withdrawal left.
  const answer = state.is_held ? { ...state.answer, previous_value: after } : state.answer;
  const own_before = target.own.length > 0 ? target.own : undefined;
  const write = { run_id: stamp.runId, time: stamp.time, before, after, text_hash: answer.text_hash, own_before };
  const last_write = isSame(before, after, policy.type) ? target.last_write : write;
  const status = state.is_held ? "held" : "success";
  const own = ownAfter(policy, state, before, after);
  // With no trace of what it replaced, a correction would pass for a coded record.
  const isCorrected = policy.learning && own_before && own.length === 0 && !isEmpty(after);
  const replaced = target.own.map(({ value }) => ({ id: target.id, value }));
  const former = isCorrected ? [...(target.former ?? []), ...replaced] : target.former;
  return { status, answer, target: { ...target, own, seen: itemsOf(after), last_write, former } };
}

/** Undefined unless the target shows that the write took effect. */
export function recogniseWrite(
  policy: Policy,
  state: Pending,
  current: Json,
  stamp: RunStamp,
): Success | Held | undefined {
  const after = landedValue(policy, state, current);
  return after === undefined ? undefined : confirmed(policy, state, state.answer.previous_value, after, stamp);
}

export function dropped({ answer, target }: Pending): PropertyState {
  return { status: "dropped", answer, target };
}

/** The answer is to be written again, as its target was emptied. */
export function refilled({ answer, target }: Success, current: Json): Pending {
  const refills = (answer.refills ?? 0) + 1;
  return { status: "pending", answer: { ...answer, previous_value: current, refills }, target };
}

/** More of the answer's tags have `found` their nodes. */
export function withLateLinks(rule: Rule, { answer, target }: Success, found: Json[], current: Json): Pending {
  const joinsOurList = rule.type.list && (rule.mode === "append" || target.own.length > 0 || answer.is_refresh);
  if (!joinsOurList) return { status: "pending", answer, target };
  return { status: "pending", answer: { ...answer, previous_value: current }, target, late_items: found };
}

export function undone({ answer, target }: Answered, left: Partial<TargetHistory> = {}): Undone {
  return { status: "undone", answer, target: { ...target, ...left } };
}

/** The first state of a target that already holds these items of a machine's. */
export function inherited(rule: Rule, items: Json[]): PropertyState {
  const former = items.map((value) => ({ id: rule.targetId, value }));
  return { status: "unasked", target: { ...noHistory(rule), former } };
}

/** The config names another target, which the answer may or may not fit. */
export function retargeted(rule: Rule, state: PropertyState, current: Json, fits: boolean): PropertyState {
  const target = { ...noHistory(rule), removed: state.target.removed, former: rule.learning && machineValues(state) };
  switch (state.status) {
    case "unasked":
      return { status: "unasked", target };
    case "pending":
    case "success":
    case "held":
      return { status: fits ? unwrittenStatus(state) : "dropped", answer: unwritten(state.answer, current), target };
    case "dropped":
    case "undone":
      return { status: "dropped", answer: unwritten(state.answer, current), target };
  }
}

/** For a node that was deleted and created again. The answers hold, but none of them has been written. */
export function forNewNode(states: PropertyStates): PropertyStates {
  return Object.fromEntries(Object.entries(states).map(([name, state]) => [name, recreated(state)]));
}

function recreated(state: PropertyState): PropertyState {
  const target = noHistory({ target: state.target.property, targetId: state.target.id });
  switch (state.status) {
    case "unasked":
      return { status: "unasked", target };
    case "pending":
    case "success":
    case "held":
      return { status: unwrittenStatus(state), answer: unwritten(state.answer, null), target };
    case "dropped":
    case "undone":
      return { status: state.status, answer: unwritten(state.answer, null), target };
  }
}

/** After a narrowed reset. As after a full one, the answer's generation is over, and what is ours stays so. */
export function voided(state: PropertyState): PropertyState {
  return state.status === "unasked" ? state : withAnswer(state, { generation: "reset" });
}

/** The same status, with details of its answer changed. */
export function withAnswer<State extends Answered>(state: State, changes: Partial<StoredAnswer>): State {
  return { ...state, answer: { ...state.answer, ...changes } };
}

function unwrittenStatus(state: Answered): "held" | "pending" {
  return isHeld(state) ? "held" : "pending";
}

function unwritten({ is_refresh, refills, ...answer }: StoredAnswer, current: Json): StoredAnswer {
  return { ...answer, previous_value: current };
}

export function noHistory({ target, targetId }: Pick<Rule, "target" | "targetId">): TargetHistory {
  return { property: target, id: targetId, own: [], others: [], seen: [], removed: [] };
}

/** Records with equal texts share an answer, so the node behind a quote is named from each one's own inputs. */
export function withNodes(evidence: Evidence[], { inputs }: Pick<Snapshot, "inputs">): Evidence[] {
  return evidence.map((found) => {
    const node = inputs.find(({ name }) => name === found.input)?.node;
    return node ? { ...found, node } : found;
  });
}
