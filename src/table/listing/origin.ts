import type { Json } from "../../base/json.js";
import type { Origin } from "../../dataset/listing.js";
import { type Author, isPerson } from "../../extract/merge/authorship.js";
import { among, isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { Rule } from "../../extract/merge/types.js";
import { sourceOf, type ValueSource } from "../../extract/values/source.js";
import type { Evidence } from "../../extract/values/types.js";
import type { StoredAnswer } from "../records.js";

const SOURCES: ValueSource[] = ["person", "learned", "model"];

/** All that there is to go by, for one extracted cell. */
export interface Clues {
  value: Json;
  /** The cells of `<property>Confidence`, `<property>Source` and `<property>Suggestion`. */
  stated: Record<"confidence" | "source" | "suggestion", Json>;
  /** To the row's text. */
  answer?: StoredAnswer;
  author: Author;
  /** The file of answers is there. Without it, a cell with no notes may be anybody's. */
  hasAnswers: boolean;
}

export function originOfCell({ type }: Rule, clues: Clues): Origin & { evidence?: Evidence[] } {
  const { value, stated, answer, author, hasAnswers } = clues;
  const confidence = typeof stated.confidence === "number" ? stated.confidence : undefined;
  const source = SOURCES.find((known) => known === stated.source);
  if (isEmpty(value)) {
    // A person has said that there is no value, or has cleared the one that was written.
    const isEmptied = source === "person" || author === "decision" || author === "correction";
    if (isEmpty(stated.suggestion)) return isEmptied ? { source: "person" } : {};
    return { source, confidence, suggestion: stated.suggestion, evidence: answer?.evidence };
  }
  const ownItems = itemsOf(value).filter(among(itemsOf(answer?.value ?? null), type));
  const isPartlyOurs = author === "correction" && type.list && ownItems.length > 0;
  if (author === "label" && !source && !hasAnswers) return {};
  if (source === "person" || (isPerson(author) && !isPartlyOurs)) return { source: "person" };
  if (!answer) return { source, confidence };
  const isOwn = among(ownItems, type);
  const evidence = answer.evidence?.filter((one) => !type.list || isOwn(one.value));
  return { source: source ?? sourceOf(answer.by), confidence, ownItems, evidence };
}
