import { existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { systemClock } from "../../src/base/clock.js";
import { readTable } from "../../src/table/formats/table.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { viewId } from "../support/data-model.js";
import { World } from "../support/world.js";
import { costedWorld, mixedWorld, runIn } from "./fixture.js";

/** Timers are real here, as a virtual clock would leap to the deadline while the disk is busy. */
async function exportFrom(world, argv) {
  const folder = scratch();
  const clock = { ...systemClock, now: world.later().clock.now };
  const transport = (request, signal) => {
    world.requests.push({ path: new URL(request.url).pathname.replace(/^.*projects\/[^/]+/, "") });
    return world.project.transport(request, signal);
  };
  return Object.assign(await cli(["export", ...argv], ioOf(world, { cwd: folder.cwd, clock, transport })), { folder });
}

async function exported(world, ...argv) {
  const { folder, code, stderr } = await exportFrom(world, ["--out", "out.jsonl", ...argv]);
  expect([code, world.applies, world.model.requests], stderr).toEqual([0, [], []]);
  const records = folder.read("out.jsonl").split("\n").filter(Boolean).map(JSON.parse);
  expect(new Set(records.map(({ externalId }) => externalId)).size).toBe(records.length);
  return Object.fromEntries(records.map((record) => [record.externalId, record]));
}

describe("export", () => {
  it("gives each record once, with its columns, values, source and evidence", async () => {
    const records = await exported(await costedWorld(), "--column", "cost");
    expect(Object.keys(records).sort()).toEqual(["1", "2", "3", "4", "blank", "coded"]);
    const about = (name, source, evidence) => ({
      [`${name}Confidence`]: null,
      [`${name}Source`]: source,
      [`${name}Suggestion`]: null,
      [`${name}Evidence`]: evidence,
    });
    expect(records[1]).toEqual({
      ...{ space: "plant", externalId: "1", cost: 100, component: "hose", tags: ["leak", "burst"] },
      description: "first component=hose tags=leak,burst",
      ...about("component", "model", ["hose"]),
      ...about("tags", "model", ["leak", "burst"]),
      extractionError: null,
    });
    expect(records.coded).toMatchObject({ component: "engine", ...about("component", "person", null) });
    expect(records.blank).toMatchObject({ component: null, ...about("component", null, null) });
  });

  it("puts a correction down to a person, and says what failed or has changed", async () => {
    const world = mixedWorld();
    await world.call();
    world.put({ changed: { component: "gasket" }, "<i>id</i>": "other words" });
    const records = await exported(world);
    expect(records.changed).toMatchObject({ componentSource: "person", componentEvidence: null, tagsSource: "model" });
    expect(records.changed.tagsEvidence).toEqual(["leak"]);
    expect(records.failing.extractionError).toMatch(/^priority: .*urgent/);
    expect(records["<i>id</i>"].extractionError).toContain("text has changed");
  });

  it.each([
    [{ provenanceProperty: "provenance" }, ["model", "person"]],
    [{}, [null, null]],
  ])("after a cleared history, with %j, never puts our value down to a person", async (extraction, sources) => {
    const world = await costedWorld(extraction);
    await world.later().call({ resetState: true, clearHistory: true });
    const records = await exported(world);
    expect([records[1].componentSource, records.coded.componentSource]).toEqual(sources);
  });

  it("puts a value with the Python module's stamp down to a model, as training does", async () => {
    const world = new World({
      config: { extraction: { properties: ["component"], aiTimestampProperty: "processedAt" } },
    });
    world.put({
      stamped: { description: "component=seal", component: "seal", processedAt: "2025-01-01T00:00:00.000+00:00" },
      coded: { description: "component=pump", component: "pump" },
    });
    const sources = async () => {
      const { stamped, coded } = await exported(world);
      return [stamped.componentSource, coded.componentSource];
    };
    expect(await sources()).toEqual(["model", "person"]);
    await world.later().call();
    expect(await sources()).toEqual(["model", "person"]);
  });

  it("gives no source for a node whose row is damaged", async () => {
    const world = await costedWorld();
    world.putRow("plant:1", { ...world.row("1"), properties: "garbled" });
    expect((await exported(world))[1]).toMatchObject({ component: "hose", componentSource: null });
  });

  it("narrows by node, property and value, as they are now", async () => {
    const world = await costedWorld();
    const ids = async (...argv) => Object.keys(await exported(world, ...argv)).sort();
    expect(await ids("--where", "tags=leak", "--where", "site=B")).toEqual(["4"]);
    expect(await ids("--where", "component=")).toEqual(["blank"]);
    expect(await ids("--node", "plant:blank", "--node", "plant:2", "--node", "plant:2")).toEqual(["2", "blank"]);
    expect((await exported(world, "--property", "tags"))[1]).not.toHaveProperty("component");
    expect((await exportFrom(world, ["--out", "o.csv", "--node", "plant:9"])).stdout).toContain("no node plant:9");
    await runIn(world, ["undo", "last", "--node", "plant:4"]);
    expect(await ids("--where", "tags=leak")).toEqual(["1", "3"]);
  });

  it("keeps to the config's filters, but for one that only finds empty targets", async () => {
    const filters = [
      { type: "equals", property: "site", value: "B" },
      { type: "not_exists", property: "component" },
    ];
    const records = await exported(await costedWorld({}, { processing: { filters } }));
    expect(Object.keys(records).sort()).toEqual(["2", "4", "coded"]);
  });

  it("joins a target view, and reads thousands of nodes in a few requests", async () => {
    const world = new World({ config: { processing: { llmBatchSize: 50, batchSize: 100 } } });
    world.defineView("Coded", { part: { type: { type: "text" } } });
    const properties = [{ property: "component", targetProperty: "part" }];
    world.configure({ targetView: viewId("Coded"), extraction: { properties } });
    world.putMany(1200);
    await world.call();
    world.putMany(2500);
    const records = await exported(world);
    expect([Object.keys(records).length, records["wo-7"].part, records["wo-2400"].part]).toEqual([2500, "part7", null]);
    expect(world.requests.length).toBeLessThan(25);
  });

  it("writes no formula, and a workbook's numbers as numbers", async () => {
    const world = await costedWorld();
    world.put({ 1: { site: "=1+1", cost: -2.5 } });
    const argv = ["--node", "plant:1", "--column", "site", "--column", "cost", "--property", "tags", "--out"];
    const csv = parse((await exportFrom(world, [...argv, "o.csv"])).folder.read("o.csv"), { bom: true });
    const text = "first component=hose tags=leak,burst";
    expect(csv[1]).toEqual(["plant", "1", text, "'=1+1", "-2.5", "leak; burst", "", "model", "", "leak; burst", ""]);
    const { folder } = await exportFrom(world, [...argv, "o.xlsx"]);
    const { columns, rows } = await readTable(join(folder.cwd, "o.xlsx"), "o.xlsx", { expected: ["site"] });
    expect([columns, rows[0].typed.slice(0, 6)]).toEqual([csv[0], ["plant", "1", text, "=1+1", -2.5, "leak; burst"]]);
  });

  it("cuts a cell that Excel cannot hold, says so, and keeps the other records", async () => {
    const world = await costedWorld();
    world.put({ 1: { longText: "x".repeat(40_000) } });
    const { code, stdout, stderr, folder } = await exportFrom(world, ["--out", "o.xlsx", "--all-columns"]);
    expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(/32,767 characters: 1\..*\.csv/s)]);
    const { rows } = await readTable(join(folder.cwd, "o.xlsx"), "o.xlsx", { expected: ["longText"] });
    const long = rows.flatMap(({ cells }) => cells).filter((cell) => cell.startsWith("xxx"));
    expect([rows.length, long.map((cell) => [cell.length, cell.includes("[cut")])]).toEqual([6, [[32_767, true]]]);
  });

  it.each([
    [["--out", "o.txt"], /\.xlsx, \.csv or \.jsonl/],
    [["--out", "o.csv", "--column", "cots"], /--column cots.*cost/],
    [["--out", "o.csv", "--property", "site"], /--property site.*component, tags/],
    [["--out", "o.csv", "--node", "1"], /SPACE:ID/],
  ])("explains why %j cannot work", async (argv, message) => {
    const { code, stderr, folder } = await exportFrom(await costedWorld(), argv);
    expect([code, stderr, existsSync(join(folder.cwd, argv[1]))]).toEqual([1, expect.stringMatching(message), false]);
  });
});

it.each(["export --out all.csv", "report --all"])("%s says so where nothing is extracted yet", async (command) => {
  const world = new World();
  world.put({ a: "component=seal", coded: { description: "leaks", component: "hose" } });
  const printed = async () => (await cli(command.split(" "), ioOf(world.later()))).stdout;
  expect(await printed()).toMatch(/Nothing has been extracted.*2 records/s);
  await world.call();
  expect(await printed()).toMatch(/^Wrote/);
});
