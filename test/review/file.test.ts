import { expect, test } from "vitest";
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
