import { inflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { CodedWorld, MODES } from "../support/coded.js";
import { text, viewId } from "../support/data-model.js";
import { STATE } from "../support/world.js";
import { answerTo, killedAt } from "./operate/operator.js";

const DAY_MS = 24 * 3_600_000;

const trainingKeys = (world) => Object.keys(world.table()).filter((key) => key.startsWith("_learning"));

/** Training's rows, with their blobs unpacked. */
function storedBytes(world) {
  const table = world.table();
  const rows = trainingKeys(world).map((key) => table[key]);
  return rows.map((row) => (row.base64 ? inflateSync(Buffer.from(row.base64, "base64")) : JSON.stringify(row))).join();
}

async function trainedWorld(options = {}, { coded = 120, into = "mode" } = {}) {
  const world = new CodedWorld(options);
  const labels = world.add("coded", coded, { into });
  const fresh = world.add("new", 30);
  return { world, labels, fresh, result: await world.later().call() };
}

describe("with no model", () => {
  test("people's records code the rest, and the result says how well", async () => {
    const { world, fresh, result } = await trainedWorld({
      property: { confidenceProperty: "sureness" },
      config: { extraction: { provenanceProperty: "provenance" } },
    });

    expect(result).toMatchObject({ status: "success", processed: 30, updated: 30, learned: 30, held: 0, asked: 0 });
    expect(result.learning).toMatchObject([{ property: "mode", coded: 120, labels: 120, method: "class" }]);
    expect(result.learning[0].accuracy.lowerBound).toBeGreaterThan(0.8);
    expect(world.shareRight(fresh)).toBeGreaterThan(0.9);
    const { sureness, provenance } = world.get("new-0");
    expect(sureness).toBeGreaterThan(0.5);
    expect(provenance.mode).toMatchObject([{ model: "learned/classifier", confidence: sureness }]);
    expect(world.metadata().format_version).toBe(2);
    expect(world.table("_runs")[result.runId]).toMatchObject({ learned: 30, held: 0 });
  });

  test("an idle call makes at most 17 requests, and a new record at most 40, with no training", async () => {
    const { world } = await trainedWorld({ property: { minAccuracy: 0.9 } });
    expect(world.hasTrained).toBe(true);
    await world.later().call();

    await world.later().call();
    expect(world.requests.length).toBeLessThanOrEqual(17);
    const ofDecisions = world.requests.filter(({ path }) => path.includes("_reviews"));
    expect(ofDecisions.map(({ query }) => query.get("limit"))).toEqual(["1"]);
    world.add("late", 1);
    expect(await world.later().call()).toMatchObject({ learned: 1 });
    expect(world.requests.length).toBeLessThanOrEqual(40);
    expect(world.hasTrained).toBe(false);
  });

  test("too few labels are refused before any work, until there are enough", async () => {
    const { world, result } = await trainedWorld({ property: { allowedValues: undefined } }, { coded: 5 });
    expect(result).toMatchObject({
      status: "failure",
      processed: 0,
      message: expect.stringContaining("too few labels"),
    });
    expect(result.message).not.toContain("the next run goes on");

    world.add("more", 100, { into: "mode" });
    expect(await world.later().call()).toMatchObject({ status: "success", learned: 30 });
  });

  test("the self-test needs no model, and misses labels where there are no allowed values", async () => {
    const world = new CodedWorld();
    world.add("new", 3);
    expect(await world.call({ selfTest: true }, { model: undefined })).toMatchObject({ status: "success" });
    world.learn({ allowedValues: undefined });
    expect((await world.call({ selfTest: true }, { model: undefined })).message).toContain(
      "0 records have a value to learn from",
    );
    world.add("coded", 20, { into: "mode" });
    expect(await world.call({ selfTest: true }, { model: undefined })).toMatchObject({ status: "success" });
    expect(await world.later().call({}, { model: undefined })).toMatchObject({ status: "success", learned: 3 });
  });
});

test("enums, booleans, lists, spans and links are learned into a target view", async () => {
  const world = new CodedWorld();
  const modes = { type: "enum", values: Object.fromEntries(MODES.map((mode) => [mode, {}])) };
  const types = {
    kind: modes,
    isWet: { type: "boolean" },
    kinds: { type: "text", list: true },
    part: text.type,
    code: { type: "direct" },
  };
  world.defineView("Coding", Object.fromEntries(Object.entries(types).map(([name, type]) => [name, { type }])));
  world.defineView("Code", { tag: text });
  world.put(Object.fromEntries(MODES.map((mode) => [`code-${mode}`, { tag: mode.toUpperCase() }])), "Code");
  const codingOf = ({ text, mode }) => ({
    ...{ kind: mode, isWet: mode === "leak", kinds: [mode], part: text.split(" ")[0] },
    code: { space: "plant", externalId: `code-${mode}` },
  });
  world.put(Object.fromEntries(world.add("coded", 200).map((own) => [own.id, codingOf(own)])), "Coding");
  const fresh = world.add("new", 10);
  const more = {
    kinds: { allowedValues: MODES, writeMode: "append" },
    code: { lookup: { view: viewId("Code"), matchOn: ["tag"] } },
  };
  const properties = Object.keys(types).map((property) => ({ property, learnFrom: true, ...more[property] }));
  world.configure({ targetView: viewId("Coding"), extraction: { properties } });

  expect(await world.later().call()).toMatchObject({ status: "success", processed: 10, learned: 10, warnings: [] });
  expect(fresh.map(({ id }) => world.get(id, "Coding"))).toEqual(fresh.map(codingOf));
  const { learning } = await world.later().call({ resetState: true });
  expect(learning.map(({ labels }) => labels)).toEqual([200, 200, 200, 200, 200]);
});

describe("labels", () => {
  const codedAfterReset = async (world, payload = {}) =>
    (await world.later().call({ resetState: true, ...payload })).learning[0];

  test.each(["add_new_only", "overwrite", "append"])("are left alone under %s", async (writeMode) => {
    const world = new CodedWorld({ property: { writeMode } });
    world.add("coded", 60, { into: "mode" });
    world.put({
      odd: { description: "pump leaking dripping", mode: "heat" },
      twin: { description: "pump leaking dripping", mode: "leak" },
    });
    expect(await world.later().call()).toMatchObject({ processed: 0, updated: 0 });
  });

  test("are found behind a filter that picks what is left to do, and are redacted", async () => {
    const filters = [{ type: "not_exists", property: "mode" }];
    const world = new CodedWorld({
      config: { processing: { filters }, extraction: { redact: ["(pump)"] } },
    });
    world.useModel(1);
    world.add("coded", 40, { into: "mode" });
    expect((await world.later().call()).learning[0].coded).toBe(40);
    expect(world.model.requests.length).toBeGreaterThan(0);
    expect(JSON.stringify(world.model.requests)).not.toContain("pump");
  });

  test("outside the allowed values are counted, and not shown", async () => {
    const world = new CodedWorld({ property: { learnFrom: "coded" } });
    world.add("coded", 40, { into: "coded" });
    world.put({
      a: { description: "pump rusty", coded: "corrosion" },
      b: { description: "fan rusty", coded: "corrosion" },
    });
    const result = await world.later().call();
    expect(result.warnings).toEqual([expect.stringContaining("2 labels in coded are outside the allowed values")]);
    expect(result.learning).toMatchObject([{ coded: 40, labels: 40, unfit: 2, accuracy: { checks: 42 } }]);
    expect(JSON.stringify(result)).not.toContain("corrosion");
  });

  test.each([true, "coded"])(
    "are never our own values, and corrections do not measure (learnFrom: %s)",
    async (learnFrom) => {
      const { world, fresh } = await trainedWorld(
        { property: { learnFrom } },
        { into: learnFrom === true ? "mode" : learnFrom },
      );
      const other = (id) => MODES.find((mode) => mode !== world.get(id).mode);
      world.later().put(Object.fromEntries(fresh.slice(0, 5).map(({ id }) => [id, { mode: other(id) }])));
      const [learning] = (await world.later().call()).learning;
      expect(learning).toMatchObject({ coded: 120, corrected: 5, labels: 125, accuracy: { checks: 120 } });
      expect(world.requests.filter(({ path }) => path.includes("/rows/plant")).length).toBeLessThan(10);
    },
  );

  test("are not what a killed call wrote", async () => {
    const world = new CodedWorld();
    world.add("coded", 60, { into: "mode" });
    const fresh = world.add("new", 20);
    await world.later().killAt(({ path }) => path === "/models/instances", { when: "after" });
    expect(world.written(fresh).length).toBeGreaterThan(0);
    expect(await codedAfterReset(world)).toMatchObject({ coded: 60, corrected: 0 });
  });

  test("are not what an undo restored, wherever it was killed", async () => {
    for (let nth = 8, wasKilled = true; wasKilled; nth++) {
      const { world } = await trainedWorld({ property: { writeMode: "overwrite" } }, { coded: 40 });
      world.later().put({ "new-0": "fan smoking burnt", "new-1": "fan jammed seized" });
      const { runId } = await world.later().call();
      wasKilled = await killedAt(world.later(), `undo ${runId}`, nth, "before");
      expect(await codedAfterReset(world)).toMatchObject({ coded: 40, corrected: 0 });
      // The first reset has replaced the answers.
      expect(await codedAfterReset(world)).toMatchObject({ coded: 40, corrected: 0 });
    }
  });

  test("are told by the provenance after clearHistory, and our values are still overwritten", async () => {
    const config = { extraction: { provenanceProperty: "provenance" } };
    const { world } = await trainedWorld({ config, property: { writeMode: "overwrite" } });
    expect(await codedAfterReset(world, { clearHistory: true })).toMatchObject({ coded: 120, corrected: 0 });
    expect(await codedAfterReset(world)).toMatchObject({ coded: 120, corrected: 0 });
    world.put({ "new-0": "fan smoking", "new-1": "fan jammed" });
    await world.later().call();
    expect([world.get("new-0").mode, world.get("new-1").mode]).toEqual(["heat", "stuck"]);
  });

  test("keep the history that alone tells them", async () => {
    const { world } = await trainedWorld();
    const { warnings } = await world.later().call({ resetState: true, clearHistory: true });
    expect(warnings).toEqual([expect.stringContaining("history is kept")]);
    expect(await codedAfterReset(world)).toMatchObject({ coded: 120 });
  });

  test("are not values from before a history that was cleared earlier", async () => {
    const world = new CodedWorld({ property: { learnFrom: undefined } });
    world.useModel(1);
    world.add("new", 20);
    await world.later().call();
    await world.later().call({ resetState: true, clearHistory: true });
    world.later().add("coded", 15, { into: "mode" });
    world.learn({});
    const { learning, warnings } = await world.later().call();
    expect([learning[0].coded, warnings]).toEqual([
      15,
      [expect.stringContaining("20 values in mode are not trained on")],
    ]);
  });

  test.each([
    [{ enabled: false }, "nothing would tell its values from people's"],
    [{ onUnavailable: "continue" }, "cannot go on without its store"],
  ])("need a trace of our writes: %o", async (stateStore, message) => {
    expect((await trainedWorld({ config: { stateStore } })).result.message).toContain(message);
  });

  test("are told by the provenance alone where the store is off", async () => {
    const { world } = await trainedWorld({
      config: { stateStore: { enabled: false }, extraction: { provenanceProperty: "provenance" } },
    });
    expect((await world.later().call()).learning[0].coded).toBe(120);
    expect(world.table()).toEqual({});
  });

  test("are not the Python module's, even once we have stamped the node; our stamp hides none", async () => {
    const world = new CodedWorld({ config: { extraction: { aiTimestampProperty: "processedAt" } } });
    world.useModel(1);
    world.learn({}, { property: "component", writeMode: "overwrite" });
    world.add("coded", 30, { into: "mode" });
    world.put({ python: { description: "fan loud", mode: "leak", processedAt: "2025-01-01T00:00:00Z" } });
    expect((await world.later().call()).learning[0].coded).toBe(30);
    expect(world.get("coded-0").processedAt).toBeDefined();
    expect(await codedAfterReset(world)).toMatchObject({ coded: 30, corrected: 0 });
  });

  test("are not our values in another property's target, or in a former one", async () => {
    const { world } = await trainedWorld({ properties: { second: text } });
    world.learn({}, { property: "second", allowedValues: MODES, learnFrom: "mode" });
    expect((await world.later().call()).learning.map(({ coded }) => coded)).toEqual([120, 120]);
    world.learn({ targetProperty: "coded", learnFrom: "mode" });
    await world.later().call();
    expect(await codedAfterReset(world)).toMatchObject({ coded: 120 });
  });
});

describe("with a model", () => {
  async function scored(shareRight) {
    const world = new CodedWorld({ config: { processing: { llmBatchSize: 10 } } });
    world.add("coded", 500, { into: "mode", vagueShare: 0.4 });
    const fresh = world.add("new", 400, { vagueShare: 0.4 });
    if (shareRight) world.useModel(shareRight);
    const result = await world.later().call();
    return { world, result, right: world.shareRight(fresh) };
  }

  test("a poor one does no harm, and a good one is asked where it helps", async () => {
    const [alone, poor, good] = [await scored(), await scored(0.2), await scored(0.88)];
    expect(poor.right).toBeGreaterThan(alone.right - 0.02);
    expect(good.right).toBeGreaterThanOrEqual(0.88);
    expect(good.result.learned).toBeGreaterThan(400 / 3);
    expect(good.result.asked - (400 - good.result.learned)).toBeLessThanOrEqual(300);
  });

  test("its checks count in the caps, and are paid for once, through stops, a kill and a reset", async () => {
    const world = new CodedWorld({ config: { spending: { maxModelCallsPerRun: 25 }, processing: { concurrency: 2 } } });
    world.useModel(0.9);
    world.add("coded", 60, { into: "mode" });
    const first = await world.later().call();
    expect(first).toMatchObject({ stopReason: "spend_budget", isTeaching: true, usage: { modelCalls: 25 } });
    expect(world.metadata().month_usage.model_calls).toBe(25);
    let writes = 0;
    await world.killAt(({ body }) => body?.items?.[0]?.key?.startsWith("_learning.checks") && ++writes === 5, {
      when: "after",
    });
    for (const payload of [{}, {}, { resetState: true }]) {
      world.clock.advance(600_000);
      await world.call(payload);
    }
    expect(new Set(world.model.asked).size).toBe(60);
    expect(world.model.asked.length).toBeLessThanOrEqual(64);
  });
});

describe("held values", () => {
  async function holding(property = {}, config = {}) {
    const world = new CodedWorld({
      property: { minAccuracy: 0.9, confidenceProperty: "sureness", ...property },
      config,
    });
    world.add("coded", 300, { into: "mode", vagueShare: 0.4 });
    const fresh = world.add("new", 60, { vagueShare: 0.4 });
    const result = await world.later().call();
    return { world, fresh, result, held: fresh.filter(({ id }) => world.status(id) === "held") };
  }

  test("are stored, not written, no failure, and cost an idle call nothing", async () => {
    const { world, fresh, result, held } = await holding();
    expect(result).toMatchObject({ processed: 60, held: held.length, updated: 60 - held.length, failed: 0 });
    expect(held.length).toBeGreaterThan(10);
    expect(world.written(held)).toEqual([]);
    expect(world.shareRight(world.written(fresh))).toBeGreaterThanOrEqual(0.85);
    expect(world.row(held[0].id).properties.mode.confidence).toBeLessThan(result.learning[0].threshold);
    await world.later().call();
    expect(await world.later().call()).toMatchObject({ processed: 0, skipped: 0 });
    expect(world.requests.length).toBeLessThanOrEqual(18);
  });

  test.each([{ minAccuracy: 0.5 }, {}, { learnFrom: undefined }])(
    "are written from the state under %o",
    async (property) => {
      const { world, held } = await holding();
      await world.later().call();
      world.put({ [held[0].id]: { mode: "noise" } });
      if ("learnFrom" in property) world.useModel(0);
      world.learn({ confidenceProperty: "learnFrom" in property ? undefined : "sureness", ...property });
      const result = await world.later().call();
      const threshold = result.learning?.[0].threshold ?? 0;
      const due = held.slice(1).filter(({ id }) => world.row(id).properties.mode.confidence >= threshold);
      expect(due.length).toBeGreaterThan(10);
      expect(result).toMatchObject({ updated: due.length, asked: 0, held: 0 });
      expect(world.written(held.slice(1))).toEqual(due);
      expect(world.get(held[0].id)).toEqual({ description: held[0].text, mode: "noise" });
    },
  );

  test("are all released, whenever the call that releases them is killed", async () => {
    const { world, held } = await holding();
    world.learn({ confidenceProperty: "sureness" });
    await world.later().killAt(({ path }) => path === "/models/instances");
    await world.later().call();
    expect(world.written(held)).toEqual(held);
  });

  test("wait for more checks, and are then written with no question about them", async () => {
    const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
    world.useModel(1);
    const fresh = world.add("new", 20);
    const first = await world.later().call();
    expect(first).toMatchObject({ status: "success", held: 20, updated: 0, learning: [{ checksNeeded: 29 }] });
    expect(first.warnings).toContainEqual(expect.stringContaining("29 more checks"));

    world.later().add("coded", 100, { into: "mode" });
    await world.later().call();
    expect(world.written(fresh).length).toBeGreaterThan(15);
    expect(fresh.filter(({ text }) => world.model.asked.includes(text))).toEqual([]);
  });

  test("are answered anew for a new text, and what is written stays when the learner changes", async () => {
    const { world, fresh, held } = await holding({ writeMode: "overwrite" });
    const written = world.written(fresh);
    const before = written.map(({ id }) => world.get(id));
    world.put({ [held[0].id]: "fan smoking" });
    world.put(
      Object.fromEntries(written.map(({ text }, index) => [`twin-${index}`, { description: text, mode: "stuck" }])),
    );
    world.learn({ writeMode: "overwrite", minAccuracy: 0.5, confidenceProperty: "sureness" });
    expect((await world.later().call()).learning[0].coded).toBe(300 + written.length);
    expect(written.map(({ id }) => world.get(id))).toEqual(before);
    expect(world.get(held[0].id).mode).toBe("heat");
  });

  test("still withdraw our value for an earlier text, with its confidence", async () => {
    const { world, fresh, held } = await holding({ refreshOwnValues: true });
    const [{ id, mode }] = world.written(fresh);
    const { text } = held.find((own) => world.row(own.id).properties.mode.last_value !== mode);
    world.put({ [id]: text });
    expect(await world.later().call()).toMatchObject({ held: 1, updated: 1 });
    expect([world.get(id), world.status(id)]).toEqual([{ description: text }, "held"]);
    world.learn({ refreshOwnValues: true });
    await world.later().call();
    expect(world.get(id).mode).toBeDefined();
  });

  test("are undone with their run, as are confidences", async () => {
    const { world, fresh } = await holding();
    await answerTo(world.later(), "undo last");
    world.learn({ confidenceProperty: "sureness" });
    await world.later().call();
    expect(fresh.map(({ id }) => world.get(id))).toEqual(fresh.map(({ text }) => ({ description: text })));
  });
});

describe("after the state is gone", () => {
  const moved = async (world, extraction = {}) => {
    world.configure({ stateStore: { rawTable: "other" }, extraction });
    return world.later().call();
  };

  test("values of unknown origin are no labels, and the message gives the remedy", async () => {
    const { world } = await trainedWorld();
    const result = await moved(world);
    expect(result).toMatchObject({ learning: [{ labels: 0 }], updated: 0 });
    expect(result.warnings[0]).toMatch(/150 values in mode .*Go back to the earlier table/);

    world.later().add("later", 20, { into: "mode" });
    expect((await world.later().call()).learning[0].coded).toBe(20);
  });

  test("a provenance that comes with the new table tells nothing, and one from before does", async () => {
    const provenance = { provenanceProperty: "provenance" };
    expect(await moved((await trainedWorld()).world, provenance)).toMatchObject({ learning: [{ labels: 0 }] });

    const { world } = await trainedWorld();
    world.configure({ extraction: provenance });
    await world.later().call();
    expect(await moved(world)).toMatchObject({ learning: [{ coded: 120 }], warnings: [] });
  });

  test("a new partition knows that the whole pipeline has run", async () => {
    const { world } = await trainedWorld();
    const ExtractionPipelineExtId = `${world.metadata().pipeline}_plant_a`;
    world.configure({ stateStore: { rawTable: "extraction_state_plant_a" } });
    const result = await world.later().call({ ExtractionPipelineExtId }, { config: world.config });
    expect(result.warnings.slice(0, 1)).toEqual([expect.stringContaining("150 values in mode are not trained on")]);
  });

  test("earlier runs that wrote nothing take no label away", async () => {
    const world = new CodedWorld();
    world.add("coded", 40, { into: "mode" });
    await world.later().call();
    expect(await moved(world)).toMatchObject({ learning: [{ coded: 40 }], warnings: [] });
  });
});

describe("the trained model", () => {
  test.each(["watermark", "sync"])(
    "is resumed by short calls, with the %s feed",
    async (changeFeed) => {
      const world = new CodedWorld({ config: { processing: { changeFeed } } });
      for (let part = 0; part < 9; part++) world.later().add(`coded${part}`, 1000, { into: "mode" });
      world.intercept = async (request, send) => {
        if (/query|sync/.test(request.path)) await world.clock.sleep(changeFeed === "sync" ? 7000 : 3500);
        return send();
      };
      const results = [];
      do results.push(await world.later().call({ maxRuntimeSeconds: 60 }));
      while (results.at(-1).isTeaching && results.length < 12);
      expect(results[0]).toMatchObject({ status: "success", stopReason: "time_budget", isTeaching: true });
      expect(results.at(-1).learning[0].coded).toBe(9000);
    },
    60_000,
  );

  /** Calls whose time runs out while they fit more than `most` labels. */
  const callFitting = (world, most) => {
    const isTooMany = () =>
      Number(world.logs.findLast(({ message }) => message.startsWith("Training on")).message.split(" ")[2]) > most;
    const onProgress = ({ teaching }) => teaching?.stage === "fitting" && isTooMany() && world.clock.advance(515_000);
    return world.later().call({}, { onProgress });
  };

  test("is fitted from the start by the next call, on the labels that were read", async () => {
    const world = new CodedWorld();
    world.add("coded", 200, { into: "mode" });
    const fresh = world.add("new", 5);
    expect(await callFitting(world, 0)).toMatchObject({ isTeaching: true, processed: 0 });
    expect(storedBytes(world)).not.toMatch(/gearbox|leaking/);
    expect(await callFitting(world, 200)).toMatchObject({ learning: [{ coded: 200, labels: 200 }], warnings: [] });
    expect(world.written(fresh)).toHaveLength(5);
  });

  test("takes fewer labels where no call has the time for all, and says so", async () => {
    const world = new CodedWorld();
    world.add("coded", 200, { into: "mode" });
    const results = [];
    do results.push(await callFitting(world, 60));
    while (results.at(-1).isTeaching && results.length < 10);
    expect(results).toHaveLength(4);
    expect(results[3]).toMatchObject({
      learning: [{ coded: 200, labels: 50 }],
      warnings: [expect.stringContaining("Raise maxRuntimeSeconds")],
    });
  });

  test("goes on with a listing of the rows that takes longer than a call", async () => {
    const world = new CodedWorld();
    world.add("coded", 50, { into: "mode" });
    world.add("new", 1);
    await world.later().call();
    const row = world.row("new-0");
    for (let n = 0; n < 16_000; n++) {
      world.putRow(`${row.instance_space}:old-${n}`, { ...row, instance_external_id: `old-${n}` });
    }
    world.intercept = async (request, send) => {
      if (request.query.get("columns") === "instance_space,instance_external_id,properties") {
        await world.clock.sleep(7000);
      }
      return send();
    };
    world.add("more", 20, { into: "mode" });
    const results = [];
    do results.push(await world.later().call({ maxRuntimeSeconds: 60 }));
    while (results.at(-1).isTeaching && results.length < 6);
    expect([results[0].isTeaching, results.at(-1).learning[0].coded]).toEqual([true, 70]);
    expect(Object.keys(world.table()._learning.blobs).sort()).toEqual(["labels", "learned", "uncoded"]);
  }, 60_000);

  test("holds no text, and never shows the model a deleted record", async () => {
    const world = new CodedWorld();
    world.useModel(1);
    const [gone, kept] = world.add("coded", 8, { into: "mode" });
    await world.later().call();
    expect(storedBytes(world)).toContain(gone.id);
    expect(storedBytes(world)).not.toMatch(new RegExp(`\\b${gone.text.split(" ").at(-1)}\\b`));

    world.remove(gone.id);
    const prompts = [];
    const { complete } = world.model;
    world.model.complete = (request) =>
      prompts.push(JSON.stringify(request.messages)) && complete.call(world.model, request);
    world.put({ twin: `${gone.text} and ${kept.text}`.replace(/ /g, ", ") });
    await world.later().call();
    expect([prompts.join().includes(kept.text), prompts.join().includes(gone.text)]).toEqual([true, false]);

    world.clock.advance(DAY_MS);
    expect((await world.later().call()).learning[0].coded).toBe(7);
    expect(storedBytes(world)).not.toContain(gone.id);
  });

  test("is deleted with its checks once nothing learns", async () => {
    const world = new CodedWorld();
    world.useModel(1);
    world.add("coded", 20, { into: "mode" });
    await world.later().call();
    expect(trainingKeys(world)).toHaveLength(5);
    world.learn({ learnFrom: false });
    await world.later().call();
    expect(trainingKeys(world)).toEqual([]);
    await world.later().call();
    expect(world.requests.filter(({ path }) => path.includes("_learning"))).toEqual([]);
  });

  test("stays whole through a kill while it is replaced, and is trained again if damaged", async () => {
    const { world } = await trainedWorld();
    const { lesson } = world.table()._learning;
    world.add("more", 20, { into: "mode" });
    await world.later().killAt(({ body }) => body?.items?.[0]?.key === "_learning");
    expect(world.table()._learning.lesson).toEqual(lesson);
    expect((await world.later().call()).learning[0].coded).toBe(140);
    expect(Object.keys(world.table()).filter((key) => key.startsWith("_learning"))).toHaveLength(4);

    world.putRow(`_learning.${world.table()._learning.blobs.learned.slot}.0`, { base64: "AAAA" });
    world.add("late", 1);
    expect(await world.later().call()).toMatchObject({ stopReason: "busy", failed: 0 });
    expect(await world.later().call()).toMatchObject({ learned: 1 });
  });

  test("is not downloaded by an export, and only once by a report, for its totals", async () => {
    const { world } = await trainedWorld();
    let bodies = [];
    world.intercept = async ({ path }, send) => {
      const response = await send();
      if (path.startsWith(STATE)) bodies.push(response.body);
      return response;
    };
    const downloadsBy = async (line) => {
      bodies = [];
      await answerTo(world.later(), line);
      expect(bodies.join()).toContain("last_write");
      return bodies.filter((body) => body.includes("base64")).length;
    };
    expect([await downloadsBy("export --out all.csv"), await downloadsBy("report --all")]).toEqual([0, 1]);
  });
});
