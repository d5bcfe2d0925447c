import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { onFullDisk } from "../support/full-disk.js";
import { csvOf, openPage, rowsIn, sheetsOf } from "../support/reviewing.js";
import { userFolder } from "../support/user-folder.js";

const WRITTEN = "extraction:\n  textProperty: text\n  properties:\n    - property: part\n";
const HELD = `${WRITTEN}      minAccuracy: 0.9\n`;
/** People have coded rows 2 and 5 with the very value that the model gives for their text. */
const ORDERS = [
  "id,text,part",
  "1,one part=pump,",
  "2,one part=pump,pump",
  "3,one part=pump,",
  "4,two part=fan,",
  "5,two part=fan,fan",
  "6,three part=belt,",
].join("\n");
const VERDICTS = { pump: { kind: "correct", value: "motor" }, fan: { kind: "noValue" }, belt: { kind: "confirm" } };
const DECIDED = ["motor", "pump", "motor", "", "fan", "belt"];
const OUTPUTS = ["orders.extracted.csv", "orders.csv"];

async function extracted(out, config = HELD, orders = ORDERS) {
  const folder = userFolder({ "config.yaml": config, "orders.csv": orders });
  const command = (name, more = "", io = {}) =>
    folder.run(`${name} orders.csv --config config.yaml --out ${out} ${more}`.trim(), io);
  const extract = () => command("extract", "--yes");
  await extract();
  const open = (flags = "") => openPage((more, io) => command("review", `${flags} ${more}`.trim(), io));
  const column = (name = "part") => rowsIn(folder.read(out)).map((row) => row[name]);
  return { ...folder, extract, open, column, ...sheetsOf(folder, (line) => command("review", line)) };
}

async function decideAll(page) {
  for (const item of await page.items()) {
    expect(await page.decide(item, VERDICTS[item.suggestion.value])).toMatchObject({ status: "saved" });
  }
}

/** Leaves the files as they are while the page is open, which is how a kill leaves them. */
async function kill(page, { cwd, write }, out) {
  const files = [out, `${out}.db`].map((name) => [name, readFileSync(join(cwd, name))]);
  await page.stop();
  for (const [name, bytes] of files) write(name, bytes);
}

describe.each(OUTPUTS)("with the output %s", (out) => {
  test.each([
    ["held", HELD, ""],
    ["written", WRITTEN, "--audit 10"],
  ])("decisions about %s values change only the rows that nobody had coded", async (_, config, flags) => {
    const { extract, open, column } = await extracted(out, config);
    await extract();
    const page = await open(flags);
    await decideAll(page);
    await page.stop();
    expect(column()).toEqual(DECIDED);

    await extract();
    expect(column()).toEqual(DECIDED);
  });

  test("every decided row has the source person, also with no value", async () => {
    const { extract, open, column } = await extracted(out);
    const page = await open();
    await decideAll(page);
    await page.stop();
    await extract();

    expect(column("partSource")).toEqual(Array(6).fill("person"));
    expect(column("partSuggestion")).toEqual(Array(6).fill(""));
  });

  test.each([
    ["held", HELD, "", ["", "pump", "", "", "fan", ""]],
    ["written", WRITTEN, "--audit 10", ["pump", "pump", "pump", "fan", "fan", "belt"]],
  ])("decisions about %s values can be taken back after a restart", async (_, config, flags, values) => {
    const { extract, open, read, column } = await extracted(out, config);
    const before = read(out);
    const first = await open(flags);
    const items = await first.items();
    await decideAll(first);
    await first.stop();
    await extract();

    const second = await open(flags);
    expect(await second.post("progress", {})).toMatchObject({ decided: flags ? 3 : 4, left: 0 });
    for (const item of items) await second.decide(item, { kind: "takeBack", decision: item.id }, `${item.id}-back`);
    expect(await second.items()).toHaveLength(3);
    await second.stop();
    expect(column()).toEqual(values);
    expect(read(out)).toBe(before);
  });

  test("the decisions of a killed review are written by the next, though it decides nothing", async () => {
    const folder = await extracted(out);
    const page = await folder.open();
    await decideAll(page);
    await kill(page, folder, out);
    expect(folder.column()).not.toEqual(DECIDED);

    await (await folder.open()).stop();
    expect(folder.column()).toEqual(DECIDED);
  });

  test("export has the decisions that the output still lacks, and leaves the output alone", async () => {
    const folder = await extracted(out);
    const page = await folder.open();
    await decideAll(page);
    const before = folder.read(out);
    await folder.run(`export ${out} --config config.yaml --out all.csv`);

    const rows = rowsIn(folder.read("all.csv"));
    expect(rows.map(({ part, partSource }) => [part, partSource])).toEqual(DECIDED.map((part) => [part, "person"]));
    expect(folder.read(out)).toBe(before);
    await page.stop();
  });

  test("extract, report and eval of the output have the decisions of a killed review", async () => {
    const folder = await extracted(out);
    const page = await folder.open();
    await decideAll(page);
    await kill(page, folder, out);
    const read = (command, more) => folder.run(`${command} ${out} --config config.yaml ${more}`);

    await read("extract", "--out next.csv");
    expect(rowsIn(folder.read("next.csv")).map(({ part }) => part)).toEqual(DECIDED);
    expect(folder.model.asked).toEqual([]);
    await read("report", "--out report.html");
    expect(folder.read("report.html")).toContain("motor");
    const { json } = await read("eval", "--json");
    expect(json.records.flatMap(({ labels }) => labels.part)).toEqual(expect.arrayContaining(["motor", "belt"]));
  });

  test("an import that could not write the output says so, and writes it when it is repeated", async () => {
    const { sheet, handIn, column } = await extracted(out);
    const marks = { pump: { rightValue: "motor" }, fan: { correct: "no" }, belt: { correct: "yes" } };
    const rows = (await sheet()).map((row) => ({ ...row, ...marks[row.value] }));
    const failed = await onFullDisk(() => handIn(rows));
    expect([failed.code, failed.stdout + failed.stderr]).toEqual([1, expect.stringContaining("decisions are saved")]);

    expect((await handIn(rows)).json).toMatchObject({ alreadyApplied: 3 });
    expect(column()).toEqual(DECIDED);
  });

  test.each([
    ["text", { text: "reworded" }, ""],
    ["value", { part: "chain" }, "chain"],
  ])("a decision about a row whose %s is edited while it is shown is not applied", async (_, edit, part) => {
    const { open, read, write, column } = await extracted(out);
    const page = await open();
    const items = await page.items();
    const itemOf = (value) => items.find(({ suggestion }) => suggestion.value === value);
    write(
      "orders.csv",
      csvOf(rowsIn(read("orders.csv")).map((row) => ("16".includes(row.id) ? { ...row, ...edit } : row))),
    );

    expect(await page.decide(itemOf("belt"), VERDICTS.belt)).toMatchObject({ status: "stale" });
    expect(await page.decide(itemOf("pump"), VERDICTS.pump)).toMatchObject({
      status: "stale",
      message: expect.stringContaining("1 of these rows changed"),
    });
    await page.stop();
    expect(column()).toEqual([part, "pump", "motor", "", "fan", part]);
  });
});

test("in place, rows that only their order tells apart keep who filled them", async () => {
  const orders = "text,part\none part=pump,pump\none part=pump,\none part=pump,pump\n";
  const { extract, open, column } = await extracted("orders.csv", WRITTEN, orders);
  await extract();
  const page = await open("--audit 10");
  await decideAll(page);
  await page.stop();

  expect(column()).toEqual(["pump", "motor", "pump"]);
});

test("a decision that waited in the browser is taken whatever --property the next review has", async () => {
  const config = `${HELD}    - property: site\n      minAccuracy: 0.9\n`;
  const { open, column } = await extracted("out.csv", config, "text\npart=pump site=north\n");
  const first = await open("--property part");
  const [item] = await first.items();
  await first.stop();

  const second = await open("--property site");
  expect(await second.decide(item, { kind: "confirm" })).toMatchObject({ status: "saved" });
  await second.stop();
  expect(column()).toEqual(["pump"]);
});
