import type { Config } from "../../base/config/schema.js";
import { Stopped } from "../../base/errors.js";
import { unlessAborted } from "../../base/waiting.js";
import type { Usage } from "../model.js";
import type { Charge } from "./charge.js";
import type { Pricing } from "./prices.js";
import { noUsage, priced, roundedCost, sumOfCosts } from "./usage.js";

export interface Spent {
  modelCalls: number;
  tokens: number;
  /** Absent until something had a price. */
  cost?: number;
}

export function spentWith(earlier: Spent, usage: Usage): Spent {
  const cost = roundedCost((earlier.cost ?? 0) + (usage.cost ?? 0));
  return {
    modelCalls: earlier.modelCalls + usage.modelCalls,
    tokens: earlier.tokens + usage.inputTokens + usage.outputTokens,
    ...(cost > 0 && { cost }),
  };
}

interface Cap {
  key: Exclude<keyof Config["spending"], "prices">;
  unit: keyof Spent;
  limit: number;
  spentEarlier: number;
}

/** Until a reply shows how the provider counts, allow for a token a byte, and for reasoning beyond the output limit. */
const FIRST_MARGIN = 4;
const UNLIMITED_REASONING_TOKENS = 16_384;

/** Counts what is spent, and holds back a request that those in flight could leave no room for. */
export class Spending {
  readonly usage: Usage = noUsage();
  private readonly caps: Cap[];
  private readonly reserved = { modelCalls: 0, tokens: 0 };
  private readonly waiters: (() => void)[] = [];
  /** The most by which a request has cost more than its estimate. */
  private margin?: number;

  constructor(
    config: Config["spending"],
    thisMonth: Spent,
    private readonly pricing: Pricing,
  ) {
    Object.assign(this.usage, priced(this.usage, pricing.current));
    const cap = (key: Cap["key"], unit: Cap["unit"], spentEarlier: number): Cap[] => {
      const limit = config[key];
      return limit === undefined ? [] : [{ key, unit, limit, spentEarlier }];
    };
    this.caps = [
      ...cap("maxModelCallsPerMonth", "modelCalls", thisMonth.modelCalls),
      ...cap("maxTokensPerMonth", "tokens", thisMonth.tokens),
      ...cap("maxCostPerMonth", "cost", thisMonth.cost ?? 0),
      ...cap("maxCostPerRun", "cost", 0),
      ...cap("maxModelCallsPerRun", "modelCalls", 0),
      ...cap("maxTokensPerRun", "tokens", 0),
    ];
  }

  /** Only what is really spent ends a run; reservations merely delay. */
  throwIfSpent(): void {
    if (this.pricing.problem) throw this.pricing.problem;
    const cap = this.caps.find((cap) => this.left(cap) <= 0);
    if (!cap) return;
    const next = cap.key.endsWith("Month") ? "Raise it, or wait for the next month" : "The next run resumes from here";
    throw new Stopped("spend_budget", `spending.${cap.key} (${cap.limit}) is reached. ${next}`);
  }

  /** Resolves to the function that settles the reservation: with a charge, or with none if no model request was made. */
  async reserve(mostTokens: number, signal: AbortSignal): Promise<(charge?: Charge) => void> {
    this.throwIfSpent();
    while (this.caps.some((cap) => this.reservedFor(cap) >= this.left(cap))) {
      await unlessAborted(new Promise<void>((resolve) => this.waiters.push(resolve)), signal);
      this.throwIfSpent();
    }
    const tokens = Math.ceil(
      this.margin ? mostTokens * this.margin : mostTokens * FIRST_MARGIN + UNLIMITED_REASONING_TOKENS,
    );
    this.reserved.modelCalls += 1;
    this.reserved.tokens += tokens;
    return (charge) => {
      this.reserved.modelCalls -= 1;
      this.reserved.tokens -= tokens;
      if (charge) this.record(charge, mostTokens);
      for (const wake of this.waiters.splice(0)) wake();
    };
  }

  private record(charge: Charge, mostTokens: number): void {
    const { inputTokens, cachedInputTokens = 0, outputTokens, estimated, model } = charge;
    if (model || outputTokens > 0) this.pricing.answeredBy(model);
    this.usage.modelCalls += 1;
    this.usage.inputTokens += inputTokens;
    this.usage.outputTokens += outputTokens;
    this.usage.cachedInputTokens += cachedInputTokens;
    this.usage.estimated ||= estimated;
    const { costs } = priced({ ...charge, cachedInputTokens }, this.pricing.current);
    Object.assign(this.usage, sumOfCosts([this.usage.costs, costs]));
    if (outputTokens > 0) this.margin = Math.max(this.margin ?? 1, (inputTokens + outputTokens) / mostTokens);
  }

  /** Any token in flight may turn out to be of the most expensive kind. */
  private reservedFor({ unit }: Cap): number {
    if (unit !== "cost") return this.reserved[unit];
    // Until a reply names the model, its price is a guess, so requests go one at a time.
    if (!this.pricing.isConfirmed && this.reserved.modelCalls > 0) return Number.POSITIVE_INFINITY;
    return (this.reserved.tokens * this.pricing.highest) / 1e6;
  }

  private left({ unit, limit, spentEarlier }: Cap): number {
    return limit - spentEarlier - (spentWith({ modelCalls: 0, tokens: 0 }, this.usage)[unit] ?? 0);
  }
}
