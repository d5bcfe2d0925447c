import fc from "fast-check";
import { expect, test } from "vitest";
import { DecisionLog } from "../../src/review/decision-log.js";
import { checkCell } from "../../src/review/entries.js";
import { Queue } from "../../src/review/queue.js";
import { shown, valueCell } from "../../src/review/values.js";

const BAR = { type: "float64", unit: { externalId: "pressure:bar" } };
const PARTS = ["MORE THAN ONE MAJOR", "NON-EXPLOSIVE", "FOOT (NOT ANKLE, TOE)", "FINGER", "KNEE/PATELLA", "A+", "A-"];
const FIELDS = {
  bar: { type: BAR },
  ratio: { type: { type: "float64" } },
  count: { type: { type: "int32" } },
  size: { type: { type: "float64" }, choices: [{ value: 1.125 }, { value: 1125 }] },
  day: { type: { type: "date" } },
  time: { type: { type: "timestamp" } },
  urgent: { type: { type: "boolean" } },
  part: { type: { type: "text" }, choices: PARTS.map((value) => ({ value })) },
  note: { type: { type: "text" } },
  finding: {
    type: { type: "json" },
    parts: [
      { name: "bar", type: BAR },
      { name: "time", type: { type: "timestamp" } },
    ],
  },
};
const COMMA = { decimalSeparator: "," };
const OSLO = { timeZone: "Europe/Oslo" };

async function editorOf(name, guidance, list = false) {
  const field = { name, ...FIELDS[name], type: { ...FIELDS[name].type, list } };
  const properties = [{ rule: { name, type: field.type }, field }];
  const source = { properties, guidance, decisions: async () => [], candidates: async () => [] };
  const log = await DecisionLog.open(source, "anna");
  const queue = await Queue.open(log, {});
  return {
    edited: log.propertyNamed(name),
    search: (text) => queue.search(name, text, 50),
    check: (entries) => queue.check(name, entries),
  };
}

test.each([
  ["bar", COMMA, "2,125 bar", "2,125", 2.125],
  ["bar", COMMA, "2.5", "2,5", 2.5],
  ["bar", COMMA, "212,5 kPa", "2,125", 2.125],
  ["bar", {}, "2.125", "2.125", 2.125],
  ["count", {}, "1,500", "1500", 1500],
  ["size", COMMA, "1,125", "1,125", 1.125],
  ["day", {}, "03/22/2010", "2010-03-22", "2010-03-22"],
  ["day", { dateOrder: "DMY" }, "03/04/2010", "2010-04-03", "2010-04-03"],
  ["time", OSLO, "2024-06-01T12:30:00.000Z", "2024-06-01 14:30", "2024-06-01T12:30:00.000Z"],
  ["time", OSLO, "2024-10-27 01:30 UTC", "2024-10-27 02:30 +01:00", "2024-10-27T01:30:00.000Z"],
  ["time", {}, "2024-06-01 14:30+02:00", "2024-06-01 12:30 UTC", "2024-06-01T12:30:00.000Z"],
  ["urgent", {}, "No", "false", false],
  ["part", {}, "patel", "KNEE/PATELLA", "KNEE/PATELLA"],
  ["part", {}, "a-", "A-", "A-"],
  [
    "finding",
    { ...COMMA, ...OSLO },
    '{"bar": "1,500 bar", "time": "2024-06-01 14:30"}',
    '{"bar":1.5,"time":"2024-06-01 14:30"}',
    { bar: 1.5, time: "2024-06-01T12:30:00.000Z" },
  ],
])("%s under %j: %s is shown as %s, and saved as that", async (name, guidance, text, entry, value) => {
  const { search, check } = await editorOf(name, guidance);
  const { options, first } = await search(text);

  expect([options[0].entry, first]).toEqual([entry, entry.toLowerCase() === text ? "asTyped" : "sole"]);
  expect(await check([entry])).toEqual({ value, entries: [entry] });
});

test.each([
  ["bar", COMMA, "2.125 bar", ["2,125", "2125"]],
  ["bar", { decimalSeparator: "." }, "1,500", ["1500", "1.5"]],
  ["ratio", {}, "1.500", ["1.5", "1500"]],
  ["day", {}, "03/04/2010", ["2010-04-03", "2010-03-04"]],
  ["part", {}, "f", ["FOOT (NOT ANKLE, TOE)", "FINGER"]],
])("%s under %j: %s is a choice in the page, and refused in a sheet", async (name, guidance, text, entries) => {
  const { search, edited } = await editorOf(name, guidance);
  const { options, first } = await search(text);

  expect([options.map(({ entry }) => entry), first]).toEqual([entries, undefined]);
  expect(checkCell(edited, text)).toHaveProperty("problem");
});

test.each([
  ...["?", "-", "n/a", "none", "ajor"].map((text) => ["part", text, "is not one of"]),
  ["urgent", "?", "neither true nor false"],
  ["note", "n/a", "placeholder"],
  ["count", "1.5", "not a whole number"],
  ["day", "03/22/10", "not a full date"],
  ["day", "02/30/2010", "not a day in the calendar"],
  ["time", "2024-03-31 02:30", "change of clocks"],
  ["finding", '{"bars": 1}', 'has the key "bars"'],
])("%s: %s is refused", async (name, text, reason) => {
  const { search } = await editorOf(name, OSLO);

  expect(await search(text)).toEqual({ options: [], problem: expect.stringContaining(reason) });
});

const number = fc.oneof(
  fc.integer({ min: -99_999, max: 99_999 }).map((thousandths) => thousandths / 1000),
  fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0),
);
const instant = fc
  .oneof(
    fc.integer({ min: Date.UTC(1880, 0), max: Date.UTC(2100, 0) }),
    ...[Date.UTC(2024, 9, 27), Date.UTC(2024, 10, 3, 4)].map((nearChange) =>
      fc.integer({ min: -8, max: 8 }).map((halfHours) => nearChange + halfHours * 1_800_000),
    ),
  )
  .map((ms) => new Date(ms).toISOString());
const VALUES = {
  ...{ bar: number, ratio: number, count: fc.integer(), size: fc.constantFrom(1.125, 1125), urgent: fc.boolean() },
  ...{ time: instant, day: instant.map((time) => time.slice(0, 10)), part: fc.constantFrom(...PARTS) },
  note: fc.stringMatching(/^[a-z][a-z\d;,|"[\]. ]{0,8}x$/),
  finding: fc.record({ bar: number, time: instant }, { noNullPrototype: true }),
};
const conventions = fc.record({
  decimalSeparator: fc.constantFrom(undefined, ".", ","),
  dateOrder: fc.constantFrom(undefined, "DMY", "MDY"),
  timeZone: fc.constantFrom(undefined, "Europe/Oslo", "America/St_Johns", "Asia/Kolkata"),
});

test.each(Object.keys(VALUES))("any %s that is shown reads back as itself, in the page and in a sheet", (name) => {
  const items = fc.uniqueArray(VALUES[name], { minLength: 1, maxLength: 3, selector: (one) => JSON.stringify(one) });
  const readsBack = async (guidance, list, values) => {
    const { edited, search, check } = await editorOf(name, guidance, list);
    const value = list ? values : values[0];
    const { entries } = shown(edited, value);
    const { options, first } = await search(entries[0]);

    expect([options[0]?.entry, first]).toEqual([entries[0], "asTyped"]);
    expect(await check(entries)).toEqual({ value, entries });
    expect(checkCell(edited, valueCell(edited, value))).toEqual({ value, entries });
  };
  return fc.assert(fc.asyncProperty(conventions, fc.boolean(), items, readsBack), { seed: 22, numRuns: 150 });
});
