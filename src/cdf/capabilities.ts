import { lookUp } from "../base/data.js";
import type { Cdf } from "./client.js";
import { hasStatus } from "./errors.js";

export interface DataScope {
  all?: object;
  spaceIdScope?: { spaceIds: string[] };
  /** No tables means the whole database. */
  tableScope?: { dbsToTables: Record<string, { tables?: string[] } | string[]> };
}

type Acl = { actions?: string[]; scope?: DataScope };
type Capability = { projectScope?: { projects?: string[]; allProjects?: object } } & Record<string, Acl>;

export interface Requirement {
  acl: string;
  /** Any one of these will do. */
  actions: string[];
  space?: string;
  table?: { database: string; name: string };
}

export const TO_INSPECT = "projectsAcl LIST and groupsAcl LIST";

/** What the token may do in this project. Without `TO_INSPECT`, CDF refuses to tell or lists nothing: undefined. */
export async function readCapabilities(cdf: Cdf): Promise<Capability[] | undefined> {
  try {
    const { capabilities = [] } = await cdf.call<{ capabilities?: Capability[] }>({
      method: "GET",
      path: "/api/v1/token/inspect",
      purpose: "inspect the token",
      needs: TO_INSPECT,
    });
    const here = capabilities.filter(({ projectScope }) => projectScope?.projects?.includes(cdf.project) ?? true);
    return here.length > 0 ? here : undefined;
  } catch (error) {
    if (hasStatus(error, 401, 403)) return undefined;
    throw error;
  }
}

/** A scope by data set or id cannot be checked from here, so it counts as granted. */
export function isGranted(capabilities: Capability[], { acl, actions, space, table }: Requirement): boolean {
  return capabilities.some((capability) => {
    const { actions: granted = [], scope = {} } = lookUp<Acl>(capability, acl) ?? {};
    if (!actions.some((action) => granted.includes(action))) return false;
    if (space && scope.spaceIdScope) return scope.spaceIdScope.spaceIds.includes(space);
    if (!table || !scope.tableScope) return true;
    const inDatabase = lookUp(scope.tableScope.dbsToTables, table.database);
    const names = Array.isArray(inDatabase) ? inDatabase : (inDatabase?.tables ?? []);
    return inDatabase !== undefined && (names.length === 0 || names.includes(table.name));
  });
}

export function describeRequirement({ acl, actions, space, table }: Requirement): string {
  const scope = (space && ` on the space ${space}`) ?? (table && ` on ${table.database}/${table.name}`) ?? "";
  return `${acl} ${actions[0]}${scope}`;
}
