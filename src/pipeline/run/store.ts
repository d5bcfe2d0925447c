import { randomToken } from "../../base/clock.js";
import { formerRules, lookupSignatures, withLookupsDefined } from "../../extract/plan/definition.js";
import { learningFromTargets } from "../../extract/plan/learning.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import { stateLostAt } from "../learning/lost-state.js";
import { type Begun, begin } from "../state/begin.js";
import { Failures } from "../state/failure-table.js";
import { FileCopies } from "../state/file-copies.js";
import type { Metadata } from "../state/metadata.js";
import { type MetadataRows, MetadataStore, resetRequest } from "../state/metadata-store.js";
import { Reviews } from "../state/reviews.js";
import { InstanceRows } from "../state/rows.js";
import type { Store } from "../state/store.js";
import { StateTables } from "../state/tables.js";

/** Stores a requested reset, takes the lease and stores the generation. Throws `Stopped` if the lease is held. */
export async function leaseStore(call: Call, pipeline: Pipeline): Promise<Store> {
  const cdf = call.cdf();
  const { tables, metadataStore } = metadataStoreFor(call, pipeline);
  let stored = await metadataStore.read(cdf);
  if (call.payload.resetState) stored = await metadataStore.requestReset(cdf, stored, call.payload.clearHistory);
  metadataStore.checkLease(cdf, stored.metadata);

  const lostAt = stored.metadata ? undefined : await stateLostAt(call, pipeline, tables);
  const { metadata, notes, warnings } = beginFrom(stored, call, pipeline, lostAt);
  // Once the lease may be stored, only the end of the run stops us from learning whether it is ours to release.
  await metadataStore.acquire(call.cdf("committing"), metadata, call.budget.endMs - call.clock.now());
  for (const note of notes) call.log.info(note);
  for (const warning of warnings) call.log.warn(warning);
  pipeline.plan.related.files.copies = new FileCopies(tables, "write");
  const failures = new Failures(tables, metadata.failure_bookmark);
  return { tables, metadataStore, metadata, failures, ...rowsAndReviews(tables, metadata) };
}

/** The state that the next run would start from. Nothing is written. */
export async function viewStore(call: Call, pipeline: Pipeline): Promise<Store & { stored: MetadataRows }> {
  const cdf = call.cdf();
  const { tables, metadataStore } = metadataStoreFor(call, pipeline);
  const [stored, failures] = await Promise.all([metadataStore.read(cdf), new Failures(tables).loadAll(cdf)]);
  const { resetState, clearHistory } = call.payload;
  const reset = resetState ? resetRequest(stored, clearHistory, call.runId, cdf.serverNow()) : stored.reset;
  const lostAt = stored.metadata || !pipeline.plan.labelled ? undefined : await stateLostAt(call, pipeline, tables);
  const { metadata } = beginFrom({ ...stored, reset }, call, pipeline, lostAt);
  pipeline.plan.related.files.copies = new FileCopies(tables, "read");
  return { tables, metadataStore, stored, metadata, failures, ...rowsAndReviews(tables, metadata) };
}

function rowsAndReviews(tables: StateTables, metadata: Metadata): Pick<Store, "rows" | "reviews"> {
  return { rows: new InstanceRows(tables, metadata), reviews: new Reviews(tables, metadata) };
}

export function metadataStoreFor(
  call: Call,
  { config }: Pick<Pipeline, "config">,
): { tables: StateTables; metadataStore: MetadataStore } {
  const tables = new StateTables(config.stateStore, call.log);
  return { tables, metadataStore: new MetadataStore(tables, call.pipelineId, call.runId) };
}

function beginFrom(
  { metadata, reset }: MetadataRows,
  call: Call,
  { config, plan, model }: Pipeline,
  lostAt?: string,
): Begun {
  const firstLookups = { ...lookupSignatures(plan.rules), ...metadata?.first_lookups };
  return begin(metadata, reset, {
    pipeline: call.pipelineId,
    store: config.stateStore,
    scope: plan.scope,
    rules: withLookupsDefined(plan.rules, firstLookups),
    formerRules: withLookupsDefined(formerRules(plan, model.name), firstLookups),
    firstLookups,
    lostAt,
    learnsFromTargets: learningFromTargets(plan.rules).length > 0,
    hasProvenance: plan.provenanceProperty !== undefined,
    newGeneration: randomToken(call.clock),
    nowMs: call.cdf().serverNow(),
  });
}
