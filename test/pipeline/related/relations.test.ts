import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { describe, expect, it } from "vitest";
import { systemClock } from "../../../src/base/clock.js";
import { cli, ioOf, scratch } from "../../support/cli.js";
import { SPACE } from "../../support/data-model.js";
import { ref } from "../../support/graph.js";
import { GraphWorld } from "../../support/graph-world.js";
import { recordsIn } from "../../support/scripted-model.js";

const ALL = ["description", "unit.name", "units.name", "operations.description", "notes.text", "mentions.text"];

async function settled(options) {
  const world = new GraphWorld(ALL, options);
  world.put({ pump: { name: "Pump" }, fan: { name: "Fan" }, tank: { name: "Tank" } }, "Asset");
  world.put({ n1: { text: "first note" }, n2: { text: "second note" } }, "Note");
  world.put({
    a: { description: "order a", unit: ref("pump") },
    b: { description: "order b", units: [ref("tank"), ref("fan")] },
    c: "order c",
  });
  world.operation("op-10", "a", "tenth component=seal");
  world.operation("op-2", "a", "second");
  world.edge("e1", "b", "n1");
  world.edge("e2", "n2", "c");
  return world;
}

const ordersAsked = (world) => world.model.asked.map((text) => /order (\w)/.exec(text)?.[1]).sort();

it("labels related texts, in a stable order", async () => {
  const world = await settled({ quirks: { defaultOrder: "scrambled" } });
  expect(await world.call()).toMatchObject({ status: "success", warnings: [] });
  expect(world.model.asked.toSorted()).toEqual([
    "description: order a\nunit.name: Pump\noperations.description[1]: second\noperations.description[2]: tenth component=seal",
    "description: order b\nunits.name[1]: Tank\nunits.name[2]: Fan\nnotes.text[1]: first note",
    "description: order c\nmentions.text[1]: second note",
  ]);
  expect(world.get("a").component).toBe("seal");
});

describe.each(["watermark", "sync"])("with the %s feed", (changeFeed) => {
  it.each([
    ["an edited operation", (world) => world.operation("op-2", "a", "changed"), ["a"]],
    ["a new operation", (world) => world.operation("op-3", "c", "new"), ["c"]],
    ["a moved operation", (world) => world.operation("op-2", "c", "second"), ["a", "c"]],
    ["an operation that left", (world) => world.operation("op-2", null, "second"), ["a"]],
    ["a deleted operation", (world) => world.remove("op-2"), ["a"]],
    [
      "an operation that moved and was deleted",
      (world) => [world.operation("op-2", "c", "x"), world.remove("op-2")],
      ["a"],
    ],
    ["an unread property", (world) => world.put({ "op-2": { name: "Lift" } }, "Operation"), []],
    ["a renamed asset", (world) => world.put({ pump: { name: "Pump 2" } }, "Asset"), ["a"]],
    ["a deleted asset", (world) => world.remove("pump"), ["a"]],
    ["a renamed asset of a list", (world) => world.put({ fan: { name: "Fan 2" } }, "Asset"), ["b"]],
    ["a deleted asset of a list", (world) => world.remove("fan"), ["b"]],
    ["an edited note", (world) => world.put({ n1: { text: "x" }, n2: { text: "y" } }, "Note"), ["b", "c"]],
    ["a deleted note", (world) => world.remove("n1"), ["b"]],
    ["a new edge", (world) => world.edge("e3", "a", "n1"), ["a"]],
    ["a moved edge", (world) => world.edge("e1", "a", "n1"), ["a", "b"]],
    ["a deleted edge", (world) => world.removeEdge("e2"), ["c"]],
  ])("%s brings back its records, and no others", async (_, change, expected) => {
    const world = await (await settled({ config: { processing: { changeFeed } } })).settle();
    change(world);
    const result = await world.later().call();
    expect(result.status).toBe("success");
    expect(ordersAsked(world)).toEqual(expected);
    await world.later().call();
    expect(world.model.asked).toEqual([]);
  });
});

it("withdraws the value of an operation that moved, even from an order with no text left", async () => {
  const world = new GraphWorld("operations.description");
  world.put({ a: { site: "north" }, b: { site: "north" } });
  world.operation("op", "a", "component=seal");
  await world.settle();
  world.operation("op", "b", "component=seal");
  await world.later().call();
  expect([world.get("a").component, world.get("b").component]).toEqual([undefined, "seal"]);
});

it("brings back a former order whose operation is read for the new one first", async () => {
  const world = await (await settled()).settle();
  world.put({ c: "order c again" });
  world.model.reply = () => void world.operation("op-10", "c", "tenth component=seal");
  await world.call();
  world.model.reply = () => undefined;
  await world.later().call();
  expect([world.get("a").component, world.get("c").component]).toEqual([undefined, "seal"]);
});

it("writes no answer for an operation that changed while the model was asked", async () => {
  const world = await settled();
  world.model.reply = () => void world.operation("op-10", "a", "tenth component=shaft");
  await world.call();
  expect(world.get("a").component).toBeUndefined();
  await world.later().call();
  expect(world.get("a").component).toBe("shaft");
});

it("asks no second time about a text that changed while its record came by twice", async () => {
  const world = new GraphWorld(["description", "operations.description"]);
  await world.settle();
  world.put({ a: { description: "order" } });
  world.operation("op", "a", "component=seal");
  world.model.reply = () => void world.operation("op", "a", "component=shaft");
  await world.later().call();
  expect(world.model.asked.filter((text) => text.includes("seal"))).toHaveLength(1);
  await world.later().call();
  expect(world.get("a").component).toBe("shaft");
});

it("catches up on changes after the cursors have expired, and pays only for them", async () => {
  const world = await (await settled()).settle();
  world.remove("op-10");
  const { warnings } = await world.later(4 * 24 * 60).call();
  expect(warnings.join()).toContain("has expired");
  expect(ordersAsked(world)).toEqual(["a"]);
});

it("costs an idle call one request for each relation, and two for edges", async () => {
  const idle = async (world) => {
    await (await world.settle()).call();
    return world.requests.length;
  };
  const plain = await settled();
  plain.configure({ extraction: { textProperty: "description" } });
  const [without, withAll] = [await idle(plain), await idle(await settled())];
  // One more reads the related views.
  expect(withAll - without).toBe(3 + 2 * 2 + 1);
  expect(plain.metadata()).not.toHaveProperty("related_cursors");
});

it("starts no loop by writing to a node that others read", async () => {
  const world = new GraphWorld(["description", "parent.description"]);
  world.put({
    a: { description: "component=x", parent: ref("b") },
    b: { description: "component=y", parent: ref("a") },
  });
  await (await world.settle()).call();
  expect([world.model.asked, world.applies]).toEqual([[], []]);
  world.configure({ extraction: { textProperty: ["description", "parent.component"] } });
  expect((await world.call()).message).toContain("each answer would change other records' texts");
});

it("says where it cut, across pages, and ignores changes past the cut", async () => {
  const world = new GraphWorld(["description", "operations.description"], { quirks: { defaultOrder: "scrambled" } });
  world.put({ a: "order a" });
  const steps = Array.from({ length: 2100 }, (_, index) => [
    `op-${index}`,
    { order: ref("a"), description: `step ${index}` },
  ]);
  world.put(Object.fromEntries(steps), "Operation");
  await world.call();
  expect(world.model.asked[0]).toMatch(
    /\[50]: step 49\noperations: \[Cut: only the first 50 related nodes are given.]$/,
  );
  world.operation("op-70", "a", "changed");
  await world.later().call();
  expect(world.model.asked).toEqual([]);
});

it("packs many related texts into few prompts", async () => {
  const world = new GraphWorld("operations.description", { config: { processing: { maxPromptCharacters: 4000 } } });
  world.put({ a: { site: "north" } });
  for (let index = 0; index < 40; index++) world.operation(`op-${index}`, "a", `step ${index} `.padEnd(200, "x"));
  await world.call();
  expect(world.model.asked).toHaveLength(3);
  expect(new Set(world.model.asked.join().match(/step \d+/g)).size).toBe(40);
});

it("redacts related texts, and names each record's own node in a shared answer's evidence", async () => {
  const world = new GraphWorld("operations.description", { extraction: { evidence: "record", redact: ["email"] } });
  world.put({ a: { site: "north" }, b: { site: "north" } });
  for (const order of ["a", "b"]) world.operation(`op-${order}`, order, `seal worn, ask ${order}@example.com`);
  world.model.reply = (_, { messages }) => {
    const records = recordsIn(messages).map(({ id }) => ({
      id,
      values: { component: "seal" },
      evidence: { component: "seal worn" },
    }));
    return { text: JSON.stringify({ records }), finish: "stop" };
  };
  await world.call();
  expect(world.model.asked).toEqual(["operations.description[1]: seal worn, ask [email]"]);
  for (const order of ["a", "b"]) {
    const { stdout } = await cli(["explain", `${SPACE}:${order}`], ioOf(world));
    expect(stdout).toContain(`"seal worn" in operations.description[1] of plant:op-${order}`);
    expect(stdout).toContain("the text above");
  }
});

it("gives the preview, the export and eval the same texts", async () => {
  const world = await settled();
  const preview = await world.call({ dryRun: true });
  expect(preview.preview.estimate.records).toBe(3);
  const previewed = world.model.asked.toSorted();
  await world.later().call();
  expect(world.model.asked.toSorted()).toEqual(previewed);
  const { cwd, read } = scratch();
  // A virtual clock would leap to the deadline while the disk is busy.
  const io = ioOf(world, { cwd, clock: { ...systemClock, now: world.clock.now }, transport: world.project.transport });
  expect((await cli(["export", "--out", "all.csv"], io)).code).toBe(0);
  expect(read("all.csv")).toContain("seal");
  world.put({ b: { component: "valve" } });
  await cli(["eval"], ioOf(world.later()));
  expect(world.model.asked).toEqual([previewed[1]]);
});

it("keeps an undo until an operation changes", async () => {
  const world = await (await settled()).settle();
  expect((await cli(["undo", "--since", "9d"], ioOf(world))).code).toBe(0);
  await world.later().call();
  expect([world.get("a").component, world.model.asked]).toEqual([undefined, []]);
  world.operation("op-2", "a", "changed");
  await world.later().call();
  expect(world.get("a").component).toBe("seal");
});

it("shows a reviewer the operations, and keeps the decision until one changes", async () => {
  const world = await (await settled()).settle();
  const { cwd, read, write } = scratch();
  const io = ioOf(world, { cwd, clock: { ...systemClock, now: world.clock.now }, transport: world.project.transport });
  const review = async (...argv) => {
    const { code, stderr } = await cli(["review", "--reviewer", "kim", ...argv], io);
    expect(code, stderr).toBe(0);
  };
  await review("--audit", "3", "--export", "sheet.csv");
  const rows = parse(read("sheet.csv"), { bom: true, columns: true });
  rows.find(({ text }) => text.includes("tenth component=seal")).rightValue = "gasket";
  write("sheet.csv", stringify(rows, { header: true }));
  await review("--import", "sheet.csv");
  await world.later().call({ resetState: true });
  expect(world.get("a").component).toBe("gasket");
  world.operation("op-10", "a", "component=shaft");
  await world.later().call();
  expect(ordersAsked(world)).toEqual(["a"]);
});

it("learns from the texts of operations", async () => {
  const properties = [{ property: "discipline", learnFrom: true }];
  const world = new GraphWorld("operations.description", { extraction: { properties } });
  for (let index = 0; index < 41; index++) {
    const [discipline, words] = index % 2 ? ["electrical", "test cable"] : ["mechanical", "grease bearing"];
    world.put({ [`wo-${index}`]: { site: "north", ...(index < 40 && { discipline }) } });
    world.operation(`op-${index}`, `wo-${index}`, words);
  }
  expect(await world.call()).toMatchObject({ status: "success", learned: 1 });
  expect(world.get("wo-40").discipline).toBe("mechanical");
});

it.each([
  ["operation.description", /no property "operation".*Did you mean "operations.description"/],
  ["operations.descr", /has no property "descr".*would work: operations.name, operations.description\./],
  ["shared.description", /reverse of a list.*cannot traverse.*would work: .*unit.name/],
  ["operations.order.description", /follows one relation/],
  ["bare.name", /does not say which view "bare" leads to/],
  ["site.name", /not a relation/],
  ["unit.$content", /not a view of files/],
  ["$content", /not a view of files/],
  ["operations", /holds no value.*operations.description/],
])("refuses %s before any model call", async (path, message) => {
  const world = new GraphWorld(["description", path]);
  world.put({ a: "order a" });
  expect((await world.call()).message).toMatch(message);
  expect(world.model.requests).toEqual([]);
});

it("refuses a relation into a space that may not be read", async () => {
  const world = new GraphWorld(["description", "unit.name"]);
  world.project.api("POST", "/models/spaces", { items: [{ space: "assets" }] });
  world.put({ a: { description: "order a", unit: ref("pump", "assets") } });
  const all = (...actions) => ({ actions, scope: { all: {} } });
  const capabilities = [
    { dataModelInstancesAcl: { actions: ["WRITE"], scope: { spaceIdScope: { spaceIds: [SPACE] } } } },
    { dataModelsAcl: all("READ"), rawAcl: all("READ", "WRITE"), projectsAcl: all("LIST"), groupsAcl: all("LIST") },
    { extractionConfigsAcl: all("READ"), extractionRunsAcl: all("WRITE") },
  ];
  const env = { ...world.project.env, CDF_TOKEN: world.project.issueToken({ capabilities }) };
  const remedy = "Grant dataModelInstancesAcl READ on the space assets";
  expect((await world.call({}, { env })).message).toContain(remedy);
  expect(world.model.requests).toEqual([]);
  expect((await world.call({ selfTest: true }, { env })).message).toContain(remedy);
});

it("init proposes the paths that work", async () => {
  const { cwd, read } = scratch();
  const argv = ["init", "--view", "plant:WorkOrder/v1", "--out", "config.yaml"];
  const { code, stderr } = await cli(argv, ioOf(new GraphWorld("description"), { cwd }));
  expect(code, stderr).toBe(0);
  expect(read("config.yaml")).toMatch(/unit\.name.*files\.\$content.*operations\.description.*notes\.text/s);
  expect(read("config.yaml")).not.toContain("shared.");
});

it("trains again when the operations of coded orders change, and not for an edit that leaves their text", async () => {
  const world = new GraphWorld("operations.description", {
    extraction: { properties: [{ property: "discipline", learnFrom: true }] },
  });
  const write = (electrical) => {
    for (let index = 0; index < 40; index++)
      world.operation(`op-${index}`, `wo-${index}`, index % 2 ? electrical : "grease bearing");
  };
  for (let index = 0; index < 40; index++)
    world.put({ [`wo-${index}`]: { discipline: index % 2 ? "electrical" : "mechanical" } });
  const trainedAt = () => world.table()._learning.lesson.time;
  // The orders come before their operations, so at first no label has a text.
  await world.settle();
  write("test cable");
  await world.settle();
  expect(world.table()._learning.lesson.outcomes.discipline.labels).toBe(40);
  const before = trainedAt();
  world.put({ "op-1": { name: "renamed" } }, "Operation");
  await world.settle();
  expect([trainedAt(), world.table()._learning.lesson.changed]).toEqual([before, []]);
  write("reset breaker");
  await world.settle();
  world.put({ fresh: { description: "new" } });
  world.operation("op-fresh", "fresh", "reset breaker");
  expect(await world.later().call()).toMatchObject({ learned: 1 });
  expect(world.get("fresh").discipline).toBe("electrical");
});

it("names the node behind a quote in the preview, the provenance and a review sheet", async () => {
  const world = new GraphWorld("operations.description", { extraction: { provenanceProperty: "provenance" } });
  world.put({ a: { description: "order" } });
  world.operation("op-1", "a", "component=seal");
  const io = { ...ioOf(world), cwd: scratch().cwd };
  expect((await cli(["preview"], io)).stdout).toContain("seal (from plant:op-1)");
  await world.call();
  expect(world.get("a").provenance.component).toMatchObject([{ quote: "seal", node: "plant:op-1" }]);
  await cli(["review", "--audit", "1", "--export", "sheet.csv"], io);
  expect(readFileSync(`${io.cwd}/sheet.csv`, "utf8")).toContain(
    "operations.description[1] of plant:op-1: component=seal",
  );
});
