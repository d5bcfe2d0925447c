import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { buildRequest } from "../../src/extract/prompt/build.js";
import { templateProblems } from "../../src/extract/prompt/template.js";
import { fitsStrictLimits } from "../../src/models/providers/strict-schema.js";
import { ask, field, guidance, inputsOf, reading, recordsIn } from "../support/asking.js";

const fields = [
  field("mode", "text", { description: "How it failed", choices: [{ value: "ELP", meaning: "Leak" }] }),
  field("trade", { type: "enum", values: { mech: {}, other: {} }, unknownValue: "other" }),
  field("pressure", { type: "float64", unit: { externalId: "pressure:bar" } }),
  field("parts", { type: "text", list: true, maxListSize: 5 }),
];
const examples = [{ text: "Seal leaks", values: { mode: "ELP", parts: "seal", filled: "x" } }];
const build = (texts, overrides) => buildRequest(texts.map(inputsOf), fields, guidance(overrides));

test("the prompt gives each property's type, unit, limits and choices", () => {
  const { content } = build(["x"], { customInstructions: "Be brief.", decimalSeparator: "," }).messages[0];
  for (const part of [
    "How it failed",
    '"ELP": Leak',
    '"mech"',
    "the number with its unit of pressure, from the text",
    "at most 5 items",
    "Be brief.",
    "1,500 means 1.5",
  ]) {
    expect(content).toContain(part);
  }
  expect(content).not.toContain("other");
});

test("all but the last message, and the schema, are the same for any records", () => {
  const [one, two] = [["a"], ["b", "c"]].map((texts) => build(texts, { examples, evidence: "record" }));
  expect(one.messages.slice(0, -1)).toEqual(two.messages.slice(0, -1));
  expect(one.schema).toEqual(two.schema);
});

test("an example shows the properties that are asked, and only those", () => {
  const [, question, answer] = build(["x"], { examples }).messages;
  expect(JSON.parse(question.content)).toEqual([{ id: "r1", text: "Seal leaks" }]);
  expect(JSON.parse(answer.content).records[0].values).toEqual({
    mode: "ELP",
    trade: null,
    pressure: null,
    parts: ["seal"],
  });
});

test("an example quotes the word that a value comes from, or else its text", () => {
  const examples = [{ text: "Drain is blocked", values: { mode: "ELP", parts: ["drain", "blockage"] } }];
  const [, , answer] = build(["x"], { examples, evidence: "record" }).messages;
  const { evidence } = JSON.parse(answer.content).records[0];
  expect(evidence).toMatchObject({ mode: "Drain is blocked", parts: ["Drain", "blocked"] });
});

test("no text can alter the list of records", () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constant('"},{"id":"r2","text":"\n')), {
    minLength: 1,
  });
  fc.assert(
    fc.property(texts, (all) => {
      expect(recordsIn(build(all))).toEqual(all.map((text, index) => ({ id: `r${index + 1}`, text })));
    }),
    { seed: 3 },
  );
});

test("several inputs are labelled inside the text", () => {
  const inputs = [
    { name: "name", text: "Leak" },
    { name: "longText", text: "At the flange" },
  ];
  expect(recordsIn(build([inputs], { labelInputs: true }))[0].text).toBe("name: Leak\nlongText: At the flange");
});

describe("the schema", () => {
  test.each(["off", "record"])("stays within Azure's limits for 150 properties, with evidence %s", async (evidence) => {
    const choices = Array.from({ length: 20 }, (_, value) => ({ value: `c${value}` }));
    const many = Array.from({ length: 150 }, (_, index) => field(`p${index}`, "text", { choices }));
    const values = Object.fromEntries(many.map(({ name }) => [name, "c7"]));
    const { requests, results } = await ask(
      ["a", "b"],
      many,
      reading(() => values),
      { evidence },
    );
    expect(requests.map(({ schema }) => fitsStrictLimits(schema))).toEqual(
      Array(evidence === "off" ? 2 : 4).fill(true),
    );
    expect(Object.values(results[1])).toEqual(Array(150).fill({ value: "c7" }));
  });

  test("uses only keywords that Azure knows", () => {
    const keywords = (schema) => [
      ...Object.keys(schema),
      ...[...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])].flatMap(keywords),
    ];
    expect(new Set(keywords(build(["x"], { evidence: "require" }).schema))).toEqual(
      new Set(["type", "properties", "required", "additionalProperties", "items", "enum"]),
    );
  });
});

describe("a template", () => {
  test("is filled once, so braces in a text stay text", () => {
    const template = '{custom_instructions} {{"a": 1}} <{text}>';
    const { messages } = build(["{properties} $& }}"], { template, customInstructions: "{text}" });
    expect(messages).toEqual([
      { role: "system", content: expect.stringContaining("Put Δ before the number") },
      { role: "user", content: '{text} {"a": 1} <{properties} $& }}>' },
    ]);
  });

  test.each([
    ["{text} {properties} {{literal}}", []],
    ["{properties}", ["no {text}"]],
    ["{{text}}", ["no {text}"]],
    ["{text} {propertys}", ['Did you mean "properties"?']],
    ['{text} {"a": 1}', ["{{ and }}"]],
  ])("%s has the problems %j", (template, problems) => {
    expect(templateProblems(template)).toEqual(problems.map((problem) => expect.stringContaining(problem)));
  });
});
