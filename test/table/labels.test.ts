import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import Database from "libsql";
import { describe, expect, it } from "vitest";
import { number, styled, text, workbook } from "./formats/workbooks.js";
import { csvFolder, EXTRACT } from "./support.js";

const NONE = { llm: { provider: "none" } };
const WORDS = ["alpha", "omega"];
/** 28 rows with the first or second of `cells`, and then an uncoded row of each kind. */
const rowsWith = (cells) =>
  Array.from({ length: 30 }, (_, at) => [`${WORDS[at % 2]} ${"x".repeat(at + 1)}`, ...(at < 28 ? cells[at % 2] : [])]);

describe("labels as other tools export them", () => {
  const allowedValues = ["Leak, external", "Wear", "Noise"];
  const lists = ['["Leak, external","Wear"]', '["Noise"]'];
  it.each([
    [["code"], [["Leak, external, Wear"], ["Noise"]], { type: "text[]", allowedValues }, lists],
    [["code"], [['{"choices":["Leak, external","Wear"]}'], ["Noise"]], { type: "text[]" }, lists],
    [
      ["code", "code"],
      [
        ["Leak, external", "Wear"],
        ["", "Noise"],
      ],
      { type: "text[]" },
      lists,
    ],
    [["code"], [['="007"'], ["'012"]], {}, ["007", "012"]],
    [["code"], [["110"], ["230"]], { type: "integer" }, ["110", "230"]],
  ])("are learned and scored from %j with %j", async (header, cells, property, expected) => {
    const csv = stringify([["text", ...header], ...rowsWith(cells)]);
    const user = csvFolder(csv, [{ property: "code", learnFrom: true, ...property }], NONE);
    expect((await user.run(EXTRACT)).json.warnings).toEqual([]);
    const sorted = (cell) => (cell.startsWith("[") ? JSON.stringify(JSON.parse(cell).sort()) : cell);
    expect(user.column("code").slice(28).map(sorted)).toEqual(expected);
    const scored = await user.run("eval in.csv --config c.yaml --json");
    expect([scored.code, scored.json.configs[0].properties]).toMatchObject([
      0,
      [{ missed: 0, found: expected[0].includes(",") ? 42 : 28 }],
    ]);
  });

  it("are no classes if they are amounts that the texts state", async () => {
    const rows = Array.from({ length: 30 }, (_, at) => [
      `changed ${2 + (at % 3)} bolts on p${at}`,
      at < 28 ? 2 + (at % 3) : "",
    ]);
    const user = csvFolder(
      stringify([["text", "n"], ...rows]),
      [{ property: "n", type: "integer", learnFrom: true }],
      NONE,
    );
    const { stdout, stderr } = await user.run(EXTRACT);
    expect(stdout + stderr).toContain("cannot be learned");
  });

  it("keep their formats in a workbook, whose output does not seem edited", async () => {
    const codes = [number(1.1, "0.0"), number(1.1, "0.00")];
    const rows = rowsWith(codes.map((code) => [code])).map(([words, code]) => [text(words), number(0.125, "0%"), code]);
    const user = csvFolder("", [{ property: "code", learnFrom: true }], NONE);
    user.write("in.xlsx", workbook({ a: [["text", "share", "code"].map(text), ...rows] }));
    for (const _run of [1, 2]) await user.run("extract in.xlsx --config c.yaml");
    await user.run("extract in.extracted.xlsx --config c.yaml --out in.extracted.csv");
    expect([user.column("code"), new Set(user.column("share")), user.copies()]).toEqual([
      rows.map((_, at) => ["1.1", "1.10"][at % 2]),
      new Set(["0.125"]),
      [],
    ]);
  });
});

it("asks nothing again about the texts of a workbook that 0.2 read without their formats", async () => {
  const user = csvFolder("text,item\npart=seal,1.1\npart=hose,7\npart=belt,12\npart=pipe,leak\n", ["part"], {
    extraction: { textProperty: ["text", "item"] },
  });
  await user.run(`${EXTRACT} --out out.csv`);
  const answers = new Database(join(user.cwd, "out.csv.db"));
  answers.exec("UPDATE notes SET value = json_remove(value, '$.notes.hasFormattedTexts')");
  answers.close();
  const rows = [
    [text("part=seal"), number(1.1, "0.00")],
    [text("part=hose"), number(7, "0000")],
    [text("part=belt"), number(12, '00"a"')],
    [text("part=pipe"), styled(text("leak"), '"F-"@')],
  ];
  user.write("in.xlsx", workbook({ a: [["text", "item"].map(text), ...rows] }));
  const { json } = await user.run("extract in.xlsx --config c.yaml --out out.csv --json");
  expect([json.asked, user.rows("out.csv").slice(1)]).toEqual([
    0,
    [
      ["part=seal", "1.10", "seal"],
      ["part=hose", "0007", "hose"],
      ["part=belt", "12a", "belt"],
      ["part=pipe", "F-leak", "pipe"],
    ],
  ]);
});
