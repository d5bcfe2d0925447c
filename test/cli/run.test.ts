import { describe, expect, it } from "vitest";
import { cli, ioOf, scratch } from "../support/cli.js";
import { errorReply, World } from "../support/world.js";

function slowWorld(count, config = {}) {
  const world = new World({ config: { processing: { concurrency: 1 }, ...config } });
  world.model.latencyMs = 5000;
  world.putMany(count);
  return world;
}

const untilDone = (payload = {}) => [
  ...["run", "--until-done", "--json", "--payload"],
  JSON.stringify({ maxRuntimeSeconds: 60, ...payload }),
];

describe("run", () => {
  it("suggests --config when the pipeline is not deployed", async () => {
    const { code, stdout } = await cli(["run", "--pipeline", "not_deployed"], ioOf(slowWorld(1)));
    expect([code, stdout]).toEqual([1, expect.stringContaining("--config FILE")]);
  });

  it("prints the result on stdout and the log on stderr", async () => {
    const world = slowWorld(2);
    const { code, json, stderr } = await cli(["run", "--json"], ioOf(world));
    expect(code).toBe(0);
    expect(json).toMatchObject({ status: "success", stopReason: "caught_up", updated: 2 });
    expect(stderr).toContain("[INFO]");
    expect(world.get("wo-1").component).toBe("part1");
  });

  it("exits with 1 when the call fails", async () => {
    const world = slowWorld(1);
    world.intercept = () => errorReply(403);
    expect(await cli(["run", "--json"], ioOf(world))).toMatchObject({ code: 1, json: { status: "failure" } });
  });

  it("uses --config in place of the pipeline's", async () => {
    const world = new World();
    world.put({ a: "component=pump tags=x,y" });
    const config = { ...world.config, extraction: { textProperty: "description", properties: ["tags"] } };
    const { cwd } = scratch({ "mine.yaml": Buffer.from(`\uFEFF${JSON.stringify(config)}`, "utf16le") });
    await cli(["run", "--config", "mine.yaml"], ioOf(world, { cwd }));
    expect(world.get("a")).toEqual({ description: "component=pump tags=x,y", tags: ["x", "y"] });
  });

  it("commits what is finished and frees the lease when interrupted", async () => {
    const world = slowWorld(10);
    const stop = new AbortController();
    world.model.reply = () => void (world.model.asked.length === 4 && stop.abort());
    const { code, json } = await cli(untilDone(), ioOf(world, { signal: stop.signal }));
    expect([code, json.updated, world.metadata().lease]).toEqual([1, 3, null]);
    expect((await cli(untilDone(), ioOf(world))).json).toMatchObject({ stopReason: "caught_up", updated: 7 });
  });
});

describe("run --until-done", () => {
  it("drains a backlog over several calls, with progress and time left", async () => {
    const world = slowWorld(30);
    const { code, json, stderr } = await cli(untilDone(), ioOf(world));
    expect(code).toBe(0);
    expect(json).toMatchObject({ stopReason: "caught_up", updated: 30 });
    expect(json.calls).toBeGreaterThan(2);
    expect(stderr).toMatch(/\d+ of 30 records, about .* left/);
  });

  it("says how to undo more than the last of several calls", async () => {
    const argv = untilDone().filter((word) => word !== "--json");
    expect((await cli(argv, ioOf(slowWorld(30)))).stdout).toContain("undo --since");
  });

  it("resets only once", async () => {
    const extraction = { properties: [{ property: "component", writeMode: "overwrite" }] };
    const world = slowWorld(30, { extraction });
    await world.call();
    world.later();
    const { json } = await cli(untilDone({ resetState: true }), ioOf(world));
    expect(json).toMatchObject({ stopReason: "caught_up", processed: 30 });
  });

  it("waits for the lease of a call that died", async () => {
    const world = slowWorld(2);
    const until = new Date(world.clock.now() + 400_000).toISOString();
    await world.call({ maxRuntimeSeconds: 4 });
    world.putRow("_metadata", { ...world.metadata(), lease: { run_id: "dead", until } });
    const { code, json, stderr } = await cli(untilDone(), ioOf(world));
    expect([code, json.updated]).toEqual([0, 2]);
    expect(stderr).toContain("Waiting for it to end");
  });

  it("gives up when no answer fits into a call", async () => {
    const world = slowWorld(2);
    world.model.latencyMs = 70_000;
    const { code, json } = await cli(untilDone(), ioOf(world));
    expect(code).toBe(1);
    expect(json.message).toContain("made no progress");
    expect(json.calls).toBeLessThanOrEqual(4);
  });

  it("gives up when every call pays for the same records", async () => {
    const world = slowWorld(30, { stateStore: { enabled: false } });
    world.model.answer = () => ({});
    expect((await cli(untilDone(), ioOf(world))).json.message).toContain("made no progress");
  });

  it("does not call its way round a spending cap", async () => {
    const world = slowWorld(10, { spending: { maxModelCallsPerRun: 3 } });
    const { code, json } = await cli(untilDone(), ioOf(world));
    expect([code, json.stopReason, world.model.asked.length]).toEqual([1, "spend_budget", 3]);
  });
});
