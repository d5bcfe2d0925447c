import * as z from "zod";
import { pageOf } from "../cursors.js";
import { ApiError, checked, identifier, queryFlag, queryLimit } from "../errors.js";
import { type ApiCall, Routes } from "../route.js";

export const DATABASES = "rawDatabases";
export const tablesIn = (database: string): string => `rawTables:${database}`;

export interface RawResource {
  id: number;
  name: string;
  createdTime: number;
}

export const databaseName = z.object({ name: identifier(32) });
export const tableName = z.object({ name: identifier(64) });
const listQuery = z.object({ limit: queryLimit(25, 1000), cursor: z.string().optional() });
export const parentQuery = z.object({ ensureParent: queryFlag(false) });

export const tableRoutes = new Routes();

/** The id of the table in the path. */
export function openRawTable(call: ApiCall, action: "READ" | "WRITE", createIfMissing = false): number {
  const [database, table] = [call.param("db"), call.param("table")];
  call.rights.require("rawAcl", action, { database, table });
  const existing = call.resources.get<RawResource>(tablesIn(database), table);
  if (existing) return existing.id;
  requireDatabase(call, database, createIfMissing);
  if (!createIfMissing) throw notFound(call, "tables", { name: table });
  return create(call, tablesIn(database), checked(tableName, { name: table }).name).id;
}

export function requireDatabase(call: ApiCall, name: string, createIfMissing = false): void {
  if (call.resources.get(DATABASES, name)) return;
  if (!createIfMissing) throw notFound(call, "databases", { name });
  create(call, DATABASES, checked(databaseName, { name }).name);
}

export function notFound({ quirks }: ApiCall, what: string, id: { name: string } | { key: string }): ApiError {
  if (quirks.rawNotFoundMessage === "empty") return new ApiError(404, "");
  return new ApiError(404, `Following ${what} not found: ${Object.values(id).join()}`, { missing: [id] });
}

export function create({ resources, now }: ApiCall, kind: string, name: string): RawResource {
  return resources.put(kind, name, { id: resources.nextId("rawId"), name, createdTime: now });
}

export function described({ name, createdTime }: RawResource): object {
  return { name, createdTime };
}

tableRoutes.get("/raw/dbs", (call) => {
  call.rights.require("rawAcl", "LIST");
  const visible = call.resources
    .list<RawResource>(DATABASES)
    .filter(({ name }) => call.rights.reachesDatabase("LIST", name));
  return pageOf(visible.map(described), DATABASES, call.query(listQuery));
});

tableRoutes.get("/raw/dbs/{db}/tables", (call) => {
  const database = call.param("db");
  if (!call.rights.reachesDatabase("LIST", database)) call.rights.require("rawAcl", "LIST", { database });
  requireDatabase(call, database);
  const visible = call.resources
    .list<RawResource>(tablesIn(database))
    .filter(({ name }) => call.rights.allows("rawAcl", "LIST", { database, table: name }));
  return pageOf(visible.map(described), tablesIn(database), call.query(listQuery));
});
