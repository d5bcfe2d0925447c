import { chunks } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { Cdf } from "./client.js";
import { type CdfError, hasStatus } from "./errors.js";
import { nodeName, viewName, viewReference } from "./ids.js";
import type { Node, NodeId, ViewId } from "./types.js";

export const MAX_NODES_A_REQUEST = 1000;

/** The nodes that have data in the view, as they are now, by `nodeName`. With no view, all that exist. */
export async function readNodes(cdf: Cdf, view: ViewId | undefined, ids: NodeId[]): Promise<Map<string, Node>> {
  const parts = await Promise.all(chunks(ids, MAX_NODES_A_REQUEST).map((part) => readPart(cdf, view, part)));
  const living = parts.flat().filter((node) => !node.deletedTime);
  return new Map(living.map((node) => [nodeName(node), node]));
}

async function readPart(cdf: Cdf, view: ViewId | undefined, ids: NodeId[]): Promise<Node[]> {
  const shrinksOnTimeout = ids.length > 25;
  try {
    const { items } = await cdf.call<{ items: Node[] }>({
      method: "POST",
      path: "/models/instances/byids",
      body: {
        items: ids.map(({ space, externalId }) => ({ instanceType: "node", space, externalId })),
        ...(view && { sources: [{ source: viewReference(view) }] }),
      },
      purpose: view ? `read nodes of ${viewName(view)}` : "see which nodes exist",
      needs: "dataModelInstancesAcl READ on the nodes' spaces",
      lane: "query",
      shrinksOnTimeout,
    });
    return items;
  } catch (error) {
    if (!hasStatus(error, 408) || !shrinksOnTimeout) throw error;
    const halves = chunks(ids, Math.ceil(ids.length / 2));
    return (await Promise.all(halves.map((half) => readPart(cdf, view, half)))).flat();
  }
}

interface Patch {
  id: NodeId;
  /** The version that the values rest on. */
  existingVersion: number;
  values: Record<string, Json>;
}

export type PatchOutcome =
  | { kind: "written"; version: number }
  /** The node moved on. If an earlier attempt's fate is unknown, that attempt may be what moved it. */
  | { kind: "stale"; mayHaveLanded: boolean }
  | { kind: "refused"; detail: string }
  /** No write access to the node's space. Under WRITE_PROPERTIES, a node that was just deleted gives this too. */
  | { kind: "denied"; error: CdfError; mayHaveLanded: boolean };

interface Applied extends NodeId {
  version: number;
  wasModified: boolean;
}

/** One outcome for each patch, in order. A request that CDF refuses is halved until the bad patch is alone. */
export async function patchNodes(cdf: Cdf, view: ViewId, patches: Patch[]): Promise<PatchOutcome[]> {
  if (patches.length === 0) return [];
  if (patches.length > MAX_NODES_A_REQUEST) return patchHalves(cdf, view, patches);
  let mayHaveLanded = false;
  try {
    const applied = await apply(cdf, view, patches, () => {
      mayHaveLanded = true;
    });
    return patches.map(({ id, existingVersion }) => {
      // A skipped item may be absent or listed as unmodified; a true no-op still has the version that we read.
      const item = applied.get(nodeName(id));
      const isWritten = item && (item.wasModified || item.version <= existingVersion);
      return isWritten ? { kind: "written", version: item.version } : { kind: "stale", mayHaveLanded };
    });
  } catch (error) {
    if (hasStatus(error, 403)) {
      const isOneSpace = patches.every(({ id }) => id.space === patches[0]?.id.space);
      if (isOneSpace || mayHaveLanded) return patches.map(() => ({ kind: "denied", error, mayHaveLanded }));
      return patchBySpace(cdf, view, patches);
    }
    if (!hasStatus(error, 400, 409, 413, 422) || error.retryable) throw error;
    const isConflict = error.status === 409 || /version conflict/i.test(error.detail);
    if (isConflict || mayHaveLanded) return patches.map(() => ({ kind: "stale", mayHaveLanded }));
    return patches.length > 1 ? patchHalves(cdf, view, patches) : [{ kind: "refused", detail: error.detail }];
  }
}

async function patchBySpace(cdf: Cdf, view: ViewId, patches: Patch[]): Promise<PatchOutcome[]> {
  const outcomes: PatchOutcome[] = [];
  for (const space of new Set(patches.map(({ id }) => id.space))) {
    const places = patches.flatMap(({ id }, place) => (id.space === space ? [place] : []));
    const own = patches.filter(({ id }) => id.space === space);
    const inSpace = await patchNodes(cdf, view, own);
    for (const [index, outcome] of inSpace.entries()) outcomes[places[index] ?? index] = outcome;
  }
  return outcomes;
}

async function patchHalves(cdf: Cdf, view: ViewId, patches: Patch[]): Promise<PatchOutcome[]> {
  const middle = Math.ceil(patches.length / 2);
  const first = await patchNodes(cdf, view, patches.slice(0, middle));
  return first.concat(await patchNodes(cdf, view, patches.slice(middle)));
}

async function apply(
  cdf: Cdf,
  view: ViewId,
  patches: Patch[],
  onUnknownOutcome: () => void,
): Promise<Map<string, Applied>> {
  const { items } = await cdf.call<{ items: Applied[] }>({
    method: "POST",
    path: "/models/instances",
    body: {
      items: patches.map(({ id, existingVersion, values }) => ({
        instanceType: "node",
        space: id.space,
        externalId: id.externalId,
        existingVersion,
        sources: [{ source: viewReference(view), properties: values }],
      })),
      replace: false,
      skipOnVersionConflict: true,
      autoCreateDirectRelations: false,
    },
    purpose: `write values to ${viewName(view)}`,
    needs: `dataModelInstancesAcl WRITE_PROPERTIES on ${[...new Set(patches.map(({ id }) => id.space))].join(", ")}`,
    lane: "write",
    holdsRecordData: true,
    onUnknownOutcome,
  });
  return new Map(items.map((item) => [nodeName(item), item]));
}
