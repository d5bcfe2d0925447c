import type { Config } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import {
  describeRequirement,
  isGranted,
  type Requirement,
  readCapabilities,
  TO_INSPECT,
} from "../../cdf/capabilities.js";
import { RawTable } from "../../cdf/raw.js";
import { viewsNamedIn } from "../../extract/plan/plan.js";
import type { Relation } from "../../extract/related/relation.js";
import type { Call } from "../../run/call.js";
import { readViewsOf } from "../../run/pipeline.js";
import { isReviewed } from "../state/reviews.js";
import { StateTables } from "../state/tables.js";

/** In the two ACLs of data modeling, WRITE includes READ. */
const READ_OR_WRITE = ["READ", "WRITE"];

/** Names every capability that a run needs and the token lacks. Without a config, those of a usual one. */
export async function checkAccess(
  call: Call,
  config: Config | undefined,
  seenSpaces: string[],
  relations: Relation[] = [],
): Promise<string> {
  const [capabilities, viewSpaces] = await Promise.all([readCapabilities(call.cdf()), spacesOfViews(call, config)]);
  if (!capabilities) return tryReading(call, config, relations);
  const requirements = [
    ...pipelineNeeds(call),
    ...orAny(viewSpaces).map((space) => ({ acl: "dataModelsAcl", actions: READ_OR_WRITE, space })),
    ...orAny([...seenSpaces, ...recordSpaces(config)]).flatMap(nodeNeeds),
    ...farSpaces(config).map((space) => ({ acl: "dataModelInstancesAcl", actions: READ_OR_WRITE, space })),
    ...(await reviewNeeds(call, config)),
    ...stateNeeds(config, relations),
    ...(relations.some(({ file }) => file) ? [{ acl: "filesAcl", actions: ["READ"] }] : []),
    ...agentNeeds(call, config),
  ];
  const missing = requirements.filter((requirement) => !isGranted(capabilities, requirement));
  if (missing.length === 0) return "every capability is granted";
  throw new ExtractorError(`Add to the identity's group: ${missing.map(describeRequirement).join("; ")}.`);
}

/** Tries what the other checks do not read. The right to write cannot be tried without writing. */
async function tryReading(call: Call, config: Config | undefined, relations: Relation[]): Promise<string> {
  const reviews = (await reviewNeeds(call, config)).flatMap(({ table }) => table ?? []);
  for (const { database, name } of [...stateTables(config, relations), ...reviews])
    await new RawTable(database, name).get(call.cdf(), "_probe");
  call.log.warn(`The rights to write were not checked: CDF lists them only to an identity with ${TO_INSPECT}.`);
  return "not listed by CDF, so only reading is tried";
}

function orAny(spaces: string[]): (string | undefined)[] {
  return spaces.length > 0 ? [...new Set(spaces)] : [undefined];
}

/** Reading through a view takes its containers' spaces too, as far as the views can be read to find them. */
async function spacesOfViews(call: Call, config: Config | undefined): Promise<string[]> {
  if (!config) return [];
  const ids = viewsNamedIn(config);
  const views = await readViewsOf(call.cdf(), config).catch(() => undefined);
  const properties = [...(views?.values() ?? [])].flatMap((view) => Object.values(view.properties));
  return [...ids, ...(views?.values() ?? []), ...properties.flatMap(({ container }) => container ?? [])].map(
    ({ space }) => space,
  );
}

/** Those that the config names, also in a filter. CDF hides a space that may not be read, so nothing else tells of it. */
export function recordSpaces(config: Config | undefined): string[] {
  const filtered = (config?.processing.filters ?? [])
    .filter(({ type, property }) => (type === "equals" || type === "in") && property.join(".") === "node.space")
    .flatMap(({ value }) => [value].flat())
    .filter((space) => typeof space === "string");
  // A partition's filter picks among the pipeline's spaces.
  return filtered.length > 0 ? filtered : (config?.processing.spaces ?? []);
}

function farSpaces(config: Config | undefined): string[] {
  const ofLookups = config?.extraction.properties?.flatMap(({ lookup }) => lookup?.spaces ?? []) ?? [];
  return [...new Set([...ofLookups, ...Object.values(config?.processing.relationSpaces ?? {}).flat()])];
}

function pipelineNeeds(call: Call): Requirement[] {
  if (call.options.config !== undefined) return [];
  return [
    { acl: "extractionConfigsAcl", actions: ["READ"] },
    { acl: "extractionRunsAcl", actions: ["WRITE"] },
  ];
}

function nodeNeeds(space: string | undefined): Requirement[] {
  return [READ_OR_WRITE, ["WRITE_PROPERTIES", "WRITE"]].map((actions) => ({
    acl: "dataModelInstancesAcl",
    actions,
    space,
  }));
}

function stateTables(config: Config | undefined, relations: Relation[]): { database: string; name: string }[] {
  const store = config?.stateStore;
  if (!store?.enabled) return [];
  const links = relations.some(({ hop }) => hop.kind === "reverse" || hop.kind === "edge") ? ["_links"] : [];
  const files = relations.some(({ file }) => file) ? ["_waiting", "_files"] : [];
  return ["", "_failures", "_runs", ...links, ...files].map((suffix) => ({
    database: store.rawDatabase,
    name: store.rawTable + suffix,
  }));
}

function stateNeeds(config: Config | undefined, relations: Relation[]): Requirement[] {
  const tables = config ? stateTables(config, relations) : [undefined];
  return tables.flatMap((table) => ["READ", "WRITE"].map((action) => ({ acl: "rawAcl", actions: [action], table })));
}

/** A run reads people's decisions, which a pipeline has once it holds values or has been audited. */
async function reviewNeeds(call: Call, config: Config | undefined): Promise<Requirement[]> {
  if (!config?.stateStore.enabled) return [];
  const { rawDatabase: database, rawTable } = config.stateStore;
  const holds = config.extraction.properties?.some(({ minAccuracy }) => minAccuracy !== undefined);
  const isNeeded =
    holds || (await isReviewed(call.cdf(), new StateTables(config.stateStore, call.log)).catch(() => false));
  return isNeeded ? [{ acl: "rawAcl", actions: ["READ"], table: { database, name: `${rawTable}_reviews` } }] : [];
}

function agentNeeds(call: Call, config: Config | undefined): Requirement[] {
  const usesAgent = config && !call.options.model && (config.llm?.provider ?? "agent") === "agent";
  return usesAgent ? ["READ", "RUN"].map((action) => ({ acl: "agentsAcl", actions: [action] })) : [];
}
