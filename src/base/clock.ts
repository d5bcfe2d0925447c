/** Time and randomness, passed in so that tests can control both. */
export interface Clock {
  /** Epoch milliseconds. */
  now(): number;
  /** Calls back once after `delayMs`. The returned function cancels the timer. */
  after(delayMs: number, callback: () => void): () => void;
  /** Uniform in [0, 1). */
  random(): number;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => Date.now(),
  after(delayMs, callback) {
    const timer = setTimeout(callback, Math.min(Math.max(delayMs, 0), LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
  random: () => Math.random(),
};

export function isoTime(epochMs: number): string {
  return new Date(epochMs).toISOString();
}

export function randomToken(clock: Clock): string {
  return Array.from({ length: 10 }, () => Math.floor(clock.random() * 36).toString(36)).join("");
}
