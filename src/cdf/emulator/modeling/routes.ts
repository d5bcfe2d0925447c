import * as z from "zod";
import { lookUp } from "../../../base/data.js";
import { nodeName, viewName } from "../../ids.js";
import { pageOf } from "../cursors.js";
import { ApiError, firstDuplicate, queryFlag, queryLimit, refuse } from "../errors.js";
import { FilterCompiler } from "../instances/filter.js";
import { storedValue } from "../instances/values.js";
import { toJson } from "../json.js";
import type { Resources } from "../resources.js";
import { type ApiCall, Routes } from "../route.js";
import { Catalog, type Definitions, holdsNodes, requiredContainers } from "./catalog.js";
import type { ContainerDefinition, Stamped } from "./definitions.js";
import { containerDefinition, containerId, spaceDefinition, spaceName, viewDefinition, viewId } from "./definitions.js";
import { SYSTEM_SPACES } from "./standard/models.js";

/** A counter that moves with every change to the data model, by any process. */
const REVISION = "dataModelRevision";

const spaceId = z.object({ space: spaceName });
const viewOrVersion = viewId.partial({ version: true });
const viewQuery = z.object({ includeInheritedProperties: queryFlag(true), allVersions: queryFlag(false) });
const listQuery = z.object({
  limit: queryLimit(10, 1000),
  cursor: z.string().optional(),
  space: z.string().optional(),
  includeGlobal: queryFlag(false),
});

export const modelingRoutes = new Routes();

modelingRoutes.post("/models/spaces/byids", (call) =>
  found(call, call.items(spaceId, 100), ({ space }) => call.catalog().spaces.get(space) ?? []),
);
modelingRoutes.post("/models/containers/byids", (call) =>
  found(call, call.items(containerId, 100), (id) => call.catalog().containers.get(nodeName(id)) ?? []),
);
modelingRoutes.get("/models/spaces", (call) => listed(call, call.catalog().spaces));
modelingRoutes.get("/models/containers", (call) => listed(call, call.catalog().containers));

/** Parses the data model again only when it has changed. */
export function catalogReader(resources: Resources): () => Catalog {
  let cached: { revision: number; catalog: Catalog } | undefined;
  return () => {
    const revision = resources.lastId(REVISION);
    if (cached?.revision !== revision) cached = { revision, catalog: readCatalog(resources) };
    return cached.catalog;
  };
}

function readCatalog(resources: Resources): Catalog {
  return new Catalog({
    spaces: resources.list("spaces"),
    containers: resources.list("containers"),
    views: resources.list("views"),
  });
}

/** Returns the catalog that would result. It is not cached, as a check on it may still undo the request. */
function store<T extends { space: string }>(
  call: ApiCall,
  kind: keyof Definitions,
  definitions: T[],
  idOf: (definition: T) => string,
): Catalog {
  const duplicate = firstDuplicate(definitions, idOf);
  if (duplicate) refuse(`Duplicate ${kind} present in request: '${idOf(duplicate)}'.`);
  for (const definition of definitions) {
    call.rights.require("dataModelsAcl", "WRITE", { space: definition.space });
    if (SYSTEM_SPACES.includes(definition.space)) {
      throw new ApiError(403, `The system space '${definition.space}' is built in, and read-only.`);
    }
    const stored = call.resources.get<Stamped<T>>(kind, idOf(definition));
    const { createdTime = call.now, lastUpdatedTime = call.now } = stored ?? {};
    const next = { ...definition, isGlobal: false, createdTime, lastUpdatedTime };
    if (toJson(next) !== toJson(stored))
      call.resources.put(kind, idOf(definition), { ...next, lastUpdatedTime: call.now });
  }
  call.resources.nextId(REVISION);
  const catalog = readCatalog(call.resources);
  for (const { space } of definitions) catalog.requireSpace(space);
  return catalog;
}

modelingRoutes.post("/models/spaces", (call) => {
  const items = call.items(spaceDefinition, 100);
  const catalog = store(call, "spaces", items, ({ space }) => space);
  return items.map(({ space }) => catalog.spaces.get(space));
});

modelingRoutes.post("/models/containers", (call) => {
  const before = call.catalog().containers;
  const items = call.items(containerDefinition, 100).map((item) => evolved(before.get(nodeName(item)), item));
  const catalog = store(call, "containers", items, nodeName);
  for (const container of items) checkContainer(catalog, container);
  return items.map((item) => catalog.container(item));
});

/** A container keeps the properties that it has had, and their types, since nodes hold values of them. */
function evolved(stored: ContainerDefinition | undefined, given: ContainerDefinition): ContainerDefinition {
  for (const [name, { type }] of Object.entries(given.properties)) {
    const old = lookUp(stored?.properties, name)?.type;
    if (old && (old.type !== type.type || !old.list !== !type.list)) {
      refuse(`Cannot change the type of property '${name}' in container '${nodeName(given)}'. Add a new property.`);
    }
  }
  return { ...given, properties: { ...stored?.properties, ...given.properties } };
}

function checkContainer(catalog: Catalog, container: ContainerDefinition): void {
  if (container.usedFor === "record" && Object.keys({ ...container.constraints, ...container.indexes }).length > 0) {
    refuse("A container of records takes no constraints or indexes.");
  }
  for (const required of requiredContainers(container)) catalog.container(required);
  for (const { properties } of Object.values(container.indexes)) {
    for (const name of properties) catalog.field(container, name);
  }
  for (const [name, { type, nullable, defaultValue }] of Object.entries(container.properties)) {
    if (type.type === "direct" && !nullable) refuse(`The direct relation '${name}' must be nullable.`);
    if (type.type === "direct" && type.container) catalog.container(type.container);
    if ((defaultValue ?? null) !== null) storedValue(name, type, defaultValue);
  }
}

modelingRoutes.post("/models/views", (call) => {
  const items = call.items(viewDefinition, 100);
  const catalog = store(call, "views", items, viewName);
  for (const view of items) {
    const reference = { ...view, type: "view" as const };
    // A filter on edges or records is only stored, as the local project holds neither.
    if (holdsNodes(catalog.source(reference)))
      new FilterCompiler({ ...call, catalog: () => catalog }, "node").hasData(reference);
  }
  return items.map((view) => catalog.describe(view, true));
});

function found<Id extends { space: string }>(call: ApiCall, ids: Id[], find: (id: Id) => object | object[]): object {
  for (const { space } of ids) call.rights.require("dataModelsAcl", "READ", { space });
  return ids.flatMap(find);
}

modelingRoutes.post("/models/views/byids", (call) => {
  const catalog = call.catalog();
  const { includeInheritedProperties } = call.query(viewQuery);
  return found(call, call.items(viewOrVersion, 100), (id) =>
    [...catalog.views.values()]
      .filter((view) => nodeName(view) === nodeName(id) && view.version === (id.version ?? view.version))
      .map((view) => catalog.describe(view, includeInheritedProperties)),
  );
});

function listed<T extends Stamped<{ space: string }>>(call: ApiCall, all: Map<string, T>): { items: T[] } {
  const { space, includeGlobal, ...paging } = call.query(listQuery);
  const readable = call.rights.spaces("dataModelsAcl", "READ");
  const isVisible = (item: T): boolean => (includeGlobal || !item.isGlobal) && (readable?.includes(item.space) ?? true);
  const matches = [...all.values()].filter((item) => isVisible(item) && item.space === (space ?? item.space));
  return pageOf(matches, [call.url.pathname, space, includeGlobal], paging);
}

modelingRoutes.get("/models/views", (call) => {
  const catalog = call.catalog();
  const { includeInheritedProperties, allVersions } = call.query(viewQuery);
  const newest = new Map([...catalog.views.values()].map((view) => [nodeName(view), view]));
  const page = listed(call, allVersions ? catalog.views : newest);
  return { ...page, items: page.items.map((view) => catalog.describe(view, includeInheritedProperties)) };
});
