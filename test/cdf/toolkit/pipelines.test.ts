import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { filledIn, MODULE, PIPELINE_CONFIG, toolkitProject } from "./staged.js";

const SPACES = "processing: {spaces: [north, south]}\n";
const config = (view, more = "", properties = "[tags]") =>
  `agent: {externalId: a}\nview: {space: s, externalId: ${view}}\nextraction: {textProperty: t, properties: ${properties}}\n${more.startsWith("processing") ? "" : SPACES}${more}`;
const FILES = { "orders.yaml": config("Order"), "notes.yaml": config("Note") };
const FOLDERS = { Group: "auth", Table: "raw", Schedule: "functions", config: "extraction_pipelines" };
const pathOf = (id, kind) => `${FOLDERS[kind] ?? "workflows"}/ai_property_extractor.${id}.${kind}.yaml`;
const grants = (group, acl) => group.capabilities.flatMap((item) => item[acl] ?? []);
const idsIn = ({ json }) => json.pipelines.map(({ id }) => id);

function site(files = {}) {
  const project = toolkitProject({ ...filledIn(), ...FILES, ...files });
  return {
    ...project,
    add: (id, ...more) => project.stage("--pipeline", id, "--pipeline-config", `${id}.yaml`, "--json", ...more),
    setVariables: (lines, env = "dev") =>
      project.write(`config.${env}.yaml`, project.read(`config.${env}.yaml`) + lines.replace(/^(?=.)/gm, "      ")),
  };
}

async function withBoth(files) {
  const project = site(files);
  await project.add("orders");
  expect((await project.add("notes")).code).toBe(0);
  return project;
}

async function refusal(project, ...args) {
  const before = project.snapshot();
  const { code, stderr } = await project.stage(...args);
  expect([code, project.snapshot()]).toEqual([1, before]);
  return stderr;
}

describe("adding pipelines", () => {
  it("gives each its config, tables, schedule, partitions and group, and runs none on the defaults", async () => {
    const project = site();
    await project.add("orders", "--spaces", "north,south");
    expect(idsIn(await project.add("notes", "--schedule", "0 * * * *"))).toEqual(["orders", "notes"]);
    expect(project.has(`${MODULE}/${PIPELINE_CONFIG}`)).toBe(false);
    expect(project.pipelineConfig(pathOf("orders_south", "config"))).toMatchObject({
      view: { externalId: "Order" },
      stateStore: { rawTable: "extraction_state_orders_south" },
    });
    expect(["orders", "notes"].map((id) => project.resource(pathOf(id, "WorkflowTrigger")))).toMatchObject([
      { workflowExternalId: "wf_ai_property_extractor_orders", triggerRule: { cronExpression: "*/10 * * * *" } },
      { workflowExternalId: "wf_ai_property_extractor_notes", triggerRule: { cronExpression: "0 * * * *" } },
    ]);
    const group = project.resource(pathOf("notes", "Group"));
    const tables = ["", "_failures", "_runs", "_reviews", "_files"].map((end) => `extraction_state_notes${end}`);
    expect(grants(group, "rawAcl")[0].scope.tableScope.dbsToTables).toEqual({ ai_extractor_state: tables });
    expect(grants(group, "extractionConfigsAcl")[0].scope).toEqual({ extractionPipelineScope: { ids: ["notes"] } });
    const { code, stdout } = await project.stage("--check");
    expect([code, stdout]).toEqual([0, expect.not.stringContaining("{{ extractionPipelineExternalId }}")]);
  });

  it("leaves the default pipeline's files alone, and grants the new one as much", async () => {
    const project = site();
    await project.stage();
    const { json } = await project.add("orders");
    expect(json.changes.filter(({ path }) => !path.includes(".orders.")).map(({ path }) => path)).toEqual([
      `${MODULE}/staged.json`,
    ]);
    const rights = (path) =>
      project.resource(path).capabilities.flatMap((item) => Object.keys(item).map((acl) => [acl, item[acl].actions]));
    expect(rights(pathOf("orders", "Group"))).toEqual(rights("auth/ai_property_extractor.Group.yaml"));
  });

  it("grants files and their tables to those that read them, by a config or by a variable", async () => {
    const project = site({ "notes.yaml": config("Note").replace("textProperty: t", "textProperty: files.$content") });
    await project.stage();
    project.edit("config.dev.yaml", /textProperty: .*/, () => "textProperty: [name, files.$content]");
    await project.add("orders");
    await project.add("notes");
    const paths = ["auth/ai_property_extractor.Group.yaml", pathOf("orders", "Group"), pathOf("notes", "Group")];
    const granted = paths.map((path) => JSON.stringify(project.resource(path)).match(/_links|_waiting|filesAcl/g));
    expect(granted).toEqual([["_links", "_waiting", "filesAcl"], null, ["_links", "_waiting", "filesAcl"]]);
  });

  it("declares each database once", async () => {
    const project = await withBoth({ "notes.yaml": config("Note", "stateStore: {rawDatabase: other}") });
    await project.stage("--pipeline", "ep_ai_property_extractor", "--pipeline-config", "orders.yaml");
    const databases = project.resource("raw/ai_extractor_state.Database.yaml").map(({ dbName }) => dbName);
    expect(databases).toEqual(["ai_extractor_state", "other"]);
  });

  it("changes one pipeline and remembers the rest", async () => {
    const project = await withBoth();
    await project.stage("--pipeline", "notes", "--schedule", "5 4 * * MON-FRI");
    await project.stage("--scheduler", "function");
    expect(["orders", "notes"].flatMap((id) => project.resource(pathOf(id, "Schedule")))).toMatchObject([
      { cronExpression: "*/10 * * * *", data: { ExtractionPipelineExtId: "orders" } },
      { cronExpression: "5 4 * * MON-FRI", data: { ExtractionPipelineExtId: "notes" } },
    ]);
  });

  it.each([[[]], [["--pipeline", "orders"]]])("says so when one config replaces another: %j", async (args) => {
    const project = site();
    await project.stage(...args, "--pipeline-config", "orders.yaml");
    const { stdout } = await project.stage(...args, "--pipeline-config", "notes.yaml");
    expect(stdout).toMatch(/notes\.yaml replaces orders\.yaml as the config.*--pipeline and a new id/);
  });

  it("knows the default pipeline by the id that its variable gives it", async () => {
    const project = site();
    await project.stage();
    project.edit("config.dev.yaml", /extractionPipelineExternalId: .*/, "extractionPipelineExternalId: orders");
    expect(idsIn(await project.add("orders"))).toEqual(["orders"]);
    expect(project.pipelineConfig()).toMatchObject({ stateStore: { rawTable: "extraction_state" } });
  });

  it("does not let a new config rename the default pipeline", async () => {
    const project = site({ "wrapped.yaml": `externalId: ep_old\nconfig:\n${config("A").replace(/^/gm, "  ")}` });
    await project.stage("--pipeline-config", "wrapped.yaml");
    expect(await refusal(project, "--pipeline", "ep_old", "--pipeline-config", "notes.yaml")).toContain("another id");
    expect(await refusal(project, "--pipeline", "b", "--pipeline-config", "wrapped.yaml")).toContain("is ep_old");
  });

  it.each([
    ["--pipeline-config notes.yaml", "Say with --pipeline ID"],
    ["--pipeline note --spaces a", 'Did you mean "notes"?'],
    ["--pipeline notes --no-pipeline-config", "needs a config of its own"],
    ["--pipeline ../up --pipeline-config notes.yaml", "cannot be a pipeline's id"],
    ["--pipeline Notes --pipeline-config notes.yaml", "would have the id Notes"],
    ["--pipeline notes_runs --pipeline-config notes.yaml", "would share the state table"],
    [`--pipeline ${"x".repeat(38)} --pipeline-config notes.yaml --spaces north`, "RAW allows 64"],
    ["--pipeline a --pipeline-config notes.yaml --pipeline-config orders.yaml", "given twice"],
    ["--pipeline notes --schedule hourly", "five fields"],
    ["--remove-pipeline order", 'Did you mean "orders"?'],
    ["--remove-pipeline orders --pipeline notes", "cannot be used with"],
  ])("refuses %s", async (line, message) => {
    expect(await refusal(await withBoth(), ...line.split(" "))).toContain(message);
  });
});

describe("a pipeline's own variables", () => {
  it("take the place of the shared ones for it alone", async () => {
    const project = await withBoth();
    project.setVariables(`maxTokensPerMonth_notes: 500\nworkflowClientId_notes: theirs\nextractorGroupSourceId_notes: g2
extractorWriteScope_notes: '{"spaceIdScope": {"spaceIds": ["n"]}}'\n`);
    expect((await project.stage("--check")).code).toBe(1);
    expect((await project.stage("--json")).json.notes.join()).not.toContain("_notes");
    const seen = (id) => [
      project.pipelineConfig(pathOf(id, "config")).spending.maxTokensPerMonth,
      project.resource(pathOf(id, "WorkflowTrigger")).authentication.clientId,
      project.resource(pathOf(id, "Group")).sourceId,
      grants(project.resource(pathOf(id, "Group")), "dataModelInstancesAcl")[1].scope,
    ];
    expect(seen("notes")).toEqual([500, "theirs", "g2", { spaceIdScope: { spaceIds: ["n"] } }]);
    expect(seen("orders")).toEqual([
      undefined,
      expect.stringContaining("AI_EXTRACTOR_CLIENT_ID"),
      "g1",
      { spaceIdScope: { spaceIds: ["north", "south"] } },
    ]);
  });

  it("must be in every environment, spelt right, and not loosened by the config", async () => {
    const project = await withBoth();
    project.write("config.prod.yaml", project.read("config.dev.yaml"));
    project.setVariables("maxTokensPerMonth_notes: 500\n");
    expect(await refusal(project)).toMatch(/config.prod.yaml: maxTokensPerMonth_notes is in config.dev.yaml/);
    project.setVariables("maxTokensPerMonth_notes: 900\nmaxTokensPerMonth_ordrs: 5\n", "prod");
    expect(await refusal(project)).toContain('Did you mean "orders"?');
    project.write("notes.yaml", config("Note", "spending: {maxTokensPerMonth: 700}"));
    expect(await refusal(project)).toContain("the cap of 500 in config.dev.yaml");
  });
});

describe("two pipelines", () => {
  it.each(["mine", '"{{ stateStoreTable }}"'])("cannot share the state table %s", async (table) => {
    const store = `stateStore: {rawTable: ${table}}`;
    const project = site({ "orders.yaml": config("Order", store), "notes.yaml": config("Note", store) });
    await project.add("orders");
    const message = await refusal(project, "--pipeline", "notes", "--pipeline-config", "notes.yaml");
    expect(message).toMatch(/orders and notes would share the state table.*rawTable/);
  });

  const only = (site) => `processing: {spaces: [north], filters: [{property: site, value: ${site}}]}`;
  it.each([
    ["the same property", config("Order"), true],
    ["every property", config("Order", "", "[]"), true],
    ["it as a target", config("Note", "targetView: {space: s, externalId: Order, version: v2}"), true],
    ["it under a mapping", config("Order", only("a"), "[{property: x, targetProperty: tags}]"), true],
    ["another property", config("Order", "", "[cause]"), false],
    ["other spaces", config("Order", "processing: {spaces: [south]}"), false],
    ["other nodes", config("Order", only("b")), false],
  ])("are warned of when the second writes %s", async (_, second, isWarned) => {
    const project = await withBoth({ "orders.yaml": config("Order", only("a")), "notes.yaml": second });
    expect((await project.stage()).stdout.includes("orders and notes both write tags in s:Order")).toBe(isWarned);
  });
});

describe("removing a pipeline", () => {
  it("takes out its files alone, even without its config, and says what to delete in CDF", async () => {
    const project = await withBoth();
    project.setVariables("maxTokensPerMonth_notes: 500\n");
    await project.stage();
    rmSync(join(project.cwd, "notes.yaml"));
    const { json } = await project.stage("--remove-pipeline", "notes", "--json");
    expect(Object.keys(project.snapshot()).filter((path) => path.includes("notes"))).toEqual([]);
    expect(json.changes.filter(({ path }) => path.includes("orders"))).toEqual([]);
    const note = json.notes.at(-1);
    expect(note.split("\n")[1]).toContain('triggers.delete("wf_ai_property_extractor_notes_trigger")');
    expect(note).toContain('tables.delete("ai_extractor_state", "extraction_state_notes_failures")');
    expect(note).not.toContain("orders");
    expect(await refusal(project, "--remove-pipeline", "orders")).toContain("only pipeline");
  });

  it("can take out the default one, and put it back", async () => {
    const project = site();
    await project.stage();
    await project.add("orders");
    const before = project.snapshot();
    expect(idsIn(await project.stage("--remove-pipeline", "ep_ai_property_extractor", "--json"))).toEqual(["orders"]);
    expect(idsIn(await project.stage("--json"))).toEqual(["orders"]);
    await project.stage("--pipeline", "ep_ai_property_extractor");
    const trigger = `${MODULE}/workflows/ai_property_extractor.WorkflowTrigger.yaml`;
    const changed = { [trigger]: `${before[trigger]}isPaused: false\n`, [`${MODULE}/staged.json`]: expect.any(String) };
    expect(project.snapshot()).toEqual({ ...before, ...changed });
  });
});
