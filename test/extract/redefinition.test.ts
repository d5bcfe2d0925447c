import { describe, expect, it } from "vitest";
import { answerTo, extracting } from "../pipeline/operate/operator.js";
import { SPACE, text, viewId } from "../support/data-model.js";

const REEXTRACT = { stateStore: { onDefinitionChange: "reextract" } };
const refreshed = (property, writeMode = "overwrite") => ({ property, writeMode, refreshOwnValues: true });

async function beforeBetterModel(properties, config = REEXTRACT) {
  const world = extracting(properties, config);
  world.put({ a: "component=seal tags=x,y", b: "component=pump tags=x,y" });
  await world.call();
  world.model.name = "better";
  world.model.answer = (given) => (given.includes("pump") ? { component: "pump", tags: ["y", "z"] } : {});
  return world.later();
}

const valuesOf = (world, name) => ["a", "b"].map((id) => world.get(id)[name]);

describe("under refreshOwnValues, a new model", () => {
  it.each(["overwrite", "add_new_only", "append"])("withdraws what it does not find, in the mode %s", async (mode) => {
    const world = await beforeBetterModel([refreshed("component", mode), refreshed("tags", mode)]);
    world.put({ a: { tags: ["x", "y", "theirs"] } });
    await world.call();
    expect(valuesOf(world, "component")).toEqual([undefined, "pump"]);
    expect(valuesOf(world, "tags")).toEqual([["theirs"], ["y", "z"]]);
    expect(await world.later().call()).toMatchObject({ asked: 0, updated: 0 });
    world.model.answer = () => ({});
    expect(await world.later().call({ resetState: true })).toMatchObject({ updated: 0 });
  });

  it("withdraws no person's value, and a withdrawal can be undone", async () => {
    const world = await beforeBetterModel([refreshed("component")]);
    world.model.answer = () => ({});
    world.put({ b: { component: "typed" } });
    await world.call();
    expect(valuesOf(world, "component")).toEqual([undefined, "typed"]);
    await answerTo(world.later(), "undo last");
    await world.later().call();
    expect(valuesOf(world, "component")).toEqual(["seal", "typed"]);
  });

  it("withdraws nothing under warn, until a reset", async () => {
    const world = await beforeBetterModel([refreshed("component")], {});
    expect(await world.call()).toMatchObject({ asked: 0 });
    await world.later().call({ resetState: true });
    expect(valuesOf(world, "component")).toEqual([undefined, "pump"]);
  });

  it("withdraws after a kill before the write, with no second question", async () => {
    const world = await beforeBetterModel([refreshed("tags", "append")]);
    await world.killAt(({ path }) => path === "/models/instances");
    expect(await world.later().call()).toMatchObject({ asked: 0 });
    expect(valuesOf(world, "tags")).toEqual([undefined, ["y", "z"]]);
  });
});

it("without refreshOwnValues, a new model's null leaves the value", async () => {
  const world = await beforeBetterModel([{ property: "component", writeMode: "overwrite" }]);
  await world.call();
  expect(valuesOf(world, "component")).toEqual(["seal", "pump"]);
});

describe("a lookup", () => {
  const matchingOn = (...matchOn) => [
    { ...refreshed("asset"), lookup: { view: viewId("Asset"), matchOn, offerChoices: false } },
  ];

  async function linked(config) {
    const world = extracting(matchingOn("name"), config, { properties: { asset: { type: { type: "direct" } } } });
    world.defineView("Asset", { name: text, code: text });
    world.put({ byName: { name: "P1" }, byCode: { code: "P1" } }, "Asset");
    world.put({ a: "asset=P1" });
    await world.call();
    return world.later();
  }

  it("that changes is warned of, and is asked about once reextract is set", async () => {
    const world = await linked({});
    world.configure({ extraction: { properties: matchingOn("code") } });
    expect(await world.call()).toMatchObject({ asked: 0, warnings: [expect.stringContaining("lookup of asset")] });
    world.configure(REEXTRACT);
    expect(await world.later().call()).toMatchObject({ asked: 1 });
    expect(world.get("a").asset).toEqual({ space: SPACE, externalId: "byCode" });
    expect(await world.later().call()).toMatchObject({ asked: 0, warnings: [] });
  });

  it("costs nothing in a state that does not record it, and counts when it changes afterwards", async () => {
    const world = await linked(REEXTRACT);
    world.putRow("_metadata", { ...world.metadata(), first_lookups: undefined });
    expect(await world.call()).toMatchObject({ asked: 0, warnings: [] });
    world.configure({ extraction: { properties: matchingOn("code") } });
    expect(await world.later().call()).toMatchObject({ asked: 1, updated: 1 });
  });
});
