import type { PageApi } from "../page-api.js";
import type { QueueInfo } from "../types.js";

export const about: QueueInfo = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** In storage, so that a tab that outlived its server carries on once the new link is opened in another. */
const TOKEN = `${about.id}/token`;
localStorage.setItem(TOKEN, new URLSearchParams(location.search).get("token") ?? "");

export const token = (): string => localStorage.getItem(TOKEN) ?? "";

/** The server has understood the request, and sending it again would not help. */
export class Refused extends Error {}

type Client<Api> = <Name extends keyof Api & string>(
  name: Name,
  request: Api[Name] extends (request: infer Request) => unknown ? Request : never,
  options?: { keepalive?: boolean },
) => Api[Name] extends (request: never) => infer Reply ? Reply : never;

async function post(name: string, request: unknown, { keepalive = false } = {}): Promise<unknown> {
  const headers = { authorization: `Bearer ${token()}`, "content-type": "application/json" };
  const sending = fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(request), keepalive });
  const response = await sending.catch(() => {
    const command = `ai-extractor ${about.isOpenEnded ? "open" : "review"}`;
    throw new Error(`The server does not answer. Run ${command} again, and open the link that it prints.`);
  });
  if (response.ok) return response.json();
  throw new ([400, 413, 422].includes(response.status) ? Refused : Error)(await response.text());
}

/** A call rejects with a message for the reviewer. One that is `keepalive` outlives its tab. */
export const clientOf = <Api>(): Client<Api> => post as Client<Api>;

export const callApi = clientOf<PageApi>();
