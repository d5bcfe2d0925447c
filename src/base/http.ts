import { pipeline, Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { ExtractorError } from "./errors.js";
import { fetchThrough, routed } from "./network.js";

export interface HttpRequest {
  method: string;
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** A larger response is abandoned while it arrives. */
  maxResponseBytes?: number;
}

export interface HttpResponse {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: string;
}

/** Sends one request. It rejects only when no whole response arrived. */
export type Transport = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

type StreamedResponse = Omit<HttpResponse, "body"> & { body: AsyncIterable<Uint8Array> | null };
type HttpClient = (env: Environment, request: HttpRequest, signal: AbortSignal) => Promise<StreamedResponse>;

const CLIENTS: Record<"fetch" | "undici", HttpClient> = {
  async fetch(env, { method, url, headers, body }, signal) {
    const response = await fetchThrough(env, url, { method, headers, body, signal, redirect: "manual" }, 0);
    // Abandoning the web stream itself would wait for any clone that a mock or a tracer has left unread.
    const stream = response.body && Readable.fromWeb(response.body);
    return { status: response.status, headers: Object.fromEntries(response.headers), body: stream };
  },
  async undici(env, { method, url, headers: given, body }, signal) {
    const { request } = await import("undici");
    const headers = { accept: "*/*", "user-agent": "node", "accept-encoding": "gzip", ...given };
    const response = await routed(env, url, signal, (dispatcher) =>
      request(url, { method, headers, body, signal, dispatcher, headersTimeout: 0, bodyTimeout: 0 }),
    );
    const isPacked = response.headers["content-encoding"] === "gzip";
    return {
      status: response.statusCode,
      headers: Object.fromEntries(Object.entries(response.headers).map(([name, all]) => [name, String(all)])),
      // An error reaches whoever reads the stream.
      body: isPacked ? pipeline(response.body, createGunzip(), () => {}) : response.body,
    };
  },
};
let client = CLIENTS.fetch;

/** Our own processes use undici, which needs less CPU. As a library we use `fetch`, so the host's mocks and tracing work. */
export function useHttpClient(name: keyof typeof CLIENTS): void {
  client = CLIENTS[name];
}

/** Follows no redirect, which could take a key elsewhere. Only the signal limits the time. */
export function transportFor(env: Environment): Transport {
  return async (sent, signal) => {
    const { status, headers, body } = await client(env, sent, signal);
    return { status, headers, body: await textOf(body, sent.maxResponseBytes) };
  };
}

export class ResponseTooLarge extends ExtractorError {}

async function textOf(body: StreamedResponse["body"], maxBytes = Number.POSITIVE_INFINITY): Promise<string> {
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for await (const part of body ?? []) {
    bytes += part.length;
    if (bytes > maxBytes) {
      throw new ResponseTooLarge(`The response was over ${maxBytes} bytes, and was abandoned.`, {
        code: "network_error",
      });
    }
    parts.push(part);
  }
  return new TextDecoder().decode(Buffer.concat(parts));
}

export type Environment = Readonly<Record<string, string | undefined>>;
