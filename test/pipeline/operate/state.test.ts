import { describe, expect, it } from "vitest";
import { PIPELINE } from "../../support/world.js";
import { answerTo, command, extracting, isWrite, killedAt } from "./operator.js";

const overwriting = (...names) => names.map((property) => ({ property, writeMode: "overwrite" }));
const RECORDS = { a: "component=Other priority=1", b: "component=seal priority=2" };

async function afterRun(properties, records = RECORDS, config = {}) {
  const world = extracting(properties, config);
  world.put(records);
  await world.call();
  await world.later().call();
  return world.later();
}

function putTable(world, table, key, columns) {
  const path = `/raw/dbs/ai_extractor_state/tables/${table}/rows?ensureParent=true`;
  world.project.api("POST", path, { items: [{ key, columns }] });
}

describe("the pipelines of a database", () => {
  async function crowded() {
    const world = await afterRun(overwriting("component"));
    const config = JSON.stringify({ ...world.config, stateStore: { rawTable: "second" } });
    await world.call({ ExtractionPipelineExtId: "ep_second" }, { config });
    putTable(world, "legacy", "_metadata", { last_processed_cursor: null, total_processed: 7 });
    putTable(world, "newer", "_metadata", { format_version: 99 });
    putTable(world, "unrelated", "row", { value: 1 });
    return world;
  }

  it("lists each table with its owner, the Python module's included", async () => {
    const { stdout } = await command(await crowded(), "state list");
    expect(stdout).toMatch(
      new RegExp(`extraction_state +${PIPELINE}.*\nlegacy +\\(the Python module\\) +- +7\nsecond +ep_second`),
    );
    expect(stdout).toMatch(/newer could not be read.*Upgrade/);
    expect(stdout).not.toMatch(/unrelated|_runs/);
  });

  it("inspects and resets another pipeline without its config", async () => {
    const world = await crowded();
    const second = "--database ai_extractor_state --pipeline ep_second";
    expect(await answerTo(world, `state info ${second}`)).toMatchObject({ rows: { nodes: 2, failures: 0, runs: 1 } });
    await answerTo(world, `state reset ${second}`);
    const { tables } = await answerTo(world, "state list");
    expect(tables.filter(({ pendingReset }) => pendingReset).map(({ table }) => table)).toEqual(["second"]);
    expect((await command(world, "state info --table legacy")).stdout).toContain("(the Python module)");
  });

  it("refuses a place that is not the pipeline's", async () => {
    const world = (await crowded()).later();
    const refusals = {
      "state reset --table unrelated": /holds no pipeline's state/,
      "state reset --database nothing": /no table of the pipeline/,
      [`state reset --table second --pipeline ${PIPELINE}`]: /belongs to ep_second/,
      "state reset --table second --node plant:a": /Name the owner with --pipeline/,
      "state reset --clear-history --node plant:a": /cannot be used with/,
    };
    for (const [line, message] of Object.entries(refusals))
      expect((await command(world, line)).stderr).toMatch(message);
    expect(world.requests.filter(isWrite)).toEqual([]);
  });
});

describe("a full reset", () => {
  it("is stored while a call holds the lease, and obeyed by the next", async () => {
    const world = await afterRun(overwriting("component"));
    const lease = { run_id: "other", until: new Date(world.clock.now() + 60_000).toISOString() };
    world.putRow("_metadata", { ...world.metadata(), lease });
    expect((await command(world, "state reset")).stdout).toContain("Run other holds the lease");
    expect(world.metadata().lease).toEqual(lease);
    expect(await world.later().call()).toMatchObject({ asked: 2 });
  });

  it("clears the history only after a yes", async () => {
    const world = await afterRun([{ property: "component" }]);
    expect((await command(world, "state reset --clear-history")).stderr).toMatch(/2 nodes.*add --yes/);
    expect((await command(world, "state reset --clear-history", { answer: "n" })).code).toBe(1);
    expect((await command(world, "state reset --clear-history --dry-run")).code).toBe(0);
    expect(world.requests.filter(isWrite)).toEqual([]);
    expect((await command(world, "state reset --clear-history", { answer: "y" })).code).toBe(0);
    expect((await command(world, "state reset --clear-history --yes")).code).toBe(0);
    await world.later().call();
    expect([world.row("a").properties.component.status, world.get("a").component]).toEqual(["unasked", "Other"]);
  });
});

describe("a narrowed reset", () => {
  it.each(["watermark", "sync"])("asks about what matches and nothing else, with the %s feed", async (changeFeed) => {
    const world = await afterRun(overwriting("component", "priority"), RECORDS, { processing: { changeFeed } });
    const { generation } = world.metadata();
    const result = await answerTo(world, "state reset --property component --where component=Other");
    expect(result).toMatchObject({ nodes: 1, properties: { toAsk: 1, hasValue: 0 } });
    expect(world.metadata()).toMatchObject({ generation, lease: null });
    await world.call();
    expect(world.model.questions).toEqual([{ text: RECORDS.a, properties: ["component"] }]);
    expect((await answerTo(world, "undo last")).reversed).toHaveLength(4);
  });

  it("says what the write mode keeps, and the remedy that it names works", async () => {
    const world = await afterRun([{ property: "component" }]);
    const narrowing = "--where component=Other";
    const { stdout } = await command(world, `state reset ${narrowing}`);
    expect(stdout).toMatch(/1 property will not be asked about, because the write mode.*undo.*overwrite/);
    await answerTo(world, `undo --since 1d ${narrowing}`);
    expect(await answerTo(world, `state reset ${narrowing}`)).toMatchObject({ properties: { toAsk: 1 } });
    world.model.answer = () => ({ component: "valve" });
    await world.call();
    expect([world.model.asked, world.get("a").component]).toEqual([[RECORDS.a], "valve"]);
  });

  it("revives the failures that match, and leaves the others parked", async () => {
    const records = { a: "priority=high isLeak=perhaps", b: "priority=low isLeak=maybe" };
    const world = await afterRun(overwriting("priority", "isLeak"), records, { processing: { maxAttempts: 1 } });
    world.model.answer = () => ({ priority: 1, isLeak: true });
    await answerTo(world, "state reset --node plant:a --property priority");
    await world.call();
    expect(world.model.questions).toEqual([{ text: records.a, properties: ["priority"] }]);
    expect(await answerTo(world.later(), "state reset --node plant:b")).toMatchObject({ failuresRevived: 1 });
    await world.call();
    expect([world.model.asked, world.failure("b"), world.failure("a").parked]).toEqual([[records.b], undefined, true]);
  });

  it("changes nothing in a dry run, or when nothing matches", async () => {
    const world = await afterRun(overwriting("component"));
    const before = world.table();
    expect(await answerTo(world, "state reset --node plant:a --dry-run")).toMatchObject({ nodes: 1 });
    expect((await command(world, "state reset --node plant:z")).stdout).toContain("nothing was reset");
    expect(world.table()).toEqual(before);
  });

  it("is never left half done by a kill: what it has voided is asked about", async () => {
    for (let nth = 1, wasKilled = true; wasKilled; nth++) {
      const world = await afterRun(overwriting("component"));
      wasKilled = await killedAt(world, "state reset --node plant:a", nth, "after");
      const isVoided = world.row("a").properties.component.generation !== world.metadata().generation;
      await world.call();
      expect(world.model.asked, `request ${nth}`).toEqual(isVoided ? [RECORDS.a] : []);
    }
  }, 60_000);
});
