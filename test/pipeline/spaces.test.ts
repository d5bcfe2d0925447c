import { describe, expect, it } from "vitest";
import { cli, ioOf, scratch } from "../support/cli.js";
import { CodedWorld, orders } from "../support/coded.js";
import { viewId } from "../support/data-model.js";
import { ref } from "../support/graph.js";
import { GraphWorld } from "../support/graph-world.js";
import { heldWorld, reviewerOf } from "../support/reviewing.js";
import { errorReply, never, World } from "../support/world.js";

const strict = { readWithoutSpace: "timesOut" };
const inPlant = (more) => ({ processing: { spaces: ["plant"], ...more } });
const unitLookup = (more) => ({
  properties: [{ property: "unit", lookup: { view: viewId("Asset"), matchOn: "name", offerChoices: false, ...more } }],
});

function putIn(world, space, externalId, properties, view = "WorkOrder") {
  const sources = [{ source: { type: "view", ...viewId(view) }, properties }];
  world.clock.advance(1);
  world.project.api("POST", "/models/spaces", { items: [{ space }] });
  world.project.api("POST", "/models/instances", { items: [{ instanceType: "node", space, externalId, sources }] });
}

describe.each(["watermark", "sync"])("with the %s feed", (changeFeed) => {
  it("a read that times out names processing.spaces first, and then CDF's notice", async () => {
    const world = new World({ quirks: strict, config: { processing: { changeFeed } } });
    const { status, message } = await world.call();
    expect(status).toBe("failure");
    expect(message.match(/processing\.\w+/)[0]).toBe("processing.spaces");
    expect(message).toContain("unfilteredContainerScan");
  });

  it("changing the spaces skips no record, loses no answer and pays for none again", async () => {
    const world = new World({ config: { processing: { changeFeed } } });
    const askedUnder = async (spaces) => {
      world.later(24 * 60).configure({ processing: { spaces } });
      expect(await world.call()).toMatchObject({ status: "success", stopReason: "caught_up" });
      return [...world.model.asked];
    };
    world.put({ a: "component=seal" });
    putIn(world, "south", "b", { description: "component=shaft" });
    expect(await askedUnder([])).toHaveLength(2);
    putIn(world, "south", "c", { description: "component=valve" });
    expect([await askedUnder(["plant"]), await askedUnder(["plant"])]).toEqual([[], []]);
    expect((await cli(["explain", "south:c"], ioOf(world))).stdout).toContain("not in processing.spaces");
    expect(await askedUnder(["south", "plant"])).toEqual(["component=valve"]);
    const { scope_signature } = world.metadata();
    expect(await askedUnder(["plant", "south"])).toEqual([]);
    expect(world.metadata().scope_signature).toBe(scope_signature);
  });
});

describe("in a project where every read without a space times out", () => {
  it("relations of each kind, files and lookups work, and the self-test has no warning", async () => {
    const paths = ["description", "units.name", "operations.description", "notes.text", "files.$content"];
    const world = new GraphWorld(paths, { quirks: strict, config: inPlant(), extraction: unitLookup() });
    world.put({ pump: { name: "P-1" } }, "Asset");
    world.put({ note: { text: "a note" } }, "Note");
    world.file("report", "a report");
    world.put({ a: { description: "unit=P-1", units: [ref("pump")], files: [ref("report")] } });
    world.operation("op", "a", "an operation");
    world.edge("edge", "a", "note");
    expect(await world.call()).toMatchObject({ status: "success", updated: 1, warnings: [] });
    world.later(24 * 60).put({ pump: { name: "P-2" } }, "Asset");
    world.put({ note: { text: "another note" } }, "Note");
    expect(await world.call()).toMatchObject({ status: "success", asked: 1 });
    expect(await world.call({ selfTest: true })).toMatchObject({ status: "success", warnings: [] });
  });

  it("learning and the operator's commands work", async () => {
    const world = new CodedWorld({ quirks: strict, config: inPlant(), property: { minAccuracy: 0.8 } });
    world.add("coded", 60, { into: "mode" });
    world.add("new", 10);
    expect(await world.later().call()).toMatchObject({ status: "success", learning: [{ coded: 60 }] });
    const { cwd } = scratch();
    const commands = [
      "status",
      "preview",
      "eval",
      "explain plant:new-0",
      "check",
      "export --out all.csv",
      "report --all",
    ];
    for (const command of [...commands, "review --audit 5 --export audit.csv", "undo --since 1d"]) {
      const { code, stdout } = await cli([...command.split(" "), "--json"], ioOf(world.later(), { cwd }));
      expect(code, stdout).toBe(0);
      expect(stdout, command).not.toContain("timed out");
    }
  });
});

describe("related nodes in another space", () => {
  function worldWithAsset() {
    const world = new GraphWorld(["description", "unit.name"]);
    putIn(world, "assets", "pump", { name: "component=seal" }, "Asset");
    world.put({ a: { description: "order a", unit: ref("pump", "assets") } });
    return world;
  }

  it("stay in the text when processing.spaces is added, and their changes are caught up once they are named", async () => {
    const world = await worldWithAsset().settle();
    world.configure(inPlant());
    const warnings = [expect.stringMatching(/assets.*processing\.relationSpaces\.unit/)];
    expect(await world.call()).toMatchObject({ asked: 0, updated: 0, warnings });
    await world.settle();
    putIn(world, "assets", "pump", { name: "component=shaft" }, "Asset");
    world.later().configure(inPlant({ relationSpaces: { unit: "assets" } }));
    expect(await world.call()).toMatchObject({ asked: 1, warnings: [] });
    await world.settle();
    putIn(world, "assets", "pump", { name: "component=valve" }, "Asset");
    await world.later().call();
    expect(world.get("a").component).toBe("valve");
  });

  it("the self-test finds them, a misspelt space and a misspelt relation", async () => {
    const world = worldWithAsset();
    world.configure(inPlant({ spaces: ["plant", "sooth"], relationSpaces: { unti: ["assets"] } }));
    const warnings = (await world.call({ selfTest: true })).warnings.join("\n");
    expect(warnings).toMatch(/relationSpaces.unti is ignored.*unit/);
    expect(warnings).toContain("shows no node in sooth");
    expect(warnings).toContain("has nodes in assets, outside processing.spaces");
  });

  it("a lookup that finds none of its nodes stops the run before any model request", async () => {
    const world = new GraphWorld("description", { quirks: strict, config: inPlant(), extraction: unitLookup() });
    putIn(world, "assets", "pump", { name: "P-1" }, "Asset");
    world.put({ a: "unit=P-1" });
    expect((await world.call()).message).toMatch(/lookup.spaces.*has some in assets/s);
    expect(world.model.requests).toEqual([]);
    world.later().configure({ extraction: unitLookup({ spaces: "assets" }) });
    expect(await world.call()).toMatchObject({ status: "success", warnings: [] });
    expect(world.get("a").unit).toEqual(ref("pump", "assets"));
  });
});

it("the self-test asks for the spaces, and passes on CDF's notices", async () => {
  const world = new GraphWorld(["description", "unit.name"]);
  world.put({ a: "order a" });
  world.put({ pump: { name: "P-1" } }, "Asset");
  expect((await world.call({ selfTest: true })).warnings).toEqual([
    expect.stringMatching(/^processing.spaces is not set.*such as plant\.$/),
    expect.stringMatching(/the records: unfilteredContainerScan/),
    expect.stringMatching(/the relation unit: syncMissingSpaceFilter/),
    expect.stringMatching(/the relation unit: unfilteredContainerScan/),
  ]);
});

describe.each([
  ["gets a 408", () => errorReply(408, "Graph query timed out.")],
  ["gets a 408 after 30 s", (world) => world.clock.sleep(30_000).then(() => errorReply(408))],
  ["never answers", never],
])("a relation's watch that %s", (_what, reply) => {
  it.each([false, true])("holds up nothing else, and loses no change (has a cursor: %s)", async (hasCursor) => {
    const world = new GraphWorld(["description", "operations.description", "unit.name"]);
    world.put({ a: "order a", b: { description: "order b", unit: ref("pump") } });
    if (hasCursor) await world.settle();
    const { intercept } = world;
    world.intercept = ({ path, body }, send) =>
      path.endsWith("/sync") && JSON.stringify(body).includes("Operation") ? reply(world) : send();
    await world.later().call();
    world.later().operation("op", "a", "component=seal");
    world.put({ pump: { name: "component=shaft" } }, "Asset");
    world.put({ c: "component=valve" });
    const result = await world.later().call();
    expect(result).toMatchObject({ status: "failure", retryable: true });
    expect(result.message).toMatch(/relation operations wait.*processing\.spaces/);
    expect([world.get("b").component, world.get("c").component]).toEqual(["shaft", "valve"]);
    await world.settle();
    world.intercept = intercept;
    expect(await world.call()).toMatchObject({ status: "success" });
    expect(world.get("a").component).toBe("seal");
  });
});

describe("an audit", () => {
  const rightOnes = (rows) => rows.map((row) => ({ ...row, correct: "yes" }));

  /** The model's answers are held until an audit supports them. `south` has records that are not read yet. */
  async function audited(spaces, southern = 5) {
    const { world } = await heldWorld({ count: 90, property: { minAccuracy: 0.8 }, config: inPlant({ spaces }) });
    const reviewer = reviewerOf(world);
    const sheet = rightOnes(await reviewer.sheet("--audit 60"));
    for (const [index, { text, mode }] of orders(southern, { seed: 99 }).entries()) {
      world.truth.set(text, mode);
      putIn(world, "south", `s-${index}`, { description: text });
    }
    const runWith = (processing) => {
      world.later().configure({ processing });
      return world.call();
    };
    const basis = async () => {
      const { learning, reviews } = (await reviewer.run("status --json")).json;
      return [learning[0].accuracy?.basis, reviews[0].audit?.basis];
    };
    return { world, reviewer, sheet, runWith, basis };
  }

  it.each([
    ["more spaces", { spaces: ["plant", "south"] }],
    ["no spaces", { spaces: [] }],
    ["another filter", { filters: [{ type: "prefix", property: "description", value: "pump" }] }],
  ])("says nothing of the records of a config with %s, and counts again for its own", async (_what, processing) => {
    const { world, reviewer, sheet, runWith, basis } = await audited(["plant"]);
    await reviewer.handIn(sheet);
    await runWith({});
    expect(await basis()).toEqual(["audit", "audit"]);
    world.configure({ processing });
    expect(await basis()).toEqual([undefined, undefined]);
    expect((await reviewer.run("review --audit 5 --export early.csv")).stderr).toContain("no run has reached");
    await runWith(processing);
    expect(await basis()).not.toContain("audit");
    expect(await reviewer.sheet("--audit 2")).toHaveLength(2);
    await runWith({ spaces: ["plant"], filters: [] });
    expect(await basis()).toEqual(["audit", "audit"]);
  });

  it("is no sample of the wider spaces when its sheet comes back after they were widened", async () => {
    const { reviewer, sheet, runWith, basis } = await audited(["plant"]);
    await runWith({ spaces: ["plant", "south"] });
    expect((await reviewer.handIn(sheet)).json).toMatchObject({ confirmed: 60 });
    await runWith({});
    expect(await basis()).not.toContain("audit");
  });

  it("stands when the spaces that it drew from are first named, and not for another space", async () => {
    const { reviewer, sheet, runWith, basis } = await audited([]);
    await reviewer.handIn(sheet);
    await runWith({ spaces: ["plant"] });
    expect(await basis()).toEqual(["audit", "audit"]);
    await runWith({ spaces: ["south"] });
    expect(await basis()).not.toContain("audit");
    expect((await reviewer.sheet("--audit 50")).map(({ id }) => id.split(":")[0])).toEqual(Array(5).fill("south"));
    expect((await reviewer.run("export --out all.csv --json")).json.records).toBe(5);
  });
});
