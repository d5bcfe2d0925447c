import { describe, expect, it } from "vitest";
import { cli, ioOf } from "../support/cli.js";
import { MODES } from "../support/coded.js";
import { readableInRaw } from "../support/stored-text.js";
import { opened, readSample } from "./samples.js";

// It has finished, empty, parked and pending records.
describe.each(["format-1.db"])("%s", (name) => {
  it("resumes without a question or a warning", async () => {
    const world = opened(name);
    expect(await world.call()).toMatchObject({ status: "success", asked: 0, updated: 1, skipped: 4, warnings: [] });
    expect([world.get("pending").component, world.failure("parked").parked]).toEqual(["shaft", true]);
  });

  it("still knows its answers, and which values are ours", async () => {
    const world = opened(name);
    world.put({ empty: { site: "north" }, "a/b": { component: null }, done: "tags=y,z" });
    await world.call();
    expect([world.model.asked, world.get("a/b").component, world.get("done").tags]).toEqual([
      ["tags=y,z"],
      undefined,
      ["theirs", "y", "z"],
    ]);
  });

  it("can be undone", async () => {
    const world = opened(name);
    expect((await cli(["undo", "--since", "2026-03-01"], ioOf(world))).code).toBe(0);
    expect(world.get("done")).toEqual({ description: expect.any(String), component: "old", tags: ["theirs"] });
  });
});

// Each node is named for what happened to it. The last call was killed before it wrote the link that `late` waited for.
describe("format-1-full.db", () => {
  const SAMPLE = "format-1-full.db";
  const released = readSample("format-1-full.yaml");
  // The release also showed quotes of texts that were gone, and a deleted node's free-text value.
  released.commands["explain plant:dropped"].properties[0].answer.evidence = [];
  released.commands["explain plant:deleted"].properties.shift();
  released.afterUndo.refreshed.provenance.component[0].quote = null;
  const valuesIn = (world) => Object.fromEntries(Object.keys(released.afterCall).map((id) => [id, world.get(id)]));

  it("holds every status and every field of an entry, failures, runs and a reset", () => {
    const world = opened(SAMPLE);
    const entries = Object.values(world.table()).flatMap(({ properties = {} }) => Object.values(properties));
    expect(new Set(entries.map(({ status }) => status))).toEqual(
      new Set(["pending", "success", "dropped", "undone", "unasked"]),
    );
    const fields = "evidence rejection is_refresh refills links unresolved late_items own others last_write".split(" ");
    expect(entries.flatMap(Object.keys)).toEqual(expect.arrayContaining(fields));
    expect([world.failure("parked").parked, world.failure("unresolved").parked]).toEqual([true, false]);
    expect(Object.keys(world.table("_runs"))).toHaveLength(5);
    expect(world.metadata()).toMatchObject({ format_version: 1, consumed_clear_id: world.table()._reset.clear.id });
  });

  it.each(Object.entries(released.commands))("gives what the release gave for %s", async (line, json) => {
    // Each request moves the clock, and status has the whole view to read.
    const expected =
      line === "status"
        ? {
            ...json,
            time: expect.stringContaining(json.time.slice(0, 19)),
            backlog: { ...json.backlog, ageMs: expect.closeTo(json.backlog.ageMs, -3) },
          }
        : json;
    expect((await cli([...line.split(" "), "--json"], ioOf(opened(SAMPLE)))).json).toMatchObject(expected);
  });

  it("resumes as the release does, without a question", async () => {
    const world = opened(SAMPLE);
    // The view is read once more, for the values that have outlived their texts.
    expect(await world.call()).toMatchObject({ ...released.call, skipped: 9 });
    expect([world.model.requests, valuesIn(world)]).toEqual([[], released.afterCall]);
  });

  it("asks nothing when the whole view is read again", async () => {
    const world = opened(SAMPLE);
    world.putRow("_metadata", { ...world.metadata(), last_processed_cursor: null, sync_cursor: null });
    const { processed, skipped } = await world.call();
    expect([processed + skipped, world.model.requests, valuesIn(world)]).toEqual([11, [], released.afterCall]);
  });

  it("is undone as the release undoes it", async () => {
    const world = opened(SAMPLE);
    expect((await cli(["undo", "--since", "2026-03-01"], ioOf(world))).code).toBe(0);
    expect(valuesIn(world)).toEqual(released.afterUndo);
  });

  it("still knows what people set, what is ours and what was never written", async () => {
    const world = opened(SAMPLE);
    world.put({ "P-9": { name: "P-9" } }, "Asset");
    world.put({
      unasked: { component: null },
      edited: { component: null },
      refilled: { priority: null },
      refreshed: "component=rope",
      dropped: "component=blade",
    });
    await world.later().call();
    expect(world.model.asked.sort()).toEqual(["component=blade", "component=rope"]);
    const components = ["unasked", "edited", "undone", "refreshed", "dropped"].map((id) => world.get(id).component);
    expect(components).toEqual([undefined, undefined, undefined, "rope", "blade"]);
    expect([world.get("refilled").priority, world.row("refilled").properties.priority.refills]).toEqual([undefined, 1]);
    expect(world.get("unresolved").assets.map(({ externalId }) => externalId)).toEqual(["P-1", "P-9"]);
  });
});

// 120 coded records trained it. Of 12 new ones, the learner's 5 values are written and the model's 7 are held.
describe("format-2.db", () => {
  const ids = Array.from({ length: 12 }, (_, index) => `new-${index}`);
  const writtenIn = (world) => ids.filter((id) => world.get(id).mode);

  it("resumes without a question, and still knows which values are people's", async () => {
    const world = opened("format-2.db");
    expect(writtenIn(world)).toHaveLength(5);
    expect(await world.call()).toMatchObject({ status: "success", asked: 0, warnings: [], learning: [{ coded: 120 }] });
    world.deleteRow("_learning");
    expect(await world.later().call()).toMatchObject({ asked: 0, learning: [{ coded: 120, corrected: 0 }] });
  });

  it.each([{ learnFrom: true, minAccuracy: 0.9 }, {}])("loses the texts of its trained model: %o", async (learning) => {
    const world = opened("format-2.db");
    const { description } = world.get("coded-0");
    expect(readableInRaw(world)).toContain(description);
    const properties = [{ property: "mode", allowedValues: MODES, ...learning }];
    world.configure({ extraction: { provenanceProperty: "provenance", properties } });
    expect(await world.call()).toMatchObject({ status: "success", asked: 0 });
    expect(readableInRaw(world)).not.toContain(description);
  });

  it("writes its held values once minAccuracy is removed", async () => {
    const world = opened("format-2.db");
    const properties = [{ property: "mode", allowedValues: MODES, learnFrom: true }];
    world.configure({ extraction: { provenanceProperty: "provenance", properties } });
    expect(await world.call()).toMatchObject({ status: "success", asked: 0, updated: 7 });
    expect(writtenIn(world)).toEqual(ids);
  });
});
