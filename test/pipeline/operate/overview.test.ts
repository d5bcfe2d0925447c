import { expect, it } from "vitest";
import { errorReply, PIPELINE, World } from "../../support/world.js";
import { answerTo, command, isWrite } from "./operator.js";

function addPipeline(world, externalId, config, name = externalId) {
  world.project.api("POST", "/extpipes", { items: [{ externalId, name }] });
  if (config) world.deploy(config, externalId);
}

/** The default pipeline has run, `notes` has not, and two pipelines are other programs'. */
async function site() {
  const world = new World();
  const extraction = { textProperty: "description", properties: ["priority"] };
  addPipeline(world, "notes", JSON.stringify({ ...world.config, extraction, stateStore: { rawTable: "notes" } }));
  addPipeline(world, "historian", "source: {host: example}");
  addPipeline(world, "bare");
  world.put({ a: "component=seal priority=1", b: "component=pump" });
  await world.call();
  return world.later();
}

it("gives each of our pipelines a row, with what its own status shows, and writes nothing", async () => {
  const world = await site();
  const { pipelines } = await answerTo(world, "status --all");
  expect(pipelines).toMatchObject([
    { pipeline: PIPELINE, backlog: { records: 0 }, lastRun: { status: "success" }, spending: { modelCalls: 2 } },
    { pipeline: "notes", backlog: { records: 2 }, lastRun: null, table: "ai_extractor_state/notes" },
  ]);
  const { stdout } = await command(world, "status --all", { columns: 120 });
  expect(stdout).toMatch(
    /^ep_ai_property_extractor +none +none +success, 10 min ago .*\nnotes +2 \(10 min\) +none +none/m,
  );
  expect(world.requests.filter(isWrite)).toEqual([]);
});

it("loses only the row of a pipeline that cannot be read, and fails", async () => {
  const world = await site();
  addPipeline(world, "broken", "extraction:\n  textProperty: [");
  addPipeline(world, "empty", undefined, "AI Property Extractor (empty)");
  world.intercept = (request, send) => (request.path.includes("/tables/notes") ? errorReply(403) : send());
  const { code, json } = await command(world, "status --all --json");
  expect([code, json.status]).toEqual([1, "failure"]);
  expect(json.pipelines).toMatchObject([
    { pipeline: "broken", error: expect.stringContaining("YAML") },
    { pipeline: "empty", error: expect.stringContaining("Deploy the pipeline") },
    { pipeline: PIPELINE, lastRun: { status: "success" } },
    { pipeline: "notes", error: expect.stringContaining("rawAcl") },
  ]);
  expect((await command(world, "status --all")).stdout).toMatch(/success.*Could not be read:\nbroken/s);
});

it("does not take a pipeline for another program's because its config is unavailable", async () => {
  const world = await site();
  world.intercept = (request, send) => (request.query.get("externalId") === "notes" ? errorReply(503) : send());
  const { json } = await command(world, "status --all --json");
  expect(json.pipelines).toMatchObject([{ pipeline: PIPELINE }, { pipeline: "notes", error: expect.any(String) }]);
});

it("names the right that listing takes, and refuses to be narrowed", async () => {
  const world = await site();
  expect((await command(world, "status --all --pipeline notes")).stderr).toContain("cannot be used with");
  world.intercept = () => errorReply(403);
  expect((await command(world, "status --all")).stderr).toContain("extractionPipelinesAcl READ");
});
