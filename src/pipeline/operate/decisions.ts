// What people have decided, for `explain` and `status`.

import type { Json } from "../../base/json.js";
import { authorOf, historyOf, isPerson, markOf } from "../../extract/merge/authorship.js";
import { isEmpty, isSame, itemsOf, targetValue, without } from "../../extract/merge/compare.js";
import type { PropertyState } from "../../extract/merge/property-state.js";
import { type Review, standing } from "../../extract/merge/review.js";
import type { Snapshot } from "../../extract/merge/types.js";
import { sum } from "../../learn/calibration/bounds.js";
import { type Accuracy, accuracyOf, auditChecksIn, tallyOf } from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import { decisionsFor } from "../state/population.js";
import { rowKey } from "../state/tables.js";
import type { PipelineState } from "./pipeline-state.js";

interface ExplainedDecision extends Pick<Review, "verdict" | "value" | "reviewer" | "time"> {
  suggestion: Json;
  isAudit: boolean;
  stands: boolean;
  takenBack: { reviewer: string; time: string } | null;
}

export interface ManualChanges {
  /** The latest first. */
  decisions: ExplainedDecision[];
  /** Someone has changed or cleared, outside review, what was last written. */
  correction: { from: Json; to: Json } | null;
}

export interface ReviewStatus {
  property: string;
  confirmed: number;
  corrected: number;
  noValue: number;
  lastTime: string;
  /** Of all the answers drawn, held ones too, from the present model and prompt. Null with no audit. */
  audit: Accuracy | null;
}

/** The node's decisions must be loaded. */
export function manualChanges(
  { pipeline, store, context }: PipelineState,
  property: string,
  snapshot: Snapshot | undefined,
  state: PropertyState | undefined,
): ManualChanges {
  const rule = pipeline.plan.rules.find(({ name }) => name === property);
  if (!rule || !snapshot) return { decisions: [], correction: null };
  const review = store.reviews.get(rowKey(snapshot.id), rule.targetId);
  const stands = standing(review, snapshot, context.validity);
  const decisions = store.reviews.history(rowKey(snapshot.id), rule.targetId).map((one) => {
    const { verdict, value, reviewer, time, answer, audit, taken_back: by } = one;
    const takenBack = by ? { reviewer: by.reviewer, time: by.time } : null;
    return {
      verdict,
      value,
      reviewer,
      time,
      suggestion: answer.value,
      isAudit: !!audit,
      stands: one === stands,
      takenBack,
    };
  });
  const write = state?.status === "undone" || state?.target.id !== rule.targetId ? undefined : state.target.last_write;
  const decided = review && !review.taken_back && (stands || !write || write.time < review.time) ? review : undefined;
  const [from, to] = [(decided ?? write)?.after ?? null, targetValue(snapshot, rule.target)];
  // A killed run, or another partition, may have made the change.
  const added = without(itemsOf(to), itemsOf(from), rule.type);
  const place = { id: rule.targetId, name: rule.target, type: rule.type };
  const author = authorOf({
    history: historyOf(state ? { [property]: state } : {}, place, added),
    mark: markOf(targetValue(snapshot, pipeline.plan.provenanceProperty ?? ""), place, added),
  });
  const isCorrected = (decided ?? write) !== undefined && !isSame(from, to, rule.type) && isPerson(author);
  return { decisions, correction: isCorrected ? { from, to: isEmpty(to) ? null : to } : null };
}

/** For each property that has decisions. Undefined where none has. */
export async function reviewStatus(
  call: Call,
  { pipeline, store, context }: PipelineState,
): Promise<ReviewStatus[] | undefined> {
  const all = decisionsFor(pipeline, await store.reviews.all(call.cdf())).filter(({ taken_back }) => !taken_back);
  const statuses = context.plan.rules.flatMap((rule) => {
    const { name, targetId } = rule;
    const own = all.filter(({ target_id }) => target_id === targetId);
    const count = (wanted: Review["verdict"]): number => own.filter(({ verdict }) => verdict === wanted).length;
    const lastTime =
      own
        .map(({ time }) => time)
        .sort()
        .at(-1) ?? "";
    const { checks, skipped } = auditChecksIn(all, rule);
    const audit = accuracyOf(sum(tallyOf(checks), { checks: skipped, right: 0 }), "audit") ?? null;
    const counts = { confirmed: count("confirmed"), corrected: count("corrected"), noValue: count("no_value") };
    return own.length > 0 ? [{ property: name, ...counts, lastTime, audit }] : [];
  });
  return statuses.length > 0 ? statuses : undefined;
}
