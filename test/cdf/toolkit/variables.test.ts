import { describe, expect, it, vi } from "vitest";
import { MODULE, toolkitProject } from "./staged.js";

vi.mock("../../../src/base/files/package.js", { spy: true });

const AGENT = "agents/ai_property_extractor.Agent.yaml";
const OWN = "agent: {externalId: a}\nview: {space: s, externalId: V}\nextraction: {textProperty: t}\n";

/** A project that is staged for dev and prod, with these variables changed afterwards. */
async function withVariables(changes, files) {
  const project = toolkitProject(files);
  await project.stage();
  await project.stage("--env", "prod");
  for (const [env, values] of Object.entries(changes)) {
    for (const [name, value] of Object.entries(values))
      project.edit(`config.${env}.yaml`, new RegExp(`${name}: .*`), `${name}: ${value}`);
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
      expect(project.pipelineConfig().spending).toEqual({ maxTokensPerMonth: 9000 });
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
    const own = `${OWN}spending: {maxTokensPerMonth: 10}\nprocessing:\n  batchSize: {{ batchSize }}\n`;
    const prod = { viewSpace: "live", batchSize: 50, maxTokensPerMonth: 99, stateStoreTable: "mine" };
    const { json } = await stage(await withVariables({ prod }, { "own.yaml": own }));
    expect(json.notes).toEqual([
      expect.stringMatching(
        /^config\.prod\.yaml: no effect.*own\.yaml.*: viewSpace, maxTokensPerMonth, stateStoreTable\./,
      ),
      expect.stringMatching(/^config\.prod\.yaml: .*another state table in place of ai_extractor_state\/mine,/),
    ]);
  });

  it("a new project is told that the variables do not count", async () => {
    const { json } = await stage(toolkitProject({ "own.yaml": OWN }));
    expect(json.notes).toEqual([expect.stringContaining("count only where own.yaml uses them")]);
  });
});

describe("the agent's model", () => {
  it("is left out by default", async () => {
    expect((await withVariables({})).resource(AGENT)).not.toHaveProperty("model");
  });

  it("is each environment's own, once they choose", async () => {
    const project = await withVariables({ dev: { extractorAgentModel: "aws/mine" } });
    expect((await project.stage("--check")).code).toBe(1);
    expect((await project.stage("--json")).json.notes).toEqual([
      expect.stringMatching(/^config\.prod\.yaml: extractorAgentModel is empty.*config\.dev\.yaml names a model/),
    ]);
    expect(project.resource(AGENT).model).toBe("aws/mine");
    expect(project.read(`${MODULE}/${AGENT}`)).toContain("{{ extractorAgentModel }}");
  });
});
