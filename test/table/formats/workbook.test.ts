import { strToU8, unzipSync, zipSync } from "fflate";
import { describe, expect, it } from "vitest";
import { readCellAt, typedCell } from "../../../src/table/formats/cells.js";
import { FormattedValue } from "../../../src/table/formats/row.js";
import { read, written } from "./support.js";
import { number, styled, text, workbook } from "./workbooks.js";

const HEADER = [text("id"), text("longText")];
const sheet = (...cells) => [HEADER, [number(1), ...cells]];
const cellsOf = ({ rows }) => rows.map(({ cells }) => cells);

/** The workbook with its sheets, strings and styles rewritten. */
function edited(bytes, edit) {
  const parts = Object.entries(unzipSync(bytes)).map(([name, part]) => [
    name,
    /^xl\/[^_]/.test(name) ? strToU8(edit(Buffer.from(part).toString())) : part,
  ]);
  return zipSync(Object.fromEntries(parts.reverse()));
}

async function readWarned(bytes, options = {}) {
  const warnings = [];
  return { ...(await read(bytes, { ...options, warn: (message) => warnings.push(message) }, "f.xlsx")), warnings };
}

describe("a workbook", () => {
  it("has each cell in its column, below a title", async () => {
    const strings = [
      "<t>Seal &amp; gasket</t>",
      '<r><t xml:space="preserve">Belt </t></r><r><rPr><b/></rPr><t>worn</t></r>',
    ];
    const rows = [
      [text("Orders for March")],
      [],
      [text("id"), text("Plant"), text("Long Text"), text("Created")],
      [number(4000101), text("Kjøler"), 't="s"><v>0</v>', number(45720, "date")],
      [number(4000102), null, 't="s"><v>1</v>', number(45721, "date")],
    ];
    const table = await read(workbook({ Orders: rows }, { strings }));
    expect(table).toMatchObject({ headerLine: 3, columns: ["id", "Plant", "Long Text", "Created"] });
    expect(cellsOf(table)).toEqual([
      ["4000101", "Kjøler", "Seal & gasket", "2025-03-04"],
      ["4000102", "", "Belt worn", "2025-03-05"],
    ]);
  });

  it.each([
    [number(45720.4375, "date"), "2025-03-04 10:30:00"],
    [number(0.4375, "time"), "10:30"],
    [number(1.520833333333, "duration"), "36:30:00"],
    [number(123, "000000"), "000123"],
    [number("1.234567890123E+14"), "123456789012300"],
    [number(0.1 + 0.2), "0.3"],
    [number(1.1, "twoDecimals"), "1.10"],
    [number(10203, "00\\.00\\.00"), "01.02.03"],
    [number(7, '"WO-"0000'), "WO-0007"],
    [number(1234, "00\\/00"), "12/34"],
    [number(2, '[=1]"Leak";[=2]"Wear";General'), "Wear"],
    [number(1.5, "[h]:mm"), "36:00"],
    [number(45720.4375, "time"), "2025-03-04 10:30:00"],
    [number(45720, "chineseDate"), "2025-03-04"],
    [number(20250304, "date"), "20250304"],
    [number(45720, "date").replace(/><v>.*/, ' t="d"><v>2025-03-04T10:30:00</v>'), "2025-03-04 10:30:00"],
    [number(1.2345, "twoDecimals"), "1.2345"],
    [number(0.125, "0%"), "0.125"],
    [number(1234.5, "#,##0.00"), "1234.5"],
    [number(12.5, '"kr "0.00'), "12.5"],
    [number(2.5, '0.0 "h"'), "2.5"],
    [number(-5, "0.00;(0.00)"), "-5"],
    [number(3, "0 h"), "3"],
    [number(12, '00"a"'), "12a"],
    [number(12, '0"h"'), "12"],
    [number(12, '00" h"'), "12"],
    [number(7, '"F-"@'), "F-7"],
    [styled(text("007"), '"F-"@'), "F-007"],
    [styled('t="str"><f>A1</f><v>leak</v>', '0;0;0;@"!"'), "leak!"],
    [styled(text(""), '"F-"@'), ""],
    [styled(text(" leak"), "_(0_);_(0_);_(0_);_(@_)"), " leak"],
    [text("007"), "007"],
    [text("'=a_x000D_\nb"), "'=a\nb"],
    ['t="b"><v>1</v>', "true"],
    ["><f>A2*2</f><v>2</v>", "2"],
    ['t="str"><f>"a"&amp;"b"</f><v>ab</v>', "ab"],
  ])("reads %j as %j", async (cell, expected) => {
    expect(cellsOf(await read(workbook({ a: sheet(cell) })))).toEqual([["1", expected]]);
  });

  it.each([
    't="s">',
    't="s"><v></v>',
    't="s"><v/>',
    't="s"><v> </v>',
    't="s"><v>-1</v>',
    't="s"><v>1</v>',
    't="b">',
    't="inlineStr">',
    number("", "0000"),
    number(0, "0;-0;;@"),
  ])("reads %j as blank", async (cell) => {
    const bytes = workbook({ a: sheet(cell) }, { strings: ["<t>first</t>", ""] });
    for (const each of [bytes, edited(bytes, (xml) => xml.replace(/<(c|si)\b([^<>]*)><\/\1>/g, "<$1$2/>"))]) {
      expect((await read(each)).rows[0].cells[1] ?? "").toBe("");
    }
  });

  it("shows a shared text in each cell's own format, also when it is written back", async () => {
    const shared = 't="s"><v>0</v>';
    const rows = [HEADER, [styled(shared, '"F-"@'), shared]];
    const [row] = (await read(workbook({ a: rows }, { strings: ["<r><t>le</t></r><r><t>ak</t></r>"] }))).rows;
    expect(row.cells).toEqual(["F-leak", "leak"]);
    const bytes = await written([["id"], [new FormattedValue(row.typed[0], row.formats[0])]], ",", "f.xlsx");
    expect(cellsOf(await read(bytes))).toEqual([["F-leak"]]);
  });

  const COUNT = 4000;
  const long = workbook(
    {
      a: [
        HEADER,
        ...Array.from({ length: COUNT }, (_, at) => [
          number(at, at < 208 ? "general" : "00000"),
          `t="s"><v>${COUNT - at}</v>`,
        ]),
      ],
    },
    { strings: Array.from({ length: COUNT + 1 }, (_, at) => `<t>漏 ${at}</t><rPh><t>モ</t></rPh>`) },
  );
  it.each(
    Object.entries({
      "as Excel writes it": (xml) => xml,
      "with a prefix on each tag": (xml) => xml.replace(/<(\/?)(?=\w)/g, "<$1x:").replace("xmlns=", "xmlns:x="),
      "with no addresses": (xml) => xml.replace(/ r="\w+"/g, ""),
      "indented, with single quotes": (xml) => xml.replace(/<(row|c|v|si|\/c)\b/g, "\n  $&").replaceAll('"', "'"),
    }),
  )("has each row's own text and format, %s", async (_name, edit) => {
    const { rows } = await read(edited(long, edit));
    const expected = (at) => [at + 2, String(at).padStart(at < 208 ? 0 : 5, "0"), `漏 ${COUNT - at}`];
    expect(rows.map(({ line, cells }) => [line, ...cells])).toEqual(
      Array.from({ length: COUNT }, (_, at) => expected(at)),
    );
  });

  it.each([
    [/web page/, "<html><body><table>\n<tr><td>id</td><td>longText</td></tr>\n</table></body></html>"],
    [/web page/, '\n<TABLE border="1">\n<tr><td>\nlongText\n</td></tr></TABLE>'],
    [/2003 XML/, '<?xml version="1.0"?>\n<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"></Workbook>'],
    [/web archive/, "MIME-Version: 1.0\nContent-Type: multipart/related\n"],
  ])("that is only named so is refused as %s", async (kind, content) => {
    await expect(read(content, {}, "f.xls")).rejects.toThrow(new RegExp(`${kind.source}.*save it as`));
  });

  it("is read with Windows paths in its zip, and a comment before each part's root", async () => {
    const commented = edited(workbook({ a: sheet(text("leak")) }), (xml) => `<!-- by <tool> -->${xml}`);
    const parts = Object.entries(unzipSync(commented)).map(([path, part]) => [path.replaceAll("/", "\\"), part]);
    expect(cellsOf(await read(zipSync(Object.fromEntries(parts))))).toEqual([["1", "leak"]]);
  });

  it("counts days from 1904 where it says so", async () => {
    const table = await read(workbook({ a: sheet(number(44258, "date")) }, { is1904: true }));
    expect(cellsOf(table)).toEqual([["1", "2025-03-04"]]);
  });

  it("keeps a number's decimal point under any decimalSeparator", async () => {
    const { rows } = await read(workbook({ a: sheet(number(1.234)) }));
    expect(readCellAt(rows[0], 1, { type: "float64" }, { decimalSeparator: "," })).toEqual({ value: 1.234 });
  });

  it.each([
    ['t="e"><f>1/0</f><v>#DIV/0!</v>', /line 2: #DIV\/0! in column "longText"/],
    ["><f>A2*2</f>", /no stored result/],
  ])("reads %j as blank, with a warning", async (cell, warning) => {
    const { rows, warnings } = await readWarned(workbook({ a: sheet(cell) }));
    expect([rows[0].cells[1] ?? "", warnings]).toEqual(["", [expect.stringMatching(warning)]]);
  });

  it("gives a merged cell to each of its rows, and a code its zeros, however far down", async () => {
    const rows = Array.from({ length: 300 }, (_, index) => [
      number(index, "000000"),
      index < 299 ? text("North") : null,
    ]);
    const table = await read(workbook({ a: [HEADER, ...rows] }, { merged: "B300:B301" }));
    expect(table.rows.at(-1).cells).toEqual(["000299", "North"]);
  });

  it("is not as wide as a stray cell in the last column", async () => {
    const header = Object.assign([...HEADER], { 16383: text("x") });
    const rows = Array.from({ length: 2000 }, (_, index) => [number(index), text("leak")]);
    const table = await read(workbook({ a: [header, ...rows] }));
    expect(table).toMatchObject({ columns: ["id", "longText", "x"], rows: { length: 2000 } });
  });

  describe("with several sheets", () => {
    const sheets = {
      Empty: [],
      Cover: [[text("Report")]],
      Old: sheet(text("old")),
      A: sheet(text("a")),
      B: sheet(text("b")),
    };
    const bytes = workbook(sheets, { hidden: "Old" });

    it("reads the first that is shown and has the columns, and names its rivals", async () => {
      const table = await readWarned(bytes);
      expect([cellsOf(table), table.warnings]).toEqual([
        [["1", "a"]],
        [expect.stringMatching(/"A", not "B".*--sheet/)],
      ]);
    });

    it.each([
      ["b", "b"],
      ["5", "b"],
      ["Old", "old"],
    ])("reads --sheet %s", async (sheet, expected) => {
      expect(await readWarned(bytes, { sheet })).toMatchObject({ rows: [{ cells: ["1", expected] }], warnings: [] });
    });

    it("passes over a tab that is only a chart", async () => {
      const { "xl/worksheets/sheet1.xml": chart, ...parts } = unzipSync(bytes);
      const links = Buffer.from(parts["xl/_rels/workbook.xml.rels"]).toString();
      parts["xl/_rels/workbook.xml.rels"] = strToU8(
        links.replace('worksheet" Target="work', 'chartsheet" Target="chart'),
      );
      expect(cellsOf(await read(zipSync({ ...parts, "xl/chartsheets/sheet1.xml": chart })))).toEqual([["1", "a"]]);
    });

    it("lists them if the one named is not there", async () => {
      await expect(read(bytes, { sheet: "C" })).rejects.toThrow(/no sheet "C".*Cover, Old, A, B/);
    });
  });

  const whole = workbook({ a: sheet(text("leak")) });
  const repacked = (parts) => zipSync({ ...unzipSync(whole), ...parts });
  it.each([
    [/\.xls\), or an encrypted one/, () => Buffer.from("d0cf11e0a1b11ae1", "hex")],
    [/OpenDocument/, () => zipSync({ mimetype: strToU8("application/vnd.oasis.opendocument.spreadsheet") })],
    [/zip file/, () => zipSync({ "a.csv": strToU8("id") })],
    [/damaged/, () => whole.subarray(0, 500)],
    [/damaged/, () => repacked({ "xl/worksheets/sheet1.xml": strToU8('<worksheet><sheetData><row r="1"><c') })],
    [/damaged/, () => workbook({ a: sheet('t="s"><v>5</v>') })],
    [/unpacks to 3\d MB/, () => repacked({ "xl/sharedStrings.xml": new Uint8Array(30e6) })],
  ])("is refused with %s", async (message, bytes) => {
    await expect(read(bytes(), {}, "f.xlsx")).rejects.toThrow(new RegExp(`^f.xlsx: .*${message.source}`));
  });
});

describe("a written workbook", () => {
  it("keeps types, and makes no formula of a text", async () => {
    const cells = [
      "=1+1",
      "007",
      " a\n_x0041_\x01<",
      2.5,
      true,
      typedCell("2025-03-04", { type: "date" }),
      new Date(1.7e12),
    ];
    const bytes = await written([["id", ...cells.slice(1).map((_, index) => `c${index}`)], cells], ",", "f.xlsx");
    expect((await read(bytes)).rows[0].typed).toEqual(cells);
    expect(Buffer.from(unzipSync(bytes)["xl/worksheets/sheet1.xml"]).toString()).not.toContain("<f>");
  });

  it("gives each number and date its own format, however far down", async () => {
    const last = [new FormattedValue(7, "0000"), new FormattedValue(1.1, "0.00"), new Date(1.7e12), 5];
    const rows = [["id", "a", "b", "c"], ...Array(300).fill([1, 1.1, 2, new Date(1.7e12)]), last];
    const { cells, typed } = (await read(await written(rows, ",", "f.xlsx"))).rows.at(-1);
    expect([cells, typed]).toEqual([
      ["0007", "1.10", "2023-11-14 22:13:20", "5"],
      [7, 1.1, new Date(1.7e12), 5],
    ]);
  });

  it("has every row of a long table", async () => {
    const rows = Array.from({ length: 450 }, (_, index) => [String(index)]);
    expect(cellsOf(await read(await written([["id"], ...rows], ",", "f.xlsx")))).toEqual(rows);
  });

  it.each([1, 300])("refuses a cell that Excel would call damaged, in row %i", async (count) => {
    const rows = [...Array(count).fill(["a"]), ["x".repeat(40_000)]];
    await expect(written(rows, ",", "f.xlsx")).rejects.toThrow(new RegExp(`line ${count + 1}: .*32,767.*csv`));
  });
});
