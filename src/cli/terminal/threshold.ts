import { ANY_CONFIDENCE } from "../../learn/calibration/audits.js";
import type { LearningSummary } from "../../run/types.js";
import { counted } from "./format.js";

export type ThresholdSummary = Partial<Pick<LearningSummary, "minAccuracy" | "threshold" | "checksNeeded">>;

/** What it takes for a value to be written, or why none is. */
export function describeThreshold({ minAccuracy, threshold, checksNeeded }: ThresholdSummary): string {
  if (!minAccuracy) return "none: without minAccuracy, every value is written";
  const goal = `minAccuracy ${minAccuracy}`;
  if (threshold === ANY_CONFIDENCE) return `the audits support ${goal}, so every value is written`;
  if (typeof threshold === "number") return `${goal} takes a confidence of ${threshold} or more`;
  return checksNeeded
    ? `all is held: ${goal} takes about ${counted(checksNeeded, "more coded record")}`
    : `all is held: not even the surest answers reach ${goal}`;
}
