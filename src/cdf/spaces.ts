import type { Cdf } from "./client.js";
import { hasStatus } from "./errors.js";
import { hasDataIn, NodeReader } from "./queries.js";
import type { Filter, ViewId } from "./types.js";

/** Finds the spaces that a view's nodes are in. It asks space by space, as a query that names none can time out. */
export class SpaceFinder {
  private listed?: Promise<string[]>;

  constructor(private readonly cdf: Cdf) {}

  async spacesOf(view: ViewId): Promise<string[]> {
    this.listed ??= this.list().catch(noneIfDenied);
    const probes = (await this.listed).map((space) => this.spaceOfFirst(view, hasDataIn(view, [space])));
    const found = (await Promise.all(probes)).flat();
    return (found.length > 0 ? found : await this.unlisted(view, [])).sort();
  }

  /** CDF lists the spaces whose schemas the identity may read, and it may read nodes in others. */
  private async unlisted(view: ViewId, found: string[]): Promise<string[]> {
    const others = found.length > 0 ? [{ not: { in: { property: ["node", "space"], values: found } } }] : [];
    const more = await this.spaceOfFirst(view, { and: [hasDataIn(view), ...others] });
    return more.length > 0 ? this.unlisted(view, [...found, ...more]) : found;
  }

  private async spaceOfFirst(view: ViewId, filter: Filter): Promise<string[]> {
    const selection = { filter, sources: [{ view, properties: [] }] };
    const page = new NodeReader(this.cdf, 1).page("query", selection, undefined);
    return page.then(({ nodes }) => nodes.map(({ space }) => space), noneIfDenied);
  }

  private async list(cursor?: string): Promise<string[]> {
    const { items, nextCursor } = await this.cdf.call<{ items: { space: string }[]; nextCursor?: string }>({
      method: "GET",
      path: "/models/spaces",
      query: { limit: 1000, ...(cursor && { cursor }) },
      purpose: "list the spaces",
      needs: "dataModelsAcl READ",
    });
    return [...items.map(({ space }) => space), ...(nextCursor ? await this.list(nextCursor) : [])];
  }
}

function noneIfDenied(error: unknown): string[] {
  if (hasStatus(error, 403)) return [];
  throw error;
}

/** A space besides these in which the view has a node. A 408 only means that none is known. */
export async function otherSpaceOf(cdf: Cdf, view: ViewId, spaces: string[]): Promise<string | undefined> {
  if (spaces.length === 0) return undefined;
  try {
    return (await new SpaceFinder(cdf).spacesOf(view)).find((space) => !spaces.includes(space));
  } catch (error) {
    if (!hasStatus(error, 408)) throw error;
    return undefined;
  }
}
