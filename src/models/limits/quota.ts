import { isoTime } from "../../base/clock.js";
import { ExtractorError } from "../../base/errors.js";

/** A provider that asks for a longer wait is not pacing requests: a quota is spent. */
export const LONGEST_RATE_WAIT_MS = 15 * 60_000;

const PERIODS: [RegExp, string][] = [
  [/per.?day|daily|\b[RT]PD\b/i, "daily "],
  [/per.?hour|hourly/i, "hourly "],
  [/per.?month|monthly/i, "monthly "],
];

export function whenItResets(waitMs: number, nowMs: number): string {
  const minutes = Math.ceil(waitMs / 60_000);
  const wait = minutes < 120 ? `${minutes} min` : `${Math.round(minutes / 60)} h`;
  // A header may hold a number past any date.
  return minutes > 1e6 ? "" : `It resets at ${isoTime(nowMs + waitMs)}, in ${wait}.`;
}

/** `words` may quote a record, so they only choose among our own. */
export function spentQuota(words: string, waitMs: number, nowMs: number): ExtractorError {
  const period = PERIODS.find(([pattern]) => pattern.test(words))?.[1] ?? "";
  const unit = /token/i.test(words) ? " of tokens" : /requests.?per|^requests$/i.test(words) ? " of requests" : "";
  const sentences = [
    `The model's ${period}quota${unit} is spent.`,
    whenItResets(waitMs, nowMs),
    "Run again then, or raise the limit with the provider.",
  ];
  return new ExtractorError(sentences.filter(Boolean).join(" "), { code: "model_unavailable" });
}
