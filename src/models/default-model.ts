import type { Config } from "../base/config/schema.js";
import type { Environment } from "../base/http.js";

const DEFAULT_HOSTED_MODEL = "gpt-6-luna";
const FORMER_HOSTED_MODELS = ["gpt-4.1-mini"];

export type Llm = NonNullable<Config["llm"]>;

/** The endpoint that the environment names, or else the local model. */
export function defaultLlm(env: Environment, model: string | undefined): Llm {
  const hasEndpoint = env.OPENAI_API_KEY?.trim() || env.OPENAI_BASE_URL?.trim();
  if (!hasEndpoint) return { provider: "local", model };
  return { provider: "openai", model: model ?? (env.OPENAI_MODEL?.trim() || DEFAULT_HOSTED_MODEL) };
}

/** The earlier defaults that a model has replaced. Their answers stay valid, or an upgrade would pay for them again. */
export function predecessorsOf(modelName: string): string[] {
  return modelName === `openai/${DEFAULT_HOSTED_MODEL}` ? FORMER_HOSTED_MODELS.map((model) => `openai/${model}`) : [];
}

/** An agent and CDF's own models cannot be reached from a local project. */
export function needsCdf({ llm }: Config): boolean {
  return !["openai", "azure", "local", "none"].includes(llm?.provider ?? "agent");
}

export function describeLlm({ provider, model }: Llm): string {
  if (provider === "none") return "no model";
  return provider === "local" ? `the local model${model ? ` ${model}` : ""}` : `${provider}/${model ?? "default"}`;
}
