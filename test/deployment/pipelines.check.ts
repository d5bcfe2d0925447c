import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { callFunction, start } from "./support/processes.js";
import { startCdf } from "./support/servers.js";
import { toolkitProject, WORK_ORDER } from "./support/toolkit.js";

/* A site that starts with one pipeline, adds two and removes one. Each check goes on from the one before. */

const core = (externalId) => ({ type: "view", space: "cdf_cdm", externalId, version: "v1" });
const config = (view) => `agent: {externalId: "{{ agentExternalId }}"}
view: {space: cdf_cdm, externalId: ${view}}
extraction: {textProperty: description, properties: [tags]}
`;
const OWN_VARIABLES = `
      extractorGroupSourceId_field-notes: field-group
      maxModelCallsPerMonth_field-notes: 1
`;

/** The agent, and the example's nodes once they hold more than their file does. */
const AT_EVERY_DEPLOY = ["POST /ai/agents", "POST /models/instances"];

const cdf = await startCdf();
const toolkit = toolkitProject(cdf, {
  "assets.yaml": config("CogniteAsset"),
  "notes.yaml": `${config("CogniteActivity")}processing: {spaces: [field]}\n`,
});
let folder: string;

/** What the pipeline's trigger would do, with its group's capabilities and no others. */
function runScheduled(suffix, group = suffix) {
  const tokens = [toolkit.groupToken(`gp_ai_property_extractor${group}`)];
  const payloads = toolkit.scheduledPayloads(`wf_ai_property_extractor${suffix}`);
  return Promise.all(payloads.map(async (data) => (await callFunction(folder, cdf, { data, tokens })).result));
}

const paused = () =>
  Object.values(toolkit.triggers()).flatMap(({ externalId, isPaused }) => (isPaused ? [externalId] : []));

async function statusOfAll(env = {}) {
  const args = [join(toolkit.installed, "dist/cli.js"), "status", "--all", "--json"];
  return JSON.parse((await start(process.execPath, args, { env: { ...cdf.env, ...env } }).ended).stdout).pipelines;
}

beforeAll(async () => {
  await toolkit.stage("--example");
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  folder = await toolkit.unpack();
  expect(await runScheduled("")).toMatchObject([{ status: "success", updated: 3 }]);
});

it("adds two pipelines beside a deployed one, and leaves its function and state", async () => {
  cdf.addNodes(core("CogniteAsset"), "north", { N1: "Pump 1: seal" });
  cdf.addNodes(core("CogniteAsset"), "south", { S1: "Pump 2: bearing" });
  cdf.addNodes(core("CogniteActivity"), "field", { F1: "Motor 3: contactor", F2: "Motor 4: contactor" });
  await toolkit.stage("--pipeline", "assets", "--pipeline-config", "assets.yaml", "--spaces", "north,south");
  toolkit.write("config.dev.yaml", toolkit.read("config.dev.yaml") + OWN_VARIABLES);
  await toolkit.stage("--pipeline", "field-notes", "--pipeline-config", "notes.yaml", "--schedule", "0 * * * *");
  expect(await toolkit.build()).toEqual([]);
  expect(await toolkit.deploy()).not.toContain("POST /functions");
  expect(await toolkit.deploy()).toEqual(AT_EVERY_DEPLOY);
  expect(await runScheduled("")).toMatchObject([{ status: "success", usage: { modelCalls: 0 } }]);
  expect(cdf.values(WORK_ORDER)["WO-1"].discipline).toBe("mechanical");
});

it("runs each on its own schedule, nodes, cap and group", async () => {
  const triggers = cdf.api("GET", "/workflows/triggers").items;
  expect(Object.fromEntries(triggers.map((each) => [each.externalId, each.triggerRule.cronExpression]))).toEqual({
    wf_ai_property_extractor_trigger: "*/10 * * * *",
    wf_ai_property_extractor_assets_trigger: "*/10 * * * *",
    "wf_ai_property_extractor_field-notes_trigger": "0 * * * *",
  });
  expect(cdf.api("GET", "/groups").items.find(({ name }) => name.endsWith("notes")).sourceId).toBe("field-group");
  expect(await runScheduled("_assets")).toMatchObject(Array(2).fill({ status: "success", updated: 1, warnings: [] }));
  expect(await runScheduled("_field-notes")).toMatchObject([{ stopReason: "spend_budget", updated: 1 }]);
  expect(cdf.values(core("CogniteAsset"))).toMatchObject({ N1: { tags: ["seal"] }, S1: { tags: ["bearing"] } });
  expect(cdf.runs("assets_north")).toMatchObject([{ status: "success" }]);
});

it("keeps one pipeline's group out of another pipeline", async () => {
  const [result] = await runScheduled("_field-notes", "_assets");
  expect(result).toMatchObject({ status: "failure", message: expect.stringContaining("extractionConfigsAcl") });
});

it("shows them all in one status, as far as the caller may read them", async () => {
  expect(await statusOfAll()).toMatchObject([
    { pipeline: "assets_north", backlog: { records: 0 } },
    { pipeline: "assets_south", backlog: { records: 0 } },
    { pipeline: "ep_ai_property_extractor", spending: { modelCalls: 3 } },
    { pipeline: "field-notes", backlog: { records: 1 } },
  ]);
  const seen = await statusOfAll({ CDF_TOKEN: toolkit.groupToken("gp_ai_property_extractor_assets") });
  expect(seen.map((row) => "error" in row)).toEqual([false, false, true, true]);
});

it("stops one that is removed, and names exactly what the Toolkit leaves behind", async () => {
  const printed = await toolkit.stage("--remove-pipeline", "field-notes");
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  expect(paused()).toEqual(["wf_ai_property_extractor_field-notes_trigger"]);
  expect(await toolkit.deploy()).toEqual(AT_EVERY_DEPLOY);
  const deployed = [
    ...["/workflows/triggers", "/extpipes"].flatMap((path) => cdf.api("GET", path).items.map((i) => i.externalId)),
    ...["/groups", "/raw/dbs/ai_extractor_state/tables"].flatMap((path) =>
      cdf.api("GET", path).items.map((i) => i.name),
    ),
  ];
  expect(deployed.filter((id) => printed.includes(`"${id}"`))).toEqual(deployed.filter((id) => /field-notes/.test(id)));
  expect(printed).toContain('client.workflows.triggers.delete("wf_ai_property_extractor_field-notes_trigger")');
});

it("resumes it when it is added again", async () => {
  await toolkit.stage("--pipeline", "field-notes", "--pipeline-config", "notes.yaml");
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  expect(paused()).toEqual([]);
});
