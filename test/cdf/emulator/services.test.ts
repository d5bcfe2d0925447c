import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { LocalProject } from "../../../src/cdf/emulator/project.js";
import { serve } from "../../../src/cdf/emulator/server.js";
import { id, namesOf, node, plant, refusal, START, view } from "./plant.js";

describe("extraction pipelines", () => {
  test("a config has revisions, and none at first", () => {
    const { post, get } = plant();
    post("/extpipes", { items: [{ externalId: "ep", name: "Pipeline" }] });
    expect(refusal(() => get("/extpipes/config?externalId=ep"))).toMatch(/^404 There is no config stored/);
    for (const config of ["a: 1", "a: 2"]) post("/extpipes/config", { externalId: "ep", config });
    post("/extpipes/update", { items: [{ externalId: "ep", update: { name: { set: "Renamed" } } }] });
    expect(post("/extpipes/byids", { items: [{ externalId: "ep" }] }).items[0].name).toBe("Renamed");
    expect(get("/extpipes/config?externalId=ep")).toMatchObject({ revision: 2, config: "a: 2" });
    expect(get("/extpipes/config?externalId=ep&revision=1").config).toBe("a: 1");
  });

  test("runs come one a request, with at most 1000 characters", () => {
    const { post } = plant();
    post("/extpipes", { items: [{ externalId: "ep", name: "Pipeline" }] });
    const run = (message) => ({ externalId: "ep", status: "success", message });
    const report = (...items) => refusal(() => post("/extpipes/runs", { items }));
    expect(report(run("x".repeat(1001)))).toMatch(/^400/);
    expect(report(run("a"), run("b"))).toMatch(/^400/);
    for (const message of ["x".repeat(1000), "last"]) report(run(message));
    const { items } = post("/extpipes/runs/list", { filter: { externalId: "ep" } });
    expect(items.map(({ message }) => message.length)).toEqual([4, 1000]);
  });
});

describe("chat", () => {
  const question = { agentExternalId: "bot", messages: [{ role: "user", content: { type: "text", text: "Hi" } }] };
  function withAgent() {
    const { project, post, request } = plant();
    post("/ai/agents", { items: [{ externalId: "bot", name: "Bot", instructions: "Be brief." }] });
    const ask = async (path, body, version) => {
      const sent = request("POST", path, body, version ? { "cdf-version": version } : {});
      const response = await project.transport(sent, new AbortController().signal);
      return { status: response.status, ...JSON.parse(response.body) };
    };
    return { project, ask };
  }

  test("the hook answers both endpoints, and its absence is explained", async () => {
    const { project, ask } = withAgent();
    expect((await ask("/ai/agents/chat", question, "beta")).error.message).toMatch(/no language model/);
    project.chat = async (messages) => messages.map(({ content }) => content).join(" ");
    expect((await ask("/ai/agents/chat", question, "beta")).response.messages[0].content.text).toBe("Be brief. Hi");
    const completion = { model: "m", messages: [{ role: "user", content: "Hello" }] };
    const { choices } = await ask("/ai/openai/chat/completions", completion, "20230101-alpha");
    expect(choices[0].message.content).toBe("Hello");
    expect((await ask("/ai/openai/chat/completions", completion, "beta")).status).toBe(404);
  });

  test.each([
    [question, undefined, 404],
    [{ ...question, temperature: 0 }, "beta", 400],
    [{ ...question, agentExternalId: "nobody" }, "beta", 400],
    [{ ...question, messages: [{ role: "user", content: "Hi" }] }, "beta", 400],
  ])("a wrong request never reaches the model (%#)", async (body, version, status) => {
    const { project, ask } = withAgent();
    project.chat = async () => "answered";
    expect((await ask("/ai/agents/chat", body, version)).status).toBe(status);
  });
});

test("outside tests, the local project says that it has no model", () => {
  const project = LocalProject.open(":memory:");
  onTestFinished(() => project.close());
  expect(refusal(() => project.api("POST", "/ai/agents/byids", {}))).toMatch(/^400 .*Set llm.provider/);
});

describe("access", () => {
  const spaces = (...spaceIds) => ({ spaceIdScope: { spaceIds } });
  const capabilities = [
    { dataModelsAcl: { actions: ["READ"], scope: spaces("model") } },
    { dataModelInstancesAcl: { actions: ["READ", "WRITE_PROPERTIES"], scope: spaces("site") } },
    { rawAcl: { actions: ["READ", "WRITE"], scope: { tableScope: { dbsToTables: { db: { tables: ["t"] } } } } } },
    { projectsAcl: { actions: ["LIST"], scope: { all: {} } } },
    { groupsAcl: { actions: ["LIST"], scope: { currentuserscope: {} } } },
  ];
  function limited() {
    const world = plant();
    world.apply([node("a", {}), node("gone", {}), id("hidden", "other")]);
    world.remove("gone");
    world.post("/raw/dbs", { items: [{ name: "db" }] });
    const authorization = `Bearer ${world.project.issueToken({ capabilities, expiresAtMs: START + 1000 })}`;
    return { ...world, call: (method, path, body) => world.send(method, path, body, { authorization }) };
  }
  const rows = { items: [{ key: "k", columns: {} }] };

  test.each([
    ["/models/instances", { items: [node("a", { text: "t" })] }, 200],
    ["/models/instances", { items: [node("new", { text: "t" })] }, 403],
    ["/models/instances", { items: [node("gone", { text: "t" })] }, 403],
    ["/models/instances", { items: [node("a", { parent: { space: "site", externalId: "new" } })] }, 403],
    ["/models/instances", { items: [id("hidden", "other")] }, 403],
    ["/models/instances/delete", { items: [id("a")] }, 403],
    ["/models/views/byids", { items: [view("Order")] }, 200],
    ["/models/views/byids", { items: [{ space: "cdf_cdm", externalId: "CogniteAsset" }] }, 403],
    ["/models/spaces", { items: [{ space: "model" }] }, 403],
    ["/raw/dbs/db/tables/t/rows?ensureParent=true", rows, 200],
    ["/raw/dbs/db/tables/u/rows?ensureParent=true", rows, 403],
    ["/extpipes/runs", { items: [{ externalId: "ep", status: "seen" }] }, 403],
  ])("a limited token's POST to %s gets what its rights allow (%#)", (path, body, status) => {
    expect(limited().call("POST", path, body).status).toBe(status);
  });

  test.each([
    [403, 403, undefined],
    [401, 401, undefined],
    ["empty", 200, []],
  ])("a token that may not list groups is not told its capabilities: %s", (inspectWithoutList, status, listed) => {
    const { project, send } = plant({ inspectWithoutList });
    const authorization = `Bearer ${project.issueToken({ capabilities: capabilities.slice(0, -1) })}`;
    const response = send("GET", "/api/v1/token/inspect", undefined, { authorization });
    expect([response.status, JSON.parse(response.body).capabilities]).toEqual([status, listed]);
  });

  test("WRITE includes READ in data modeling, and nowhere else", () => {
    const { project, send } = plant();
    const statusWith = (action, acl, ...request) => {
      const token = project.issueToken({ capabilities: [{ [acl]: { actions: [action], scope: { all: {} } } }] });
      return send(...request, { authorization: `Bearer ${token}` }).status;
    };
    expect([
      statusWith("WRITE", "dataModelsAcl", "GET", "/models/views", undefined),
      statusWith("WRITE", "dataModelInstancesAcl", "POST", "/models/instances/list", {}),
      statusWith("WRITE_PROPERTIES", "dataModelInstancesAcl", "POST", "/models/instances/list", {}),
      statusWith("WRITE", "rawAcl", "GET", "/raw/dbs/db/tables/t/rows", undefined),
    ]).toEqual([200, 200, 403, 403]);
  });

  test("a token sees only its spaces, can be inspected, and expires", () => {
    const { call, send, time } = limited();
    expect(namesOf(JSON.parse(call("POST", "/models/instances/list", {}).body).items)).toEqual(["a"]);
    expect(JSON.parse(call("GET", "/api/v1/token/inspect").body).capabilities).toMatchObject(capabilities);
    time.now += 1000;
    expect(call("GET", "/api/v1/token/inspect").status).toBe(401);
    expect(send("GET", "/raw/dbs", undefined, { authorization: "Bearer unknown" }).status).toBe(401);
    expect(send("GET", "/api/v1/projects/another/raw/dbs").status).toBe(401);
  });
});

describe("HTTP", () => {
  async function served(quirks, options) {
    const { project, request } = plant(quirks);
    const { url, close } = await serve(project, options);
    onTestFinished(close);
    const post = (...parts) => {
      const sent = request("POST", ...parts);
      return fetch(sent.url.replace(project.env.CDF_URL, url), sent);
    };
    return { project, url, post };
  }

  test("the server gunzips, dates its replies and refuses in CDF's form", async () => {
    const { post } = await served();
    const zipped = gzipSync(JSON.stringify({ items: [node("a", {})] }));
    const response = await post("/models/instances", zipped, { "content-encoding": "gzip" });
    expect(namesOf((await response.json()).items)).toEqual(["a"]);
    expect(Date.parse(response.headers.get("date"))).toBe(START);
    expect(response.headers.get("x-request-id")).toBeTruthy();
    const broken = await post("/models/instances", "{");
    expect(await broken.json()).toEqual({ error: { code: 400, message: "The body is not valid JSON." } });
    expect((await post("/timeseries", {})).status).toBe(404);
  });

  test("a fifth apply at once is throttled", async () => {
    let release = null;
    const allArrived = new Promise((resolve) => {
      release = resolve;
    });
    let arrived = 0;
    const intercept = async (_request, next) => {
      if (++arrived === 5) release();
      await allArrived;
      return next();
    };
    const { post } = await served({ sendsRetryAfter: true }, { intercept });
    const responses = await Promise.all([..."abcde"].map((name) => post("/models/instances", { items: [id(name)] })));
    const outcomes = responses.map(({ status, headers }) => `${status} ${headers.get("retry-after")}`);
    expect(outcomes.sort()).toEqual([...Array(4).fill("200 null"), "429 1"]);
    expect((await post("/models/instances", { items: [id("f")] })).status).toBe(200);
  });

  test("a port in use is explained", async () => {
    const { project, url } = await served();
    await expect(serve(project, { port: Number(new URL(url).port) })).rejects.toThrow(/Choose another port/);
  });
});
