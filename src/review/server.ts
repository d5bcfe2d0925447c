import * as z from "zod";
import { documentOf } from "../report/document.js";
import { type LocalServer, type Requests, serveLocally } from "./local-server.js";
import { type PageApi, pageApi } from "./page-api.js";
import type { ReviewQueue } from "./types.js";

const text = z.string();
const verdict = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("confirm"), value: z.json().optional() }),
  z.object({ kind: z.literal("noValue") }),
  z.object({ kind: z.literal("correct"), value: z.json() }),
  z.object({ kind: z.literal("takeBack"), decision: text }),
]);

export const REVIEW_REQUESTS: Requests<PageApi> = {
  page: z.object({
    filter: z.object({ property: text, value: text, text }).partial(),
    after: text.optional(),
    loaded: z.array(text).optional(),
    limit: z.int().min(1).max(500),
  }),
  details: z.object({ item: text }),
  search: z.object({ property: text, text }),
  shortlist: z.object({ property: text }),
  check: z.object({ property: text, entries: z.array(text), isNew: z.boolean().optional() }),
  decide: z.object({ decisions: z.array(z.object({ id: text.min(1).max(100), item: text, verdict })).max(500) }),
  progress: z.object({}),
};

export function serveReview(queue: ReviewQueue, { port }: { port?: number } = {}): Promise<LocalServer> {
  const pages = { "/": () => documentOf("review", queue.about, { hasServer: true }) };
  const site = { id: queue.about.id, command: "review", pages, api: pageApi(queue), requests: REVIEW_REQUESTS };
  return serveLocally(site, port);
}
