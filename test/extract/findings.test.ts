import { expect, test } from "vitest";
import { fitsStrictLimits } from "../../src/models/providers/strict-schema.js";
import { ask, field, judged, reading, said } from "../support/asking.js";

const parts = [
  field("component", "text"),
  field("severity", "text", { choices: [{ value: "low" }, { value: "high" }] }),
  field("wallLoss", { type: "float64", unit: { externalId: "length:millim" } }),
];
const LIST = { type: "json", list: true };
const findings = field("p", LIST, { parts });
const NOTE = 'Elbow badly corroded, 1/8" lost. Flange has light rust.';
const ELBOW = { component: "elbow", severity: "high", wallLoss: 3.175 };
const FLANGE = { component: "flange", severity: "low", wallLoss: null };
const given = [
  { component: "elbow", severity: "HIGH", wall_loss: 0.125, remark: "unasked" },
  { component: "flange", severity: "low" },
];
const answered = (p, evidence?, guidance?) =>
  judged(NOTE, LIST, { values: { p }, evidence: { p: evidence } }, guidance, { parts });

test("each part is typed, checked and converted, and empty or repeated findings are dropped", async () => {
  expect(await answered([...given, given[1], { component: null }, null])).toEqual({ value: [ELBOW, FLANGE] });
  expect(await answered(JSON.stringify(given))).toEqual({ value: [ELBOW, FLANGE] });
  expect(await answered([])).toEqual({ value: null });
});

test("a json target holds one finding", async () => {
  const single = (p) => judged(NOTE, "json", { values: { p } }, {}, { parts });
  expect(await single(given[0])).toEqual({ value: ELBOW });
  expect((await single(given)).fault.message).toContain("the property holds one");
});

test("the prompt and the schema have each part, within the limits of a strict schema", async () => {
  const wide = ["a", "b"].map((name) =>
    field(name, LIST, { parts: Array.from({ length: 40 }, (_, n) => field(`k${n}`, "text")) }),
  );
  const { requests } = await ask(
    [NOTE],
    [findings, ...wide],
    reading(() => ({ p: null, a: null, b: null })),
    { evidence: "record" },
  );
  expect(requests.map(({ schema }) => fitsStrictLimits(schema))).toEqual([true, true]);
  expect(requests[0].messages[0].content).toContain('  - severity (text)\n    One of: "low", "high"');
  expect(requests[0].schema.properties.records.items.properties.values.properties.p.items).toEqual({
    type: "object",
    properties: {
      component: { type: ["string", "null"] },
      severity: { type: ["string", "null"], enum: ["low", "high", null] },
      wallLoss: { type: ["string", "null"] },
    },
    required: ["component", "severity", "wallLoss"],
    additionalProperties: false,
  });
});

test("the second question names every rejected part", async () => {
  const wrong = [
    { ...given[0], severity: "awful" },
    { ...given[1], component: "N/A" },
  ];
  const model = (_, count) => said({ records: [{ id: "r1", values: { p: count === 1 ? wrong : given } }] });
  const { requests, results } = await ask([NOTE], [findings], model);
  expect(requests[1].messages.at(-1).content).toMatch(
    /Item 1, severity: "awful" is not one of .* Item 2, component: "N\/A"/,
  );
  expect(results[0].p).toEqual({ value: [ELBOW, FLANGE] });
});

test.each([[["elbow"]], [[{ part: "elbow" }]], [[{ component: "elbow", severty: "low" }]]])(
  "%j is no list of findings",
  async (p) => {
    expect((await answered(p)).fault.cause).toBe("invalid_value");
  },
);

test("each part has its own evidence, and needs it where that is required", async () => {
  const quotes = [{ severity: "badly corroded" }, "Flange has light rust"];
  const { evidence } = await answered(given, quotes, { evidence: "require" });
  expect(evidence.map(({ value, part, quote }) => [value.component, part, quote])).toEqual([
    ["elbow", "component", "Elbow"],
    ["elbow", "severity", "badly corroded"],
    ["elbow", "wallLoss", '1/8"'],
    ["flange", "component", "Flange has light rust"],
    ["flange", "severity", "Flange has light rust"],
  ]);
  const { fault } = await answered(given, [{ severity: "destroyed" }, quotes[1]], { evidence: "require" });
  expect(fault).toMatchObject({ cause: "no_evidence", message: expect.stringContaining("Item 1, severity") });
});

test("an example is shown as findings, and a part that is copied from it is rejected", async () => {
  const examples = [{ text: "Nozzle lost 2 cm", values: { p: [{ component: "nozzle", wallLoss: 20 }] } }];
  const { requests, results } = await ask(
    [NOTE],
    [findings],
    reading(() => ({ p: [{ component: "nozzle" }] })),
    { examples },
  );
  expect(requests[0].messages[2].content).toContain('[{"component":"nozzle","severity":null,"wallLoss":"2 cm"}]');
  expect(results[0].p.fault.message).toContain("from an example");
});

test("the findings of a long text's parts are joined, with the evidence of each part", async () => {
  const text = `Elbow is high, 1/8" lost.\n\n${"Nothing to note. ".repeat(30)}\n\nFlange is low.`;
  const model = reading((part) => ({ p: given.filter(({ component }) => part.toLowerCase().includes(component)) }));
  const { results } = await ask([text], [findings], model, { maxPromptCharacters: 300, evidence: "record" });
  expect(results[0].p.value).toEqual([ELBOW, FLANGE]);
  expect(results[0].p.evidence).toHaveLength(5);
});

test("a word that stands once for each finding is quoted from that finding's own place", async () => {
  const inputs = [
    { name: "operation", text: "Elbow low, lost 2 mm" },
    { name: "report", text: "Tee is low. Flange seems to be low. Elbow high." },
  ];
  const p = [
    { component: "flange", severity: "low" },
    { component: "elbow", severity: "high" },
  ];
  const { evidence } = await judged(inputs, LIST, { values: { p } }, { evidence: "record" }, { parts });
  expect(evidence.map(({ input, start }) => `${input} ${start}`)).toEqual([12, 31, 36, 42].map((at) => `report ${at}`));
});
