import type { Problem } from "../../base/errors.js";
import type { Environment } from "../../base/http.js";

/** Where an OpenAI-compatible model is served. Only `model` comes from the pipeline's config. */
export interface Server {
  flavour: "openai" | "azure" | "compatible";
  model: string;
  baseUrl: string;
  query: Record<string, string>;
  key?: string;
  /** For remedies. */
  variables: Variables;
}

interface Variables {
  address: string;
  key: string;
}

const OPENAI: Variables = { address: "OPENAI_BASE_URL", key: "OPENAI_API_KEY" };
const AZURE: Variables = { address: "AZURE_OPENAI_ENDPOINT", key: "AZURE_OPENAI_API_KEY" };
const OPENAI_URL = "https://api.openai.com/v1";
const WHERE = "in the environment or the function's secrets";
/** A deployment's name becomes part of the path. */
const DEPLOYMENT_NAME = /^\w[\w.-]*$/;

export function openAiServer(env: Environment, configuredModel: string | undefined): Server | Problem[] {
  const model = configuredModel ?? read(env, "OPENAI_MODEL");
  const url = parseAddress(read(env, OPENAI.address) ?? OPENAI_URL);
  const key = read(env, OPENAI.key);
  const isOpenAi = url !== undefined && /(^|\.)api\.openai\.com$/.test(url.hostname);
  const problems = malformed(env, OPENAI);
  if (isOpenAi && !key) {
    problems.push({ key: OPENAI.key, message: `Not set. Set it, or OPENAI_BASE_URL for your own server, ${WHERE}.` });
  }
  if (!model) problems.push({ key: "llm.model", message: "Not set. Name the model there, or in OPENAI_MODEL." });
  if (!url || !model || problems.length > 0) return problems;
  const query = Object.fromEntries(url.searchParams);
  return { flavour: isOpenAi ? "openai" : "compatible", model, baseUrl: baseOf(url), query, key, variables: OPENAI };
}

export function azureServer(env: Environment, model: string | undefined): Server | Problem[] {
  // Always a whole pair, so that a change of provider cannot send one service's key to another.
  const variables = !read(env, AZURE.address) && read(env, OPENAI.address) ? OPENAI : AZURE;
  const problems = malformed(env, variables);
  for (const name of [variables.address, variables.key].filter((name) => !read(env, name))) {
    problems.push({ key: name, message: `Not set. Set ${AZURE.address} and ${AZURE.key} ${WHERE}.` });
  }
  if (!model || !DEPLOYMENT_NAME.test(model)) {
    const cause = model ? "Not a deployment's name" : "Not set";
    const message = `${cause}. Name the Azure deployment: letters, digits, "-", "_", ".".`;
    problems.push({ key: "llm.model", message });
  }
  const url = parseAddress(read(env, variables.address) ?? "");
  if (!url || !model || problems.length > 0) return problems;
  const version = read(env, "OPENAI_API_VERSION") ?? read(env, "AZURE_OPENAI_API_VERSION");
  const route = azureRoute(url, model, version ?? url.searchParams.get("api-version"));
  return { flavour: "azure", model, ...route, key: read(env, variables.key), variables };
}

/** Dated versions of the API name the deployment in the path; `v1` names it in the body. */
function azureRoute(url: URL, deployment: string, version: string | null): Pick<Server, "baseUrl" | "query"> {
  const base = baseOf(url);
  const root = base.replace(/(?<!\/)(\/openai)?(\/v1|\/deployments\/[^/]+)?$/, "");
  if (version && /^\d/.test(version)) {
    return { baseUrl: `${root}/openai/deployments/${deployment}`, query: { "api-version": version } };
  }
  return { baseUrl: base.endsWith("/v1") ? base : `${root}/openai/v1`, query: {} };
}

function read(env: Environment, name: string): string | undefined {
  return env[name]?.trim() || undefined;
}

function parseAddress(address: string): URL | undefined {
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : undefined;
  return url?.username || url?.password ? undefined : url;
}

/** People paste the whole address of the endpoint as often as its base. */
function baseOf(url: URL): string {
  return url.origin + url.pathname.replace(/(\/chat\/completions)?\/*$/, "");
}

/** Neither value is repeated: a key may have been put in the wrong variable. */
function malformed(env: Environment, variables: Variables): Problem[] {
  const problems: Problem[] = [];
  const address = read(env, variables.address);
  if (address && !parseAddress(address)) {
    const message = "Not a usable address. Give one that starts with https:// or http:// and holds no password.";
    problems.push({ key: variables.address, message });
  }
  if (/[^\x20-\x7e]/.test(read(env, variables.key) ?? "")) {
    problems.push({ key: variables.key, message: "Holds a line break or a character that no key has. Copy it again." });
  }
  return problems;
}
