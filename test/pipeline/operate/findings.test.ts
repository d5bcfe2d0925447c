import { expect, test } from "vitest";
import { systemClock } from "../../../src/base/clock.js";
import { scratch } from "../../support/cli.js";
import { queueOf } from "../../support/reviewing.js";
import { answerTo, command, extracting } from "./operator.js";

const fields = [
  "component",
  { name: "severity", allowedValues: ["low", "high"] },
  { name: "wallLoss", unit: "length:millim" },
];
const properties = { findings: { type: { type: "json", list: true } } };
const THEIRS = { component: "valve", severity: "low" };
const ELBOW = { component: "elbow", severity: "high", wallLoss: 20 };

async function inspected(property, records) {
  const world = extracting(
    [{ property: "findings", fields, ...property }],
    { extraction: { evidence: "record" } },
    { properties },
  );
  world.model.answer = () => ({ findings: [{ component: "elbow", severity: "high", wallLoss: "2 cm" }] });
  world.put(records);
  await world.later().call();
  return world;
}

const appended = () =>
  inspected({ writeMode: "append" }, { a: { description: "elbow high, 2 cm lost", findings: [THEIRS] } });

test("explain gives the words behind each part, and undo takes back only our findings", async () => {
  const world = (await appended()).later();
  expect((await command(world, "explain plant:a")).stdout).toContain('"2 cm" in description, for wallLoss 20');
  await answerTo(world, "undo last");
  expect(world.get("a").findings).toEqual([THEIRS]);
});

test("an export of a view has a row for each finding, with its own source and quotes", async () => {
  const world = (await appended()).later();
  const { cwd, read } = scratch();
  // A virtual clock would leap to the deadline while the disk is busy.
  const realTime = { clock: { ...systemClock, now: world.clock.now }, transport: world.project.transport };
  await answerTo(world, "export --row-per findings --out rows.jsonl", { cwd, ...realTime });
  const rows = read("rows.jsonl").trim().split("\n");
  expect(rows.map((row) => JSON.parse(row))).toMatchObject([
    { externalId: "a", "findings.component": "valve", "findings.componentSource": "person", "findings.wallLoss": null },
    {
      externalId: "a",
      "findings.wallLoss": 20,
      "findings.wallLossSource": "model",
      "findings.wallLossEvidence": ["2 cm"],
    },
  ]);
});

test("findings that people have coded answer the same text, and are shown to the model for a like one", async () => {
  const coded = Array.from({ length: 40 }, (_, n) => [
    `coded-${n}`,
    { description: `elbow ${n + 100} high, 2 cm lost`, findings: [ELBOW] },
  ]);
  const world = await inspected(
    { learnFrom: true },
    { ...Object.fromEntries(coded), same: "elbow 100 high, 2 cm lost", like: "elbow high, 2 cm gone" },
  );
  expect([world.get("same").findings, world.get("like").findings]).toEqual([[ELBOW], [ELBOW]]);
  const prompt = world.model.requests
    .find(({ messages }) => messages.at(-1).content.includes("gone"))
    .messages.at(-1).content;
  expect(prompt).toContain('"wallLoss":"2 cm"');
});

test("held findings are corrected in review, where each part is checked and converted", async () => {
  const world = (await inspected({ minAccuracy: 0.9 }, { a: "elbow high, 2 cm lost" })).later();
  expect(world.get("a").findings).toBeUndefined();
  const { items, decide } = await queueOf(world);
  const [item] = await items();
  const refused = await decide(item, { kind: "correct", value: [{ ...ELBOW, severity: "awful" }] });
  expect(JSON.stringify(refused)).toContain("has a wrong severity");
  await decide(item, { kind: "correct", value: [{ component: "elbow", severity: "LOW", wallLoss: '1"' }] });
  expect(world.get("a").findings).toEqual([{ component: "elbow", severity: "low", wallLoss: 25.4 }]);
});
