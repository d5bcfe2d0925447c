import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { changeTrigger } from "../../support/cdf/trigger.js";
import { World } from "../../support/world.js";
import { filledIn, MODULE, ownConfig, toolkitProject } from "./staged.js";

const WORKFLOW = "wf_ai_property_extractor";
const ON_CHANGE = "workflows/ai_property_extractor_on_change.WorkflowTrigger.yaml";
const SCHEDULED = "workflows/ai_property_extractor.WorkflowTrigger.yaml";

/** Every resource of a kind, as the Toolkit would build it. */
function built(project, kind) {
  const paths = Object.keys(project.snapshot()).filter((path) => path.endsWith(`.${kind}.yaml`));
  return paths.flatMap((path) => project.resource(path.slice(MODULE.length + 1)));
}
const pauses = (project) =>
  Object.fromEntries(built(project, "WorkflowTrigger").map(({ externalId, isPaused }) => [externalId, isPaused]));

describe("--on-change", () => {
  it("watches the view in the spaces of all partitions, and slows the schedule", async () => {
    const project = toolkitProject(filledIn());
    await project.stage("--on-change", "--spaces", "north,south");
    expect((await project.stage()).stdout).toContain("on change, and 0 * * * *");
    expect(project.resource(ON_CHANGE).triggerRule.dataModelingQuery.with.changed.nodes.filter.and).toEqual([
      { in: { property: ["node", "space"], values: ["north", "south"] } },
      { hasData: [{ type: "view", space: "s", externalId: "Asset", version: "v1" }] },
    ]);
    expect(project.resource(SCHEDULED).triggerRule.cronExpression).toBe("0 * * * *");
    await project.stage("--schedule", "0 3 * * *");
    expect(project.resource(SCHEDULED).triggerRule.cronExpression).toBe("0 3 * * *");
  });

  it.each([
    ["stateStore: {forceRerun: true}", [], "stateStore.forceRerun"],
    ["stateStore: {enabled: false}", [], "stateStore.enabled"],
    ["", ["--scheduler", "function"], "Only a workflow"],
  ])("is refused with %j %j", async (more, args, message) => {
    const project = toolkitProject({ "own.yaml": ownConfig(more) });
    const { code, stderr } = await project.stage("--pipeline-config", "own.yaml", "--on-change", ...args);
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  });

  it.each([
    [{}, {}],
    [{ writeMode: "add_new_only" }, {}],
    [{ writeMode: "append" }, {}],
    [{ writeMode: "overwrite", protectManualEdits: false }, {}],
    [{ writeMode: "overwrite" }, { changeFeed: "sync" }],
  ])("comes to rest after our own writes, though no two answers are alike: %j %j", async (mode, processing) => {
    const extraction = {
      properties: ["tags", "component"].map((property) => ({ property, ...mode })),
      aiTimestampProperty: "processedAt",
      provenanceProperty: "provenance",
      evidence: "off",
    };
    const world = new World({ config: { extraction, processing: { spaces: ["plant"], ...processing } } });
    const project = toolkitProject({ "own.yaml": JSON.stringify(world.config) });
    await project.stage("--pipeline-config", "own.yaml", "--on-change");
    let answers = 0;
    world.model.answer = (text) => (text === "empty" ? {} : { tags: [`t${++answers}`], component: `c${answers}` });
    world.model.reply = ([{ text }]) => (text === "broken" ? { text: "?", finish: "stop" } : undefined);
    const hasFired = changeTrigger(world.project, project.resource(ON_CHANGE));
    async function runsUntilRest() {
      const updates = [];
      while (hasFired() && updates.length < 5) updates.push((await world.later(0.5).call()).updated);
      return updates;
    }

    expect(await runsUntilRest()).toEqual([]);
    world.put({ one: "a leak", two: "empty", three: "broken" });
    expect(await runsUntilRest()).toEqual([expect.toSatisfy((count) => count > 0), 0]);
    expect(world.get("one").component).toMatch(/^c/);
    world.put({ one: "a crack" });
    expect((await runsUntilRest()).slice(1)).toEqual(mode.writeMode === "add_new_only" ? [] : [0]);
    for (const hours of [1, 24]) {
      await world.later(hours * 60).call();
      expect(hasFired()).toBe(false);
    }
  });
});

describe("what the module no longer runs", () => {
  async function withNotes(...args) {
    const project = toolkitProject({ ...filledIn(), "own.yaml": ownConfig() });
    await project.stage(...args);
    const add = (...more) => project.stage("--pipeline", "notes", "--pipeline-config", "own.yaml", ...more);
    return { project, add };
  }

  it("is paused, needs none of its own variables, and is resumed when it comes back", async () => {
    const { project, add } = await withNotes();
    const variables = project.read("config.dev.yaml");
    project.write("config.dev.yaml", `${variables}\n      workflowClientId_notes: theirs\n`);
    await add("--on-change");
    await project.stage("--remove-pipeline", "notes");
    project.write("config.dev.yaml", variables);
    expect((await project.stage("--check")).code).toBe(0);
    const [own, scheduled, onChange] = ["trigger", "notes_trigger", "notes_on_change"].map(
      (end) => `${WORKFLOW}_${end}`,
    );
    expect(pauses(project)).toEqual({ [own]: undefined, [scheduled]: true, [onChange]: true });
    expect(built(project, "WorkflowVersion").map((each) => each.workflowExternalId)).toContain(`${WORKFLOW}_notes`);
    await add();
    await project.stage();
    expect(pauses(project)).toEqual({ [own]: undefined, [scheduled]: false, [onChange]: true });
  });

  it("is forgotten once its file is deleted", async () => {
    const { project, add } = await withNotes();
    await add();
    await project.stage("--remove-pipeline", "notes");
    rmSync(join(project.cwd, MODULE, "workflows/stopped.WorkflowTrigger.yaml"));
    await project.stage();
    expect(Object.keys(project.snapshot()).filter((path) => path.includes("stopped"))).toEqual([]);
  });

  it("is paused after --no-on-change, or another scheduler", async () => {
    const { project } = await withNotes("--on-change");
    await project.stage("--no-on-change");
    expect(pauses(project)).toEqual({ [`${WORKFLOW}_trigger`]: undefined, [`${WORKFLOW}_on_change`]: true });
    await project.stage("--scheduler", "function");
    expect(Object.values(pauses(project))).toEqual([true, true]);
  });

  it("names no pipeline, if it is a function's schedule", async () => {
    const { project } = await withNotes("--scheduler", "function");
    await project.stage("--spaces", "a");
    const targets = built(project, "Schedule").map(({ name, data }) => [name, data.ExtractionPipelineExtId]);
    expect(Object.fromEntries(targets)).toEqual({
      ep_ai_property_extractor: "(stopped)",
      ep_ai_property_extractor_a: "ep_ai_property_extractor_a",
    });
  });
});

it("refuses a 201st trigger", async () => {
  const pipelines = Array.from({ length: 100 }, (_, n) => ({
    id: `p${n}`,
    pipelineConfig: "own.yaml",
    onChange: true,
  }));
  const manifest = JSON.stringify({ options: { pipelines }, files: {} });
  const project = toolkitProject({ ...filledIn(), "own.yaml": ownConfig(), [`${MODULE}/staged.json`]: manifest });
  expect((await project.stage()).stderr).toContain("201 triggers, and a project can have 200");
});
