import { describe, expect, it } from "vitest";
import { text, textList, viewId, WORK_ORDER } from "../support/data-model.js";
import { errorReply, STATE, World } from "../support/world.js";

const TEXTS = ["one component=seal priority=1", "two component=pump priority=2"];
const overwriting = { property: "component", writeMode: "overwrite" };

/** Two records, extracted, with the cursor past our own writes. */
async function extracted(config = {}) {
  const world = new World({
    config: { extraction: { properties: [overwriting] }, stateStore: { configVersion: "v1" } },
  });
  world.configure(config);
  world.put({ a: { description: TEXTS[0], site: "north" }, b: { description: TEXTS[1], site: "south" } });
  await world.call();
  await world.later().call();
  return world.later();
}

const readsFromTheStart = (world) =>
  world.requests.some(({ path, body }) => path.endsWith("/query") && JSON.stringify(body).includes('"gte":0,'));

describe("a new generation", () => {
  it.each([
    ["resetState", "force_reset", () => ({ resetState: true })],
    [
      "a changed configVersion",
      "config_version_change:v1->v2",
      (world) => world.configure({ stateStore: { configVersion: "v2" } }),
    ],
    ["a deleted _metadata", null, (world) => world.deleteRow("_metadata")],
  ])("follows %s, once, and keeps the rows", async (_name, reason, cause) => {
    const world = await extracted();
    const { generation } = world.metadata();
    await world.call(cause(world) ?? {});
    expect(world.model.asked).toEqual(TEXTS);
    expect(world.metadata()).toMatchObject({ reset_reason: reason, generation: expect.not.stringMatching(generation) });
    expect(world.row("a").extraction_count).toBe(2);
    await world.later().call();
    expect(world.model.asked).toEqual([]);
  });

  it("asks only what the modes allow, and clears no value", async () => {
    const world = await extracted({ extraction: { properties: [overwriting, { property: "priority" }] } });
    world.model.answer = () => ({});
    await world.call({ resetState: true });
    expect(world.model.questions.map(({ properties }) => properties)).toEqual([["component"], ["component"]]);
    expect(world.get("a")).toMatchObject({ component: "seal", priority: 1 });
    expect(world.metadata().total_processed).toBe(4);
  });

  it("is stored before the model is asked", async () => {
    const world = new World();
    world.put({ a: TEXTS[0] });
    let generation;
    world.model.reply = () => {
      generation = world.metadata().generation;
    };
    await world.call();
    expect(generation).toBe(world.metadata().generation);
  });

  it("does not follow a changed configVersion under resetOnVersionChange: false", async () => {
    const world = await extracted();
    world.configure({ stateStore: { configVersion: "v2", resetOnVersionChange: false } });
    await world.call();
    expect([world.model.asked, readsFromTheStart(world), world.metadata().config_version]).toEqual([[], false, "v2"]);
  });

  it('does not follow resetState: "false"', async () => {
    const world = await extracted();
    await world.call({ resetState: "false" });
    expect(world.model.asked).toEqual([]);
  });
});

describe("clearHistory", () => {
  it("deletes the rows, those of vanished nodes too, and asks again", async () => {
    const world = await extracted();
    world.remove("b");
    await world.call({ resetState: true, clearHistory: true });
    expect(world.model.asked).toEqual([TEXTS[0]]);
    expect([world.row("a").extraction_count, world.row("b"), world.get("a").component]).toEqual([1, undefined, "seal"]);
  });

  it("takes effect at once, and deletes when it can", async () => {
    const world = await extracted();
    world.remove("b");
    world.intercept = (request, send) => (request.path.endsWith("/rows/delete") ? errorReply(503) : send());
    expect(await world.call({ resetState: true, clearHistory: true })).toMatchObject({ status: "success" });
    expect([world.row("a").extraction_count, world.row("b")]).toEqual([1, expect.anything()]);
    world.intercept = (_request, send) => send();
    await world.later().call();
    expect([world.row("a").extraction_count, world.row("b"), world.model.asked]).toEqual([1, undefined, []]);
  });

  it("is not repeated by a later plain reset, or by deleting _metadata", async () => {
    const world = await extracted();
    await world.call({ resetState: true, clearHistory: true });
    await world.later().call({ resetState: true });
    world.later().deleteRow("_metadata");
    await world.call();
    expect(world.row("a").extraction_count).toBe(3);
  });

  it("is what deleting the table does", async () => {
    const world = await extracted();
    world.project.api("POST", "/raw/dbs/ai_extractor_state/tables/delete", { items: [{ name: "extraction_state" }] });
    await world.call();
    expect([world.model.asked, world.row("a").extraction_count]).toEqual([TEXTS, 1]);
  });

  it("leaves rows that are not ours", async () => {
    const world = await extracted();
    world.putRow("note", { text: "someone's data" });
    await world.call({ resetState: true, clearHistory: true });
    expect(world.table().note).toEqual({ text: "someone's data" });
  });

  it("is refused without resetState", async () => {
    const world = await extracted();
    const before = world.table();
    expect(await world.call({ clearHistory: true })).toMatchObject({
      status: "failure",
      message: expect.stringContaining("Add resetState"),
    });
    expect(world.table()).toEqual(before);
  });
});

describe("forceRerun", () => {
  it("finishes one full run before it starts the next", async () => {
    const world = new World({
      config: {
        extraction: { properties: [overwriting] },
        processing: { concurrency: 1 },
        stateStore: { forceRerun: true },
      },
    });
    world.model.latencyMs = 10_000;
    world.putMany(6);
    expect(await world.later().call({ maxRuntimeSeconds: 45 })).toMatchObject({
      stopReason: "time_budget",
      processed: 3,
    });
    expect(world.metadata().last_full_run_complete).toBeNull();
    expect(await world.later().call()).toMatchObject({ stopReason: "caught_up", processed: 3 });
    expect(await world.later().call()).toMatchObject({ processed: 6 });
  });
});

describe("a changed text", () => {
  it("is asked about, and no other", async () => {
    const world = await extracted();
    world.put({ a: "component=bearing", b: { site: "east" } });
    await world.call();
    expect([world.model.asked, world.get("a").component]).toEqual([["component=bearing"], "bearing"]);
  });

  it("is not under trackTextChanges: false, until that is turned on", async () => {
    const world = await extracted({ stateStore: { trackTextChanges: false } });
    world.put({ a: "component=bearing" });
    await world.later().call();
    expect(world.model.asked).toEqual([]);
    world.configure({ stateStore: { trackTextChanges: true } });
    await world.later().call();
    expect(world.model.asked).toEqual(["component=bearing"]);
  });
});

describe("a changed scope asks only what has no answer", () => {
  it("a wider filter", async () => {
    const world = await extracted({ processing: { filters: [{ property: "site", value: "north" }] } });
    world.configure({ processing: { filters: [] } });
    await world.call();
    expect(world.model.asked).toEqual([TEXTS[1]]);
  });

  it("a new property", async () => {
    const world = await extracted();
    world.configure({ extraction: { properties: [overwriting, { property: "priority" }] } });
    await world.call();
    expect(world.model.questions).toEqual(TEXTS.map((text) => ({ text, properties: ["priority"] })));
  });

  it("a new version of the view", async () => {
    const world = await extracted();
    const view = { ...viewId("WorkOrder"), version: "v2" };
    world.project.api("POST", "/models/views", {
      items: [{ ...view, implements: [{ type: "view", ...viewId("WorkOrder") }] }],
    });
    world.configure({ view });
    expect(await world.call()).toMatchObject({ status: "success", skipped: 2, asked: 0 });
  });

  it("another input", async () => {
    const world = await extracted();
    world.put({ b: { longText: "component=shaft" } });
    await world.later().call();
    world.configure({ extraction: { textProperty: ["description", "longText"] } });
    await world.later().call();
    expect(world.model.asked).toEqual([`description: ${TEXTS[1]}\nlongText: component=shaft`]);
  });

  it("another target, which gets the stored answer if it fits", async () => {
    const world = await extracted();
    world.defineView("Findings", { part: text, parts: textList });
    world.configure({
      targetView: viewId("Findings"),
      extraction: { properties: [{ ...overwriting, targetProperty: "part" }] },
    });
    await world.call();
    expect([world.model.asked, world.get("a", "Findings")]).toEqual([[], { part: "seal" }]);
    world.configure({ extraction: { properties: [{ ...overwriting, targetProperty: "parts" }] } });
    await world.later().call();
    expect([world.model.asked, world.get("a", "Findings").parts]).toEqual([TEXTS, ["seal"]]);
  });

  it("a write mode that allows more", async () => {
    const world = await extracted({ extraction: { properties: [{ property: "component" }] } });
    world.put({ c: { description: "three component=fan", component: "mine" } });
    await world.later().call();
    world.configure({ extraction: { properties: [overwriting] } });
    await world.later().call();
    expect([world.model.asked, world.get("c").component]).toEqual([["three component=fan"], "fan"]);
  });
});

describe("a changed definition", () => {
  const priority = { property: "priority", writeMode: "overwrite" };
  const both = { extraction: { properties: [overwriting, priority] } };
  const described = (world) =>
    world.configure({ extraction: { properties: [overwriting, { ...priority, description: "Urgency" }] } });
  const changes = [
    ["prompt", (world) => world.configure({ prompt: { customInstructions: "Be brief." } }), ["component", "priority"]],
    ["model", (world) => Object.assign(world.model, { name: "larger" }), ["component", "priority"]],
    ["description", described, ["priority"]],
    ["convention", (world) => world.configure({ extraction: { decimalSeparator: "," } }), ["priority"]],
    [
      "type",
      (world) =>
        world.defineView("WorkOrder", {
          ...WORK_ORDER,
          component: { ...WORK_ORDER.component, type: { type: "text", maxTextSize: 128_000 } },
        }),
      ["component"],
    ],
  ];

  it.each(changes)("of the %s warns, keeps the cursor and asks nothing", async (_name, change) => {
    const world = await extracted(both);
    change(world);
    const { warnings } = await world.call();
    expect(warnings).toEqual([expect.stringContaining("onDefinitionChange")]);
    expect([world.model.asked, readsFromTheStart(world)]).toEqual([[], false]);
  });

  it.each(changes)(
    "of the %s asks about the properties affected under reextract",
    async (_name, change, properties) => {
      const world = await extracted({ ...both, stateStore: { onDefinitionChange: "reextract" } });
      change(world);
      await world.call();
      expect(world.model.questions).toEqual(TEXTS.map((text) => ({ text, properties })));
    },
  );

  it("includes requiring evidence, but neither recording it nor a convention that no property uses", async () => {
    const world = await extracted(both);
    world.configure({ extraction: { evidence: "record", dateOrder: "DMY" } });
    expect((await world.call()).warnings).toEqual([]);
    world.configure({ extraction: { evidence: "require" } });
    expect((await world.later().call()).warnings).toEqual([expect.stringContaining("onDefinitionChange")]);
  });

  it("is asked about when reextract is set after the warning", async () => {
    const world = await extracted(both);
    described(world);
    await world.call();
    world.configure({ stateStore: { onDefinitionChange: "reextract" } });
    await world.later().call();
    expect(world.model.questions).toEqual(TEXTS.map((text) => ({ text, properties: ["priority"] })));
  });
});

describe("with the store off", () => {
  it("RAW is not touched, and every call is a generation of its own", async () => {
    const world = await extracted({ stateStore: { enabled: "false" } });
    expect(await world.call({ resetState: true })).toMatchObject({ status: "success", processed: 2 });
    expect(world.model.asked).toEqual(TEXTS);
    expect(world.requests.filter(({ path }) => path.startsWith("/raw"))).toEqual([]);
    expect(() => world.project.api("GET", `${STATE}/rows`)).toThrow();
  });
});
