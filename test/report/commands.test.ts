import { statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { reportOnAll } from "../../src/report/whole.js";
import { costedWorld, dataIn, HOSTILE, mixedWorld, runIn } from "./fixture.js";

const rowOf = (data, id) => data.rows.find((row) => row.id === `plant:${id}`);

describe("preview", () => {
  it("prints before and after for a few records, estimates the rest, and writes nothing", async () => {
    const world = mixedWorld();
    const { code, stdout } = await runIn(world, ["preview", "--limit", "1"]);
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /plant:changed +component +pump +seal.*tags +oil +oil, leak.*Backlog +4 records.*Model calls +about 4/s,
    );
    expect([world.model.asked.length, world.applies, world.table(), world.pipelineRuns()]).toEqual([1, [], {}, []]);
  });

  it("tries records that have an answer with --reset, and leaves the generation alone", async () => {
    const world = mixedWorld();
    world.remove("failing");
    await world.call();
    const before = world.table();
    expect((await runIn(world.later(), ["preview"])).stdout).toContain("Add --reset");
    const { json } = await runIn(world, ["preview", "--reset", "--json"]);
    expect([json.records.length, json.estimate.records, world.table()]).toEqual([3, 3, before]);
  });
});

describe("report", () => {
  it("holds what the last working run did: before, after, evidence and causes", async () => {
    const world = mixedWorld();
    const { runId } = await world.call();
    const data = dataIn(await runIn(world, ["report"]));
    expect(data).toMatchObject({ about: { runId, counts: { processed: 4, failed: 1 } }, notes: [] });
    expect(rowOf(data, "failing").values).toMatchObject([
      { after: ["valve"], source: "model" },
      {},
      { cause: "invalid_value" },
    ]);
    expect(rowOf(data, "changed").values.slice(0, 2)).toMatchObject([
      { before: ["pump"], after: ["seal"] },
      { before: ["oil"], after: ["oil", "leak"] },
    ]);
    expect(rowOf(data, "changed").inputs[0].stretches.slice(0, 2)).toEqual([["🔧 component="], ["seal", "component"]]);
  });

  it("says what has changed since the run", async () => {
    const world = mixedWorld();
    const { runId } = await world.call();
    world.later().put({ same: "component=shaft" });
    await world.call();
    world.put({ changed: "rewritten" });
    world.remove("<i>id</i>");
    const data = dataIn(await runIn(world, ["report", runId.slice(0, 15)]));
    expect(data.notes).toEqual([expect.stringContaining("1 of its records"), expect.stringContaining("retried")]);
    expect([rowOf(data, "changed").note, rowOf(data, "<i>id</i>").note]).toEqual([
      expect.stringContaining("changed"),
      expect.stringContaining("deleted"),
    ]);
  });

  it("does not show a later text as the source of a write that stands", async () => {
    const world = mixedWorld();
    const { runId } = await world.call();
    world.later().put({ changed: "other words" });
    await world.call();
    expect(rowOf(dataIn(await runIn(world, ["report", runId])), "changed").note).toContain("changed");
  });

  it("keeps failures within the limit, and record text out of the markup", async () => {
    const world = mixedWorld();
    const previewed = await runIn(world, ["report", "--preview"]);
    expect(previewed.folder.read("report.html")).not.toContain("<img");
    expect(rowOf(dataIn(previewed), "<i>id</i>").inputs[0].stretches[0][0]).toContain(HOSTILE);
    await world.call();
    expect(dataIn(await runIn(world, ["report", "--limit", "1"]))).toMatchObject({
      rows: [{ id: "plant:failing" }],
      notes: [expect.stringContaining("--limit")],
    });
  });

  it.each([
    [[], /No run has processed.*--preview/],
    [["1999", "--sum", "priority"], /--sum asks for a report on all records/],
    [["--all", "--chart", "componnet"], /Did you mean "?component/],
    [["--sum", "site"], /does not hold numbers. Use one of: priority/],
    [["--split", "tags"], /it is a list/],
    [["orders.csv"], /Add --config/],
    [["1999"], /no run 1999/],
    [["--preview", "--out", "config.yaml"], /ends in \.html/],
  ])("explains why %j cannot work, before any model call", async (argv, message) => {
    const world = mixedWorld();
    expect(await runIn(world, ["report", ...argv])).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(world.model.requests).toEqual([]);
  });
});

it.skipIf(process.platform === "win32")("a new report can be read by its owner alone", async () => {
  const { folder } = await runIn(mixedWorld(), ["report", "--preview"]);
  expect(statSync(`${folder.cwd}/report.html`).mode & 0o777).toBe(0o600);
});

describe("report --all", () => {
  it("holds every record, whoever filled it, with the columns worth charting", async () => {
    const world = await costedWorld();
    const data = dataIn(await runIn(world, ["report", "--sum", "Cost", "--split", "site"]));
    expect(data).toMatchObject({ about: { kind: "view" }, columns: ["site", "cost"], choice: { sum: "cost" } });
    expect(data.rows).toHaveLength(6);
    expect(rowOf(data, "coded")).toMatchObject({
      cells: ["B", 40],
      values: [{ after: ["engine"], source: "person" }, {}],
    });
  });

  it("keeps to the named columns, and redacts them as it does the text", async () => {
    const world = await costedWorld({ redact: ["email"] });
    world.put({ 1: { longText: "ask kari@example.com" } });
    const made = await runIn(world, ["report", "--column", "longText"]);
    expect(dataIn(made).columns).toEqual(["longText"]);
    expect(made.folder.read("report.html")).not.toContain("kari@");
  });

  it("says that its totals are of a part, under --limit", async () => {
    const data = dataIn(await runIn(await costedWorld(), ["report", "--all", "--limit", "2"]));
    expect([data.rows.length, data.notes]).toEqual([2, [expect.stringContaining("only the first 2")]]);
  });

  it("refuses more records than a page holds, and reads no further", async () => {
    let read = 0;
    async function* pages() {
      for (;;) yield Array.from({ length: 1000 }, () => ({ externalId: String(read++), properties: [] }));
    }
    const empty = { properties: [], targets: [], idColumns: [], columns: [], notes: [], report: { columns: [] } };
    const listing = { ...empty, name: "big", pages: pages(), measurements: async () => ({}) };
    await expect(reportOnAll(listing, {})).rejects.toThrow(/at most 100000 records, and big has more.*--where/);
    expect(read).toBe(101_000);
  });
});
