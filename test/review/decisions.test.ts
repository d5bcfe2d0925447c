import { describe, expect, test } from "vitest";
import { ALL_CAPABILITIES } from "../../src/cdf/emulator/access.js";
import { withView } from "../../src/pipeline/operate/dataset.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { CodedWorld, MODES } from "../support/coded.js";
import { answered, heldWorld, queueOf, reviewerOf, sheetsOf } from "../support/reviewing.js";
import { errorReply, STATE, World } from "../support/world.js";

const CONFIRM = { kind: "confirm" };
const NO_VALUE = { kind: "noValue" };
const correct = (value) => ({ kind: "correct", value });
const another = (mode) => MODES.find((other) => other !== mode);
const idOf = ({ records }) => records[0].split(":")[1];
const saved = (world) => Object.values(world.table("_reviews")).filter(({ is_written }) => is_written);
const TRACED = {
  property: { confidenceProperty: "sureness" },
  config: { extraction: { provenanceProperty: "provenance" } },
};

/** A pipeline that does not learn, with its three values confirmed, corrected and emptied in an audit. */
async function audited(config = {}, property = {}) {
  const extraction = { ...config.extraction, properties: [{ property: "component", ...property }] };
  const world = new World({ config: { ...config, extraction } });
  world.putMany(3);
  const { runId } = await world.later().call();
  const { items, decide } = await queueOf(world.later(), { audit: 3 });
  const verdicts = { "wo-0": CONFIRM, "wo-1": correct("seal"), "wo-2": NO_VALUE };
  for (const item of await items()) await decide(item, verdicts[idOf(item)]);
  const values = () => ["wo-0", "wo-1", "wo-2"].map((id) => world.get(id).component);
  return { world: world.later(), runId, values };
}
const DECIDED = ["part0", "seal", undefined];

describe("from nothing to trusted", () => {
  async function afterAudit(shareRight) {
    const { world, records, result } = await heldWorld({ count: 400, shareRight });
    expect(result).toMatchObject({ held: 400, updated: 0 });
    expect(result.warnings.join()).toContain("review --audit");
    const anna = reviewerOf(world);
    const rows = await anna.sheet("--audit 150");
    expect(rows).toHaveLength(150);
    const { json } = await anna.handIn(answered(rows, (text) => world.truth.get(text)));
    const next = await world.later().call();
    return { world, records, json, next };
  }

  test("after an audit of a good model, the next call writes the rest with no model call", async () => {
    const { world, records, json, next } = await afterAudit(0.98);

    expect(json.properties).toMatchObject([{ accuracy: { checks: 150 }, checksNeeded: 0 }]);
    expect(next).toMatchObject({ status: "success", updated: 250, usage: { modelCalls: 0 } });
    expect(next.learning).toMatchObject([{ coded: 0, labels: 150, accuracy: { checks: 150 } }]);
    expect(world.shareRight(records)).toBeGreaterThan(0.95);

    await world.later().call();
    world.logs = [];
    await world.later().call();
    expect(world.requests.length).toBeLessThanOrEqual(18);
    expect(world.requests.filter(({ path }) => path.includes("_reviews"))).toHaveLength(1);
    expect(world.hasTrained).toBe(false);

    const status = (await reviewerOf(world).run("status")).stdout.replace(/\s+/g, " ");
    expect(status).toContain("with people's decisions gave 150 labels");
    expect(status).toContain("the audits support minAccuracy 0.9");
  });

  test("a reviewer needs neither the key nor the OPENAI_MODEL of the calls to see what an audit has bought", async () => {
    const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
    world.useModel(1);
    world.configure({ llm: { provider: "openai" } });
    world.model.name = "openai/small";
    world.add("wo", 60);
    await world.later().call();
    const folder = scratch();
    const run = (line) => cli(line.split(" "), { ...ioOf(world.later()), model: undefined, cwd: folder.cwd });
    const sheets = sheetsOf(folder, (line) => run(`review ${line}`));

    const rows = await sheets.sheet("--audit 40");
    const { json } = await sheets.handIn(answered(rows, (text) => world.truth.get(text)));
    expect(json.properties).toMatchObject([{ accuracy: { checks: 40 }, checksNeeded: 0 }]);
    await world.later().call();
    const status = await run("status");
    expect(status.stdout).toContain("openai/small");
    expect(status.stdout.replace(/\s+/g, " ")).toContain("the audits support minAccuracy 0.9");
  });

  test("a poor model's values stay held", async () => {
    const { world, records, json, next } = await afterAudit(0.7);

    expect(json.properties).toMatchObject([{ checksNeeded: null }]);
    expect(next).toMatchObject({ updated: 0, usage: { modelCalls: 0 } });
    expect(world.written(records)).toHaveLength(150);
  });

  test("decisions about held values train, and never measure", async () => {
    const { world, records } = await heldWorld({ count: 100 });
    const anna = reviewerOf(world);
    await anna.handIn(answered((await anna.sheet()).slice(0, 80), (text) => world.truth.get(text)));

    expect((await world.later().call()).learning).toMatchObject([{ labels: 80, coded: 0, accuracy: null }]);
    expect(world.written(records)).toHaveLength(80);
  });

  test("an audit that falls clearly under minAccuracy withdraws what is unreviewed, and raises an alert", async () => {
    const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
    world.add("coded", 200, { into: "mode" });
    const fresh = world.add("new", 60);
    expect((await world.later().call()).updated).toBeGreaterThan(40);
    const anna = reviewerOf(world.later());
    const rows = await anna.sheet("--audit 40");
    await anna.handIn(rows.map((row, index) => ({ ...row, correct: index % 2 ? "yes" : "no" })));
    const late = world.add("late", 20);

    expect(await world.later().call()).toMatchObject({
      status: "failure",
      updated: 20,
      message: expect.stringMatching(/audit/i),
    });
    expect(world.written([...fresh, ...late])).toHaveLength(20);
  });
});

describe("a decision", () => {
  test("is written at once with its provenance, stored with who and when, and can be taken back", async () => {
    const world = new CodedWorld(TRACED);
    world.add("coded", 100, { into: "mode" });
    world.add("new", 1);
    await world.later().call();
    const before = world.get("new-0");
    const { items, decide } = await queueOf(world.later(), { audit: 1 });
    const [item] = await items();

    expect(await decide(item, correct(another(before.mode)), "first")).toEqual({ id: "first", status: "saved" });
    expect(world.get("new-0")).toMatchObject({
      mode: another(before.mode),
      provenance: { mode: [{ model: "person/anna" }] },
    });
    expect(world.get("new-0").sureness).toBeUndefined();
    expect(Object.values(world.table("_reviews"))).toMatchObject([
      { reviewer: "anna", verdict: "corrected", time: expect.any(String) },
    ]);

    const restarted = await queueOf(world.later(), { audit: 1 });
    expect(await restarted.decide(item, correct(another(before.mode)), "first")).toMatchObject({ status: "saved" });
    expect(await restarted.decide(item, { kind: "takeBack", decision: "first" }, "back")).toMatchObject({
      status: "saved",
    });
    expect(world.get("new-0")).toEqual(before);
  });

  test("covers the records with the same text, which come first", async () => {
    const { world, records } = await heldWorld();
    world.put({ twin: records[3].text });
    await world.later().call();
    const { items, decide } = await queueOf(world);
    const [first] = await items();

    expect(first).toMatchObject({ recordCount: 2, inputs: [{ text: records[3].text }] });
    await decide(first, CONFIRM);
    expect([world.get("twin").mode, world.get("wo-3").mode]).toEqual([records[3].mode, records[3].mode]);
    expect(await items()).toHaveLength(5);
  });

  test.each([
    ["text", { description: "something else" }, undefined],
    ["value", { mode: "by hand" }, "by hand"],
  ])("about a %s that changed since it was shown is not applied", async (what, change, mode) => {
    const { world } = await heldWorld({ count: 1 });
    const { items, decide } = await queueOf(world);
    const [item] = await items();
    world.put({ "wo-0": change });

    expect(await decide(item, CONFIRM)).toMatchObject({ status: "stale", message: expect.stringContaining(what) });
    expect(world.get("wo-0").mode).toBe(mode);
    expect(world.table("_reviews")).toEqual({});
  });

  test("that CDF did not take can be tried again", async () => {
    const { world, records } = await heldWorld({ count: 1 });
    const { items, decide } = await queueOf(world);
    const [item] = await items();
    world.intercept = (request, send) => (request.path === "/models/instances" ? errorReply(503) : send());
    expect(await decide(item, CONFIRM, "one")).toMatchObject({ status: "failed" });

    world.intercept = (_, send) => send();
    expect(await decide(item, CONFIRM, "one")).toMatchObject({ status: "saved" });
    expect(world.get("wo-0").mode).toBe(records[0].mode);
  });

  test("of one reviewer is not lost to another's, even in the same instant", async () => {
    const { world } = await heldWorld({ count: 3 });
    const [anna, ben] = [await queueOf(world), await queueOf(world, { reviewer: "ben" })];
    const [[shared, hers], [, , his]] = [await anna.items(), await ben.items()];
    const both = [
      anna.start(shared, NO_VALUE),
      ben.start(shared, CONFIRM),
      anna.start(hers, CONFIRM),
      ben.start(his, CONFIRM),
    ];
    const outcomes = (await world.clock.run(Promise.all(both))).flat().map(({ status }) => status);

    expect(outcomes.toSorted()).toEqual(["saved", "saved", "saved", "stale"]);
    expect(world.get(idOf(shared)).mode).toBe(outcomes[0] === "saved" ? undefined : shared.suggestion.value);
    expect(saved(world)).toHaveLength(3);
  });

  test.each([
    ["another value", (item) => correct(another(item.suggestion.value))],
    ["no value", () => NO_VALUE],
    ["the same value", () => CONFIRM],
  ])("is saved for exactly one of two reviewers, whichever request is 2 s late (%s)", async (_, verdictOn) => {
    for (let late = 0; late < 7; late++) {
      const { world } = await heldWorld({ count: 1 });
      const [anna, ben] = [await queueOf(world), await queueOf(world, { reviewer: "ben" })];
      const [[hers], [his]] = [await anna.items(), await ben.items()];
      let [seen, second] = [0];
      world.intercept = async (_, send) => {
        if (seen++ === late) {
          second = ben.start(his, verdictOn(his));
          await world.clock.sleep(2000);
        }
        return send();
      };
      const outcomes = [await anna.decide(hers, CONFIRM), ...(await world.clock.run(second))];

      const winner = outcomes[0].status === "saved" ? "anna" : "ben";
      expect(outcomes.map(({ status }) => status).sort(), `request ${late}`).toEqual(["saved", "stale"]);
      expect(outcomes.find(({ message }) => message).message).toContain(`${winner} has decided it`);
      expect(saved(world)).toMatchObject([{ reviewer: winner }]);
      expect(world.get("wo-0").mode ?? null).toBe(saved(world)[0].value);
      expect(world.requests.filter(({ path }) => path.includes("_reviews/rows/delete"))).toEqual([]);
    }
  });

  test("keeps the rows of all those before it, and explain lists them", async () => {
    const { world } = await heldWorld({ count: 1 });
    const { items, decide } = await queueOf(world);
    const [item] = await items();
    for (let round = 0; round < 25; round++) {
      await decide(item, NO_VALUE, `try-${round}`);
      await decide(item, { kind: "takeBack", decision: `try-${round}` });
    }
    await decide(item, CONFIRM);

    expect(saved(world)).toHaveLength(26);
    const { json } = await reviewerOf(world).run("explain plant:wo-0 --json");
    expect(json.properties[0].decisions.map(({ stands }) => stands)).toEqual([true, ...Array(25).fill(false)]);
  });

  test("stored under the key of its node and target alone stands, and can be taken back and made again", async () => {
    const { world } = await heldWorld({ count: 1 });
    const first = await queueOf(world);
    const [item] = await first.items();
    await first.decide(item, correct(another(item.suggestion.value)), "old");
    const [[key, { sequence, ...columns }]] = Object.entries(world.table("_reviews"));
    world.project.api("POST", `${STATE}_reviews/rows/delete`, { items: [{ key }] });
    world.project.api("POST", `${STATE}_reviews/rows`, { items: [{ key: key.replace(/~[^~]+$/, ""), columns }] });

    const { items, decide } = await queueOf(world.later());
    expect(await items()).toEqual([]);
    await decide(item, { kind: "takeBack", decision: "old" });
    await decide(item, CONFIRM, "new");
    expect(world.get("wo-0").mode).toBe(item.suggestion.value);
    expect(
      saved(world)
        .map(({ id, taken_back }) => [id, Boolean(taken_back)])
        .sort(),
    ).toEqual([
      ["new", false],
      ["old", true],
    ]);
  });

  test("that was cut off before it was written is finished by a later review", async () => {
    const { world } = await heldWorld({ count: 1 });
    const { items, decide } = await queueOf(world);
    const [item] = await items();
    world.intercept = (request, send) => (request.path === "/models/instances" ? errorReply(503) : send());
    await decide(item, CONFIRM);
    world.intercept = (_, send) => send();
    world.clock.advance(60_000);

    expect(await (await queueOf(world)).items()).toEqual([]);
    expect(world.get("wo-0").mode).toBe(item.suggestion.value);
  });

  test("holds whenever it is made during the call that releases the held value", async () => {
    for (let delayMs = 0; delayMs < 1400; delayMs += 70) {
      const { world } = await heldWorld({ count: 2 });
      const { items, start } = await queueOf(world);
      const [emptied, corrected] = await items();
      world.learn({});
      const value = another(corrected.suggestion.value);
      const deciding = world.clock
        .sleep(delayMs)
        .then(() => Promise.all([start(emptied, NO_VALUE), start(corrected, correct(value))]));
      const [, outcomes] = await world.clock.run(Promise.all([world.start(), deciding]));

      const expected = [undefined, value];
      for (const [index, item] of [emptied, corrected].entries()) {
        expect(outcomes[index][0].status, `after ${delayMs} ms`).toBe("saved");
        expect(world.get(idOf(item)).mode, `after ${delayMs} ms`).toBe(expected[index]);
      }
    }
  });
});

describe("a decision stands", () => {
  const OVERWRITE = { writeMode: "overwrite" };

  test.each([
    ["refills", {}, {}],
    ["a reset under overwrite", { resetState: true }, OVERWRITE],
    ["clearHistory", { resetState: true, clearHistory: true }, OVERWRITE],
  ])("through %s, at no model cost", async (_, payload, property) => {
    const { world, values } = await audited({}, property);
    world.model.answer = () => ({ component: "other" });
    await world.call(payload);
    await world.later().call(payload);

    expect(values()).toEqual(DECIDED);
    expect(world.model.asked).toEqual([]);
  });

  test("through a new model under refreshOwnValues, until the text changes", async () => {
    const config = { stateStore: { onDefinitionChange: "reextract" } };
    const { world, values } = await audited(config, { refreshOwnValues: true });
    world.model.name = "newer";
    world.model.answer = () => ({ component: "other" });
    await world.call();
    expect(values()).toEqual(DECIDED);

    world.later().putMany(3, (index) => `reworded ${index}`);
    await world.later().call();
    expect(values()).toEqual(["other", "other", "other"]);
  });

  test.each([
    ["its instance row", (key) => key.includes("wo-")],
    ["the whole state table", () => true],
  ])("through the deletion of %s", async (_, isDeleted) => {
    const { world, values } = await audited({}, OVERWRITE);
    await world.call();
    const items = Object.keys(world.table())
      .filter(isDeleted)
      .map((key) => ({ key }));
    world.project.api("POST", `${STATE}/rows/delete`, { items });
    world.model.answer = () => ({ component: "other" });
    await world.later().call({ resetState: true });

    expect(values()).toEqual(DECIDED);
  });

  test.each(["killed", "stopped"])("through a call that wrote over it unawares, and was then %s", async (end) => {
    const { world } = await heldWorld({ count: 1 });
    const { items, start } = await queueOf(world);
    const [item] = await items();
    world.learn({});
    const isWrite = ({ path }) => path.endsWith("/models/instances");
    let stage = "undecided";
    const hasWritten = (request) => stage === "written" && request.path.includes("_reviews");
    world.intercept = async (request, send) => {
      if (hasWritten(request)) return errorReply(400);
      if (stage !== "undecided" || !isWrite(request)) return send();
      stage = "deciding";
      await start(item, NO_VALUE);
      stage = "written";
      return send();
    };
    await (end === "killed" ? world.killAt(hasWritten) : world.call());
    expect(world.get(idOf(item)).mode).toBe(item.suggestion.value);

    stage = "over";
    world.clock.advance(3_600_000);
    await world.call();
    expect(world.get(idOf(item)).mode).toBeUndefined();
    expect(world.table()._metadata.unchecked_since).toBeUndefined();
  });

  test("through undo", async () => {
    const { world, runId, values } = await audited();
    const { stdout } = await reviewerOf(world).run(`undo ${runId}`);

    expect(stdout).toContain("a person has decided it");
    expect(values()).toEqual(DECIDED);
  });

  test("through damage to its row, which fails that record alone", async () => {
    const { world, values } = await audited({}, OVERWRITE);
    const key = Object.keys(world.table("_reviews")).find((each) => each.includes("wo-1"));
    world.project.api("POST", `${STATE}_reviews/rows`, { items: [{ key, columns: { verdict: "?" } }] });

    expect(await world.call({ resetState: true })).toMatchObject({ failed: 1, stopReason: "caught_up" });
    expect(values()).toEqual(DECIDED);
  });

  test.each([
    ["that takes the provenance too", "provenance", {}],
    ["under protectManualEdits: false", undefined, { protectManualEdits: false }],
  ])("through a sync that empties the target, %s", async (_, provenanceProperty, property) => {
    const { world, values } = await audited({ extraction: { provenanceProperty } }, property);
    const wiped = { component: null, provenance: null };
    world.put({ "wo-0": wiped, "wo-1": wiped });
    await world.later().call();

    expect(values()).toEqual(DECIDED);
  });

  test("until someone clears the target", async () => {
    const { world, values } = await audited();
    world.put({ "wo-0": { component: null }, "wo-1": { component: null } });
    await world.later().call();

    expect(values()).toEqual([undefined, undefined, undefined]);
  });

  test.each([{}, OVERWRITE, { refreshOwnValues: true }])(
    "through a new text with the rejected answer, under %j",
    async (property) => {
      const { world, values } = await audited({}, property);
      world.putMany(3, (index) => `reworded component=part${index}`);
      await world.later().call();

      expect(values()).toEqual(DECIDED);
    },
  );

  test("through a new text with another answer, where no mode is named", async () => {
    const { world, values } = await audited();
    world.putMany(3, (index) => `reworded ${index} component=other`);
    await world.later().call();

    expect(values()).toEqual(["part0", "seal", "other"]);
  });

  test("through a threshold that releases the held answer", async () => {
    const { world, records } = await heldWorld({ count: 3 });
    const { items, decide } = await queueOf(world);
    const [item] = await items();
    await decide(item, NO_VALUE);
    world.learn({});
    await world.later().call();

    expect(world.written(records)).toHaveLength(2);
    expect(world.get(idOf(item)).mode).toBeUndefined();
  });
});

describe("the other commands", () => {
  test("explain, status, export and eval know of decisions", async () => {
    const { world } = await audited();
    const { run } = reviewerOf(world);

    expect((await run("explain plant:wo-1")).stdout).toMatch(/anna corrected "?part1"? to "?seal"?, in an audit/);
    expect((await run("status --json")).json.reviews).toMatchObject([
      { confirmed: 1, corrected: 1, noValue: 1, audit: { checks: 3, right: 1 } },
    ]);
    const sources = async ({ pages }) => {
      for await (const records of pages) return records.map(({ properties }) => properties[0].source);
    };
    const listing = withView({ payload: {}, options: world.options() }, async (data) =>
      sources(await data.listing({})),
    );
    expect(await world.clock.run(listing)).toEqual(["person", "person", "person"]);
    await run("eval");
    expect(world.model.asked).toHaveLength(3);
  });

  test("explain shows a correction that was made in CDF", async () => {
    const world = new World();
    world.putMany(1);
    await world.later().call();
    world.put({ "wo-0": { component: "seal" } });

    expect((await reviewerOf(world).run("explain plant:wo-0")).stdout).toMatch(
      /someone has changed "?part0"? to "?seal"?/,
    );
  });

  test("explain does not take the write of a run that was cut off for a correction", async () => {
    const world = new World();
    world.putMany(1);
    await world.later().call();
    world.later().put({ "wo-0": "component=fan" });
    let isWritten = false;
    world.intercept = ({ method, path }, send) => {
      if (isWritten && method === "POST" && path.startsWith("/raw/")) return errorReply(403);
      isWritten ||= path === "/models/instances";
      return send();
    };
    await world.later().call();
    world.intercept = (_request, send) => send();

    const { stdout } = await reviewerOf(world).run("explain plant:wo-0 --json");
    expect(JSON.parse(stdout).properties[0]).toMatchObject({ value: "fan", correction: null });
  });

  test("a pipeline that nobody reviews reads the table in its first call, and not for new records", async () => {
    const world = new World();
    const reads = () => world.requests.filter(({ path }) => path.includes("_reviews"));
    world.putMany(5);
    await world.later().call();
    expect(reads()).toHaveLength(2);

    world.later().put({ new: "component=fan" });
    expect(await world.later().call()).toMatchObject({ updated: 1 });
    expect(reads()).toEqual([]);
  });

  test("the self-test asks for the table only where there are decisions", async () => {
    const tables = ["", "_failures", "_runs"].map((suffix) => `extraction_state${suffix}`);
    const rawAcl = {
      actions: ["READ", "WRITE"],
      scope: { tableScope: { dbsToTables: { ai_extractor_state: { tables } } } },
    };
    const capabilities = [...ALL_CAPABILITIES.filter((capability) => !capability.rawAcl), { rawAcl }];
    const selfTest = (world) =>
      world.call(
        { selfTest: true },
        { env: { ...world.project.env, CDF_TOKEN: world.project.issueToken({ capabilities }) } },
      );
    const unreviewed = new World();
    unreviewed.putMany(1);

    expect(await selfTest(unreviewed)).toMatchObject({ status: "success" });
    expect((await selfTest((await audited()).world)).message).toContain(
      "rawAcl READ on ai_extractor_state/extraction_state_reviews",
    );
  });

  test("a function whose group lacks the table works until there are decisions, and then writes nothing", async () => {
    const { world } = await heldWorld();
    const deny = (request, send) => (request.path.includes("_reviews") ? errorReply(403) : send());
    const warnings = () => world.logs.splice(0).filter(({ message }) => message.includes("_reviews"));
    world.intercept = deny;
    expect(await world.call()).toMatchObject({ status: "success" });
    expect(warnings()).toEqual([]);

    world.intercept = (_, send) => send();
    const { items, decide } = await queueOf(world);
    await decide((await items())[0], CONFIRM);
    world.intercept = deny;
    world.learn({});
    expect(await world.later().call()).toMatchObject({
      status: "failure",
      updated: 0,
      message: expect.stringContaining("rawAcl READ on ai_extractor_state/extraction_state_reviews"),
    });
  });
});
