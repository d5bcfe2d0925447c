import { describe, expect, it } from "vitest";
import { readCell } from "../../../src/table/formats/cells.js";
import { findColumn } from "../../../src/table/formats/columns.js";
import { read } from "./support.js";

const LIST = { type: "text", list: true };

describe("a label's cell", () => {
  it.each([
    '{"choices":["leak","wear"]}',
    "{'choices': ['leak', 'wear']}",
    '[{"choices":["leak"]},{"choices":["wear"]}]',
    "leak;#wear",
    ";#leak;#wear;#",
    "12;#leak;#7;#wear",
    "{leak,wear}",
    '{"leak",wear}',
    "{'leak', 'wear'}",
    "('leak', 'wear')",
    'c("leak", "wear")',
    "['leak' 'wear']",
    "[u'leak', u'wear']",
    "array(['leak', 'wear'], dtype=object)",
    "frozenset({'leak', 'wear'})",
    "(leak, wear)",
    "[leak; wear]",
    '"leak", "wear"',
    "leak；wear",
    "leak、wear",
    "leak，wear",
    '="leak; wear"',
  ])("%s has two items, with or without allowed values", (cell) => {
    for (const field of [undefined, { choices: ["wear", "leak"] }]) {
      expect(readCell(cell, LIST, { field })).toEqual({ value: ["leak", "wear"] });
    }
  });

  it.each([
    ["泄漏；磨损", ["泄漏", "磨损"]],
    ["[1.10, 007]", ["1.10", "007"]],
    ["1;#2", ["1", "2"]],
    ['"Leak, external", wear', ["Leak, external", "wear"]],
    ['6" pipe, 8" pipe', ['6" pipe', '8" pipe']],
    ["(old) seal, shaft (worn)", ["(old) seal", "shaft (worn)"]],
    ["'007; '012", ["007", "012"]],
    ["FOOT (NOT ANKLE, TOE), KNEE", ["FOOT (NOT ANKLE, TOE)", "KNEE"]],
    ['["a[x"]', ["a[x"]],
    ["{}", null],
    ["set()", null],
    ["character(0)", null],
    ['{"choices":[]}', null],
  ])("%s is %j", (cell, value) => {
    expect(readCell(cell, LIST, {})).toEqual({ value });
  });

  it.each([
    ["Leak, external", ["Leak, external"]],
    ["Wear, leak, external, Leak", ["Wear", "leak, external", "Leak"]],
    ["{Leak, external,Wear}", ["Leak, external", "Wear"]],
    ["Open/short; Wear;", ["Open/short", "Wear"]],
    ["Leak Wear", ["Leak", "Wear"]],
    ["Wear#Open/short", ["Wear", "Open/short"]],
    ["Wear, Leak at seal", ["Wear", "Leak at seal"]],
  ])("%s is matched to the allowed values before it is split", (cell, value) => {
    const field = { choices: ["Leak", "Leak, external", "Wear", "Open/short"] };
    expect(readCell(cell, LIST, { field })).toEqual({ value });
  });

  it.each([
    "[leak, we",
    '{"choices":["leak","we',
    '[{"start":0,"labels":["leak"]}]',
    '{"taxonomy":[["a","b"]]}',
    '{"a":1,"b":2}',
  ])("%s is refused, and not cut into fragments", (cell) =>
    expect(readCell(cell, LIST, {})).toEqual({ problem: expect.any(String) }),
  );

  it.each(['="007"', '=T("007")', "'007", "\t007", "\u200b007", '["007"]', '{"choices":["007"]}'])(
    "%j is one code",
    (cell) => expect(readCell(cell, { type: "text" }, { field: {} })).toEqual({ value: "007" }),
  );

  it("is refused with two items for a single value, and is left alone in a column of prose", () => {
    expect(readCell('["a","b"]', { type: "text" }, { field: {} }).problem).toContain("several values");
    expect(readCell('["a","b"]', { type: "text" }, {})).toEqual({ value: '["a","b"]' });
  });
});

it("joins the columns of a list whose name the header repeats, and no others", async () => {
  const content = 'id,code,longText,code,x,x\n1,"a, b",t,c,1,2\n2,,t,d\n3,,t,\n';
  const table = await read(content, { lists: ["Code"] });
  expect([table.columns, ...table.rows.map(({ cells }) => cells)]).toEqual([
    ["id", "code", "longText", "x", "x"],
    ["1", '["a, b","c"]', "t", "1", "2"],
    ["2", '["d"]', "t"],
    ["3", "", "t"],
  ]);
  expect(() => findColumn(table, "x")).toThrow("Rename all but one");
});
