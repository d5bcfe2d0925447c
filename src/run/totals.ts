import { addUsage } from "../models/limits/usage.js";
import { noCounts } from "./result.js";
import type { Counts, Result } from "./types.js";

/** The last run's verdict, with the counts of all the runs. */
export interface Totals extends Result {
  calls: number;
  runIds: string[];
}

const COUNTS = Object.keys(noCounts()) as (keyof Counts)[];

export function addUp(before: Totals | undefined, last: Result): Totals {
  if (!before) return { ...last, calls: 1, runIds: [last.runId] };
  return {
    ...last,
    ...Object.fromEntries(COUNTS.map((name) => [name, before[name] + last[name]])),
    usage: addUsage(before.usage, last.usage),
    durationMs: before.durationMs + last.durationMs,
    warnings: [...new Set([...before.warnings, ...last.warnings])],
    calls: before.calls + 1,
    runIds: [...before.runIds, last.runId],
  };
}
