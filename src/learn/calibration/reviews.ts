import type { Review } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { learnedBy } from "../../extract/values/source.js";
import type { Audit } from "./audits.js";

/** The decisions that measure, by property name. An audit of one model or prompt says nothing of another. */
export function auditsIn(reviews: Review[], rules: Rule[]): Record<string, Audit[]> {
  const drawn = reviews.filter(({ audit, taken_back }) => audit !== undefined && !taken_back);
  // The first audit of a text is the one that counts, whatever order they were stored in.
  drawn.sort((a, b) => (a.time + a.id < b.time + b.id ? -1 : 1));
  const firsts = new Map(
    drawn.toReversed().map((one) => [`${one.property} ${one.answer.definition} ${one.text_hash}`, one]),
  );
  const auditsOf = (rule: Rule): Audit[] =>
    [...firsts.values()]
      .filter(({ property, answer }) => property === rule.name && answer.definition === rule.definition)
      .map(({ answer, verdict }) => ({
        confidence: answer.confidence,
        right: verdict === "confirmed",
        source: answer.model === learnedBy("sameText") ? "sameText" : undefined,
      }));
  return Object.fromEntries(rules.map((rule) => [rule.name, auditsOf(rule)]));
}
