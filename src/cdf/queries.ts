import type { Cdf, CdfRequest } from "./client.js";
import { hasStatus } from "./errors.js";
import { viewName, viewReference } from "./ids.js";
import { noticesIn } from "./notices.js";
import type { Filter, Node, ViewId } from "./types.js";

export interface Source {
  view: ViewId;
  properties: string[];
}

/** Which nodes, and what of them. Unlike on the list endpoint, a source here hides no node. */
export interface Selection {
  /** Default: nodes. */
  of?: "edges";
  filter: Filter;
  sources: Source[];
}

export interface Page {
  nodes: Node[];
  cursor?: string;
  /** Shorter than asked for. */
  isShort: boolean;
}

/** The sync modes that deliver the nodes that exist already. */
export const SYNC_MODES = ["twoPhase", "onePhase"] as const;
export type SyncMode = (typeof SYNC_MODES)[number];

type PageKind = "query" | SyncMode | "noBackfill";

const SMALLEST_PAGE = 25;

export function narrowed(selection: Selection, filter: Filter): Selection {
  return { ...selection, filter: { and: [selection.filter, filter] } };
}

/** With no space named, CDF scans the view's containers in the whole project, which can time out. */
export function hasDataIn(view: ViewId, spaces: string[] = []): Filter {
  return withinSpaces({ hasData: [viewReference(view)] }, spaces);
}

/** An empty list stands for all spaces. The order of the list makes no difference to the filter. */
export function withinSpaces(filter: Filter, spaces: string[], of: "node" | "edge" = "node"): Filter {
  const [property, values] = [[of, "space"], [...new Set(spaces)].sort()];
  const [value, another] = values;
  if (value === undefined) return filter;
  return { and: [another ? { in: { property, values } } : { equals: { property, value } }, filter] };
}

/** A step's entry in `select`, which names each view once. */
export function selectionOf(sources: Source[]): object {
  const byView = new Map<string, { source: ViewId; properties: string[] }>();
  for (const { view, properties } of sources.filter(({ properties }) => properties.length > 0)) {
    const earlier = byView.get(viewName(view))?.properties;
    byView.set(viewName(view), {
      source: viewReference(view),
      properties: earlier ? [...new Set([...earlier, ...properties])] : properties,
    });
  }
  return { sources: [...byView.values()] };
}

/** Pages through queries. After a 408 it keeps to a smaller page. */
export class NodeReader {
  constructor(
    private readonly cdf: Cdf,
    public pageSize = 1000,
  ) {}

  /** In CDF's internal order, which says nothing about time. */
  async *pages(selection: Selection): AsyncGenerator<Page> {
    let cursor: string | undefined;
    do {
      const page = await this.page("query", selection, cursor);
      cursor = page.nodes.length > 0 ? page.cursor : undefined;
      yield { ...page, cursor };
    } while (cursor);
  }

  /** A page of a query, or of a sync in the given mode. */
  async page(kind: PageKind, selection: Selection, cursor: string | undefined): Promise<Page> {
    for (;;) {
      try {
        return await this.request(kind, selection, cursor);
      } catch (error) {
        if (!hasStatus(error, 408) || this.pageSize <= SMALLEST_PAGE) throw error;
        this.pageSize = Math.max(SMALLEST_PAGE, Math.floor(this.pageSize / 2));
      }
    }
  }

  private async request(kind: PageKind, selection: Selection, cursor: string | undefined): Promise<Page> {
    const limit = this.pageSize;
    const more = cursor ? { cursors: { nodes: cursor } } : {};
    const reply = await this.cdf.call<{ items: { nodes?: Node[] }; nextCursor?: { nodes?: string | null } }>({
      ...requestFor(kind, selection, limit, more),
      shrinksOnTimeout: limit > SMALLEST_PAGE,
    });
    const nodes = reply.items.nodes ?? [];
    return { nodes, cursor: reply.nextCursor?.nodes ?? undefined, isShort: nodes.length < limit };
  }
}

function requestFor(kind: PageKind, { of, filter, sources }: Selection, limit: number, more: object): CdfRequest {
  const views = sources.map(({ view }) => viewName(view)).join(" and ");
  return {
    method: "POST",
    path: `/models/instances/${kind === "query" ? "query" : "sync"}`,
    body: {
      with: { nodes: { [of ?? "nodes"]: { filter }, limit, ...(kind !== "query" && { mode: kind }) } },
      select: { nodes: selectionOf(sources) },
      ...more,
    },
    purpose: views ? `read the nodes of ${views}` : "list nodes",
    needs: "dataModelInstancesAcl READ on the nodes' spaces",
    lane: "query",
  };
}

/** What CDF has to say about the cost of this read. */
export async function readNotices(cdf: Cdf, kind: PageKind, selection: Selection): Promise<string[]> {
  const reply = await cdf.call<{ debug?: { notices?: unknown } }>(requestFor(kind, selection, 1, { debug: {} }));
  return noticesIn(reply.debug);
}

export async function hasNode(cdf: Cdf, filter: Filter): Promise<boolean> {
  return (await new NodeReader(cdf, 1).page("query", { filter, sources: [] }, undefined)).nodes.length > 0;
}
