import { describe, expect, it } from "vitest";
import { text, viewId } from "../../support/data-model.js";
import { errorReply } from "../../support/world.js";
import { answerTo, command, extracting, isWrite } from "./operator.js";

const properties = [{ property: "component" }, { property: "priority" }];
const READ_ONLY = ["status", "runs", "failures", "explain plant:a"];

/** `parked` has failed three times, and `waiting` twice. */
async function withFailures() {
  const world = extracting(properties, { processing: { maxAttempts: 3 } });
  world.put({ a: "component=seal priority=1", parked: "priority=high" });
  await world.call();
  await world.later().call();
  world.later(20).put({ waiting: "priority=low" });
  await world.call();
  await world.later().call();
  return world.later(1);
}

describe("status, runs and failures", () => {
  it("shows the backlog with its age, the failures, the last run and the month's spending", async () => {
    const world = await withFailures();
    world.put({ fresh: "component=pump" });
    const status = await answerTo(world.later(5), "status");
    const { runs } = await answerTo(world, "runs");
    expect(status).toMatchObject({
      cursor: world.metadata().last_processed_cursor,
      generation: { id: world.metadata().generation },
      backlog: { records: 1, ageMs: expect.closeTo(300_000, -4) },
      failures: { due: 0, waiting: 1, parked: 1 },
      lease: null,
      pendingReset: null,
      lastRun: runs[0],
      spending: { month: "2026-03", modelCalls: runs.reduce((sum, run) => sum + run.model_calls, 0) },
    });
    expect((await command(world, "status")).stdout).toMatch(/Backlog +1 record; the oldest changed 5 min ago/);
    expect((await command(world, "runs --limit 1")).stdout).toMatch(
      new RegExp(`${runs[0].run_id} +caught_up.*holds 4`, "s"),
    );
  });

  it("shows a pending reset and the backlog that it makes, and a lease that is held or was abandoned", async () => {
    const world = extracting([{ property: "component", writeMode: "overwrite" }]);
    world.put({ a: "component=seal" });
    expect(await answerTo(world, "status")).toMatchObject({ generation: null, cursor: null, backlog: { records: 1 } });
    await world.call();
    await answerTo(world, "state reset");
    world.putRow("_metadata", { ...world.metadata(), lease: { run_id: "other", until: "2026-03-02T08:09:00Z" } });
    const expected = { pendingReset: "force_reset", backlog: { records: 1 }, lease: { runId: "other", isHeld: true } };
    expect(await answerTo(world, "status")).toMatchObject(expected);
    expect((await command(world.later(), "status")).stdout).toMatch(/free \(run other ended without/);
  });

  it("lists failures by cause, and tries even parked ones with --retry", async () => {
    const world = await withFailures();
    const { stdout } = await command(world, "failures");
    expect(stdout).toMatch(/invalid_value: 2/);
    expect(stdout).toMatch(/plant:waiting +priority +2026-03-02T08:55:\d\dZ \(after 2 attempts\) +"low"/);
    expect(stdout).toMatch(/plant:parked +priority +parked/);
    world.model.answer = () => ({ priority: 2 });
    expect(await answerTo(world, "failures --retry")).toMatchObject({ records: 0, retry: { updated: 2 } });
    expect(world.get("parked").priority).toBe(2);
  });

  it.each(READ_ONLY)("%s writes nothing and needs no model key", async (line) => {
    const world = await withFailures();
    world.configure({ llm: { provider: "openai", model: "some-model" } });
    expect((await command(world, line, { model: undefined })).code).toBe(0);
    expect(world.requests.filter(isWrite)).toEqual([]);
  });

  it.each([...READ_ONLY, "undo last", "state info", "state reset"])("%s says that the store is off", async (line) => {
    const world = extracting(properties, { stateStore: { enabled: false } });
    const { stdout, stderr } = await command(world, line);
    expect(stdout + stderr).toContain("The state store is off");
    expect(world.requests.filter(({ path }) => path.startsWith("/raw"))).toEqual([]);
  });

  it("does not take a store that cannot be read for an empty one", async () => {
    const world = extracting(properties, { stateStore: { onUnavailable: "continue" } });
    world.intercept = (request, send) => (request.path.startsWith("/raw") ? errorReply(503) : send());
    expect(await command(world, "failures")).toMatchObject({ code: 1, stderr: expect.stringMatching(/unavailable/) });
  });
});

describe("explain", () => {
  const statesOf = async (world, id) =>
    (await answerTo(world, `explain plant:${id}`)).properties.map(({ state }) => state);

  it("shows the answer, its evidence, model and run, and whether the text has changed", async () => {
    const world = extracting([{ property: "component" }], { extraction: { evidence: "record" } });
    world.model.answer = () => ({ component: { value: "seal", quote: "seal leaks" } });
    world.put({ a: "The seal leaks\u001b[2J" });
    const { runId } = await world.call();
    const { stdout } = await command(world, "explain plant:a");
    expect(stdout).toMatch(new RegExp(`Answer +seal\n +By +scripted, in run ${runId}.*\n +From +the text above`));
    expect(stdout).toMatch(/Evidence +"seal leaks" in description/);
    expect(stdout).not.toContain("\u001b");
    world.put({ a: "Another text" });
    expect((await command(world, "explain plant:a")).stdout).toContain("it has changed since");
  });

  it("says why a value is missing that the model gave up when asked again", async () => {
    const world = extracting([{ property: "priority" }]);
    const answers = [3.7, null];
    world.model.answer = () => ({ priority: answers.shift() });
    world.put({ a: "priority 3.7" });
    await world.call();
    expect((await command(world, "explain plant:a")).stdout).toMatch(/Answer +no value\n +Rejected first +3\.7/);
  });

  it("shows no answer for a protected value that was never asked about", async () => {
    const world = extracting([{ property: "component", protectManualEdits: true }]);
    world.put({ a: { description: "component=seal", component: "pump" } });
    await world.call();
    world.later().put({ a: { component: null } });
    expect((await answerTo(world, "explain plant:a")).properties).toMatchObject([{ state: "protected", answer: null }]);
  });

  it("shows a tag that matched no node", async () => {
    const lookup = { view: viewId("Asset"), matchOn: "tag", offerChoices: false };
    const world = extracting(
      [{ property: "asset", lookup }],
      {},
      { properties: { asset: { type: { type: "direct" } } } },
    );
    world.defineView("Asset", { tag: text });
    world.put({ pump: { tag: "P-1" } }, "Asset");
    world.put({ a: "asset=P-2" });
    await world.call();
    expect((await command(world, "explain plant:a")).stdout).toMatch(/Unresolved +"P-2" matches no node/);
  });

  it("says why a node is passed over", async () => {
    const filters = [
      { property: ["node", "space"], value: "plant" },
      { property: "site", value: "north" },
    ];
    const world = extracting(properties, { processing: { filters } });
    world.defineView("Asset", { tag: text });
    world.put({ asset: { tag: "P-1" } }, "Asset");
    world.put({ south: { description: "x", site: "south" }, blank: { description: " ", site: "north" } });
    const reasons = { missing: "no_such_node", asset: "not_in_view", south: "fails_filter", blank: "blank_text" };
    for (const [id, passedOver] of Object.entries(reasons)) {
      expect(await answerTo(world, `explain plant:${id}`)).toMatchObject({ passedOver });
    }
    const { stdout } = await command(world, "explain plant:south");
    expect(stdout).toContain('it fails processing.filters[1] (site equals "north").');
  });

  it("says why a property is passed over", async () => {
    const world = await withFailures();
    world.put({ filled: { description: "x", component: "theirs" } });
    await answerTo(world, "undo --since 1d --node plant:a --property priority");
    expect(await statesOf(world, "filled")).toEqual(["has_value", "not_reached"]);
    expect(await statesOf(world, "parked")).toEqual(["answered", "parked"]);
    expect(await statesOf(world, "waiting")).toEqual(["answered", "waiting"]);
    world.put({ a: { component: null } });
    expect(await statesOf(world, "a")).toEqual(["protected", "undone"]);
    world.configure({ extraction: { properties: [{ property: "component", protectManualEdits: false }] } });
    expect(await statesOf(world, "a")).toEqual(["to_write", "not_in_config"]);
  });
});
