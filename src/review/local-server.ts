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

export interface LocalServer {
  /** Holds the token. */
  url: string;
  close(): Promise<void>;
}

const HOST = "127.0.0.1";
const MAX_BODY_BYTES = 10_000_000;

/** For each of an API's calls, the form of its request. */
export type Requests<Api> = {
  [Name in keyof Api]: Api[Name] extends (request: infer Request) => unknown ? z.ZodType<Request> : never;
};

export interface Site<Api> {
  /** Decides the port. */
  id: string;
  /** The command that serves it. */
  command: string;
  /** By path. The page at / may show the others in a frame. */
  pages: Record<string, () => string | Uint8Array<ArrayBuffer>>;
  api: Api;
  requests: Requests<Api>;
}

/** Serves a site to this machine, and only to whoever has its URL. */
export async function serveLocally<Api>(site: Site<Api>, port?: number): Promise<LocalServer> {
  const token = randomBytes(24).toString("hex");
  const server = createServer(getRequestListener(routes(site, token).fetch, { overrideGlobalObjects: false }));
  await listen(server, port === undefined ? stablePorts(site.id) : [port]);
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

function routes<Api>({ command, pages, api, requests }: Site<Api>, token: string): Hono {
  const app = new Hono();
  app.use((c, next) => {
    const frameAncestors = [c.req.path === "/" ? "'none'" : "'self'"];
    return secureHeaders({ contentSecurityPolicy: { frameAncestors }, strictTransportSecurity: false })(c, next);
  });
  app.use(ownPageOnly(token, command));
  app.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (c) => c.text("The request is over 10 MB.", 413) }));
  for (const [path, page] of Object.entries(pages))
    app.get(path, () => new Response(page(), { headers: { "content-type": "text/html; charset=UTF-8" } }));
  for (const [name, form] of Object.entries<z.ZodType>(requests)) {
    const answer = api[name as keyof Api] as (request: unknown) => Promise<unknown>;
    app.post(`/api/${name}`, async (c) => {
      const { data, error } = form.safeParse(await c.req.json().catch(() => undefined));
      return error ? c.text(z.prettifyError(error), 400) : Response.json(await answer(data));
    });
  }
  return app.onError((error, c) => c.text(error.message, error instanceof ExtractorError ? 422 : 500));
}

/** Any site that is open in the browser can send requests to this machine, or point a name of its own at it. */
function ownPageOnly(token: string, command: string): MiddlewareHandler {
  return async (c, next) => {
    const { host = "", origin = `http://${host}`, authorization } = c.req.header();
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) || origin !== `http://${host}`) {
      return c.text("The review answers only its own page, on this machine.", 403);
    }
    const given = authorization?.replace("Bearer ", "") ?? c.req.query("token") ?? "";
    if (!(await timingSafeEqual(given, token))) {
      return c.text(
        `This link is out of date, or for another review. Open the one that ai-extractor ${command} printed last.`,
        401,
      );
    }
    await next();
    return c.header("Cache-Control", "no-store");
  };
}
