import type { ChatRequest, Costs, Usage } from "../model.js";

/** For a million tokens. */
export type Prices = Costs & { /** Where it is not the price of input. */ cacheWrite?: number };
export type Tokens = Pick<Usage, "inputTokens" | "cachedInputTokens" | "outputTokens"> & { cacheWriteTokens?: number };
export type Priced = Pick<Usage, "cost" | "costs">;

export function noUsage(): Usage {
  return { modelCalls: 0, inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, estimated: false, cost: null };
}

/** Drops the noise of binary fractions. */
export const roundedCost = (cost: number): number => Number(cost.toPrecision(12));

export function priced(tokens: Tokens, prices: Prices | undefined): Priced {
  if (!prices) return { cost: null };
  const surcharge = (tokens.cacheWriteTokens ?? 0) * ((prices.cacheWrite ?? prices.input) - prices.input);
  return totalled({
    input: ((tokens.inputTokens - tokens.cachedInputTokens) * prices.input + surcharge) / 1e6,
    cachedInput: (tokens.cachedInputTokens * prices.cachedInput) / 1e6,
    output: (tokens.outputTokens * prices.output) / 1e6,
    isListPrice: prices.isListPrice,
  });
}

/** The average prices of what was spent, and so those of the model that answered. */
export function pricesPaid({ costs, inputTokens, cachedInputTokens, outputTokens }: Usage): Prices | undefined {
  if (!costs || outputTokens === 0) return undefined;
  const rate = (cost: number, tokens: number): number => (tokens > 0 ? (cost * 1e6) / tokens : 0);
  return {
    input: rate(costs.input, inputTokens - cachedInputTokens),
    cachedInput: rate(costs.cachedInput, cachedInputTokens),
    output: rate(costs.output, outputTokens),
    isListPrice: costs.isListPrice,
  };
}

function totalled({ input, cachedInput, output, isListPrice }: Costs): Priced {
  const costs = { input: roundedCost(input), cachedInput: roundedCost(cachedInput), output: roundedCost(output) };
  return { cost: roundedCost(input + cachedInput + output), costs: { ...costs, isListPrice } };
}

/** Of those that are known. */
export function sumOfCosts(all: (Costs | undefined)[]): Priced {
  const known = all.filter((costs) => costs !== undefined);
  if (known.length === 0) return { cost: null };
  const sum = (part: "input" | "cachedInput" | "output"): number =>
    known.reduce((total, each) => total + each[part], 0);
  const isListPrice = known.some((costs) => costs.isListPrice);
  return totalled({ input: sum("input"), cachedInput: sum("cachedInput"), output: sum("output"), isListPrice });
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    modelCalls: a.modelCalls + b.modelCalls,
    inputTokens: a.inputTokens + b.inputTokens,
    cachedInputTokens: a.cachedInputTokens + b.cachedInputTokens,
    outputTokens: a.outputTokens + b.outputTokens,
    estimated: a.estimated || b.estimated,
    ...addCosts(a, b),
  };
}

function addCosts(a: Usage, b: Usage): Priced {
  if (a.costs && b.costs) return sumOfCosts([a.costs, b.costs]);
  // A run that never reached the model leaves the other's cost known.
  const { cost, costs } = [a, b].find((each) => !each.costs && each.modelCalls > 0) ?? (a.costs ? a : b);
  return { cost, ...(costs && { costs }) };
}

/** What the learned records would have cost, at the mean of those that were asked. */
export function savedByLearning(cost: number | null, counts: { asked: number; learned?: number }): number | undefined {
  return cost && counts.asked > 0 && counts.learned ? roundedCost((cost / counts.asked) * counts.learned) : undefined;
}

const BYTES_PER_TOKEN = 4;

export function estimateTokens(text: string): number {
  return Math.ceil(new TextEncoder().encode(text).length / BYTES_PER_TOKEN);
}

export function estimateInputTokens({ messages }: ChatRequest): number {
  return messages.reduce((sum, { content }) => sum + estimateTokens(content), 0);
}
