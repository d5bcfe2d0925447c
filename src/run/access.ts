import { describeRequirement, isGranted, type Requirement, readCapabilities } from "../cdf/capabilities.js";
import { readViews } from "../cdf/views.js";
import type { Config } from "../config/schema.js";
import { viewsNamedIn } from "../plan/plan.js";
import { ExtractorError } from "../runtime/errors.js";
import type { Call } from "./call.js";

/** Names every capability that a call needs and the token lacks. Without a config, those of a usual one. */
export async function checkAccess(call: Call, config: Config | undefined, seenSpaces: string[]): Promise<string> {
  const [capabilities, viewSpaces] = await Promise.all([readCapabilities(call.cdf()), spacesOfViews(call, config)]);
  const requirements = [
    ...pipelineNeeds(call),
    ...orAny(viewSpaces).map((space) => ({ acl: "dataModelsAcl", actions: ["READ"], space })),
    ...orAny([...seenSpaces, ...filteredSpaces(config)]).flatMap(nodeNeeds),
    ...stateNeeds(config),
    ...agentNeeds(call, config),
  ];
  const missing = requirements.filter((requirement) => !isGranted(capabilities, requirement));
  if (missing.length === 0) return "every capability is granted";
  throw new ExtractorError(`Add to the identity's group: ${missing.map(describeRequirement).join("; ")}.`);
}

function orAny(spaces: string[]): (string | undefined)[] {
  return spaces.length > 0 ? [...new Set(spaces)] : [undefined];
}

/** Reading through a view takes its containers' spaces too, as far as the views can be read to find them. */
async function spacesOfViews(call: Call, config: Config | undefined): Promise<string[]> {
  if (!config) return [];
  const ids = viewsNamedIn(config);
  const views = await readViews(call.cdf(), ids).catch(() => undefined);
  const properties = [...(views?.values() ?? [])].flatMap((view) => Object.values(view.properties));
  return [...ids, ...properties.flatMap(({ container }) => container ?? [])].map(({ space }) => space);
}

/** CDF hides the nodes of a space that may not be read, so only the filters can tell of it. */
function filteredSpaces(config: Config | undefined): string[] {
  return (config?.processing.filters ?? [])
    .filter(({ type, property }) => (type === "equals" || type === "in") && property.join(".") === "node.space")
    .flatMap(({ value }) => [value].flat())
    .filter((space) => typeof space === "string");
}

function pipelineNeeds(call: Call): Requirement[] {
  if (call.options.config !== undefined) return [];
  return [
    { acl: "extractionConfigsAcl", actions: ["READ"] },
    { acl: "extractionRunsAcl", actions: ["WRITE"] },
  ];
}

function nodeNeeds(space: string | undefined): Requirement[] {
  return [["READ"], ["WRITE_PROPERTIES", "WRITE"]].map((actions) => ({ acl: "dataModelInstancesAcl", actions, space }));
}

function stateNeeds(config: Config | undefined): Requirement[] {
  const store = config?.stateStore;
  if (store?.enabled === false) return [];
  const tables = store
    ? ["", "_failures", "_runs"].map((suffix) => ({ database: store.rawDatabase, name: store.rawTable + suffix }))
    : [undefined];
  return tables.flatMap((table) => ["READ", "WRITE"].map((action) => ({ acl: "rawAcl", actions: [action], table })));
}

function agentNeeds(call: Call, config: Config | undefined): Requirement[] {
  const usesAgent = config && !call.options.model && (config.llm?.provider ?? "agent") === "agent";
  return usesAgent ? ["READ", "RUN"].map((action) => ({ acl: "agentsAcl", actions: [action] })) : [];
}
