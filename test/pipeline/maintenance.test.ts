import { describe, expect, it } from "vitest";
import { SPACE, text, textList, viewId } from "../support/data-model.js";
import { World } from "../support/world.js";

const link = (externalId) => ({ space: SPACE, externalId });
const lookup = { view: viewId("Asset"), matchOn: ["name", "aliases"], offerChoices: false };

function plant(properties, extraction = {}) {
  const world = new World({
    properties: { asset: { type: { type: "direct" } }, assets: { type: { type: "direct", list: true } } },
  });
  world.defineView("Asset", { name: text, aliases: textList, description: text });
  world.put(
    {
      compressor: { name: "23-KA-9101", aliases: ["23KA9101", "K1"], description: "Gas compressor" },
      pump: { name: "21-PA-1001" },
      twinA: { name: "V-1" },
      twinB: { name: "v 1" },
    },
    "Asset",
  );
  world.configure({ extraction: { properties, ...extraction } });
  return world;
}

describe("several inputs", () => {
  it("are labelled and hashed together, and any may be empty", async () => {
    const world = plant([{ property: "component", writeMode: "overwrite" }], {
      textProperty: ["description", "longText"],
    });
    world.put({ both: { description: "short", longText: "component=seal" }, long: { longText: "component=pump" } });
    await world.call();
    expect(world.model.asked.toSorted()).toEqual([
      "description: short\nlongText: component=seal",
      "longText: component=pump",
    ]);
    world.later().put({ both: { longText: "component=seal, then component=shaft" } });
    await world.call();
    expect([world.model.asked.length, world.get("both").component]).toEqual([1, "shaft"]);
  });
});

describe("links", () => {
  it("that are open in a filled list outlive a reset", async () => {
    const world = plant([{ property: "assets", lookup }]);
    world.put({ a: "assets=K1,P-103" });
    await world.call();
    await world.later().call({ resetState: true });
    expect(world.failure("a").properties.assets.cause).toBe("unresolved_link");
    world.put({ late: { name: "P-103" } }, "Asset");
    await world.call();
    expect([world.get("a").assets, world.model.asked]).toEqual([[link("compressor"), link("late")], []]);
  });

  it("from a corrected text join other people's, also when the node comes later", async () => {
    const world = plant([{ property: "assets", lookup, refreshOwnValues: true }]);
    world.put({ a: "assets=K1" });
    await world.call();
    world.later().put({ a: { description: "assets=P-103", assets: [link("compressor"), link("pump")] } });
    await world.call();
    world.later().put({ late: { name: "P-103" } }, "Asset");
    await world.call();
    expect(world.get("a").assets).toEqual([link("pump"), link("late")]);
  });

  it("are found whatever the case and separators", async () => {
    const world = plant([
      { property: "asset", lookup },
      { property: "assets", lookup },
    ]);
    world.put({ a: "asset=23ka9101 assets=k-1,21PA1001,23-KA-9101" });
    await world.call();
    expect(world.get("a")).toMatchObject({ asset: link("compressor"), assets: [link("compressor"), link("pump")] });
  });

  it("are written only for a unique match; the rest are recorded, and resolved later without the model", async () => {
    const world = plant([
      { property: "asset", lookup },
      { property: "assets", lookup },
    ]);
    world.put({ a: "asset=V1 assets=21PA1001,99XX1" });
    expect(await world.call()).toMatchObject({ status: "success", updated: 1, failed: 1 });
    expect([world.get("a").asset, world.get("a").assets, world.node("99XX1", "Asset")]).toEqual([
      undefined,
      [link("pump")],
      undefined,
    ]);
    expect(world.row("a").properties.asset.unresolved).toEqual([
      { mention: "V1", candidates: ["plant:twinA", "plant:twinB"] },
    ]);
    expect(world.failure("a").properties.assets).toEqual({
      cause: "unresolved_link",
      message: '"99XX1" matches no node.',
    });

    world.later().put({ twinB: { name: "V-2" }, fan: { name: "99-XX-1" } }, "Asset");
    await world.call();
    expect(world.get("a")).toMatchObject({ asset: link("twinA"), assets: [link("pump"), link("fan")] });
    expect([world.model.asked, world.failure("a")]).toEqual([[], undefined]);
  });

  it("offer a small catalogue as choices, with descriptions", async () => {
    const world = plant([{ property: "asset", lookup: { ...lookup, offerChoices: true } }]);
    world.put({ a: "asset=K1", b: "asset=nothing-known" });
    await world.call();
    expect(world.model.requests[0].messages[0].content).toContain('"23-KA-9101": Gas compressor');
    expect([world.get("a").asset, world.failure("b").properties.asset.cause]).toEqual([
      link("compressor"),
      "unresolved_link",
    ]);
  });

  it("read a large view once a call, and not at all when idle", async () => {
    const world = plant([{ property: "asset", lookup: { ...lookup, offerChoices: true } }]);
    world.put(Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`t${n}`, { name: `T-${n}` }])), "Asset");
    world.putMany(40, (n) => `asset=t${n}`);
    const readsOfAssets = () =>
      world.requests.filter(({ body }) => body?.with && JSON.stringify(body).includes('"Asset"')).length;
    expect(await world.call()).toMatchObject({ updated: 40 });
    expect([readsOfAssets(), world.model.requests[0].messages[0].content.includes("T-17")]).toEqual([2, false]);
    await world.later().call();
    expect(readsOfAssets()).toBe(0);
  });

  it("follow the tag to a new node, when a refill finds the old one gone", async () => {
    const world = plant([{ property: "asset", lookup, protectManualEdits: false }]);
    world.put({ a: "asset=21PA1001" });
    await world.call();
    world.later().put({ a: { asset: null } });
    world.remove("pump");
    world.put({ successor: { name: "21-PA-1001" } }, "Asset");
    for (const _ of [1, 2]) await world.later().call();
    expect([world.get("a").asset, world.failure("a"), world.model.asked]).toEqual([link("successor"), undefined, []]);
  });

  it("never bring back a node that was deleted after the lookup", async () => {
    const world = plant([{ property: "asset", lookup }, "component"]);
    world.put({ a: "asset=21PA1001 component=seal" });
    world.model.reply = () => world.remove("pump");
    expect(await world.call()).toMatchObject({ updated: 1, failed: 1 });
    expect([world.get("a").component, world.get("a").asset, world.node("pump", "Asset")]).toEqual([
      "seal",
      undefined,
      undefined,
    ]);
  });
});

describe.each(["add_new_only", "append", "overwrite"])("refreshOwnValues with %s", (writeMode) => {
  const refreshing = () =>
    plant(["component", "tags"].map((property) => ({ property, writeMode, refreshOwnValues: true })));

  async function edited(world, values) {
    world.later().put({ a: values });
    await world.call();
    return world.get("a");
  }

  it("replaces and withdraws what we wrote", async () => {
    const world = refreshing();
    await edited(world, "component=seal tags=x,y");
    expect(await edited(world, "component=pump tags=y,z")).toMatchObject({ component: "pump", tags: ["y", "z"] });
    expect(await edited(world, "false alarm")).toEqual({ description: "false alarm" });
  });

  it("leaves other people's values and items", async () => {
    const world = refreshing();
    await edited(world, "component=seal tags=x,y");
    await edited(world, { component: "mine", tags: ["x", "theirs", "y"] });
    expect(await edited(world, "component=pump tags=z,")).toMatchObject({ component: "mine", tags: ["theirs", "z"] });
  });

  it("withdraws without a question when the text is cleared", async () => {
    const world = refreshing();
    await edited(world, "component=seal tags=x,y");
    expect([await edited(world, { description: null }), world.model.asked]).toEqual([{}, []]);
  });

  it("withdraws nothing at a reset, or when the model fails", async () => {
    const world = refreshing();
    await edited(world, "component=seal tags=x,y");
    world.model.answer = () => ({});
    await world.later().call({ resetState: true });
    world.model.reply = () => ({ text: null, refusal: "No.", finish: "stop" });
    expect(await edited(world, "false alarm")).toMatchObject({ component: "seal", tags: ["x", "y"] });
  });
});

describe("redaction", () => {
  it("masks text before it is sent or hashed", async () => {
    const world = plant([{ property: "component", writeMode: "overwrite" }], {
      redact: ["email", "phone", "badge \\d+"],
    });
    world.put({ a: "component=seal ask ops@example.com +47 22 33 44 55 badge 123" });
    await world.call({ logLevel: "DEBUG" });
    expect(JSON.stringify([world.model.requests, world.table(), world.logs])).not.toMatch(
      /example\.com|33 44|badge 123/,
    );
    world.later().put({ a: "component=seal ask lab@example.org +47 99 88 77 66 badge 9" });
    expect(await world.call()).toMatchObject({ asked: 0 });
  });
});

describe("provenance", () => {
  const listed = (world) => world.get("a").provenance?.component.map(({ value, run }) => [value, run]);

  it("is written for earlier values once it is set, and again when emptied, with no model call", async () => {
    const world = plant([{ property: "component" }]);
    world.put({ a: "component=leak" });
    const { runId } = await world.call();
    world.later().configure({ extraction: { provenanceProperty: "provenance" } });
    await world.call();
    expect([listed(world), world.model.asked]).toEqual([[["leak", runId]], []]);
    world.later().put({ a: { provenance: null } });
    await world.call();
    expect([listed(world), world.model.asked]).toEqual([[["leak", runId]], []]);
    expect(await world.later().call()).toMatchObject({ processed: 0 });
    expect(world.applies).toEqual([]);
  });

  it("outlives a cleared history for as long as its value stands", async () => {
    const world = plant([{ property: "component", writeMode: "overwrite" }], { provenanceProperty: "provenance" });
    world.put({ a: "component=leak" });
    const first = await world.call();
    await world.later().call({ resetState: true, clearHistory: true });
    expect(listed(world)).toEqual([["leak", first.runId]]);
    world.later().put({ a: "component=seal" });
    const last = await world.call();
    expect(listed(world)).toEqual([["seal", last.runId]]);
  });

  it("says where each of our values came from, and keeps other keys", async () => {
    const properties = [
      { property: "component", refreshOwnValues: true },
      { property: "tags", writeMode: "append" },
      "priority",
    ];
    const world = plant(properties, { provenanceProperty: "provenance" });
    world.put({
      a: {
        description: "component=seal tags=x,theirs priority=1",
        tags: ["theirs"],
        priority: 5,
        provenance: { other: 1 },
      },
    });
    const { runId } = await world.call();
    const source = { model: "scripted", run: runId, time: expect.stringMatching(/^2026-03-02T/) };
    const tags = [{ value: "x", quote: "x", ...source }];
    expect(world.get("a").provenance).toEqual({
      other: 1,
      component: [{ value: "seal", quote: "seal", ...source }],
      tags,
    });
    world.later().put({ a: "false alarm" });
    await world.call();
    expect(world.get("a").provenance).toEqual({ other: 1, tags: [{ ...tags[0], quote: null }] });
  });

  it("gives up detail, not the value, where it would not fit", async () => {
    const world = plant(["tags"], { provenanceProperty: "provenance" });
    world.put({ a: `tags=${Array.from({ length: 200 }, (_, n) => `t${n}`)}` });
    const { runId } = await world.call();
    expect([world.get("a").tags.length, world.get("a").provenance]).toMatchObject([200, { tags: [{ run: runId }] }]);
  });
});
