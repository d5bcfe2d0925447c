import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { systemClock } from "../../src/base/clock.js";
import { transportFor, useHttpClient } from "../../src/base/http.js";
import { Log } from "../../src/base/log.js";
import { handle } from "../../src/index.js";
import { createModel } from "../../src/models/create.js";
import { configWith, requestAbout } from "../models/rig.js";
import { cli, scratch } from "../support/cli.js";

const COMPLETION = JSON.stringify({ choices: [{ message: { content: "{}" }, finish_reason: "stop" }] });

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const origin = () => listening(createServer((_, response) => response.end(COMPLETION)));

function selfSigned() {
  const { cwd } = scratch();
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -keyout key -out cert";
  execFileSync("openssl", request.split(" "), { cwd, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  return listening(createSecureServer({ key, cert }, (_, response) => response.end(COMPLETION)));
}

/** Answers plain requests itself, and tunnels the others unless told to refuse. */
async function proxy({ refusal } = {}) {
  const seen = [];
  const note = ({ method, url, headers }) => seen.push({ method, url, login: headers["proxy-authorization"] });
  const server = createServer((request, response) => {
    note(request);
    response.writeHead(refusal ?? 200).end(COMPLETION);
  }).on("connect", (request, socket) => {
    note(request);
    if (refusal) return socket.end(`HTTP/1.1 ${refusal} Refused\r\n\r\n`);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    const onward = connect(Number(request.url.split(":")[1]), "127.0.0.1");
    for (const side of [socket, onward]) side.on("error", () => {});
    socket.pipe(onward).pipe(socket);
  });
  return { seen, host: await listening(server) };
}

function askModel(env) {
  const host = { env, log: new Log(() => {}), clock: systemClock };
  const model = createModel(configWith({ llm: { provider: "openai", model: "small" } }), host);
  return model.complete(requestAbout("a"), new AbortController().signal).catch((error) => error);
}

const CLIENT = { IDP_CLIENT_ID: "id", IDP_CLIENT_SECRET: "synthetic-secret" };
const callCdf = (env) => handle({}, { env: { CDF_PROJECT: "plant", ...env }, log: () => {} });

async function download(env) {
  const { cwd } = scratch();
  const { stderr } = await cli(["demo"], { cwd, env: { AI_EXTRACTOR_CACHE: join(cwd, "cache"), ...env } });
  return { message: stderr.replace(/\s+/g, " ") };
}

/** Each kind of request, sent to `url`. */
const USERS = [
  ["the model", (url, env) => askModel({ OPENAI_BASE_URL: url, ...env })],
  ["CDF", (url, env) => callCdf({ CDF_URL: url, CDF_TOKEN: "synthetic-token", ...env })],
  ["the identity provider", (url, env) => callCdf({ CDF_URL: url, IDP_TOKEN_URL: url, ...CLIENT, ...env })],
  ["the model's download", (url, env) => download({ HF_ENDPOINT: url, ...env })],
];

describe.each(["fetch", "undici"])("sent with %s", (client) => {
  beforeAll(() => useHttpClient(client));
  afterAll(() => useHttpClient("fetch"));

  describe("proxy variables", () => {
    it.each(USERS)("%s is reached through a tunnel, and its certificate is still checked", async (_, use) => {
      const [{ seen, host }, target] = await Promise.all([proxy(), selfSigned()]);
      const { message } = await use(`https://${target}`, { HTTPS_PROXY: `http://${host}` });
      expect(seen[0]).toMatchObject({ method: "CONNECT", url: target });
      expect(message).toMatch(/certificate of 127\.0\.0\.1:\d+ is refused.*NODE_EXTRA_CA_CERTS/);
    });

    it.each([
      ["HTTP_PROXY", (host) => ({ HTTP_PROXY: `http://${host}` }), 1],
      ["http_proxy with no scheme", (host) => ({ http_proxy: host }), 1],
      ["another host in NO_PROXY", (host) => ({ HTTP_PROXY: host, NO_PROXY: ".example.com" }), 1],
      ["its host in NO_PROXY", (host) => ({ HTTP_PROXY: host, NO_PROXY: "example.com, 127.0.0.1" }), 0],
      ["its network in NO_PROXY", (host) => ({ HTTP_PROXY: host, NO_PROXY: "fd00::/8,a/99,127.0.0.0/8" }), 0],
      ["another network in NO_PROXY", (host) => ({ HTTP_PROXY: host, NO_PROXY: "10.0.0.0/8" }), 1],
      ["ALL_PROXY", (host) => ({ ALL_PROXY: host, http_proxy: "" }), 1],
      ["no_proxy=*", (host) => ({ HTTP_PROXY: host, no_proxy: "*" }), 0],
      ["only HTTPS_PROXY", (host) => ({ HTTPS_PROXY: host, http_proxy: "" }), 0],
    ])("an http address under %s", async (_, variables, count) => {
      const [{ seen, host }, target] = await Promise.all([proxy(), origin()]);
      const env = { OPENAI_BASE_URL: `http://${target}`, no_proxy: undefined, ...variables(host) };
      expect(await askModel(env)).toMatchObject({ text: "{}" });
      expect(seen).toMatchObject(Array(count).fill({ method: "POST", url: `http://${target}/chat/completions` }));
    });

    it.each(["http", "https"])(
      "a proxy that refuses the login for %s is named, and its password is not",
      async (scheme) => {
        const [{ seen, host }, target] = await Promise.all([proxy({ refusal: 407 }), origin()]);
        const env = { OPENAI_BASE_URL: `${scheme}://${target}`, [`${scheme}_proxy`]: `http://me:p%40ss@${host}` };
        const { message } = await askModel(env);
        expect(seen).toMatchObject([{ login: `Basic ${btoa("me:p@ss")}` }]);
        expect(message).toContain(`${scheme.toUpperCase()}_PROXY asks for a login`);
        expect(message).not.toMatch(/p(@|%40)ss/);
      },
    );

    it.each(["http://me:p#ss@", "ftp://", "http://me:100%@"])("%s… is refused as an address", async (start) => {
      const error = await askModel({ OPENAI_BASE_URL: `http://${await origin()}`, HTTP_PROXY: `${start}127.0.0.1:1` });
      expect(error).toMatchObject({ kind: "fatal", message: expect.stringMatching(/^HTTP_PROXY is not a proxy's/) });
    });
  });

  it.each(USERS)("a self-signed certificate of %s is refused, with the remedy", async (_, use) => {
    const { message } = await use(`https://${await selfSigned()}`, {});
    expect(message).toContain("NODE_EXTRA_CA_CERTS");
    expect(message).not.toContain("the network");
  });

  it("waits for a slow reply past the limits that fetch has by itself", async () => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
    onTestFinished(() => setGlobalDispatcher(usual));
    // Those timers are checked twice a second.
    const url = `http://${await listening(createServer((_, response) => setTimeout(() => response.end("late"), 2000)))}`;
    const plain = fetch(url).catch((error) => error.cause.code);
    const ours = transportFor({})({ method: "GET", url, headers: {} }, new AbortController().signal);
    expect(await Promise.all([plain, ours])).toMatchObject(["UND_ERR_HEADERS_TIMEOUT", { body: "late" }]);
  });

  it("says why a connection broke", async () => {
    const target = await listening(createServer((request) => request.socket.destroy()));
    const { message } = await askModel({ OPENAI_BASE_URL: `http://${target}` });
    expect(message).toMatch(/failed \(other side closed\)/);
  });

  const get = async (handler, more = {}, signal = new AbortController().signal) =>
    transportFor({})(
      { method: "GET", url: `http://${await listening(createServer(handler))}`, headers: {}, ...more },
      signal,
    );
  const packed = (bytes) => (_, response) => response.setHeader("content-encoding", "gzip").end(bytes);

  it("unpacks a reply, and holds what is unpacked to the limit", async () => {
    const bytes = gzipSync("blåbær".repeat(1000));
    expect((await get(packed(bytes))).body).toBe("blåbær".repeat(1000));
    await expect(get(packed(bytes), { maxResponseBytes: 1000 })).rejects.toThrow("over 1000 bytes");
    await expect(get(packed("not gzip"))).rejects.toThrow();
  });

  it("follows no redirect, and joins repeated headers", async () => {
    const moved = (_, response) => response.writeHead(307, { location: "/elsewhere", "x-note": ["a", "b"] }).end();
    expect(await get(moved)).toMatchObject({
      status: 307,
      headers: { "x-note": expect.stringMatching(/^a, ?b$/) },
      body: "",
    });
  });

  it("gives up a reply that stalls halfway when the signal says so", async () => {
    const stop = new AbortController();
    const stalling = (_, response) =>
      response.write("half", () => setTimeout(() => stop.abort(new Error("enough")), 50));
    await expect(get(stalling, {}, stop.signal)).rejects.toThrow("enough");
  });
});
