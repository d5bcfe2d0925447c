import type { Config } from "../../base/config/schema.js";
import { ConfigError, type Problem } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { packages } from "../../base/packages.js";
import type { Prices } from "./usage.js";

const FREE: Prices = { input: 0, cachedInput: 0, output: 0, isListPrice: false };
/** Few enough for the rate of ordinary prompts, where very long ones cost more. */
const SAMPLE_TOKENS = 1000;
/** What OpenAI and Anthropic bill for a write to their cache, against the price of input. */
const CACHE_WRITE_FACTOR = 1.25;
const COST_CAPS = ["maxCostPerRun", "maxCostPerMonth"] as const;

/** The config's prices, or else the list prices that came with this release. Nothing is fetched. */
export function pricesOf({ prices }: Config["spending"], modelName: string): Prices | undefined {
  if (prices)
    return {
      ...prices,
      cachedInput: prices.cachedInput ?? prices.input,
      cacheWrite: prices.input * CACHE_WRITE_FACTOR,
      isListPrice: false,
    };
  const [provider, ...path] = modelName.split("/");
  if (provider === "local" || provider === "none") return FREE;
  if (provider === "openai" || provider === "azure") return listPrices(path.join("/"), provider);
  return provider === "cdf" ? listPrices(path.slice(1).join("/")) : undefined;
}

function listPrices(model: string, providerId?: string): Prices | undefined {
  const [input, cachedInput, cacheWrite, output] = [
    { input_tokens: SAMPLE_TOKENS },
    { input_tokens: SAMPLE_TOKENS, cache_read_tokens: SAMPLE_TOKENS },
    { input_tokens: SAMPLE_TOKENS, cache_write_tokens: SAMPLE_TOKENS },
    { output_tokens: SAMPLE_TOKENS },
  ].map((tokens) => packages.prices().calcPrice(tokens, model, { providerId })?.total_price);
  if (!input || cachedInput === undefined || !output) return undefined;
  const scale = 1e6 / SAMPLE_TOKENS;
  const prices = { input: input * scale, cachedInput: cachedInput * scale, output: output * scale, isListPrice: true };
  return cacheWrite && cacheWrite !== input ? { ...prices, cacheWrite: cacheWrite * scale } : prices;
}

/** A cap on cost would hold nothing back without a price. */
export function unpricedCaps(spending: Config["spending"], modelName: string): Problem[] {
  return pricesOf(spending, modelName) ? [] : costCapProblems(spending, modelName);
}

function costCapProblems(spending: Config["spending"], modelName: string): Problem[] {
  const message =
    `No price is known for ${modelName}, so this cap cannot be kept. Set spending.prices, ` +
    "such as {input: 0.40, output: 1.60} for a million tokens, or cap the tokens instead.";
  return COST_CAPS.filter((key) => spending[key] !== undefined).map((key) => ({ key: `spending.${key}`, message }));
}

/** One run's prices. List prices follow the model that each reply names, as a deployment's name is its owner's choice. */
export class Pricing {
  /** Those of the latest reply. */
  current?: Prices;
  /** The highest price of any token so far. */
  highest = 0;
  /** No reply can change the prices any more, or one has shown them. */
  isConfirmed: boolean;
  /** A cap on cost cannot be kept, as a model without a price has answered. */
  problem?: ConfigError;
  private readonly named?: Prices;
  private readonly followsReplies: boolean;
  private readonly served = new Map<string, Prices | undefined>();

  constructor(
    private readonly spending: Config["spending"],
    private readonly modelName: string,
    private readonly log: Log,
  ) {
    this.named = pricesOf(spending, modelName);
    this.followsReplies = this.named?.isListPrice ?? true;
    this.isConfirmed = !this.followsReplies;
    this.use(this.named);
  }

  answeredBy(model: string | undefined): void {
    this.isConfirmed = true;
    if (!model || !this.followsReplies) return;
    if (!this.served.has(model)) this.served.set(model, this.pricesOfServed(model));
    this.use(this.served.get(model));
  }

  private pricesOfServed(model: string): Prices | undefined {
    const [bare, asked] = [model, this.modelName].map((name) => name.replace(/.*\//, "")) as [string, string];
    if (bare === asked) return this.named;
    const listed = pricesOf(this.spending, this.modelName.slice(0, -asked.length) + bare) ?? listPrices(bare);
    // A dated version that the list does not have yet.
    const prices = listed ?? (bare.replace(/-[\d-]{4,}$/, "") === asked ? this.named : undefined);
    if (prices || !this.named) return prices;
    const problems = costCapProblems(this.spending, `${model}, which answers for ${this.modelName}`);
    if (problems.length > 0) this.problem = new ConfigError(problems);
    this.log.warn(
      `${model} answers, and has no known price. The cost is that of ${this.modelName}: set spending.prices.`,
    );
    return this.named;
  }

  private use(prices: Prices | undefined): void {
    this.current = prices;
    this.highest = Math.max(this.highest, prices?.input ?? 0, prices?.cachedInput ?? 0, prices?.output ?? 0);
  }
}
