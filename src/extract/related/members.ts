import { lookUp } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, valuesIn } from "../../cdf/ids.js";
import { type Reached, traverse } from "../../cdf/traversals.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { isEmpty, itemsOf } from "../merge/compare.js";
import { mostNodesOf, outwards, type Relation } from "./relation.js";

/** One related node of one record. */
export interface Member {
  record: NodeId;
  node: Node;
  /** The node or edge that holds the link, where the record does not. */
  holder?: Node;
  /** Decides the order. */
  rank: string;
}

type Tie = Omit<Member, "node"> & { target: NodeId };

/**
 * Each record's related nodes that have something to say, by `nodeName`: in order, and one more than are used, which
 * shows that there are more. `unseenSpaces` are pointed into, and showed no node.
 */
export async function readMembers(
  cdf: Cdf,
  relation: Relation,
  records: NodeId[],
): Promise<{ members: Map<string, Member[]>; unseenSpaces: string[] }> {
  const members = new Map<string, Member[]>();
  const [named, seen] = [new Set<string>(), new Set<string>()];
  for await (const reached of traverse(cdf, records, outwards(relation))) {
    const nodes = new Map(reached.nodes.map((node) => [nodeName(node), node]));
    for (const { target, ...tie } of tiesIn(reached, relation)) {
      const node = nodes.get(nodeName(target));
      (node ? seen : named).add(target.space);
      if (!node || isBlank(node, relation)) continue;
      const key = nodeName(tie.record);
      members.set(key, withMember(members.get(key) ?? [], { ...tie, node }, mostNodesOf(relation) + 1));
    }
  }
  return { members, unseenSpaces: [...named].filter((space) => !seen.has(space)) };
}

function tiesIn({ origins, edges, nodes }: Reached, { hop, name, from }: Relation): Tie[] {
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

function heldBy(holder: Node, record: NodeId, target: NodeId): Tie {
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
function withMember(members: Member[], member: Member, most: number): Member[] {
  if (members.some(({ node }) => nodeName(node) === nodeName(member.node))) return members;
  return [...members, member].sort((a, b) => (a.rank < b.rank ? -1 : 1)).slice(0, most);
}
