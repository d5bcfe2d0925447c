import * as z from "zod";
import { nodeName } from "../../ids.js";
import type { NodeId } from "../../types.js";
import { BLOCK_BITS, type SqlValue } from "../database.js";
import { refuse } from "../errors.js";
import type { StoredField } from "../modeling/catalog.js";
import { defaultOrderSql } from "../quirks.js";
import type { ApiCall } from "../route.js";
import { FilterCompiler } from "./filter.js";
import { operandFor } from "./properties.js";
import { endText, type InstanceType, instanceJson, parseNode, type StoredNode } from "./store.js";

export const sortSchema = z
  .array(
    z.strictObject({
      property: z.array(z.string()).min(1).max(3),
      direction: z.enum(["ascending", "descending"]).default("ascending"),
      nullsFirst: z.boolean().default(false),
    }),
  )
  .max(5)
  .default([]);

export type Sort = z.infer<typeof sortSchema>;

/** A node's values for each sort key. */
export type SortPosition = SqlValue[];

interface ScanPage {
  nodes: StoredNode[];
  /** Of the last node, if the page is full. */
  next?: SortPosition;
}

interface SortKey {
  sql: string;
  isDescending?: boolean;
  /** Absent where the key is never null. */
  nulls?: "FIRST" | "LAST";
}

type ScanRow = [json: string, ...position: SortPosition];

/** One read of the nodes, or edges, that match some filters and that the caller may see. */
export class NodeScan {
  private readonly compiler: FilterCompiler;
  private readonly conditions: string[];

  constructor(
    private readonly call: ApiCall,
    filters: unknown[],
    private readonly kind: InstanceType = "node",
  ) {
    const spaces = call.rights.spaces("dataModelInstancesAcl", "READ");
    this.compiler = new FilterCompiler(call, kind);
    this.conditions = filters
      .filter((filter) => (filter ?? null) !== null)
      .map((filter) => this.compiler.compile(filter));
    if (spaces) this.conditions.push(`n.space IN ${this.compiler.bindAll(spaces)}`);
  }

  /** Keeps to these nodes. */
  among(ids: NodeId[]): void {
    this.conditions.push(this.compiler.isOneOf(ids, "n"));
  }

  /** Keeps to the nodes whose single direct relation points at one of the targets. */
  pointingAt({ containerKey, identifier }: StoredField, targets: NodeId[]): void {
    const names = this.compiler.bindAll(targets.map(nodeName));
    const part = (name: string): string => `(n.data ->> '$."${containerKey}"."${identifier}".${name}')`;
    this.conditions.push(`n.id IN (SELECT node_id FROM links WHERE target IN ${names})`);
    this.conditions.push(`${part("space")} || ':' || ${part("externalId")} IN ${names}`);
  }

  /** Keeps to the edges that have this end at one of the nodes. */
  endingIn(end: "start_node" | "end_node", ids: NodeId[]): void {
    this.conditions.push(`n.${end} IN ${this.compiler.bindAll(ids.map(endText))}`);
  }

  /** Nodes that are not deleted, in the given order and then the default one. */
  live(sort: Sort, after: SortPosition | undefined, limit: number): ScanPage {
    const keys = [...sort.map((key) => this.sortKey(key)), { sql: defaultOrderSql(this.call.quirks, "n.id") }];
    const { window, isByKey } = this.compiler;
    this.conditions.push("n.deleted IS NULL");
    if (window && !isByKey && this.kind === "node" && keys[0]?.sql === "n.id") {
      return toPage(this.inWindow(window, Number(after?.[0] ?? 0), limit), limit);
    }
    if (after) this.conditions.push(this.beyond(keys, after));
    return toPage(this.rows(keys, limit), limit);
  }

  /** Nodes in the order of their last change. Deletes count only after the change `deletesAfter`. */
  changed(after: number, deletesAfter: number, limit: number): ScanPage {
    this.conditions.push(`n.change > ${this.compiler.bind(after)}`);
    this.conditions.push(`(n.deleted IS NULL OR n.change > ${this.compiler.bind(deletesAfter)})`);
    return toPage(this.rows([{ sql: "n.change" }], limit), limit);
  }

  private rows(keys: SortKey[], limit: number): ScanRow[] {
    const sql = this.select(keys, this.compiler.bind(limit));
    return this.call.database.all<ScanRow>(sql, this.compiler.parameters);
  }

  /** Block by block, so that the cost follows the page, be the window empty or the whole project. */
  private inWindow({ from, to }: { from: number; to: number }, afterId: number, limit: number): ScanRow[] {
    const { database } = this.call;
    const { parameters } = this.compiler;
    const parameter = (offset: number): string => `?${parameters.length + offset}`;
    this.conditions.unshift(`n.id IN (SELECT id FROM nodes INDEXED BY nodes_by_block_and_time
      WHERE id >> ${BLOCK_BITS} = ${parameter(1)} AND updated BETWEEN ${parameter(2)} AND ${parameter(3)}
      AND id > ${parameter(4)})`);
    const sql = this.select([{ sql: "n.id" }], parameter(5));
    const lastBlock = database.number("SELECT max(id) FROM nodes") >> BLOCK_BITS;
    const rows: ScanRow[] = [];
    for (let block = afterId >> BLOCK_BITS; block <= lastBlock && rows.length < limit; block++) {
      rows.push(...database.all<ScanRow>(sql, [...parameters, block, from, to, afterId, limit - rows.length]));
    }
    return rows;
  }

  private select(keys: SortKey[], limit: string): string {
    const order = keys.map(({ sql, isDescending, nulls }) =>
      [sql, isDescending && "DESC", nulls && `NULLS ${nulls}`].filter(Boolean).join(" "),
    );
    return `SELECT ${instanceJson(this.kind)}, ${keys.map(({ sql }) => sql).join(", ")} FROM ${this.kind}s n
      WHERE ${this.conditions.join(" AND ")} ORDER BY ${order.join(", ")} LIMIT ${limit}`;
  }

  private sortKey({ property, direction, nullsFirst }: Sort[number]): SortKey {
    const isId = property[0] === this.kind && ["space", "externalId"].includes(property[1] ?? "");
    const operand = (isId || property.length === 3) && operandFor(this.call, property, "n", this.kind);
    if (!operand || operand.type.list || operand.type.type === "json") {
      refuse(`Invalid sort property '[${property.join(", ")}]'`);
    }
    const nulls = nullsFirst ? "FIRST" : "LAST";
    return { sql: operand.sql, isDescending: direction === "descending", nulls: isId ? undefined : nulls };
  }

  /** SQL for "sorts later than `position`". */
  private beyond([key, ...laterKeys]: SortKey[], [value = null, ...laterValues]: SortPosition): string {
    if (!key) return "FALSE";
    const { sql, isDescending, nulls } = key;
    const wins = laterKeys.length > 0 && this.beyond(laterKeys, laterValues);
    if (value === null) return `(${sql} IS NULL AND ${wins} OR ${nulls === "FIRST" ? `${sql} NOT NULL` : "FALSE"})`;
    const [sign, bound] = [isDescending ? "<" : ">", this.compiler.bind(value)];
    if (!wins) return `${sql} ${sign} ${bound}`;
    const later = `${sql} ${sign}= ${bound} AND (${sql} ${sign} ${bound} OR ${wins})`;
    return nulls === "LAST" ? `(${later} OR ${sql} IS NULL)` : `(${later})`;
  }
}

function toPage(rows: ScanRow[], limit: number): ScanPage {
  return { nodes: rows.map(([json]) => parseNode(json)), next: rows[limit - 1]?.slice(1) };
}
