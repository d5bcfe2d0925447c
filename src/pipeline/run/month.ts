import { type Spent, spentWith } from "../../models/limits/spending.js";
import { roundedCost, savedByLearning, sumOfCosts } from "../../models/limits/usage.js";
import type { Usage } from "../../models/model.js";
import type { Call } from "../../run/call.js";
import type { Counts } from "../../run/types.js";
import { type Metadata, type MonthUsage, spentInMonth } from "../state/metadata.js";

/** The month's totals, with one more run. */
export function monthWith(month: MonthUsage, usage: Usage, counts: Counts): MonthUsage {
  const { modelCalls, tokens, cost } = spentWith({ ...month, modelCalls: month.model_calls }, usage);
  const saved = roundedCost((month.cost_saved ?? 0) + (savedByLearning(usage.cost ?? null, counts) ?? 0));
  return {
    month: month.month,
    model_calls: modelCalls,
    tokens,
    ...(cost && { cost, costs: sumOfCosts([month.costs, usage.costs]).costs }),
    ...(saved > 0 && { cost_saved: saved }),
  };
}

export function spentThisMonth(call: Call, metadata: Metadata): Spent {
  const { model_calls, tokens, cost } = spentInMonth(metadata, call.cdf().serverNow());
  return { modelCalls: model_calls, tokens, cost };
}
