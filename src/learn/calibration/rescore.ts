// An audit's decisions also train, so the learner that answers next is not the one that was audited.
import type { Review } from "../../extract/merge/review.js";
import { sourceOf } from "../../extract/values/source.js";
import type { Field } from "../../extract/values/types.js";
import { comparable } from "../labels/read.js";
import type { HeldOut } from "../learners/types.js";
import { agree, groupBy, itemsOf } from "../learners/values.js";
import type { Verdict } from "./audit-proof.js";
import { decide, type Judge, needsModel } from "./decision.js";

/** By decision id: how its record would be answered by a learner that was trained on the other labels, but not on it. */
export function rescore(
  judge: Judge,
  decisions: Review[],
  heldOut: HeldOut[],
  { field, hasModel }: { field: Field; hasModel: boolean },
): Record<string, Verdict> {
  const byText = groupBy(heldOut, ({ textHash }) => textHash);
  const verdicts = decisions.flatMap(({ id, learner_hash = "", answer, value, verdict }) => {
    const truth = comparable(value, field);
    const own = byText.get(learner_hash)?.find(({ label }) => agree(judge.shape, label, truth));
    const learned = own && (own.sameText ?? own.sameTemplate ?? own.learner);
    const isModels = hasModel && sourceOf(answer.model) === "model" && needsModel(judge, learned);
    const said = { value: comparable(answer.value, field), hasEvidence: answer.has_evidence === true };
    const choice = own && decide(judge, learned, isModels ? said : undefined);
    if (!choice) return [];
    const right = isModels ? verdict === "confirmed" : agree(judge.shape, choice.value, truth);
    return [[id, { confidence: choice.confidence, right, isBlank: itemsOf(choice.value).length === 0 || undefined }]];
  });
  return Object.fromEntries(verdicts);
}
