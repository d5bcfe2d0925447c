import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readXlsx, writeXlsx } from "hucre";
import { expect, test } from "vitest";
import { MODES } from "../support/coded.js";
import { text } from "../support/data-model.js";
import { heldWorld, reviewerOf } from "../support/reviewing.js";
import { World } from "../support/world.js";

const another = (mode) => MODES.find((other) => other !== mode);

async function exported(options) {
  const { world, records } = await heldWorld(options);
  const anna = reviewerOf(world);
  const modeOf = ({ id }) => world.get(id.split(":")[1]).mode;
  return { world, records, ...anna, rows: await anna.sheet(), modeOf };
}

test("yes confirms, a right value corrects, no empties, and the rest stays in the queue", async () => {
  const { rows, handIn, sheet, modeOf } = await exported({ count: 4 });
  const marks = [{ correct: "yes" }, { correct: "no", rightValue: another(rows[1].value) }, { correct: "no" }, {}];
  const filled = rows.map((row, index) => ({ ...row, ...marks[index] }));

  expect((await handIn(filled)).json).toMatchObject({
    confirmed: 1,
    corrected: 1,
    noValue: 1,
    undecided: 1,
    notApplied: [],
  });
  expect(rows.map(modeOf)).toEqual([rows[0].value, another(rows[1].value), undefined, undefined]);
  expect(await sheet()).toEqual([rows[3]]);
  expect((await handIn(filled)).json).toMatchObject({ confirmed: 0, corrected: 0, alreadyApplied: 3, notApplied: [] });
  expect((await handIn([{ ...rows[0], correct: "no" }])).json.notApplied).toMatchObject([
    { line: 2, message: expect.stringContaining("anna") },
  ]);
});

test("it may come back sorted, filtered, widened and in another locale, with its ids mangled", async () => {
  const { rows, handIn, modeOf } = await exported();
  const words = ["WAHR", "ja", "x", "TRUE", " Oui "];
  const filled = rows
    .slice(0, 5)
    .map((row, index) => ({ remark: "seen", ...row, id: "1,23E+11", correct: words[index] }));

  expect((await handIn(filled.reverse(), { delimiter: ";" })).json).toMatchObject({ confirmed: 5 });
  expect(rows.map(modeOf)).toEqual([...rows.slice(0, 5).map(({ value }) => value), undefined]);
});

test("every bad row is named by its line, and none is applied", async () => {
  const { world, records, rows, handIn } = await exported({ count: 8 });
  const { code, stdout, stderr } = await handIn([
    { ...rows[0], correct: "yes" },
    { ...rows[1], correct: "maybe" },
    { ...rows[2], rightValue: "rust" },
    { ...rows[3], correct: "yes", rightValue: another(rows[3].value) },
    { ...rows[4], value: another(rows[4].value) },
    { ...rows[5], correct: "yes", key: rows[6].key },
    { ...rows[7], correct: "yes", key: "" },
    { ...rows[0], correct: "no" },
    { ...rows[6], correct: "no", rightValue: "#N/A" },
  ]);

  expect(code).toBe(1);
  expect([...(stdout + stderr).matchAll(/line (\d+):/g)].map(([, line]) => Number(line)).slice(0, 8)).toEqual([
    3, 4, 5, 6, 7, 8, 9, 10,
  ]);
  expect(world.written(records)).toEqual([]);
});

test("a record that changed since the export is listed, and the others are applied", async () => {
  const { world, records, rows, handIn } = await exported({ count: 3 });
  world.put({ "wo-0": { description: "reworded" }, "wo-1": { mode: "by hand" } });
  const { json } = await handIn(rows.map((row) => ({ ...row, correct: "yes" })));

  expect(json.notApplied.map(({ id }) => id).sort()).toEqual(["plant:wo-0", "plant:wo-1"]);
  expect(records.map(({ id }) => world.get(id).mode)).toEqual([undefined, "by hand", records[2].mode]);
});

test("a correction holds where a call has released the value since the export", async () => {
  const { world, rows, handIn, modeOf } = await exported({ count: 1 });
  world.learn({});
  await world.later().call();
  await handIn([{ ...rows[0], rightValue: another(rows[0].value) }]);

  expect(modeOf(rows[0])).toBe(another(rows[0].value));
});

test("an audit shows no confidence, is the same until it is finished, and then draws anew", async () => {
  const { sheet, handIn } = await exported({ count: 30 });
  const first = await sheet("--audit 10");
  await handIn(first.slice(0, 4).map((row) => ({ ...row, correct: "yes" })));
  expect(await sheet("--audit 10")).toEqual(first.slice(4));

  await handIn(first.map((row) => ({ ...row, correct: "yes" })));
  const second = await sheet("--audit 10");
  expect(new Set([...first, ...second].map(({ id }) => id)).size).toBe(20);
  expect(second.map(({ confidence }) => confidence)).toEqual(Array(10).fill(""));
});

test("numbers with a decimal comma, dates and lists are read by their types", async () => {
  const typed = (type, list) => ({ type: { type, list } });
  const properties = { bar: typed("float64"), day: typed("date"), parts: typed("text", true) };
  const extraction = { properties: Object.keys(properties).map((property) => ({ property })) };
  const world = new World({ properties, config: { extraction } });
  world.put({ one: "bar=1.5 day=2024-01-02 parts=pump,seal" });
  await world.later().call();
  const { sheet, handIn } = reviewerOf(world);
  const right = { bar: "2,5", day: "31.01.2024", parts: "pump; hose" };
  await handIn(
    (await sheet("--audit 3")).map((row) => ({ ...row, rightValue: right[row.property] })),
    { delimiter: ";" },
  );

  expect(world.get("one")).toMatchObject({ bar: 2.5, day: "2024-01-31", parts: ["pump", "hose"] });
});

test("a sheet is written and read in the config's conventions, whatever its other cells have", async () => {
  const bar = { type: { type: "float64", unit: { externalId: "pressure:bar" } } };
  const properties = { bar, ratio: { type: { type: "float64" } }, time: { type: { type: "timestamp" } } };
  const conventions = { decimalSeparator: ",", timeZone: "Europe/Oslo" };
  const extraction = { ...conventions, properties: Object.keys(properties).map((property) => ({ property })) };
  const world = new World({ properties, config: { extraction } });
  world.put({ one: "ratio=0.5 time=2024-06-01T14:30 bar=2.5" });
  await world.later().call();
  const { sheet, handIn } = reviewerOf(world);
  const rows = await sheet("--audit 3");
  const filled = (...cells) => rows.map((row, at) => ({ ...row, rightValue: cells[at] }));
  expect(rows.map(({ value }) => value)).toEqual(["2,5 bar", "0,5", "2024-06-01 14:30"]);

  for (const cells of [["2.125 bar"], ["2,125", "0.25"]]) {
    expect((await handIn(filled(...cells))).stdout).toContain("can mean");
  }
  expect((await handIn(filled("n/a"))).stdout).toContain("write no under correct");
  await handIn(filled("2,125 bar", "0,25", "2024-06-01 15:30"));
  expect(world.get("one")).toMatchObject({ bar: 2.125, ratio: 0.25 });
  expect(Date.parse(world.get("one").time)).toBe(Date.UTC(2024, 5, 1, 13, 30));
});

test("a workbook has drop-downs for a long list, keeps text as text, and comes back", async () => {
  const allowedValues = Array.from({ length: 300 }, (_, index) => `code-${index}`);
  const world = new World({
    properties: { code: text },
    config: { extraction: { properties: [{ property: "code", allowedValues }] } },
  });
  world.put({ one: "=1+1 code=code-7" });
  await world.later().call();
  const { run, cwd, write, sheet, read } = reviewerOf(world);
  await run("review --audit 1 --export audit.xlsx");
  const [review, options] = (await readXlsx(readFileSync(join(cwd, "audit.xlsx")))).sheets;

  expect(review.freezePane).toMatchObject({ rows: 1 });
  expect(review.dataValidations).toContainEqual(
    expect.objectContaining({ range: "G2:G2", formula1: "Options!$A$1:$A$300" }),
  );
  expect(options.rows.flat()).toEqual(allowedValues);
  expect(review.rows[1][2]).toBe("=1+1 code=code-7");
  await sheet("--audit 1");
  expect(read("sheet.csv")).toContain("'=1+1");

  write(
    "back.xlsx",
    await writeXlsx({ sheets: [{ name: "Review", rows: [review.rows[0], review.rows[1].with(6, "CODE-299")] }] }),
  );
  await run("review --import back.xlsx");
  expect(world.get("one").code).toBe("code-299");
});

test("a sheet that is there is not replaced unasked", async () => {
  const { run, write, read } = await exported({ count: 1 });
  write("sheet.csv", "a day's work");

  expect((await run("review --export sheet.csv")).code).toBe(1);
  expect(read("sheet.csv")).toBe("a day's work");
});

test("a sheet of another pipeline is refused", async () => {
  const { rows } = await exported();
  const other = new World();
  other.putMany(2);
  await other.call();
  const { code, stdout } = await reviewerOf(other).handIn(rows.map((row) => ({ ...row, correct: "yes" })));

  expect([code, stdout]).toEqual([1, expect.stringContaining("that it was exported from")]);
});

test("an audit that comes back filtered is said to be unfinished", async () => {
  const { sheet, handIn } = await exported();
  const rows = (await sheet("--audit 10")).map((row) => ({ ...row, correct: "yes" }));

  expect((await handIn(rows.slice(0, 4))).json.auditLeft).toBe(2);
  expect((await handIn(rows)).json.auditLeft).toBe(0);
});

test("a dash as the right value is refused, with the way to say that there is none", async () => {
  const { rows, handIn } = await exported();

  expect((await handIn([{ ...rows[0], rightValue: "-" }])).stdout).toContain("write no under correct");
});
