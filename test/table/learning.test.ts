import { readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { describe, expect, it } from "vitest";
import { MODES, orders } from "../support/coded.js";
import { userFolder } from "../support/user-folder.js";
import { seededRandom } from "../support/virtual-clock.js";
import { configOf, csvFolder, EXTRACT, OUT } from "./support.js";

const NONE = { llm: { provider: "none" } };
const mode = (more = {}) => ({ property: "mode", allowedValues: MODES, learnFrom: true, ...more });

/** A file whose first `coded` rows have their mode in the column `into`. */
function partlyCoded({ coded = 150, blank = 60, into = "mode", property = {}, rest = NONE, vagueShare = 0.2 } = {}) {
  const all = orders(coded + blank, { vagueShare });
  const rows = all.map(({ text, mode }, at) => ({ id: `wo-${at}`, text, [into]: at < coded ? mode : "" }));
  const user = csvFolder(stringify(rows, { header: true }), [mode(property)], rest);
  const configure = (more) => user.write("c.yaml", configOf([mode(more)], rest));
  const run = async (command = EXTRACT) => (await user.run(command)).json;
  const truth = new Map(all.map(({ text, mode }) => [text, mode]));
  const useModel = (shareRight) => {
    const random = seededRandom(7);
    user.model.answer = (text) => ({
      mode: MODES[(MODES.indexOf(truth.get(text)) + Number(random() >= shareRight)) % 4],
    });
  };
  return { ...user, all, configure, json: run, useModel, open: (header) => user.column(header).slice(coded) };
}

describe("a partly coded file", () => {
  it("has the rest coded with no model, and says who gave each value and how sure it is", async () => {
    const user = partlyCoded({ vagueShare: 0 });
    const result = await user.json();
    expect(result).toMatchObject({ status: "success", learned: 60, held: 0, usage: { modelCalls: 0 } });
    expect(user.rows()[0]).toEqual(["id", "text", "mode", "modeConfidence", "modeSource", "modeSuggestion"]);
    expect(user.column("mode")).toEqual(user.all.map(({ mode }) => mode));
    expect(user.column("modeSource")).toEqual([...Array(150).fill("person"), ...Array(60).fill("learned")]);
    expect(user.open("modeConfidence").every((cell) => Number(cell) > 0.8 && Number(cell) <= 1)).toBe(true);
    expect(result.learning).toMatchObject([{ property: "mode", labels: 150, written: 60, held: 0 }]);
  });

  it("shows how far a long training is, also when the output is piped", async () => {
    const { stderr } = await partlyCoded({ coded: 1000, blank: 1 }).run(EXTRACT.replace(" --json", ""));
    expect(stderr).toMatch(/Training: 0 of 1,000 records\n.*Training: 1,000 of 1,000 records\n/s);
  });

  it("holds what is under the threshold, and judges it again when minAccuracy changes", async () => {
    const user = partlyCoded();
    await user.json();
    user.configure({ minAccuracy: 0.9 });
    const { held } = await user.json();
    const isHeld = user.open("modeSuggestion").map(Boolean);
    expect(held).toBeGreaterThan(3);
    expect([isHeld.filter(Boolean).length, user.open("mode").map((cell) => cell === "")]).toEqual([held, isHeld]);
    expect(await user.json()).toMatchObject({ processed: 0, held });
    user.configure({});
    expect([(await user.json()).held, user.open("mode").includes("")]).toEqual([0, false]);
  });

  it.each([
    [
      ["Verschleiß", "Leckage"],
      ["VERSCHLEISS", " leckage\u00a0"],
    ],
    [
      ["Sızıntı", "Titreşim"],
      ["SIZINTI", "TİTREŞİM"],
    ],
  ])("takes labels of %j in any case", async (allowedValues, typed) => {
    const rows = Array.from(
      { length: 30 },
      (_, at) => `${["alpha", "omega"][at % 2]} ${at},${at < 28 ? typed[at % 2] : ""}`,
    );
    const user = csvFolder(["text,mode", ...rows].join("\n"), [mode({ allowedValues })], NONE);
    expect((await user.run(EXTRACT)).json.warnings).toEqual([]);
    expect(user.column("mode").slice(28)).toEqual(allowedValues);
  });

  it("needs no llm section, key or download", async () => {
    const user = partlyCoded({ rest: {} });
    const { stderr, json } = await user.run(EXTRACT, { model: undefined });
    expect([json.learned, stderr]).toEqual([60, expect.stringContaining("so no model is used")]);
  });

  it("may have its labels in another column, whose rows need no guess", async () => {
    const user = partlyCoded({ into: "Failure code", property: { learnFrom: "Failure code", minAccuracy: 0.9 } });
    await user.json();
    expect(user.column("mode").slice(0, 150)).toEqual(user.column("Failure code").slice(0, 150));
    expect(new Set(user.open("modeSource"))).toEqual(new Set(["learned"]));
  });

  it("learns from rows that a filter on the target leaves out, and from no other", async () => {
    const filters = [
      { type: "not_exists", property: "mode" },
      { type: "prefix", property: "id", value: "wo-1" },
    ];
    const user = partlyCoded({ rest: { ...NONE, processing: { filters } } });
    expect((await user.json()).learning).toMatchObject([{ labels: 61, written: 50 }]);
  });
});

describe("only people's values train", () => {
  it.each([
    ["with its answers", `extract ${OUT} --config c.yaml --json --out next.csv`],
    ["renamed", "extract moved.csv --config c.yaml --json --out next.csv"],
  ])("when the output comes back as input %s", async (_, command) => {
    const user = partlyCoded();
    await user.json();
    const first = user.read(OUT);
    if (command.includes("moved")) renameSync(join(user.cwd, OUT), join(user.cwd, "moved.csv"));
    expect((await user.json(command)).learning).toMatchObject([{ coded: 150, corrected: 0, written: 60 }]);
    expect(user.read("next.csv")).toBe(first);
  });

  const without =
    (...endings) =>
    (rows) => {
      for (const row of rows) for (const ending of endings) delete row[`mode${ending}`];
    };

  it.each([
    ["its Source column", ["Source"], "moved.csv"],
    ["all its notes, beside its answers", ["Confidence", "Source", "Suggestion"], OUT],
  ])("when the output has lost %s, and again when the next one comes back", async (_, endings, name) => {
    const user = partlyCoded();
    await user.json();
    user.edit(without(...endings), { delimiter: ";" });
    renameSync(join(user.cwd, OUT), join(user.cwd, name));
    for (const files of [`${name} --out next.csv`, "next.csv --out last.csv"]) {
      const { learning } = await user.json(`extract ${files} --config c.yaml --json`);
      expect(learning).toMatchObject([{ coded: 150, corrected: 0, written: 60 }]);
    }
    expect((await user.json("eval last.csv --config c.yaml --json")).records).toHaveLength(150);
  });

  it("when the output has replaced the input, and lost its notes", async () => {
    const user = partlyCoded();
    const command = `${EXTRACT} --out in.csv --yes`;
    await user.json(command);
    const first = user.read("in.csv");
    user.edit(without("Confidence", "Source", "Suggestion"), { name: "in.csv" });
    expect([(await user.json(command)).learning[0].labels, user.read("in.csv")]).toEqual([150, first]);
  });

  it("when learnFrom names a column that was extracted", async () => {
    const user = partlyCoded();
    await user.json();
    user.configure({ property: "again", learnFrom: "mode" });
    const { learning } = await user.json(`extract ${OUT} --config c.yaml --json --out next.csv`);
    expect(learning).toMatchObject([{ labels: 150, written: 60 }]);
  });

  it("when the output is loaded into the local project", async () => {
    const user = partlyCoded();
    await user.json();
    const container = { type: "container", space: "s", externalId: "Order" };
    const each = (of) => ({ text: of("text"), mode: of("mode") });
    const model = {
      Space: { space: "s" },
      Container: { ...container, type: undefined, properties: each(() => ({ type: { type: "text" } })) },
      View: {
        space: "s",
        externalId: "Order",
        version: "v1",
        properties: each((name) => ({ container, containerPropertyIdentifier: name })),
      },
    };
    for (const [kind, content] of Object.entries(model)) user.write(`a.${kind}.yaml`, JSON.stringify(content));
    user.write("v.yaml", configOf([mode()], { ...NONE, view: { space: "s", externalId: "Order", version: "v1" } }));
    const { stderr } = await user.run(`load a.Space.yaml a.Container.yaml a.View.yaml ${OUT} --config v.yaml`);
    expect(stderr).toContain("the extractor's values in mode are left out");
    expect(await user.json("run --local --json")).toMatchObject({ learned: 60, learning: [{ labels: 150 }] });
  });

  it("when the output replaces the input", async () => {
    const user = partlyCoded();
    const command = `${EXTRACT} --out in.csv --yes`;
    await user.json(command);
    const first = user.read("in.csv");
    expect([(await user.json(command)).learning[0].labels, user.read("in.csv")]).toEqual([150, first]);
  });

  it.each([
    [EXTRACT, OUT],
    [`extract ${OUT} --config c.yaml --json --out next.csv`, "next.csv"],
  ])("and their corrections do, without measuring: %s", async (command, out) => {
    const user = partlyCoded({ property: { minAccuracy: 0.9 } });
    await user.json();
    const [held, written] = ["modeSuggestion", "mode"].map((header) => 150 + user.open(header).findIndex(Boolean));
    user.edit((rows) => {
      rows[held].mode = "heat";
      rows[written].mode = MODES.find((other) => other !== rows[written].mode);
    });
    expect((await user.json(command)).learning).toMatchObject([{ coded: 150, corrected: 2 }]);
    for (const at of [held, written]) expect(user.rows(out)[at + 1].slice(3)).toEqual(["", "person", ""]);
    expect(user.copies()).toEqual([]);
  });
});

describe("labels that no answer can match", () => {
  it("count against the accuracy, as people will code such rows again", async () => {
    const property = { allowedValues: MODES.slice(0, 2), minAccuracy: 0.8 };
    const user = partlyCoded({ coded: 400, blank: 400, vagueShare: 0, property });
    await user.json();
    const written = user.open("mode").flatMap((cell, at) => (cell ? [cell === user.all[400 + at].mode] : []));
    expect(written.length).toBeGreaterThan(150);
    expect(written.filter(Boolean).length / written.length).toBeGreaterThan(0.8);
  });
});

describe("with a model", () => {
  it("measures it once, and spares it the rows that the learner is sure of", async () => {
    const user = partlyCoded({ rest: {}, vagueShare: 0.3 });
    user.useModel(0.97);
    await user.json();
    const asked = user.open("modeSource").filter((source) => source === "model").length;
    expect([asked > 5, asked < 45, user.model.questions.length]).toEqual([true, true, 150 + asked]);
    user.configure({ minAccuracy: 0.8 });
    expect((await user.json()).usage.modelCalls).toBe(0);
  });

  it.each([1, 0.7])("leaves the rows to the learner if %s of its answers are no allowed value", async (share) => {
    const user = partlyCoded({ rest: {}, vagueShare: 0 });
    const random = seededRandom(3);
    const answers = new Map(user.all.map(({ text, mode }) => [text, random() < share ? "banana" : mode]));
    user.model.answer = (text) => ({ mode: answers.get(text) });
    expect(await user.json()).toMatchObject({ status: "success", learned: 60, failed: 0 });
    expect((await user.json("eval in.csv --config c.yaml --json")).configs[0].properties[0].exact).toBeGreaterThan(
      0.95,
    );
  });

  it("goes on measuring after a cap, and pays for no check twice", async () => {
    const user = partlyCoded({ rest: { spending: { maxModelCallsPerRun: 100 } }, vagueShare: 0 });
    user.useModel(0.5);
    expect(await user.json()).toMatchObject({ stopReason: "spend_budget", pendingRows: 60 });
    expect(await user.json()).toMatchObject({ status: "success", learned: 60, usage: { modelCalls: 50 } });
  });

  it.each([
    [0.98, 0],
    [0.7, 250],
  ])("right %f of the time and no labels, an audit of 150 leaves %i held", async (shareRight, held) => {
    const user = partlyCoded({ coded: 0, blank: 400, vagueShare: 1, rest: {}, property: { minAccuracy: 0.9 } });
    user.useModel(shareRight);
    expect(await user.json()).toMatchObject({ held: 400 });
    const review = "review in.csv --config c.yaml --audit 150 --json";
    await user.json(`${review} --export audit.csv`);
    const truth = new Map(user.all.map(({ text, mode }) => [text, mode]));
    const judge = (row) =>
      Object.assign(row, truth.get(row.text) === row.value ? { correct: "yes" } : { rightValue: truth.get(row.text) });
    user.edit((rows) => rows.forEach(judge), { name: "audit.csv" });
    await user.json("review in.csv --config c.yaml --import audit.csv --json");
    expect(await user.json()).toMatchObject({ held, usage: { modelCalls: 0 } });
  });
});

describe("what cannot be learned is named, with the remedy", () => {
  it.each([
    [{ coded: 4, property: { allowedValues: undefined } }, "too few labels to learn from: 4 different texts are coded"],
    [{ property: { learnFrom: "code" } }, 'There is no column "code". Did you mean "mode"?'],
    [{ property: { allowedValues: ["rust", "dust"] } }, "Another 150 labels are outside the allowed values"],
    [{ into: "modeSource" }, 'The column "modeSource" holds something of yours'],
    [{ property: { learnFrom: "text" } }, '"text" is also an input'],
    [{ property: { learnFrom: undefined } }, 'Nothing can answer "mode"'],
    [{ property: { type: "date", allowedValues: undefined } }, "A date cannot be learned"],
    [{ property: { allowedValues: ["leak", "rust"] } }, "all its coded records have the same value"],
  ])("%j", async (setUp, message) => {
    const user = partlyCoded(setUp);
    expect(await user.json()).toMatchObject({ status: "failure", message: expect.stringContaining(message) });
    expect(() => user.read(OUT)).toThrow();
  });

  it("a column that is not there", async () => {
    const { stderr } = await partlyCoded({ into: "modes" }).run(EXTRACT);
    expect(stderr).toContain('There is no column "mode" to learn from. Did you mean "modes"?');
  });

  it("a property that has the name of another's notes", async () => {
    const user = partlyCoded();
    user.write("c.yaml", configOf([mode(), "modeSource"]));
    expect((await user.json()).message).toContain('"modeSource" holds notes on "mode"');
  });

  it("labels outside the allowed values, by their lines", async () => {
    const user = partlyCoded();
    user.edit((rows) => Object.assign(rows[2], { mode: "rust" }), { name: "in.csv" });
    const { warnings, learning } = await user.json();
    expect([warnings, learning[0].labels]).toEqual([[expect.stringMatching(/not trained on \(line 4\).*"rust"/)], 149]);
    expect(user.column("mode")[2]).toBe("rust");
  });
});

it("the shipped example is coded in part, and the rest is held", async () => {
  const shipped = (name) => readFileSync(new URL(`../../examples/coded-orders/${name}`, import.meta.url), "utf8");
  const user = userFolder({ "orders.csv": shipped("orders.csv"), "config.yaml": shipped("config.yaml") });
  const { stdout } = await user.run("extract orders.csv --config config.yaml");
  expect(stdout).toMatch(
    /failureMode: trained on \d{3} rows, \d{3} written, \d{2,3} held\. What is written is 9\d% right \(at least 9\d%/,
  );
});
