import * as z from "zod";
import { lookUp } from "../../../base/data.js";
import { nodeName } from "../../ids.js";
import { readCursor, writeCursor } from "../cursors.js";
import { refuse } from "../errors.js";
import { nodeReference } from "../modeling/definitions.js";
import { type ApiCall, Routes } from "../route.js";
import { debugOf, type Read } from "./notices.js";
import { projection, selectedViews, wholeViews } from "./properties.js";
import { NodeScan, type SortPosition, sortSchema } from "./scan.js";
import type { StoredNode } from "./store.js";
import { querySet, Traversal } from "./traverse.js";

const instanceType = z.enum(["node", "edge"]);
const includeTyping = z.literal(false, "is not supported by the local project").optional();
const debug = z.strictObject({}, "takes no options in the local project").optional();

export const setsRequest = z.strictObject({
  select: z.record(z.string(), z.strictObject({ sources: selectedViews })),
  cursors: z.record(z.string(), z.string().nullable()).nullish(),
  debug,
  includeTyping,
});

const listRequest = z.strictObject({
  instanceType: instanceType.optional(),
  sources: wholeViews,
  filter: z.unknown().optional(),
  sort: sortSchema,
  limit: z.int().min(1).max(1000).default(1000),
  cursor: z.string().nullish(),
  debug,
  includeTyping,
});

const byIdsRequest = z.strictObject({
  items: z.array(nodeReference.extend({ instanceType })).min(1).max(1000),
  sources: wholeViews,
  includeTyping,
});

const queryRequest = setsRequest.extend({ with: z.record(z.string(), querySet) });

/** On list and byids, `sources` also filters. */
function inEveryView(sources: z.infer<typeof wholeViews>): object[] {
  return sources.map(({ source }) => ({ hasData: [source] }));
}

export const readRoutes = new Routes();

readRoutes.post("/models/instances/list", (call) => {
  const { instanceType, sources, filter, sort, limit, cursor, debug } = call.body(listRequest);
  const notices = debugOf(call, [{ filter }]);
  const query = ["list", sources, filter, sort];
  const after = cursor ? readCursor<SortPosition>(cursor, query) : undefined;
  const { nodes, next } = new NodeScan(call, [filter, ...inEveryView(sources)], instanceType).live(sort, after, limit);
  return {
    items: nodes.map(projection(call, sources)),
    nextCursor: next && writeCursor(query, next),
    debug: debug && notices,
  };
});

readRoutes.post("/models/instances/byids", (call) => {
  const { items, sources } = call.body(byIdsRequest);
  return instanceType.options.flatMap((kind) => {
    const ids = items.filter((item) => item.instanceType === kind);
    if (ids.length === 0) return [];
    const scan = new NodeScan(call, [{ instanceReferences: ids }, ...inEveryView(sources)], kind);
    return scan.live([], undefined, new Set(ids.map(nodeName)).size).nodes.map(projection(call, sources));
  });
});

readRoutes.post("/models/instances/query", (call) => {
  const request = call.body(queryRequest);
  const traversal = new Traversal(call, request.with, request.cursors ?? {});
  return readSets(call, request, (_set, _cursor, name) => traversal.read(name));
});

/** Reads each selected set of a query or a sync. */
export function readSets<Set extends { nodes?: Read; edges?: Read }>(
  call: ApiCall,
  request: z.infer<typeof setsRequest> & { with: Record<string, Set> },
  read: (set: Set, cursor: string | undefined, name: string) => { nodes: StoredNode[]; cursor?: string },
  { isSync = false } = {},
): object {
  const names = Object.keys(request.with);
  if (names.length === 0 || names.length > 50) refuse("'with' must hold between 1 and 50 result sets.");
  const reads = Object.entries(request.with).map(([name, { nodes, edges }]) => ({ name, ...(nodes ?? edges) }));
  const notices = debugOf(call, reads, isSync);
  const results = Object.entries(request.select).map(([name, { sources }]) => {
    const set = lookUp(request.with, name) ?? refuse(`The selected result set '${name}' is not defined in 'with'.`);
    const project = projection(call, sources);
    const { nodes, cursor } = read(set, lookUp(request.cursors ?? {}, name) ?? undefined, name);
    return { name, items: nodes.map(project), cursor };
  });
  return {
    items: Object.fromEntries(results.map(({ name, items }) => [name, items])),
    nextCursor: Object.fromEntries(results.map(({ name, cursor }) => [name, cursor])),
    debug: request.debug && notices,
  };
}
