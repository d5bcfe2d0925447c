import { ApiError } from "./errors.js";

/** As in a CDF group: `{ rawAcl: { actions: ["READ"], scope: { all: {} } } }`. */
export type Capability = Record<string, { actions: string[]; scope: object }>;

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

export const ALL_CAPABILITIES: Capability[] = Object.entries(ALL_ACTIONS).map(([acl, actions]) => ({
  [acl]: { actions, scope: { all: {} } },
}));

/** What one token may do. This one may do everything, and tests limit it by overriding the questions. */
export class Rights {
  constructor(readonly capabilities: Capability[] = ALL_CAPABILITIES) {}

  /** Without a target: in any scope. */
  allows(_acl: Acl, _action: string, _target?: AccessTarget): boolean {
    return true;
  }

  /** Whether a RAW action is allowed on at least part of a database. */
  reachesDatabase(_action: string, _name: string): boolean {
    return true;
  }

  /** The spaces that an action is limited to, if it is limited. With none at all, a 403. */
  spaces(_acl: Acl, _action: string): string[] | undefined {
    return undefined;
  }

  require(acl: Acl, action: string, target?: AccessTarget): void {
    if (this.allows(acl, action, target)) return;
    const place = target?.space ?? [target?.database, target?.table].filter(Boolean).join("/");
    throw new ApiError(403, `Forbidden: the token lacks ${acl}:${action}${place && ` for '${place}'`}.`);
  }
}
