import { describe, expect, it } from "vitest";
import { reportRun } from "../../src/pipeline/operate/report.js";
import { SPACE } from "../support/data-model.js";
import { STATE, World } from "../support/world.js";
import { answerTo, command } from "./operate/operator.js";

const KEY = `${SPACE}:wo-1`;
const withState = (changes) => (row) => ({
  ...row,
  properties: { component: { ...row.properties.component, ...changes } },
});
const DAMAGES = {
  "an unknown status": [withState({ status: "from_a_later_release" }), "properties.component.status is not a status"],
  "own values that are no list": [withState({ own: "part1" }), "properties.component.own"],
  "a null among its own values": [withState({ own: [null] }), "properties.component.own.0"],
  "no answer": [withState({ last_value: undefined }), "properties.component.last_value"],
  "a time that is none": [withState({ time: "yesterday" }), "properties.component.time"],
  "a null property": [(row) => ({ ...row, properties: { component: null } }), "properties.component"],
  "properties as text": [(row) => ({ ...row, properties: JSON.stringify(row.properties) }), "properties"],
  "no properties": [(row) => ({ ...row, properties: undefined }), "properties"],
  "no node": [(row) => ({ ...row, instance_space: undefined }), "instance_space"],
  "another node": [(row) => ({ ...row, instance_external_id: "wo-2" }), "do not name its node"],
};

/** Three extracted records, all emptied since, of which the second has a damaged row. */
async function damaged(damage) {
  const properties = [{ property: "component", protectManualEdits: false }];
  const world = new World({ config: { extraction: { properties } } });
  world.putMany(3);
  await world.later().call();
  world.putRow(KEY, damage(world.row("wo-1")));
  world.put({ "wo-0": { component: null }, "wo-1": { component: null }, "wo-2": { component: null } });
  return world.later();
}

const putIn = (world, suffix, key, columns) =>
  world.project.api("POST", `${STATE}${suffix}/rows?ensureParent=true`, { items: [{ key, columns }] });

describe("a damaged instance row", () => {
  it.each(Object.entries(DAMAGES))("with %s costs only its record, and stays as it is", async (_, [damage, flaw]) => {
    const world = await damaged(damage);
    const row = world.row("wo-1");
    expect(await world.call()).toMatchObject({ status: "success", refilled: 2, failed: 1, asked: 0 });
    const { cause, message } = world.failure("wo-1").properties.component;
    expect(cause).toBe("damaged_state");
    for (const part of [KEY, "ai_extractor_state/extraction_state", flaw, "delete it"]) expect(message).toContain(part);
    expect(await world.later().call({ resetState: true })).toMatchObject({ failed: 1, asked: 0 });
    expect(world.row("wo-1")).toEqual(row);
    expect(world.get("wo-1").component).toBeUndefined();
  });

  it("is asked about again once it is deleted", async () => {
    const world = await damaged(withState({ status: "?" }));
    await world.call();
    world.deleteRow(KEY);
    expect(await world.later().call({ retryFailed: true })).toMatchObject({ asked: 1, updated: 1, failed: 0 });
    expect(world.table("_failures")).toEqual({});
  });

  it("stops none of the operator's commands, and none of them writes to it", async () => {
    const world = await damaged(withState({ own: [null] }));
    const row = world.row("wo-1");
    expect(await answerTo(world, `explain ${KEY}`)).toMatchObject({
      damage: expect.stringContaining(KEY),
      properties: [{ state: "damaged", answer: null }],
    });
    await world.call();
    expect((await answerTo(world, "status")).failures.due).toBe(1);
    expect((await answerTo(world, "failures")).causes[0].cause).toBe("damaged_state");
    expect((await answerTo(world, "state info")).rows.nodes).toBe(3);
    const report = await world.clock.run(reportRun({}, world.options(), "last", 10));
    expect(report.records[0].properties[0].fault.cause).toBe("damaged_state");
    const undo = await command(world, "undo last --json");
    expect(undo.json.reversed).toHaveLength(2);
    expect(undo.stderr).toContain(KEY);
    await answerTo(world, "state reset --property component --yes");
    expect(world.row("wo-1")).toEqual(row);
  });

  it("that names a node which CDF would refuse does not stop an undo", async () => {
    const world = await damaged((row) => row);
    world.putRow("no space:x", { ...world.row("wo-1"), instance_space: "no space", instance_external_id: "x" });
    expect(await command(world, "undo last --json")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("no space:x"),
    });
  });

  it("gives eval no label", async () => {
    const world = await damaged(withState({ own: 7 }));
    world.put({ "wo-0": { component: "typed" }, "wo-1": { component: "part1" } });
    const { code, stderr } = await command(world, "eval");
    expect(code).toBe(0);
    expect(stderr).toContain(KEY);
    expect(world.model.asked).toHaveLength(1);
  });
});

describe("other damaged rows", () => {
  it("of failures make their records due, and are then replaced", async () => {
    const world = await damaged((row) => row);
    await world.call();
    await world.later().call();
    putIn(world, "_failures", KEY, { instance_space: 7, properties: { component: null }, parked: true });
    putIn(world, "_failures", "a note: keep this", { instance_space: "no such space", properties: {} });
    await answerTo(world, "failures");
    await answerTo(world, "status");
    expect(await world.later().call()).toMatchObject({ status: "success", failed: 0 });
    expect(Object.keys(world.table("_failures"))).toEqual(["a note: keep this"]);
  });

  it("do not include the failure of a node with the longest id", async () => {
    const world = new World();
    world.put({ ["x".repeat(256)]: "order" });
    world.model.reply = () => ({ text: "Sorry", finish: "stop" });
    await world.later().call();
    expect((await answerTo(world, "failures")).causes[0].cause).toBe("bad_answer");
  });

  it("of runs and of a reset fail no call or command", async () => {
    const world = await damaged((row) => row);
    putIn(world, "_runs", "junk", { start_time: 5, processed: "many" });
    world.putRow("_reset", { id: "x", time: null, clear: { id: "x", time: "soon" } });
    expect(await world.call()).toMatchObject({ status: "success", updated: 3 });
    expect((await answerTo(world, "runs")).runs).toHaveLength(2);
    expect((await answerTo(world, "undo last")).reversed).toHaveLength(3);
  });
});
