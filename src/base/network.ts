import { BlockList, isIP } from "node:net";
import type { Dispatcher } from "undici";
import { ExtractorError, messageOf } from "./errors.js";

type Variables = NodeJS.ReadOnlyDict<string>;

interface Proxy {
  variable: string;
  address: string;
  exceptions: string;
}

/** What `fetch` allows by itself, before the headers and within the body. */
const USUAL_SILENCE_MS = 300_000;
const TRUST_REMEDY =
  "If your company or its proxy issues its own certificates, set NODE_EXTRA_CA_CERTS to the PEM file of that " +
  "authority. Node reads it at start, so not from .env.";
const CERTIFICATE_REMEDIES: [code: RegExp, remedy: string][] = [
  [/ALTNAME|HOSTNAME_MISMATCH/, "It is for another name: use the address that it was issued for."],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, "Have it renewed, or correct this machine's clock."],
  [/SELF_SIGNED|^UNABLE_TO_(GET_ISSUER|VERIFY)|^CERT_|^INVALID_CA/, TRUST_REMEDY],
];

const proxyAgents = new Map<string, Dispatcher>();

/**
 * `fetch`, through the proxy that the environment names. A `silenceMs` of 0 waits as long as the signal allows.
 * It rejects with an `ExtractorError` where trying again cannot help, and otherwise with the bare reason.
 */
export function fetchThrough(
  env: Variables,
  url: string,
  init: RequestInit,
  silenceMs = USUAL_SILENCE_MS,
): Promise<Response> {
  return routed(env, url, init.signal, (route) => {
    const dispatcher = route.compose(
      (dispatch) => (options, handler) =>
        dispatch({ ...options, headersTimeout: silenceMs, bodyTimeout: silenceMs }, handler),
    );
    // Node's types describe the copy of undici that is inside Node.
    return fetch(url, { ...init, dispatcher: dispatcher as unknown as RequestInit["dispatcher"] });
  });
}

/** Gives `send` the dispatcher for `url`, and explains its failure as `fetchThrough` does. */
export async function routed<Reply>(
  env: Variables,
  url: string,
  signal: AbortSignal | null | undefined,
  send: (dispatcher: Dispatcher) => Promise<Reply>,
): Promise<Reply> {
  const proxy = proxyFor(url, env);
  try {
    return await send(await dispatcherFor(proxy));
  } catch (error) {
    signal?.throwIfAborted();
    throw explained(error, url, proxy);
  }
}

/** As curl reads them. A program that hands us only its keys still sits behind its machine's proxy. */
function proxyFor(url: string, env: Variables): Proxy | undefined {
  const read = (name: string): string | undefined =>
    [env, process.env].flatMap((from) => [from[name.toLowerCase()], from[name]]).find((value) => value !== undefined);
  const variable = [/^https:/i.test(url) ? "HTTPS_PROXY" : "HTTP_PROXY", "ALL_PROXY"].find((name) =>
    read(name)?.trim(),
  );
  const exceptions = read("NO_PROXY")?.trim() ?? "";
  if (!variable || isInRanges(url, exceptions)) return undefined;
  const given = read(variable)?.trim() ?? "";
  const address = given.includes("://") ? given.replace(/^socks(5h)?:/i, "socks5:") : `http://${given}`;
  if (/^(https?|socks5):/i.test(address) && URL.canParse(address) && !/%(?![\da-f]{2})/i.test(address)) {
    return { variable, address, exceptions };
  }
  throw new ExtractorError(
    `${variable} is not a proxy's address. Give one such as http://proxy.example.com:3128, with any password percent-encoded.`,
    { code: "invalid_config" },
  );
}

/** The agent knows only names, and companies list their own networks as 10.0.0.0/8. */
function isInRanges(url: string, exceptions: string): boolean {
  const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");
  const ranges = new BlockList();
  for (const [, network = "", bits] of exceptions.matchAll(/([^\s,/]+)\/(\d+)/g)) {
    const isRange = isIP(network) > 0 && Number(bits) <= (isIP(network) === 6 ? 128 : 32);
    if (isRange) ranges.addSubnet(network, Number(bits), familyOf(network));
  }
  const host = new URL(url).hostname.replace(/[[\]]/g, "");
  return ranges.check(host, familyOf(host));
}

async function dispatcherFor(proxy: Proxy | undefined): Promise<Dispatcher> {
  const { EnvHttpProxyAgent, getGlobalDispatcher } = await import("undici");
  if (!proxy) return getGlobalDispatcher();
  const { address, exceptions } = proxy;
  const key = `${address} ${exceptions}`;
  // Company proxies commonly refuse a tunnel to any port but 443, so plain http is forwarded.
  const options = { httpProxy: address, httpsProxy: address, noProxy: exceptions, proxyTunnel: false };
  const agent = proxyAgents.get(key) ?? new EnvHttpProxyAgent(options);
  proxyAgents.set(key, agent);
  return agent;
}

function explained(error: unknown, url: string, proxy: Proxy | undefined): Error {
  const reason = reasonOf(error);
  const { code = "" } = rootOf(error) as { code?: string };
  const [, remedy] = CERTIFICATE_REMEDIES.find(([pattern]) => pattern.test(code)) ?? [];
  if (remedy)
    return new ExtractorError(`The certificate of ${new URL(url).host} is refused (${reason}). ${remedy}`, {
      code: "network_error",
    });
  if (proxy && reason.includes("(407)")) {
    const login = "Put yours in its address, as http://user:password@host:port. Only Basic logins are supported.";
    return new ExtractorError(`The proxy in ${proxy.variable} asks for a login (407). ${login}`, {
      code: "network_error",
    });
  }
  return new Error(proxy ? `${reason}; ${proxy.variable} applies unless NO_PROXY names the host` : reason);
}

/** The words of the innermost cause, as `fetch` itself says only that it failed. */
export function reasonOf(error: unknown): string {
  const root = rootOf(error);
  return messageOf(root instanceof AggregateError ? root.errors[0] : root) || "no reason was given";
}

function rootOf(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootOf(error.cause) : error;
}
