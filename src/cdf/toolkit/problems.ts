import { parseDocument } from "yaml";
import { parseConfig } from "../../base/config/load.js";
import { type Config, MONTHLY_CAPS } from "../../base/config/schema.js";
import { environmentFrom, secretsFor } from "../../base/config/secrets.js";
import { ConfigError, ExtractorError, type Problem } from "../../base/errors.js";
import type { Environment } from "../../base/http.js";
import { problemsWithoutViews } from "../../extract/plan/plan.js";
import { hasModel, modelName } from "../../models/create.js";
import { unpricedCaps } from "../../models/limits/prices.js";
import { azureServer, openAiServer } from "../../models/providers/servers.js";
import type { ToolkitEnvironment } from "./environments.js";
import { parsePipeline, type StagedPipeline } from "./pipeline-config.js";
import { recordSpacesOf } from "./reach.js";
import { configPath, type Files, FUNCTION_DEFINITION, OPTIONAL_VARIABLES } from "./resources.js";
import { fill, isBlank, isVariable, type Values, variablesIn, withPlaceholders } from "./template.js";

/* What would fail or do harm after a deploy, as far as it can be told without CDF. Staging refuses it. */

const SETTINGS = "extractorFunctionSettings";
const FROM_ENVIRONMENT = /\$\{[A-Za-z_][\w-]*\}/g;
/** Stands for a value that the Toolkit takes from the environment, and passes for a key or an address. */
const SET_AT_DEPLOY = "https://set-at-deploy.invalid";

export interface Built {
  pipelines: StagedPipeline[];
  /** As the Toolkit will read them, with the user's edits. */
  files: Files;
  /** Such a module may read every space, and spend without a cap. */
  hasFormerDefaults: boolean;
}

export function problemsIn(
  { file, variables }: Pick<ToolkitEnvironment, "file" | "variables">,
  built: Built,
): Problem[] {
  const values = variables as Values;
  const used = new Set([...built.files.values()].flatMap(variablesIn));
  const ofVariable = (name: string, message: string): Problem => ({ key: `${file}: ${name}`, message });
  const unset = [...used].filter((name) => !values.has(name));
  if (unset.length > 0) return unset.map((name) => ofVariable(name, "Not set, and the module uses it. Add it."));
  const empty = [...used]
    .filter((name) => OPTIONAL_VARIABLES.some((each) => name.startsWith(each)) && isBlank(values.get(name)))
    .map((name) => ofVariable(name, "Empty, and another environment sets it. Set it in all of them, or in none."));
  const env = functionEnvironment(fill(built.files.get(FUNCTION_DEFINITION) ?? "", values));
  if (!env) return [ofVariable(SETTINGS, "Not a map. Write it as JSON in single quotes, or as '{}'.")];
  const ofConfigs = built.pipelines.flatMap((pipeline) =>
    pipeline.parts.flatMap((part) => {
      const template = built.files.get(configPath(pipeline, part)) ?? "";
      return problemsOfConfig(fill(template, values), env, { ...built, pipeline }).map(({ key, message }) => {
        const name = key === SETTINGS ? key : variableAt(template, key);
        return name ? ofVariable(name, message) : { key: `${pipeline.pipelineConfig ?? file}: ${key}`, message };
      });
    }),
  );
  return [...empty, ...ofConfigs];
}

/** The variable that gives a key of the config its value. */
function variableAt(template: string, key: string): string | undefined {
  const value = parsePipeline(template).config.getIn(key.replace(/\[.*/, "").split("."));
  return isVariable(value) ? variablesIn(withPlaceholders(String(value)))[0] : undefined;
}

/** What the function will find in its environment. Undefined if its definition cannot be read. */
function functionEnvironment(definition: string): Environment | undefined {
  try {
    const document = parseDocument(definition.replace(FROM_ENVIRONMENT, SET_AT_DEPLOY), { merge: true });
    if (document.errors.length > 0) return undefined;
    const [{ secrets, envVars }] = [document.toJS()].flat();
    const all = { ...envVars, ...environmentFrom(secrets ?? {}).env };
    return Object.fromEntries(Object.entries(all).map(([name, value]) => [name, String(value)]));
  } catch {
    return undefined;
  }
}

type Setting = Built & { pipeline: StagedPipeline };

function problemsOfConfig(text: string, env: Environment, setting: Setting): Problem[] {
  const references = [...new Set(text.match(FROM_ENVIRONMENT))];
  if (references.length > 0) {
    const message =
      `It holds ${references.join(", ")}. The Toolkit uses that form for secrets, and a config is stored in CDF and ` +
      "shown to the model. Write the value itself, or a {{ variable }} that holds it. A model's key belongs in " +
      `${SETTINGS}.`;
    return [{ key: "the pipeline's config", message }];
  }
  try {
    const config = parseConfig(text);
    return [
      ...problemsWithoutViews(config),
      ...modelProblems(config, env),
      ...unbounded(config, setting),
      ...(setting.pipeline.onChange ? endlessRuns(config) : []),
    ];
  } catch (error) {
    if (error instanceof ConfigError) return error.problems;
    if (error instanceof ExtractorError) return [{ key: "the pipeline's config", message: error.message }];
    throw error;
  }
}

function modelProblems(config: Config, env: Environment): Problem[] {
  const { provider = "agent", model } = config.llm ?? {};
  if (provider === "local") {
    const message = "A CDF function cannot run the local model. Use an agent, or openai, azure, cdf or none.";
    return [{ key: "llm.provider", message }];
  }
  if (provider === "agent" && !config.agent?.externalId) {
    return [
      { key: "agent.externalId", message: "Not set. Name an Atlas AI agent, or set llm.provider and llm.model." },
    ];
  }
  if (provider === "cdf" && !model) return [{ key: "llm.model", message: "Not set. Name a model of the project's." }];
  if (provider !== "openai" && provider !== "azure") return unpricedCaps(config.spending, modelName(config));
  const server = (provider === "openai" ? openAiServer : azureServer)(env, model);
  if (!Array.isArray(server)) return unpricedCaps(config.spending, `${provider}/${server.model}`);
  return server.map((problem) => {
    const [secret, name] = secretsFor(provider).find(([, variable]) => variable === problem.key) ?? [];
    if (!secret || !isBlank(env[problem.key])) return problem;
    const example = `'{"secrets": {"${secret}": "\${${name}}"}}'`;
    return {
      key: SETTINGS,
      message: `The provider ${provider} needs more. Add the secret ${secret}, as in ${example}`,
    };
  });
}

function unbounded(config: Config, { pipeline, hasFormerDefaults }: Setting): Problem[] {
  const { spending, stateStore } = config;
  const problems: Problem[] = [];
  const needsSpaces = !hasFormerDefaults || pipeline.onChange || pipeline.emptyScopes.length > 0;
  if (needsSpaces && recordSpacesOf(config).length === 0) {
    const message = "Name the spaces that the records are in, with those of every partition, such as [plant_a].";
    problems.push({ key: pipeline.pipelineConfig === null ? "processingSpaces" : "processing.spaces", message });
  }
  const canCount = stateStore.enabled && stateStore.onUnavailable === "fail";
  if (!hasFormerDefaults && hasModel(config) && canCount && MONTHLY_CAPS.every((cap) => spending[cap] === undefined)) {
    const message = "A pipeline that asks a model needs a monthly cap. Set this one, or one on tokens or cost.";
    problems.push({ key: "spending.maxModelCallsPerMonth", message });
  }
  return problems;
}

/** Our own writes fire the trigger too. That ends only if a run that finds nothing new writes nothing. */
function endlessRuns({ stateStore }: Config): Problem[] {
  const keys = [stateStore.forceRerun && "stateStore.forceRerun", !stateStore.enabled && "stateStore.enabled"];
  const message =
    "With this, every run starts over, and its writes would start the next. Change it, or stage with --no-on-change.";
  return keys.flatMap((key) => (key ? [{ key, message }] : []));
}
