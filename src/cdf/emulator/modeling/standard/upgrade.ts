import { viewName } from "../../../ids.js";
import type { Database } from "../../database.js";
import { Resources } from "../../resources.js";
import type { ViewDefinition } from "../definitions.js";

/* Release 0.1.0 had a part of the core model, and kept some properties in other places than CDF does. */

const SPACE = "cdf_cdm";
/** A counter, which is 1 in a file that has the properties where CDF has them. */
const UPGRADED = "standardModels";

type Move = [from: string, name: string, to: string, identifier: string];

const MOVES: Move[] = [
  ["CogniteAsset", "parent", "CogniteAsset", "assetHierarchy_parent"],
  ["CogniteAsset", "root", "CogniteAsset", "assetHierarchy_root"],
  ["CogniteAsset", "path", "CogniteAsset", "assetHierarchy_path"],
  ["CogniteAsset", "pathLastUpdatedTime", "CogniteAsset", "assetHierarchy_path_last_updated_time"],
  ["CogniteAsset", "object3D", "CogniteVisualizable", "object3D"],
  ...["startTime", "endTime", "scheduledStartTime", "scheduledEndTime"].map(
    (name): Move => ["CogniteActivity", name, "CogniteSchedulable", name],
  ),
];

/** The containers that a node with data in the first now needs, to stay in its views and to take writes. */
const COMPANIONS = {
  CogniteAsset: ["CogniteDescribable", "CogniteVisualizable"],
  CogniteActivity: ["CogniteDescribable", "CogniteSourceable", "CogniteSchedulable"],
  CogniteEquipment: ["CogniteDescribable", "CogniteSourceable"],
};

/** Moves the values, and what refers to them. No node's version or time changes, so nothing is asked again. */
export function upgradeStandardModels(database: Database): void {
  const resources = new Resources(database);
  const isDue = (): boolean => resources.lastId(UPGRADED) === 0;
  if (!database.transaction("read", isDue)) return;
  database.transaction("write", () => {
    if (!isDue()) return;
    addCompanions(database);
    for (const move of MOVES) {
      moveValues(database, move);
      moveState(database, move);
    }
    for (const view of resources.list<ViewDefinition>("views")) resources.put("views", viewName(view), remapped(view));
    resources.nextId(UPGRADED);
  });
}

const pathOf = (container: string, name?: string): string => `$."${SPACE}:${container}"${name ? `."${name}"` : ""}`;

function addCompanions(database: Database): void {
  const sql = "UPDATE nodes SET data = json_insert(data, ?2, json('{}')) WHERE json_type(data, ?1) NOT NULL";
  for (const [container, companions] of Object.entries(COMPANIONS)) {
    for (const companion of companions) database.run(sql, [pathOf(container), pathOf(companion)]);
  }
}

function moveValues(database: Database, [from, name, to, identifier]: Move): void {
  const sql =
    "UPDATE nodes SET data = json_remove(json_set(data, ?2, data -> ?1), ?1) WHERE json_type(data, ?1) NOT NULL";
  database.run(sql, [pathOf(from, name), pathOf(to, identifier)]);
}

/** The extractor's state names the stored property that each answer was written to. */
function moveState(database: Database, [from, name, to, identifier]: Move): void {
  const target = (container: string, property: string): string => `"target_id":"${SPACE}:${container}.${property}"`;
  const sql = "UPDATE raw_rows SET columns = replace(columns, ?1, ?2) WHERE instr(columns, ?1)";
  database.run(sql, [target(from, name), target(to, identifier)]);
}

/** A view names a container's property in its mappings, and in its filter's paths. */
function remapped(view: ViewDefinition): ViewDefinition {
  const moveOf = (...[space, container, name]: unknown[]): Move | undefined =>
    space === SPACE ? MOVES.find((move) => move[0] === container && move[1] === name) : undefined;
  return JSON.parse(JSON.stringify(view), (_key, value) => {
    const inPath = Array.isArray(value) && moveOf(...value);
    if (inPath) return [SPACE, inPath[2], inPath[3]];
    const { container, containerPropertyIdentifier } = value ?? {};
    const move = moveOf(container?.space, container?.externalId, containerPropertyIdentifier);
    if (!move) return value;
    return { ...value, container: { ...container, externalId: move[2] }, containerPropertyIdentifier: move[3] };
  });
}
