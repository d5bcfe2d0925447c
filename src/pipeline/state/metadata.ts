import * as z from "zod";
import { isoTime } from "../../base/clock.js";
import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { SYNC_MODES } from "../../cdf/queries.js";
import type { Position } from "../changes/feed.js";

export const METADATA_KEY = "_metadata";
export const RESET_KEY = "_reset";
/** Its row says that people have stored decisions. */
export const REVIEWED_KEY = "_reviewed";
export const FORMAT_VERSION = 2;
/** Starts the keys of training's rows. No space's name starts with an underscore. */
export const LEARNING_KEY = "_learning";

// People edit this row in CDF's RAW explorer, so a column that cannot be read falls back to its empty value.
const text = z
  .union([z.string().min(1), z.number().transform(String)])
  .nullable()
  .catch(null);
const time = z
  .string()
  .refine((value) => !Number.isNaN(Date.parse(value)))
  .nullable()
  .catch(null);
const count = z.coerce.number().nonnegative().catch(0);

const ms = z.int().positive();

/** How much of the failures table a run may pass over. `written_ms` and `read_until_ms` are RAW's own times. */
const failureBookmark = z.object({
  generation: z.string(),
  row_count: count,
  /** Rows that were written later have not been read. */
  read_until_ms: ms,
  /** Of the rows up to then that are not parked: the oldest, and the first retry. */
  waiting: z.object({ written_ms: ms, due_ms: z.number() }).nullable(),
});

export type FailureBookmark = z.output<typeof failureBookmark>;

export const costsSchema = z.object({ input: count, cachedInput: count, output: count, isListPrice: z.boolean() });

const metadataSchema = z.looseObject({
  /** Null in the Python module's row. */
  format_version: z.coerce.number().positive().nullable().catch(null),
  pipeline: text,
  last_processed_cursor: time,
  sync_cursor: z
    .object({ cursor: z.string(), isBackfilled: z.boolean(), mode: z.enum(SYNC_MODES).optional() })
    .nullable()
    .catch(null),
  related_cursors: z
    .object({ cursors: z.record(z.string(), z.string()), timeMs: z.number() })
    .optional()
    .catch(undefined),
  config_version: text,
  run_count: count,
  total_processed: count,
  total_properties_extracted: count,
  last_run_time: time,
  last_full_run_start: time,
  last_full_run_complete: time,
  reset_time: time,
  reset_reason: text,
  generation: text,
  generation_start: time,
  scope_signature: text,
  /** The records that the config chose when a run last caught up. */
  population: text.optional(),
  definition_signatures: z.record(z.string(), z.string()).catch({}),
  /** Signatures in stored rows, with those that they are read as. It is set once, when older state is taken over. */
  migrated_definitions: z.record(z.string(), z.string()).optional().catch({}),
  /** Each link's lookup when it was first seen, which its definition's signature leaves out. */
  first_lookups: z.record(z.string(), z.string()).optional().catch(undefined),
  failure_bookmark: failureBookmark.optional().catch(undefined),
  /** What held values are judged by, and how far the rows have been gone through since that changed. */
  held_judgement: z
    .object({ signature: z.string().optional(), is_done: z.boolean(), cursor: z.string().optional() })
    .optional()
    .catch({ signature: "", is_done: false }),
  /** Runs have written since then, and ended before they looked for what people had decided meanwhile. */
  unchecked_since: time.optional(),
  /** The latest daily clean-up. It has a `step` while it is unfinished. */
  clean_up: z
    .object({
      started_at: z.iso.datetime(),
      step: z.int().nonnegative().optional(),
      cursor: z.string().optional(),
      has_no_quotes: z.boolean().optional(),
    })
    .optional()
    .catch(undefined),
  lease: z.object({ run_id: z.string(), until: z.string() }).nullable().catch(null),
  consumed_reset_id: text,
  consumed_clear_id: text,
  /** Instance rows of generations that began before this count as absent. */
  history_cleared_at: time,
  /** Values on older nodes may be ours and have no provenance. Where this is absent, any clearing counts. */
  untraced_before: time.optional(),
  /** When this table was begun, if the extractor had written to the view before and no provenance tells where. */
  state_lost_at: time.optional(),
  /** False once the table is known to have no rows of training. */
  has_training: z.boolean().optional().catch(undefined),
  /** The provenance property lists every value of ours, so the rows are not needed to tell them. */
  has_full_provenance: z.boolean().optional().catch(undefined),
  has_rows_to_purge: z.boolean().catch(false),
  /** About how many instance rows there are. */
  row_estimate: count,
  /** The Python module's epoch, until the next reset. */
  epoch_start: time,
  month_usage: z
    .object({
      month: z.string(),
      model_calls: count,
      tokens: count,
      cost: count.optional(),
      costs: costsSchema.optional().catch(undefined),
      cost_saved: count.optional(),
    })
    .nullable()
    .catch(null),
});

export type Metadata = z.output<typeof metadataSchema>;
export type MonthUsage = NonNullable<Metadata["month_usage"]>;

const request = z.object({ id: z.string(), time: time.transform((given) => given ?? isoTime(0)) });

/** The `_reset` row. It is never removed: `_metadata` records which request it has consumed. */
export const resetSchema = request.extend({
  /** The latest request to clear the history, which a later plain reset must not cancel. */
  clear: request.optional().catch(undefined),
});

export type ResetRequest = z.output<typeof resetSchema>;

export function parseMetadata(columns: object, table: string): Metadata {
  const metadata = metadataSchema.parse(columns);
  if ((metadata.format_version ?? 0) > FORMAT_VERSION) {
    throw new ExtractorError(
      `The state in ${table} has format ${metadata.format_version}, and this release reads up to ${FORMAT_VERSION}. ` +
        "Upgrade the extractor, or name another stateStore.rawTable.",
      { code: "state_unavailable" },
    );
  }
  return metadata;
}

export function emptyMetadata(): Metadata {
  return metadataSchema.parse({});
}

export function positionIn(metadata: Metadata): Position {
  const cursor = metadata.last_processed_cursor;
  return {
    timeMs: cursor ? Date.parse(cursor) : undefined,
    sync: metadata.sync_cursor ?? undefined,
    related: metadata.related_cursors,
  };
}

export function withPosition(metadata: Metadata, { timeMs, sync, related }: Position): Metadata {
  return {
    ...metadata,
    last_processed_cursor: timeMs ? isoTime(timeMs) : null,
    sync_cursor: sync ?? null,
    related_cursors: related,
  };
}

/** Values on nodes that were created before this time may be ours, with nothing left to tell. */
export function untracedBefore(metadata: Metadata, hasProvenance: boolean): string | null {
  const { untraced_before, history_cleared_at, state_lost_at } = metadata;
  const clearedAt = hasProvenance && untraced_before !== undefined ? untraced_before : history_cleared_at;
  return clearedAt ?? state_lost_at ?? null;
}

export function isResetPending(metadata: Metadata | undefined, reset: ResetRequest | undefined): reset is ResetRequest {
  return reset !== undefined && reset.id !== metadata?.consumed_reset_id;
}

export function spentInMonth(metadata: Metadata, nowMs: number): MonthUsage {
  const month = isoTime(nowMs).slice(0, 7);
  return metadata.month_usage?.month === month ? metadata.month_usage : { month, model_calls: 0, tokens: 0 };
}

export function migratedDefinition({ migrated_definitions }: Metadata, signature: string): string {
  return lookUp(migrated_definitions, signature) ?? signature;
}
