// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the Toolkit's form for a secret
import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { cli } from "../../support/cli.js";
import { filledIn, MODULE, ownConfig, PIPELINE_CONFIG, toolkitProject } from "./staged.js";

const GROUP = "auth/ai_property_extractor.Group.yaml";
const FUNCTION = "functions/ai_property_extractor.Function.yaml";
const TRIGGER = "workflows/ai_property_extractor.WorkflowTrigger.yaml";
const RELEASED = parse(readFileSync(new URL("../../compatibility/staged-module.yaml", import.meta.url), "utf8"));

const scopes = (project, acl = "dataModelInstancesAcl") =>
  project.resource(GROUP).capabilities.flatMap((item) => item[acl]?.scope ?? []);
const inSpaces = (...spaceIds) => ({ spaceIdScope: { spaceIds } });
const stageOwn = (project, ...more) => project.stage("--pipeline-config", "own.yaml", ...more);

describe("a new module", () => {
  it.each([[[]], [["--spaces", "a,b"]]])("is refused without a view, with the ways to give one: %j", async (args) => {
    const project = toolkitProject();
    const { code, stderr } = await project.stage(...args);
    expect([code, project.snapshot()]).toEqual([1, {}]);
    expect(stderr).toMatch(/--pipeline-config.*--env dev.*--example/s);
  });

  it("is written only once its variables name the view and the spaces", async () => {
    const project = toolkitProject();
    expect((await project.stage("--env", "dev")).stderr).toMatch(/dev.yaml: viewSpace.*viewExternalId.*Wrote/s);
    project.set("viewSpace", "plant");
    project.set("viewExternalId", "Order");
    expect((await project.stage()).stderr).toContain("config.dev.yaml: processingSpaces: Name the spaces");
    expect(Object.keys(project.snapshot())).toEqual(["config.dev.yaml"]);
    project.set("processingSpaces", "[north]");
    expect((await project.stage()).stdout).toMatch(/extractorGroupSourceId.*AI_EXTRACTOR_CLIENT_SECRET/);
    expect(project.pipelineConfig()).toMatchObject({
      processing: { spaces: ["north"] },
      spending: { maxModelCallsPerMonth: 10_000 },
    });
    expect(project.resource(TRIGGER).authentication.clientId).toBe("${AI_EXTRACTOR_CLIENT_ID}");
    expect(scopes(project, "agentsAcl")).toEqual([
      { agentExternalIdScope: { externalIds: ["ai_property_extractor_agent"] } },
    ]);
  });

  it("gives each environment's group its own spaces, with no second staging", async () => {
    const project = toolkitProject({ ...filledIn(), ...filledIn({ processingSpaces: "[live]" }, "prod") });
    await project.stage();
    project.set("processingSpaces", "[north]");
    expect(scopes(project)).toEqual([inSpaces("north"), inSpaces("north")]);
  });

  it("may read the spaces of related nodes and lookups, and write only those of its records", async () => {
    const lookup = "{view: {space: s, externalId: A}, matchOn: name, spaces: [tags]}";
    const own = ownConfig()
      .replace("textProperty: t", `textProperty: [t, asset.name], properties: [{property: p, lookup: ${lookup}}]`)
      .replace("spaces: [a, b]", "spaces: [a, b], relationSpaces: {asset: assets}");
    const project = toolkitProject({ "own.yaml": own });
    await stageOwn(project, "--spaces", "a");
    expect(scopes(project)).toEqual([inSpaces("a", "b", "assets", "tags"), inSpaces("a")]);
    expect(scopes(project, "agentsAcl")).toEqual([{ agentExternalIdScope: { externalIds: ["a"] } }]);
  });

  it("keeps a cap that its config states, staging after staging", async () => {
    const project = toolkitProject({ "own.yaml": ownConfig("spending: {maxModelCallsPerMonth: 500000}") });
    expect([(await stageOwn(project)).code, (await project.stage("--check")).code]).toEqual([0, 0]);
    expect(project.pipelineConfig().spending).toEqual({ maxModelCallsPerMonth: 500_000 });
  });

  it("names the model's variables as secrets, and never their values", async () => {
    const project = toolkitProject({
      "own.yaml": ownConfig("llm: {provider: openai, model: m}").replace(/^agent.*\n/, ""),
      ".env": "OPENAI_BASE_URL=https://models.example/v1\nAZURE_OPENAI_API_KEY=other",
    });
    const args = ["stage", ".", "--pipeline-config", "own.yaml"];
    expect((await cli(args, { cwd: project.cwd, env: { OPENAI_API_KEY: "hush-hush" } })).code).toBe(0);
    expect(project.resource(FUNCTION).secrets).toEqual({
      "openai-api-key": "${OPENAI_API_KEY}",
      "openai-base-url": "${OPENAI_BASE_URL}",
    });
    expect(JSON.stringify(project.snapshot())).not.toContain("hush-hush");
    expect(project.has(`${MODULE}/agents`)).toBe(false);
  });
});

describe("a module that a release staged", () => {
  it("keeps its reach, identity and lack of a cap, and is told of the identity", async () => {
    const project = toolkitProject(RELEASED);
    const before = scopes(project);
    for (const args of [[], ["--add-variables"]]) {
      expect((await project.stage(...args)).stdout).toContain("scheduled runs use the client that deploys");
      expect(scopes(project)).toEqual(before);
      const { processing, spending } = project.pipelineConfig(PIPELINE_CONFIG.replace(".config", "_north.config"));
      expect([processing.spaces, spending]).toEqual([[], {}]);
    }
  });
});

describe("what would not run, or not safely, is refused and not written", () => {
  async function refusal(files, ...args) {
    const project = toolkitProject(files);
    const { code, stderr } = await project.stage(...args);
    expect([code, project.snapshot()]).toEqual([1, files]);
    return stderr;
  }
  const secrets = (values) => `'${JSON.stringify({ secrets: values })}'`;

  it.each([
    [{ batchSize: 500 }, "config.dev.yaml: batchSize"],
    [{ llmProvider: "local" }, "llmProvider: A CDF function cannot run the local model"],
    [{ llmProvider: "none" }, "needs learnFrom"],
    [{ llmProvider: "cdf" }, "llmModel: Not set"],
    [{ llmProvider: "openai", llmModel: "m" }, "Add the secret openai-api-key"],
    [
      { llmProvider: "azure", llmModel: "m", extractorFunctionSettings: secrets({ "azure-api-key": "${K}" }) },
      "azure-endpoint",
    ],
    [{ extractorFunctionSettings: `'{"secrets": hush-hush'` }, "extractorFunctionSettings: Not a map"],
    [{ agentExternalId: '""' }, "agentExternalId: Not set"],
    [{ maxCostPerMonth: 50 }, "maxCostPerMonth: No price is known"],
    [{ maxModelCallsPerMonth: '""' }, "needs a monthly cap"],
    [{ stateStoreEnabled: false }, "counted in the state store"],
    [{ customPromptInstructions: "Use ${IDP_CLIENT_SECRET}" }, "It holds ${IDP_CLIENT_SECRET}"],
  ])("in the variables: %j", async (values, message) => {
    const stderr = await refusal(filledIn(values));
    expect(stderr).toContain(message);
    expect(stderr).not.toContain("hush-hush");
  });

  it.each([
    [ownConfig("llm: {provider: local}"), "own.yaml: llm.provider: A CDF function cannot run"],
    [ownConfig("prompt: {customInstructions: 'Key ${SECRET}'}"), "It holds ${SECRET}"],
    [ownConfig("prompt: {examples: [{text: '${SECRET}'}]}"), "It holds ${SECRET}"],
    [ownConfig("prompt: {customInstructions: '{{ site }}'}"), "site: Not set"],
    [ownConfig().replace("t}", "t, timeZone: Mars}"), "no time zone"],
    [ownConfig().replace(/processing.*/, ""), "own.yaml: processing.spaces"],
  ])("in a config: %#", async (own, message) => {
    expect(await refusal({ "own.yaml": own }, "--pipeline-config", "own.yaml")).toContain(message);
  });

  it("in a project whose config files have no variables for the module yet", async () => {
    const files = { "own.yaml": ownConfig("llm: {provider: local}"), "config.dev.yaml": "variables: {}\n" };
    expect(await refusal(files, "--pipeline-config", "own.yaml")).toContain("cannot run the local model");
  });

  it("in a partition outside the config's spaces", async () => {
    expect(await refusal(filledIn(), "--spaces", "a,east")).toContain("processingSpaces");
  });

  it("as the user has edited the module's files", async () => {
    const project = toolkitProject(filledIn());
    await project.stage();
    project.edit(`${MODULE}/${FUNCTION}`, /<<.*/, () => "envVars: {OPENAI_API_KEY: '${KEY}', OPENAI_MODEL: m}");
    project.set("llmProvider", "openai");
    expect((await project.stage()).code).toBe(0);
    project.edit(`${MODULE}/${PIPELINE_CONFIG}`, '"{{ llmProvider }}"', "local");
    expect((await project.stage("--check")).stderr).toContain("cannot run the local model");
  });
});
