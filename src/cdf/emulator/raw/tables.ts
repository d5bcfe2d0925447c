import * as z from "zod";
import { pageOf } from "../cursors.js";
import { ApiError, checked, identifier, itemsBody, queryFlag, queryLimit, refuse } from "../errors.js";
import { type ApiCall, Routes } from "../route.js";

const DATABASES = "rawDatabases";
const tablesIn = (database: string): string => `rawTables:${database}`;

interface RawResource {
  id: number;
  name: string;
  createdTime: number;
}

const databaseName = z.object({ name: identifier(32) });
const tableName = z.object({ name: identifier(64) });
const databaseNames = itemsBody(databaseName, 1000).extend({ recursive: z.boolean().default(false) });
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

function requireDatabase(call: ApiCall, name: string, createIfMissing = false): void {
  if (call.resources.get(DATABASES, name)) return;
  if (!createIfMissing) throw notFound(call, "databases", { name });
  create(call, DATABASES, checked(databaseName, { name }).name);
}

export function notFound({ quirks }: ApiCall, what: string, id: { name: string } | { key: string }): ApiError {
  if (quirks.rawNotFoundMessage === "empty") return new ApiError(404, "");
  return new ApiError(404, `Following ${what} not found: ${Object.values(id).join()}`, { missing: [id] });
}

function create({ resources, quirks, now }: ApiCall, kind: string, name: string): RawResource {
  if (resources.get(kind, name)) {
    const message = `${kind === DATABASES ? "Databases" : "Tables"} with the following names are already created: ${name}`;
    throw new ApiError(quirks.alreadyCreatedStatus, message, { duplicated: [{ name }] });
  }
  return resources.put(kind, name, { id: resources.nextId("rawId"), name, createdTime: now });
}

function described({ name, createdTime }: RawResource): object {
  return { name, createdTime };
}

tableRoutes.get("/raw/dbs", (call) => {
  call.rights.requireInAnyScope("rawAcl", "LIST");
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

tableRoutes.create("/raw/dbs", (call) => {
  return call.body(databaseNames).items.map(({ name }) => {
    call.rights.require("rawAcl", "WRITE", { database: name });
    return described(create(call, DATABASES, name));
  });
});

tableRoutes.create("/raw/dbs/{db}/tables", (call) => {
  const database = call.param("db");
  const items = call.items(tableName, 1000);
  for (const { name } of items) call.rights.require("rawAcl", "WRITE", { database, table: name });
  requireDatabase(call, database, call.query(parentQuery).ensureParent);
  return items.map(({ name }) => described(create(call, tablesIn(database), name)));
});

tableRoutes.post("/raw/dbs/delete", (call) => {
  const { items, recursive } = call.body(databaseNames);
  for (const { name } of items) {
    call.rights.require("rawAcl", "WRITE", { database: name });
    requireDatabase(call, name);
    const tables = call.resources.list<RawResource>(tablesIn(name));
    if (tables.length > 0 && !recursive) refuse(`The database ${name} is not empty. Set recursive to delete it.`);
    for (const table of tables) dropTable(call, name, table);
    call.resources.delete(DATABASES, name);
  }
});

tableRoutes.post("/raw/dbs/{db}/tables/delete", (call) => {
  const database = call.param("db");
  for (const { name } of call.items(tableName, 1000)) {
    call.rights.require("rawAcl", "WRITE", { database, table: name });
    requireDatabase(call, database);
    const table = call.resources.get<RawResource>(tablesIn(database), name);
    if (!table) throw notFound(call, "tables", { name });
    dropTable(call, database, table);
  }
});

function dropTable(call: ApiCall, database: string, { id, name }: RawResource): void {
  call.database.run("DELETE FROM raw_rows WHERE table_id = ?", [id]);
  call.resources.delete(tablesIn(database), name);
}
