import { describe, expect, test } from "vitest";
import { ask, field, judged, said } from "../support/asking.js";

const required = { evidence: "require" };
const texts = { type: "text", list: true };
const quoting = (value, quote) => ({ values: { p: value }, evidence: { p: quote } });

describe("a quote is found, and stored as the text has it", () => {
  test.each([
    ["Seal  is\nLEAKING badly", "seal is leaking", "Seal  is\nLEAKING"],
    ["😀🔧 Lekkasje på kjølevannspumpe", "PÅ KJØLEVANNSPUMPE", "på kjølevannspumpe"],
    ["Lekkasje pa\u030a pumpe", "lekkasje på", "Lekkasje pa\u030a"],
    ["😀检查发现离心泵机械密封泄漏严重", "机械密封 泄漏", "机械密封泄漏"],
    ["İİ Straße gesperrt", "STRASSE", "Straße"],
    ["It won’t start – again", '"won\'t start - again."', "won’t start – again"],
    ["Oljelekkasje ved flens", "lekkasje", "lekkasje"],
    ["Seal leaks", "description: Seal leaks", "Seal leaks"],
  ])("%j", async (text, given, quote) => {
    const start = text.indexOf(quote);
    expect(await judged(text, "boolean", quoting(true, given), required)).toEqual({
      value: true,
      evidence: [{ value: true, quote, input: "description", start, end: start + quote.length }],
    });
  });
});

test.each([
  ["beside the value", { values: { p: { value: "fault", quote: "seal leaks" } } }],
  ["in a list", quoting("fault", ["seal leaks"])],
  ["in an object", quoting("fault", { quote: "seal leaks" })],
  ["in a list of properties", { values: { p: "fault" }, evidence: [{ property: "p", quote: "seal leaks" }] }],
])("a quote may come %s", async (_, entry) => {
  expect((await judged("The seal leaks", "text", entry, required)).evidence[0].quote).toBe("seal leaks");
});

test("a quote names the input that holds it", async () => {
  const inputs = [
    { name: "name", text: "Pump" },
    { name: "longText", text: "Ran at 2,5 bar" },
  ];
  expect((await judged(inputs, "float64", { values: { p: 2.5 } }, required)).evidence).toEqual([
    { value: 2.5, quote: "2,5", input: "longText", start: 7, end: 10 },
  ]);
});

test("each item of a list gets its own quote", async () => {
  const entry = quoting(["seal", "seal", "vibration"], ["seal", "worn seal", "it shakes"]);
  const { evidence } = await judged("A worn seal, and it shakes", texts, entry, required);
  expect(evidence.map(({ value, quote }) => [value, quote])).toEqual([
    ["seal", "seal"],
    ["vibration", "it shakes"],
  ]);
});

describe("a value that the text does not support", () => {
  test.each([
    ["an invented quote", "text", quoting("fire", "flames seen")],
    ["an empty quote", "text", quoting("fire", " . ")],
    ["digits inside another number", "int32", quoting(5, "5")],
    ["one item too many", texts, quoting(["seal", "fire"], ["seal"])],
  ])("is a fault under require, and kept under record: %s", async (_, type, entry) => {
    const text = "The seal failed in 2025 at 2.5 bar.";
    expect((await judged(text, type, entry, required)).fault.cause).toBe("no_evidence");
    expect((await judged(text, type, entry, { evidence: "record" })).value).toEqual(entry.values.p);
  });
});

test("a template's answer carries its quotes beside its values", async () => {
  const model = () => said({ p: true, _evidence: { p: "leaks" } });
  const { results, requests } = await ask(["It leaks"], [field("p", "boolean")], model, {
    ...required,
    template: "{text}",
  });
  expect(requests[0].messages[0].content).toContain('"_evidence"');
  expect(results[0].p.evidence[0].quote).toBe("leaks");
});

describe("a tag must stand in the text", () => {
  test.each([
    ["Check 23-KA-9101.", "23ka9101", true],
    ["Check 23KA9101", "23-KA-9101", true],
    ["检查P-101泵", "P-101", true],
    ["Check P-1012", "P-101", false],
    ["Check P-101A", "P-101", false],
    ["Check XP-101", "P-101", false],
    ["Check the pump", "--", false],
  ])("%s: %s", async (text, tag, isThere) => {
    const result = await judged(text, "text", { values: { p: tag } }, {}, { isTag: true });
    expect(result).toEqual(isThere ? { value: tag } : { fault: expect.anything() });
  });
});

describe("a shortened tag", () => {
  const tagged = (text, tag, extra) =>
    judged(`Leak on ${text}`, "text", { values: { p: tag } }, {}, { isTag: true, ...extra });
  const fault = { cause: "invalid_value", message: expect.stringContaining("Give the whole tag") };

  test.each([
    "P-101-A",
    "p-101-a",
    "P-101.2",
    "P-101_AB",
    "P-101/A",
    "P-101/2",
    "P-101-M01",
    "P-101‑A",
    "23-P-101",
    "23P-101",
    "A-P-101",
    "23.P.101",
    "P-101-A/P-102",
  ])("P-101 is rejected for %s", async (text) => expect(await tagged(text, "P-101")).toEqual({ fault }));

  test.each([
    ...[
      "P-101.",
      "P-101/P-102",
      "P-100/P-101",
      "V-20/P-101/XV2001",
      "P-101-P-103",
      "P-099-P-101",
      "P-101/102",
      "P-101-pumpen",
      "P-101-en",
      "P-101-kjøler",
      "pump-P-101",
      "P-101.Replaced seal",
      "P-101.It drips",
      "P-101 - 2 drops",
      "nr.P-101",
      "v/P-101",
      "1.P-101",
      "P-101-A and P-101",
    ].map((text) => [text, "P-101"]),
    ["P-101A/B", "P-101A"],
    ["P-101-A", "P-101-A"],
    ["23-P-101/23-P-102", "23-P-101"],
    ["23-P-101/23-P-102", "23-P-102"],
  ])("is not seen in %s for %s", async (text, tag) => expect(await tagged(text, tag)).toEqual({ value: tag }));

  test("is rejected among a catalogue's choices when the text has a longer one", async () => {
    const catalogue = { isCatalogue: true, choices: [{ value: "P-101" }, { value: "P-101-A" }] };
    expect(await tagged("P-101-A", "P-101", catalogue)).toEqual({ fault });
    expect(await tagged("the feed pump", "P-101", catalogue)).toEqual({ value: "P-101" });
  });
});

test.each([
  ["2,125 timer", "float64", "2.125", ",", undefined],
  ["2,125 timer", "int32", "2.125", ",", undefined],
  ["-1,500 litres", { type: "float64", list: true }, ["-1.500"], ".", undefined],
  ["2,125 timer", "float64", "2,125", ",", 2.125],
  ["2.125 timer", "float64", "2.125", ",", 2125],
  ["2125 liter på 2,125 timer", "float64", "2.125", ",", 2125],
])("a number's other reading is looked for in %j: %j %j", async (text, type, p, decimalSeparator, value) => {
  const fault = { cause: "invalid_value", message: expect.stringContaining("which means") };
  expect(await judged(text, type, { values: { p } }, { decimalSeparator })).toEqual(value ? { value } : { fault });
});

describe("a value that an example has", () => {
  const text = "Siemens motor M-12 tripped 3 times on 14 May 2024";
  test.each([
    ["text", "M-12", "Motor M-120 tripped", false],
    ["text", "M-12", "Motor m12 tripped", true],
    ["text", "Siemens", "Motor tripped", false],
    ["text", "electrical", "Fuse blown", true],
    [texts, ["M-12"], "Motor tripped", false],
    ["int32", 3, "Motor tripped", false],
    ["int32", 3, "Motor tripped three times", true],
    ["date", "2024-05-14", "Motor tripped", false],
    ["date", "2024-05-14", "Tripped 14.05.24", true],
    ["json", { tag: "M-12" }, "Motor tripped", false],
    ["boolean", true, "Motor tripped", true],
  ])("%j %j for %j is accepted: %j", async (type, value, record, isAccepted) => {
    const result = await judged(record, type, { values: { p: value } }, { examples: [{ text, values: { p: value } }] });
    const fault = { cause: "invalid_value", message: expect.stringContaining("from an example") };
    expect(result).toEqual(isAccepted ? { value } : { fault });
  });

  test("is accepted when it is a choice", async () => {
    const examples = [{ text, values: { p: "motor" } }];
    const result = await judged(
      "Drive tripped",
      "text",
      { values: { p: "motor" } },
      { examples },
      { choices: [{ value: "motor" }] },
    );
    expect(result).toEqual({ value: "motor" });
  });
});
