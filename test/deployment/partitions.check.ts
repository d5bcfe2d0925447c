import { expect, it } from "vitest";
import { callFunction } from "./support/processes.js";
import { keywordModel, startCdf, startOpenAi } from "./support/servers.js";
import { toolkitProject } from "./support/toolkit.js";

const ASSET = { type: "view", space: "cdf_cdm", externalId: "CogniteAsset", version: "v1" };
const KEY = "a-key-for-the-mock-only";
const INSTRUCTIONS = `Parts:\n  - "seal": it's # one word\n\nNothing else.`;
const ASSETS = `agent: {externalId: ai_property_extractor_agent}
view: {space: cdf_cdm, externalId: CogniteAsset}
extraction: {textProperty: description, properties: [tags]}
`;
const PARTITIONS = `
- north
- {name: south_pumps, space: south, filters: [{type: prefix, property: description, value: Pump}]}
- {name: south_motors, space: south, filters: [{type: prefix, property: description, value: Motor}]}
`;

it("runs the deployed tasks side by side, each on its own nodes and table", async () => {
  const [cdf, model] = [await startCdf(), keywordModel()];
  cdf.addNodes(ASSET, "north", { N1: "Pump 1: seal", N2: "Motor 2: contactor", skipped: "Pump 3: seal" });
  cdf.addNodes(ASSET, "south", { S1: "Pump 4: bearing", S2: "Motor 5: contactor" });
  cdf.addNodes(ASSET, "east", { E1: "Pump 6: seal" });
  const toolkit = toolkitProject(cdf, { "partitions.yaml": PARTITIONS });
  const options = ["--partitions", "partitions.yaml", "--no-agent", "--env", "dev"];
  await expect(toolkit.stage(...options)).rejects.toThrow("viewSpace");
  toolkit.setVariables({
    viewSpace: ASSET.space,
    viewExternalId: ASSET.externalId,
    llmProvider: "openai",
    llmModel: "mock",
    llmConcurrency: 1,
    processingFilters: JSON.stringify([
      { type: "in", property: ["node", "externalId"], value: ["N1", "N2", "S1", "S2", "E1"] },
    ]),
    customPromptInstructions: INSTRUCTIONS,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the Toolkit fills these in
    extractorFunctionSettings: '{"secrets": {"openai-api-key": "${MODEL_KEY}", "openai-base-url": "${MODEL_URL}"}}',
  });
  await toolkit.stage(...options);
  expect(await toolkit.build()).toEqual([]);
  const secrets = { "openai-api-key": KEY, "openai-base-url": await startOpenAi(model, KEY) };
  await toolkit.deploy({ MODEL_KEY: KEY, MODEL_URL: secrets["openai-base-url"] });
  expect(Object.keys(toolkit.deployedFunction().secrets)).toEqual(Object.keys(secrets));
  expect(toolkit.read("modules/cdf_ai_extractor/functions/ai_property_extractor.Function.yaml")).not.toContain(KEY);

  // No task gets an answer until all three, which ask one at a time, are waiting for one.
  const [folder, payloads] = [await toolkit.unpack(), toolkit.scheduledPayloads()];
  model.beforeAnswer = () => expect.poll(() => model.prompts.length, { timeout: 60_000 }).toBeGreaterThanOrEqual(3);
  const calls = payloads.map((data) => callFunction(folder, cdf, { data, secrets, tokens: [toolkit.groupToken()] }));
  const outcomes = await Promise.all(calls);

  expect(outcomes.map(({ result }) => [result.status, result.updated])).toEqual([
    ["success", 2],
    ["success", 1],
    ["success", 1],
  ]);
  expect(model.texts.sort()).toEqual(["Motor 2: contactor", "Motor 5: contactor", "Pump 1: seal", "Pump 4: bearing"]);
  expect(model.prompts[0]).toContain(INSTRUCTIONS);
  expect(cdf.values(ASSET)).toMatchObject({
    N1: { tags: ["seal"] },
    S1: { tags: ["bearing"] },
    S2: { tags: ["contactor"] },
  });
  const keysOf = (name) =>
    cdf
      .api("GET", `/raw/dbs/ai_extractor_state/tables/extraction_state_${name}/rows`)
      .items.map(({ key }) => key)
      .sort();
  expect(["north", "south_pumps", "south_motors"].map(keysOf)).toEqual([
    ["_metadata", "north:N1", "north:N2"],
    ["_metadata", "south:S1"],
    ["_metadata", "south:S2"],
  ]);
  expect(JSON.stringify(outcomes)).not.toContain(KEY);
});

it("can give each partition a function schedule in place of the workflow, and stop one", async () => {
  const cdf = await startCdf();
  for (const space of ["north", "south"]) cdf.addNodes(ASSET, space, { A1: "Pump 1: seal" });
  const toolkit = toolkitProject(cdf, { "assets.yaml": ASSETS });
  await toolkit.stage("--pipeline-config", "assets.yaml", "--scheduler", "function", "--spaces", "north,south");
  expect(await toolkit.build()).toEqual([]);
  expect(await toolkit.deploy()).not.toContain("POST /workflows");
  const scheduled = () =>
    cdf
      .api("POST", "/functions/schedules/list")
      .items.map(({ id }) => cdf.api("GET", `/functions/schedules/${id}/input_data`).data.ExtractionPipelineExtId)
      .sort();
  expect(scheduled()).toEqual(["ep_ai_property_extractor_north", "ep_ai_property_extractor_south"]);

  await toolkit.stage("--spaces", "north");
  expect(await toolkit.build()).toEqual([]);
  await toolkit.deploy();
  expect(scheduled()).toEqual(["(stopped)", "ep_ai_property_extractor_north"]);
  const { result } = await callFunction(await toolkit.unpack(), cdf, {
    data: { ExtractionPipelineExtId: "(stopped)" },
  });
  expect(result).toMatchObject({ status: "failure", usage: { modelCalls: 0 } });
});

it("builds for a data-modeling-only project, with no credentials", async () => {
  const toolkit = toolkitProject({ env: {} });
  await toolkit.stage("--data-modeling-only", "--example");
  expect(await toolkit.build()).toEqual([]);
});
