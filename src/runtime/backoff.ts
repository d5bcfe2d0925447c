import type { Clock } from "./clock.js";

const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 16_000;

/** The wait after the nth failed attempt: doubling, with half of it left to chance. */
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
