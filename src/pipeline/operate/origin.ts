import type { Json } from "../../base/json.js";
import type { Origin } from "../../dataset/listing.js";
import { type Author, isPerson } from "../../extract/merge/authorship.js";
import { among, distinct, isEmpty, itemsOf, targetValue } from "../../extract/merge/compare.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import { answerIn, type PropertyState } from "../../extract/merge/property-state.js";
import { listedIn } from "../../extract/merge/provenance.js";
import { evidenceFor, evidenceIn } from "../../extract/merge/quotes.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Evidence } from "../../extract/values/types.js";

/** Where the value that a node holds now came from. `authorOf` is asked about the value, and about each item. */
export function originOfValue(
  plan: Plan,
  rule: Rule,
  snapshot: Snapshot,
  state: PropertyState | undefined,
  authorOf: (value: Json) => Author,
): Origin & { evidence?: Evidence[] } {
  const value = targetValue(snapshot, rule.target);
  const answer = answerIn(state);
  const { suggestion, ...answered } = originOfAnswer(state);
  if (isEmpty(value))
    return suggestion === undefined ? {} : { ...answered, suggestion, evidence: evidenceIn(answer, snapshot) };
  const author = authorOf(value);
  if (author !== "machine") return isPerson(author) ? { source: "person" } : {};

  const ownItems = distinct(itemsOf(value), rule.type).filter((item) => authorOf([item]) === "machine");
  const listed = listedIn(targetValue(snapshot, plan.provenanceProperty ?? ""), rule.target);
  const evidence = ownItems.flatMap((item) => evidenceFor(item, rule.type, { answer, listed }, snapshot));
  const isOwn = among(ownItems, rule.type);
  const models = [...listed, ...(state?.target.own ?? [])].filter((one) => isOwn(one.value)).map(({ model }) => model);
  // The value may be an earlier answer's, which the latest has not replaced.
  const isLatest = models.every((model) => model === answer?.model);
  const confidence = isLatest || suggestion !== undefined ? answered.confidence : undefined;
  return { source: sourceOf(models.at(-1) ?? answer?.model ?? ""), confidence, suggestion, ownItems, evidence };
}
