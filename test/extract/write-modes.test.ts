import { describe, expect, it } from "vitest";
import { text, viewId } from "../support/data-model.js";
import { errorReply, World } from "../support/world.js";

const extracting = (...properties) => new World({ config: { extraction: { properties } } });

describe.each(["add_new_only", "append", "overwrite"])("%s", (writeMode) => {
  it("writes to a target that is null, an empty text or an empty list", async () => {
    const world = extracting({ property: "component", writeMode }, { property: "tags", writeMode });
    world.put({
      unset: "component=seal tags=a,b",
      blank: { description: "component=pump tags=c,", component: "", tags: [] },
    });
    expect(await world.call()).toMatchObject({
      status: "success",
      stopReason: "caught_up",
      processed: 2,
      updated: 2,
      failed: 0,
    });
    expect(world.get("unset")).toMatchObject({ component: "seal", tags: ["a", "b"] });
    expect(world.get("blank")).toMatchObject({ component: "pump", tags: ["c"] });
  });

  it("never writes a null or empty answer", async () => {
    const world = extracting({ property: "component", writeMode }, { property: "tags", writeMode });
    world.model.answer = () => ({ component: "", tags: [] });
    world.put({ filled: { description: "nothing here", component: "seal", tags: ["a"] }, unset: "nor here" });
    await world.call();
    expect(world.applies).toEqual([]);
  });
});

describe("add_new_only", () => {
  it("keeps a value and does not ask about it, with 0 and false as values", async () => {
    const world = extracting({ property: "component" }, { property: "priority" }, { property: "isLeak" });
    world.put({
      partly: { description: "component=seal priority=3 isLeak=true", priority: 0, isLeak: false },
      whole: { description: "component=pump", component: "valve", priority: 1, isLeak: true },
    });
    expect(await world.call()).toMatchObject({ processed: 1, skipped: 1 });
    expect(world.model.questions).toEqual([
      { text: "component=seal priority=3 isLeak=true", properties: ["component"] },
    ]);
    expect(world.get("partly")).toMatchObject({ component: "seal", priority: 0, isLeak: false });
    expect(world.get("whole").component).toBe("valve");
  });

  it("writes 0 and false", async () => {
    const world = extracting({ property: "priority" }, { property: "isLeak" });
    world.put({ a: "priority=0 isLeak=false" });
    await world.call();
    expect(world.get("a")).toMatchObject({ priority: 0, isLeak: false });
  });
});

describe("append", () => {
  it("adds new items at the end, dropping only exact repeats", async () => {
    const world = extracting({ property: "tags", writeMode: "append" });
    world.put({ a: { description: "tags=seal,pump,Leak", tags: ["leak", "pump"] } });
    await world.call();
    expect(world.get("a").tags).toEqual(["leak", "pump", "seal", "Leak"]);
  });

  it("keeps a scalar, and warns once", async () => {
    const world = extracting({ property: "component", writeMode: "append" });
    world.put({
      a: { description: "component=seal", component: "pump" },
      b: { description: "component=x", component: "y" },
    });
    const { warnings } = await world.call();
    expect(warnings).toEqual([expect.stringContaining('"component" is not a list')]);
    expect(world.get("a").component).toBe("pump");
    expect(world.model.asked).toEqual([]);
  });

  it("fails the property, and keeps the list, when the items would not fit", async () => {
    const config = {
      extraction: { properties: [{ property: "few", writeMode: "append" }, { property: "component" }] },
    };
    const world = new World({ config, properties: { few: { type: { type: "text", list: true, maxListSize: 2 } } } });
    world.put({ a: { description: "few=b,c component=seal", few: ["a"] } });
    expect(await world.call()).toMatchObject({ updated: 1, failed: 1 });
    expect(world.get("a")).toMatchObject({ few: ["a"], component: "seal" });
    expect(world.failure("a").properties.few.cause).toBe("write_refused");
  });
});

describe("overwrite", () => {
  it("replaces a scalar and a list, and stores what it replaced", async () => {
    const world = extracting(
      { property: "component", writeMode: "overwrite" },
      { property: "tags", writeMode: "overwrite" },
    );
    world.put({ a: { description: "component=seal tags=x,y", component: "pump", tags: ["old"] } });
    const { runId } = await world.call();
    expect(world.get("a")).toMatchObject({ component: "seal", tags: ["x", "y"] });
    expect(world.row("a")).toMatchObject({
      instance_space: "plant",
      instance_external_id: "a",
      source_text_hash: expect.stringMatching(/^sha256:[0-9a-f]{64}$/),
      extraction_count: 1,
      properties: {
        component: {
          target_property: "component",
          status: "success",
          last_value: "seal",
          previous_value: "pump",
          run_id: runId,
        },
      },
    });
  });

  it("does not write an unchanged value, however CDF spells it", async () => {
    const world = extracting(
      { property: "component", writeMode: "overwrite" },
      { property: "processedAt", writeMode: "overwrite" },
    );
    world.put({
      a: {
        description: "component=seal processedAt=2026-01-02T12:00:00+02:00",
        component: "seal",
        processedAt: "2026-01-02T10:00:00.000Z",
      },
    });
    expect(await world.call()).toMatchObject({ processed: 1, updated: 0, failed: 0 });
    expect(world.applies).toEqual([]);
  });

  it("lets someone's edit stand until the text changes", async () => {
    const world = extracting({ property: "component", writeMode: "overwrite" });
    world.put({ a: "component=seal" });
    await world.call();
    world.later().put({ a: { component: "gasket" } });
    await world.call();
    expect([world.get("a").component, world.model.asked]).toEqual(["gasket", []]);
    world.later().put({ a: "component=bearing" });
    await world.call();
    expect(world.get("a").component).toBe("bearing");
  });
});

describe("protectManualEdits: false", () => {
  it("refills an emptied target from the stored answer, with advice once that keeps happening", async () => {
    const refilling = { protectManualEdits: false };
    const world = extracting(
      { property: "component", ...refilling },
      { property: "tags", writeMode: "append", ...refilling },
    );
    world.put({ a: "component=seal tags=x,y" });
    await world.call();
    const results = [];
    for (const _ of [1, 2]) {
      world.later().put({ a: { component: null, tags: [] } });
      results.push(await world.call());
      expect([world.get("a"), world.model.asked]).toMatchObject([{ component: "seal", tags: ["x", "y"] }, []]);
    }
    expect(results).toMatchObject([
      { refilled: 1, warnings: [] },
      { refilled: 1, warnings: [expect.stringMatching(/component.*run after run.*container of their own/)] },
    ]);
  });
});

describe("protectManualEdits: true", () => {
  it("leaves a value that someone set, changed or cleared, through new texts and resets", async () => {
    const world = extracting({ property: "component", writeMode: "overwrite", protectManualEdits: true });
    const ids = ["set", "changed", "cleared", "untouched"];
    world.put(Object.fromEntries(ids.map((id) => [id, `${id} component=seal`])));
    world.put({ set: { component: "mine" } });
    await world.call();
    world.later().put({ changed: { component: "mine" }, cleared: { component: null } });
    await world.call();
    world.later().put(Object.fromEntries(ids.map((id) => [id, `${id} component=pump`])));
    await world.call({ resetState: true });
    expect(ids.map((id) => world.get(id).component)).toEqual(["mine", "mine", undefined, "pump"]);
    expect(world.model.asked).toEqual(["untouched component=pump"]);
  });

  it("does not append an item again that someone removed", async () => {
    const world = extracting({ property: "tags", writeMode: "append", protectManualEdits: true });
    world.put({ a: "tags=x,y" });
    await world.call();
    world.later().put({ a: { tags: ["x", "mine"] } });
    for (const description of ["tags=x,y,z", "again tags=y,w"]) {
      world.later().put({ a: description });
      await world.call();
    }
    expect(world.get("a").tags).toEqual(["x", "mine", "z", "w"]);
  });

  async function afterEdits(property, edits) {
    const world = extracting({ ...property, protectManualEdits: true });
    for (const a of edits) {
      world.later().put({ a });
      expect(await world.call()).toMatchObject({ status: "success" });
    }
    return world;
  }

  it("leaves a cleared value that was never ours", async () => {
    const edits = [{ description: "component=pump", component: "pump" }, { component: null }, "component=pump again"];
    const world = await afterEdits({ property: "component" }, edits);
    expect([world.get("a").component, world.model.asked]).toEqual([undefined, []]);
  });

  it("does not append a removed item that was never ours", async () => {
    const edits = [{ description: "tags=leak,seal", tags: ["leak"] }, { tags: ["seal"] }, "tags=leak,seal,oil"];
    const world = await afterEdits({ property: "tags", writeMode: "append" }, edits);
    expect(world.get("a").tags).toEqual(["seal", "oil"]);
  });

  it.each([
    [{ property: "component" }, "component=leak", "noise", "leak"],
    [{ property: "tags", writeMode: "append" }, "tags=leak", ["noise"], ["leak"]],
  ])("does not withdraw from %j what someone removed and then put back", async (rule, text, other, same) => {
    const edits = [text, { [rule.property]: other }, { [rule.property]: same }, "false alarm"];
    const world = await afterEdits({ ...rule, refreshOwnValues: true }, edits);
    expect(world.get("a")[rule.property]).toEqual(same);
  });

  it("is refused with the store off, as refreshOwnValues is", async () => {
    const world = extracting({ property: "component", protectManualEdits: true, refreshOwnValues: true });
    world.configure({ stateStore: { enabled: false } });
    expect((await world.call()).message).toMatch(
      /\[0]\.protectManualEdits: .*state store[\s\S]*\[0]\.refreshOwnValues/,
    );
  });

  it("waits for the store, in a call that goes on without it", async () => {
    const world = await afterEdits({ property: "component" }, ["component=pump", { component: null }]);
    const properties = [
      { property: "component", protectManualEdits: true },
      { property: "site", protectManualEdits: false },
    ];
    world.configure({ extraction: { properties }, stateStore: { onUnavailable: "continue" } });
    world.later().put({ a: "component=pump site=north", b: "component=seal" });
    world.intercept = ({ path }, send) => (path.startsWith("/raw") ? errorReply(503) : send());
    await world.call();
    expect([world.get("a").component, world.get("a").site]).toEqual([undefined, "north"]);
    world.intercept = (_request, send) => send();
    await world.later().call();
    expect([world.get("a").component, world.get("b").component]).toEqual([undefined, "seal"]);
  });
});

describe("aiTimestampProperty", () => {
  it("is stamped on each answered node under append or overwrite, and on no failed one", async () => {
    const world = extracting({ property: "priority", writeMode: "overwrite" });
    world.configure({ extraction: { aiTimestampProperty: "processedAt" } });
    world.put({ found: "priority=1", empty: "nothing", bad: "priority=high" });
    const startMs = world.clock.now();
    await world.call();
    for (const id of ["found", "empty"]) expect(Date.parse(world.get(id).processedAt) - startMs).toBeGreaterThan(0);
    expect(world.get("bad").processedAt).toBeUndefined();
    await world.later().call();
    expect(world.applies).toEqual([]);
  });

  it("is neither checked nor written under add_new_only", async () => {
    const world = new World({ config: { extraction: { aiTimestampProperty: "lastProcessedByAiExtractor" } } });
    world.put({ a: "component=seal" });
    await world.call();
    expect(world.get("a")).toEqual({ description: "component=seal", component: "seal" });
  });
});

describe("a target view", () => {
  it("of two containers shows the items of a node that has data in only one", async () => {
    const world = extracting({ property: "tags", writeMode: "append" });
    world.defineView("Extra", { note: text });
    const parents = ["WorkOrder", "Extra"].map((name) => ({ type: "view", ...viewId(name) }));
    world.project.api("POST", "/models/views", { items: [{ ...viewId("Both"), implements: parents }] });
    world.configure({ targetView: viewId("Both") });
    world.put({ a: { description: "tags=ours,", tags: ["theirs"] } });
    await world.call();
    expect(world.get("a").tags).toEqual(["theirs", "ours"]);
  });

  it("gets values for nodes that have nothing in it yet", async () => {
    const world = new World();
    world.defineView("Findings", { part: text });
    world.configure({
      targetView: viewId("Findings"),
      extraction: { properties: [{ property: "component", targetProperty: "part" }] },
    });
    world.put({ fresh: "component=seal", filled: "component=pump" });
    world.put({ filled: { part: "mine" } }, "Findings");
    await world.call();
    expect([world.get("fresh", "Findings"), world.get("filled", "Findings")]).toEqual([
      { part: "seal" },
      { part: "mine" },
    ]);
    expect(world.get("fresh").component).toBeUndefined();
    await world.later().call();
    expect([world.model.asked, world.applies]).toEqual([[], []]);
  });
});
