import type { Usage } from "../model.js";
import { type Priced, savedByLearning } from "./usage.js";

/** List prices are in US dollars; the config's are in a currency that it does not name. */
export function formatCost(cost: number | null | undefined, isListPrice = false): string {
  if (cost === null || cost === undefined) return "unknown";
  const digits = cost < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return (isListPrice ? "~$" : "") + cost.toLocaleString("en-US", digits);
}

/** No net saving is claimed for a run, as learning also pays for examples in the prompts and for checks of the model. */
const AT_THAT_RATE = "at that rate, asking about the learned records would add";

/** The total, its parts, and what learning saved. */
export function describeCost({ cost, costs }: Priced, saved?: number, savedAs = AT_THAT_RATE): string {
  if (cost === 0 && !saved) return "nothing";
  if (!costs) return "unknown; set spending.prices to see it";
  const [total, input, cached, output, saving] = [cost, costs.input, costs.cachedInput, costs.output, saved].map(
    (amount) => formatCost(amount, costs.isListPrice),
  );
  const basis = costs.isListPrice ? ", an estimate from list prices" : "";
  const learning = saved ? `; ${savedAs} about ${saving}` : "";
  return `${total} (input ${input}, cached input ${cached}, output ${output})${basis}${learning}`;
}

/** No line where the model was not asked. */
export function costLines({ usage, ...counts }: { usage: Usage; asked: number; learned: number }): string[] {
  return usage.modelCalls > 0 ? [`Cost: ${describeCost(usage, savedByLearning(usage.cost, counts))}.`] : [];
}
