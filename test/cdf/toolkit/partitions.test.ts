import { expect, it } from "vitest";
import { filledIn, MODULE, PIPELINE_CONFIG, toolkitProject } from "./staged.js";

const configOf = (name) => `extraction_pipelines/ai_property_extractor_${name}.config.yaml`;
const inSpaces = (...value) => ({ type: "in", property: ["node", "space"], value });
const OPEN = { type: "equals", property: ["status"], value: "open" };

it("gives each partition a pipeline, its tables and a task that waits for no other", async () => {
  const project = toolkitProject(filledIn({ processingSpaces: "[]" }));
  await project.stage("--spaces", "north, south");
  const pipelines = ["ep_ai_property_extractor_north", "ep_ai_property_extractor_south"];
  const tables = ["north", "south"].flatMap((name) =>
    ["", "_failures", "_runs", "_reviews", "_files"].map((end) => `extraction_state_${name}${end}`),
  );
  const { tasks } = project.resource("workflows/ai_property_extractor.WorkflowVersion.yaml").workflowDefinition;
  const { capabilities } = project.resource("auth/ai_property_extractor.Group.yaml");
  expect(
    project
      .resource("extraction_pipelines/ai_property_extractor.ExtractionPipeline.yaml")
      .map((item) => item.externalId),
  ).toEqual(pipelines);
  expect(project.resource("raw/ai_extractor_state.Table.yaml").map((item) => item.tableName)).toEqual(tables);
  expect(capabilities.find((item) => item.rawAcl).rawAcl.scope.tableScope.dbsToTables).toEqual({
    ai_extractor_state: tables,
  });
  expect(
    tasks.map((task) => [task.parameters.function.data.ExtractionPipelineExtId, task.onFailure, task.dependsOn]),
  ).toEqual(pipelines.map((id) => [id, "skipTask", undefined]));
  expect(project.pipelineConfig(configOf("south"))).toMatchObject({
    processing: { filters: [inSpaces("south")] },
    stateStore: { rawTable: "extraction_state_south" },
  });
});

it("adds a partition's filters to those of the variable", async () => {
  const project = toolkitProject({
    ...filledIn(),
    "parts.yaml": "- name: pumps\n  spaces: [a, b]\n  filters: [{type: prefix, property: tag, value: 'P: #'}]\n",
  });
  await project.stage("--partitions", "parts.yaml");
  project.edit("config.dev.yaml", "processingFilters: []", `processingFilters: '${JSON.stringify([OPEN])}'`);
  expect(project.pipelineConfig(configOf("pumps")).processing.filters).toEqual([
    OPEN,
    inSpaces("a", "b"),
    { type: "prefix", property: ["tag"], value: "P: #" },
  ]);
});

it.each([
  "processing:\n  filters:\n    - {property: status, value: open}",
  `processing: {filters: '${JSON.stringify([OPEN])}'}`,
  "shared: &shared {filters: [{property: status, value: open}]}\nprocessing: *shared",
  "shared: &shared {filters: [{property: status, value: open}]}\nprocessing: {<<: *shared}",
])("partitions a config of the user's own: %j", async (processing) => {
  const own = `---\nagent: {externalId: a}\nview: {space: s, externalId: V}\nextraction: {textProperty: t}\n${processing}\nstateStore:\n...\n`;
  const project = toolkitProject({ "own.yaml": own });
  await project.stage("--pipeline-config", "own.yaml", "--spaces", "a");
  expect(project.pipelineConfig(configOf("a"))).toMatchObject({
    view: { externalId: "V" },
    processing: { filters: [OPEN, inSpaces("a")] },
    stateStore: { rawTable: "extraction_state_a" },
  });
});

it("makes table names that fit and differ, whatever the spaces are called", async () => {
  const project = toolkitProject(filledIn({ processingSpaces: "[]" }));
  const spaces = ["a", "a_runs", `${"x".repeat(42)}1`, `${"x".repeat(42)}2`];
  expect((await project.stage("--spaces", spaces.join(), "--json")).json.notes).toEqual([]);
  expect(new Set(project.resource("raw/ai_extractor_state.Table.yaml").map((item) => item.tableName)).size).toBe(20);
});

it("goes back to one pipeline only when told to, and says what that costs", async () => {
  const project = toolkitProject(filledIn());
  await project.stage("--spaces", "a,b");
  expect((await project.stage("--no-partitions")).stdout).toContain("asked about again");
  expect([project.has(`${MODULE}/${configOf("a")}`), project.has(`${MODULE}/${PIPELINE_CONFIG}`)]).toEqual([
    false,
    true,
  ]);
});

it.each([
  ["[a, a]", "is there twice"],
  ["[a, {name: both, spaces: [a, b]}]", "paid for twice"],
  ["[a, {name: open, space: a, filters: [{property: status, value: open}]}]", "paid for twice"],
  ["[{name: all}]", "the whole view"],
  ["[{name: x, space: a, filter: []}]", 'Did you mean "filters"?'],
  ["[{name: x, filters: [{property: status}]}]", "needs a value"],
  ["[{filters: [{property: status, value: open}]}]", "Add a name"],
  ["[{name: ../up, space: a}]", "a-z, A-Z, digits"],
  ["[a b]", "Not a space's id"],
  ["a\nb", "Expected a list"],
  [JSON.stringify(Array.from({ length: 51 }, (_, index) => `s${index}`)), "at most 50"],
])("refuses the partitions %s", async (text, message) => {
  const project = toolkitProject({ "parts.yaml": text });
  expect((await project.stage("--partitions", "parts.yaml")).stderr).toContain(message);
  expect(project.has("modules")).toBe(false);
});
