import { codeOf, ExtractorError, Stopped } from "../base/errors.js";
import { noUsage } from "../models/limits/usage.js";
import type { Call } from "./call.js";
import type { Counts, Result } from "./types.js";

/** The outcome of a run. */
export interface CallOutcome
  extends Partial<Pick<Result, "usage" | "cursor" | "checks" | "preview" | "learning" | "isTeaching">> {
  /** Why it ended early, if it did. */
  stopCause?: unknown;
  counts?: Counts;
  /** What was done, as sentences. */
  summary?: string;
  /** Reasons to call it a failure, though it ran. */
  alerts?: string[];
}

export function noCounts(): Counts {
  return {
    processed: 0,
    updated: 0,
    skipped: 0,
    failed: 0,
    asked: 0,
    empty: 0,
    refilled: 0,
    learned: 0,
    held: 0,
    propertiesWritten: 0,
  };
}

export function resultOf(call: Call, outcome: CallOutcome): Result {
  const { stopCause, counts = noCounts(), summary, alerts = [], checks, preview, learning, isTeaching } = outcome;
  const isError = stopCause !== undefined && !(stopCause instanceof Stopped);
  const sentences = isError
    ? [explain(call, stopCause), summary]
    : [...alerts, summary, stopCause && `Stopped: ${stopCause.message}.`];
  const code = isError ? codeOf(stopCause) : alerts.length > 0 && "alert";
  return {
    status: code ? "failure" : "success",
    ...(code && { code }),
    message: call.log.scrub(sentences.filter(Boolean).join(" ")),
    runId: call.runId,
    stopReason: isError ? "error" : (stopCause?.reason ?? "caught_up"),
    retryable: stopCause instanceof ExtractorError && stopCause.retryable,
    ...counts,
    usage: { ...(outcome.usage ?? noUsage()) },
    cursor: outcome.cursor ?? null,
    durationMs: call.clock.now() - call.budget.startMs,
    warnings: [...call.log.warnings],
    ...(learning && { learning }),
    ...(isTeaching && { isTeaching }),
    ...(checks && { checks }),
    ...(preview && { preview }),
  };
}

/** An error that is not ours may quote anything, so its words go to the DEBUG log only. */
export function explain(call: Call, error: unknown): string {
  if (error instanceof ExtractorError || error instanceof Stopped) return error.message;
  call.log.debug(error instanceof Error ? String(error.stack) : String(error));
  const kind = error instanceof Error ? error.name : "error";
  return `An unexpected ${kind} ended the run. Repeat it with logLevel DEBUG to see where, and report it.`;
}

export function summarise(counts: Counts, failuresByCause: Map<string, number>): string {
  const causes = [...failuresByCause].map(([cause, count]) => `${count} ${cause}`).join(", ");
  const failed = `${counts.failed} failed${causes && ` (${causes})`}`;
  const learning = counts.learned + counts.held > 0 ? ` Learned ${counts.learned}, held ${counts.held}.` : "";
  return `Processed ${counts.processed}, updated ${counts.updated}, skipped ${counts.skipped}, ${failed}.${learning}`;
}
