import { nodeName } from "../../cdf/ids.js";
import type { FailureCause } from "../../extract/values/types.js";
import type { Call } from "../../run/call.js";
import { outdatedFailures } from "../clean-up/outdated.js";
import { type FailureRow, isDue, type RecordAttempt, withoutMessages } from "../state/failures.js";
import { idOf } from "../state/rows.js";
import { readPipelineState } from "./pipeline-state.js";

export interface Retry {
  /** `due`: the next run tries it. `parked`: not before its text changes, a reset or a retry. */
  state: "due" | "waiting" | "parked";
  attempts: number;
  /** Only while waiting. */
  nextAttemptTime: string | null;
  lastFailureTime: string;
  runId: string;
}

interface FailedProperty extends Retry {
  node: string;
  property: string;
  message: string;
}

export interface FailureList {
  isStoreOn: boolean;
  records: number;
  /** The commonest first, each with its newest failures first. */
  causes: { cause: FailureCause; failures: FailedProperty[] }[];
}

export async function listFailures(call: Call): Promise<FailureList> {
  const { store, context, pipeline } = await readPipelineState(call);
  const outdated = new Set(await outdatedFailures(call.cdf(), pipeline.plan, store.failures.list()));
  const rows = store.failures
    .list()
    .map((row) => (outdated.has(row) ? withoutMessages(row) : row))
    .sort((a, b) => b.last_failure_time.localeCompare(a.last_failure_time));
  return { isStoreOn: store.tables.isOn, records: rows.length, causes: byCause(rows, context.attempt()) };
}

export function retryOf(failure: FailureRow, attempt: RecordAttempt): Retry {
  const notDue = failure.parked ? "parked" : "waiting";
  const state = isDue(failure, attempt) ? "due" : notDue;
  return {
    state,
    attempts: failure.attempts,
    nextAttemptTime: state === "waiting" ? failure.next_attempt_time : null,
    lastFailureTime: failure.last_failure_time,
    runId: failure.run_id,
  };
}

function byCause(rows: FailureRow[], attempt: RecordAttempt): FailureList["causes"] {
  const groups = new Map<FailureCause, FailedProperty[]>();
  for (const row of rows) {
    for (const [property, { cause, message }] of Object.entries(row.properties)) {
      const group = groups.get(cause) ?? [];
      group.push({ node: nodeName(idOf(row)), property, message, ...retryOf(row, attempt) });
      groups.set(cause, group);
    }
  }
  const causes = [...groups].map(([cause, failures]) => ({ cause, failures }));
  return causes.sort((a, b) => b.failures.length - a.failures.length);
}
