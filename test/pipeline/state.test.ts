import { describe, expect, it } from "vitest";
import { PIPELINE, World } from "../support/world.js";

const overwriting = { properties: [{ property: "component", writeMode: "overwrite" }] };

/** A call that is ten seconds into a minute's work. */
async function midCall() {
  const world = new World({ config: { extraction: overwriting, processing: { concurrency: 1 } } });
  world.putMany(60);
  const running = world.later().start();
  await world.clock.run(world.clock.sleep(10_000));
  return { world, running };
}

describe("the lease", () => {
  it("sends a second call away at once", async () => {
    const { world, running } = await midCall();
    const second = await world.call();
    expect(second).toMatchObject({ status: "success", stopReason: "busy", processed: 0 });
    expect(second.durationMs).toBeLessThan(1000);
    expect(await world.clock.run(running)).toMatchObject({ stopReason: "caught_up", updated: 60 });
    expect(world.model.asked).toHaveLength(60);
  });

  it("goes to one of two calls that start together", async () => {
    const world = new World();
    world.putMany(5);
    const results = await world.clock.run(Promise.all([world.start(), world.start()]));
    expect(results.map(({ stopReason }) => stopReason).toSorted()).toEqual(["busy", "caught_up"]);
    expect(world.model.asked).toHaveLength(5);
  });

  it("of a dead call ends at that call's deadline", async () => {
    const world = new World();
    await world.call();
    const until = new Date(world.clock.now() + 300_000).toISOString();
    world.putRow("_metadata", { ...world.metadata(), lease: { run_id: "dead", until } });
    expect(await world.call()).toMatchObject({ stopReason: "busy", message: expect.stringContaining(until) });
    expect(await world.later(6).call()).toMatchObject({ stopReason: "caught_up" });
  });

  it("does not lose a reset: the running call gives way, and the next starts over, once", async () => {
    const { world, running } = await midCall();
    expect(await world.call({ resetState: true, clearHistory: true })).toMatchObject({
      stopReason: "busy",
      message: expect.stringContaining("reset is stored"),
    });
    await world.call({ resetState: true }).then(({ stopReason }) => expect(stopReason).toBe("busy"));
    expect(await world.clock.run(running)).toMatchObject({
      stopReason: "busy",
      message: expect.stringContaining("reset"),
    });
    expect(await world.later().call()).toMatchObject({ asked: 60 });
    expect(world.row("wo-0").extraction_count).toBe(1);
    expect(await world.later().call()).toMatchObject({ asked: 0 });
  });

  it("does not bring back a deleted _metadata", async () => {
    const { world, running } = await midCall();
    world.deleteRow("_metadata");
    expect([(await world.clock.run(running)).stopReason, world.metadata()]).toEqual(["busy", undefined]);
  });
});

describe("_metadata", () => {
  it("holds the totals and the format, and keeps unknown columns", async () => {
    const world = new World({ config: { stateStore: { configVersion: "v1" } } });
    world.putMany(3);
    await world.call();
    world.putRow("_metadata", { ...world.metadata(), owner: "maintenance" });
    await world.later().call({ resetState: true });
    const time = expect.stringMatching(/^2026-03-02T08:.*Z$/);
    expect(world.metadata()).toMatchObject({
      format_version: 2,
      pipeline: PIPELINE,
      config_version: "v1",
      run_count: 2,
      total_processed: 3,
      total_properties_extracted: 3,
      ...{
        last_processed_cursor: time,
        last_run_time: time,
        last_full_run_start: time,
        last_full_run_complete: time,
        reset_time: time,
      },
      lease: null,
      owner: "maintenance",
    });
  });

  it.each([
    [{ format_version: 3 }, /format 3.*Upgrade/],
    [{ pipeline: "ep_other" }, /belongs to the pipeline ep_other.*table of its own/],
  ])("with %j is refused and left as it is, even by a reset", async (columns, message) => {
    const world = new World();
    await world.call();
    world.putRow("_metadata", { ...world.metadata(), ...columns });
    const before = world.table();
    expect(await world.call({ resetState: true })).toMatchObject({
      status: "failure",
      message: expect.stringMatching(message),
    });
    expect(world.table()).toEqual(before);
  });

  it.each(["yesterday", "2099-01-01T00:00:00Z"])(
    "with the cursor %s costs a rescan and no question",
    async (cursor) => {
      const world = new World({ config: { extraction: overwriting } });
      world.putMany(3);
      await world.call();
      world.putRow("_metadata", { ...world.metadata(), last_processed_cursor: cursor });
      expect(await world.later().call()).toMatchObject({ status: "success", skipped: 3, asked: 0 });
    },
  );
});

describe("the history", () => {
  it("records each run's counts and usage, and drops idle runs first", async () => {
    const world = new World({ config: { stateStore: { historyLimit: 3 } } });
    world.putMany(2);
    const { runId, usage } = await world.call();
    let last;
    for (const _ of Array(5)) last = await world.later().call();
    const runs = world.table("_runs");
    expect(Object.keys(runs)).toHaveLength(3);
    expect(runs[runId]).toMatchObject({
      status: "success",
      updated: 2,
      model_calls: 2,
      input_tokens: usage.inputTokens,
      tokens_estimated: true,
    });
    expect(runs[last.runId]).toMatchObject({ processed: 0 });
  });
});

describe("spending", () => {
  it("under a tight cap gets past records whose second question never comes", async () => {
    const world = new World({
      config: { extraction: { properties: ["priority"] }, spending: { maxModelCallsPerRun: 10 } },
    });
    world.putMany(30, (index) => `${index} priority=${index < 20 ? "high" : 1}`);
    for (const _ of [1, 2, 3]) await world.later().call();
    expect([world.get("wo-29").priority, Object.keys(world.table("_failures")).length]).toEqual([1, 20]);
  });

  it("is capped for a calendar month, across calls and resets", async () => {
    const world = new World({ config: { spending: { maxModelCallsPerRun: 4, maxModelCallsPerMonth: 6 } } });
    world.putMany(8);
    const results = [
      await world.call(),
      await world.later().call(),
      await world.later().call({ resetState: true }),
      await world.later(31 * 24 * 60).call(),
    ];
    expect(results.map(({ stopReason, updated }) => [stopReason, updated])).toEqual([
      ["spend_budget", 4],
      ["spend_budget", 2],
      ["spend_budget", 0],
      ["caught_up", 2],
    ]);
  });
});

describe("taking over from the Python module", () => {
  const python = (time) => new Date(time).toISOString().replace("Z", "+00:00");

  function leftByPython(configVersion = "v1") {
    const extraction = { aiTimestampProperty: "processedAt", ...overwriting };
    const world = new World({ config: { extraction, stateStore: { configVersion } } });
    const stamped = (description, more) => ({ description, processedAt: python(world.clock.now()), ...more });
    world.put({ lastEpoch: stamped("lastEpoch", { component: "seal" }) });
    const epoch_start = python(world.later().clock.now());
    world.put({
      done: stamped("done", { component: "seal" }),
      failed: stamped("failed"),
      edited: stamped("-", { component: "seal" }),
      unreached: "unreached",
    });
    world.later().put({ edited: "edited" });
    const last_processed_cursor = python(world.later().clock.now());
    world.putRow("_metadata", {
      epoch_start,
      config_version: "v1",
      last_processed_cursor,
      total_processed: 40,
      last_updated: last_processed_cursor,
    });
    return world;
  }

  it("skips only what is evidently finished, whatever its cursor says", async () => {
    const world = leftByPython();
    await world.call();
    expect(world.model.asked.toSorted()).toEqual(["edited", "failed", "lastEpoch", "unreached"]);
    expect(world.metadata()).toMatchObject({
      format_version: 2,
      total_processed: 44,
      epoch_start: expect.any(String),
      last_updated: expect.any(String),
    });
  });

  it("gives a finished node its row, so that only a new text brings it back", async () => {
    const world = leftByPython();
    await world.call();
    world.later().put({ done: { site: "north", component: null } });
    expect(await world.call()).toMatchObject({ asked: 0, updated: 0 });
    world.put({ done: "component=pump" });
    expect(await world.call()).toMatchObject({ asked: 1, updated: 1 });
  });

  it.each([
    ["v1", { resetState: true }],
    ["v2", {}],
  ])("drops its epoch at a reset (%s, %j)", async (configVersion, payload) => {
    const world = leftByPython(configVersion);
    expect(await world.call(payload)).toMatchObject({ asked: 5 });
    expect(world.metadata().epoch_start).toBeNull();
  });
});

describe("a dry run", () => {
  const writes = (world) =>
    world.requests.filter(({ method, path }) => method === "POST" && !/\/(query|sync|byids)$/.test(path));

  it("shows before and after, writes nothing anywhere, and holds no text", async () => {
    const world = new World({
      config: {
        extraction: {
          properties: [{ property: "tags", writeMode: "append" }, "component", "priority"],
          evidence: "record",
        },
      },
    });
    world.put({ a: { description: "confidential tags=x,y priority=confidential", tags: ["x"], component: "mine" } });
    const result = await world.call({ dryRun: true, resetState: true, clearHistory: true });
    expect(result.preview.records[0].properties).toMatchObject([
      { target: "tags", before: ["x"], after: ["x", "y"], isChanged: true },
      { target: "component", before: "mine", after: "mine", reason: "has_value" },
      { target: "priority", after: null, fault: { cause: "invalid_value" } },
    ]);
    expect(writes(world)).toEqual([]);
    expect(JSON.stringify(result)).not.toContain("confidential");
  });

  it("estimates what the backlog then costs, from a sample", async () => {
    const world = new World({ config: { processing: { llmBatchSize: 5, concurrency: 4 } } });
    world.putMany(600, (index) => `order ${1000 + (index % 500)} component=part`);
    const { preview, asked } = await world.call({ dryRun: true });
    const { usage, durationMs } = await world.call();
    expect([asked, preview.estimate]).toMatchObject([
      10,
      { records: 600, recordsToAsk: 500, modelCalls: usage.modelCalls, isComplete: true },
    ]);
    expect(preview.estimate.inputTokens / usage.inputTokens).toBeCloseTo(1, 1);
    expect(preview.estimate.outputTokens / usage.outputTokens).toBeCloseTo(1, 1);
    expect((preview.estimate.seconds * 1000) / durationMs).toBeCloseTo(1, 0.6);
  });
});

describe("the self-test", () => {
  it("passes on a working pipeline, and writes nothing", async () => {
    const world = new World();
    world.put({ a: "component=seal" });
    const result = await world.call({ selfTest: true });
    expect(result.status).toBe("success");
    expect(result.checks.map(({ name }) => name)).toEqual(
      expect.arrayContaining(["runtime", "access", "config", "views", "model"]),
    );
    expect([world.table(), world.pipelineRuns(), world.applies, world.model.asked]).toEqual([{}, [], [], []]);
  });
});
