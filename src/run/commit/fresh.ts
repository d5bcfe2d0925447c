import type { Cdf } from "../../cdf/client.js";
import { viewName } from "../../cdf/ids.js";
import { readNodes } from "../../cdf/nodes.js";
import type { NodeId } from "../../cdf/types.js";
import type { Snapshot } from "../../extraction/writes/types.js";
import type { Plan } from "../../plan/plan.js";
import { snapshotOf } from "../../plan/snapshot.js";

/** The nodes as they are now, by `nodeName`. Each view is read by itself, as naming both would hide a node that is only in one. */
export async function readSnapshots(cdf: Cdf, plan: Plan, ids: NodeId[]): Promise<Map<string, Snapshot>> {
  // The text is read first. A node that gains target data between the reads then shows an old version, and conflicts.
  const nodes = await readNodes(cdf, plan.view, ids);
  const targets =
    viewName(plan.targetView) === viewName(plan.view) ? nodes : await readNodes(cdf, plan.targetView, ids);
  return new Map([...nodes].map(([name, node]) => [name, snapshotOf(plan, node, targets.get(name))]));
}
