import { isoTime } from "../../base/clock.js";
import type { Config } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import type { Rule } from "../../extract/merge/types.js";
import {
  emptyMetadata,
  FORMAT_VERSION,
  isResetPending,
  type Metadata,
  migratedDefinition,
  type ResetRequest,
  untracedBefore,
  withPosition,
} from "./metadata.js";

const CLOCK_TOLERANCE_MS = 60_000;
const HISTORY_KEPT =
  "The state was reset, but its history is kept: nothing else tells the extractor's values from the labels in learnFrom. " +
  "To clear it, first set extraction.provenanceProperty and let a run finish.";

export interface Beginning {
  pipeline: string;
  store: Config["stateStore"];
  scope: string;
  rules: Rule[];
  formerRules: Rule[];
  firstLookups: Record<string, string>;
  learnsFromTargets: boolean;
  hasProvenance: boolean;
  /** Set where a new table is begun, and nothing tells which values the extractor wrote before. */
  lostAt?: string;
  /** The id to use if a new generation starts. */
  newGeneration: string;
  nowMs: number;
}

export interface Begun {
  metadata: Metadata;
  notes: string[];
  warnings: string[];
}

/** Decides what a run starts from: the stored cursor, a rescan, or a new generation. */
export function begin(stored: Metadata | undefined, reset: ResetRequest | undefined, call: Beginning): Begun {
  const known = {
    ...(stored ?? emptyMetadata()),
    has_full_provenance: hasFullProvenance(stored, call) || undefined,
    migrated_definitions: stored ? migratedDefinitions(stored, call) : {},
  };
  const changed = call.rules
    .filter(
      ({ name, definition }) =>
        migratedDefinition(known, lookUp(known.definition_signatures, name) ?? definition) !== definition,
    )
    .map(({ name }) => name);
  const begun = startingPoint(known, reset, changed, call);
  const learns = call.rules.some(({ learning }) => learning);
  const metadata = {
    ...begun.metadata,
    format_version: FORMAT_VERSION,
    has_training: learns || (stored ? stored.has_training : false),
    // A lease that is still there is that of a run that was killed.
    unchecked_since: known.unchecked_since ?? (known.lease ? (known.last_run_time ?? isoTime(0)) : undefined),
    state_lost_at: call.lostAt ?? known.state_lost_at,
    pipeline: call.pipeline,
    config_version: call.store.configVersion ?? known.config_version,
    scope_signature: call.scope,
    definition_signatures: Object.fromEntries(call.rules.map(({ name, definition }) => [name, definition])),
    first_lookups: Object.keys(call.firstLookups).length > 0 ? call.firstLookups : undefined,
  };
  return { notes: [], warnings: [], ...begun, metadata };
}

/** A signature that is in use again, as after a return to the former model, stands for itself. */
function migratedDefinitions(stored: Metadata, { rules, formerRules }: Beginning): Record<string, string> {
  const current = rules.map(({ definition }) => definition);
  const pairs = stored.migrated_definitions
    ? Object.entries(stored.migrated_definitions)
    : formerRules.map(({ definition }, index) => [definition, current[index] ?? definition] as const);
  return Object.fromEntries(pairs.filter(([former]) => !current.includes(former)));
}

/** A provenance that is added later is full once the whole view has been read with it. */
function hasFullProvenance(stored: Metadata | undefined, { hasProvenance, scope }: Beginning): boolean {
  if (!hasProvenance || !stored) return hasProvenance;
  return stored.has_full_provenance || (stored.scope_signature === scope && stored.last_full_run_complete !== null);
}

/** Only the rows tell the extractor's values from the labels, so they must not be cleared. */
function needsHistory(known: Metadata, call: Beginning): boolean {
  return call.learnsFromTargets && !known.has_full_provenance;
}

function startingPoint(
  known: Metadata,
  reset: ResetRequest | undefined,
  changed: string[],
  call: Beginning,
): Partial<Begun> & { metadata: Metadata } {
  const reason = resetReason(known, reset, call.store);
  if (reason) {
    const metadata = {
      ...newGeneration(known, reset, call),
      epoch_start: null,
      reset_time: isoTime(call.nowMs),
      reset_reason: reason,
    };
    const warnings =
      needsHistory(known, call) && metadata.consumed_clear_id !== known.consumed_clear_id ? [HISTORY_KEPT] : [];
    return { metadata, notes: [`Starting over (${reason}).`], warnings };
  }
  if (known.format_version === null || known.generation === null) {
    // The Python module's cursor is a note of the time, and says nothing about what is finished.
    const notes = known.epoch_start ? ["Taking over the Python module's state: the whole view is read once."] : [];
    return { metadata: newGeneration(known, undefined, call), notes };
  }
  const what = `The prompt, model, description, type or lookup of ${changed.join(", ")} changed`;
  if (changed.length > 0 && call.store.onDefinitionChange === "reextract") {
    return { metadata: rescanning(known, call.nowMs), notes: [`${what}: asking again.`] };
  }
  const advice = "Existing answers stay. To ask again, set stateStore.onDefinitionChange to reextract, or reset.";
  const warnings = changed.length > 0 ? [`${what}. ${advice}`] : [];
  if (Date.parse(known.last_processed_cursor ?? "") > call.nowMs + CLOCK_TOLERANCE_MS) {
    const warning = "The stored cursor is in the future, so the view is read again for what has no answer.";
    return { metadata: rescanning(known, call.nowMs), warnings: [...warnings, warning] };
  }
  if (known.scope_signature === call.scope) return { metadata: known, warnings };
  return {
    metadata: rescanning(known, call.nowMs),
    warnings,
    notes: ["The config's scope changed: reading the view again for what has no answer."],
  };
}

function resetReason(
  known: Metadata,
  reset: ResetRequest | undefined,
  store: Config["stateStore"],
): string | undefined {
  if (isResetPending(known, reset)) return "force_reset";
  const [was, is] = [known.config_version, store.configVersion];
  if (store.resetOnVersionChange && was && is && was !== is) return `config_version_change:${was}->${is}`;
  return store.forceRerun && known.last_full_run_complete ? "force_rerun" : undefined;
}

export function rescanning(metadata: Metadata, nowMs: number): Metadata {
  return { ...withPosition(metadata, {}), last_full_run_start: isoTime(nowMs), last_full_run_complete: null };
}

function newGeneration(known: Metadata, reset: ResetRequest | undefined, call: Beginning): Metadata {
  // Strictly after the last generation, whatever the hosts' clocks say, as rows are told apart by this time.
  const earliestMs = known.generation_start ? Date.parse(known.generation_start) + 1 : 0;
  const clear = reset?.clear?.id === known.consumed_clear_id ? undefined : reset?.clear;
  const clearedMs = clear ? Math.max(earliestMs, Date.parse(clear.time)) : 0;
  return {
    ...rescanning(known, call.nowMs),
    generation: call.newGeneration,
    generation_start: isoTime(Math.max(call.nowMs, earliestMs, clearedMs)),
    consumed_reset_id: reset?.id ?? known.consumed_reset_id,
    consumed_clear_id: clear?.id ?? known.consumed_clear_id,
    ...(clear &&
      !needsHistory(known, call) && {
        history_cleared_at: isoTime(clearedMs),
        untraced_before: known.has_full_provenance ? untracedBefore(known, true) : isoTime(clearedMs),
        has_rows_to_purge: true,
        row_estimate: 0,
      }),
  };
}
