import * as z from "zod";
import { readCursor, writeCursor } from "../cursors.js";
import { refuse } from "../errors.js";
import { type ApiCall, Routes } from "../route.js";
import { operandFor } from "./properties.js";
import { readSets, setsRequest } from "./read.js";
import { NodeScan, type SortPosition, sortSchema } from "./scan.js";
import { type InstanceType, lastChange, type StoredNode } from "./store.js";

const CURSOR_LIFETIME_MS = 3 * 24 * 3_600_000;
const CURSOR_LENGTH = 832;

// Clients send `direction` and `chainTo` by default. They mean nothing without `from`, which a sync here does not take.
const unchained = z
  .strictObject({ filter: z.unknown().optional(), direction: z.string().optional(), chainTo: z.string().optional() })
  .optional();

const syncSet = z
  .strictObject({
    nodes: unchained,
    edges: unchained,
    limit: z.int().min(1).max(2000).default(100),
    mode: z.enum(["onePhase", "twoPhase", "noBackfill"]).default("onePhase"),
    backfillSort: sortSchema,
    skipAlreadyDeleted: z.boolean().default(true),
  })
  .refine((set) => !set.nodes !== !set.edges, "must hold either nodes or edges");

const syncRequest = setsRequest.extend({
  with: z.record(z.string(), syncSet),
  allowExpiredCursorsAndAcceptMissedDeletes: z.boolean().default(false),
});

type SyncSet = z.infer<typeof syncSet>;

const kindOf = ({ edges }: SyncSet): InstanceType => (edges ? "edge" : "node");
const filterOf = ({ nodes, edges }: SyncSet): unknown => (nodes ?? edges)?.filter;

interface SyncState {
  /** The last change before the first request. */
  startedAt: number;
  /** The last change delivered or passed over. */
  change: number;
  /** Present while the first of two phases lasts. */
  backfill?: { after?: SortPosition };
}

export const syncRoutes = new Routes();

syncRoutes.post("/models/instances/sync", (call) => {
  const request = call.body(syncRequest);
  return readSets(
    call,
    request,
    (set, cursor) => {
      checkBackfill(call, set);
      const query = ["sync", filterOf(set), set.backfillSort];
      const anyQuery = call.quirks.syncCursorWithChangedFilter === "continues";
      const given = cursor && readCursor<{ progress: SyncState; issuedAt: number }>(cursor, query, { anyQuery });
      if (
        given &&
        call.now - given.issuedAt > CURSOR_LIFETIME_MS &&
        !request.allowExpiredCursorsAndAcceptMissedDeletes
      ) {
        refuse("Cursor has expired. Sync again without it, or set allowExpiredCursorsAndAcceptMissedDeletes.");
      }
      const { nodes, progress } = advance(call, set, given ? given.progress : begin(call, set));
      return {
        nodes,
        cursor: writeCursor(query, { progress, issuedAt: call.now, serial: call.serial }, CURSOR_LENGTH),
      };
    },
    { isSync: true },
  );
});

function begin({ database }: ApiCall, set: SyncSet): SyncState {
  const { mode } = set;
  const startedAt = lastChange(database, kindOf(set));
  return { startedAt, change: mode === "onePhase" ? 0 : startedAt, backfill: mode === "twoPhase" ? {} : undefined };
}

function advance(call: ApiCall, set: SyncSet, progress: SyncState): { nodes: StoredNode[]; progress: SyncState } {
  const scan = new NodeScan(call, [filterOf(set)], kindOf(set));
  if (progress.backfill) {
    const { nodes, next } = scan.live(set.backfillSort, progress.backfill.after, set.limit);
    return { nodes, progress: { ...progress, backfill: next && { after: next } } };
  }
  const { nodes, next } = scan.changed(progress.change, set.skipAlreadyDeleted ? progress.startedAt : 0, set.limit);
  return { nodes, progress: { ...progress, change: next ? Number(next[0]) : lastChange(call.database, kindOf(set)) } };
}

function checkBackfill(call: ApiCall, set: SyncSet): void {
  const { mode, backfillSort } = set;
  if (backfillSort.length > 0 && mode !== "twoPhase") refuse("backfillSort needs the mode twoPhase.");
  const filtered = mode === "twoPhase" && call.quirks.unindexedBackfill === "refused" ? pathsIn(filterOf(set)) : [];
  for (const property of [...backfillSort.map((key) => key.property), ...filtered]) {
    const { field, label } = operandFor(call, property, "n", kindOf(set));
    if (!field) continue;
    const isIndexed = Object.values(field.container.indexes).some(
      ({ cursorable, properties }) => cursorable && properties.includes(field.identifier),
    );
    if (!isIndexed) refuse(`The backfill needs a cursorable index on '${label}'.`);
  }
}

function pathsIn(filter: unknown): string[][] {
  if (typeof filter !== "object" || filter === null) return [];
  if ("property" in filter && Array.isArray(filter.property)) return [filter.property.map(String)];
  return Object.values(filter).flatMap(pathsIn);
}
