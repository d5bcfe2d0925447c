import { expect, it } from "vitest";
import { PYTHON_CONFIG, PYTHON_MODULE, pythonProject, STOCK_PIPELINE_CONFIG } from "./python-project.js";
import { BUNDLE, toolkitProject } from "./staged.js";

const project = (files = {}, config = STOCK_PIPELINE_CONFIG) =>
  toolkitProject({ ...pythonProject(config), ...files }, PYTHON_MODULE);

it("replaces the Python module only when told to", async () => {
  const old = project();
  expect((await old.stage()).stderr).toContain("--replace");
  expect(old.snapshot()).toEqual(pythonProject());
});

it("takes the Python module's place, and loses none of its files or the user's", async () => {
  const own = `${PYTHON_MODULE}/data_modeling/ours.Space.yaml`;
  const old = project({ [own]: "space: ours\n" });
  expect((await old.stage("--replace")).code).toBe(0);
  for (const [path, text] of Object.entries(pythonProject())) {
    expect(old.read(path.replace(PYTHON_MODULE, "replaced_python_module"))).toBe(text);
  }
  expect([old.has(own), old.has(`${PYTHON_MODULE}/${BUNDLE}`), old.has("ai_extractor.pipeline.yaml")]).toEqual([
    true,
    true,
    false,
  ]);
  expect(old.has(`${PYTHON_MODULE}/functions/functions.Function.yaml`)).toBe(false);
});

it("needs no new variable, and gives the old placeholder target view no effect", async () => {
  const old = project();
  await old.stage("--replace");
  expect(old.pipelineConfig()).toMatchObject({ targetView: undefined, processing: { concurrency: 32 } });
  expect(old.resource("auth/ai_property_extractor.Group.yaml").sourceId).toBe("");
});

it("gives a new environment no view that nobody chose", async () => {
  const old = project();
  await old.stage("--replace");
  expect((await old.stage("--env", "prod")).stderr).toMatch(/config.prod.yaml: viewSpace.*Wrote config.prod/s);
});

it("uses a new variable once it is added and staged", async () => {
  const old = project();
  await old.stage("--replace");
  old.write("config.dev.yaml", `${PYTHON_CONFIG.replace("my_space", "plant")}        llmConcurrency: 4\n`);
  expect((await old.stage("--check")).code).toBe(1);
  await old.stage();
  expect(old.pipelineConfig()).toMatchObject({ targetView: { space: "plant" }, processing: { concurrency: 4 } });
});

it("never gives one environment another's value", async () => {
  const old = project({ "config.prod.yaml": `${PYTHON_CONFIG}        llmConcurrency: 4\n` });
  expect((await old.stage("--replace")).stderr).toContain(
    "llmConcurrency: It is in config.prod.yaml but not in config.dev.yaml",
  );
  expect((await old.stage("--replace", "--add-variables")).code).toBe(0);
  expect(old.pipelineConfig().processing.concurrency).toBe(32);
});

it("keeps write modes that were edited into the old pipeline config", async () => {
  const modes = "    properties: [{property: parts, writeMode: append}]\n  processing:";
  const old = project({}, STOCK_PIPELINE_CONFIG.replace("  processing:", modes));
  await old.stage("--replace");
  expect(old.pipelineConfig().extraction.properties).toMatchObject([{ property: "parts", writeMode: "append" }]);
  expect((await old.stage("--json")).json).toMatchObject({
    changes: [],
    options: { pipelineConfig: "ai_extractor.pipeline.yaml" },
  });
});
