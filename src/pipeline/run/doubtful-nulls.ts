import { lookUp } from "../../base/data.js";
import { targetValue } from "../../extract/merge/compare.js";
import { holdsOwnValue } from "../../extract/merge/merge.js";
import type { Fault, Predictions } from "../../extract/values/types.js";
import type { SelectedRecord } from "../select/record.js";

const UNCLEAR: Fault = {
  cause: "bad_answer",
  message:
    "The answer gives no clear null for this property, so the earlier value stays. Have the prompt ask for null.",
};

/** Only a clear answer may withdraw a value: a null that is merely implied is a failure wherever it would. */
export function withoutDoubtfulWithdrawals(predictions: Predictions, { snapshot, needs }: SelectedRecord): Predictions {
  const doubtful = needs.filter(({ rule, need }) => {
    const prediction = lookUp(predictions, rule.name);
    if (need.kind !== "ask" || !prediction || "fault" in prediction || !prediction.isImplied) return false;
    return need.ownership.isRefresh && holdsOwnValue(rule, targetValue(snapshot, rule.target), need.ownership.own);
  });
  return { ...predictions, ...Object.fromEntries(doubtful.map(({ rule }) => [rule.name, { fault: UNCLEAR }])) };
}
