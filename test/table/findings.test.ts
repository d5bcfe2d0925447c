import { expect, test } from "vitest";
import { userFolder } from "../support/user-folder.js";

const FIELDS = [
  "component",
  { name: "severity", allowedValues: ["low", "high"] },
  { name: "wallLoss", unit: "length:millim" },
];
const PROPERTIES = [
  { property: "findings", fields: FIELDS },
  { property: "pressure", unit: "pressure:bar" },
];
const config = (properties = PROPERTIES) =>
  JSON.stringify({
    llm: { provider: "openai", model: "m" },
    extraction: { textProperty: "text", evidence: "record", properties },
  });
const cell = (value) => `"${JSON.stringify(value).replaceAll('"', '""')}"`;
const NOTE = "elbow high 2 cm; flange low at 200 kPa";

function folderWith(rows, properties?) {
  const place = userFolder({ "in.csv": `${rows.join("\n")}\n`, "a.yaml": config(properties) });
  place.model.answer = (text) => ({
    findings: [...text.matchAll(/(\w+) (high|low)( \d cm)?/g)].map(([, component, severity, wallLoss]) => ({
      component,
      severity,
      wallLoss,
    })),
    pressure: /\d+ kPa/.test(text) ? 200 : null,
  });
  return place;
}

test("a file gets quantities and findings with no CDF, and export writes a row for each finding", async () => {
  const place = folderWith(["id,text", `1,${NOTE}`, "2,nothing found"]);
  await place.run("extract in.csv --config a.yaml");
  const elbow = { component: "elbow", severity: "high", wallLoss: 20 };
  expect(place.read("in.extracted.csv")).toContain(
    `${cell([elbow, { component: "flange", severity: "low", wallLoss: null }])},2`,
  );

  await place.run("export in.csv --config a.yaml --row-per findings --out rows.jsonl");
  const rows = place
    .read("rows.jsonl")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(rows).toMatchObject([
    {
      id: "1",
      "findings.component": "elbow",
      "findings.wallLoss": 20,
      "findings.wallLossEvidence": ["2 cm"],
      pressure: 2,
    },
    { id: "1", "findings.component": "flange", "findings.severitySource": "model", "findings.wallLossEvidence": null },
  ]);
  const refused = await place.run("export in.csv --config a.yaml --row-per pressure --out rows.csv");
  expect(refused.stderr).toContain("a property with no fields");
});

test("a unit that is not known is refused before any row is asked about", async () => {
  const place = folderWith(["text", NOTE], [{ property: "pressure", unit: "pressure:barr" }]);
  expect((await place.run("extract in.csv --config a.yaml")).stderr).toContain('Did you mean "pressure:bar"?');
  expect(place.model.asked).toEqual([]);
});

test("eval takes a label that rounds a conversion by at most 1%", async () => {
  const place = folderWith(
    ["text,pressure", "a 200 kPa,29", "b 200 kPa,29.01", "c 200 kPa,29.1"],
    [{ property: "pressure", unit: "pressure:psi" }],
  );
  const { json } = await place.run("eval in.csv --config a.yaml --json");
  expect(json.configs[0].properties).toMatchObject([{ found: 2, missed: 1 }]);
});

test("eval scores whole findings, and each field within the findings that go together", async () => {
  const labels = [
    { component: "Flange", severity: "high" },
    { component: "elbow", severity: "HIGH", wallLoss: "0.02 m" },
    { component: "nozzle", severity: "low" },
  ];
  const place = folderWith(["text,findings,pressure", `${NOTE},${cell(labels)},2000 mbar`]);
  const { json } = await place.run("eval in.csv --config a.yaml --json");
  expect(
    json.configs[0].properties.map(({ property, found, missed, wrong }) => [property, found, missed, wrong]),
  ).toEqual([
    ["findings", 1, 2, 1],
    ["findings.component", 2, 1, 0],
    ["findings.severity", 1, 2, 1],
    ["findings.wallLoss", 1, 0, 0],
    ["pressure", 1, 0, 0],
  ]);
  expect((await place.run("eval in.csv --config a.yaml")).stdout).toMatch(/findings\.component +1 +1\.00 +0\.67/);
});
