import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, get } from "node:http";
import { connect, Socket } from "node:net";
import { basename } from "node:path";
import { connect as connectSecurely } from "node:tls";
import { request } from "undici";
import { describe, expect, it, onTestFinished } from "vitest";
import { scratch } from "./cli.js";
import { filesToIsolate } from "./isolation.js";
import { guardNetwork, isLoopback } from "./network-guard.js";

describe("the network guard", () => {
  it("takes only loopback for loopback", () => {
    const loopback = ["localhost", "127.0.0.1", "127.1.2.3", "::1"];
    const others = ["llm.test", "localhost.test", "127.0.0.1.test", "192.0.2.1", "2001:db8::1", ""];
    expect([...loopback, ...others].filter(isLoopback)).toEqual(loopback);
  });

  // The guard is told to refuse this test's own server, so a broken guard reaches nothing else.
  it.each([
    ["fetch", (host, port) => fetch(`http://${host}:${port}`)],
    ["undici", (host, port) => request(`http://${host}:${port}`)],
    ["http", (host, port) => once(get({ host, port }), "response")],
    ["net", (host, port) => connect(port, host)],
    ["a bare socket", (host, port) => new Socket().connect(port, host)],
    ["tls", (host, port) => connectSecurely({ host, port })],
    ["a lookup", (host) => lookup(host)],
  ])("stops %s before it starts", async (_, reach) => {
    let connections = 0;
    const server = createServer((_, response) => response.end()).on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    const { refused, remove } = guardNetwork(() => false);
    onTestFinished(remove);

    await expect(async () => reach("127.0.0.1", server.address().port)).rejects.toThrow();
    expect({ refused, connections }).toEqual({ refused: ["127.0.0.1"], connections: 0 });
  });
});

it("a test file is isolated if it or a helper touches global state", () => {
  const { cwd } = scratch({
    "plain.test.ts": 'import { a } from "./plain.js";\nbeforeAll(a);',
    "plain.ts": 'import "./plain.test.js";',
    "mock.test.ts": 'vi.mock("a");',
    "spy.test.ts": 'vi.spyOn(a, "b");',
    "env.test.ts": 'process.env.TZ = "UTC";',
    "deep/server.test.ts": 'import { a } from "../rig.js";',
    "rig.ts": 'export * from "./server.js";',
    "server.ts": 'import { setupServer } from "msw/node";',
    "hook.test.ts": 'import "./hook.js";',
    "hook.ts": "afterAll(close);",
  });
  const names = filesToIsolate(cwd).map((path) => basename(path, ".test.ts"));
  expect(names.toSorted()).toEqual(["env", "hook", "mock", "server"]);
});
