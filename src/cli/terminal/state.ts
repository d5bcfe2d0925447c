import type { Retry } from "../../operate/failures.js";
import type { Lease } from "../../operate/status.js";
import { counted, formatNumber } from "./format.js";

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
  const next = { due: "next call", waiting: formatTime(nextAttemptTime), parked: "parked" }[state];
  return `${next} (after ${counted(attempts, "attempt")})`;
}

/** The line under a list that was cut, if it was. */
export function moreThanShown(total: number, limit: number): string[] {
  return total > limit ? [`… and ${formatNumber(total - limit)} more. Raise --limit, or use --json for all.`] : [];
}

export function describeComingReset(reason: string | null): string[] {
  return reason ? [`The next call starts over (${reason}), and asks about everything that the write modes allow.`] : [];
}
