import type { Config } from "../../config/schema.js";
import { Stopped } from "../../runtime/errors.js";
import { unlessAborted } from "../../runtime/waiting.js";
import type { Usage } from "../model.js";

export interface Spent {
  modelCalls: number;
  tokens: number;
}

export type Charge = Omit<Usage, "modelCalls">;

interface Cap {
  key: keyof Config["spending"];
  unit: keyof Spent;
  limit: number;
  spentEarlier: number;
}

/** Until a reply shows how the provider counts, allow for a token a byte. */
const FIRST_MARGIN = 4;

/** Counts what is spent, and holds back a request that those in flight could leave no room for. */
export class Spending {
  readonly usage: Usage = { modelCalls: 0, inputTokens: 0, outputTokens: 0, estimated: false };
  private readonly caps: Cap[];
  private readonly reserved: Spent = { modelCalls: 0, tokens: 0 };
  private readonly waiters: (() => void)[] = [];
  /** The most by which a request has cost more than its estimate. */
  private margin?: number;

  constructor(config: Config["spending"], thisMonth: Spent) {
    const cap = (key: Cap["key"], unit: Cap["unit"], spentEarlier: number): Cap[] => {
      const limit = config[key];
      return limit === undefined ? [] : [{ key, unit, limit, spentEarlier }];
    };
    this.caps = [
      ...cap("maxModelCallsPerMonth", "modelCalls", thisMonth.modelCalls),
      ...cap("maxTokensPerMonth", "tokens", thisMonth.tokens),
      ...cap("maxModelCallsPerRun", "modelCalls", 0),
      ...cap("maxTokensPerRun", "tokens", 0),
    ];
  }

  /** Only what is really spent ends a call; reservations merely delay. */
  throwIfSpent(): void {
    const cap = this.caps.find((cap) => this.left(cap) <= 0);
    if (!cap) return;
    const next = cap.key.endsWith("Month") ? "Raise it, or wait for the next month" : "The next call resumes from here";
    throw new Stopped("spend_budget", `spending.${cap.key} (${cap.limit}) is reached. ${next}`);
  }

  /** Resolves to the function that settles the reservation: with a charge, or with none if no model call was made. */
  async reserve(mostTokens: number, signal: AbortSignal): Promise<(charge?: Charge) => void> {
    this.throwIfSpent();
    while (this.caps.some((cap) => this.reserved[cap.unit] >= this.left(cap))) {
      await unlessAborted(new Promise<void>((resolve) => this.waiters.push(resolve)), signal);
      this.throwIfSpent();
    }
    const tokens = Math.ceil(mostTokens * (this.margin ?? FIRST_MARGIN));
    this.reserved.modelCalls += 1;
    this.reserved.tokens += tokens;
    return (charge) => {
      this.reserved.modelCalls -= 1;
      this.reserved.tokens -= tokens;
      if (charge) this.record(charge, mostTokens);
      for (const wake of this.waiters.splice(0)) wake();
    };
  }

  private record({ inputTokens, outputTokens, estimated }: Charge, mostTokens: number): void {
    this.usage.modelCalls += 1;
    this.usage.inputTokens += inputTokens;
    this.usage.outputTokens += outputTokens;
    this.usage.estimated ||= estimated;
    if (outputTokens > 0) this.margin = Math.max(this.margin ?? 1, (inputTokens + outputTokens) / mostTokens);
  }

  private left({ unit, limit, spentEarlier }: Cap): number {
    const { modelCalls, inputTokens, outputTokens } = this.usage;
    return limit - spentEarlier - (unit === "tokens" ? inputTokens + outputTokens : modelCalls);
  }
}
