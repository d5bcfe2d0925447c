import { configSchema } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import { listNames } from "../../base/suggest.js";
import { listTables, RawTable } from "../../cdf/raw.js";
import type { Call } from "../../run/call.js";
import type { Metadata, ResetRequest } from "../state/metadata.js";
import { emptyMetadata, isResetPending, METADATA_KEY, parseMetadata } from "../state/metadata.js";
import { MetadataStore } from "../state/metadata-store.js";
import { isInstanceKey } from "../state/rows.js";
import { StateTables } from "../state/tables.js";
import { STORE_IS_OFF, strictConfig } from "./pipeline-state.js";
import { type Lease, leaseIn } from "./status.js";

const DEFAULT_DATABASE = configSchema.shape.stateStore.parse(undefined).rawDatabase;

/** With neither key, the table that the pipeline's config names. With only a database, the pipeline's table in it. */
export interface StateLocation {
  database?: string;
  table?: string;
}

export interface StateTable {
  database: string;
  table: string;
  /** The owner. The Python module names none. */
  pipeline: string | null;
  isPythonModule: boolean;
  lease: Lease | null;
  pendingReset: ResetRequest | null;
  metadata: Metadata;
}

export interface StateList {
  database: string;
  tables: StateTable[];
  unreadable: { table: string; message: string }[];
}

export interface StateInfo extends StateTable {
  rows: { nodes: number; failures: number; runs: number };
}

export async function listStates(call: Call, database?: string): Promise<StateList> {
  return statesIn(call, database ?? (await usualDatabase(call)));
}

export async function stateInfo(call: Call, place: StateLocation): Promise<StateInfo> {
  const state = await locate(call, place);
  const [nodes = 0, failures = 0, runs = 0] = await Promise.all(
    ["", "_failures", "_runs"].map((suffix) => countRows(call, new RawTable(state.database, state.table + suffix))),
  );
  return { ...state, rows: { nodes, failures, runs } };
}

/** Stores the request for the next run. It needs no lease, and a running run gives way to it. */
export async function requestReset(call: Call, place: StateLocation, clearHistory: boolean): Promise<StateTable> {
  const state = await locate(call, place);
  const metadataStore = metadataStoreAt(call, state, state.pipeline ?? call.pipelineId);
  const { reset } = await metadataStore.requestReset(call.cdf(), await metadataStore.read(call.cdf()), clearHistory);
  return { ...state, pendingReset: reset ?? null };
}

async function usualDatabase(call: Call): Promise<string> {
  try {
    return (await strictConfig(call)).stateStore.rawDatabase;
  } catch (error) {
    if (!(error instanceof ExtractorError) || !call.isConnected) throw error;
    call.log.warn(`Looking in ${DEFAULT_DATABASE}; name another database with --database. ${error.message}`);
    return DEFAULT_DATABASE;
  }
}

async function statesIn(call: Call, database: string): Promise<StateList> {
  const list: StateList = { database, tables: [], unreadable: [] };
  for (const table of (await listTables(call.cdf(), database)).sort()) {
    try {
      const state = await readState(call, { database, table });
      if (state) list.tables.push(state);
    } catch (error) {
      if (!(error instanceof ExtractorError)) throw error;
      list.unreadable.push({ table, message: error.message });
    }
  }
  return list;
}

async function locate(call: Call, { database, table }: StateLocation): Promise<StateTable> {
  if (table !== undefined) {
    const place = { database: database ?? (await usualDatabase(call)), table };
    const state = await readState(call, place);
    if (state) return state;
    throw new ExtractorError(`${place.database}/${table} holds no pipeline's state. "state list" shows those that do.`);
  }
  return database === undefined ? configuredState(call) : ownedState(call, database);
}

async function configuredState(call: Call): Promise<StateTable> {
  const { enabled, rawDatabase: database, rawTable: table } = (await strictConfig(call)).stateStore;
  if (!enabled) throw new ExtractorError(STORE_IS_OFF);
  const { metadata, reset } = await metadataStoreAt(call, { database, table }, call.pipelineId).read(call.cdf());
  const state = stateOf(call, { database, table }, metadata ?? emptyMetadata(), reset);
  return metadata ? state : { ...state, pipeline: call.pipelineId, isPythonModule: false };
}

async function ownedState(call: Call, database: string): Promise<StateTable> {
  const { tables } = await statesIn(call, database);
  const [state, ...others] = tables.filter(({ pipeline }) => pipeline === call.pipelineId);
  if (state && others.length === 0) return state;
  const known = listNames(tables.map(({ table, pipeline }) => `${table} (${pipeline ?? "the Python module"})`));
  throw new ExtractorError(
    `The database ${database} has ${state ? "several tables" : "no table"} of the pipeline ${call.pipelineId}. ` +
      (known ? `Choose with --pipeline or --table among: ${known}.` : "It holds no state at all: check its name."),
  );
}

/** Undefined for a table that is something else. */
async function readState(call: Call, place: Required<StateLocation>): Promise<StateTable | undefined> {
  const table = new RawTable(place.database, place.table);
  const columns = await table.get(call.cdf(), METADATA_KEY);
  if (!columns || !["format_version", "last_processed_cursor", "run_count"].some((name) => name in columns)) {
    return undefined;
  }
  const metadata = parseMetadata(columns, table.name);
  const { reset } = await metadataStoreAt(call, place, metadata.pipeline ?? call.pipelineId).read(call.cdf());
  return stateOf(call, place, metadata, reset);
}

function stateOf(call: Call, place: Required<StateLocation>, metadata: Metadata, reset?: ResetRequest): StateTable {
  return {
    ...place,
    pipeline: metadata.pipeline,
    isPythonModule: metadata.format_version === null,
    lease: leaseIn(metadata, call.cdf().serverNow()),
    pendingReset: isResetPending(metadata, reset) ? reset : null,
    metadata,
  };
}

function metadataStoreAt(call: Call, { database, table }: Required<StateLocation>, pipeline: string): MetadataStore {
  const store = { enabled: true, rawDatabase: database, rawTable: table, onUnavailable: "fail" } as const;
  return new MetadataStore(new StateTables(store, call.log), pipeline, call.runId);
}

async function countRows(call: Call, table: RawTable<object>): Promise<number> {
  let count = 0;
  // One short column is asked for, as only the keys matter.
  for await (const page of table.pages(call.cdf(), { columns: ["instance_space"] })) {
    count += page.filter(({ key }) => isInstanceKey(key)).length;
  }
  return count;
}
