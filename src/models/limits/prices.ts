import { calcPrice } from "@pydantic/genai-prices";
import type { Config } from "../../base/config/schema.js";
import type { Problem } from "../../base/errors.js";
import type { Prices } from "./usage.js";

const FREE: Prices = { input: 0, cachedInput: 0, output: 0, isListPrice: false };
/** Few enough for the rate of ordinary prompts, where very long ones cost more. */
const SAMPLE_TOKENS = 1000;

/** The config's prices, or else the list prices that came with this release. Nothing is fetched. */
export function pricesOf({ prices }: Config["spending"], modelName: string): Prices | undefined {
  if (prices) return { ...prices, cachedInput: prices.cachedInput ?? prices.input, isListPrice: false };
  const [provider, ...path] = modelName.split("/");
  if (provider === "local" || provider === "none") return FREE;
  if (provider === "openai" || provider === "azure") return listPrices(path.join("/"), provider);
  return provider === "cdf" ? listPrices(path.slice(1).join("/")) : undefined;
}

function listPrices(model: string, providerId?: string): Prices | undefined {
  const [input, cachedInput, output] = [
    { input_tokens: SAMPLE_TOKENS },
    { input_tokens: SAMPLE_TOKENS, cache_read_tokens: SAMPLE_TOKENS },
    { output_tokens: SAMPLE_TOKENS },
  ].map((tokens) => calcPrice(tokens, model, { providerId })?.total_price);
  if (!input || cachedInput === undefined || !output) return undefined;
  const scale = 1e6 / SAMPLE_TOKENS;
  return { input: input * scale, cachedInput: cachedInput * scale, output: output * scale, isListPrice: true };
}

/** A cap on cost would hold nothing back without a price. */
export function unpricedCaps(spending: Config["spending"], modelName: string): Problem[] {
  const message =
    `No price is known for ${modelName}, so this cap cannot be kept. Set spending.prices, ` +
    "such as {input: 0.40, output: 1.60} for a million tokens, or cap the tokens instead.";
  return (["maxCostPerRun", "maxCostPerMonth"] as const)
    .filter((key) => spending[key] !== undefined && !pricesOf(spending, modelName))
    .map((key) => ({ key: `spending.${key}`, message }));
}
