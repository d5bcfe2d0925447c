import type { Unit } from "../types.js";
import { documentRoutes } from "./documents.js";
import { ApiError, refuse } from "./errors.js";
import { readRoutes } from "./instances/read.js";
import { syncRoutes } from "./instances/sync.js";
import { writeRoutes } from "./instances/write.js";
import { modelingRoutes } from "./modeling/routes.js";
import { localUnits } from "./modeling/units.js";
import { pipelineRoutes } from "./pipelines.js";
import { rowRoutes } from "./raw/rows.js";
import { tableRoutes } from "./raw/tables.js";
import type { ApiCall, Route } from "./route.js";

const PROJECT_ROUTES: Route[] = [
  { method: "GET", path: "", handle: ({ project }) => ({ name: project, urlName: project }) },
  { method: "GET", path: "/api/v1/token/inspect", fromRoot: true, handle: inspectToken },
  { method: "GET", path: "/units", handle: readUnits },
];

const DATA_PARTS = [writeRoutes, readRoutes, syncRoutes, rowRoutes, tableRoutes, modelingRoutes, documentRoutes];
const ROUTES = [...DATA_PARTS, pipelineRoutes].flatMap(({ all }) => all).concat(PROJECT_ROUTES);

export type Router = (method: string, path: string) => { route: Route; params: Record<string, string> };

/** The first match wins, and `extra` comes last. */
export function routerWith(extra: Route[]): Router {
  const matchers = [...ROUTES, ...extra].map((route) => {
    const path = (route.fromRoot ? "" : "/api/v1/projects/{project}") + route.path;
    return { route, pattern: new RegExp(`^${path.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}/?$`) };
  });
  return (method, path) => {
    for (const { route, pattern } of matchers) {
      const match = route.method === method && pattern.exec(path);
      if (!match) continue;
      const params = Object.entries(match.groups ?? {}).map(([name, segment]) => [name, decodeSegment(segment)]);
      return { route, params: Object.fromEntries(params) };
    }
    if (path.includes("/ai/")) refuse("The local project has no agent or language model of its own. Set llm.provider.");
    throw new ApiError(404, `The local project has no endpoint ${method} ${path}.`);
  };
}

export function onlyReads({ method, path }: Route): boolean {
  return method === "GET" || /\/(byids|list|query|sync|content)$/.test(path);
}

function inspectToken({ project, rights, quirks }: ApiCall): object {
  if (!rights.allows("projectsAcl", "LIST", {}) || !rights.allows("groupsAcl", "LIST")) {
    if (quirks.inspectWithoutList === "empty") return { subject: "local", projects: [], capabilities: [] };
    throw new ApiError(quirks.inspectWithoutList, "The token lacks projectsAcl:LIST or groupsAcl:LIST.");
  }
  return {
    subject: "local",
    projects: [{ projectUrlName: project, groups: [1] }],
    capabilities: rights.capabilities.map((capability) => ({ ...capability, projectScope: { projects: [project] } })),
  };
}

function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return refuse("The path holds a malformed percent-encoding.");
  }
}

export function readUnits({ quirks }: ApiCall): Unit[] {
  if (quirks.unitsAccess === "refused") throw new ApiError(403, "Subject does not have access to the units.");
  return localUnits();
}
