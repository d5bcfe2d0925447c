import * as z from "zod";
import type { Json } from "../../base/json.js";

/**
 * What we know of one property of one node. `transitions.ts` moves it from status to status, and `state/row-codec.ts`
 * stores it. Names with an underscore are stored as they are.
 */
export type PropertyState = Unasked | Answered;
export type Answered = Pending | Held | Success | Dropped | Undone;

/** By property name. */
export type PropertyStates = Record<string, PropertyState>;

/** There is no answer. The state only tracks what others did to the target. */
type Unasked = { status: "unasked"; target: TargetHistory };

/** Stored, and perhaps not yet written. */
export type Pending = {
  status: "pending";
  answer: StoredAnswer;
  target: TargetHistory;
  /** Links resolved after the rest were written, which are all that is left to add. */
  late_items?: Json[];
  /** It only withdraws the values that it replaces, and is then held. */
  is_held?: true;
  /** Our values that an audit has put in doubt. They go, unless the answer has them too and is not held. */
  withdraws?: Json[];
};

/** Not written, as it misses the threshold of `minAccuracy`. */
export type Held = { status: "held"; answer: StoredAnswer; target: TargetHistory };

/** Merged into the target, whether or not that changed it. */
export type Success = { status: "success"; answer: StoredAnswer; target: TargetHistory };

/** The text, node or target changed before the answer was written. */
type Dropped = { status: "dropped"; answer: StoredAnswer; target: TargetHistory };

/** Taken back by an operator. While the target has a `last_write`, the undo is unfinished. */
export type Undone = { status: "undone"; answer: StoredAnswer; target: TargetHistory };

export const text = z.string();
/** It came as JSON, so it only has to be there. */
export const json = z.custom<Json>((value) => value !== undefined);
export const time = text.refine((value) => !Number.isNaN(Date.parse(value)));

const unresolvedLink = z.object({ mention: text, candidates: z.array(text) });
export type UnresolvedLink = z.output<typeof unresolvedLink>;

const evidence = z.object({
  value: json,
  part: text.optional(),
  quote: text,
  input: text,
  node: text.optional(),
  start: z.number(),
  end: z.number(),
});

export const storedAnswer = z.object({
  /** For a link, the tags or codes. */
  value: json,
  /** The target when the answer was stored. */
  previous_value: json,
  text_hash: text,
  generation: text,
  definition: text,
  run_id: text,
  /** Who gave it. */
  model: text,
  time,
  /** The measured share of such answers that were right. */
  confidence: z.number().optional(),
  /** As `ThresholdPolicy.calibration`, when it was held. */
  calibration: text.optional(),
  /** As in `ThresholdPolicy.audits`, when it was last judged. */
  audit: text.optional(),
  evidence: z.array(evidence).optional(),
  /** Why the model's first value was rejected, where it then gave none. */
  rejection: text.optional(),
  /** It replaces an outdated answer under `refreshOwnValues`, so it may touch only our own values. */
  is_refresh: z.boolean().optional(),
  /** How often it has been written again to an emptied target. */
  refills: z.number().optional(),
  /** The nodes that `value` was resolved to. */
  links: z.array(z.object({ mention: text, node: z.object({ space: text, externalId: text }) })).optional(),
  unresolved: z.array(unresolvedLink).optional(),
});
export type StoredAnswer = z.output<typeof storedAnswer>;

/** Who put what into the target. It outlives answers. */
export type TargetHistory = {
  property: string;
  /** As `Rule.targetId`. */
  id: string;
  /** With `protectManualEdits` this keeps values that someone removed, so that they are not written again. */
  own: OwnValue[];
  /** With `protectManualEdits`: the values that someone else was seen to have set or removed. */
  others: Json[];
  /** The target's items when we last read or wrote it. */
  seen: Json[];
  /** Items that a person removed or replaced, which are never written again. */
  removed: Json[];
  /** The one of `Rule.markers` that the node had then. */
  marker?: string;
  last_write?: LastWrite;
  former?: FormerValue[];
};

/** A machine's value that is not, or no longer, ours to change: the Python module's, one in an earlier target, or one that a person has corrected. */
export type FormerValue = { id: string; value: Json };

/** A value, or an item of a list, that the extractor wrote. */
export const ownValue = z.object({
  value: json,
  /** The latest text that gave this value. Empty once the definition that gave it is replaced. */
  text_hash: text,
  run_id: text,
  model: text,
  time,
  confidence: z.number().optional(),
});
export type OwnValue = z.output<typeof ownValue>;

export const lastWrite = z.object({
  run_id: text,
  time,
  before: json,
  after: json,
  text_hash: text.optional(),
  own_before: z.array(ownValue).optional(),
});
export type LastWrite = z.output<typeof lastWrite>;

export function answerIn(state: PropertyState | undefined): StoredAnswer | undefined {
  return state?.status === "unasked" ? undefined : state?.answer;
}

/** Also while it has yet to withdraw what it replaces. */
export function isHeld(state: PropertyState | undefined): boolean {
  return state?.status === "held" || (state?.status === "pending" && state.is_held === true);
}
