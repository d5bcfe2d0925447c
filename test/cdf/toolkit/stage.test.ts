import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { BUNDLE, filledIn, MODULE, ownConfig, PIPELINE_CONFIG, toolkitProject } from "./staged.js";

const FUNCTION = "functions/ai_property_extractor.Function.yaml";
const AGENT = "agents/ai_property_extractor.Agent.yaml";
const OTHER_MODULE =
  "environment:\n  selected: [modules/]\nvariables:\n  modules:\n    # Ours.\n    other: {size: 1}\n";

async function staged(...args) {
  const project = toolkitProject(filledIn());
  expect((await project.stage(...args)).code).toBe(0);
  return project;
}

describe("a new project", () => {
  it("gets the module, the bundle and a config that the function accepts", async () => {
    const project = toolkitProject();
    const { json } = await project.stage("--example", "--json");
    expect(json).toMatchObject({ status: "success", module: MODULE, configs: ["config.dev.yaml"], notes: [] });
    expect(project.read(`${MODULE}/${BUNDLE}`)).toBe("// first\n");
    expect(project.pipelineConfig()).toMatchObject({ view: { externalId: "WorkOrder" }, targetView: undefined });
  });

  it("takes write modes, a target view, a provider and its secret from variables, with no second staging", async () => {
    const project = await staged();
    const values = {
      extractionProperties: `'[{"property": "tags", "writeMode": "append"}]'`,
      targetViewSpace: "plant",
      targetViewExternalId: "Enriched",
      llmProvider: "openai",
      extractorFunctionSettings: `'{"secrets": {"openai-api-key": "from the environment"}}'`,
    };
    for (const [name, value] of Object.entries(values))
      project.edit("config.dev.yaml", new RegExp(`${name}: .*`), `${name}: ${value}`);
    expect(project.pipelineConfig()).toMatchObject({
      extraction: { properties: [{ property: "tags", writeMode: "append" }] },
      targetView: { space: "plant", externalId: "Enriched" },
      llm: { provider: "openai" },
    });
    expect(project.resource(FUNCTION).secrets).toEqual({ "openai-api-key": "from the environment" });
  });

  it("can be scheduled by the function alone", async () => {
    const project = await staged();
    const { stdout } = await project.stage("--scheduler", "function");
    expect(project.has(`${MODULE}/workflows/ai_property_extractor.WorkflowTrigger.yaml`)).toBe(false);
    expect(project.resource("functions/ai_property_extractor.Schedule.yaml")).toMatchObject([
      { cronExpression: "*/10 * * * *" },
    ]);
    expect(stdout).toContain('triggers.delete("wf_ai_property_extractor_trigger")');
  });

  it("keeps the function's code in a space or in the data set, never both", async () => {
    const definition = (await staged("--data-modeling-only")).resource(FUNCTION);
    expect([definition.space, definition.dataSetExternalId]).toEqual(["springfield_instances", undefined]);
  });

  it("says how to build a missing bundle", async () => {
    const project = toolkitProject();
    rmSync(join(project.installed.cwd, "dist"), { recursive: true });
    expect((await project.stage()).stderr).toContain("npm run build");
    expect(project.snapshot()).toEqual({});
  });
});

describe("staging again", () => {
  it("changes nothing, and remembers the options", async () => {
    const project = await staged("--example", "--no-group", "--no-agent", "--spaces", "a,b");
    const before = project.snapshot();
    expect((await project.stage("--json")).json.changes).toEqual([]);
    expect(project.snapshot()).toEqual(before);
    expect(project.has(`${MODULE}/auth`) || project.has(`${MODULE}/agents`)).toBe(false);
  });

  it("brings new code, which --check reports without writing it", async () => {
    const project = await staged();
    expect((await project.stage("--check")).code).toBe(0);
    project.installed.write("dist/function/extractor.mjs", "// second\n");
    expect((await project.stage("--check")).code).toBe(1);
    expect(project.read(`${MODULE}/${BUNDLE}`)).toBe("// first\n");
    await project.stage();
    expect(project.read(`${MODULE}/${BUNDLE}`)).toBe("// second\n");
  });

  it("does not take Windows line endings for an edit", async () => {
    const project = await staged();
    project.edit(`${MODULE}/${BUNDLE}`, "\n", "\r\n");
    project.installed.write("dist/function/extractor.mjs", "// second\n");
    expect((await project.stage("--json")).json.kept).toEqual([]);
    expect(project.read(`${MODULE}/${BUNDLE}`)).toBe("// second\n");
  });

  it("keeps an edited file, and fails until a newer version of it is merged", async () => {
    const project = await staged();
    project.edit(`${MODULE}/${AGENT}`, "name: AI", "name: Our AI");
    expect((await project.stage("--json")).json).toMatchObject({ status: "success", kept: [`${MODULE}/${AGENT}`] });
    project.installed.write(`resources/${AGENT}`, "externalId: newer\n");
    expect([(await project.stage()).code, (await project.stage()).code]).toEqual([1, 1]);
    expect(project.read(`${MODULE}/${AGENT}`)).toContain("Our AI");
    expect(project.read(`${MODULE}/${AGENT}.new`)).toBe("externalId: newer\n");
    rmSync(join(project.cwd, MODULE, `${AGENT}.new`));
    expect((await project.stage()).code).toBe(0);
  });

  it("refuses to strand an edited pipeline config", async () => {
    const project = await staged();
    project.edit(`${MODULE}/${PIPELINE_CONFIG}`, "  spending:", "  alerts: {maxFailedShare: 0.1}\n  spending:");
    const before = project.snapshot();
    expect((await project.stage("--spaces", "a,b")).stderr).toContain("--pipeline-config");
    expect(project.snapshot()).toEqual(before);
  });

  it("removes nothing outside the module, whatever its record says", async () => {
    const project = await staged();
    project.edit(`${MODULE}/staged.json`, '"module.toml"', '"../../config.dev.yaml"');
    expect((await project.stage()).stderr).toContain("staged.json is damaged");
  });
});

describe("an existing project", () => {
  it.each([
    "max_model_calls_per_month: 100",
    "processingFilter: [{property: site, value: north}]",
    "llmBatchsize: 5",
    "redact: email",
  ])("is refused where %s would be ignored", async (line) => {
    const project = toolkitProject({
      "config.dev.yaml": `variables:\n  modules:\n    cdf_ai_extractor:\n      ${line}\n`,
    });
    expect(await project.stage()).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/config.dev.yaml.*has no variable \w+. Did you mean/),
    });
    expect(project.has(`${MODULE}/${BUNDLE}`)).toBe(false);
  });

  it("keeps its config as it is, and is told what to add", async () => {
    const project = toolkitProject({
      "cdf.toml": '[cdf]\ndefault_organization_dir = "org"\n',
      "org/config.prod.yaml": OTHER_MODULE,
    });
    expect((await project.stage()).stderr).toMatch(/needs a view.*--add-variables/s);
    expect((await project.stage("--example")).stdout).toContain("config.prod.yaml has no variables for the module");
    expect(project.read("org/config.prod.yaml")).toBe(OTHER_MODULE);
    expect([project.has(`org/${MODULE}/${BUNDLE}`), project.has("org/config.dev.yaml")]).toEqual([true, false]);
  });

  it.each([OTHER_MODULE, `${OTHER_MODULE}    cdf_ai_extractor:\n`])(
    "gets the variables when it asks for them",
    async (text) => {
      const project = toolkitProject({ "config.dev.yaml": text });
      expect((await project.stage("--add-variables", "--example", "--json")).json.notes).toEqual([]);
      expect(project.read("config.dev.yaml")).toContain(OTHER_MODULE);
      expect(project.pipelineConfig().processing.concurrency).toBe(32);
    },
  );

  it("hears of a broken config by its line, without that line's text", async () => {
    const { code, stderr } = await toolkitProject({ "config.dev.yaml": "a: 1\nsecret: hunter2: x\n" }).stage();
    expect([code, stderr.includes("hunter2")]).toEqual([1, false]);
    expect(stderr).toContain("config.dev.yaml, line 2");
  });
});

describe("a variable", () => {
  async function withValue(name, yaml) {
    const project = await staged();
    project.edit("config.dev.yaml", new RegExp(`${name}: .*`), () => `${name}: ${yaml}`);
    const { code, stdout, stderr } = await project.stage();
    return { project, code, stdout, stderr };
  }

  it.each([`Say "n/a": it's # fine, \\d $& {x}`, "Codes:\n  - MECH: 'pumps'\n\n---\n# Blåbær", "Use these:"])(
    "reaches the prompt as written: %j",
    async (text) => {
      const { project } = await withValue("customPromptInstructions", JSON.stringify(text));
      expect(project.pipelineConfig().prompt.customInstructions).toBe(text);
    },
  );

  it("may be JSON over several lines", async () => {
    const { project } = await withValue(
      "processingFilters",
      JSON.stringify('[\n{"property": "status", "value": 1}\n]'),
    );
    expect(project.pipelineConfig().processing.filters).toMatchObject([{ property: ["status"], value: 1 }]);
  });

  it.each([
    ["processingFilters", "[{property: a, value: b}]", `'[{"property":"a","value":"b"}]'`],
    ["llmModel", "", 'Write ""'],
  ])("that the Toolkit cannot take is refused with the remedy: %s", async (name, yaml, remedy) => {
    expect(await withValue(name, yaml)).toMatchObject({ code: 1, stderr: expect.stringContaining(remedy) });
  });
});

it("keeps a key that holds an anchor acceptable after the Toolkit has expanded it", async () => {
  const project = toolkitProject({
    "own.yaml": `usual: &usual {writeMode: append}
agent: {externalId: a}
view: {space: s, externalId: V}
extraction: {textProperty: t, properties: [{<<: *usual, property: tags}]}
processing: {spaces: [a]}`,
  });
  await project.stage("--pipeline-config", "own.yaml");
  const { config } = project.resource("extraction_pipelines/ai_property_extractor.config.yaml");
  expect(Object.keys(config)).toEqual(["x-usual", "agent", "view", "extraction", "processing", "spending"]);
  expect(project.pipelineConfig().extraction.properties).toMatchObject([{ writeMode: "append" }]);
});

it("grants the tables and the files that related inputs need", async () => {
  const config = ownConfig().replace("textProperty: t", () => "textProperty: [files.$content]");
  const project = toolkitProject({ "own.yaml": config });
  await project.stage("--pipeline-config", "own.yaml");
  const { capabilities } = project.resource("auth/ai_property_extractor.Group.yaml");
  expect(capabilities).toContainEqual({ filesAcl: { actions: ["READ"], scope: { all: {} } } });
  const { dbsToTables } = capabilities.find((item) => item.rawAcl).rawAcl.scope.tableScope;
  expect(dbsToTables.ai_extractor_state).toEqual(
    expect.arrayContaining(["extraction_state_links", "extraction_state_waiting"]),
  );
});
