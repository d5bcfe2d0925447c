import { isPlainObject, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { NodeId } from "../../cdf/types.js";
import { type Refusal, stale } from "../../dataset/review.js";
import { isSame, targetValue } from "../../extract/merge/compare.js";
import { provenanceOf } from "../../extract/merge/provenance.js";
import { withoutQuotes, withQuotes } from "../../extract/merge/quotes.js";
import { asDecided, type NodeReview } from "../../extract/merge/review.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import type { NodeEdit, NodePatch } from "../commit/patch-loop.js";
import { idOf } from "../state/rows.js";

export const NODE_GONE = stale("The record is gone.");
export const TEXT_CHANGED = stale("Its text has changed since it was shown.");
export const TARGET_CHANGED = stale("Its value has changed since it was shown.");

/** Writes one decision to its node, or takes it back. It does no I/O. */
export class ReviewEdit implements NodeEdit {
  readonly id: NodeId;
  isDone = false;
  refusal?: Refusal;
  /** The node already showed the decision's value when it was last read. */
  wasWritten = false;

  constructor(
    readonly review: NodeReview,
    private readonly rule: Rule,
    private readonly plan: Plan,
  ) {
    this.id = idOf(review);
  }

  decide(snapshot: Snapshot | undefined): NodePatch {
    const end = (refusal?: Refusal): void => {
      this.isDone = true;
      this.refusal = refusal;
    };
    const { rule, review } = this;
    const isChange = !review.taken_back && !isSame(review.before, review.after, rule.type);
    this.wasWritten = isChange && !!snapshot && isSame(targetValue(snapshot, rule.target), review.after, rule.type);
    const refusal = snapshot ? this.conflictIn(snapshot) : NODE_GONE;
    return {
      values: snapshot && !refusal ? this.valuesFor(snapshot) : {},
      propertyCount: 1,
      applied: () => end(refusal),
      missed: () => {},
      failed: (failure) => {
        if (failure.kind === "refused") end(stale(`CDF refused the value: ${failure.detail}`));
        else
          end({
            status: "failed",
            message: failure.kind === "denied" ? failure.error.message : "The record kept changing.",
          });
      },
    };
  }

  /** The target may already hold the new value, if the reply to an earlier write was lost. */
  private conflictIn(snapshot: Snapshot): Refusal | undefined {
    const { text_hash, before, after } = this.review;
    if (snapshot.textHash !== text_hash) return TEXT_CHANGED;
    const current = targetValue(snapshot, this.rule.target);
    return [before, after].some((value) => isSame(current, value, this.rule.type)) ? undefined : TARGET_CHANGED;
  }

  private valuesFor(snapshot: Snapshot): Record<string, Json> {
    const { rule, review, plan } = this;
    const value = review.taken_back ? review.before : review.after;
    const values: Record<string, Json> = {};
    const put = (property: string | undefined, next: Json, type: Rule["type"]): void => {
      if (property && !isSame(targetValue(snapshot, property), next, type)) values[property] = next;
    };
    put(rule.target, value, rule.type);
    // A confidence is a machine's. A person's value has none, like one that was coded in CDF.
    put(rule.learning?.confidenceProperty, review.taken_back ? review.confidence_before : null, { type: "float64" });
    put(plan.provenanceProperty, this.provenanceAfter(snapshot), { type: "json" });
    return values;
  }

  private provenanceAfter(snapshot: Snapshot): Json {
    const { rule, review, plan } = this;
    const existing = targetValue(snapshot, plan.provenanceProperty ?? "");
    if (!review.taken_back) {
      const states = { [rule.name]: asDecided(rule, review, undefined) };
      return provenanceOf([rule], states, { [rule.target]: review.after }, existing, snapshot);
    }
    const entries = Object.entries({
      ...(isPlainObject(existing) && existing),
      [rule.target]: withQuotes(review.provenance_before, snapshot.inputs),
    });
    const kept = entries.filter(([name, listed]) => name !== rule.target || listed !== null);
    return kept.length > 0 ? (Object.fromEntries(kept) as Json) : null;
  }
}

/** What a take-back has to put back beside the value. */
export function metadataBefore(
  plan: Plan,
  rule: Rule,
  snapshot: Snapshot,
): Pick<NodeReview, "provenance_before" | "confidence_before"> {
  const provenance = targetValue(snapshot, plan.provenanceProperty ?? "");
  const entries = isPlainObject(provenance) ? ((lookUp(provenance, rule.target) as Json) ?? null) : null;
  return {
    provenance_before: withoutQuotes(entries, snapshot.inputs),
    confidence_before: targetValue(snapshot, rule.learning?.confidenceProperty ?? ""),
  };
}
