import { ExtractorError } from "./errors.js";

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

/** Carries one request to CDF or its identity provider. It rejects only when no whole response arrived. */
export type Transport = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

export const networkTransport: Transport = async ({ method, url, headers, body, maxResponseBytes }, signal) => {
  const response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
  const text = maxResponseBytes ? (await readAtMost(response, maxResponseBytes)).toString() : await response.text();
  return { status: response.status, headers: Object.fromEntries(response.headers), body: text };
};

export class ResponseTooLarge extends ExtractorError {}

export async function readAtMost({ body }: Response, maxBytes: number): Promise<Buffer> {
  if (!body) return Buffer.alloc(0);
  const reader = body.getReader();
  const parts: Uint8Array[] = [];
  let bytes = 0;
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    bytes += next.value.length;
    if (bytes > maxBytes) {
      reader.cancel().catch(() => {});
      throw new ResponseTooLarge(`The response was over ${maxBytes} bytes, and was abandoned.`);
    }
    parts.push(next.value);
  }
  return Buffer.concat(parts);
}

export type Environment = Readonly<Record<string, string | undefined>>;
