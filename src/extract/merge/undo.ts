import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { machineValues } from "./authorship.js";
import { among, distinct, isEmpty, isSame, itemsOf, without } from "./compare.js";
import { holdsOwnValue, type Policy, valuesOf, withoutRemoved } from "./merge.js";
import type { Answered, LastWrite, OwnValue, PropertyState, Undone } from "./property-state.js";
import { recogniseWrite, undone, withAnswer } from "./transitions.js";

/** Whether the operator has chosen to undo this write or answer. */
export type Chosen = (event: { run_id: string; time: string }) => boolean;

/** What an undo does to one property of one node. */
export interface Reversal {
  /** `cancelled`: the answer was stored and never written. `superseded`: the last write is another run's. */
  outcome: "reversed" | "cancelled" | "as_before" | "changed" | "superseded";
  /** The target's next value. */
  value: Json;
  /** To store before the node is written, and after. Absent where the state stays as it is. */
  states?: { marked: Undone; finished: Undone };
  /** A chosen write lies beneath the last one, and its values are still in the target. */
  leavesEarlierWrite?: boolean;
}

/** Judged from the state alone, so that most nodes need not be read. */
export function mayConcern(state: PropertyState, isChosen: Chosen): boolean {
  if (state.status === "unasked") return false;
  const remembered = [...state.target.own, ...(state.target.last_write?.own_before ?? [])];
  return chosenWrite(state, isChosen) !== undefined || isChosenAnswer(state, isChosen) || remembered.some(isChosen);
}

export function reversalOf(policy: Policy, stored: Answered, current: Json, isChosen: Chosen): Reversal | undefined {
  const state = withLandedWrite(policy, stored, current);
  const write = chosenWrite(state, isChosen);
  const holdsChosen = (value: Json, own: OwnValue[] = []): boolean =>
    holdsOwnValue(policy, value, own.filter(isChosen));
  if (write) {
    const value = reversed(write, current, policy, state.target.removed);
    const isCorrected = without(itemsOf(value), itemsOf(write.before), policy.type).length > 0;
    const marked = undone(forWrittenText(state, write, current, policy, isChosen), {
      own: ownWithout(write, policy, state.target.own, current),
      // What the undo takes out must not count as removed by a person, whether or not it gets that far.
      seen: without(state.target.seen, without(itemsOf(current), itemsOf(value), policy.type), policy.type),
      // What someone has put in place of our value stays a correction, which never measures.
      ...(policy.learning && isCorrected && { former: machineValues(state) }),
    });
    const seen = distinct([...marked.target.seen, ...itemsOf(value)], policy.type);
    return {
      outcome: outcomeOf(write, current, value, policy.type),
      value,
      states: { marked, finished: undone(marked, { last_write: undefined, seen }) },
      leavesEarlierWrite: holdsChosen(value, marked.target.own),
    };
  }
  if (isChosenAnswer(state, isChosen)) {
    return { outcome: "cancelled", value: current, states: { marked: undone(state), finished: undone(state) } };
  }
  const { own, last_write: later } = state.target;
  const isSuperseded = holdsChosen(current, own) || (later && holdsChosen(later.before, later.own_before));
  return isSuperseded ? { outcome: "superseded", value: current } : undefined;
}

/** An answer that a later text got, and that changed nothing, is not what is undone. That text is extracted afresh. */
function forWrittenText(
  state: Answered,
  write: LastWrite,
  current: Json,
  { type }: Policy,
  isChosen: Chosen,
): Answered {
  const wouldWrite = !isEmpty(state.answer.value) && isSame(current, write.after, type);
  if (!wouldWrite || isChosen(state.answer) || !write.text_hash) return state;
  return withAnswer(state, { text_hash: write.text_hash });
}

/** A run that was killed may have written without recording it. */
function withLandedWrite(policy: Policy, state: Answered, current: Json): Answered {
  if (state.status !== "pending") return state;
  return recogniseWrite(policy, state, current, { runId: state.answer.run_id, time: state.answer.time }) ?? state;
}

function isChosenAnswer(state: Answered, isChosen: Chosen): boolean {
  return (state.status === "pending" || state.status === "held") && isChosen(state.answer);
}

/** A write counts for the run that made it, and for the run whose answer it wrote: a refill is a later run's. */
function chosenWrite(state: Answered, isChosen: Chosen): LastWrite | undefined {
  const write = state.target.last_write;
  // An answer that changed nothing inherits the write before it.
  return write && (isChosen(write) || (isChosen(state.answer) && write.time >= state.answer.time)) ? write : undefined;
}

function reversed(write: LastWrite, current: Json, policy: Policy, removed: Json[]): Json {
  const [{ after }, { type }] = [write, policy];
  const restorable = withoutRemoved(policy, write.before, without(removed, itemsOf(current), type));
  const before = isSame(restorable, write.before, type) ? write.before : restorable;
  if (isSame(current, after, type)) return before;
  if (!type.list) return current;
  const [was, became, present] = [itemsOf(before), itemsOf(after), itemsOf(current)];
  const added = without(became, was, type);
  const kept = without(present, added, type);
  const isSomeoneElses = added.length > 0 && kept.length === present.length;
  if (isSomeoneElses) return current;
  const items = [...kept, ...without(without(was, became, type), present, type)];
  return isEmpty(items) ? null : items;
}

function outcomeOf(write: LastWrite, current: Json, value: Json, type: PropertyType): Reversal["outcome"] {
  if (!isSame(value, current, type)) return "reversed";
  return isSame(current, write.before, type) ? "as_before" : "changed";
}

/** What was ours before the write. A value that someone has removed since must still not be written again. */
function ownWithout({ own_before = [] }: LastWrite, policy: Policy, own: OwnValue[], current: Json): OwnValue[] {
  const isAccountedFor = among([...itemsOf(current), ...valuesOf(own_before)], policy.type);
  const removed = policy.protectManualEdits ? own.filter(({ value }) => !isAccountedFor(value)) : [];
  return [...own_before, ...removed];
}
