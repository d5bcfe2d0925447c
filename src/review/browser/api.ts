import type { PageApi } from "../page-api.js";
import type { QueueInfo } from "../types.js";

export const about: QueueInfo = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** In storage, so that a tab that outlived its server carries on once the new link is opened in another. */
const TOKEN = `${about.id}/token`;
localStorage.setItem(TOKEN, new URLSearchParams(location.search).get("token") ?? "");

/** Rejects with a message for the reviewer. A request that is `keepalive` outlives its tab. */
export async function callApi<Name extends keyof PageApi>(
  name: Name,
  request: Parameters<PageApi[Name]>[0],
  { keepalive = false } = {},
): Promise<Awaited<ReturnType<PageApi[Name]>>> {
  const headers = { authorization: `Bearer ${localStorage.getItem(TOKEN)}`, "content-type": "application/json" };
  const sending = fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(request), keepalive });
  const response = await sending.catch(() => {
    throw new Error("The server does not answer. Run ai-extractor review again, and open the link that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
