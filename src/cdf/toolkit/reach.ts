import { Document } from "yaml";
import { parseConfig } from "../../base/config/load.js";
import { DEFAULT_AGENT } from "../../base/config/payload.js";
import type { Config } from "../../base/config/schema.js";
import { stableJson } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { quoted, type StagedPipeline } from "./pipeline-config.js";
import { fill, isVariable, parseTemplate, printTemplate, type Values } from "./template.js";

/* What a pipeline's config names and its group and trigger must repeat: spaces, the view and the agent. */

type Value = string | string[];

/** Each gives YAML that may hold variables. They are functions, as only what the module uses has to be expressible. */
export interface Reach {
  recordSpaces(): unknown;
  /** With those of related nodes and lookups. */
  readSpaces(): unknown;
  view(): Record<string, unknown>;
  agent(): unknown;
}

/** The spaces that both `processing.spaces` and the filters allow. Empty where neither names any. */
export function recordSpacesOf({ processing }: Config): string[] {
  const filtered = processing.filters
    .filter(({ type, property }) => (type === "equals" || type === "in") && property.join(".") === "node.space")
    .map(({ value }) => [value].flat().map(String));
  const [first = [], ...others] = [processing.spaces, ...filtered].filter(({ length }) => length > 0);
  return first.filter((space) => others.every((list) => list.includes(space)));
}

function readSpacesOf(config: Config): string[] {
  const { processing, extraction } = config;
  const lookups = extraction.properties?.flatMap(({ lookup }) => lookup?.spaces ?? []) ?? [];
  return [
    ...recordSpacesOf(config),
    ...processing.spaces,
    ...Object.values(processing.relationSpaces).flat(),
    ...lookups,
  ];
}

/** The config of each partition. None where the function would refuse them, which is reported on its own. */
export function configsIn({ parts }: StagedPipeline, values: Values): Config[] {
  try {
    return parts.map(({ config }) => parseConfig(fill(printTemplate(config), values)));
  } catch (error) {
    if (error instanceof ExtractorError) return [];
    throw error;
  }
}

export function reachOf(pipeline: StagedPipeline, environments: Values[]): Reach {
  const stated = pipeline.parts[0]?.config.toJS({ maxAliasCount: -1 });
  const working = environments.flatMap((values) => {
    const [config, ...others] = configsIn(pipeline, values);
    return config ? [{ values, config, configs: [config, ...others] }] : [];
  });

  /** The config's own words if they give each environment its value, so that a changed variable needs no staging. */
  function repeated(words: Value, wantedIn: (environment: (typeof working)[number]) => Value, remedy: string): unknown {
    const wanted = working.map(wantedIn);
    const fits = (yaml: unknown): boolean =>
      working.every(({ values }, index) => isSame(builtFrom(yaml, values), wanted[index]));
    const found = [yamlOf(words, wanted[0]), yamlOf(wanted[0] ?? "")].find(fits);
    if (found) return found;
    const name = pipeline.id ?? "the pipeline";
    throw new ExtractorError(`The environments differ in a way that ${name}'s resources cannot follow. ${remedy}`);
  }
  const spaces = (spacesOf: (config: Config) => string[], remedy: string): unknown =>
    repeated(stated.processing?.spaces ?? [], ({ configs }) => [...new Set(configs.flatMap(spacesOf))], remedy);
  const ofView = (key: keyof Config["view"]): [string, unknown] => [
    key,
    repeated(stated.view?.[key] ?? "v1", ({ config }) => config.view[key], `Give view.${key} a variable of its own.`),
  ];
  const agentOf = ({ config }: { config: Config }): string => config.agent?.externalId ?? DEFAULT_AGENT;
  return {
    recordSpaces: () => spaces(recordSpacesOf, "Name each one's spaces in processing.spaces alone."),
    readSpaces: () => spaces(readSpacesOf, "List each one's spaces in extractorReadScope."),
    view: () => Object.fromEntries((["space", "externalId", "version"] as const).map(ofView)),
    agent: () =>
      // An environment that names no agent needs none, so it leaves the choice to the others.
      working.some(({ config }) => config.agent?.externalId) && isVariable(stated.agent?.externalId)
        ? quoted(stated.agent.externalId)
        : repeated(stated.agent?.externalId ?? DEFAULT_AGENT, agentOf, "Give agent.externalId a variable of its own."),
  };
}

/** A variable that stands for a whole list must not be in quotes. */
function yamlOf(words: Value, like: Value = words): unknown {
  if (Array.isArray(words)) return words.map((word) => quoted(String(word)));
  return Array.isArray(like) ? words : quoted(String(words));
}

function builtFrom(yaml: unknown, values: Values): unknown {
  return parseTemplate(fill(printTemplate(new Document(yaml)), values)).toJS();
}

function isSame(one: unknown, other: unknown): boolean {
  const sorted = (value: unknown): string => stableJson(Array.isArray(value) ? [...value].sort() : value);
  return sorted(one) === sorted(other);
}
