import type { Json } from "../base/json.js";
import type { Cdf } from "./client.js";
import { hasStatus } from "./errors.js";
import { viewName } from "./ids.js";
import { type Source, selectionOf } from "./queries.js";
import type { Node, NodeId, ViewId } from "./types.js";

export interface Edge extends Node {
  startNode: NodeId;
  endNode: NodeId;
}

/** One step away from a fixed set of nodes, which the expressions call `origins`. */
export interface Traversal {
  /** Of the origins and what is selected of them, if anything. */
  origin: Source;
  /** Where edges lead to the nodes. */
  edges?: Json;
  nodes: Json;
  sources: Source[];
}

export type Reached = { origins: Node[]; edges: Edge[]; nodes: Node[] };

const LARGEST_PAGE = 2000;
const SMALLEST_PAGE = 25;

/** A step's limit holds for all its origins together, so they are fixed, and the first step from them is paged. */
export async function* traverse(cdf: Cdf, ids: NodeId[], traversal: Traversal): AsyncGenerator<Reached> {
  const paged = traversal.edges ? "edges" : "nodes";
  let [limit, cursor] = [LARGEST_PAGE, undefined as string | undefined];
  for (;;) {
    try {
      const { items, nextCursor } = await request(cdf, ids, traversal, limit, cursor ? { [paged]: cursor } : undefined);
      const reached = { origins: [], edges: [], nodes: [], ...items };
      yield reached;
      cursor = nextCursor?.[paged] ?? undefined;
      if (!cursor || reached[paged].length === 0) return;
    } catch (error) {
      if (!hasStatus(error, 408) || limit <= SMALLEST_PAGE) throw error;
      limit = Math.max(SMALLEST_PAGE, limit >> 1);
    }
  }
}

function request(
  cdf: Cdf,
  ids: NodeId[],
  { origin, edges, nodes, sources }: Traversal,
  limit: number,
  cursors: Record<string, string> | undefined,
): Promise<{ items: Partial<Reached>; nextCursor?: Record<string, string | null> }> {
  const instanceReferences = ids.map(({ space, externalId }) => ({ space, externalId }));
  const views: ViewId[] = sources.map(({ view }) => view);
  return cdf.call({
    method: "POST",
    path: "/models/instances/query",
    body: {
      with: {
        origins: { nodes: { filter: { instanceReferences } }, limit: ids.length },
        ...(edges && { edges: { edges, limit } }),
        nodes: { nodes, limit },
      },
      select: {
        ...(origin.properties.length > 0 && { origins: selectionOf([origin]) }),
        ...(edges && { edges: {} }),
        nodes: selectionOf(sources),
      },
      cursors,
    },
    purpose: `follow a relation from ${viewName(origin.view)} to ${[...new Set(views.map(viewName))].join(" and ")}`,
    needs: "dataModelInstancesAcl READ on the related nodes' spaces, and dataModelsAcl READ on their views'",
    lane: "query",
    shrinksOnTimeout: limit > SMALLEST_PAGE,
  });
}
