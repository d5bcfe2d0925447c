import { lookUp } from "../../base/data.js";
import type { DataScope } from "../capabilities.js";
import { ApiError } from "./errors.js";

type Ids = { ids: (number | string)[] };

interface Scope extends DataScope {
  datasetScope?: Ids;
  extractionPipelineScope?: Ids;
  idScope?: Ids;
}

/** As in a CDF group: `{ rawAcl: { actions: ["READ"], scope: { all: {} } } }`. */
export type Capability = Record<string, { actions: string[]; scope: Scope }>;

/** What a request touches. A scope that covers any one of these grants it. */
export interface AccessTarget {
  space?: string;
  database?: string;
  table?: string;
  dataSetId?: number;
  pipelineId?: number;
  id?: number;
}

const READ_WRITE = ["READ", "WRITE"];
const ALL_ACTIONS = {
  agentsAcl: [...READ_WRITE, "RUN"],
  dataModelInstancesAcl: [...READ_WRITE, "WRITE_PROPERTIES"],
  dataModelsAcl: READ_WRITE,
  datasetsAcl: [...READ_WRITE, "OWNER"],
  extractionConfigsAcl: READ_WRITE,
  extractionPipelinesAcl: READ_WRITE,
  extractionRunsAcl: READ_WRITE,
  filesAcl: READ_WRITE,
  functionsAcl: [...READ_WRITE, "RUN"],
  groupsAcl: ["LIST", "READ", "CREATE", "UPDATE", "DELETE"],
  projectsAcl: ["LIST", "READ"],
  rawAcl: [...READ_WRITE, "LIST"],
  sessionsAcl: ["LIST", "CREATE", "DELETE"],
  workflowOrchestrationAcl: READ_WRITE,
};

export type Acl = keyof typeof ALL_ACTIONS;

const WRITE_INCLUDES_READ: Acl[] = ["dataModelsAcl", "dataModelInstancesAcl"];

export const ALL_CAPABILITIES: Capability[] = Object.entries(ALL_ACTIONS).map(([acl, actions]) => ({
  [acl]: { actions, scope: { all: {} } },
}));

/** What one token may do. */
export class Rights {
  private readonly grants = new Map<string, Capability[string][]>();

  constructor(readonly capabilities: Capability[]) {
    for (const [acl, grant] of capabilities.flatMap((capability) => Object.entries(capability))) {
      this.grants.set(acl, [...(this.grants.get(acl) ?? []), grant]);
    }
  }

  allows(acl: Acl, action: string, target: AccessTarget = {}): boolean {
    return this.scopes(acl, action).some((scope) => covers(scope, target));
  }

  require(acl: Acl, action: string, target: AccessTarget = {}): void {
    if (!this.allows(acl, action, target)) throw forbidden(acl, action, target);
  }

  allowsInAnyScope(acl: Acl, action: string): boolean {
    return this.scopes(acl, action).length > 0;
  }

  requireInAnyScope(acl: Acl, action: string): void {
    if (!this.allowsInAnyScope(acl, action)) throw forbidden(acl, action, {});
  }

  /** Whether a RAW action is allowed on at least part of a database. */
  reachesDatabase(action: string, name: string): boolean {
    return this.scopes("rawAcl", action).some(({ all, tableScope }) => all ?? lookUp(tableScope?.dbsToTables, name));
  }

  /** The spaces that an action is limited to, if it is limited. With none at all, a 403. */
  spaces(acl: Acl, action: string): string[] | undefined {
    this.requireInAnyScope(acl, action);
    const scopes = this.scopes(acl, action);
    return scopes.some(({ all }) => all) ? undefined : scopes.flatMap((scope) => scope.spaceIdScope?.spaceIds ?? []);
  }

  private scopes(acl: Acl, action: string): Scope[] {
    const enough = action === "READ" && WRITE_INCLUDES_READ.includes(acl) ? READ_WRITE : [action];
    const grants = (this.grants.get(acl) ?? []).filter(({ actions }) => actions.some((name) => enough.includes(name)));
    return grants.map(({ scope }) => scope);
  }
}

function forbidden(acl: Acl, action: string, { space, database, table }: AccessTarget): ApiError {
  const place = space ?? [database, table].filter(Boolean).join("/");
  return new ApiError(403, `Forbidden: the token lacks ${acl}:${action}${place && ` for '${place}'`}.`);
}

function covers(scope: Scope, target: AccessTarget): boolean {
  const lists = (scoped: Ids | undefined, id: number | undefined): boolean =>
    id !== undefined && !!scoped?.ids.some((listed) => Number(listed) === id);
  return (
    scope.all !== undefined ||
    !!scope.spaceIdScope?.spaceIds.some((space) => space === target.space) ||
    coversTable(scope, target) ||
    lists(scope.datasetScope, target.dataSetId) ||
    lists(scope.extractionPipelineScope, target.pipelineId) ||
    lists(scope.idScope, target.id)
  );
}

function coversTable({ tableScope }: Scope, { database, table }: AccessTarget): boolean {
  const entry = database === undefined ? undefined : lookUp(tableScope?.dbsToTables, database);
  if (!entry) return false;
  const tables = Array.isArray(entry) ? entry : (entry.tables ?? []);
  return tables.length === 0 || tables.some((name) => name === table);
}
