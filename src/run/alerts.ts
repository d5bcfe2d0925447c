import type { Config } from "../base/config/schema.js";
import type { Counts } from "./types.js";

export interface Observed extends Counts {
  answered: number;
  /** Of the oldest change that the run left undone. */
  backlogAgeMs: number;
}

const percent = (share: number): string => `${Math.round(share * 1000) / 10}%`;

/** A sentence for each threshold that the run passed. */
export function alertsOf(
  { maxFailedShare, maxEmptyShare, maxBacklogAgeMinutes }: Config["alerts"],
  seen: Observed,
  failuresPlace = "ai-extractor failures",
): string[] {
  const alerts: string[] = [];
  const failedShare = seen.failed / seen.processed;
  if (maxFailedShare !== undefined && failedShare > maxFailedShare) {
    alerts.push(
      `${percent(failedShare)} of the records failed, over alerts.maxFailedShare (${percent(maxFailedShare)}): see ${failuresPlace}.`,
    );
  }
  const emptyShare = seen.empty / seen.answered;
  if (maxEmptyShare !== undefined && emptyShare > maxEmptyShare) {
    alerts.push(
      `${percent(emptyShare)} of the answers were empty, over alerts.maxEmptyShare (${percent(maxEmptyShare)}): check the texts and the descriptions.`,
    );
  }
  const ageMinutes = seen.backlogAgeMs / 60_000;
  if (maxBacklogAgeMinutes !== undefined && ageMinutes > maxBacklogAgeMinutes) {
    alerts.push(
      `The oldest waiting change is ${Math.round(ageMinutes)} minutes old, over alerts.maxBacklogAgeMinutes (${maxBacklogAgeMinutes}): ` +
        "run it more often, or raise the concurrency or the spending caps.",
    );
  }
  return alerts;
}
