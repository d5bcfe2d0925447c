import type { Clock } from "../base/clock.js";
import { jsonIn } from "../base/data.js";
import { ConfigError, ExtractorError, type Problem } from "../base/errors.js";
import type { Environment, Transport } from "../base/http.js";
import type { Log } from "../base/log.js";

export interface AccessToken {
  value: string;
  expiresAtMs: number;
}

/** `renew` is true after CDF refused the last token. */
export type TokenSource = (renew: boolean, signal: AbortSignal) => Promise<AccessToken>;

export interface Access {
  baseUrl: string;
  project: string;
  tokenSource: TokenSource;
}

interface Host {
  env: Environment;
  token?: (renew: boolean) => Promise<string>;
  transport: Transport;
  clock: Clock;
  log: Log;
}

/** A host's token has no known lifetime, so the host is asked again this often. */
const HOST_TOKEN_LIFETIME_MS = 60_000;

/** The Toolkit's flows in which a person signs in. */
const PERSONAL_FLOWS = ["interactive", "device_code", "session"];
const COGNITE_TOKEN_URL = "https://auth.cognite.com/oauth2/token";

/** The environment, and what is missing from it. */
class Variables {
  readonly problems: Problem[] = [];

  constructor(private readonly env: Environment) {}

  read(name: string): string | undefined {
    return this.env[name]?.trim() || undefined;
  }

  need(key: string, message: string, fallback?: string): string {
    const value = this.read(key) ?? fallback;
    if (!value) this.problems.push({ key, message });
    return value ?? "";
  }

  get clusterUrl(): string | undefined {
    const cluster = this.read("CDF_CLUSTER");
    return cluster && `https://${cluster}.cognitedata.com`;
  }
}

/** Reads the variables that the Cognite Toolkit uses. */
export function accessFrom(host: Host): Access {
  const variables = new Variables(host.env);
  const { problems, clusterUrl } = variables;
  const unset = "Not set. Set it, or CDF_CLUSTER, in the environment or in .env.";
  const baseUrl = variables.need("CDF_URL", unset, clusterUrl).replace(/\/+$/, "");
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    problems.push({
      key: "CDF_URL",
      message: "Not an address. Give one such as https://westeurope-1.cognitedata.com.",
    });
  }
  const project = variables.need("CDF_PROJECT", "Not set. Set it to the CDF project's name.");
  host.log.keepSecret(variables.read("IDP_CLIENT_SECRET"));
  const tokenSource = tokenSourceFrom(variables, host, baseUrl);
  if (!tokenSource || problems.length > 0) throw new ConfigError(problems);
  return { baseUrl, project, tokenSource };
}

function tokenSourceFrom(variables: Variables, host: Host, baseUrl: string): TokenSource | undefined {
  const { token, clock } = host;
  if (token) return async (renew) => ({ value: await token(renew), expiresAtMs: clock.now() + HOST_TOKEN_LIFETIME_MS });
  const fixed = variables.read("CDF_TOKEN");
  if (fixed && variables.read("LOGIN_FLOW") !== "client_credentials") {
    return async () => ({ value: fixed, expiresAtMs: Number.POSITIVE_INFINITY });
  }
  const [client_id, client_secret] = [variables.read("IDP_CLIENT_ID"), variables.read("IDP_CLIENT_SECRET")];
  if (!client_id || !client_secret) return void variables.problems.push(missingCredentials(variables));
  const { url, ...form } = providerFrom(variables, baseUrl);
  return clientCredentials(url, { client_id, client_secret, ...form }, host);
}

function missingCredentials(variables: Variables): Problem {
  const flow = variables.read("LOGIN_FLOW") ?? "";
  const client = "IDP_CLIENT_ID, IDP_CLIENT_SECRET and IDP_TENANT_ID or IDP_TOKEN_URL";
  if (PERSONAL_FLOWS.includes(flow.toLowerCase())) {
    const remedy = `Set CDF_TOKEN to an access token, or use LOGIN_FLOW=client_credentials with a service's ${client}.`;
    return { key: "LOGIN_FLOW", message: `The flow ${flow}, in which a person signs in, is not supported. ${remedy}` };
  }
  if (flow === "token") return { key: "CDF_TOKEN", message: "Not set. LOGIN_FLOW=token needs it." };
  if (variables.read("IDP_CLIENT_ID")) {
    return { key: "IDP_CLIENT_SECRET", message: "Not set. IDP_CLIENT_ID needs it. If it has none, set CDF_TOKEN." };
  }
  return flow === "client_credentials"
    ? { key: "IDP_CLIENT_ID", message: `Not set. LOGIN_FLOW=client_credentials needs ${client}.` }
    : { key: "CDF_TOKEN", message: `No credentials. Set it, or ${client}.` };
}

/** Where the token comes from and what it is for, with the Toolkit's defaults for each `PROVIDER`. */
function providerFrom(variables: Variables, baseUrl: string): { url: string; scope?: string; audience?: string } {
  const provider = variables.read("PROVIDER")?.toLowerCase();
  if (provider === "cdf") return { url: COGNITE_TOKEN_URL };
  const [tenant, project] = [variables.read("IDP_TENANT_ID"), variables.read("CDF_PROJECT")];
  const entraUrl = tenant && `https://login.microsoftonline.com/${encodeURIComponent(tenant)}/oauth2/v2.0/token`;
  const url =
    provider === "auth0" || provider === "other"
      ? variables.need("IDP_TOKEN_URL", `Not set. PROVIDER=${provider} needs it.`)
      : variables.need("IDP_TOKEN_URL", "Not set. Set it, or IDP_TENANT_ID.", entraUrl);
  // A token is for the cluster, even where CDF_URL is a private link to it.
  const usual =
    provider === "auth0"
      ? { scope: "IDENTITY user_impersonation", audience: `https://${project}.fusion.cognite.com/${project}` }
      : { scope: `${variables.clusterUrl ?? baseUrl}/.default`, audience: variables.clusterUrl };
  const scope = variables.read("IDP_SCOPES")?.replace(/[\s,]+/g, " ") ?? usual.scope;
  const audience = variables.read("IDP_AUDIENCE") ?? usual.audience;
  return { url, scope, ...(audience && { audience }) };
}

function clientCredentials(url: string, form: Record<string, string>, { transport, clock }: Host): TokenSource {
  const body = new URLSearchParams({ grant_type: "client_credentials", ...form }).toString();
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return async (_renew, signal) => {
    const response = await transport({ method: "POST", url, headers, body }, signal);
    if (response.status === 429 || response.status >= 500) {
      throw new Error(`the identity provider answered ${response.status}`);
    }
    const grant = jsonIn<{ access_token?: string; expires_in?: unknown; error?: string }>(response.body) ?? {};
    if (!grant.access_token) {
      throw new ExtractorError(
        `The identity provider gave no token (${response.status} ${grant.error ?? "with no reason"}). ` +
          "Check IDP_CLIENT_ID, IDP_CLIENT_SECRET, PROVIDER, and IDP_TENANT_ID or IDP_TOKEN_URL.",
        { code: "access_denied" },
      );
    }
    const lifetimeMs = (Number(grant.expires_in) || 300) * 1000;
    return { value: grant.access_token, expiresAtMs: clock.now() + lifetimeMs * 0.9 };
  };
}
