import type { Json } from "../../base/json.js";
import { ANY_CONFIDENCE } from "../../learn/calibration/audits.js";
import type { Retry } from "../../pipeline/operate/failures.js";
import type { Lease } from "../../pipeline/operate/status.js";
import type { LearningSummary } from "../../run/types.js";

export function formatNumber(value: number): string {
  return value.toLocaleString("en-US");
}

/** Such as "1 record" or "1,200 records". */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${formatNumber(count)} ${count === 1 ? one : many}`;
}

/** Such as "93%". Only all and none are rounded to 100% and 0%. */
export function formatShare(share: number | null | undefined): string {
  if (share === null || share === undefined) return "-";
  const percent = Math.round(share * 100);
  if (percent === 100 && share < 1) return ">99%";
  return percent === 0 && share > 0 ? "<1%" : `${percent}%`;
}

export function formatDuration(durationMs: number): string {
  const seconds = Math.round(durationMs / 1000);
  const minutes = Math.round(seconds / 60);
  if (seconds < 100) return `${seconds} s`;
  if (minutes < 100) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h ${minutes % 60} min` : `${Math.round(minutes / 1440)} days`;
}

/** A property's value for a table's cell. */
export function formatValue(value: Json | undefined): string {
  if (value === undefined || value === null || value === "") return "-";
  if (Array.isArray(value)) return value.map(formatValue).join(", ") || "-";
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** In UTC, to the second. It can be pasted into `undo --since`. */
export function formatTime(time: string | null | undefined): string {
  const epochMs = Date.parse(time ?? "");
  return Number.isNaN(epochMs) ? "-" : new Date(epochMs).toISOString().replace(/\.\d+Z$/, "Z");
}

export function describeLease(lease: Lease | null): string {
  if (!lease) return "free";
  if (lease.isHeld) return `held by run ${lease.runId}, until ${formatTime(lease.until)} at the latest`;
  return `free (run ${lease.runId} ended without releasing it)`;
}

export function describeRetry({ state, attempts, nextAttemptTime }: Retry): string {
  const next = { due: "next run", waiting: formatTime(nextAttemptTime), parked: "parked" }[state];
  return `${next} (after ${counted(attempts, "attempt")})`;
}

export function describeComingReset(reason: string | null): string[] {
  return reason ? [`The next run starts over (${reason}), and asks about everything that the write modes allow.`] : [];
}

type ThresholdSummary = Partial<
  Pick<LearningSummary, "minAccuracy" | "threshold" | "checksNeeded" | "uncodedDiffers" | "accuracy">
>;

/** What it takes for a value to be written, or why none is. */
export function describeThreshold(summary: ThresholdSummary): string {
  const { minAccuracy, threshold, checksNeeded, uncodedDiffers, accuracy } = summary;
  if (!minAccuracy && checksNeeded) return `all is held until an audit has ${counted(checksNeeded, "more decision")}`;
  if (!minAccuracy) return "none: without minAccuracy, every value is written";
  const goal = `minAccuracy ${minAccuracy}`;
  if (threshold === ANY_CONFIDENCE) return `the audits support ${goal}, so every value is written`;
  if (typeof threshold === "number") return `${goal} takes a confidence of ${threshold} or more`;
  if (accuracy?.basis === "audit")
    return `all is held: the audits do not prove ${goal}${checksNeeded ? `, which takes about ${counted(checksNeeded, "more check")}` : ""}`;
  if (uncodedDiffers) return 'all is held: the uncoded records look different, so audit them with "review --audit 200"';
  return checksNeeded
    ? `all is held: ${goal} takes about ${counted(checksNeeded, "more coded record")}`
    : `all is held: not even the surest answers reach ${goal}`;
}
