import type { Clock } from "./clock.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 16_000;
const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** The wait after the nth failed attempt: exponential, with half of it as jitter. */
export function backoffMs(attempt: number, clock: Clock): number {
  const ceiling = Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS);
  return Math.round(ceiling * (0.5 + clock.random() / 2));
}

/** The wait that a server asked for. Zero, negative and unreadable values count as none. */
export function retryAfterMs(headers: Record<string, string>, nowMs: number): number | undefined {
  const retryAfter = headers["retry-after"] ?? "";
  const asSeconds = Number(retryAfter);
  const candidates = [
    Number(headers["retry-after-ms"]),
    Number.isNaN(asSeconds) ? Date.parse(retryAfter) - nowMs : asSeconds * 1000,
  ];
  return candidates.find((waitMs) => waitMs > 0);
}

/** The milliseconds in a duration such as `6m0s`, or 0. */
export function parseDuration(text: string): number {
  if (!/^([\d.]+(ms|s|m|h))+$/.test(text)) return 0;
  const parts = [...text.matchAll(/([\d.]+)(ms|s|m|h)/g)];
  return parts.reduce((sum, [, amount, unit = ""]) => sum + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
