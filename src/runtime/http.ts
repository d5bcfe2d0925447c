export interface HttpRequest {
  method: string;
  url: string;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface HttpResponse {
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  body: string;
}

/** Carries one request to CDF or its identity provider. It rejects only when no whole response arrived. */
export type Transport = (request: HttpRequest, signal: AbortSignal) => Promise<HttpResponse>;

export const networkTransport: Transport = async ({ method, url, headers, body }, signal) => {
  const response = await fetch(url, { method, headers, body, signal, redirect: "manual" });
  return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
};

export type Environment = Readonly<Record<string, string | undefined>>;
