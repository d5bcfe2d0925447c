import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { readCell } from "../../../src/table/formats/cells.js";
import { findColumn } from "../../../src/table/formats/columns.js";
import { isSummaryRow } from "../../../src/table/formats/summary.js";
import { read, written } from "./support.js";

const CLEAN = 'id,longText\n1,"Öl – 90 °C, 6"" pipe;\nleak"\n2,ok\n';
const delimited = (mark) => CLEAN.replace(/^(id|1|2),/gm, `$1${mark}`);

describe("a table", () => {
  it.each(
    Object.entries({
      "a byte-order mark": `\uFEFF${CLEAN}`,
      "Windows-1252": iconv.encode(CLEAN, "windows-1252"),
      "UTF-16 with a mark": iconv.encode(delimited("\t"), "utf-16le", { addBOM: true }),
      "UTF-16 without one": iconv.encode(CLEAN, "utf-16le"),
      "big-endian UTF-16": iconv.encode(CLEAN, "utf-16be"),
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      semicolons: delimited(";"),
      "a sep= line": `sep=~\n${delimited("~")}`,
      "blank rows": `\n,\n${CLEAN.replace("2,ok", " , \n\n2,ok")},\n`,
      "a title": `Orders, all of them, for March\nId:,7\n\n${delimited(";")}`,
      "headers in another case": CLEAN.replace("id,longText", " ID ,Long Text"),
      "a space before a quote": CLEAN.replace('1,"', '1, "'),
      "trailing delimiters": CLEAN.replace("Text\n", "Text,,\n").replace("ok", "ok,,,"),
      "a code fence": ["```csv\n", CLEAN, "```\n"].join(""),
      "a repeated header": CLEAN.replace("2,ok", "id,longText\n2,ok"),
    }),
  )("reads the same with %s", async (_name, content) => {
    const table = await read(content);
    expect([findColumn(table, "id"), findColumn(table, "longText")]).toEqual([0, 1]);
    expect(table.rows.map(({ cells }) => cells)).toEqual([
      ["1", 'Öl – 90 °C, 6" pipe;\nleak'],
      ["2", "ok"],
    ]);
  });

  it.each([
    "Þýðing á blöðru: æði lúið",
    "Öljyä jää päälle, määrä ––––––––––",
    "«\xa0Été\xa0» réparação",
    "Øl på bånd",
    "Må byttes nå",
    "Fuite à côté",
    "Válvula dañada",
    "5 m³/h ±2 µm",
    "Flow 40 m³/h too low",
    "Non è partito",
    "Öl",
    "Cost £40, see the operator’s note",
  ])("reads %s as Windows-1252", async (text) =>
    expect((await read(iconv.encode(`longText\n${text}\n`, "windows-1252"))).rows[0].cells).toEqual([text]),
  );

  it.each([
    ["Течь масла из насоса", "windows-1251"],
    ["ポンプから油が漏れている", "shiftjis"],
    ["ポンプから油が漏れている", "euc-jp"],
    ["过热", "gbk"],
    ["水泵漏油，已更换密封", "gbk"],
    ["軸承過熱", "big5"],
    ["베어링 과열", "euc-kr"],
    ["wymiana łożyska", "windows-1250"],
    ["Čerpadlo netěsní", "windows-1250"],
    ["Pompa yağ sızdırıyor", "windows-1254"],
    ["Διαρροή λαδιού στην αντλία", "windows-1253"],
    ["דליפת שמן במשאבה", "windows-1255"],
    ["تسرب زيت من المضخة", "windows-1256"],
    ["ปั๊มน้ำมันรั่ว", "windows-874"],
  ])("detects %s in %s, alone or after many English rows", async (text, encoding) => {
    for (const english of [0, 9000]) {
      const content = `id,longText\n${"1,Pump is leaking oil at the shaft\n".repeat(english)}2,${text}\n`;
      expect((await read(iconv.encode(content, encoding))).rows.at(-1).cells).toEqual(["2", text]);
    }
  });

  it.each([
    ["Kjøler tett", "utf-8", "windows-1252"],
    ["Kjøler tett", "windows-1252", "utf-8"],
    ["轴承过热", "utf-8", "gbk"],
    ["水泵漏油已更换密封", "gbk", "utf-8"],
  ])("refuses %s in %s with one row in %s, naming its line", async (text, usual, odd) => {
    const rows = (count, encoding) => iconv.encode(`1,${text}\r\n`.repeat(count), encoding);
    const content = Buffer.concat([Buffer.from("id,longText\r\n"), rows(150, usual), rows(1, odd), rows(50, usual)]);
    await expect(read(content)).rejects.toThrow(/^f.csv, line 152: The file mixes encodings/);
  });

  it("reads UTF-8 that its source had garbled as it is", async () => {
    expect((await read("id,longText\n1,KjÃ¸ler \uFFFD\n")).rows[0].cells).toEqual(["1", "KjÃ¸ler \uFFFD"]);
  });

  it("detects a few Russian rows among many English ones", async () => {
    const part = `${"1,Pump is leaking oil at the shaft\n".repeat(30)}2,Протечка сальника\n`;
    const { rows } = await read(iconv.encode(`id,longText\n${part.repeat(3)}`, "windows-1251"));
    expect(rows.at(-1).cells).toEqual(["2", "Протечка сальника"]);
  });

  it.each([1, 2, 3])("detects UTF-8 wherever in a letter the sample ends (%i)", async (shift) => {
    const filler = `2,${"x".repeat(1000)}\n`.repeat(1040);
    const { rows } = await read(`id,longText\n1,ø${"x".repeat(shift)}\n${filler}3,${"漏".repeat(3000)}\n`);
    expect(rows.at(-1).cells).toEqual(["3", "漏".repeat(3000)]);
  });

  it.each(["utf-8", "windows-1252"])("detects %s whose first accent comes late", async (encoding) => {
    const { rows } = await read(iconv.encode(`id,longText\n${"1,leak\n".repeat(60_000)}2,Kjøler tett\n`, encoding));
    expect(rows.at(-1).cells).toEqual(["2", "Kjøler tett"]);
  });

  it.each([
    ["Wyciek oleju, łożysko zużyte", "windows-1250"],
    ["水泵漏油，已更换密封", "gbk"],
  ])("reads %s when told that it is %s", async (text, encoding) => {
    const { rows } = await read(iconv.encode(`id;longText\n1;${text}\n`, encoding), { encoding });
    expect(rows[0].cells).toEqual(["1", text]);
  });

  it("reads a long file alike wherever its pieces end", async () => {
    const text = (index) => `Öl ${"x".repeat(index % 7)},\n\n6" pipe`;
    const body = Array.from({ length: 40_000 }, (_, index) => `${index}, "${text(index).replace('"', '""')}"\n`);
    const { rows } = await read(`id,longText\n${body.join("")}`.replaceAll("\n", "\r\n"));
    expect(rows).toHaveLength(body.length);
    expect(rows.filter(({ line, cells }, index) => line !== 2 + 3 * index || cells[1] !== text(index))).toEqual([]);
  });

  it.each(["#DIV/0!", "#WERT!", "#¿NOMBRE?", "#ДЕЛ/0!", "#N/A", "#NV", "#I/T", "#VÄRDEFEL!", "Err:502"])(
    "reads %s as blank, with one warning, in a column that is used",
    async (error) => {
      const warnings = [];
      const content = `id,longText,other\n1,${error},${error}\n2,${error},x\n3,#12 leaks!,x\n`;
      const { rows } = await read(content, { warn: (message) => warnings.push(message) });
      expect(rows.map(({ cells }) => cells.slice(1))).toEqual([
        ["", error],
        ["", "x"],
        ["#12 leaks!", "x"],
      ]);
      expect(warnings).toEqual([expect.stringContaining(`f.csv, line 2: ${error} in column "longText"`)]);
    },
  );

  it("leaves out the empty columns before a stray header cell", async () => {
    const gap = ",".repeat(16_382);
    const { columns, rows } = await read(`id,longText${gap}x\n1,a\n2,b${gap}y\n`);
    expect([columns, ...rows.map(({ cells }) => cells)]).toEqual([
      ["id", "longText", "x"],
      ["1", "a"],
      ["2", "b", "y"],
    ]);
    await expect(read(`id,longText${gap},x\n1,a\n`)).rejects.toThrow("16,384 columns");
  });

  it("keeps stray quotes, and the bare commas of a single column", async () => {
    const { rows } = await read('longText\n6" pipe, bent\n"A" frame\n');
    expect(rows.map(({ cells }) => cells)).toEqual([['6" pipe, bent'], ['"A" frame']]);
  });

  it.each([
    ['id,longText\n1,"a\nb"\n\n2,x,y\n', /line 5: This row has 3 cells/],
    ['id,longText\n1,a\n2,"open\n3,b\n', /line 3: A cell opens a quote/],
    ['id,longText\n1,"open\n2,"b"\n3,c\n', /line 2: A cell opens a quote/],
    ["PK\x03\x04rest", /Excel workbook/],
    ["\n \n", /empty/],
  ])("refuses %j with the line and the cause", async (content, message) => {
    await expect(read(content)).rejects.toThrow(message);
  });

  describe("with blank cells past the header's", () => {
    const header = "id,longText,part,hours\n";
    it.each([
      [`${header}1,pump leak, replaced seal,,\n`, 2],
      [`${header}1,ok,,\n2,leak,replaced seal,,\n`, 3],
      [`${header}1,ok,,,\n2,ok,seal,2,\n3,leak,replaced,,,\n4,ok,,,\n`, 4],
      [`${header}1,leak, replaced,,\n2,stuck, freed,,\n`, 2],
      ["longText,part\nok,\npump leak, replaced seal,\n", 3],
    ])("refuses %j, where text may have moved", async (content, line) => {
      await expect(read(content)).rejects.toThrow(
        new RegExp(`line ${line}: This row has \\d cells.*quotes.*or remove`),
      );
    });

    it.each([
      ["every row has them", "1,ok,seal,2,\n2,ok,,,\n"],
      ["all rows but a footer have them", "1,ok,seal,2,\n2,ok,,,\n3,ok,,1,\nTotal\n"],
      ["nothing can have moved", "1,ok,seal,2\n2,ok,,,,\n"],
    ])("reads it when %s", async (_name, rows) => {
      expect((await read(header + rows)).rows[0].cells).toEqual(["1", "ok", "seal", "2"]);
    });
  });

  describe("with a column's name outside the header", () => {
    const described = (content) => read(content, { expected: ["description"] });
    it.each([
      "Description\n",
      "Work orders, description, March",
      "Sorted by:;Description;Filter:;open",
      "Sorted by;Description;Filter;open",
      "Sorted by:;Description",
      "Sorted by:;Description\nFilter:;open",
    ])("skips the title %j", async (title) => {
      const { columns, rows } = await described(`${title}\nid;Description\n1;leak, seal, pump\n`);
      expect([columns, ...rows.map(({ cells }) => cells)]).toEqual([
        ["id", "Description"],
        ["1", "leak, seal, pump"],
      ]);
    });

    it("names both lines when either could be the header", async () => {
      await expect(described("Sorted by;Description\n\nid;Description\n1;leak\n")).rejects.toThrow(
        /Lines 1 and 3 .*Remove/,
      );
    });

    it.each([
      "id,description\n1,Description\n2,leak\n3,ok\n",
      "id,description,site\nWO-1,Description\nWO-2,leak\nWO-3,ok\n",
      "id,description\na,leak\nb,Description\nc,ok\n",
      "description\nDescription\nleak\nok\n",
      "description\nupdate tag, description, drawing\nleak, seal\nok, done\n",
      "description\nleak, seal\nupdate tag, description\nok, done\n",
    ])("keeps every record of %j", async (content) => {
      expect(await described(content)).toMatchObject({ headerLine: 1, rows: { length: 3 } });
    });
  });

  it("refuses to choose between two columns of one name", async () => {
    const table = await read("id,Long Text,long_text\n1,a,b");
    expect(() => findColumn(table, "longText")).toThrow("Columns 2 and 3");
  });

  it("reads back what it writes", async () => {
    const cell = fc.string({ unit: fc.constantFrom(..."a1 ,;\t\n\"'=+-@Ö") });
    const property = fc.asyncProperty(fc.array(cell), fc.constantFrom(",", ";", "\t"), async (cells, delimiter) => {
      const rows = cells.map((text, index) => [String(index), text]);
      const table = await read(await written([["id", "longText"], ...rows], delimiter));
      expect(table.rows.map((row) => row.cells)).toEqual(rows);
    });
    await fc.assert(property, { seed: 1, numRuns: 200 });
  });

  it.each([
    ...["=1+1", "+47 555", "-2+3", "@x", " =A1", "- loose bolt"].map((cell) => [cell, `'${cell}`]),
    ...["-5", "-1.5e3", "-", "a=b"].map((cell) => [cell, cell]),
  ])("writes %j as %j", async (cell, text) => {
    expect(String(await written([[cell]], ","))).toBe(`\uFEFF${text}\r\n`);
  });
});

it.each([
  ["f.jsonl", '{"id":"=1","tags":["a"],"n":2}\n{"id":"b","tags":null,"n":null}\n'],
  ["f.csv", '\uFEFFid,tags,n\r\n\'=1,"[""a""]",2\r\nb\r\n'],
])("writes typed cells to %s", async (name, text) => {
  expect(String(await written([["id", "tags", "n"], ["=1", ["a"], 2], ["b"]], ",", name))).toBe(text);
});

describe("a cell", () => {
  it.each([
    ["N/A", { type: "text" }, "N/A"],
    ["N/A", { type: "float64" }, null],
    ["1 250,5", { type: "float64" }, 1250.5],
    ["12,5-", { type: "float64" }, -12.5],
    ["(12)", { type: "int32" }, -12],
    ...["$183.05", "183,05 €", "US$183.05", "NOK 183,05", "kr. 183,05", "183.05EUR", "R$ 183,05"].map((cell) => [
      cell,
      { type: "float64" },
      183.05,
    ]),
    ...["-$1,250.50", "$-1,250.50", "($1,250.50)", "$ (1,250.50)", "1.250,50- EUR", "- £1,250.50"].map((cell) => [
      cell,
      { type: "float64" },
      -1250.5,
    ]),
    ["kr 50,-", { type: "int32" }, 50],
    [" $ -   ", { type: "float64" }, 0],
    ["-", { type: "float64" }, null],
    ["$5", { type: "text" }, "$5"],
    ["WAHR", { type: "boolean" }, true],
    ["['a, b', 'c']", { type: "text", list: true }, ["a, b", "c"]],
    ["1,5; 2", { type: "float64", list: true }, [1.5, 2]],
    ["Leak", { type: "enum", values: { leak: {} } }, "leak"],
    ["plant:P-1", { type: "direct" }, { space: "plant", externalId: "P-1" }],
  ])("%j as %j is %j", (cell, type, value) => {
    expect(readCell(cell, type, {})).toEqual({ value });
  });
});

it.each([
  [["Total", "", "12"], true],
  [["", "Grand Total:", "$1,250.50"], true],
  [["Total: 40 rows"], true],
  [["Gesamt", "40 Zeilen"], true],
  [["Total failure of the pump", "12"], false],
  [["Total", "Pump leaks at their site"], false],
  [["WO-1", "Total"], false],
])("%j is a row of totals: %s", (cells, expected) => {
  expect(isSummaryRow({ line: 2, cells })).toBe(expected);
});
