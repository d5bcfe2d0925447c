import { chunks } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, viewName } from "../../cdf/ids.js";
import { MAX_NODES_A_REQUEST, readNodes } from "../../cdf/nodes.js";
import { NodeReader } from "../../cdf/queries.js";
import type { Node, NodeId } from "../../cdf/types.js";
import type { Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { snapshotOf } from "../../extract/plan/snapshot.js";
import type { Depth } from "../../extract/related/related.js";

/** The nodes as they are now, by `nodeName`. One that is gone, or has left the view, is absent. */
export async function readSnapshots(
  cdf: Cdf,
  plan: Plan,
  ids: NodeId[],
  depth: Depth = "withTexts",
): Promise<Map<string, Snapshot>> {
  const records = await plan.related[depth](cdf, [...(await readNodes(cdf, plan.view, ids)).values()]);
  const nodes = new Map(records.map((record) => [nodeName(record), record]));
  const targets = viewName(plan.targetView) === viewName(plan.view) ? nodes : await readTargets(cdf, plan, ids);
  const snapshots = new Map<string, Snapshot>();
  for (const [name, node] of nodes) {
    const target = targets.get(name);
    if (target) snapshots.set(name, snapshotOf(plan, node, target));
  }
  return snapshots;
}

/** By a query, since a read by id hides a node that lacks one of the view's containers, and its values with it. */
async function readTargets(cdf: Cdf, { targetView }: Plan, ids: NodeId[]): Promise<Map<string, Node>> {
  const reader = new NodeReader(cdf);
  const sources = [{ view: targetView, properties: ["*"] }];
  const nodes = new Map<string, Node>();
  for (const part of chunks(ids, MAX_NODES_A_REQUEST)) {
    const instanceReferences = part.map(({ space, externalId }) => ({ space, externalId }));
    for await (const page of reader.pages({ filter: { instanceReferences }, sources })) {
      for (const node of page.nodes) nodes.set(nodeName(node), node);
    }
  }
  return nodes;
}
