import { describe, expect, it, vi } from "vitest";
import { errorReply, World } from "../support/world.js";

const overwriting = { properties: [{ property: "component", writeMode: "overwrite" }] };
const isScan = ({ path }) => /\/(query|sync)$/.test(path);

describe.each(["watermark", "sync"])("the %s feed", (changeFeed) => {
  const feeding = (processing = {}, quirks = {}) =>
    new World({ config: { extraction: overwriting, processing: { changeFeed, ...processing } }, quirks });

  it("asks oldest first, though CDF will not sort", async () => {
    const world = feeding({ concurrency: 1, batchSize: 2 });
    world.put({ a: "-", b: "-", c: "-", d: "-", e: "-" });
    for (const id of ["d", "b", "e", "a", "c"]) world.put({ [id]: `text ${id}` });
    await world.call();
    expect(world.model.asked).toEqual(["text d", "text b", "text e", "text a", "text c"]);
  });

  it("gets through 1,000 nodes of one millisecond, and does not come back to them", async () => {
    const world = feeding({ llmBatchSize: 10 });
    world.putMany(1000);
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", updated: 1000 });
    expect(await world.later(0).call()).toMatchObject({ processed: 0 });
    expect([world.model.requests, world.applies]).toEqual([[], []]);
  });

  it("loses none of a millisecond's nodes when time runs out among them", async () => {
    const world = feeding({ batchSize: 25, concurrency: 5 });
    world.model.latencyMs = 3000;
    world.putMany(60);
    expect(await world.later().call({ maxRuntimeSeconds: 20 })).toMatchObject({
      stopReason: "time_budget",
      updated: 25,
    });
    expect(await world.later().call()).toMatchObject({ stopReason: "caught_up", updated: 35, asked: 35 });
  });

  it("does not ask again after our own write, an unrelated edit or an all-null answer", async () => {
    const world = feeding();
    world.put({ found: "component=seal", empty: "nothing to find" });
    await world.call();
    world.later().put({ found: { site: "north" }, empty: { site: "north" } });
    for (const _ of [1, 2]) {
      await world.later().call();
      expect([world.model.asked, world.applies]).toEqual([[], []]);
    }
  });

  it("finds a commit that appears behind the newest time seen", async () => {
    const world = feeding();
    world.put({ first: "component=seal" });
    await world.call();
    world.project.backdated(100_000, () => world.put({ late: "component=pump" }));
    await world.later().call();
    expect(world.get("late").component).toBe("pump");
  });

  it("trails by CDF's clock, when the host's runs an hour fast", async () => {
    const world = feeding();
    const clock = { ...world.clock, now: () => world.clock.now() + 3_600_000 };
    await world.call({}, { clock });
    world.put({ a: "component=seal" });
    await world.call({}, { clock });
    expect(world.get("a").component).toBe("seal");
  });

  it("reads no node, and makes under 15 requests, when idle", async () => {
    const world = feeding();
    world.putMany(30);
    await world.call();
    await world.later().call();
    expect(await world.later().call()).toMatchObject({ processed: 0, skipped: 0, stopReason: "caught_up" });
    expect(world.requests.length).toBeLessThan(14);
  });

  it("leaves a deleted node deleted", async () => {
    const world = feeding();
    await world.call();
    world.put({ a: "component=seal" });
    world.remove("a");
    await world.call();
    expect([world.node("a"), world.model.asked]).toEqual([undefined, []]);
  });

  it("takes a smaller page after a 408", async () => {
    const world = feeding({ llmBatchSize: 10 });
    world.putMany(300);
    world.intercept = (request, send) =>
      isScan(request) && request.body.with.nodes.limit > 125 ? errorReply(408) : send();
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", updated: 300 });
  });
});

describe("the watermark", () => {
  it("keeps to time order across windows, and through a millisecond larger than a window", async () => {
    const world = new World({
      config: { processing: { llmBatchSize: 50, concurrency: 8 } },
      quirks: { defaultOrder: "scrambled" },
    });
    world.model.answer = () => ({});
    const load = (wave) =>
      world.put(Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`${wave}-${n}`, `${wave} ${n}`])));
    for (const wave of ["a", "b", "c"]) load(wave);
    for (const wave of ["d1", "d2", "d3", "d4", "d5", "d6"]) {
      load(wave);
      world.clock.advance(-1);
    }
    world.later();
    for (const wave of ["e", "f"]) load(wave);
    expect(await world.later().call()).toMatchObject({ stopReason: "caught_up", processed: 11_000, asked: 11_000 });
    const waves = world.model.asked.map((text) => text[0]);
    expect(waves).toEqual(waves.toSorted());
  });

  it.each(["roundedDown", "roundedUp"])("reads every node of several windows when times are %s", async (nodeTimes) => {
    const world = new World({ config: { processing: { llmBatchSize: 50 } }, quirks: { nodeTimes } });
    world.putMany(9000, () => "the same");
    expect(await world.later().call()).toMatchObject({ stopReason: "caught_up", processed: 9000 });
  });

  it.each([
    ["roundedUp", 0],
    ["roundedDown", 1],
  ])("reads a node in the fraction before a stored cursor, when times are %s", async (nodeTimes, aheadMs) => {
    const world = new World({ quirks: { nodeTimes } });
    await world.call();
    world.put({ a: "component=seal" });
    const last_processed_cursor = new Date(world.node("a").lastUpdatedTime + aheadMs).toISOString();
    world.putRow("_metadata", { ...world.metadata(), last_processed_cursor });
    expect(await world.later().call()).toMatchObject({ updated: 1 });
  });

  it("moves after each batch, and never past an unfinished one", async () => {
    const world = new World({ config: { processing: { batchSize: 1 } } });
    for (const id of ["a", "b", "slow", "d"]) world.later(1).put({ [id]: `${id} component=x` });
    const slowMs = world.node("slow").lastUpdatedTime;
    world.model.latencyMs = ([{ text }]) => (text.startsWith("slow") ? 60_000 : 1000);
    const running = world.later().start();
    await world.clock.run(world.clock.sleep(30_000));
    expect(world.get("d").component).toBe("x");
    expect(Date.parse(world.metadata().last_processed_cursor)).toBe(slowMs);
    expect(Date.parse((await world.clock.run(running)).cursor)).toBeGreaterThan(slowMs);
  });

  it("stays lagSeconds behind the start of the scan", async () => {
    const world = new World({ config: { processing: { lagSeconds: 600 } } });
    const startMs = world.clock.now();
    expect(Date.parse((await world.call()).cursor) - startMs).toBeCloseTo(-600_000, -3.5);
  });

  it.each(["Europe/Oslo", "America/Los_Angeles"])(
    "reads a cursor with an offset as an instant, in %s",
    async (zone) => {
      vi.stubEnv("TZ", zone);
      const world = new World();
      await world.call();
      world.clock.time = Date.parse("2026-03-02T10:30:00Z");
      world.put({ a: "component=seal" });
      world.putRow("_metadata", { ...world.metadata(), last_processed_cursor: "2026-03-02T12:00:00+02:00" });
      expect(await world.later().call()).toMatchObject({
        updated: 1,
        cursor: expect.stringMatching(/^2026-03-02T10:3[78].*Z$/),
      });
    },
  );

  it("names the sync feed when the range scan keeps timing out", async () => {
    const world = new World();
    world.intercept = (request, send) => (isScan(request) ? errorReply(408, "Graph query timed out.") : send());
    expect(await world.call()).toMatchObject({
      status: "failure",
      message: expect.stringContaining("processing.changeFeed to sync"),
    });
  });
});

describe("the sync feed", () => {
  it("starts over from an expired cursor, and asks only about what changed", async () => {
    const world = new World({ config: { extraction: overwriting, processing: { changeFeed: "sync" } } });
    world.putMany(5);
    await world.call();
    world.later(4 * 24 * 60).put({ "wo-3": "component=new" });
    expect(await world.call()).toMatchObject({
      stopReason: "caught_up",
      warnings: [expect.stringContaining("expired")],
    });
    expect(world.model.asked).toEqual(["component=new"]);
  });

  const syncing = (syncMode, quirks) =>
    new World({
      config: {
        processing: { changeFeed: "sync", syncMode, filters: [{ property: "description", type: "exists" }] },
      },
      quirks,
    });
  const modesOf = ({ requests }) =>
    requests.filter(({ path }) => path.endsWith("/sync")).map(({ body }) => body.with.nodes.mode);

  it("takes one phase where CDF refuses two, and keeps to it", async () => {
    const world = syncing(undefined, { unindexedBackfill: "refused" });
    world.put({ a: "component=seal" });
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", updated: 1, warnings: [] });
    expect(modesOf(world)).toEqual(["twoPhase", "onePhase"]);
    world.later().put({ b: "component=pump" });
    expect([(await world.call()).updated, modesOf(world)]).toEqual([1, ["onePhase"]]);
  });

  it("keeps to the mode that the config names, even if CDF refuses it", async () => {
    const world = syncing("twoPhase", { unindexedBackfill: "refused" });
    expect(await world.call()).toMatchObject({ status: "failure", message: expect.stringContaining("index") });
  });

  it("goes on from a cursor that names no mode, and starts over at no cost when the mode changes", async () => {
    const world = syncing();
    world.putMany(3);
    await world.call();
    await world.later().call();
    const { cursor } = world.metadata().sync_cursor;
    world.putRow("_metadata", { ...world.metadata(), sync_cursor: { cursor, isBackfilled: true } });
    expect([(await world.later().call()).skipped, modesOf(world)]).toEqual([0, ["twoPhase"]]);
    world.configure({ processing: { syncMode: "onePhase" } });
    expect(await world.later().call()).toMatchObject({ skipped: 3, asked: 0 });
    expect(modesOf(world)).toEqual(["onePhase"]);
  });

  it("names the other mode when it keeps timing out", async () => {
    const world = syncing();
    world.intercept = (request, send) => (isScan(request) ? errorReply(408, "Graph query timed out.") : send());
    expect((await world.call()).message).toContain("processing.syncMode to onePhase");
  });

  it("can be swapped for the watermark and back with nothing missed", async () => {
    const world = new World();
    for (const [index, changeFeed] of ["sync", "watermark", "sync"].entries()) {
      world.configure({ processing: { changeFeed } });
      world.later().put({ [`n${index}`]: `component=c${index}` });
      await world.later().call();
      expect(world.model.asked).toEqual([`component=c${index}`]);
    }
  });
});

describe("selection", () => {
  it("asks a partly filled node for the rest", async () => {
    const world = new World({ config: { extraction: { properties: ["component", "priority"] } } });
    world.put({ a: { description: "component=seal priority=2", component: "mine" } });
    await world.call();
    expect(world.get("a")).toMatchObject({ component: "mine", priority: 2 });
  });

  it("spends no call on blank text, and one on a text that repeats", async () => {
    const world = new World();
    world.put({ blank: " \n\t", none: { site: "north" } });
    world.putMany(500, () => "component=seal");
    expect(await world.call()).toMatchObject({ updated: 500, asked: 1, usage: { modelCalls: 1 } });
  });

  it("keeps the model busy whatever batchSize is", async () => {
    const world = new World({ config: { processing: { batchSize: 10 } } });
    world.putMany(200);
    await world.call();
    expect(world.model.peakInFlight).toBe(32);
  });

  it.each(["a/b", "..", "x:y#?%2F", "a\\b", "blåbær 🫐", "_metadata"])("keeps state for the id %s", async (id) => {
    const world = new World({ config: { extraction: overwriting }, quirks: { encodedSlashInRawKey: "refused" } });
    world.put({ [id]: "component=seal" });
    expect(await world.call()).toMatchObject({ updated: 1 });
    expect(await world.later().call()).toMatchObject({ status: "success", skipped: 1, asked: 0 });
  });
});
