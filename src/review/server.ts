import { hash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { timingSafeEqual } from "hono/utils/buffer";
import * as z from "zod";
import { ExtractorError, messageOf } from "../base/errors.js";
import { documentOf } from "../report/document.js";
import { type PageApi, pageApi } from "./page-api.js";
import type { ReviewQueue } from "./types.js";

export interface ReviewServer {
  /** Holds the token. */
  url: string;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const MAX_BODY_BYTES = 10_000_000;

const text = z.string();
const verdict = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal(["confirm", "noValue"]) }),
  z.object({ kind: z.literal("correct"), value: z.json() }),
  z.object({ kind: z.literal("takeBack"), decision: text }),
]);

const REQUESTS: { [Name in keyof PageApi]: z.ZodType<Parameters<PageApi[Name]>[0]> } = {
  page: z.object({
    filter: z.object({ property: text, value: text, text }).partial(),
    after: text.optional(),
    loaded: z.array(text).optional(),
    limit: z.int().min(1).max(500),
  }),
  details: z.object({ item: text }),
  search: z.object({ property: text, text }),
  shortlist: z.object({ property: text }),
  check: z.object({ property: text, entries: z.array(text) }),
  decide: z.object({ decisions: z.array(z.object({ id: text.min(1).max(100), item: text, verdict })).max(500) }),
  progress: z.object({}),
};

/** Serves the review page to this machine, and only to whoever has its URL. */
export async function serveReview(queue: ReviewQueue, { port }: { port?: number } = {}): Promise<ReviewServer> {
  const token = randomBytes(24).toString("hex");
  const server = createServer(getRequestListener(routes(queue, token).fetch, { overrideGlobalObjects: false }));
  await listen(server, port === undefined ? stablePorts(queue.about.id) : [port]);
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/?token=${token}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** A browser keeps unsent decisions by port, so a queue gets the same port at each start. */
function stablePorts(queueId: string): number[] {
  const first = 20_000 + (hash("sha256", queueId, "buffer").readUInt32BE() % 10_000);
  return Array.from({ length: 20 }, (_, step) => first + step);
}

async function listen(server: Server, [port, ...others]: number[]): Promise<void> {
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (cause) {
    if (others.length > 0) return listen(server, others);
    throw new ExtractorError(`Port ${port} cannot be used (${messageOf(cause)}). Choose another with --port.`, {
      cause,
    });
  }
}

function routes(queue: ReviewQueue, token: string): Hono {
  const api = pageApi(queue);
  const app = new Hono();
  app.use(secureHeaders({ contentSecurityPolicy: { frameAncestors: ["'none'"] }, strictTransportSecurity: false }));
  app.use(ownPageOnly(token));
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => c.text("The request is over 10 MB.", 413) }));
  app.get("/", (c) => c.html(documentOf("review", queue.about, { hasServer: true })));
  for (const name of Object.keys(REQUESTS) as (keyof PageApi)[]) {
    app.post(`/api/${name}`, async (c) => {
      const { data, error } = REQUESTS[name].safeParse(await c.req.json().catch(() => undefined));
      return error ? c.text(z.prettifyError(error), 400) : Response.json(await api[name](data as never));
    });
  }
  return app.onError((error, c) => c.text(error.message, error instanceof ExtractorError ? 422 : 500));
}

/** Any site that is open in the browser can send requests to this machine, or point a name of its own at it. */
function ownPageOnly(token: string): MiddlewareHandler {
  return async (c, next) => {
    const { host = "", origin = `http://${host}`, authorization } = c.req.header();
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) || origin !== `http://${host}`) {
      return c.text("The review answers only its own page, on this machine.", 403);
    }
    const given = authorization?.replace("Bearer ", "") ?? c.req.query("token") ?? "";
    if (!(await timingSafeEqual(given, token))) {
      return c.text(
        "This link is out of date, or for another review. Open the one that ai-extractor review printed last.",
        401,
      );
    }
    await next();
    return c.header("Cache-Control", "no-store");
  };
}
