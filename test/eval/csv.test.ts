import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { ModelError } from "../../src/models/model.js";
import { parseCsvConfig } from "../../src/table/config.js";
import { userFolder } from "../support/user-folder.js";

const TRADE = { property: "trade", allowedValues: ["mech", "elec"] };
const config = (properties, more = {}) =>
  JSON.stringify({
    llm: { provider: "openai", model: "m" },
    ...more,
    extraction: { textProperty: "text", properties, ...more.extraction },
  });
const csv = (...lines) => `${lines.join("\n")}\n`;
const many = (count) => csv("text,trade", ...Array.from({ length: count }, (_, n) => `job ${n} trade=mech,mech`));

function scoring(rows, properties = [TRADE], more = {}) {
  const place = userFolder({ "in.csv": rows, "a.yaml": config(properties, more) });
  const run = (flags = "", io = {}) => place.run(`eval in.csv --config a.yaml ${flags}`.trim(), io);
  const json = async (flags = "", io = {}) => (await run(`${flags} --json`.trim(), io)).json;
  return { ...place, run, json, score: async (flags) => (await json(flags)).configs[0].properties[0] };
}

const MIXED = csv(
  "text,trade",
  "one trade=mech,mech",
  "two trade=mech,MECH",
  "three trade=mech,elec",
  "four trade=elec,elec",
  "five,mech",
  "six trade=elec,",
);

describe("scores", () => {
  it("each property and class, beside the majority answer", async () => {
    const score = await scoring(MIXED).score();
    expect(score).toMatchObject({ records: 5, precision: 3 / 4, recall: 3 / 5, f1: 2 / 3, exact: 3 / 5 });
    expect(score.baseline).toMatchObject({ answer: ["mech"], f1: 3 / 5 });
    expect(score.classes).toMatchObject([
      { value: "mech", precision: 2 / 3, recall: 2 / 3 },
      { value: "elec", precision: 1, recall: 1 / 2 },
    ]);
  });

  it("are printed with the cost and the worst misses, a wrong value before a missing one", async () => {
    const { run, cwd } = scoring(MIXED);
    const { stdout, code } = await run();
    expect(code).toBe(0);
    expect(stdout).toMatch(/trade +5 +0\.75 +0\.60 +0\.67 +0\.60 +\+0\.07, too few records/);
    expect(stdout).toMatch(/a\.yaml +scripted +1 +5 +~[\d,]+ +~\d+ +\d+ s/);
    expect(stdout).toMatch(/elec +mech +1 +line 4: three trade=mech\ntrade +mech +- +1 +line 6: five/);
    expect(readdirSync(cwd).sort()).toEqual(["a.yaml", "in.csv"]);
  });

  it("leave out a row of totals", async () => {
    const { json } = scoring(csv("text,hours", "one hours=2,2", "two hours=3,$3.00", "Total,5"), [
      { property: "hours", type: "number" },
    ]);
    expect((await json()).configs[0].properties[0]).toMatchObject({ records: 2, exact: 1 });
  });

  it("hold no text with --misses 0", async () => {
    expect(JSON.stringify(await scoring(MIXED).json("--misses 0"))).not.toContain("three");
  });

  it("count a list by its items, and 0 and false as values", async () => {
    const rows = csv("text,tags,count,leak", '"tags=pump,hose count=0 leak=false","[""Pump"",""seal"",""oil""]",0,no');
    const properties = [
      { property: "tags", type: "text[]" },
      { property: "count", type: "integer" },
      { property: "leak", type: "boolean" },
    ];
    const { configs } = await scoring(rows, properties).json();
    expect(configs[0].properties).toMatchObject([{ found: 1, missed: 2, wrong: 1 }, { f1: 1 }, { f1: 1 }]);
  });

  it("take --text-match and --tolerance", async () => {
    const rows = csv("text;part;size", "part=horn size=10.1;air horn;10,0");
    const { json } = scoring(rows, [{ property: "part" }, { property: "size", type: "number" }]);
    const f1s = async (flags) => (await json(flags)).configs[0].properties.map(({ f1 }) => f1);
    expect(await f1s()).toEqual([0, 0]);
    expect(await f1s("--text-match partial --tolerance 2")).toEqual([1, 1]);
  });

  it("count a failure as a missing value, and give its cause", async () => {
    const [report] = (await scoring(csv("text,trade", "trade=civil,mech", "trade=mech,mech")).json()).configs;
    expect(report.failures).toEqual([{ property: "trade", cause: "invalid_value", records: 1 }]);
    expect(report.properties[0]).toMatchObject({ precision: 1, recall: 0.5 });
  });
});

describe("labels", () => {
  it("never reach the model, nor does redacted text", async () => {
    const rows = csv("text,part", "ask ola@example.com,impeller");
    const { run, model } = scoring(rows, ["part"], { extraction: { redact: ["email"] } });
    await run();
    expect(model.requests).toHaveLength(1);
    expect(JSON.stringify(model.requests)).not.toMatch(/impeller|ola@/);
  });

  it("that are blank cost no call, unless blank means no value", async () => {
    const { score, model } = scoring(MIXED);
    await score();
    expect(model.asked).not.toContain("six trade=elec");
    expect(await score("--blank-is-none trade")).toMatchObject({ records: 6, wrong: 2 });
    expect(await score("--blank-is-none all")).toMatchObject({ records: 6, wrong: 2 });
  });

  it("say no value with an empty list or a word given to --none", async () => {
    const rows = csv("text,trade", "a trade=mech,NotStated", "b,notstated", "c trade=elec,[]", "d trade=elec,elec");
    const { score, run } = scoring(rows);
    expect(await score("--none NotStated")).toMatchObject({ records: 4, found: 1, missed: 0, wrong: 2, exact: 0.5 });
    expect((await run()).stderr).toMatch(/not an allowed value in 2 of the records.*--none/);
  });

  it("are scored only where --listed-in lists them", async () => {
    const rows = csv("text,trade,size,stated", "size=4,mech,4,size", "silent,mech,8,");
    const { json } = scoring(rows, [TRADE, { property: "size", type: "number" }]);
    const scored = async (flags) => (await json(flags)).configs[0].properties.map(({ records }) => records);
    expect(await scored("--listed-in stated=size")).toEqual([2, 1]);
    expect(await scored("--listed-in stated")).toEqual([0, 1]);
  });

  it("may be in a column of any name, and a property without them is asked but not scored", async () => {
    const { json, model } = scoring(csv("text,Right one,truth", "Main_part=seal,x,seal"), ["Main part", TRADE]);
    expect((await json()).message).toMatch(/no labels for Main part, trade.*--label/);
    const other = scoring(csv("text,truth", "Main_part=seal,seal"), [
      { property: "Main part", targetProperty: "truth" },
      TRADE,
    ]);
    expect((await other.json()).configs[0]).toMatchObject({
      properties: [{ property: "Main part", label: "truth", f1: 1 }],
      unscored: ["trade"],
    });
    expect(other.model.questions[0].properties).toEqual(["Main_part", "trade"]);
    expect(model.requests).toEqual([]);
  });

  it("do not filter the rows, though other columns do", async () => {
    const filters = [
      { type: "not_exists", property: "trade" },
      { property: "site", value: "north" },
    ];
    const { run, model } = scoring(csv("text,trade,site", "a,mech,north", "b,mech,south"), [TRADE], {
      processing: { filters },
    });
    expect((await run()).stderr).toContain("Filters on a label or a target are ignored");
    expect(model.asked).toEqual(["a"]);
  });

  it("that an example gives away bring a warning", async () => {
    const prompt = { examples: [{ text: "Five", values: { trade: "mech" } }] };
    expect((await scoring(MIXED, [TRADE], { prompt }).run()).stderr).toMatch(/gives away.* 1 of the records.*line 6/);
  });

  it.each([
    ["--label trade=text", /both a label and an input/],
    ["--label trade=trad", /no column "trad". Did you mean "trade"/],
    ["--label trad=trade", /--label: "trad" is not extracted. Did you mean "trade"/],
    ["--label trade", /PROPERTY=NAME/],
    ["--listed-in stated", /no column "stated"/],
    ["--tolerance lots", /percentage/],
    ["--local", /without a project/],
    ["--compare missing.yaml", /missing.yaml/],
  ])("%s is refused before any model call", async (flags, message) => {
    const { run, model } = scoring(MIXED);
    expect(await run(flags)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(model.requests).toEqual([]);
  });

  it("that do not fit their type are refused by line", async () => {
    const { run } = scoring(csv("text,day", "a,2024-01-02", "b,03/04/2024"), [{ property: "day", type: "date" }]);
    expect((await run()).stderr).toMatch(/in.csv, line 3: Column "day": "03\/04\/2024"/);
  });
});

describe("a sample", () => {
  it("is fixed by its seed, whatever the order of the rows, and a larger one holds it", async () => {
    const { run, model, write } = scoring(many(50));
    const asked = async (flags) => (await run(flags)) && model.asked;
    const first = await asked("--sample 5 --seed 3");
    expect(first).toHaveLength(5);
    expect(await asked("--sample 5 --seed 4")).not.toEqual(first);
    write("in.csv", csv("text,trade", ...many(50).trim().split("\n").slice(1).reverse()));
    expect((await asked("--sample 9 --seed 3")).slice(0, 5)).toEqual(first);
  });

  it("is packed by --per-prompt", async () => {
    const { configs } = await scoring(many(12)).json("--per-prompt 5");
    expect(configs[0]).toMatchObject({ recordsPerPrompt: 5, usage: { modelCalls: 3 }, properties: [{ f1: 1 }] });
  });

  it("is scored as far as it got when a spending cap stops it", async () => {
    const { json } = scoring(many(12), [TRADE], { spending: { maxModelCallsPerRun: 4 } });
    const report = await json();
    expect(report).toMatchObject({ status: "failure", sampled: 12, stopped: expect.stringContaining("maxModelCalls") });
    expect(report.configs[0].properties[0]).toMatchObject({ records: 4, f1: 1 });
  });

  it("gets an error, and no score of 0, when the model is down", async () => {
    const { run, model } = scoring(many(3));
    model.reply = () => {
      throw new ModelError("fatal", "The key was refused.");
    };
    expect(await run()).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("The key was refused") });
  });
});

it("two configs are scored side by side on the same records", async () => {
  const rows = Array.from({ length: 30 }, (_, n) =>
    n % 2 ? `a${n},b${n} trade=elec,elec` : `trade=mech,trade=mech,mech`,
  );
  const { run, json, write } = scoring(csv("text,long,trade", ...rows));
  write("b.yaml", config([TRADE], { extraction: { textProperty: ["text", "long"] } }));
  const { configs } = await json("--compare b.yaml");
  expect(configs.map(({ properties }) => properties[0].f1)).toEqual([2 / 3, 1]);
  expect((await run("--compare b.yaml")).stdout).toMatch(
    /trade +0\.67 +1\.00 +\+0\.33 \(\+0\.\d+ to \+0\.\d+\), better/,
  );
});

it.each(readdirSync("examples/eval"))("the example %s is a valid config", (name) => {
  expect(parseCsvConfig({ name, text: readFileSync(`examples/eval/${name}`, "utf8") }).warnings).toEqual([]);
});

it("the prompt shows how to split a list only where the config has a free list and no examples", async () => {
  const instructionsFor = async (property, more) => {
    const { run, model } = scoring(csv("text,parts", "a,seal"), [{ property: "parts", ...property }], more);
    await run();
    return model.requests[0].messages[0].content;
  };
  const prompt = { examples: [{ text: "b", values: { parts: ["hose"] } }] };
  expect(await instructionsFor({ type: "text[]" })).toContain("separate item");
  expect(await instructionsFor({ type: "text[]" }, { prompt })).not.toContain("separate item");
  expect(await instructionsFor({ type: "text[]", allowedValues: ["seal"] })).not.toContain("separate item");
  expect(await instructionsFor({ type: "text" })).not.toContain("separate item");
});
