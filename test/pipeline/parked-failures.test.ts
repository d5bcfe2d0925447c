import { describe, expect, it } from "vitest";
import { STATE, World } from "../support/world.js";
import { answerTo } from "./operate/operator.js";

const PARKED = 400;

/** A caught-up pipeline whose records have all failed for good. `rowsRead` counts the failures that calls are sent. */
async function parked() {
  const extraction = { properties: [{ property: "priority" }] };
  const world = new World({ config: { extraction, processing: { maxAttempts: 1, llmBatchSize: 50 } } });
  world.putMany(PARKED, (index) => `order ${index} priority=high`);
  expect(await world.later().call()).toMatchObject({ failed: PARKED });
  world.rowsRead = 0;
  world.intercept = async (request, send) => {
    const response = await send();
    if (request.path.includes("_failures")) world.rowsRead += response.body.split('"parked"').length - 1;
    return response;
  };
  return world.later();
}

describe("beside many parked failures", () => {
  it("an idle call reads none of them", async () => {
    const world = await parked();
    expect(await world.call()).toMatchObject({ stopReason: "caught_up", processed: 0 });
    expect(world.rowsRead).toBe(0);
    expect(world.requests.length).toBeLessThan(15);
    expect((await answerTo(world, "status")).failures.parked).toBe(PARKED);
  });

  it("a few changes read only their own, and a parked record stays parked until its text changes", async () => {
    const world = await parked();
    world.put({
      "wo-1": "priority=1",
      "wo-2": { site: "an unrelated edit" },
      "wo-3": { priority: 3 },
      new: "priority=2",
    });
    expect(await world.later().call()).toMatchObject({ asked: 2, updated: 2, failed: 0 });
    expect(world.rowsRead).toBe(3);
    expect(["wo-1", "wo-2", "wo-3"].map((id) => world.failure(id)?.parked)).toEqual([undefined, true, undefined]);
  });

  it("many changes list the table once, and ask about none that is parked", async () => {
    const world = await parked();
    world.put(Object.fromEntries(Array.from({ length: PARKED }, (_, index) => [`wo-${index}`, { site: "north" }])));
    expect(await world.later().call()).toMatchObject({ asked: 0 });
    expect(world.requests.filter(({ path }) => path.includes("_failures")).length).toBeLessThan(12);
  });

  it("a waiting failure is retried on time, and costs nothing before", async () => {
    const world = await parked();
    world.configure({ processing: { maxAttempts: 5 } });
    world.put({ late: "priority=low" });
    await world.later().call();
    await world.later().call();
    world.rowsRead = 0;
    expect([(await world.later(5).call()).asked, world.rowsRead]).toEqual([0, 0]);
    expect(await world.later(15).call()).toMatchObject({ asked: 1 });
    expect(world.rowsRead).toBeLessThan(3);
  });

  it("a row that another release or a person has made due is found, though _metadata is as it was", async () => {
    const world = await parked();
    const columns = { ...world.failure("wo-7"), attempts: 0, parked: false };
    world.project.api("POST", `${STATE}_failures/rows`, { items: [{ key: "plant:wo-7", columns }] });
    expect(await world.later().call()).toMatchObject({ asked: 1 });
  });

  it.each([{ retryFailed: true }, { resetState: true }])("%j reaches them all", async (payload) => {
    const world = await parked();
    world.model.answer = () => ({ priority: 1 });
    expect(await world.call(payload)).toMatchObject({ updated: PARKED });
    expect([world.table("_failures"), world.metadata().failure_bookmark]).toEqual([{}, undefined]);
  });

  it.each(["before", "after"])("a kill %s a mended record's failure is removed leaves none", async (when) => {
    const world = await parked();
    world.put({ "wo-1": "priority=1" });
    await world.later().killAt(({ path }) => path.endsWith("_failures/rows/delete"), { when });
    await world.later().call();
    expect([world.failure("wo-1"), world.row("wo-1").properties.priority.status]).toEqual([undefined, "success"]);
  });
});
