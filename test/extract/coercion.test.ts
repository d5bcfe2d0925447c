import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { coerce } from "../../src/extract/values/coerce.js";
import { limitBreach } from "../../src/extract/values/limits.js";
import { field } from "../support/asking.js";

const discipline = {
  type: "enum",
  values: { mechanical: {}, heat_trace: {}, elec: { name: "Electrical" }, other: {} },
  unknownValue: "other",
};
const texts = { type: "text", list: true };
const bar = { type: "float64", unit: { externalId: "pressure:bar" } };
const oslo = { timeZone: "Europe/Oslo" };

describe("a value with one reading is coerced", () => {
  test.each([
    ["int32", "42", 42],
    ["int32", " -7 ", -7],
    ["int32", "3.0", 3],
    ["int32", 0, 0],
    ["int32", "1 500", 1500],
    ["int32", "1,500,000", 1_500_000],
    ["int32", "1,500", 1500, { decimalSeparator: "." }],
    ["int32", [5], 5],
    ["int64", 2 ** 40, 2 ** 40],
    ["float64", "2,5", 2.5],
    ["float64", "0,125", 0.125],
    ["float64", "1.234,5", 1234.5],
    ["float64", "1,234.5", 1234.5],
    ["float64", "1,500", 1.5, { decimalSeparator: "," }],
    ["float64", "1.500", 1500, { decimalSeparator: "," }],
    ["float64", "−1e-3", -0.001],
    [bar, "12.5 bar", 12.5],
    [bar, "180 psi", 12.4105642011],
    [bar, "5 mbar", 0.005],
    [{ type: "float32", unit: { externalId: "temperature:deg_c" } }, "85°C", 85],
    ["boolean", "Yes", true],
    ["boolean", "nei", false],
    ["boolean", 0, false],
    ["text", "  pump ", "pump"],
    ["text", 4711, "4711"],
    [discipline, "MECHANICAL", "mechanical"],
    [discipline, "Heat trace", "heat_trace"],
    [discipline, "electrical", "elec"],
    ["date", "2024-02-29", "2024-02-29"],
    ["date", "25/12/2024", "2024-12-25"],
    ["date", "12/25/2024", "2024-12-25"],
    ["date", "04.04.2024", "2024-04-04"],
    ["date", "03/04/2024", "2024-04-03", { dateOrder: "DMY" }],
    ["date", "03/04/2024", "2024-03-04", { dateOrder: "MDY" }],
    ["date", "MARCH 22, 2010", "2010-03-22"],
    ["date", "17. mai 2024", "2024-05-17"],
    ["date", "2024-03-04T23:30:00-08:00", "2024-03-04"],
    ["timestamp", "2024-03-04T12:00:00+02:00", "2024-03-04T10:00:00.000Z"],
    ["timestamp", "2024-03-04T12:00:00.123456Z", "2024-03-04T12:00:00.123Z", oslo],
    ["timestamp", "2024-03-04 12:00 CET", "2024-03-04T11:00:00.000Z"],
    ["timestamp", "2024-03-04", "2024-03-04T00:00:00.000Z"],
    ["timestamp", "2024-07-04T12:00:00", "2024-07-04T10:00:00.000Z", oslo],
    ["timestamp", "2024-01-04", "2024-01-03T23:00:00.000Z", oslo],
    ["timestamp", "July 4, 2024 at 12:15 am", "2024-07-04T07:15:00.000Z", { timeZone: "America/Los_Angeles" }],
    ["json", '{"a":[1]}', { a: [1] }],
    ["json", { a: 1 }, { a: 1 }],
    [texts, "seal, worn", ["seal, worn"]],
    [texts, '["a","b"]', ["a", "b"]],
    [texts, "['a, b', 'c']", ["a, b", "c"]],
    [texts, "[a, b]", ["a", "b"]],
    [texts, "[P-1,P-2]", ["P-1", "P-2"]],
    [texts, "[A] pump [B]", ["[A] pump [B]"]],
    ...["Unknown noise", "No leak found", "Nilsen", "NA", "Call [phone] first"].map((text) => ["text", text, text]),
    [texts, ["a", null, "", " a", "A"], ["a", "A"]],
    [{ type: "int32", list: true }, ["1", 1, 2], [1, 2]],
  ])("%j: %j is %j", (type, raw, value, conventions = {}) => {
    expect(coerce(raw, field("p", type), conventions)).toEqual({ value });
  });
});

describe("a value with several readings, or none, is rejected with the reason", () => {
  test.each([
    ["float64", "1,500", "can mean 1500 or 1.5"],
    ["float64", "1.500", "can mean 1.5 or 1500"],
    ["float64", "10-12", "not a number"],
    ["float64", "1e999", "outside the range"],
    ["float64", true, "not a number"],
    ["float32", 1e39, "outside the range"],
    [bar, "180 kg", "no unit of pressure"],
    [bar, "5 MBAR", "right case"],
    ["int32", 3.7, "not a whole number"],
    ["int32", "N/A", "not a number"],
    ["int32", "0x10", "not a number"],
    ["int32", 2 ** 31, "outside the range"],
    ["int64", "9007199254740993", "outside the range"],
    ["int32", [1, 2], "several values"],
    ["boolean", "maybe", "neither true nor false"],
    ["boolean", 2, "neither true nor false"],
    ["text", "N/A", "placeholder"],
    ...[
      "Not found",
      "none mentioned",
      "no value",
      "n/a (not stated)",
      "N / A",
      "n.a.",
      "<null>",
      "ukjent",
      "Not stated in the text.",
    ].map((text) => ["text", text, "placeholder"]),
    ["text", "[email]", "redacted"],
    ["text", "[phone], [redacted]", "redacted"],
    [texts, "[email]", "redacted"],
    [texts, "[2,5 bar, 3 bar]", "list inside a string"],
    [texts, "[a, [b]]", "list inside a string"],
    ["text", { a: 1 }, "not text"],
    ["text", "a\0b", "NUL"],
    ["text", "\ud83d", "half of a character"],
    [{ type: "text", maxTextSize: 5 }, "æøå", "takes 6 bytes"],
    [discipline, "civil", 'not one of "mechanical", "heat_trace", "elec".'],
    [discipline, "other", "not one of"],
    [discipline, "constructor", "not one of"],
    ["date", "03/04/2024", "can mean 2024-04-03 or 2024-03-04"],
    ["date", "2023-02-29", "not a day in the calendar"],
    ["date", "25/12/24", "not a full date"],
    ["date", "March 2024", "not a full date"],
    ["timestamp", "2024-03-04T25:00:00", "not a date and time"],
    ["timestamp", 1_700_000_000, "not a date and time"],
    ["timestamp", "2024-03-04 12:00", "no timeZone"],
    ["timestamp", "2024-03-04 12:00 CST", "several zones"],
    ["timestamp", "2024-03-31T02:30:00", "change of clocks", oslo],
    ["timestamp", "2024-10-27T02:30:00", "change of clocks", oslo],
    ["timestamp", "9999-12-31T23:00:00-05:00", "years 1 to 9999"],
    ["json", "[1]", "not a JSON object"],
    [{ ...texts, maxListSize: 2 }, ["a", "b", "c"], "has 3 items"],
    [{ type: "int32", list: true }, [1, "two"], '"two" is not a number'],
  ])("%j: %j", (type, raw, reason, conventions = {}) => {
    expect(coerce(raw, field("p", type), conventions)).toEqual({
      fault: { cause: "invalid_value", message: expect.stringContaining(reason) },
    });
  });
});

describe("allowed values", () => {
  const codes = [{ value: "ELP", meaning: "External leakage" }, { value: "N/A" }, { value: "A+" }, { value: "1.5" }];
  test.each([
    ["text", codes, "elp", "ELP"],
    ["text", codes, "external leakage", "ELP"],
    ["text", codes, "n/a", "N/A"],
    ["text", codes, "A-", undefined],
    ["text", codes, "15", undefined],
    ["text", [{ value: "mW" }, { value: "MW" }], "MW", "MW"],
    ["text", [{ value: "mW" }, { value: "MW" }], "mw", undefined],
    ["int32", [{ value: 1, meaning: "Urgent" }, { value: 2 }], "2.0", 2],
    ["int32", [{ value: 1, meaning: "Urgent" }, { value: 2 }], "urgent", 1],
    ["int32", [{ value: 1 }, { value: 2 }], 3, undefined],
    [discipline, [{ value: "elec" }], "mechanical", undefined],
  ])("%j limited to %j: %j gives %j", (type, choices, raw, value) => {
    const result = coerce(raw, field("p", type, { choices }), {});
    expect(result).toEqual(value === undefined ? { fault: expect.anything() } : { value });
  });
});

describe("CDF's limits", () => {
  const manyKeys = Object.fromEntries(Array.from({ length: 257 }, (_, index) => [`secret${index}`, 1]));
  const links = (length) => Array.from({ length }, (_, index) => ({ space: "s", externalId: `secret${index}` }));
  test.each([
    ["a list's total text", ["secret".repeat(11_000), "secret".repeat(11_001)], texts],
    ["a list's length", Array.from({ length: 1001 }, (_, index) => `secret${index}`), texts],
    ["a list of links", links(101), { type: "direct", list: true }],
    ["JSON keys", manyKeys, { type: "json" }],
    ["a JSON key's size", { ["secret".repeat(22)]: 1 }, { type: "json" }],
    ["a JSON value's size", { a: "secret".repeat(2000) }, { type: "json" }],
    ["a JSON list's size", Array(5).fill({ a: "secret".repeat(1500) }), { type: "json", list: true }],
  ])("%s is reported without the value", (_, value, type) => {
    expect(limitBreach(value, type)).toMatch(/\d+/);
    expect(limitBreach(value, type)).not.toContain("secret");
  });

  test("a list of links may be as long as its property says", () => {
    expect(limitBreach(links(1200), { type: "direct", list: true, maxListSize: 1200 })).toBeUndefined();
  });
});

describe("for any answer", () => {
  const seeded = { seed: 5, numRuns: 1000 };
  const isValid = {
    text: (value) => typeof value === "string" && value.trim() !== "" && value.isWellFormed(),
    int32: (value) => value === (value | 0),
    int64: Number.isSafeInteger,
    float32: (value) => typeof value === "number" && Number.isFinite(Math.fround(value)),
    float64: Number.isFinite,
    boolean: (value) => typeof value === "boolean",
    date: (value) => new Date(value).toISOString() === `${value}T00:00:00.000Z`,
    timestamp: (value) => new Date(value).toISOString() === value && /^\d{4}-/.test(value),
    json: (value) => typeof value === "object" && !Array.isArray(value),
  };
  const types = fc.record({ type: fc.constantFrom(...Object.keys(isValid)), list: fc.boolean() });
  const nearMisses = fc.stringMatching(/^(-?[0-9., ]{1,9}|\d{4}-[01]\d-[0-3]\d(T[0-2]\d:[0-6]\d(Z|\+0\d:00)?)?)$/);
  const answers = fc.oneof(
    fc.jsonValue(),
    fc.double(),
    fc.string({ unit: "binary" }),
    nearMisses,
    fc.array(nearMisses),
  );

  test("what is accepted is valid for its type, and coercing it again changes nothing", () => {
    fc.assert(
      fc.property(types, answers, (type, raw) => {
        const result = coerce(raw, field("p", type), oslo);
        if ("fault" in result || result.value === null) return;
        expect(Array.isArray(result.value)).toBe(type.list);
        expect([result.value].flat().every(isValid[type.type])).toBe(true);
        expect(coerce(result.value, field("p", type), oslo)).toEqual(result);
      }),
      seeded,
    );
  });

  test("a number in a stated convention is read back exactly", () => {
    const locales = fc.constantFrom(["en-US", "."], ["de-DE", ","], ["nb-NO", ","]);
    fc.assert(
      fc.property(fc.integer(), locales, (thousandths, [locale, decimalSeparator]) => {
        const value = thousandths / 1000;
        expect(coerce(value.toLocaleString(locale), field("p", "float64"), { decimalSeparator })).toEqual({ value });
      }),
      { ...seeded, numRuns: 500 },
    );
  });

  test("without a stated order, a date is read rightly or not at all", () => {
    const days = fc.date({ min: new Date("1950-01-01"), max: new Date("2100-01-01"), noInvalidDate: true });
    fc.assert(
      fc.property(days, fc.boolean(), (date, isDayFirst) => {
        const value = date.toISOString().slice(0, 10);
        const [year, month, day] = value.split("-");
        const result = coerce((isDayFirst ? [day, month, year] : [month, day, year]).join("/"), field("p", "date"), {});
        expect(result).toEqual(Number(day) > 12 || day === month ? { value } : { fault: expect.anything() });
      }),
      seeded,
    );
  });

  test("an empty answer is null for every type", () => {
    fc.assert(
      fc.property(types, fc.constantFrom(null, "", " ", "null", [], [null]), (type, raw) => {
        expect(coerce(raw, field("p", type), {})).toEqual({ value: null });
      }),
      seeded,
    );
  });
});
