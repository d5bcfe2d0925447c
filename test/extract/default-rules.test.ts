import { describe, expect, it } from "vitest";
import { answerTo, command } from "../pipeline/operate/operator.js";
import { SPACE, viewId } from "../support/data-model.js";
import { errorReply, World } from "../support/world.js";

const MODES = [undefined, "add_new_only", "append", "overwrite"];

function extracting(writeMode, extraction = {}) {
  const properties = ["component", "tags"].map((property) => ({ property, writeMode }));
  return new World({ config: { extraction: { properties, ...extraction } } });
}

/** Makes each change to the node `a`, with a call after it. */
async function after(world, ...changes) {
  for (const a of changes) {
    world.later().put({ a });
    expect(await world.call()).toMatchObject({ status: "success", failed: 0 });
  }
  return world.get("a");
}

describe.each(MODES)("under the write mode %s, a value that a person removed or replaced", (writeMode) => {
  const TEXT = "component=seal tags=x,y";
  async function reword(world, ...texts) {
    for (const text of texts) {
      world.later().put({ a: text, b: text });
      await world.call();
    }
  }
  const EVENTS = {
    "the next call": (world) => world.later().call(),
    "a trivial edit": (world) => reword(world, `again ${TEXT}`, `once more ${TEXT}`),
    "a blank text in between": (world) => reword(world, "", TEXT),
    "a reset": (world) => world.later().call({ resetState: true }),
    "a new model": (world) => {
      world.model.name = "newer";
      world.configure({ stateStore: { onDefinitionChange: "reextract" } });
      return world.later().call();
    },
    "an undo and a reset": async (world) => {
      await answerTo(world, "undo --since 9d");
      await world.later().call({ resetState: true });
    },
  };

  it.each(Object.keys(EVENTS))("stays out after %s, whether or not a call saw the edit first", async (event) => {
    for (const isSeen of [true, false]) {
      const world = extracting(writeMode);
      world.put({ a: TEXT, b: TEXT });
      await world.call();
      world.later().put({ a: { component: null, tags: [] }, b: { component: "mine", tags: ["x", "mine"] } });
      if (isSeen) await world.call();
      await EVENTS[event](world);
      expect([world.get("a").component, world.get("a").tags]).toEqual([undefined, []]);
      expect(world.get("b").component).toBe("mine");
      // Once our item has been taken out, the list is someone else's, and overwrite replaces it.
      const isReplaced = writeMode === "overwrite" && /blank|undo/.test(event);
      expect(world.get("b").tags.filter((tag) => tag !== "x")).toEqual(isReplaced ? [] : ["mine"]);
    }
  });

  it("stays out if it was never ours", async () => {
    const node = await after(
      extracting(writeMode),
      { description: TEXT, component: "seal" },
      { component: null },
      `again ${TEXT}`,
    );
    expect(node.component).toBeUndefined();
  });

  it("leaves room for another answer", async () => {
    const node = await after(extracting(writeMode), TEXT, { component: null, tags: [] }, "component=pump tags=y,z");
    expect(node).toMatchObject({ component: "pump", tags: ["z"] });
  });

  it("stays out after clearHistory, where the provenance still lists it", async () => {
    const world = extracting(writeMode, { provenanceProperty: "provenance" });
    await after(world, TEXT, { component: null });
    await world.later().call({ resetState: true, clearHistory: true });
    expect(world.get("a").component).toBeUndefined();
  });

  it("stays out if the call that wrote it was killed before it could record that, where the provenance lists it", async () => {
    const world = extracting(writeMode, { provenanceProperty: "provenance" });
    world.put({ a: TEXT });
    await world.killAt(({ path }) => path.startsWith("/raw") && world.get("a").component);
    expect(world.row("a").properties.component.status).toBe("pending");
    expect((await after(world, { component: null })).component).toBeUndefined();
  });

  it("stays out in a call that goes on without the store, which still fills new nodes", async () => {
    const world = extracting(writeMode);
    await after(world, TEXT, { component: null });
    world.configure({ stateStore: { onUnavailable: "continue" } });
    world.later().put({ b: TEXT });
    world.intercept = ({ path }, send) => (path.startsWith("/raw") ? errorReply(503) : send());
    await world.call();
    expect([world.get("a").component, world.get("b").component]).toEqual([undefined, "seal"]);
  });

  it("stays out if the row was stored before edits were noted", async () => {
    const world = extracting(writeMode);
    await after(world, TEXT);
    const row = world.row("a");
    for (const state of Object.values(row.properties)) delete state.seen;
    world.putRow(`${SPACE}:a`, row);
    const node = await after(world, { description: `again ${TEXT}`, component: null, tags: ["x"] });
    expect([node.component, node.tags]).toEqual([undefined, ["x"]]);
  });
});

describe("after the text changes, our value", () => {
  it.each([
    [undefined, "component=knee", "knee"],
    [undefined, "false alarm", undefined],
    [undefined, { description: null }, undefined],
    ["overwrite", "component=knee", "knee"],
    ["overwrite", "false alarm", undefined],
    ["overwrite", { description: null }, undefined],
    ["add_new_only", "component=knee", "thumb"],
    ["add_new_only", { description: null }, "thumb"],
  ])("under the write mode %s, for %j, is %s", async (writeMode, change, expected) => {
    expect((await after(extracting(writeMode), "component=thumb", change)).component).toBe(expected);
  });

  it("is replaced in a Python module's config", async () => {
    const world = extracting(undefined, { properties: undefined, propertiesToExtract: ["component"] });
    expect((await after(world, "component=thumb", "component=knee")).component).toBe("knee");
  });

  it.each([undefined, "overwrite"])(
    "is kept under the write mode %s with refreshOwnValues: false",
    async (writeMode) => {
      const world = extracting(undefined, {
        properties: [{ property: "component", writeMode, refreshOwnValues: false }],
      });
      expect((await after(world, "component=thumb", "false alarm")).component).toBe("thumb");
    },
  );

  it("is replaced in a required property, which is never emptied", async () => {
    const world = new World();
    world.defineView("Findings", { part: { type: { type: "text" }, nullable: false } });
    const properties = [{ property: "component", targetProperty: "part" }];
    world.configure({ targetView: viewId("Findings"), extraction: { properties } });
    await after(world, "component=thumb", "component=knee", "false alarm", "");
    expect(world.get("a", "Findings").part).toBe("knee");
  });

  it("leaves a list without other people's items", async () => {
    const node = await after(extracting(), "tags=x,y", { tags: ["x", "y", "mine"] }, "tags=y,z");
    expect(node.tags).toEqual(["y", "mine", "z"]);
  });

  it("may come back, as nobody removed it", async () => {
    expect((await after(extracting(), "component=thumb", "false alarm", "component=thumb")).component).toBe("thumb");
  });

  it("is counted by status where a named mode keeps it, until someone sees to it", async () => {
    const world = extracting("add_new_only");
    world.put({ a: "component=thumb", b: "component=knee", c: "component=toe" });
    await world.call();
    world.later().put({ a: "component=knee", b: { description: null } });
    await world.call();
    expect((await command(world, "status")).stdout).toMatch(/Stale +component: 2 values/);
    await after(world, { component: "knee" });
    expect((await answerTo(world, "status")).stale).toEqual([
      { property: "component", values: 1 },
      { property: "tags", values: 0 },
    ]);
  });
});

describe("with no write mode", () => {
  it("an undo does not restore a withdrawn value that a person has since set and removed", async () => {
    const world = extracting();
    await after(world, "component=seal", "false alarm", { component: "seal" }, { component: null });
    await answerTo(world, "undo last");
    expect(world.get("a").component).toBeUndefined();
  });

  it("an undo that takes the provenance away does not make a removal look like a wipe", async () => {
    const world = extracting(undefined, { provenanceProperty: "provenance" });
    await after(world, "component=seal");
    world.later().put({ a: { component: null } });
    await answerTo(world, "undo last");
    await world.later().call({ resetState: true });
    expect(world.get("a").component).toBeUndefined();
  });

  it("a new model replaces nothing, even after a reset", async () => {
    const world = extracting();
    await after(world, "component=seal tags=x,y");
    world.model.name = "newer";
    await world.later().call({ resetState: true });
    expect(world.model.asked).toEqual([]);
  });

  it("a call works with the store off", async () => {
    const world = extracting();
    world.configure({ stateStore: { enabled: false } });
    expect((await after(world, "component=seal")).component).toBe("seal");
  });
});

describe("under overwrite, someone's edit", () => {
  it("is replaced by a different answer, and not withdrawn by an empty one", async () => {
    const world = extracting("overwrite");
    expect((await after(world, "component=seal", { component: "mine" }, "false alarm")).component).toBe("mine");
    expect((await after(world, "component=pump")).component).toBe("pump");
  });

  it("of a list is not undone by the same list", async () => {
    const world = extracting("overwrite");
    expect((await after(world, "tags=x,y", { tags: ["x", "y", "mine"] }, "again tags=x,y")).tags).toEqual([
      "x",
      "y",
      "mine",
    ]);
    expect((await after(world, "tags=z,x")).tags).toEqual(["z", "x"]);
  });
});

describe("a wipe", () => {
  it.each([
    ["provenanceProperty", "provenance"],
    ["aiTimestampProperty", "processedAt"],
  ])("that takes the %s too is refilled, but for what a person had removed", async (key, name) => {
    const world = extracting("append", { [key]: name });
    const wipe = { component: null, tags: null, [name]: null };
    const node = await after(world, "component=seal tags=x,y", { tags: ["x"] }, wipe, wipe);
    expect([node.component, node.tags, world.model.asked]).toEqual(["seal", ["x"], []]);
  });

  it("is not assumed where the provenance has only just been configured", async () => {
    const world = extracting();
    await after(world, "component=seal");
    world.configure({ extraction: { provenanceProperty: "provenance" } });
    expect((await after(world, { component: null })).component).toBeUndefined();
  });

  it("that looks like many edits gets a warning, whose remedy works at no model cost", async () => {
    const world = new World();
    world.putMany(50);
    await world.call();
    world.later().putMany(50, () => ({ component: null }));
    const { warnings } = await world.call();
    expect(warnings).toEqual([expect.stringMatching(/component was cleared on 50 .*protectManualEdits: false/)]);
    world.configure({ extraction: { properties: [{ property: "component", protectManualEdits: false }] } });
    expect(await world.later().call()).toMatchObject({ refilled: 50, asked: 0 });
  });
});
