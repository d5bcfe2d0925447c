import { describe, expect, it } from "vitest";
import { ExtractorError } from "../../src/base/errors.js";
import { heldWorld } from "../support/reviewing.js";
import { userFolder } from "../support/user-folder.js";
import { World } from "../support/world.js";
import { dataIn, mixedWorld, runIn } from "./fixture.js";

const pageOf = async (world, ...argv) => dataIn(await runIn(world.later(), ["report", ...argv]));

function refuseKey(world) {
  world.model.reply = () => {
    throw new ExtractorError("The model answered 401.");
  };
}

describe("a run's figures", () => {
  it("add up to the records that it processed, whatever --limit lists", async () => {
    const world = mixedWorld();
    world.put({ silent: "nothing to see" });
    await world.call();
    const outcomes = { Failed: 1, Updated: 2, Unchanged: 1, "Nothing found": 1 };
    expect(Object.fromEntries((await pageOf(world, "--limit", "1")).outcomes)).toEqual(outcomes);
    expect((await pageOf((await heldWorld()).world)).outcomes).toEqual([["Held", 6]]);
  });

  it("count all that was undone, whatever --limit lists", async () => {
    const world = new World();
    world.putMany(9);
    await world.call();
    await runIn(world.later(), ["undo", "last"]);
    expect((await pageOf(world, "--limit", "2")).notes).toContain("This run was undone, in 9 records.");
  });

  it("say where its failures went, once a later run has retried them", async () => {
    const world = mixedWorld();
    const { runId } = await world.call();
    world.later().put({ failing: "component=shaft priority=1" });
    await world.call();
    const { notes, about, outcomes } = await pageOf(world, runId);
    expect([about.message, notes.join()]).toEqual([
      expect.stringContaining("1 invalid_value"),
      expect.stringContaining("1 of its 1 failed records have been retried"),
    ]);
    expect(outcomes.reduce((sum, [, count]) => sum + count, 0)).toBe(4);
  });

  it("come with a note where a later run failed before it processed anything", async () => {
    const world = mixedWorld();
    const first = await world.call();
    world.later().put({ fresh: "component=fan" });
    refuseKey(world);
    const { runId } = await world.call();
    expect(await pageOf(world)).toMatchObject({
      about: { runId: first.runId },
      notes: [expect.stringMatching(`not the latest run. ${runId} failed.*401`)],
    });
  });
});

describe("a preview", () => {
  it("tries a random sample of the backlog, and not its start", async () => {
    const world = new World({
      config: { extraction: { properties: [{ property: "component", writeMode: "overwrite" }] } },
    });
    world.putMany(200);
    await world.call();
    world.model.answer = (text) => ({ component: +/\d+/.exec(text)[0] < 100 ? /part\d+/.exec(text)[0] : "other" });
    const { about, rows } = await pageOf(world, "--reset", "--limit", "60");
    expect([rows.length, about.counts.updated]).toEqual([60, expect.toSatisfy((count) => count > 20 && count < 40)]);
  });

  it("states no cost where the model failed", async () => {
    const world = new World({ config: { spending: { prices: { input: 1, output: 2 } } } });
    world.putMany(5);
    expect((await runIn(world, ["preview", "--json"])).json.estimate.cost).toBeGreaterThan(0);
    refuseKey(world);
    expect((await runIn(world, ["preview", "--json"])).json).toMatchObject({
      status: "failure",
      estimate: { cost: null },
    });
    expect((await runIn(world, ["preview"])).stdout).toContain("The cost and time are unknown");
  });
});

it.each([
  ["in.csv", ""],
  ["in.extracted.csv", ""],
  ["other.csv", " --out other.csv"],
])("report and export of %s say that the input is newer, until it is extracted", async (file, out) => {
  const user = userFolder({
    "in.csv": "text\npart=hose\n",
    "c.yaml": "extraction: { textProperty: text, properties: [part] }",
  });
  const notesOf = async (command) => (await user.run(`${command} ${file} --config c.yaml --json`)).json.notes;
  await user.run(`extract in.csv --config c.yaml${out}`);
  user.write("in.csv", "text\npart=hose\npart=pump\n");
  for (const command of ["report", "export --out o.csv"]) {
    expect(await notesOf(command)).toEqual([expect.stringContaining("The input in.csv is newer")]);
  }
  await user.run(`extract in.csv --config c.yaml${out}`);
  expect(await notesOf("report")).toEqual([]);
});
