import { lookUp } from "../../../src/base/data.js";
import type { DataScope } from "../../../src/cdf/capabilities.js";
import { type AccessTarget, type Acl, Rights } from "../../../src/cdf/emulator/access.js";

type Ids = { ids: (number | string)[] };

interface Scope extends DataScope {
  datasetScope?: Ids;
  extractionPipelineScope?: Ids;
  idScope?: Ids;
  agentExternalIdScope?: { externalIds: string[] };
}

const WRITE_INCLUDES_READ: Acl[] = ["dataModelsAcl", "dataModelInstancesAcl"];

/** A token with some of CDF's capabilities and scopes. */
export class ScopedRights extends Rights {
  override allows(acl: Acl, action: string, target?: AccessTarget): boolean {
    return this.scopes(acl, action).some((scope) => !target || covers(scope, target));
  }

  override reachesDatabase(action: string, name: string): boolean {
    return this.scopes("rawAcl", action).some(({ all, tableScope }) => all ?? lookUp(tableScope?.dbsToTables, name));
  }

  override spaces(acl: Acl, action: string): string[] | undefined {
    this.require(acl, action);
    const scopes = this.scopes(acl, action);
    return scopes.some(({ all }) => all) ? undefined : scopes.flatMap((scope) => scope.spaceIdScope?.spaceIds ?? []);
  }

  private scopes(acl: Acl, action: string): Scope[] {
    const enough = action === "READ" && WRITE_INCLUDES_READ.includes(acl) ? ["READ", "WRITE"] : [action];
    const grants = this.capabilities.flatMap((capability) => capability[acl] ?? []);
    return grants.filter(({ actions }) => actions.some((name) => enough.includes(name))).map(({ scope }) => scope);
  }
}

function covers(scope: Scope, target: AccessTarget & { agent?: string }): boolean {
  const lists = (scoped: Ids | undefined, id: number | undefined): boolean =>
    id !== undefined && !!scoped?.ids.some((listed) => Number(listed) === id);
  return (
    scope.all !== undefined ||
    !!scope.spaceIdScope?.spaceIds.some((space) => space === target.space) ||
    coversTable(scope, target) ||
    lists(scope.datasetScope, target.dataSetId) ||
    lists(scope.extractionPipelineScope, target.pipelineId) ||
    lists(scope.idScope, target.id) ||
    !!scope.agentExternalIdScope?.externalIds.some((id) => id === target.agent)
  );
}

function coversTable({ tableScope }: Scope, { database, table }: AccessTarget): boolean {
  const entry = database === undefined ? undefined : lookUp(tableScope?.dbsToTables, database);
  if (!entry) return false;
  const tables = Array.isArray(entry) ? entry : (entry.tables ?? []);
  return tables.length === 0 || tables.some((name) => name === table);
}
