import type { HttpResponse, Transport } from "../base/http.js";
import { packages } from "../base/packages.js";

export interface SdkRequest {
  method: "GET" | "POST";
  /** Below the project's prefix, or from the root if it starts with `/api/`. */
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  headers?: Record<string, string>;
  maxResponseBytes?: number;
  /** The reply is a text, and not JSON. */
  isPlainText?: boolean;
}

interface RoundTrip {
  isPlainText?: boolean;
  signal: AbortSignal;
  maxResponseBytes?: number;
  response?: HttpResponse;
}

interface PreparedRequest {
  method: string;
  headers: Record<string, string>;
  data?: unknown;
  exchange: RoundTrip;
}

/** The SDK's own types do not compile under `nodenext`, so our published types must not lead to them. */
export interface SdkClient {
  readonly project: string;
  exchange(request: SdkRequest, token: string, signal: AbortSignal): Promise<HttpResponse>;
}

let Client: ReturnType<typeof abortableClient> | undefined;

export function createSdkClient(baseUrl: string, project: string, transport: Transport): SdkClient {
  Client ??= abortableClient();
  return new Client(baseUrl, project, transport);
}

/**
 * The SDK builds each request: address, headers, and the guard that keeps a token on its own origin. Its last
 * step, the fetch, cannot be aborted and has no time limit, so ours takes that step's place. That step is not
 * public API, which is why the SDK's version is pinned. Its retries and token handling are off: see `Cdf`.
 */
function abortableClient(): new (baseUrl: string, project: string, transport: Transport) => SdkClient {
  return class extends packages.cognite().CogniteClient {
    constructor(baseUrl: string, project: string, transport: Transport) {
      super({ appId: "ai-property-extractor", baseUrl, project, oidcTokenProvider: async () => "" });
      Object.assign(this.httpClient, {
        async executeRequest({ method, headers, data, exchange }: PreparedRequest, url: string): Promise<unknown> {
          const sent = Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
          sent.accept = exchange.isPlainText ? "text/plain" : "application/json";
          if (data !== undefined) sent["content-type"] = "application/json";
          const body = data === undefined ? undefined : JSON.stringify(data);
          const { maxResponseBytes, signal } = exchange;
          exchange.response = await transport({ method, url, headers: sent, body, maxResponseBytes }, signal);
          // The caller checks the real status; the SDK's own errors would embed record data.
          return { status: 200, headers: {}, data: undefined };
        },
      });
    }

    async exchange(request: SdkRequest, token: string, signal: AbortSignal): Promise<HttpResponse> {
      const exchange: RoundTrip = {
        signal,
        maxResponseBytes: request.maxResponseBytes,
        isPlainText: request.isPlainText,
      };
      const path = request.path.startsWith("/api/") ? request.path : `${this.projectUrl}${request.path}`;
      const options = {
        params: request.query,
        data: request.body,
        headers: { ...request.headers, Authorization: `Bearer ${token}` },
        retryValidator: false as const,
        exchange,
      };
      await (request.method === "GET" ? this.get(path, options) : this.post(path, options));
      if (!exchange.response) throw new Error("This version of @cognite/sdk bypassed the transport.");
      return exchange.response;
    }
  };
}
