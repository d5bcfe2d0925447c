import * as z from "zod";
import { lookUp } from "../../../base/data.js";
import { nodeName } from "../../ids.js";
import type { NodeId } from "../../types.js";
import { readCursor, writeCursor } from "../cursors.js";
import { refuse } from "../errors.js";
import { sourceReference } from "../modeling/definitions.js";
import type { ApiCall } from "../route.js";
import { readableSource, requireField } from "./properties.js";
import { NodeScan, type SortPosition, sortSchema } from "./scan.js";
import type { StoredNode } from "./store.js";

const direction = z.enum(["outwards", "inwards"]);
const chained = {
  filter: z.unknown().optional(),
  from: z.string().optional(),
  chainTo: z.enum(["source", "destination"]).default("destination"),
};
const nodes = z.strictObject({
  ...chained,
  through: z.strictObject({ source: sourceReference, identifier: z.string() }).optional(),
  direction: direction.default("inwards"),
});
const edges = z.strictObject({ ...chained, direction: direction.default("outwards"), maxDistance: z.int().optional() });

export const querySet = z
  .strictObject({
    nodes: nodes.optional(),
    edges: edges.optional(),
    sort: sortSchema,
    limit: z.int().min(1).max(10_000).default(100),
  })
  .refine((set) => !set.nodes !== !set.edges, "must hold either nodes or edges");

type QuerySet = z.infer<typeof querySet>;
type Found = { nodes: StoredNode[]; cursor?: string };

/** The steps of one query. Each is read once, and its limit and cursor narrow the steps that are built on it. */
export class Traversal {
  private readonly found = new Map<string, Found>();

  constructor(
    private readonly call: ApiCall,
    private readonly sets: Record<string, QuerySet>,
    private readonly cursors: Record<string, string | null>,
  ) {}

  read(name: string): Found {
    const found = this.found.get(name) ?? this.page(name, this.sets[name] as QuerySet);
    this.found.set(name, found);
    return found;
  }

  private page(name: string, { nodes, edges, sort, limit }: QuerySet): Found {
    const { filter, from } = nodes ?? edges ?? {};
    const names = Object.keys(this.sets);
    if (from !== undefined && !names.slice(0, names.indexOf(name)).includes(from)) {
      refuse(`The result set '${name}' starts from '${from}', which is not defined before it.`);
    }
    const scan = new NodeScan(this.call, [filter], edges ? "edge" : "node");
    if (from !== undefined && edges) this.alongEdges(scan, from, edges);
    if (from !== undefined && nodes) this.toNodes(scan, from, nodes);
    const query = ["query", filter, sort, ...(from === undefined ? [] : [nodes, edges])];
    const cursor = lookUp(this.cursors, name);
    const page = scan.live(sort, cursor ? readCursor<SortPosition>(cursor, query) : undefined, limit);
    return { nodes: page.nodes, cursor: page.next && writeCursor(query, page.next) };
  }

  /** A step of edges stands for the nodes at one of their ends. */
  private nodesOf(from: string, chainTo: "source" | "destination"): NodeId[] {
    const edges = this.sets[from]?.edges;
    if (!edges) return this.read(from).nodes;
    const end = (edges.direction === "outwards") === (chainTo === "destination") ? "endNode" : "startNode";
    return this.read(from).nodes.flatMap((edge) => edge[end] ?? []);
  }

  private alongEdges(scan: NodeScan, from: string, step: z.infer<typeof edges>): void {
    if (step.maxDistance !== 1) refuse("The local project follows edges only with a maxDistance of 1.");
    scan.endingIn(step.direction === "outwards" ? "start_node" : "end_node", this.nodesOf(from, step.chainTo));
  }

  private toNodes(scan: NodeScan, from: string, { through, direction, chainTo }: z.infer<typeof nodes>): void {
    const origins = this.nodesOf(from, chainTo);
    if (!through) return void scan.among(origins);
    const field = requireField(readableSource(this.call, through.source), through.identifier);
    const { type } = field.property;
    if (type.type !== "direct") refuse(`Property '${through.identifier}' is not a direct relation.`);
    if (direction === "inwards") {
      if (type.list) refuse("Cannot traverse lists of direct relations inwards.");
      return void scan.pointingAt(field, origins);
    }
    if (this.sets[from]?.edges) refuse("The local project follows a direct relation outwards only from nodes.");
    const targets = this.read(from).nodes.flatMap(
      ({ data }) => lookUp(data[field.containerKey], field.identifier) ?? [],
    );
    scan.among([...new Map((targets as NodeId[]).map((target) => [nodeName(target), target])).values()]);
  }
}
