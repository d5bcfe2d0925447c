import * as z from "zod";
import { ApiError, checked, firstDuplicate, identifier, itemsBody, refuse } from "../../../src/cdf/emulator/errors.js";
import { definition, open, reference, save } from "../../../src/cdf/emulator/pipelines.js";
import {
  create,
  DATABASES,
  databaseName,
  described,
  notFound,
  parentQuery,
  type RawResource,
  requireDatabase,
  tableName,
  tablesIn,
} from "../../../src/cdf/emulator/raw/tables.js";
import { type ApiCall, Routes } from "../../../src/cdf/emulator/route.js";
import { readUnits } from "../../../src/cdf/emulator/router.js";

/** What the Toolkit and an administrator call, and the extractor does not. */
export const adminRoutes = new Routes();

const databaseNames = itemsBody(databaseName, 1000).extend({ recursive: z.boolean().default(false) });

adminRoutes.create("/raw/dbs", (call) => {
  return call.body(databaseNames).items.map(({ name }) => {
    call.rights.require("rawAcl", "WRITE", { database: name });
    return described(createNew(call, DATABASES, name));
  });
});

adminRoutes.create("/raw/dbs/{db}/tables", (call) => {
  const database = call.param("db");
  const items = call.items(tableName, 1000);
  for (const { name } of items) call.rights.require("rawAcl", "WRITE", { database, table: name });
  requireDatabase(call, database, call.query(parentQuery).ensureParent);
  return items.map(({ name }) => described(createNew(call, tablesIn(database), name)));
});

adminRoutes.post("/raw/dbs/delete", (call) => {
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

adminRoutes.post("/raw/dbs/{db}/tables/delete", (call) => {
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

const change = z.union([z.strictObject({ set: z.unknown() }), z.strictObject({ setNull: z.boolean() })]);

const pipelineUpdates = itemsBody(reference.extend({ update: z.record(z.string(), change) }), 1000);

adminRoutes.post("/extpipes/update", (call) => {
  return call.body(pipelineUpdates).items.map((item) => {
    const pipeline = open(call, item, "extractionPipelinesAcl", "WRITE");
    for (const [name, change] of Object.entries(item.update)) {
      if (name === "id" || name === "createdTime") refuse(`The field ${name} cannot be updated.`);
      if ("set" in change) pipeline[name] = change.set;
      else if (change.setNull) delete pipeline[name];
    }
    checked(definition, pipeline);
    return save(call, pipeline);
  });
});

const byIds = itemsBody(z.object({ externalId: identifier(255) }), 1000).extend({
  ignoreUnknownIds: z.boolean().default(false),
});

adminRoutes.post("/units/byids", (call) => {
  const known = readUnits(call);
  const { items, ignoreUnknownIds } = call.body(byIds);
  const repeated = firstDuplicate(items, ({ externalId }) => externalId);
  if (repeated && call.quirks.repeatedUnitIds === "refused") refuse("Duplicate ids.", { duplicated: [repeated] });
  const found = items.map(({ externalId }) => known.find((unit) => unit.externalId === externalId));
  const missing = items.filter((_, index) => !found[index]);
  if (missing.length > 0 && !ignoreUnknownIds) refuse("Units not found.", { missing });
  return found.filter((unit) => unit !== undefined);
});

function createNew(call: ApiCall, kind: string, name: string): RawResource {
  const { resources, quirks } = call;
  if (resources.get(kind, name)) {
    const message = `${kind === DATABASES ? "Databases" : "Tables"} with the following names are already created: ${name}`;
    throw new ApiError(quirks.alreadyCreatedStatus, message, { duplicated: [{ name }] });
  }
  return create(call, kind, name);
}
