import type { Config } from "../../base/config/schema.js";
import { Allowance } from "./allowance.js";

const MINUTE_MS = 60_000;
/** Timers fire late. Up to this much is made up for, or a fast pace would never be reached. */
const LATENESS_MS = 10;

/** What a request has reserved of the rate limits. */
export interface Turn {
  mostTokens: number;
  expectedTokens: number;
  marks: number[];
}

/** Spaces work evenly at a rate. */
class EvenPace {
  nextAtMs = 0;

  constructor(private readonly perMinute = Number.POSITIVE_INFINITY) {}

  take(amount: number, nowMs: number): void {
    if (nowMs - this.nextAtMs > LATENESS_MS) this.nextAtMs = nowMs;
    this.correct(amount);
  }

  correct(amount: number): void {
    this.nextAtMs += (amount * MINUTE_MS) / this.perMinute;
  }
}

/** Decides when the next request may leave: by the configured rates, the provider's headers and its pauses. */
export class Pacer {
  private readonly requests: EvenPace;
  private readonly tokens: EvenPace;
  private readonly allowances = (["requests", "tokens", "project-tokens"] as const).map((unit) => ({
    unit,
    allowance: new Allowance(unit),
    // Providers count the output limit against the allowance when a request arrives.
    costOf: (mostTokens: number): number => (unit === "requests" ? 1 : mostTokens),
  }));
  private pausedUntilMs = 0;
  private readonly answered = { mostTokens: 0, usedTokens: 0 };

  constructor({ maxRequestsPerMinute, maxTokensPerMinute }: Config["processing"]) {
    this.requests = new EvenPace(maxRequestsPerMinute);
    this.tokens = new EvenPace(maxTokensPerMinute);
  }

  readyAtMs(mostTokens: number, nowMs: number): number {
    const allowed = this.allowedAt(mostTokens, nowMs).map(({ atMs }) => atMs);
    return Math.max(this.pausedUntilMs, this.requests.nextAtMs, this.tokens.nextAtMs, ...allowed);
  }

  /** By each limit in the provider's headers. */
  allowedAt(mostTokens: number, nowMs: number): { unit: string; atMs: number }[] {
    return this.allowances.map(({ unit, allowance, costOf }) => ({
      unit,
      atMs: allowance.readyAtMs(costOf(mostTokens), nowMs),
    }));
  }

  take(mostTokens: number, nowMs: number): Turn {
    const { answered } = this;
    const expectedTokens = mostTokens * (answered.usedTokens > 0 ? answered.usedTokens / answered.mostTokens : 1);
    this.requests.take(1, nowMs);
    this.tokens.take(expectedTokens, nowMs);
    const marks = this.allowances.map(({ allowance, costOf }) => allowance.take(costOf(mostTokens)));
    return { mostTokens, expectedTokens, marks };
  }

  used(turn: Turn, tokens: number): void {
    this.tokens.correct(tokens - turn.expectedTokens);
    this.answered.mostTokens += turn.mostTokens;
    this.answered.usedTokens += tokens;
  }

  read(turn: Turn, headers: Record<string, string>, nowMs: number, wasThrottled: boolean): void {
    for (const [index, { allowance }] of this.allowances.entries()) {
      allowance.read(headers, turn.marks[index] ?? 0, nowMs, wasThrottled);
    }
  }

  pauseUntil(atMs: number): void {
    this.pausedUntilMs = Math.max(this.pausedUntilMs, atMs);
  }
}
