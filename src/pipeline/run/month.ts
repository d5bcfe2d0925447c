import { spentWith } from "../../models/limits/spending.js";
import { roundedCost, savedByLearning, sumOfCosts } from "../../models/limits/usage.js";
import type { Usage } from "../../models/model.js";
import type { MonthUsage } from "../state/metadata.js";
import type { Counts } from "./types.js";

/** The month's totals, with one more call. */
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
