// A person's decision, and how it outranks what a machine answered. Names with an underscore are stored as they are.

import * as z from "zod";
import { isReviewer, personBy } from "../values/source.js";
import { among, distinct, isEmpty, isSame, itemsOf, targetValue } from "./compare.js";
import { needOf } from "./decide.js";
import { isWiped, withEditsNoted } from "./edits.js";
import { appendsItems, valueToWrite } from "./merge.js";
import type { Need } from "./need.js";
import {
  answerIn,
  json,
  type OwnValue,
  type PropertyState,
  type Success,
  storedAnswer,
  text,
  time,
} from "./property-state.js";
import { dropped, noHistory, refilled } from "./transitions.js";
import type { Rule, RunStamp, Snapshot, Validity } from "./types.js";

/** The run id of a value that a person wrote. */
const REVIEW_RUN = "review";

/** RAW may leave out a column that is null. */
const column = json.catch(null);

const signature = z.object({ id: text, reviewer: text, time });
export type Signature = z.output<typeof signature>;

/** A place in an audit's random order, which is by `key`: a random number from 0 to 1, divided by `size`. */
const draw = z.object({
  /** From 0, among the audit's answers for this property. */
  position: z.number(),
  key: z.number(),
  /** The key of the answer after it. Absent for the last of all. */
  next: z.number().optional(),
  /** The sum of its records' amounts, or their number. */
  size: z.number(),
  /** Its size if each of its records had the least amount. */
  even_size: z.number(),
});
export type Draw = z.output<typeof draw>;

/** What a person decided about one property of one text. */
const reviewSchema = signature.extend({
  property: text,
  text_hash: text,
  verdict: z.enum(["confirmed", "corrected", "no_value"]),
  /** In the form of an answer, so a link's is its tags. */
  value: column,
  /** What they were shown. */
  answer: z.object({
    value: column,
    model: text,
    definition: text,
    confidence: z.number().optional(),
    /** These two only in an audit. */
    was_written: z.boolean().optional(),
    has_evidence: z.boolean().optional(),
  }),
  /** The audit that it is part of. Only these decisions measure accuracy. */
  audit: text.optional(),
  /** How it came into that audit. Older audits did not store it. */
  draw: draw.optional(),
  /** In an audit: the learners' hash of the text, which finds their held-out answer to it. */
  learner_hash: text.optional(),
  /** In an audit: what it was drawn from. For a file that is a sketch of the texts. Older audits did not store it. */
  population: text.optional(),
  taken_back: signature.optional(),
});
export type Review = z.output<typeof reviewSchema> & {
  /** In place of `audit`, where that was drawn from other records than those at hand. It is never stored. */
  other_audit?: string;
};

/** A decision about a node, with what it did to the target. */
export const nodeReviewSchema = reviewSchema.extend({
  instance_space: text,
  instance_external_id: text,
  target_id: text,
  links: storedAnswer.shape.links,
  before: column,
  after: column,
  /** The provenance's entries and the confidence, to put back if it is taken back. */
  provenance_before: column,
  confidence_before: column,
  /** The time of the extractor's last write that the person saw. */
  seen_write: text.optional(),
  /** A decision is stored first, so that no run can see its value and not know of it. */
  is_written: z.boolean(),
  /** It was never written, and does not count: another decision came first, or the node had changed. */
  is_refused: z.boolean().optional(),
  /** One more than that of the decision it follows. Two with the same number were made at the same time. */
  sequence: z.number().optional(),
  /** Only in a row with no `sequence`: the decisions that it replaced, oldest first. */
  earlier: z.array(reviewSchema).optional().catch(undefined),
});
export type NodeReview = z.output<typeof nodeReviewSchema>;

/** The decision, if it still stands. A pipeline that ignores changes of text ignores them here too. */
export function standing(
  review: NodeReview | undefined,
  { textHash }: Pick<Snapshot, "textHash">,
  { trackTextChanges }: Pick<Validity, "trackTextChanges"> = { trackTextChanges: true },
): NodeReview | undefined {
  return review && !review.taken_back && (review.text_hash === textHash || !trackTextChanges) ? review : undefined;
}

export function isPersons(state: PropertyState | undefined): boolean {
  return isReviewer(answerIn(state)?.model ?? "");
}

/** The state as it would be had the person's value been our answer. */
export function asDecided(rule: Rule, review: NodeReview, state: PropertyState | undefined, generation = ""): Success {
  const { value, links, text_hash, time, before } = review;
  const by = { text_hash, time, run_id: REVIEW_RUN, model: personBy(review.reviewer) };
  const answer = { ...by, value, links, generation, definition: rule.definition, previous_value: before };
  const own = itemsOf(valueToWrite(answer, rule)).map((item): OwnValue => ({ value: item, ...by }));
  const target = state?.target.id === rule.targetId ? state.target : noHistory(rule);
  // In an appended list, what earlier texts gave stays ours.
  const isKept = among(appendsItems(rule) ? itemsOf(review.after) : [], rule.type);
  const isDecided = among(itemsOf(valueToWrite(answer, rule)), rule.type);
  const kept = target.own.filter((one) => isKept(one.value) && !isDecided(one.value));
  return { status: "success", answer, target: { ...target, own: [...kept, ...own] } };
}

/** `needOf`, taking the node's review decision into account. */
export function needAfterReview(
  rule: Rule,
  snapshot: Snapshot,
  stored: PropertyState | undefined,
  review: NodeReview | undefined,
  { validity, stamp }: { validity: Validity; stamp: RunStamp },
): Need {
  const stands = standing(review, snapshot, validity);
  if (stands) return needOfDecided(rule, snapshot, stored, stands, validity);
  return needOf(rule, snapshot, withLapsed(rule, snapshot, stored, review, validity), validity, stamp);
}

/** Nothing, unless a run wrote while the person decided, or the target was wiped. */
function needOfDecided(
  rule: Rule,
  snapshot: Snapshot,
  stored: PropertyState | undefined,
  review: NodeReview,
  { generation }: Validity,
): Need {
  const current = targetValue(snapshot, rule.target);
  const isCurrent = stored?.target.id === rule.targetId && stored.status !== "pending";
  const state = isCurrent ? withEditsNoted(rule, snapshot, stored) : stored;
  const nothing = { kind: "nothing", reason: "decided", state } as const;
  if (!review.is_written || isSame(current, review.after, rule.type)) return nothing;
  const decided = asDecided(rule, review, state, generation);
  const write = state?.target.last_write;
  if (state && write && write.time !== review.seen_write && isSame(current, write.after, rule.type)) {
    if (isPersons(state) && state.status === "success" && state.answer.time === review.time) return nothing;
    const answer = { ...decided.answer, previous_value: current, is_refresh: true };
    const own = state.target.own.map((one) => ({ ...one, text_hash: "" }));
    return { kind: "write", state: { status: "pending", answer, target: { ...state.target, own, others: [] } } };
  }
  const wasWiped = !rule.protectManualEdits && stored !== undefined && isWiped(rule, snapshot, stored.target);
  const mayRefill = isEmpty(current) && !isEmpty(review.value) && (rule.refillsRemoved || wasWiped);
  return mayRefill ? { kind: "refill", state: refilled(decided, current) } : nothing;
}

/** After the text changes, the write mode decides whether the person's value is replaced. What they rejected stays out. */
function withLapsed(
  rule: Rule,
  snapshot: Snapshot,
  state: PropertyState | undefined,
  review: NodeReview | undefined,
  { generation }: Validity,
): PropertyState | undefined {
  if (review?.taken_back && state && state.status !== "unasked" && isPersons(state)) {
    return dropped({ ...state, status: "pending" });
  }
  if (!review || review.taken_back) return state;
  const answer = answerIn(state);
  const isOvertaken = answer !== undefined && answer.text_hash !== review.text_hash && answer.time > review.time;
  const isManualEdit = rule.protectManualEdits && review.verdict === "corrected";
  const isUntouched = isSame(targetValue(snapshot, rule.target), review.after, rule.type);
  if (isOvertaken) return state;
  const lapsed = isManualEdit || !isUntouched ? state : asDecided(rule, review, state, generation);
  return lapsed?.target.id === rule.targetId && review.is_written ? withRejected(rule, lapsed, review) : lapsed;
}

/** Of all that the person saw or chose, `withEditsNoted` leaves what the target lacks. A run may have seen none of it. */
function withRejected({ type, lookup }: Rule, state: PropertyState, review: NodeReview): PropertyState {
  const shown = [...itemsOf(review.before), ...(lookup ? [] : itemsOf(review.answer.value))];
  const removed = distinct([...state.target.removed, ...shown, ...itemsOf(review.after)], type);
  return { ...state, target: { ...state.target, removed } };
}
