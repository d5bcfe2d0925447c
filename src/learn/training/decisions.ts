import { signatureOf } from "../../base/data.js";
import type { TrainingData } from "../../dataset/training/data.js";
import type { Review } from "../../extract/merge/review.js";
import type { Plan } from "../../extract/plan/plan.js";
import { audited } from "../calibration/properties.js";
import type { Reviewed, TrainingState } from "./state.js";

/** What the review decisions mean for the stored model. While none is new, a view answers that in one small request. */
export async function readDecisions(
  { data, plan: { rules }, state }: { data: TrainingData; plan: Plan; state: TrainingState },
  nowMs: number,
): Promise<Reviewed> {
  const { measured, reviewed: stored } = state.now;
  const { last } = state;
  const basis = signatureOf({ measured: measured?.signature, decisions: last?.decisions });
  if (stored?.basis === basis && (await data.hasDecisionsSince?.(stored.readMs)) === false) return stored;

  const decisions = await data.decisions();
  const later = decisions.filter(({ time, taken_back }) => Date.parse(taken_back?.time ?? time) > (last?.readMs ?? 0));
  const reviewed = {
    basis,
    readMs: nowMs,
    changed: signatureOfDecisions(decisions) === last?.decisions ? 0 : Math.max(1, later.length),
    calibrations: audited(measured?.calibrations ?? {}, decisions, rules),
  };
  if (data.hasDecisionsSince && measured) await state.update({ reviewed });
  return reviewed;
}

export function signatureOfDecisions(decisions: Review[]): string {
  return signatureOf(decisions.map(({ id, taken_back }) => `${id} ${taken_back?.id}`).sort());
}
