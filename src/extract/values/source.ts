/** Who stands behind a value. */
export type ValueSource = "person" | "learned" | "model";

const LEARNED = "learned/";
const PERSON = "person/";

/** The name that a learner's answers are stored under, where a model's have the model's. */
export function learnedBy(learner: "sameText" | "classifier" | "tagger"): string {
  return LEARNED + (learner === "sameText" ? "same-text" : learner);
}

/** A record's own label, copied from `learnFrom`. It is a person's word and no guess, so it says nothing of accuracy. */
export const OWN_LABEL = "own-label";

/** The name that a value is stored under if a person decided it in review. */
export function personBy(reviewer: string): string {
  return PERSON + reviewer;
}

export function isReviewer(by: string): boolean {
  return by.startsWith(PERSON);
}

export function sourceOf(by: string): ValueSource {
  if (isReviewer(by) || by === OWN_LABEL) return "person";
  return by.startsWith(LEARNED) ? "learned" : "model";
}

/** A learner's held answer cost nothing, so it does not outlive its definition. A model that is named since then answers. */
export function isOutdatedSuggestion(rule: { definition: string }, by: string, definition: string): boolean {
  return sourceOf(by) === "learned" && definition !== rule.definition;
}
