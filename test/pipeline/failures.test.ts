import { describe, expect, it } from "vitest";
import { ModelError } from "../../src/index.js";
import { DoubtfulOutage } from "../../src/models/model.js";
import { errorReply, never, STATE, World } from "../support/world.js";

const isPoison = (records) => records.some(({ text }) => text.startsWith("poison"));

function poisoned(config = {}) {
  const world = new World({ config });
  world.model.reply = (records) => {
    if (isPoison(records))
      throw new ModelError("rejected", "The model answered 400.", { detail: `Cannot take "${records[0].text}"` });
  };
  world.put({ bad: "poison component=seal" });
  return world;
}

describe("a record that keeps failing", () => {
  it("holds up no other, in its pack or behind the cursor", async () => {
    const world = poisoned({ processing: { llmBatchSize: 10 } });
    world.putMany(30);
    const result = await world.later().call();
    expect(result).toMatchObject({
      status: "success",
      stopReason: "caught_up",
      updated: 30,
      failed: 1,
      message: expect.stringContaining("1 model_error"),
    });
    expect(Date.parse(result.cursor)).toBeGreaterThan(world.node("bad").lastUpdatedTime);
    expect(JSON.stringify([result, world.logs, world.pipelineRuns(), world.table("_runs")])).not.toContain("poison");
  });

  it("is retried on the next call, then at growing intervals, and parked", async () => {
    const world = poisoned();
    const minutesOfAttempts = [];
    for (let minute = 0; minute < 24 * 60; minute += 20) {
      await world.call();
      if (world.model.asked.length > 0) minutesOfAttempts.push(minute);
      world.later(20);
    }
    expect(minutesOfAttempts).toEqual([0, 20, 40, 100, 340]);
    expect(world.failure("bad")).toMatchObject({
      attempts: 5,
      parked: true,
      properties: { component: { cause: "model_error" } },
    });
  });

  it.each([
    ["retryFailed", () => ({ retryFailed: true })],
    ["a reset", () => ({ resetState: true })],
    ["a new text", (world) => world.put({ bad: "mended component=seal" })],
  ])("comes back with %s, and not with an unrelated edit", async (_name, revive) => {
    const world = poisoned({ processing: { maxAttempts: 1 } });
    await world.call();
    world.model.reply = () => undefined;
    world.later().put({ bad: { site: "north" } });
    expect(await world.call()).toMatchObject({ asked: 0, failed: 0 });
    await world.call(revive(world) ?? {});
    expect([world.get("bad").component, world.failure("bad")]).toEqual(["seal", undefined]);
  });

  it.each([
    ["deleted", (world) => world.remove("bad")],
    ["filled by someone", (world) => world.put({ bad: { component: "mine" } })],
  ])("leaves the list once it is %s", async (_name, change) => {
    const world = poisoned();
    await world.call();
    change(world.later());
    await world.call();
    expect([world.failure("bad"), world.model.asked]).toEqual([undefined, []]);
  });

  it("with a 403 is not taken for a refused key, unless a trivial request gets one too", async () => {
    const world = poisoned();
    let refuses = isPoison;
    world.model.reply = (records) => {
      if (refuses(records)) throw new DoubtfulOutage("The provider refused access.");
    };
    world.putMany(3);
    expect(await world.call()).toMatchObject({ status: "success", updated: 3, failed: 1 });
    refuses = () => true;
    expect(await world.later().call()).toMatchObject({
      status: "failure",
      failed: 0,
      message: expect.stringContaining("refused access"),
    });
  });

  it("is retried for its failed property only", async () => {
    const world = new World({
      config: { extraction: { properties: [{ property: "component", writeMode: "overwrite" }, "priority"] } },
    });
    world.put({ a: "component=seal priority=high" });
    expect(await world.call()).toMatchObject({ updated: 1, failed: 1 });
    world.later().model.answer = () => ({ priority: 1 });
    await world.call();
    expect([world.model.questions.map(({ properties }) => properties), world.get("a").priority]).toEqual([
      [["priority"]],
      1,
    ]);
  });

  it("is not passed by the cursor until its failure is stored", async () => {
    const world = poisoned();
    world.intercept = (request, send) =>
      request.method === "POST" && request.path.includes("_failures") ? errorReply(500) : send();
    expect(await world.later().call()).toMatchObject({ status: "failure", cursor: null });
  });
});

describe("an outage", () => {
  it("of one same error ends the call early and blames no record", async () => {
    const world = poisoned({ processing: { concurrency: 4, maxAttempts: 1 } });
    world.putMany(300, (index) => `poison ${index} component=x`);
    expect(await world.call()).toMatchObject({
      status: "failure",
      stopReason: "error",
      message: expect.stringContaining("in a row"),
    });
    expect(world.model.asked.length).toBeLessThan(40);
    expect(Object.values(world.table("_failures")).filter(({ attempts }) => attempts > 0)).toEqual([]);
    world.model.reply = () => undefined;
    expect(await world.later().call()).toMatchObject({ status: "success", updated: 301 });
    expect(world.table("_failures")).toEqual({});
  });

  it("is not what a run of bad records ahead of good ones turns into for ever", async () => {
    const world = poisoned({ processing: { concurrency: 4, maxAttempts: 2 } });
    world.putMany(70, (index) => `poison ${index}`);
    world.put({ good: "component=pump" });
    const results = [];
    for (const _ of Array(6)) results.push(await world.later(60).call());
    expect([world.get("good").component, results.at(-1)]).toMatchObject(["pump", { status: "success", asked: 0 }]);
    expect(Object.values(world.table("_failures")).filter(({ parked }) => parked)).toHaveLength(71);
    expect(await world.later().call({ retryFailed: true })).toMatchObject({ status: "success", failed: 71 });
  });
});

describe("state that is unavailable", () => {
  const failing = (isHit, status) => (request, send) =>
    request.path.startsWith("/raw") && isHit(request) ? errorReply(status) : send();
  const writesInstanceRows = ({ body }) => body?.items[0].key.includes(":");

  it("is not taken for a first run", async () => {
    const world = new World();
    world.putMany(3);
    world.intercept = failing(() => true, 503);
    expect(await world.call()).toMatchObject({
      status: "failure",
      retryable: true,
      message: expect.stringContaining("state store is unavailable"),
    });
    expect(world.model.requests).toEqual([]);
  });

  it("stops the asking when rows cannot be written, and writes no value", async () => {
    const world = new World({ config: { processing: { concurrency: 2 } } });
    world.putMany(300);
    world.intercept = failing(writesInstanceRows, 500);
    expect(await world.call()).toMatchObject({ status: "failure", updated: 0 });
    expect([world.applies, world.metadata().lease]).toEqual([[], null]);
    expect(world.model.asked.length).toBeLessThan(30);
  });

  it.each([
    ["from the start", () => true],
    ["midway", writesInstanceRows],
  ])("%s is left alone under onUnavailable: continue", async (_name, isHit) => {
    const world = new World({ config: { stateStore: { onUnavailable: "continue" } } });
    const { cursor } = await world.call();
    world.later().putMany(3);
    world.intercept = failing(isHit, 503);
    expect(await world.later().call()).toMatchObject({
      status: "success",
      updated: 3,
      warnings: [expect.stringContaining("going on without it")],
    });
    expect([world.metadata().last_processed_cursor, world.row("wo-0")]).toEqual([cursor, undefined]);
  });

  it.each([401, 403])("by a %i always fails, naming the capability", async (status) => {
    const world = new World({ config: { stateStore: { onUnavailable: "continue" } } });
    world.intercept = failing(() => true, status);
    expect(await world.call()).toMatchObject({
      status: "failure",
      retryable: false,
      message: expect.stringContaining("rawAcl READ on ai_extractor_state/extraction_state"),
    });
  });

  it("for a checkpoint is only a warning", async () => {
    const world = new World();
    world.putMany(3);
    world.intercept = failing(({ body }) => body?.items[0].columns?.run_count > 0, 500);
    expect(await world.call()).toMatchObject({
      status: "success",
      updated: 3,
      warnings: [expect.stringContaining("cursor")],
    });
  });
});

describe("the budget", () => {
  it("stops the asking 30 s before the end, and commits a part batch", async () => {
    const world = new World({ config: { processing: { concurrency: 1, batchSize: 100 } } });
    world.model.latencyMs = 60_000;
    world.putMany(20);
    const result = await world.call();
    expect(result).toMatchObject({ status: "success", stopReason: "time_budget", updated: 8, failed: 0 });
    expect(result.durationMs).toBeLessThan(512_000);
    expect(world.table("_failures")).toEqual({});
  });

  it("counts the host's start-up", async () => {
    const world = new World({ config: { processing: { concurrency: 1 } } });
    world.putMany(50);
    const startMs = world.clock.now();
    await world.call({ maxRuntimeSeconds: 60 }, { startedAt: startMs - 40_000 });
    expect(world.clock.now() - startMs).toBeLessThan(20_000);
  });

  it.each([
    "/extpipes/config",
    "/models/views/byids",
    "/models/instances/query",
    "/models/instances/byids",
    "/models/instances",
    `${STATE}/rows`,
    "/extpipes/runs",
  ])("holds when %s hangs", async (path) => {
    const world = new World();
    world.putMany(3);
    world.intercept = (request, send) => (request.path === path ? never() : send());
    const startMs = world.clock.now();
    const result = await world.call({ maxRuntimeSeconds: 30 });
    expect(world.clock.now() - startMs).toBeLessThan(30_000);
    expect(result.status).toBe(path === "/extpipes/runs" ? "success" : "failure");
  });

  it("is not spent on a silent model without a word", async () => {
    const world = new World();
    world.model.reply = never;
    world.putMany(3);
    expect(await world.call({ maxRuntimeSeconds: 60 })).toMatchObject({
      stopReason: "time_budget",
      failed: 0,
      warnings: [expect.stringContaining("no record was finished")],
    });
  });

  it("counts a model's time-out as an attempt", async () => {
    const world = new World({ config: { processing: { modelTimeoutSeconds: 20 } } });
    world.model.reply = (records) => (isPoison(records) ? never() : undefined);
    world.put({ bad: "poison", good: "component=seal" });
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", updated: 1, failed: 1 });
    expect(world.failure("bad")).toMatchObject({ attempts: 1, properties: { component: { cause: "model_timeout" } } });
  });

  it("on an interrupt, commits what is finished and releases the lease", async () => {
    const world = new World({ config: { processing: { concurrency: 1 } } });
    world.putMany(50);
    const interrupt = new AbortController();
    world.clock.after(5900, () => interrupt.abort());
    expect(await world.call({}, { signal: interrupt.signal })).toMatchObject({
      status: "success",
      updated: 5,
      message: expect.stringContaining("interrupted"),
    });
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", asked: 45 });
  });
});

describe("CDF's requests", () => {
  it.each([
    [{ "retry-after": "7" }, 7000],
    [{ "retry-after-ms": "2500", "retry-after": "3" }, 2500],
  ])("wait as %j asks", async (headers, waitMs) => {
    const world = new World();
    const times = [];
    world.intercept = (request, send) =>
      request.path === "/extpipes/config" && times.push(world.clock.now()) === 1
        ? errorReply(429, "Slow down", headers)
        : send();
    await world.call();
    expect(times[1] - times[0]).toBe(waitMs + world.cdfLatencyMs);
  });

  it("never wait past the deadline", async () => {
    const world = new World();
    world.intercept = (request, send) =>
      request.path.endsWith("/query") ? errorReply(429, "Slow down", { "retry-after": "86400" }) : send();
    const result = await world.call();
    expect([result.stopReason, result.durationMs < 5000, world.metadata().lease]).toEqual(["time_budget", true, null]);
  });

  it("renew a token that runs out in mid-call, even after one renewal fails, and never show it", async () => {
    const world = new World({ config: { processing: { concurrency: 1 } } });
    world.putMany(30);
    const tokens = [];
    const token = async () => {
      tokens.push(world.project.issueToken({ expiresAtMs: world.clock.now() + 8000 }));
      if (tokens.length === 2) throw new Error(`refresh of ${tokens[0]} failed`);
      return tokens.at(-1);
    };
    expect(await world.call({ logLevel: "DEBUG" }, { token })).toMatchObject({ status: "success", updated: 30 });
    expect(tokens.length).toBeGreaterThan(3);
    expect(JSON.stringify(world.logs)).not.toContain(tokens[0]);
  });

  it("give up when every new token is refused", async () => {
    const world = new World();
    let count = 0;
    expect(await world.call({}, { token: async () => `refused-token-${count++}` })).toMatchObject({
      status: "failure",
      message: expect.stringContaining("401"),
    });
    expect(count).toBeLessThan(6);
  });
});

describe("alerts", () => {
  it.each([
    [{ maxFailedShare: 0.2 }, /25% of the records failed.*maxFailedShare/],
    [{ maxEmptyShare: 0.5 }, /66.7% of the answers were empty.*maxEmptyShare/],
  ])("turn a run into a pipeline failure past %j", async (alerts, message) => {
    const world = poisoned({ alerts });
    world.put({ a: "component=seal", b: "nothing", c: "nor here" });
    expect(await world.call()).toMatchObject({
      status: "failure",
      stopReason: "caught_up",
      retryable: false,
      updated: 1,
    });
    expect(world.pipelineRuns()).toMatchObject([{ status: "failure", message: expect.stringMatching(message) }]);
  });

  it("fire on an old backlog, and not once it is gone", async () => {
    const world = new World({
      config: {
        alerts: { maxBacklogAgeMinutes: 60, maxFailedShare: 0, maxEmptyShare: 0 },
        processing: { concurrency: 1 },
      },
    });
    world.putMany(30);
    expect((await world.later(120).call({ maxRuntimeSeconds: 10 })).message).toMatch(/120 minutes old/);
    expect([(await world.call()).status, (await world.later().call()).status]).toEqual(["success", "success"]);
  });
});
