import { isPlainObject } from "../../../base/data.js";
import type { NodeId } from "../../types.js";
import { type Database, linksOf, type SqlValue } from "../database.js";
import { parseJson, toJson } from "../json.js";

/** Values by container key, then property. A container without values may be present: it counts for `hasData`. */
export type NodeData = Record<string, Record<string, unknown>>;

export type InstanceType = "node" | "edge";

/** A node, or an edge where it has ends. */
export interface StoredNode extends NodeId {
  startNode?: NodeId;
  endNode?: NodeId;
  version: number;
  createdTime: number;
  lastUpdatedTime: number;
  deletedTime?: number;
  type?: NodeId;
  data: NodeData;
}

/** SQL for the instance `n` as one JSON text, which crosses from libsql much faster than its columns do. */
export const instanceJson = (
  kind: InstanceType,
): string => `'[' || json_quote(n.space) || ',' || json_quote(n.external_id) || ',' || n.version || ','
  || n.created || ',' || n.updated || ',' || ifnull(n.deleted, 'null') || ',' || ifnull(n.type, 'null') || ','
  || n.data ${kind === "edge" ? "|| ',' || n.start_node || ',' || n.end_node" : ""} || ']'`;

type NodeTuple = [string, string, number, number, number, number | null, NodeId | null, NodeData, NodeId?, NodeId?];

export function parseNode(json: string): StoredNode {
  const [space, externalId, version, createdTime, lastUpdatedTime, deleted, type, data, startNode, endNode] =
    parseJson<NodeTuple>(json);
  const deletedTime = deleted ?? undefined;
  const node = { space, externalId, version, createdTime, lastUpdatedTime, deletedTime, type: type ?? undefined, data };
  return startNode ? { ...node, startNode, endNode } : node;
}

/** Deleted or not. */
export function findNode(
  database: Database,
  { space, externalId }: NodeId,
  kind: InstanceType = "node",
): StoredNode | undefined {
  const sql = `SELECT ${instanceJson(kind)} FROM ${kind}s n WHERE external_id = ? AND space = ?`;
  const row = database.get<[string]>(sql, [externalId, space]);
  return row && parseNode(row[0]);
}

export function isLive(node: StoredNode | undefined): node is StoredNode & { deletedTime: undefined } {
  return node !== undefined && node.deletedTime === undefined;
}

/** A node as the columns of an edge hold it. */
export const endText = ({ space, externalId }: NodeId): string => toJson({ space, externalId });

/** The edges that start or end at a node, and are not deleted. */
export function edgesAt(database: Database, node: NodeId): StoredNode[] {
  const sql = `SELECT ${instanceJson("edge")} FROM edges n WHERE (start_node = ?1 OR end_node = ?1) AND deleted IS NULL`;
  return database.all<[string]>(sql, [endText(node)]).map(([json]) => parseNode(json));
}

const lastChangeSql = (kind: InstanceType): string => `SELECT ifnull(max(change), 0) FROM ${kind}s`;

/** Changes are numbered in the order of their commits, whatever their timestamps. */
export function lastChange(database: Database, kind: InstanceType): number {
  return database.number(lastChangeSql(kind));
}

const SAVE = `
  INSERT INTO nodes (space, external_id, version, created, updated, deleted, type, data, change)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, (${lastChangeSql("node")}) + 1)
  ON CONFLICT DO UPDATE SET version = excluded.version, created = excluded.created, updated = excluded.updated,
    deleted = excluded.deleted, type = excluded.type, data = excluded.data, change = excluded.change`;

const SAVE_EDGE = `
  INSERT INTO edges (space, external_id, version, created, updated, deleted, type, data, start_node, end_node, change)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (${lastChangeSql("edge")}) + 1)
  ON CONFLICT DO UPDATE SET version = excluded.version, created = excluded.created, updated = excluded.updated,
    deleted = excluded.deleted, type = excluded.type, data = excluded.data, change = excluded.change,
    start_node = excluded.start_node, end_node = excluded.end_node`;

const SAVE_LINKS = linksOf("n.external_id = ? AND n.space = ?");

export function saveNode(database: Database, node: StoredNode): void {
  const { space, externalId, version, createdTime, lastUpdatedTime, deletedTime = null, type, data } = node;
  const times: SqlValue[] = [createdTime, lastUpdatedTime, deletedTime];
  const columns = [space, externalId, version, ...times, type ? toJson(type) : null, toJson(data)];
  if (node.startNode && node.endNode) {
    database.run(SAVE_EDGE, [...columns, endText(node.startNode), endText(node.endNode)]);
    return;
  }
  database.run(SAVE, columns);
  const isLink = (value: unknown): boolean => isPlainObject(value) && "externalId" in value;
  if (Object.values(data).some((values) => Object.values(values).some(isLink))) {
    database.run(SAVE_LINKS, [externalId, space]);
  }
}
