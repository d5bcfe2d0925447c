import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { cli, ioOf, scratch } from "../support/cli.js";
import { MODES } from "../support/coded.js";
import { ref } from "../support/graph.js";
import { ScriptedModel } from "../support/scripted-model.js";
import { readableInFile } from "../support/stored-text.js";
import { VirtualClock } from "../support/virtual-clock.js";
import { opened, samplePath, withQuotes } from "./samples.js";

// Each record is named for what happened to it. `mode` was trained on the records coded-N, and checked against the model.
const DECIDED = {
  confirmed: "stuck",
  corrected: "noise",
  "no-value": undefined,
  "audit-right": "heat",
  "audit-wrong": "leak",
  edited: "stuck",
};

describe("format-2-full.db", () => {
  const SAMPLE = "format-2-full.db";
  const HELD = { "held-1": "heat", "held-3": "stuck", "held-4": "leak", "taken-back": "heat" };
  const modesOf = (world, expected) => Object.fromEntries(Object.keys(expected).map((id) => [id, world.get(id).mode]));
  const explained = async (world, id, name = "mode") =>
    (await cli(["explain", `plant:${id}`, "--json"], ioOf(world))).json.properties.find(
      ({ property }) => property === name,
    );
  const configure = (world, mode) => {
    const properties = [
      { property: "mode", allowedValues: MODES, learnFrom: true, confidenceProperty: "sureness", ...mode },
      { property: "component" },
      { property: "priority" },
    ];
    const textProperty = ["description", "files.$content"];
    world.configure({ extraction: { textProperty, evidence: "record", provenanceProperty: "provenance", properties } });
  };

  it("resumes, and reads the whole view again, with no model request and every label", async () => {
    const world = opened(SAMPLE);
    const result = { status: "success", failed: 0, learning: [{ coded: 91 }] };
    expect(await world.call()).toMatchObject(result);
    world.putRow("_metadata", { ...world.metadata(), last_processed_cursor: null, sync_cursor: null });
    expect(await world.call()).toMatchObject(result);
    expect([world.model.requests, modesOf(world, DECIDED)]).toEqual([[], DECIDED]);
    expect([world.get("written").mode, world.failure("failed").parked]).toEqual(["leak", true]);
  });

  it("pays for no check again when it trains anew", async () => {
    const world = opened(SAMPLE);
    world.deleteRow("_learning");
    expect(await world.call()).toMatchObject({ status: "success", learning: [{ coded: 91 }] });
    expect(world.model.requests).toEqual([]);
  });

  it("writes its held values once minAccuracy is removed, but none that a person decided", async () => {
    const world = opened(SAMPLE);
    configure(world, {});
    expect(await world.call()).toMatchObject({ status: "success" });
    expect([world.model.requests, modesOf(world, DECIDED)]).toEqual([[], DECIDED]);
    expect(Object.values(modesOf(world, HELD))).toEqual(Object.keys(HELD).map(() => expect.any(String)));
  });

  it("shows its held values, decisions and quotes, before a run and after", async () => {
    const world = opened(SAMPLE);
    expect((await explained(world, "held-1")).answer).toMatchObject({ suggestion: HELD["held-1"], model: "scripted" });
    for (const _time of ["before", "after"]) {
      const decisions = {};
      for (const id of ["confirmed", "corrected", "no-value", "taken-back", "audit-wrong"])
        decisions[id] = (await explained(world, id)).decisions;
      expect(decisions).toMatchObject({
        confirmed: [{ verdict: "confirmed", value: "stuck", reviewer: "reviewer", stands: true }],
        corrected: [{ verdict: "corrected", value: "noise", suggestion: "leak", stands: true }],
        "no-value": [{ verdict: "no_value", stands: true }],
        "taken-back": [{ value: "leak", takenBack: { reviewer: "reviewer" }, stands: false }],
        "audit-wrong": [{ verdict: "corrected", reviewer: "auditor", isAudit: true, stands: true }],
      });
      expect((await explained(world, "written", "component")).answer.evidence).toMatchObject([{ quote: "seal" }]);
      expect((await explained(world, "with-file", "component")).answer.evidence).toMatchObject([
        { quote: "coupling", node: "plant:new-report", start: 44 },
      ]);
      expect((await explained(world, "failed", "priority")).failure).toMatchObject({ cause: "invalid_value" });
      await world.call();
    }
  });

  it("opens its copy of a file", async () => {
    const world = opened(SAMPLE);
    await world.call();
    world.later().put({ other: { description: "other", files: [ref("new-report")] } });
    await world.call();
    expect(world.requests.filter(({ path }) => path === "/documents/content")).toEqual([]);
    expect(world.get("other").component).toBe("coupling");
  });
});

// `edited` was typed into the output before the last extract, and `edited-later` after it.
describe("the answers file of format 2", () => {
  function folderOf() {
    const folder = scratch();
    cpSync(samplePath("extract/format-2"), folder.cwd, { recursive: true });
    const clock = new VirtualClock({ start: Date.parse("2026-04-01") });
    const model = Object.assign(withQuotes(new ScriptedModel(clock)), { name: "openai/plant-model" });
    const run = (command, ...more) =>
      cli([command, "orders.csv", "--config", "config.yaml", "--json", ...more], { cwd: folder.cwd, clock, model });
    const rows = (name = "orders.extracted.csv") =>
      Object.fromEntries(parse(folder.read(name), { columns: true, bom: true }).map((row) => [row.id, row]));
    return { ...folder, model, clock, run, rows };
  }
  const PEOPLES = {
    ...Object.fromEntries(Object.entries(DECIDED).map(([id, mode = ""]) => [id, { mode, modeSuggestion: "" }])),
    "edited-later": { component: "rotor" },
  };

  it("keeps its answers, decisions and manual edits, time after time, with no model request", async () => {
    const { run, rows, model } = folderOf();
    for (const _time of [1, 2]) {
      expect(await run("extract")).toMatchObject({ code: 0, json: { learning: [{ coded: 140 }] } });
      expect(rows()).toMatchObject({ ...PEOPLES, written: { component: "seal" } });
      expect([model.requests, rows()["held-1"].modeSuggestion || rows()["held-1"].mode]).toEqual([[], "stuck"]);
    }
  });

  it("gives its decisions to the next export, though it is never named again", async () => {
    const { cwd, rows, read, write, model, clock } = folderOf();
    const before = readFileSync(join(cwd, "orders.extracted.csv.db"));
    write("may.csv", read("orders.csv"));
    const { code } = await cli(["extract", "may.csv", "--config", "config.yaml"], { cwd, model, clock });
    const { edited, "edited-later": typed, ...decided } = PEOPLES;
    expect([code, rows("may.extracted.csv")]).toMatchObject([0, decided]);
    expect(readFileSync(join(cwd, "orders.extracted.csv.db")).equals(before)).toBe(true);
  });

  it("writes its held values once minAccuracy is removed, but none that a person decided", async () => {
    const { run, rows, model, read, write } = folderOf();
    write("config.yaml", read("config.yaml").replace(", minAccuracy: 0.95", ""));
    expect((await run("extract")).code).toBe(0);
    expect(rows()).toMatchObject({ ...PEOPLES, "held-1": { mode: "stuck" }, "held-2": { modeSuggestion: "" } });
    expect(MODES).toContain(rows()["held-2"].mode);
    expect(model.requests).toEqual([]);
  });

  it("loses the text of a deleted row at the next extract", async () => {
    const { run, rows, cwd, read, write } = folderOf();
    const { text } = rows()["coded-3"];
    const stored = () => readableInFile(join(cwd, "orders.extracted.csv.db"));
    expect(stored().includes(text)).toBe(true);
    write("orders.csv", read("orders.csv").replace(/^coded-3,.*\n/m, ""));
    expect([(await run("extract")).code, stored().includes(text)]).toEqual([0, false]);
  });

  it("is exported with its sources and quotes, with no extract first", async () => {
    const { run, rows } = folderOf();
    expect((await run("export", "--out", "all.csv")).code).toBe(0);
    expect(rows("all.csv")).toMatchObject({
      written: { component: "seal", componentSource: "model", componentEvidence: "seal" },
      corrected: { mode: "noise", modeSource: "person" },
      edited: { mode: "stuck", modeSource: "person" },
    });
  });
});
