import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { callFunction } from "./support/processes.js";
import { startCdf } from "./support/servers.js";
import { toolkitProject, WORK_ORDER } from "./support/toolkit.js";

/* One deployment, from staging to an upgrade. Each check goes on from the one before. */

const INSTRUCTIONS = `Write "n/a" for none: it's # fine, even with \\d or {braces} in Blåbær.`;
const STATE = "/raw/dbs/ai_extractor_state/tables/extraction_state/rows";
const cdf = await startCdf();
const toolkit = toolkitProject(cdf);
let folder: string;

const call = (data) =>
  callFunction(folder, cdf, { data: { ...toolkit.scheduledPayloads()[0], ...data }, tokens: [toolkit.groupToken()] });
const extractionCount = () => cdf.api("GET", `${STATE}/ai_extractor_example:WO-1`).columns.extraction_count;

beforeAll(async () => {
  await toolkit.stage("--example");
  const properties = [
    { property: "discipline", writeMode: "overwrite" },
    "downtimeHours",
    { property: "parts", writeMode: "append" },
  ];
  toolkit.setVariables({ customPromptInstructions: INSTRUCTIONS, extractionProperties: JSON.stringify(properties) });
});

it("builds with no problem reported", async () => {
  expect(await toolkit.build()).toEqual([]);
});

it("deploys, and a second deploy changes neither the function nor the pipeline config", async () => {
  expect(await toolkit.deploy()).toEqual(
    expect.arrayContaining(["POST /functions", "POST /extpipes/config", "POST /groups"]),
  );
  // The Toolkit writes an agent again unless its file names the runtime version that CDF chose.
  expect(await toolkit.deploy()).toEqual(["POST /ai/agents"]);
});

it("runs on py313, with an agent that has the project's default model", () => {
  const [agent] = cdf.api("POST", "/ai/agents/byids", { items: [{ externalId: "ai_property_extractor_agent" }] }).items;
  const [{ defaultLanguageModel }] = cdf.api("GET", "/ai/services/availability").items;
  expect([toolkit.deployedFunction().runtime, agent.model]).toEqual(["py313", defaultLanguageModel]);
});

it("passes its self-test with the group's capabilities alone", async () => {
  folder = await toolkit.unpack();
  expect(readdirSync(folder).sort()).toEqual(["extractor.mjs", "handler.py", "requirements.txt"]);
  const { result } = await call({ selfTest: true });
  expect(result.checks.filter(({ ok }) => !ok)).toEqual([]);
  expect([result.status, cdf.runs()]).toEqual(["success", []]);
});

it("writes the values, from the config as the Toolkit deployed it", async () => {
  const { result, log } = await call();
  expect(result).toMatchObject({ status: "success", stopReason: "caught_up", updated: 3, failed: 0, warnings: [] });
  expect(cdf.values(WORK_ORDER)).toMatchObject({
    "WO-1": { discipline: "mechanical", downtimeHours: 6, parts: ["seal", "bearing"] },
    "WO-2": { discipline: "electrical", parts: ["contactor"] },
    "WO-3": { discipline: "instrumentation" },
  });
  expect(cdf.model.prompts.at(-1)).toContain(INSTRUCTIONS);
  expect(cdf.runs()).toMatchObject([{ status: "success" }]);
  expect(log).toContain(`[INFO] ${result.message}`);
});

it("asks nothing when nothing has changed", async () => {
  expect((await call()).result).toMatchObject({ status: "success", usage: { modelCalls: 0 } });
});

it("asks again with resetState, and keeps the history", async () => {
  expect((await call({ resetState: true })).result).toMatchObject({ status: "success", asked: 3 });
  expect(cdf.values(WORK_ORDER)["WO-1"].parts).toEqual(["seal", "bearing"]);
  expect(extractionCount()).toBe(2);
});

it("starts the history anew with clearHistory", async () => {
  expect((await call({ resetState: true, clearHistory: true })).result).toMatchObject({ status: "success", asked: 3 });
  expect(extractionCount()).toBe(1);
});

it("was refused nothing that it needs along the way, and its group cannot make a node", async () => {
  const refused = cdf.requests.filter(({ status }) => status === 401 || status === 403).map(({ call }) => call);
  // The self-test asks for its capabilities, and does without them.
  expect(refused).toEqual(["GET /api/v1/token/inspect"]);
  const response = await fetch(`${cdf.env.CDF_URL}/api/v1/projects/local/models/instances`, {
    method: "POST",
    headers: { authorization: `Bearer ${toolkit.groupToken()}` },
    body: JSON.stringify({ items: [{ instanceType: "node", space: WORK_ORDER.space, externalId: "new" }] }),
  });
  expect(response.status).toBe(403);
});

it("deploys the function anew when its code changes, and leaves the config and the values", async () => {
  const before = toolkit.deployedFunction().id;
  appendFileSync(join(toolkit.installed, "dist/function/extractor.mjs"), "// A newer release.\n");
  await toolkit.stage();
  expect(await toolkit.build()).toEqual([]);
  expect(await toolkit.deploy()).not.toContain("POST /extpipes/config");
  expect(toolkit.deployedFunction().id).not.toBe(before);
  expect(readFileSync(join(await toolkit.unpack(), "extractor.mjs"), "utf8")).toContain("// A newer release.");
  expect(cdf.values(WORK_ORDER)["WO-1"].discipline).toBe("mechanical");
});

it("is told by the Toolkit of a model that the project lacks, and deploys one that it has", async () => {
  toolkit.setVariables({ extractorAgentModel: "azure/retired", extractorAgentRuntimeVersion: "1.0.0" });
  await toolkit.stage();
  expect(JSON.stringify(await toolkit.build())).toContain("'azure/retired' is not available");
  toolkit.setVariables({ extractorAgentModel: "azure/gpt-5" });
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  const { items } = cdf.api("POST", "/ai/agents/byids", { items: [{ externalId: "ai_property_extractor_agent" }] });
  expect(items[0].model).toBe("azure/gpt-5");
  // With its runtime version pinned, the agent is not written again.
  expect(await toolkit.deploy()).not.toContain("POST /ai/agents");
});
