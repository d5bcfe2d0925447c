import * as z from "zod";
import { isoTime } from "../../base/clock.js";
import { parseNodeName } from "../../cdf/ids.js";
import { time } from "../../extract/merge/property-state.js";
import type { Snapshot } from "../../extract/merge/types.js";
import { hasFile } from "../../extract/related/relation.js";
import type { FailureCause, Fault } from "../../extract/values/types.js";
import { idOf } from "./rows.js";
import { isKeyOf } from "./tables.js";

const failureSchema = z.object({
  source_text_hash: z.string(),
  generation: z.string(),
  /** By property name. */
  properties: z.record(z.string(), z.object({ cause: z.string() as z.ZodType<FailureCause>, message: z.string() })),
  /** Only attempts that failed because of the record, not of an outage. */
  attempts: z.number(),
  /** The attempts that `retryFailed` reset. */
  revived_after: z.number().optional(),
  parked: z.boolean(),
  /** Null once parked. */
  next_attempt_time: time.nullable().default(null),
  first_failure_time: time,
  last_failure_time: time,
  run_id: z.string(),
});

export type FailureRow = z.output<typeof failureSchema> & { instance_space: string; instance_external_id: string };

/** Stands in for a damaged row. Being of no generation it is due, and the attempt replaces or removes it. */
const UNREADABLE: z.output<typeof failureSchema> = {
  ...{
    source_text_hash: "",
    generation: "unreadable",
    properties: {},
    attempts: 0,
    parked: false,
    next_attempt_time: null,
  },
  ...{ first_failure_time: isoTime(0), last_failure_time: isoTime(0), run_id: "" },
};

/** Undefined for a row that names no node that could exist. */
export function decodeFailure(key: string, columns: FailureRow): FailureRow | undefined {
  const { space, externalId } = (key.includes(":") && parseNodeName(key)) || idOf(columns);
  if (!isKeyOf(key, { space, externalId })) return undefined;
  return {
    instance_space: space,
    instance_external_id: externalId,
    ...(failureSchema.safeParse(columns).data ?? UNREADABLE),
  };
}

export interface RecordAttempt {
  generation: string;
  runId: string;
  nowMs: number;
  maxAttempts: number;
}

const FIRST_INTERVAL_MS = 15 * 60_000;
const LONGEST_INTERVAL_MS = 24 * 3_600_000;
const LONGEST_MESSAGE = 1000;
const NOT_KEPT = "The message is not kept, as it may quote an attached file, or a text that has changed or is gone.";
/** Only these causes come with nothing from the record or the answer. */
const QUOTE_NOTHING: FailureCause[] = [
  "model_timeout",
  "truncated",
  "too_long",
  "no_file_text",
  "write_conflict",
  "damaged_state",
];

/** The next run, then 15 minutes, 1 hour, 4 hours, 16 hours, and from there a day. */
function intervalMs(attempts: number): number {
  return attempts <= 1 ? 0 : Math.min(FIRST_INTERVAL_MS * 4 ** (attempts - 2), LONGEST_INTERVAL_MS);
}

/** A new text or a reset gives a record a fresh start. */
export function stillApplies(failure: FailureRow, snapshot: Snapshot, generation: string): boolean {
  return failure.source_text_hash === snapshot.textHash && failure.generation === generation;
}

const mayQuote = ({ cause, message }: Fault): boolean => message !== NOT_KEPT && !QUOTE_NOTHING.includes(cause);

export function hasMessages({ properties }: FailureRow): boolean {
  return Object.values(properties).some(mayQuote);
}

export function withoutMessages(failure: FailureRow): FailureRow {
  const faults = Object.entries(failure.properties).map(([name, fault]) => [
    name,
    mayQuote(fault) ? { ...fault, message: NOT_KEPT } : fault,
  ]);
  return { ...failure, properties: Object.fromEntries(faults) };
}

export function timesBlamed({ attempts, revived_after = 0 }: FailureRow): number {
  return attempts + revived_after;
}

/** From when on the failure is due. Undefined while it is parked. */
export function dueTimeMs(failure: FailureRow, generation: string): number | undefined {
  if (failure.generation !== generation) return 0;
  if (failure.parked) return undefined;
  return failure.attempts <= 1 ? 0 : Date.parse(failure.next_attempt_time ?? "") || 0;
}

export function isDue(failure: FailureRow, { generation, runId, nowMs }: RecordAttempt): boolean {
  const dueMs = dueTimeMs(failure, generation);
  return dueMs !== undefined && dueMs <= nowMs && failure.run_id !== runId;
}

export function failedAgain(
  earlier: FailureRow | undefined,
  snapshot: Snapshot,
  faults: Record<string, Fault>,
  counts: boolean,
  { generation, runId, nowMs, maxAttempts }: RecordAttempt,
): FailureRow {
  const attempts = (earlier?.attempts ?? 0) + (counts ? 1 : 0);
  const parked = attempts >= maxAttempts;
  const shortened = Object.entries(faults).map(([name, { cause, message }]) => [
    name,
    { cause, message: [...message.slice(0, 2 * LONGEST_MESSAGE)].slice(0, LONGEST_MESSAGE).join("") },
  ]);
  const failure = {
    instance_space: snapshot.id.space,
    instance_external_id: snapshot.id.externalId,
    source_text_hash: snapshot.textHash,
    generation,
    properties: Object.fromEntries(shortened),
    attempts,
    parked,
    next_attempt_time: parked ? null : isoTime(nowMs + intervalMs(attempts)),
    first_failure_time: earlier?.first_failure_time ?? isoTime(nowMs),
    last_failure_time: isoTime(nowMs),
    run_id: runId,
  };
  return hasFile(snapshot) ? withoutMessages(failure) : failure;
}
