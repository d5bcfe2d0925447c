import { describe, expect, it } from "vitest";
import { filledIn, MODULE, ownConfig, toolkitProject } from "./staged.js";

const AGENT = "agents/ai_property_extractor.Agent.yaml";
const OWN = ownConfig();

/** A project that is staged for dev and prod, with these variables changed afterwards. */
async function withVariables(changes, files) {
  const project = toolkitProject({ ...files, ...filledIn(), ...filledIn({}, "prod") });
  await project.stage();
  for (const [env, values] of Object.entries(changes)) {
    for (const [name, value] of Object.entries(values)) project.set(name, value, env);
  }
  return project;
}

describe("with a pipeline config of the user's own", () => {
  const stage = (project, ...more) => project.stage("--pipeline-config", "own.yaml", "--json", ...more);

  it.each(["", "spending:\n", "spending: {maxTokensPerMonth: null}\n"])(
    "an environment's caps take effect where it has none: %j",
    async (spending) => {
      const project = await withVariables({ dev: { maxTokensPerMonth: 9000 } }, { "own.yaml": OWN + spending });
      expect((await stage(project)).code).toBe(0);
      expect(project.pipelineConfig().spending).toEqual({ maxTokensPerMonth: 9000, maxModelCallsPerMonth: 10000 });
      project.edit("config.dev.yaml", /maxModelCallsPerMonth: .*/, "maxModelCallsPerMonth: 5");
      expect(project.pipelineConfig().spending).toEqual({ maxTokensPerMonth: 9000, maxModelCallsPerMonth: 5 });
    },
  );

  it("each partition gets them", async () => {
    const project = await withVariables({ dev: { maxModelCallsPerMonth: 0 } }, { "own.yaml": OWN });
    await stage(project, "--spaces", "a,b");
    const { spending } = project.pipelineConfig("extraction_pipelines/ai_property_extractor_b.config.yaml");
    expect(spending).toEqual({ maxModelCallsPerMonth: 0 });
  });

  it("a cap that would loosen an environment's is refused, and nothing is written", async () => {
    const own = `${OWN}spending: {maxModelCallsPerMonth: 5000}\n`;
    const project = await withVariables({ prod: { maxModelCallsPerMonth: 100 } }, { "own.yaml": own });
    const before = project.snapshot();
    const { code, stdout, stderr } = await stage(project);
    expect([code, project.snapshot()]).toEqual([1, before]);
    expect(stdout + stderr).toMatch(/own\.yaml.*maxModelCallsPerMonth: It is 5000.*100 in config\.prod\.yaml/);
  });

  it("the variables that are set and have no effect are named", async () => {
    const own = `${OWN.replace("spaces:", "batchSize: {{ batchSize }}, spaces:")}spending: {maxTokensPerMonth: 10}\n`;
    const prod = { viewSpace: "live", batchSize: 50, maxTokensPerMonth: 99, stateStoreTable: "mine" };
    const { json } = await stage(await withVariables({ prod }, { "own.yaml": own }));
    expect(json.notes).toEqual([
      expect.stringMatching(/^config\.dev\.yaml: no effect.*: viewSpace, viewExternalId, processingSpaces\./),
      expect.stringMatching(
        /^config\.prod\.yaml: no effect.*own\.yaml.*: viewSpace, viewExternalId, processingSpaces, maxTokensPerMonth, stateStoreTable\./,
      ),
      expect.stringMatching(/^config\.prod\.yaml: .*another state table in place of ai_extractor_state\/mine,/),
    ]);
  });

  it("a new project is told that the variables do not count", async () => {
    const { json } = await stage(toolkitProject({ "own.yaml": OWN }));
    expect(json.notes).toContainEqual(expect.stringContaining("count only where own.yaml uses them"));
  });
});

describe.each([
  ["model", "extractorAgentModel", "aws/mine"],
  ["runtimeVersion", "extractorAgentRuntimeVersion", "1.1.0"],
])("the agent's %s", (key, name, value) => {
  it("is left out by default", async () => {
    expect((await withVariables({})).resource(AGENT)).not.toHaveProperty(key);
  });

  it("is each environment's own, once they all choose", async () => {
    const project = await withVariables({ dev: { [name]: value } });
    expect(await project.stage()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`config.prod.yaml: ${name}: Empty, and another environment sets it`),
    });
    project.set(name, "another", "prod");
    expect([(await project.stage("--check")).code, (await project.stage()).code]).toEqual([1, 0]);
    expect(project.resource(AGENT)[key]).toBe(value);
    expect(project.read(`${MODULE}/${AGENT}`)).toContain(`{{ ${name} }}`);
  });
});
