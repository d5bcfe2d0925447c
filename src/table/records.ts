import { extended, lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import { isSame } from "../extract/merge/compare.js";
import type { Review } from "../extract/merge/review.js";
import type { Rule, ThresholdPolicy } from "../extract/merge/types.js";
import type { Plan } from "../extract/plan/plan.js";
import { keyOf, textOf } from "../extract/plan/snapshot.js";
import { coerce } from "../extract/values/coerce.js";
import { limitBreach } from "../extract/values/limits.js";
import { isOutdatedSuggestion, personBy, sourceOf } from "../extract/values/source.js";
import type { Fault, Input, Prediction, Predictions } from "../extract/values/types.js";
import type { Pipeline } from "../run/pipeline.js";

/** Who gave a value, and under which of the property's definitions. */
export type StoredAnswer = Extract<Prediction, { value: Json }> & {
  definition: string;
  /** What it was written or held under. */
  minAccuracy?: number;
  /** For a held or learned one: the signature of the threshold policy that judged it. */
  standard?: string;
  /** As in `ThresholdPolicy.audits`, when it was last judged. */
  audit?: string;
};

/** What is known about one text. The maps go by property. */
export interface TextState {
  answers: Record<string, StoredAnswer>;
  /** `attempts` counts those that were the text's own fault. */
  failure?: { faults: Record<string, Fault>; attempts: number };
  /** People's, which are stored apart and outrank the answers. Empty where all were taken back. */
  decisions?: Record<string, Review>;
}

export const KEYS_A_READ = 2000;

/** Where the answers are kept, by the key of their text. */
export interface AnswerStore {
  read(keys: string[]): Map<string, TextState>;
  write(states: Map<string, TextState>): void;
}

/** A record is known by its redacted text, so equal texts share their answers. */
export type RecordText = { key: string; inputs: Input[] } | { fault: Fault };

/** Undefined if the record has no text. */
export function rowText(plan: Plan, texts: Record<string, string>): RecordText | undefined {
  const breach = Object.values(texts)
    .map((text) => limitBreach(text, { type: "text" }))
    .find(Boolean);
  if (breach) return { fault: { cause: "too_long", message: `The text ${breach}.` } };
  const { inputs, textHash, fault } = textOf(plan, texts);
  if (fault) return { fault };
  return inputs.length > 0 ? { key: keyOf(textHash), inputs } : undefined;
}

/** A person's decision, or else the stored answer. */
export function answerFor(pipeline: Pipeline, rule: Rule, state: TextState | undefined): StoredAnswer | undefined {
  return decisionFor(rule, state) ?? machineAnswer(pipeline, rule, state);
}

export function decisionFor(rule: Rule, state: TextState | undefined): StoredAnswer | undefined {
  const review = lookUp(state?.decisions, rule.name);
  return review && { value: review.value, by: personBy(review.reviewer), definition: rule.definition };
}

/** The stored answer, if it still counts. One that outlives its definition must at least fit the property's type. */
export function machineAnswer(
  { config }: Pipeline,
  rule: Rule,
  state: TextState | undefined,
): StoredAnswer | undefined {
  const stored = lookUp(state?.answers, rule.name);
  if (stored?.isHeld && isOutdatedSuggestion(rule, stored.by, stored.definition)) return undefined;
  const answer = stored?.isHeld && !rule.learning && stored.value !== null ? { ...stored, isHeld: undefined } : stored;
  if (!answer || answer.definition === rule.definition) return answer;
  return config.stateStore.onDefinitionChange === "warn" && fits(rule, answer.value) ? answer : undefined;
}

export function fits({ field, type }: Rule, value: Json): boolean {
  if (value === null) return true;
  const result = coerce(value, field, { isLabel: true });
  return Array.isArray(value) === Boolean(type.list) && "value" in result && isSame(result.value, value, type);
}

/** An answer to judge again, with no model call. What was written stays so until `minAccuracy` changes, or an audit puts it in doubt. */
export function isToReconsider(
  { name, learning }: Rule,
  answer: StoredAnswer,
  policy: ThresholdPolicy | undefined,
): boolean {
  if (!learning || sourceOf(answer.by) === "person") return false;
  const isNewGoal = learning.minAccuracy !== undefined && answer.minAccuracy !== learning.minAccuracy;
  const predatesAudit = (lookUp(policy?.audits, name) ?? answer.audit) !== answer.audit;
  return isNewGoal || predatesAudit || (answer.isHeld === true && answer.standard !== policy?.signature);
}

export function withPredictions(
  state: TextState | undefined,
  rules: Rule[],
  predictions: Predictions,
  policy?: ThresholdPolicy,
): TextState {
  const answers: TextState["answers"] = Object.assign({}, state?.answers);
  const faults = { ...state?.failure?.faults };
  let isBlamed = false;
  for (const { name, definition, learning } of rules) {
    const prediction = lookUp(predictions, name);
    if (!prediction) continue;
    if ("fault" in prediction) {
      faults[name] = prediction.fault;
      isBlamed ||= !prediction.isExcused;
    } else {
      const terms = {
        definition,
        minAccuracy: learning?.minAccuracy,
        standard: prediction.isHeld || sourceOf(prediction.by) === "learned" ? policy?.signature : undefined,
        audit: lookUp(policy?.audits, name),
      };
      answers[name] = extended(prediction, terms);
      delete faults[name];
    }
  }
  const attempts = (state?.failure?.attempts ?? 0) + Number(isBlamed);
  return { answers, failure: Object.keys(faults).length > 0 ? { faults, attempts } : undefined };
}
