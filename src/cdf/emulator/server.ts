import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { ExtractorError, messageOf } from "../../base/errors.js";
import type { HttpRequest, HttpResponse, Transport } from "../../base/http.js";
import { unlessAborted } from "../../base/waiting.js";
import { ApiError } from "./errors.js";
import type { LocalProject } from "./project.js";
import { MOST_BODY_BYTES } from "./wire.js";

type Next = (request?: HttpRequest) => Promise<HttpResponse>;
type Intercept = (request: HttpRequest, next: Next) => HttpResponse | Promise<HttpResponse>;

interface ServeOptions {
  /** A free one unless given. */
  port?: number;
  /** Stands between each request and the project. Throwing drops the connection. */
  intercept?: Intercept;
}

/** How many requests of a kind CDF serves at once. */
const LANES = [
  { name: "apply", path: /\/models\/instances$/, most: 4 },
  { name: "delete", path: /\/models\/instances\/delete$/, most: 2 },
  { name: "query", path: /\/models\/instances\/(list|byids|query|sync)$/, most: 8 },
  { name: "RAW", path: /\/raw\/dbs/, most: 48 },
];

/** Serves the project over HTTP, to this machine only. */
export async function serve(
  project: LocalProject,
  { port = 0, intercept = (_request, next) => next() }: ServeOptions = {},
): Promise<{ url: string; close(): Promise<void> }> {
  const answer = limited(project, intercept);
  const server = createServer({ keepAliveTimeout: 60_000 }, async (incoming, outgoing) => {
    const hangUp = new AbortController();
    outgoing.on("close", () => outgoing.writableEnded || hangUp.abort());
    try {
      const { status, headers, body } = await receive(incoming).then(
        (request) => answer(request, hangUp.signal),
        (error) => project.refusal(error),
      );
      outgoing.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
    } catch {
      outgoing.destroy();
    }
  });
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
  } catch (cause) {
    throw new ExtractorError(`Could not listen on port ${port}: ${messageOf(cause)}. Choose another port.`, { cause });
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => new Promise((resolve) => server.close(() => resolve()).closeAllConnections()),
  };
}

/** A request counts as running for as long as `intercept` holds it and its client waits. */
function limited(project: LocalProject, intercept: Intercept): Transport {
  const lanes = LANES.map((lane) => ({ ...lane, running: 0 }));
  return async (request, signal) => {
    const lane = lanes.find(({ path }) => path.test(request.url.split("?")[0] ?? ""));
    if (lane && lane.running >= lane.most) {
      const error = new ApiError(429, `Too many concurrent ${lane.name} requests: the limit is ${lane.most}.`);
      return intercept(request, async () => project.refusal(error));
    }
    if (lane) lane.running++;
    try {
      const next: Next = (changed = request) => project.transport(changed, signal);
      return await unlessAborted(Promise.resolve(intercept(request, next)), signal);
    } finally {
      if (lane) lane.running--;
    }
  };
}

async function receive(incoming: IncomingMessage): Promise<HttpRequest> {
  const { method = "GET", url = "/", headers } = incoming;
  // A web page can point a name of its own at this machine, and the default token is no secret.
  if (!/^(127\.0\.0\.1|([\w-]+\.)*localhost)(:\d+)?$/i.test(headers.host ?? "")) {
    throw new ApiError(403, "The local project answers only to 127.0.0.1 and localhost.");
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming) {
    size += chunk.length;
    if (size <= MOST_BODY_BYTES) chunks.push(chunk);
  }
  if (size > MOST_BODY_BYTES) throw new ApiError(413, `The body is larger than ${MOST_BODY_BYTES} bytes.`);
  return {
    method,
    url: `http://${headers.host}${url}`,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name, String(value)])),
    body: size > 0 ? Buffer.concat(chunks) : undefined,
  };
}
