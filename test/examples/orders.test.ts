import { cpSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { cli, scratch } from "../support/cli.js";
import { recordsIn } from "../support/scripted-model.js";
import { stepsIn } from "./steps.js";

const steps = stepsIn("examples/orders/README.md");

function example() {
  const folder = scratch();
  cpSync("examples/orders", folder.cwd, { recursive: true, filter: (path) => !path.includes(".ai-extractor") });
  return folder;
}

it("the documented example does what its tables say", async () => {
  const { cwd } = example();
  const asked = [];
  const model = {
    name: "scripted",
    async complete({ messages }) {
      const records = recordsIn(messages).map(({ id, text }) => {
        asked.push(text);
        const failedPart = /shaft seal|bearing/.exec(text)?.[0] ?? null;
        return { id, values: { failedPart }, evidence: { failedPart } };
      });
      return { text: JSON.stringify({ records }), finish: "stop" };
    },
  };
  expect(steps.map(({ rows }) => rows.length)).toEqual([3, 3]);
  for (const { commands, rows } of steps) {
    for (const command of commands) {
      const { code, stderr } = await cli(command, { cwd, model });
      expect(code, stderr).toBe(0);
    }
    for (const [, id, part, place] of rows) {
      const [{ value, answer }] = (await cli(["explain", `plant:${id}`, "--local", "--json"], { cwd })).json.properties;
      expect([value ?? "", answer.evidence[0]?.node ?? ""], id).toEqual([part, place.replace(/^the \w+ /, "plant:")]);
    }
  }
  await cli(["export", "--out", "out.jsonl", "--local"], { cwd });
  expect(readFileSync(`${cwd}/out.jsonl`, "utf8")).toContain(
    '"failedPartEvidence":["bearing (plant:inspection-2.pdf)"]',
  );
  await cli(["report", "--all", "--out", "out.html", "--local"], { cwd });
  expect(readFileSync(`${cwd}/out.html`, "utf8")).toContain("plant:op-20");
  expect(asked).toHaveLength(5);
  expect(asked.join()).toMatch(/mainAsset.name: Cooling fan B.*files.\$content\[1]: Inspection report.*\[email]/s);
});

it("loads a folder again, with what has changed in it", async () => {
  const { cwd, write } = example();
  const load = () => cli(["load", "data_modeling", "reports", "--config", "config.yaml", "--json"], { cwd });
  write("reports/2026/Note.TXT", Buffer.from("\ufeffPumpe går varm\r\n", "utf16le"));
  write("reports/photo.jpg", "");
  expect((await load()).json.records).toMatchObject([{ file: "reports", created: 2 }]);
  write("reports/2026/Note.TXT", "new");
  expect((await load()).json.records).toMatchObject([{ created: 0, changed: 1, unchanged: 1 }]);
  write("reports/broken.pdf", "not a PDF");
  expect((await load()).json.message).toMatch(/broken.pdf cannot be read as a PDF/);
});

it("loads edges", async () => {
  const { cwd, write } = example();
  const connection =
    "{connectionType: multi_edge_connection, type: {space: plant, externalId: near}, source: {space: cdf_cdm, externalId: CogniteAsset, version: v1}}";
  const view = readFileSync("examples/orders/data_modeling/Order.View.yaml", "utf8");
  write("data_modeling/Order.View.yaml", `${view}  nearby: ${connection}\n`);
  write("config.yaml", readFileSync("examples/orders/config.yaml", "utf8").replace("mainAsset.name", "nearby.name"));
  write("near.csv", "startNode;endNode\nwo-1;fan-b\n");
  await cli(["load", "data_modeling", "orders.csv", "--config", "config.yaml"], { cwd });
  await cli(["load", "assets.csv", "--view", "cdf_cdm:CogniteAsset/v1", "--space", "plant"], { cwd });
  expect((await cli(["load", "near.csv", "--edges", "near"], { cwd })).stderr).toContain("Use one of: nearby.");
  expect((await cli(["load", "near.csv", "--edges", "nearby"], { cwd })).stdout).toContain("1 new");
  expect((await cli(["load", "near.csv", "--edges", "nearby"], { cwd })).stdout).toContain("1 unchanged");
  const { json } = await cli(["explain", "plant:wo-1", "--local", "--json"], { cwd });
  expect(json.text).toContainEqual({ name: "nearby.name[1]", node: "plant:fan-b", text: "Cooling fan B" });
});
