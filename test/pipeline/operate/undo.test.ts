import { describe, expect, it } from "vitest";
import { text, viewId } from "../../support/data-model.js";
import { errorReply } from "../../support/world.js";
import { answerTo, command, extracting, isWrite, killedAt } from "./operator.js";

const component = { property: "component" };
const overwritten = { property: "component", writeMode: "overwrite" };
const appended = { property: "tags", writeMode: "append" };
const isApply = ({ path }) => path === "/models/instances";
const outcomes = (verdicts) => verdicts.map(({ node, property, outcome }) => `${node} ${property} ${outcome}`).sort();

async function afterRun(properties, records, config, more) {
  const world = extracting(properties, config, more);
  world.put(records);
  const { runId } = await world.call();
  return Object.assign(world.later(), { runId });
}

async function expectQuiet(world) {
  expect(await world.later().call()).toMatchObject({ status: "success", updated: 0 });
  expect([world.model.asked, world.applies]).toEqual([[], []]);
}

describe("undo", () => {
  it("leaves the value of a node that was deleted and created again", async () => {
    const world = await afterRun([component], { a: "component=pump" });
    world.remove("a");
    world.later().put({ a: { description: "component=pump", component: "pump" } });
    expect(outcomes((await answerTo(world, "undo last")).leftAlone)).toEqual(["plant:a component no_node"]);
    await expectQuiet(world);
    expect(world.get("a").component).toBe("pump");
  });

  it("puts back what was there, and lists what someone has changed or deleted since", async () => {
    const world = await afterRun([overwritten], {
      empty: "component=seal",
      filled: { description: "component=pump", component: "old" },
      edited: "component=valve",
      gone: "component=pipe",
    });
    world.put({ edited: { component: "mine" } });
    world.remove("gone");
    const { reversed, leftAlone } = await answerTo(world, `undo ${world.runId}`);
    expect(reversed).toHaveLength(2);
    expect(outcomes(leftAlone)).toEqual(["plant:edited component changed", "plant:gone component no_node"]);
    expect(["empty", "filled", "edited"].map((id) => world.get(id).component)).toEqual([undefined, "old", "mine"]);
    expect(world.get("gone")).toBeUndefined();
  });

  it("stays undone, with no refill or question, until the text changes or a reset", async () => {
    const world = await afterRun([component], { a: "component=seal", b: "component=pump" });
    await answerTo(world, "undo last");
    await expectQuiet(world);
    world.put({ a: { site: "an unrelated edit" } });
    world.configure({ extraction: { properties: [overwritten] } });
    await expectQuiet(world);
    world.put({ a: "component=valve" });
    await world.later().call();
    expect([world.get("a").component, world.get("b").component]).toEqual(["valve", undefined]);
    await world.later().call({ resetState: true });
    expect(world.get("b").component).toBe("pump");
  });

  it("stays undone though a reset came between the write and the undo", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    await world.call({ resetState: true });
    await answerTo(world.later(), "undo last");
    expect(world.get("a").component).toBeUndefined();
    await expectQuiet(world);
  });

  it.each([
    ["no call has seen", component, "component=valve", false],
    ["a call has passed over", { ...component, writeMode: "add_new_only" }, "component=valve", true],
    ["got the same answer", overwritten, "again component=seal", true],
  ])("does not cover a later text that %s", async (_name, property, text, isSeen) => {
    const world = await afterRun([property], { a: "component=seal", b: "component=pump" });
    world.put({ a: text });
    if (isSeen) await world.later().call();
    await answerTo(world.later(), "undo last");
    await world.later().call();
    expect([world.get("a").component, world.get("b").component]).toEqual([text.split("=")[1], undefined]);
    await expectQuiet(world);
  });

  it.each([
    ["from the start", ({ path }) => path.startsWith("/raw")],
    ["midway", ({ path }) => path.includes("/rows/plant")],
    ["that hides the pipeline's runs too", ({ path }) => path.startsWith("/raw") || path.endsWith("/runs/list")],
  ])("holds through an outage of RAW %s, in which new records are still extracted", async (_name, isHit) => {
    const world = await afterRun([component], { a: "component=seal" }, { stateStore: { onUnavailable: "continue" } });
    await answerTo(world, "undo last");
    world.later().put({ a: { site: "an unrelated edit" }, b: "component=pump" });
    world.intercept = (request, send) => (isHit(request) ? errorReply(503) : send());
    expect(await world.later().call()).toMatchObject({ status: "success", updated: 1 });
    expect([world.get("a").component, world.get("b").component]).toEqual([undefined, "pump"]);
    world.intercept = (_request, send) => send();
    await expectQuiet(world);
  });

  it("is listed in the runs, and is never taken for the last run", async () => {
    const world = await afterRun([component], { a: "component=seal", b: "component=pump" });
    await answerTo(world, "undo last --dry-run");
    await answerTo(world, "undo last --node plant:a");
    const { runs } = await answerTo(world.later(), "runs");
    expect(runs).toMatchObject([{ kind: "undo", status: "success", updated: 1 }, { run_id: world.runId }]);
    expect(Object.keys(runs[0])).toEqual(expect.arrayContaining(Object.keys(runs[1])));
    expect((await command(world, "runs")).stdout).toMatch(new RegExp(`undo[^]*Undo of run ${world.runId}`));
    expect((await answerTo(world, "status")).lastRun.run_id).toBe(world.runId);
    expect((await command(world, `undo ${runs[0].run_id}`)).stderr).toContain("not an undo");
    expect(await answerTo(world, "undo last")).toMatchObject({ run: world.runId, reversed: [{ node: "plant:b" }] });
  });

  it("removes only the items that the write added, and puts back those that it removed", async () => {
    const merged = await afterRun([appended], { a: { description: "tags=theirs,ours", tags: ["theirs"] } });
    merged.put({ a: { tags: ["theirs", "ours", "later"] } });
    await answerTo(merged, "undo last");
    expect(merged.get("a").tags).toEqual(["theirs", "later"]);

    const before = { description: "tags=x,y", tags: ["old"] };
    const replaced = await afterRun([{ property: "tags", writeMode: "overwrite" }], { a: before, b: before });
    replaced.put({ a: { tags: ["x", "later"] }, b: { tags: ["all", "mine"] } });
    await answerTo(replaced, "undo last");
    expect([replaced.get("a").tags, replaced.get("b").tags]).toEqual([
      ["later", "old"],
      ["all", "mine"],
    ]);
  });

  it("undoes a later refill of the run's answer, and keeps an emptied target from being refilled", async () => {
    const world = await afterRun([{ ...component, protectManualEdits: false }], {
      refilled: "component=seal",
      emptied: "component=pump",
    });
    world.put({ refilled: { component: null } });
    expect(await world.call()).toMatchObject({ refilled: 1 });
    world.put({ emptied: { component: null } });
    const { leftAlone } = await answerTo(world, `undo ${world.runId}`);
    expect(outcomes(leftAlone)).toEqual(["plant:emptied component as_before"]);
    await expectQuiet(world);
    expect([world.get("refilled").component, world.get("emptied").component]).toEqual([undefined, undefined]);
  });

  it("does not take an earlier write for that of a run whose answer changed nothing", async () => {
    const world = await afterRun([overwritten], { a: "component=seal" });
    const { runId } = await world.call({ resetState: true });
    expect(await answerTo(world, `undo ${runId}`)).toMatchObject({ reversed: [], leftAlone: [] });
    expect((await answerTo(world, "undo last")).reversed).toHaveLength(1);
  });

  it("reverses only the last write, and restores ownership and provenance to the one before", async () => {
    const config = { extraction: { provenanceProperty: "provenance", evidence: "off" } };
    const world = await afterRun([{ ...overwritten, protectManualEdits: true }], { a: "component=seal" }, config);
    world.put({ a: "component=pump", b: "component=pipe" });
    await world.call();
    expect(outcomes((await answerTo(world, `undo ${world.runId}`)).leftAlone)).toEqual([
      "plant:a component superseded",
    ]);
    expect(outcomes((await answerTo(world, "undo --since 1h")).leftAlone)).toEqual(["plant:a component superseded"]);
    expect(world.get("a")).toMatchObject({ component: "seal", provenance: { component: [{ run: world.runId }] } });
    expect(world.get("b").provenance).toBeUndefined();
    world.put({ a: "component=valve" });
    await world.later().call();
    expect(world.get("a").component).toBe("valve");
  });

  it("remembers an item that a person removed, under protectManualEdits", async () => {
    const world = await afterRun([{ ...appended, protectManualEdits: true }], { a: "tags=x,y" });
    world.put({ a: { tags: ["x"] } });
    await answerTo(world, "undo last");
    await world.later().call({ resetState: true });
    expect(world.get("a").tags).toEqual(["x"]);
  });

  it("reverses a property that has left the config, and says when its target has left the view", async () => {
    const world = await afterRun([component, appended], { a: "component=seal tags=x,y" });
    world.defineView("Notes", { note: text });
    world.configure({ targetView: viewId("Notes"), extraction: { properties: [{ property: "note" }] } });
    const { code, json } = await command(world, "undo last --json");
    expect([code, json.leftAlone.map(({ outcome }) => outcome)]).toEqual([1, ["no_target", "no_target"]]);
    world.configure({ targetView: undefined, extraction: { properties: [component] } });
    await answerTo(world, "undo last --property tags");
    expect(world.get("a")).toEqual({ description: "component=seal tags=x,y", component: "seal" });
  });

  it.each(["before", "after"])("undoes a run that was killed %s its write", async (when) => {
    const world = extracting([component, appended]);
    world.put({ a: { description: "component=seal tags=x,", tags: ["theirs"] } });
    await world.killAt(isApply, { when });
    const result = await answerTo(world.later(), "undo last");
    expect(result[when === "after" ? "reversed" : "cancelled"]).toHaveLength(2);
    await expectQuiet(world);
    expect(world.get("a")).toEqual({ description: "component=seal tags=x,", tags: ["theirs"] });
  });

  it.each(["before", "after"])(
    "finishes when run again after a kill %s any request",
    async (when) => {
      const line = "undo last --where component=seal";
      for (let nth = 1, wasKilled = true; wasKilled; nth++) {
        const record = { description: "component=seal tags=x,", tags: ["theirs"] };
        const world = await afterRun(
          [component, appended],
          { a: record },
          { extraction: { provenanceProperty: "provenance", evidence: "off" } },
        );
        wasKilled = await killedAt(world, line, nth, when);
        await expectQuiet(world);
        await answerTo(world, line);
        await expectQuiet(world);
        expect(world.get("a"), `request ${nth}`).toEqual(record);
        expect(world.row("a").properties.tags.last_write).toBeUndefined();
      }
    },
    120_000,
  );

  it("loses no edit made, and revives no node deleted, between its read and its write", async () => {
    const world = await afterRun([appended], { edited: "tags=x,", deleted: "tags=y," });
    world.intercept = (request, send) => {
      if (isApply(request) && world.get("deleted")) {
        world.put({ edited: { tags: ["x", "mine"] } });
        world.remove("deleted");
      }
      return send();
    };
    await answerTo(world, "undo last");
    expect([world.get("edited").tags, world.get("deleted")]).toEqual([["mine"], undefined]);
  });

  it("counts a write whose reply was lost as reversed", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    world.intercept = async (request, send) => {
      const response = await send();
      return isApply(request) && world.applies.length === 1 ? errorReply(503) : response;
    };
    expect(await answerTo(world, "undo last")).toMatchObject({ reversed: [{ before: "seal" }], leftAlone: [] });
  });

  it("lets a value that CDF refuses cost only itself, and can be run again", async () => {
    const world = await afterRun([component, appended], { a: "component=seal tags=x,", b: "tags=y," });
    world.intercept = (request, send) =>
      isApply(request) && JSON.stringify(request.body).includes('"component"') ? errorReply(400, "Not so") : send();
    const { code, stdout } = await command(world, "undo last");
    expect([code, world.get("a").tags, world.get("b").tags]).toEqual([1, undefined, undefined]);
    expect(stdout).toMatch(/CDF refused[\s\S]*plant:a +component +seal\s+Not so/);
    world.intercept = (_request, send) => send();
    expect((await answerTo(world, "undo last")).reversed).toHaveLength(1);
  });

  it("previews without writing anything", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    const { stdout } = await command(world, "undo last --dry-run");
    expect(stdout).toMatch(/plant:a +component +seal +-\n[\s\S]*Would reverse 1 write/);
    expect(world.requests.filter(isWrite)).toEqual([]);
  });

  it("works through several pages", async () => {
    const world = extracting([component], { processing: { llmBatchSize: 50 } });
    world.putMany(2100);
    await world.call();
    expect((await answerTo(world.later(), "undo last")).reversed).toHaveLength(2100);
    expect(await world.later().call()).toMatchObject({ processed: 0, skipped: 2100 });
  }, 60_000);
});

describe("choosing what to undo", () => {
  it("takes a prefix, an age or a time, which is in UTC unless it has an offset", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    world.later(170).put({ b: "component=pump" });
    await world.call();
    const nodesOf = async (what) => (await answerTo(world, `undo ${what} --dry-run`)).reversed.map(({ node }) => node);
    expect(await nodesOf("20260302-08")).toEqual(["plant:a"]);
    expect(await nodesOf("--since 2h")).toEqual(["plant:b"]);
    expect(await nodesOf("--since 2026-03-02T09:00")).toEqual(["plant:b"]);
    expect(await nodesOf("--since 2026-03-02T09:00+02:00")).toEqual(["plant:a", "plant:b"]);
    expect((await command(world, "undo --since 2026-03-02 --dry-run")).stdout).toContain("2026-03-02T00:00:00Z (UTC)");
  });

  it("narrows by node, property and typed value", async () => {
    const world = await afterRun([{ property: "discipline" }, { property: "priority" }, appended], {
      a: { description: "discipline=mechanical priority=1 tags=x,y", site: "Unknown" },
      b: "discipline=electrical priority=2 tags=y,",
    });
    const found = async (options) =>
      (await answerTo(world, `undo last --dry-run ${options}`)).reversed.map((one) => `${one.node} ${one.property}`);
    expect(await found("--node plant:b --property tags --property priority")).toEqual([
      "plant:b priority",
      "plant:b tags",
    ]);
    for (const where of [
      "discipline=MECHANICAL",
      "priority=1.0",
      "tags=x",
      "site=Unknown",
      "tags=y --where priority=1",
    ]) {
      expect(await found(`--property tags --where ${where}`), where).toEqual(["plant:a tags"]);
    }
    expect(await found("--property tags --where site=")).toEqual(["plant:b tags"]);
  });

  it.each([
    ["undo", /either a run/],
    ["undo last --since 2h", /either a run/],
    ["undo nope", /no run nope/],
    ["undo 2026", /Several runs begin/],
    ["undo --since yesterday", /not a time/],
    ["undo --since 2026-02-30", /not a time/],
    ["undo --since 2027-01-01", /in the future/],
    ["undo last --node a", /SPACE:ID/],
    ["undo last --property compnent", /Did you mean "component"/],
    ["undo last --where component", /not PROP=VALUE/],
    ["undo last --where prority=1", /Did you mean "priority"/],
    ["undo last --where priority=high", /int32/],
    ["undo last --where discipline=civil", /mechanical, electrical/],
  ])("refuses %s, and changes nothing", async (line, message) => {
    const world = await afterRun([component], { a: "component=seal" });
    await world.call();
    const before = world.table();
    const { code, stderr } = await command(world, line);
    expect([code, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect([world.table(), world.get("a").component]).toEqual([before, "seal"]);
  });
});

describe("undo's lease", () => {
  it("keeps calls out, and leaves the cursor, the generation and a pending reset as they were", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    await answerTo(world, "state reset");
    const before = world.metadata();
    let overlapping;
    world.intercept = async (request, send) => {
      if (isApply(request)) overlapping ??= await world.start();
      return send();
    };
    expect(await answerTo(world, "undo last")).toMatchObject({ pendingReset: "force_reset" });
    expect([overlapping.stopReason, world.metadata()]).toEqual(["busy", before]);
  });

  it("is refused while a call holds it", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    const lease = { run_id: "other", until: "2026-03-03T00:00:00.000Z" };
    world.putRow("_metadata", { ...world.metadata(), lease });
    expect((await command(world, "undo last")).stderr).toMatch(/run other holds the lease/);
    expect([world.metadata().lease, world.get("a").component]).toEqual([lease, "seal"]);
  });

  it("is released on an error, which names the capability", async () => {
    const world = await afterRun([component], { a: "component=seal" });
    world.intercept = (request, send) => (isApply(request) ? errorReply(403) : send());
    expect((await command(world, "undo last")).stderr).toMatch(/WRITE_PROPERTIES/);
    expect((await answerTo(world, "runs")).runs[0]).toMatchObject({ kind: "undo", status: "failure" });
    expect(world.metadata().lease).toBeNull();
  });

  it("is released on Ctrl-C, after the nodes in hand", async () => {
    const world = extracting([component], { processing: { llmBatchSize: 50 } });
    world.putMany(600);
    await world.call();
    const stop = new AbortController();
    world.intercept = (request, send) => {
      if (isApply(request)) stop.abort();
      return send();
    };
    expect((await command(world.later(), "undo last", { signal: stop.signal })).stderr).toMatch(/interrupted/);
    expect(world.metadata().lease).toBeNull();
    expect((await answerTo(world, "undo last")).reversed).toHaveLength(100);
  });
});
