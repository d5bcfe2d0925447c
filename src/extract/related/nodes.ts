import { lookUp } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, valuesIn } from "../../cdf/ids.js";
import { type Reached, traverse } from "../../cdf/traversals.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { isEmpty, itemsOf } from "../merge/compare.js";
import { edgeSpacesOf, mostNodesOf, outwards, type Relation } from "./relation.js";

/** One related node of one record. */
export interface RelatedNode {
  record: NodeId;
  node: Node;
  /** The node or edge that holds the link, where the record does not. */
  holder?: Node;
  /** The sort key. */
  rank: string;
}

type Reference = Omit<RelatedNode, "node"> & { target: NodeId };

/**
 * Each record's related nodes that have a text, in order, by the record's `nodeName`. One more than the limit is kept,
 * to show that the list was cut. `unseenSpaces` are those that a link points into and that returned no node.
 * `otherSpaces` are those that the relation leads into and is not watched in.
 */
export async function readRelatedNodes(
  cdf: Cdf,
  relation: Relation,
  records: NodeId[],
): Promise<{ byRecord: Map<string, RelatedNode[]>; unseenSpaces: string[]; otherSpaces: string[] }> {
  const byRecord = new Map<string, RelatedNode[]>();
  const [named, seen, other] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const note = (spaces: string[], { space }: NodeId): void => {
    if (spaces.length > 0 && !spaces.includes(space)) other.add(space);
  };
  for await (const reached of traverse(cdf, records, outwards(relation))) {
    for (const edge of reached.edges) note(edgeSpacesOf(relation), edge);
    const nodes = new Map(reached.nodes.map((node) => [nodeName(node), node]));
    for (const { target, ...reference } of referencesIn(reached, relation)) {
      const node = nodes.get(nodeName(target));
      if (relation.hop.kind !== "self") note(relation.spaces, target);
      (node ? seen : named).add(target.space);
      if (!node || isBlank(node, relation)) continue;
      const key = nodeName(reference.record);
      byRecord.set(key, withNode(byRecord.get(key) ?? [], { ...reference, node }, mostNodesOf(relation) + 1));
    }
  }
  const isLeftOut = (space: string): boolean => relation.hasOwnSpaces && !relation.spaces.includes(space);
  const unseenSpaces = [...named].filter((space) => !seen.has(space) && !isLeftOut(space));
  return { byRecord, unseenSpaces, otherSpaces: [...other] };
}

function referencesIn({ origins, edges, nodes }: Reached, { hop, name, from }: Relation): Reference[] {
  switch (hop.kind) {
    case "self":
      return nodes.map((node) => ({ record: node, target: node, rank: "" }));
    case "direct":
      return origins.flatMap((record) =>
        linksIn(record, from, name).map((target, index) => ({ record, target, rank: rankOf(String(index)) })),
      );
    case "reverse":
      return nodes.flatMap((holder) =>
        linksIn(holder, hop.holder.view, hop.holder.property).map((record) => heldBy(holder, record, holder)),
      );
    case "edge":
      return edges.map((edge) =>
        hop.direction === "outwards"
          ? heldBy(edge, edge.startNode, edge.endNode)
          : heldBy(edge, edge.endNode, edge.startNode),
      );
  }
}

export function linksIn(node: Node, view: Relation["from"], property: string): NodeId[] {
  return itemsOf(lookUp(valuesIn(node, view), property) ?? null) as NodeId[];
}

function heldBy(holder: Node, record: NodeId, target: NodeId): Reference {
  return { record, target, holder, rank: `${rankOf(target.externalId)}\0${nodeName(target)}` };
}

/** So that op-2 comes before op-10, in any locale. */
function rankOf(id: string): string {
  return id.replace(/\d+/g, (digits) => digits.padStart(20, "0"));
}

function isBlank(node: Node, { to, properties, file }: Relation): boolean {
  return !file && properties.every((name) => isEmpty(lookUp(valuesIn(node, to), name) ?? null));
}

/** A node that is linked twice counts once. */
function withNode(nodes: RelatedNode[], added: RelatedNode, most: number): RelatedNode[] {
  if (nodes.some(({ node }) => nodeName(node) === nodeName(added.node))) return nodes;
  return [...nodes, added].sort((a, b) => (a.rank < b.rank ? -1 : 1)).slice(0, most);
}
