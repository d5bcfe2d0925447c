import type { Config } from "../base/config/schema.js";
import { ConfigError } from "../base/errors.js";
import type { Environment } from "../base/http.js";

export const DEFAULT_LOCAL_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct:Q4_0";
const DEFAULT_HOSTED_MODEL = "gpt-6-luna";

export type Llm = NonNullable<Config["llm"]>;

export interface ModelChoice {
  env: Environment;
  /** In place of the config's. */
  model?: string;
  /** The caller brings a model of its own. */
  hasOwnModel?: boolean;
  /** False for a command that asks no model. */
  checksModel?: boolean;
  /** Told of a model that the config does not name. */
  note?(message: string): void;
}

/** The endpoint that the environment names, or else the local model. */
export function defaultLlm(env: Environment, model: string | undefined): Llm {
  const hasEndpoint = env.OPENAI_API_KEY?.trim() || env.OPENAI_BASE_URL?.trim();
  if (!hasEndpoint) return { provider: "local", model };
  return { provider: "openai", model: model ?? (env.OPENAI_MODEL?.trim() || DEFAULT_HOSTED_MODEL) };
}

/** Whether `defaultLlm` fell back on the local model, which nobody has agreed to download. */
export function isUnchosenDownload({ provider, model }: Llm): boolean {
  return provider === "local" && model === undefined;
}

/**
 * The model for work on a file, an array or the demo. The default applies only where a model is needed and the config
 * names none. A local model is left without a name only then, which tells the host to ask before it downloads.
 */
export function llmWithoutCdf({ llm, agent }: Config, choice: ModelChoice & { isNeeded: boolean }): Llm {
  const { env, model, hasOwnModel, checksModel = true, isNeeded, note } = choice;
  const provider = llm?.provider ?? (agent?.externalId ? "agent" : undefined);
  const isInCdf = provider === "agent" || provider === "cdf";
  const name = model ?? (isInCdf ? undefined : llm?.model);
  if (provider === "local") return { ...llm, model: name ?? DEFAULT_LOCAL_MODEL };
  if (provider && !isInCdf) return { ...llm, model: name };
  const isNamed = name !== undefined || hasOwnModel;
  if (isInCdf && isNeeded && !isNamed && checksModel) {
    const message =
      `The config's ${provider === "agent" ? "agent" : "model"} is in CDF, where only a pipeline can ask it. ` +
      "To send these texts to another model, set llm.provider to openai, azure or local, or give --model.";
    throw new ConfigError([{ key: provider === "agent" ? "agent.externalId" : "llm.provider", message }]);
  }
  const chosen: Llm = isNeeded || isNamed ? { ...llm, ...defaultLlm(env, name) } : { provider: "none" };
  if (checksModel) note?.(`The config names no model that works without CDF, so ${describeLlm(chosen)} is used.`);
  return chosen;
}

export function describeLlm({ provider, model }: Llm): string {
  if (provider === "none") return "no model";
  return provider === "local" ? `the local model${model ? ` ${model}` : ""}` : `${provider}/${model ?? "default"}`;
}
