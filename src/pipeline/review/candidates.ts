import type { Json } from "../../base/json.js";
import type { Refusal, ReviewCandidate } from "../../dataset/review.js";
import { authorOf, traceOf } from "../../extract/merge/authorship.js";
import { distinct, isEmpty, isSame, itemsOf, targetValue, without } from "../../extract/merge/compare.js";
import { linked } from "../../extract/merge/links.js";
import { appendsItems, valuesOf, valueToWrite } from "../../extract/merge/merge.js";
import type { Held, PropertyState, StoredAnswer, Success } from "../../extract/merge/property-state.js";
import { isPersons, type NodeReview, type Review } from "../../extract/merge/review.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { OWN_LABEL } from "../../extract/values/source.js";
import type { Learnable } from "../../learn/labels/read.js";
import { metadataBefore, NODE_GONE, TARGET_CHANGED, TEXT_CHANGED } from "./edit.js";

export type NodeCandidate = ReviewCandidate & { state: Held | Success };

/** The state's answer, if it is held, or we wrote it, or it left the target blank. */
export function candidateOf(record: string, rule: Rule, state: PropertyState | undefined): NodeCandidate | undefined {
  if (state?.status !== "held" && state?.status !== "success") return undefined;
  const { answer, target } = state;
  const isHeld = state.status === "held";
  if (target.id !== rule.targetId || answer.model === OWN_LABEL) return undefined;
  const isBlank = isEmpty(answer.value) && target.seen.length === 0;
  const history = isHeld || isBlank ? "written" : traceOf(valueToWrite(answer, rule), valuesOf(target.own), rule.type);
  if (authorOf({ isDecided: isPersons(state), history }) !== "machine") return undefined;
  return { record, rule, textHash: answer.text_hash, answer, isHeld, state };
}

function ownItems({ type }: Rule, { answer, target }: Held | Success): Json[] {
  const items = itemsOf(valueToWrite(answer, { type }));
  return without(items, without(items, valuesOf(target.own), type), type);
}

/** What has changed on the node since it was answered, if anything. */
export function changeIn({ rule, state, isHeld }: NodeCandidate, snapshot: Snapshot | undefined): Refusal | undefined {
  if (!snapshot) return NODE_GONE;
  if (snapshot.textHash !== state.answer.text_hash) return TEXT_CHANGED;
  const current = targetValue(snapshot, rule.target);
  const write = state.target.last_write;
  const left = write && write.time >= state.answer.time ? write.after : state.answer.previous_value;
  return isSame(current, left, rule.type) || (isHeld && isEmpty(current)) ? undefined : TARGET_CHANGED;
}

/** The decision as it is stored for a node, not yet written. `earlier` is the one that it follows. */
export function nodeReview(
  review: Review,
  { state }: NodeCandidate,
  { rule, index }: Learnable,
  { snapshot, plan, earlier }: { snapshot: Snapshot; plan: Plan; earlier?: NodeReview },
): NodeReview {
  const plain: StoredAnswer = { ...state.answer, value: review.value };
  const { answer } = index ? linked({ ...state, status: "pending", answer: plain }, index) : { answer: plain };
  const before = targetValue(snapshot, rule.target);
  const decided = valueToWrite(answer, rule);
  // In an appended list the decision is about this answer's items. The others stay.
  const kept = appendsItems(rule) ? without(itemsOf(before), ownItems(rule, state), rule.type) : [];
  const all = distinct([...kept, ...itemsOf(decided)], rule.type);
  const isAsItIs = all.length === itemsOf(before).length && without(all, itemsOf(before), rule.type).length === 0;
  return {
    ...review,
    ...{ instance_space: snapshot.id.space, instance_external_id: snapshot.id.externalId, target_id: rule.targetId },
    ...{
      links: answer.links,
      before,
      after: isAsItIs ? before : rule.type.list && all.length > 0 ? all : (all[0] ?? null),
    },
    ...metadataBefore(plan, rule, snapshot),
    ...{ seen_write: state.target.last_write?.time, is_written: false, sequence: (earlier?.sequence ?? 0) + 1 },
  };
}
