import { parseDuration, retryAfterMs } from "../../base/backoff.js";

const MINUTE_MS = 60_000;
/** Resets are often rounded to seconds. */
const RESET_TOLERANCE_MS = 1500;
/** How long a renewed allowance is trusted while no reply has confirmed it. */
const UNCONFIRMED_MS = 5000;

interface RateReport {
  limit: number;
  remaining: number;
  /** What had been taken when the provider counted. */
  mark: number;
  atMs: number;
  resetAtMs: number;
  refillPerMs: number;
}

/** What the provider's `x-ratelimit-*` headers say is left of one limit, less what was sent since. */
export class Allowance {
  private taken = 0;
  private reading?: RateReport;
  private mayRefillGradually = true;

  constructor(private readonly unit: "requests" | "tokens" | "project-tokens") {}

  readyAtMs(cost: number, nowMs: number): number {
    if (this.reading && nowMs >= this.reading.resetAtMs) this.reading = this.renewed(this.reading, nowMs);
    if (!this.reading) return nowMs;
    const { limit, remaining, mark, atMs, resetAtMs, refillPerMs } = this.reading;
    const lacking = Math.min(cost, limit) + this.taken - mark - remaining;
    return lacking <= 0 ? nowMs : Math.min(atMs + lacking / refillPerMs, resetAtMs);
  }

  /** Returns the mark to `read` that request's reply with. */
  take(cost: number): number {
    this.taken += cost;
    return this.taken;
  }

  read(headers: Record<string, string>, mark: number, nowMs: number, wasThrottled: boolean): void {
    const header = (name: string): string => headers[`x-ratelimit-${name}-${this.unit}`] ?? "";
    const remaining = Number.parseFloat(header("remaining"));
    const limit = Number(header("limit") || Number.POSITIVE_INFINITY);
    // Values such as -1 and 0 stand for "unknown".
    if (!(remaining >= 0 && limit > 0) || mark < (this.reading?.mark ?? 0)) return;
    const resetMs = (wasThrottled && retryAfterMs(headers, nowMs)) || parseReset(header("reset"), nowMs);
    if (!(resetMs > 0)) return;
    // OpenAI refills a minute's allowance evenly, and its reset shows that. Others renew theirs all at once.
    if (wasThrottled) this.mayRefillGradually = false;
    const isEven = Math.abs(resetMs - (1 - remaining / limit) * MINUTE_MS) <= RESET_TOLERANCE_MS;
    const refillPerMs = this.mayRefillGradually && isEven && Number.isFinite(limit) ? limit / MINUTE_MS : 0;
    this.reading = { limit, remaining, mark, atMs: nowMs, resetAtMs: nowMs + resetMs, refillPerMs };
  }

  private renewed(last: RateReport, nowMs: number): RateReport {
    const resetAtMs = nowMs + UNCONFIRMED_MS;
    return { ...last, remaining: last.limit + this.taken - last.mark, atMs: nowMs, resetAtMs };
  }
}

/** A duration such as `6m0s`, a number of seconds, or a time in epoch seconds. */
function parseReset(text: string, nowMs: number): number {
  const seconds = Number(text);
  if (!Number.isNaN(seconds)) return seconds > 1e9 ? seconds * 1000 - nowMs : seconds * 1000;
  return parseDuration(text);
}
