import type { Clock } from "../base/clock.js";
import type { Config } from "../base/config/schema.js";
import { messageOf, type Problem } from "../base/errors.js";
import { type Environment, transportFor } from "../base/http.js";
import type { Log } from "../base/log.js";
import type { Cdf } from "../cdf/client.js";
import { type Model, ModelError } from "./model.js";
import { AtlasAgent } from "./providers/atlas-agent.js";
import { cdfEndpoint } from "./providers/cdf-endpoint.js";
import { ChatCompletions } from "./providers/chat-completions.js";
import { openAiEndpoint } from "./providers/openai-endpoint.js";
import { azureServer, openAiServer, type Server } from "./providers/servers.js";

interface ModelHost {
  env: Environment;
  log: Log;
  clock: Clock;
  cdf: Cdf;
  localModel?: (model: string | undefined) => Model;
}

const NO_MODEL: Model = {
  name: "none",
  complete: () => Promise.reject(new ModelError("fatal", "There is no model to ask, as llm.provider is none.")),
};

export function hasModel({ llm }: Config): boolean {
  return llm?.provider !== "none";
}

/** The model as far as the config names it. `Model.name` also knows a default that comes from elsewhere. */
export function modelName({ llm, agent }: Config): string {
  const provider = llm?.provider ?? "agent";
  const model = provider === "agent" ? agent?.externalId : llm?.model;
  return model ? `${provider}/${model}` : provider;
}

/** Never throws: what cannot work is left for `check` to report, beside the config's other problems. */
export function createModel(config: Config, host: ModelHost): Model {
  host.log.keepSecret(host.env.OPENAI_API_KEY?.trim());
  host.log.keepSecret(host.env.AZURE_OPENAI_API_KEY?.trim());
  const chosen = choose(config, host);
  return Array.isArray(chosen) ? unusable(modelName(config), chosen) : chosen;
}

function choose(config: Config, host: ModelHost): Model | Problem[] {
  const { model, reasoningEffort } = config.llm ?? {};
  switch (config.llm?.provider ?? "agent") {
    case "agent":
      return agentModel(config, host);
    case "openai":
      return hostedModel("openai", openAiServer(host.env, model), host, reasoningEffort);
    case "azure":
      return hostedModel("azure", azureServer(host.env, model), host, reasoningEffort);
    case "cdf":
      if (model) return new ChatCompletions(modelName(config), model, cdfEndpoint(host.cdf), host, reasoningEffort);
      return [
        {
          key: "llm.model",
          message: "Not set. Name a model that the project offers, with its prefix: azure/, aws/ or gcp/.",
        },
      ];
    case "none":
      return NO_MODEL;
    case "local":
      return localModel(model, host);
  }
}

function agentModel(config: Config, host: ModelHost): Model | Problem[] {
  const { agent, llm } = config;
  if (agent?.externalId) {
    if (llm?.model)
      host.log.warn("llm.model is ignored, as the agent has a model of its own. Set llm.provider to use it.");
    if (llm?.reasoningEffort) host.log.warn("llm.reasoningEffort is ignored, as an agent takes none.");
    return new AtlasAgent(modelName(config), agent.externalId, host);
  }
  if (llm?.model && !llm.provider) {
    return [{ key: "llm.provider", message: "Not set, though llm.model is. Use openai, azure, cdf or local." }];
  }
  return [{ key: "agent.externalId", message: "Not set. Name an Atlas AI agent, or set llm.provider and llm.model." }];
}

function hostedModel(
  provider: string,
  server: Server | Problem[],
  host: ModelHost,
  effort?: string,
): Model | Problem[] {
  if (Array.isArray(server)) return server;
  return new ChatCompletions(
    `${provider}/${server.model}`,
    server.model,
    openAiEndpoint(server, transportFor(host.env)),
    host,
    effort,
  );
}

function localModel(model: string | undefined, host: ModelHost): Model | Problem[] {
  if (!host.localModel) {
    const message = "The local model runs only from the command line. Use an agent, or openai, azure or cdf.";
    return [{ key: "llm.provider", message }];
  }
  try {
    return host.localModel(model);
  } catch (error) {
    return [{ key: "llm.model", message: messageOf(error) }];
  }
}

function unusable(name: string, problems: Problem[]): Model {
  const summary = problems.map(({ key, message }) => `${key}: ${message}`).join(" ");
  return { name, check: async () => problems, complete: () => Promise.reject(new ModelError("fatal", summary)) };
}
