import { chunks } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import { NodeReader, narrowed, type Selection } from "../../cdf/queries.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { isDue } from "../state/failures.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import type { RunContext } from "./context.js";

/** The nodes whose next attempt has come, and the keys of failures whose node is gone or no longer matches. */
export async function* dueFailures(context: RunContext): AsyncGenerator<{ nodes: Node[]; goneKeys: string[] }> {
  const { failures } = context.store;
  const attempt = context.attempt();
  const due = failures.list().filter((failure) => isDue(failure, attempt));
  due.sort((a, b) => (a.last_failure_time < b.last_failure_time ? -1 : 1));
  for (const ids of chunks(due.map(idOf), MAX_NODES_A_REQUEST)) {
    const nodes = await selectedNodes(context, ids);
    const found = new Set(nodes.map(rowKey));
    yield { nodes, goneKeys: ids.map(rowKey).filter((key) => !found.has(key)) };
  }
}

/** Those of the nodes that exist and match the filters, with their related texts. */
export async function selectedNodes({ cdf, plan }: RunContext, ids: NodeId[]): Promise<Node[]> {
  return plan.related.withFileVersions(cdf(), await matchingNodes(cdf(), plan.selection, ids));
}

export async function matchingNodes(cdf: Cdf, selection: Selection, ids: NodeId[]): Promise<Node[]> {
  const reader = new NodeReader(cdf);
  const nodes: Node[] = [];
  for (const instanceReferences of chunks(ids, MAX_NODES_A_REQUEST)) {
    for await (const page of reader.pages(narrowed(selection, { instanceReferences }))) nodes.push(...page.nodes);
  }
  return nodes;
}
