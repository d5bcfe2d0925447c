import { ExtractorError } from "../../../base/errors.js";
import type { Call } from "../../../run/call.js";
import type { Pipeline } from "../../../run/pipeline.js";
import { contextOf } from "../../run/context.js";
import { metadataStoreFor, viewStore } from "../../run/store.js";
import { emptyMetadata, FORMAT_VERSION, type Metadata } from "../../state/metadata.js";
import { InstanceRows } from "../../state/rows.js";
import type { Store } from "../../state/store.js";
import type { StateTables } from "../../state/tables.js";
import {
  comingReset,
  type PipelineState,
  STORE_IS_OFF,
  strictPipeline,
  type Views,
  viewsOf,
} from "../pipeline-state.js";
import type { StateLocation } from "../states.js";
import { NarrowedScope, type ScopeOptions } from "./scope.js";

/** Short, and renewed as the work goes on, so that a killed command does not keep runs out for long. */
const LEASE_MS = 5 * 60_000;

export interface StateEditRequest extends ScopeOptions, StateLocation {
  dryRun?: boolean;
  /** Instance rows looked at so far, and about how many there are. */
  onProgress?: (done: number, total: number) => void;
}

/** What a command that changes instance rows works with. The store is as stored, not as the next run would make it. */
export interface StateEdit extends Omit<PipelineState, "store"> {
  call: Call;
  views: Views;
  store: Store;
  scope: NarrowedScope;
  /** Why the next run starts over anyway, if it does. */
  pendingReset: string | null;
  /** Extends the lease before each page of work. Throws `Stopped` if it was lost, or on Ctrl-C. */
  renew(change?: (metadata: Metadata) => Metadata): Promise<void>;
}

/** Runs `work` under the lease. A dry run takes none. Unlike a run, it leaves a pending reset pending. */
export async function editState<T>(
  call: Call,
  request: StateEditRequest,
  work: (given: StateEdit) => Promise<T>,
): Promise<T> {
  const pipeline = await strictPipeline(call);
  const { tables, metadataStore } = metadataStoreFor(call, pipeline);
  if (!tables.isOn) throw new ExtractorError(STORE_IS_OFF);
  checkLocation(call, pipeline, request);
  const views = await viewsOf(call, pipeline.config);
  const scope = new NarrowedScope(call, pipeline.plan, views, request);
  const metadata = await ourMetadata(call, tables, (await metadataStore.read(call.cdf())).metadata);
  const begin = async (renew: StateEdit["renew"]): Promise<T> => {
    const next = await viewStore(call, pipeline);
    const store = { ...next, metadata, rows: new InstanceRows(tables, metadata) };
    await scope.checkProperties(store.rows);
    const context = contextOf(call, pipeline, store);
    return work({ call, pipeline, views, store, context, scope, pendingReset: comingReset(next), renew });
  };
  if (request.dryRun) return begin(async () => {});
  metadataStore.checkLease(call.cdf(), metadata);
  try {
    await metadataStore.acquire(call.cdf("committing"), metadata, LEASE_MS);
    return await begin(async (change) => {
      call.budget.asking.signal.throwIfAborted();
      await metadataStore.renew(call.cdf("committing"), LEASE_MS, change);
    });
  } finally {
    await tables.wanted("release the lease, which ends by itself", call.cdf("closing"), (cdf) =>
      metadataStore.release(cdf),
    );
  }
}

function checkLocation(call: Call, { config }: Pipeline, location: StateLocation): void {
  const { rawDatabase, rawTable } = config.stateStore;
  if ((location.database ?? rawDatabase) === rawDatabase && (location.table ?? rawTable) === rawTable) return;
  throw new ExtractorError(
    `Narrowing needs the config of the table's pipeline, and ${call.pipelineId} keeps its state in ` +
      `${rawDatabase}/${rawTable}. Name the owner with --pipeline; "state list" shows it.`,
  );
}

/** Instance rows outlive a deleted `_metadata`, and can still be undone. */
async function ourMetadata(call: Call, tables: StateTables, stored: Metadata | undefined): Promise<Metadata> {
  if (stored?.format_version) return stored;
  const blank = { ...emptyMetadata(), format_version: FORMAT_VERSION, pipeline: call.pipelineId };
  if (!stored) for await (const rows of new InstanceRows(tables, blank).all(call.cdf())) if (rows.length) return blank;
  const finding = stored ? "holds only the Python module's state" : "holds no state";
  throw new ExtractorError(
    `${tables.table().name} ${finding}, so there is nothing to undo or to narrow. Check --pipeline and --config.`,
  );
}
