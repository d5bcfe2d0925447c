import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readXlsx } from "hucre";
import { expect, test } from "vitest";
import { ITEMS_PER_READ } from "../../src/review/decision-log.js";
import { csvOf, rowsIn, sheetsOf } from "../support/reviewing.js";
import { userFolder } from "../support/user-folder.js";

const CONFIG = "extraction:\n  textProperty: text\n  properties:\n    - property: component\n";
const ORDERS =
  "id,text,component\n001,one component=pump,\n002,two component=fan,\n003,three component=belt,\n004,two component=fan,\n005,five component=hose,valve\n";

async function extracted(out = "") {
  const folder = userFolder({ "config.yaml": CONFIG, "orders.csv": ORDERS });
  const command = (name, more = "") =>
    folder.run(`${name} orders.csv --config config.yaml ${out} ${more}`.replace(/ +/g, " ").trim());
  await command("extract", "--yes");
  const values = () =>
    rowsIn(folder.read(out.split(" ")[1] ?? "orders.extracted.csv")).map(({ component }) => component);
  return { ...folder, command, values, ...sheetsOf(folder, (line) => command("review", line)) };
}

const MARKS = { pump: { correct: "yes" }, fan: { rightValue: "motor" }, belt: { correct: "no" } };
const marked = (rows) => rows.map((row) => ({ ...row, ...MARKS[row.value] }));

test.each(["", "--out coded.csv", "--out orders.csv"])(
  "decisions reach the output at once, and outlast starting over (%s)",
  async (out) => {
    const { sheet, handIn, values, command, write, model } = await extracted(out);
    const rows = await sheet("--audit 10");
    expect(rows.map(({ id }) => id).sort()).toEqual(["001", "002", "003"]);

    expect((await handIn(marked(rows))).json).toMatchObject({
      confirmed: 1,
      corrected: 1,
      noValue: 1,
      properties: [{ accuracy: { checks: 3, right: 1 } }],
    });
    expect(values()).toEqual(["pump", "motor", "", "motor", "valve"]);

    for (const version of [1, 2]) {
      write("config.yaml", `${CONFIG}stateStore:\n  configVersion: v${version}\n`);
      await command("extract", "--yes");
      expect(model.asked).toEqual([]);
    }
    expect(values()).toEqual(["pump", "motor", "", "motor", "valve"]);
  },
);

test("a text or cell that changed since the sheet was made is listed, and left alone", async () => {
  const { sheet, handIn, values, read, write, command } = await extracted();
  const rows = await sheet("--audit 10");
  write("orders.csv", ORDERS.replace("three component=belt", "three component=chain"));
  await command("extract");
  write(
    "orders.extracted.csv",
    csvOf(rowsIn(read("orders.extracted.csv")).map((row) => (row.id === "001" ? { ...row, component: "seal" } : row))),
  );

  const { json } = await handIn(marked(rows));
  expect(json.notApplied.map(({ id }) => id).sort()).toEqual(["001", "003"]);
  expect(values()).toEqual(["seal", "motor", "chain", "motor", "valve"]);
});

test("export names the person", async () => {
  const { sheet, handIn, command, read } = await extracted();
  await handIn(marked(await sheet("--audit 10")));
  await command("export", "--out all.csv");

  expect(
    rowsIn(read("all.csv"))
      .slice(0, 3)
      .map(({ componentSource }) => componentSource),
  ).toEqual(["person", "person", "person"]);
});

test("a file that was never extracted is refused, with the remedy", async () => {
  const { run } = userFolder({ "config.yaml": CONFIG, "orders.csv": ORDERS });

  expect((await run("review orders.csv --config config.yaml")).stderr).toContain('Run "extract" first');
});

test("the answers are found with no model or key, whichever model gave them", async () => {
  const folder = userFolder({ "config.yaml": CONFIG, "orders.csv": ORDERS });
  await folder.run("extract orders.csv --config config.yaml");
  const review = (line) => folder.run(`review orders.csv --config config.yaml ${line}`, { model: undefined });
  const { sheet, handIn } = sheetsOf(folder, review);
  const rows = await sheet("--audit 10");
  const { json, stderr } = await handIn(marked(rows.filter(({ value }) => value === "fan")));

  expect(json).toMatchObject({ corrected: 1, properties: [{ accuracy: { checks: 1 } }] });
  expect(stderr).toBe("");
  const values = rowsIn(folder.read("orders.extracted.csv")).map(({ component }) => component);
  expect(values).toEqual(["pump", "motor", "belt", "motor", "valve"]);
});

test("a value typed over a suggestion is warned of, and kept in a copy", async () => {
  const folder = userFolder({ "config.yaml": `${CONFIG}      minAccuracy: 0.9\n`, "orders.csv": ORDERS });
  const extract = () => folder.run("extract orders.csv --config config.yaml");
  await extract();
  folder.write("orders.extracted.csv", folder.read("orders.extracted.csv").replace(",pump\r", ",motor\r"));

  expect((await extract()).stderr).toContain("values typed as a suggestion");
  expect(folder.read("orders.extracted.edited.csv")).toContain(",motor");
});

test("eval of the input says where the decisions are", async () => {
  const { sheet, handIn, command } = await extracted();
  await handIn(marked(await sheet("--audit 10")));

  expect((await command("eval")).stderr).toContain("corrections are in orders.extracted.csv");
});

test("free text that people code as classes has a drop-down, and a new class must be confirmed", async () => {
  const classes = { ankle: "FOOT (NOT TOE), LEFT", thumb: "UNKNOWN" };
  const coded = Array.from({ length: 30 }, (_, at) => {
    const [word, part] = Object.entries(classes)[at % 2];
    return { text: `hurt ${word} ${"x".repeat(at)}`, part };
  });
  const folder = userFolder({
    "config.yaml": JSON.stringify({
      llm: { provider: "none" },
      extraction: { textProperty: "text", properties: [{ property: "part", minAccuracy: 0.99 }] },
    }),
    "in.csv": csvOf([...coded, ...["a", "b", "c"].map((letter) => ({ text: `hurt thumb ${letter}`, part: "" }))]),
  });
  const review = (line) => folder.run(`review in.csv --config config.yaml ${line}`);
  const { sheet, handIn } = sheetsOf(folder, review);
  await folder.run("extract in.csv --config config.yaml --yes");
  await review("--audit 3 --export audit.xlsx");
  const [, options] = (await readXlsx(readFileSync(join(folder.cwd, "audit.xlsx")))).sheets;
  expect(options.rows.flat().sort()).toEqual(Object.values(classes).sort());

  const rows = (await sheet("--audit 3")).sort((a, b) => a.text.localeCompare(b.text));
  const refused = await handIn([{ ...rows[0], rightValue: "foot" }]);
  expect(JSON.stringify(refused.json)).toContain('Did you mean \\"FOOT (NOT TOE), LEFT');
  const typed = ["foot (not toe), left", "new: Knee", "unknown"];
  await handIn(rows.map((row, at) => ({ ...row, rightValue: typed[at] })));
  const parts = rowsIn(folder.read("in.extracted.csv")).map(({ part }) => part);
  expect(parts.slice(30)).toEqual([classes.ankle, "Knee", classes.thumb]);
});

test("a sheet that is read in several batches is applied whole, or not at all", async () => {
  const coded = Array.from({ length: 30 }, (_, at) => (at % 2 ? "pump" : "fan")).map((part, at) => ({
    text: `${part} broken ${"x".repeat(at)}`,
    part,
  }));
  const uncoded = Array.from({ length: ITEMS_PER_READ + 1 }, (_, at) => ({ text: `pump broken ${at}`, part: "" }));
  const folder = userFolder({
    "config.yaml":
      "llm: {provider: none}\nextraction: {textProperty: text, properties: [{property: part, minAccuracy: 0.99}]}",
    "in.csv": csvOf([...coded, ...uncoded]),
  });
  const review = (line) => folder.run(`review in.csv --config config.yaml ${line}`);
  const { sheet, handIn } = sheetsOf(folder, review);
  await folder.run("extract in.csv --config config.yaml");
  const rows = (await sheet()).map((row) => ({ ...row, correct: "yes" }));

  const refused = await handIn([...rows, { ...rows[0], correct: "no" }]);
  expect(JSON.stringify(refused.json)).toContain("line 5003: Line 2 decides it otherwise");
  folder.write("filled.csv", csvOf(rows));
  expect((await review("--import filled.csv")).stdout).toContain("Applied 5,001 decisions: 5,001 confirmed");
  const parts = rowsIn(folder.read("in.extracted.csv")).map(({ part }) => part);
  expect(parts.slice(coded.length)).toEqual(uncoded.map(() => "pump"));
});
