import { lookUp } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { hasDataIn, type Selection, withinSpaces } from "../../cdf/queries.js";
import { type Edge, traverse } from "../../cdf/traversals.js";
import type { Filter, Node, NodeId } from "../../cdf/types.js";
import { linksIn } from "../../extract/related/nodes.js";
import { edgeSpacesOf, inwards, ofType, type Relation, sourcesOf } from "../../extract/related/relation.js";

/** The nodes or edges whose changes can change a record's text, which the record's own time does not show. */
export interface Watch {
  /** Names its cursor. */
  key: string;
  selection: Selection;
  /** The relation's name, where they hold the link themselves. Only `_links` then knows which record one has left. */
  movesIn?: string;
  /** The records that they belong to now. One that is deleted still tells where it belonged. */
  recordsOf(cdf: Cdf, changed: Node[]): Promise<NodeId[]>;
}

export function watchesOf(relation: Relation): Watch[] {
  const { name, to, hop } = relation;
  const filter = withinSpaces(everInView(relation), relation.spaces);
  const related: Watch = {
    key: name,
    selection: { filter, sources: [{ view: to, properties: [] }] },
    recordsOf: (cdf, changed) => leadingTo(cdf, relation, changed),
  };
  switch (hop.kind) {
    case "self":
      return [];
    case "direct":
      return [related];
    case "reverse": {
      const { view, property } = hop.holder;
      const selection = { filter, sources: [{ view, properties: [property] }] };
      const recordsOf: Watch["recordsOf"] = async (_cdf, changed) =>
        changed.flatMap((node) => linksIn(node, view, property));
      return [{ key: name, selection, movesIn: name, recordsOf }];
    }
    case "edge": {
      const edges = withinSpaces(ofType(hop.type), edgeSpacesOf(relation), "edge");
      const selection: Selection = { of: "edges", filter: edges, sources: related.selection.sources };
      const end = hop.direction === "outwards" ? "startNode" : "endNode";
      const recordsOf: Watch["recordsOf"] = async (_cdf, changed) => (changed as Edge[]).map((edge) => edge[end]);
      return [related, { key: `${name}/edges`, selection, movesIn: name, recordsOf }];
    }
  }
}

/** A node that stops matching a view's own filter is not in its change feed, so its containers are watched too. */
function everInView(relation: Relation): Filter {
  const { to } = relation;
  if (!to.filter) return hasDataIn(to);
  const names = sourcesOf(relation).flatMap(({ properties }) => properties);
  const containers = names.flatMap((name) => lookUp(to.properties, name)?.container ?? []);
  return { or: containers.map(({ space, externalId }) => ({ hasData: [{ type: "container", space, externalId }] })) };
}

async function leadingTo(cdf: Cdf, relation: Relation, changed: NodeId[]): Promise<NodeId[]> {
  let records: NodeId[] = [];
  for await (const { nodes } of traverse(cdf, changed, inwards(relation, changed))) {
    records = records.concat(nodes.map(({ space, externalId }) => ({ space, externalId })));
  }
  return records;
}
