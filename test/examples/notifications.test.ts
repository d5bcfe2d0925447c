import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { LocalProject } from "../../src/cdf/emulator/project.js";
import { cli, scratch } from "../support/cli.js";
import { recordsIn } from "../support/scripted-model.js";
import { stepsIn } from "./steps.js";

/** The first whose words the text holds is the answer, so corrections come first. */
const ANSWERS = [
  ["false alarm", [], null, null],
  ["Feil tag", ["23 KA 9102"], "Vibration", "Vibrasjon"],
  ["Oil leak", ["21PA1001"], "Leakage", "Oil leak"],
  ["Vibrasjon", ["23 KA 9101"], "Vibration", "Vibrasjon"],
  ["Kjøler", ["23-ha-9114"], "Overheating", "går varm"],
  ["does not close", ["24-XV-0310"], "Stuck", "does not close"],
];

const steps = stepsIn("examples/notifications/README.md");

function findings(cwd, externalId) {
  const project = LocalProject.open(join(cwd, ".ai-extractor/project.db"));
  const sources = [{ source: { type: "view", space: "maintenance", externalId: "Findings", version: "v1" } }];
  const { items } = project.api("POST", "/models/instances/byids", {
    items: [{ instanceType: "node", space: "maintenance", externalId }],
    sources,
  });
  project.close();
  return items[0]?.properties?.maintenance?.["Findings/v1"] ?? {};
}

it("the documented example does what its tables say", async () => {
  const { cwd } = scratch();
  cpSync("examples/notifications", cwd, { recursive: true, filter: (path) => !path.includes(".ai-extractor") });
  const prompts = [];
  const model = {
    name: "scripted",
    async complete({ messages }) {
      prompts.push(messages.map(({ content }) => content).join("\n"));
      const records = recordsIn(messages).map(({ id, text }) => {
        const [, equipment, failureMode, quote] = ANSWERS.find(([words]) => text.includes(words));
        return { id, values: { equipment, failureMode }, evidence: { equipment, failureMode: quote } };
      });
      return { text: JSON.stringify({ records }), finish: "stop" };
    },
  };

  const outputs = [];
  expect(steps.map(({ rows }) => rows.length)).toEqual([4, 4]);
  for (const { commands, rows } of steps) {
    for (const command of commands) {
      const { code, stdout, stderr } = await cli(command, { cwd, model });
      expect(code, stderr).toBe(0);
      outputs.push(stdout);
    }
    for (const [, id, , equipment, failureMode] of rows) {
      const found = findings(cwd, id);
      const linked = [
        (found.equipment ?? []).map(({ externalId }) => externalId).join(),
        found.failureMode?.externalId ?? "",
      ];
      expect(linked, id).toEqual([equipment, failureMode]);
    }
  }

  expect(prompts).toHaveLength(6);
  expect(prompts[0]).toMatch(
    /"Leakage": Oil, gas or water escapes.*shortText: .*longText: .*\[email].*workCentre: MECH/s,
  );
  expect(prompts.join()).toContain("tlf [phone]");
  expect(prompts.join()).not.toMatch(/example\.com|22 00 00 00/);
  expect(outputs[4]).toMatch(/valve-old.*valve-new/s);
  expect(findings(cwd, "n-1").provenance).toBeUndefined();
  expect(findings(cwd, "n-2").provenance).toMatchObject({
    equipment: [{ value: { externalId: "compressor-2" }, quote: "23 KA 9102", model: "scripted" }],
    failureMode: [{ value: { externalId: "vibration" }, quote: "Vibrasjon" }],
  });
});
