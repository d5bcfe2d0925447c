import type { Json } from "../../base/json.js";
import type { Origin } from "../../dataset/listing.js";
import { among, distinct, itemsOf, targetValue } from "../../extract/merge/compare.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import { answerIn, type OwnValue, type PropertyState } from "../../extract/merge/property-state.js";
import { isListed, listedIn } from "../../extract/merge/provenance.js";
import { evidenceFor, evidenceIn } from "../../extract/merge/quotes.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Evidence } from "../../extract/values/types.js";

type Written = Pick<OwnValue, "value" | "model">;

/**
 * Where the value that a node holds now came from. Without `isRemembered`, the state may have forgotten what it
 * wrote, so a value that it does not know is not put down to a person.
 */
export function originOfValue(
  plan: Plan,
  rule: Rule,
  snapshot: Snapshot,
  state: PropertyState | undefined,
  isRemembered: boolean,
): Origin & { evidence?: Evidence[] } {
  const items = itemsOf(targetValue(snapshot, rule.target));
  const isPresent = among(items, rule.type);
  const own = valuesOfOurs(plan, rule, snapshot, state).filter(({ value }) => isPresent(value));
  const { suggestion, ...answered } = originOfAnswer(state);
  if (suggestion !== undefined && items.length === 0) {
    return { ...answered, suggestion, evidence: evidenceIn(answerIn(state), snapshot) };
  }
  if (own.length === 0) return items.length > 0 && isRemembered ? { source: "person" } : {};
  const ownItems = distinct(
    own.map(({ value }) => value),
    rule.type,
  );
  const listed = listedIn(targetValue(snapshot, plan.provenanceProperty ?? ""), rule.target);
  const evidence = ownItems.flatMap((item) =>
    evidenceFor(item, rule.type, { answer: answerIn(state), listed }, snapshot),
  );
  // The value may be an earlier answer's, which the latest has not replaced.
  const isLatest = own.every(({ model }) => model === answerIn(state)?.model);
  const confidence = isLatest || suggestion !== undefined ? answered.confidence : undefined;
  return { source: sourceOf(own.at(-1)?.model ?? ""), confidence, suggestion, ownItems, evidence };
}

function valuesOfOurs(plan: Plan, { target, type }: Rule, snapshot: Snapshot, state?: PropertyState): Written[] {
  const answer = answerIn(state);
  const ofAnswer = (all: Json): Written[] => itemsOf(all).map((value) => ({ value, model: answer?.model ?? "" }));
  const provenance = targetValue(snapshot, plan.provenanceProperty ?? "");
  const stored = state?.target.own ?? [];
  const isStored = among(
    stored.map(({ value }) => value),
    type,
  );
  const listed = listedIn(provenance, target);
  // A provenance that had to be cut short lists no values.
  const isAllOurs = !answer && listed.length === 0 && isListed(provenance, target);
  const adopted = answer?.model === "python-module" ? answer.value : null;
  // A pending answer may have been written just before a crash.
  const pending = state?.status === "pending" ? (answer?.links?.map(({ node }) => node) ?? state.answer.value) : null;
  return [
    ...stored,
    ...listed.filter(({ value }) => !isStored(value)),
    ...ofAnswer(pending),
    ...ofAnswer(isAllOurs ? targetValue(snapshot, target) : adopted),
  ];
}
