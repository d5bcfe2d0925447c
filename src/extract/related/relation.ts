import type { Json } from "../../base/json.js";
import { propertyPath, viewReference } from "../../cdf/ids.js";
import { hasDataIn, type Source } from "../../cdf/queries.js";
import type { Traversal } from "../../cdf/traversals.js";
import type { Filter, NodeId, View, ViewId } from "../../cdf/types.js";

/** Stands for a file's text, in place of a property's name. */
export const CONTENT = "$content";

/** A reader of RAW may have no right to a record's files, so nothing that could quote them is stored. */
export function hasFile({ inputs }: { inputs: { name: string }[] }): boolean {
  return inputs.some(({ name }) => name.includes(CONTENT));
}

/** How a record reaches the nodes. Under `self` it is a file, and its own. */
export type Hop =
  | { kind: "self" }
  | { kind: "direct"; isList: boolean }
  /** `holder` is where the related node points at the record. */
  | { kind: "reverse"; holder: { view: ViewId; property: string } }
  | { kind: "edge"; type: NodeId; direction: "outwards" | "inwards" };

/** One relation of the view, with all that the config reads over it. */
export interface Relation {
  /** The view's property. Empty for the record's own file. */
  name: string;
  from: ViewId;
  to: View;
  hop: Hop;
  /** Where the records are. Empty: anywhere. */
  recordSpaces: string[];
  /** Where the related nodes are watched: its own spaces, or else the records'. */
  spaces: string[];
  /** Without them a record's text has its related nodes from any space, so `processing.spaces` changes no text. */
  hasOwnSpaces: boolean;
  /** It leads to one node at most. */
  isSingle: boolean;
  /** Stored properties of the related nodes, or `CONTENT`. */
  properties: string[];
  /** Where `CONTENT` is read: the view's names for two properties of CogniteFile. */
  file?: { isUploaded: string; uploadedTime: string };
}

const MOST_RELATED = 50;
const MOST_FILES = 10;

export function mostNodesOf({ file }: Relation): number {
  return file ? MOST_FILES : MOST_RELATED;
}

/** An edge is usually in the space of one of its ends. */
export function edgeSpacesOf({ recordSpaces, spaces }: Relation): string[] {
  return recordSpaces.length > 0 ? [...recordSpaces, ...spaces] : [];
}

/** What is read of each related node. */
export function sourcesOf({ to, properties, file }: Relation): Source[] {
  const names = [...properties.filter((name) => name !== CONTENT), ...Object.values(file ?? {})];
  return [{ view: to, properties: [...new Set(names)] }];
}

/** From records to their related nodes. */
export function outwards(relation: Relation): Traversal {
  const { name, from, to, hop } = relation;
  const origin = { view: from, properties: hop.kind === "direct" ? [name] : [] };
  const [filter, sources] = [hasDataIn(to, relation.hasOwnSpaces ? relation.spaces : []), sourcesOf(relation)];
  switch (hop.kind) {
    case "self":
      return { origin, nodes: { from: "origins", filter }, sources };
    case "direct":
      return { origin, nodes: along(from, name, "outwards", filter), sources };
    case "reverse": {
      const { view, property } = hop.holder;
      return {
        origin,
        nodes: along(view, property, "inwards", filter),
        sources: [...sources, { view, properties: [property] }],
      };
    }
    case "edge":
      return { origin, edges: edgesOf(hop.type, hop.direction), nodes: { from: "edges", filter }, sources };
  }
}

/** From related nodes back to the records. A list cannot be followed inwards, so that takes a filter. */
export function inwards({ name, from, to, hop, recordSpaces }: Relation, ids: NodeId[]): Traversal {
  const bare = { origin: { view: to, properties: [] }, sources: [{ view: from, properties: [] }] };
  const filter = hasDataIn(from, recordSpaces);
  if (hop.kind === "edge") {
    const edges = edgesOf(hop.type, hop.direction === "outwards" ? "inwards" : "outwards");
    return { ...bare, edges, nodes: { from: "edges", filter } };
  }
  const values = ids.map(({ space, externalId }) => ({ space, externalId }));
  const property = propertyPath(from, name);
  // By value, which also finds those that point at a node that is deleted.
  const operator = hop.kind === "direct" && hop.isList ? "containsAny" : "in";
  return { ...bare, nodes: { filter: { and: [filter, { [operator]: { property, values } }] } } };
}

export function ofType(type: NodeId): Filter {
  return { equals: { property: ["edge", "type"], value: type } };
}

function along(view: ViewId, identifier: string, direction: string, filter: Filter): Json {
  return { from: "origins", through: { source: viewReference(view), identifier }, direction, filter };
}

function edgesOf(type: NodeId, direction: string): Json {
  return { from: "origins", direction, maxDistance: 1, filter: ofType(type) };
}
