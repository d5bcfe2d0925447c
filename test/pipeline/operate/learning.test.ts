import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { systemClock } from "../../../src/base/clock.js";
import { scratch } from "../../support/cli.js";
import { CodedWorld } from "../../support/coded.js";
import { text } from "../../support/data-model.js";
import { answerTo, command, isWrite } from "./operator.js";

function coded(options = { property: { minAccuracy: 0.9 } }) {
  const world = new CodedWorld(options);
  world.add("coded", 400, { into: "mode", vagueShare: 0.3 });
  return { world: world.later(), open: world.add("open", 60, { vagueShare: 0.3 }) };
}

describe("preview", () => {
  it("says what the run then learns and holds, and writes nothing", async () => {
    const { world } = coded();
    const { preview, learned, held } = await world.later().call({ dryRun: true, previewLimit: 60 });
    const { stdout } = await command(world, "preview --limit 60");
    expect(world.requests.filter(isWrite)).toEqual([]);
    const run = await world.call();
    expect(run.held).toBeGreaterThan(0);
    expect({ learned, held }).toEqual({ learned: run.learned, held: run.held });
    expect(preview.estimate).toMatchObject({ modelCalls: 0, learning: [{ values: 60, learned: 60, asked: 0, held }] });
    for (const { externalId, properties } of preview.records) {
      const [{ after, source, confidence, suggestion }] = properties;
      expect([after, source, typeof confidence]).toEqual([world.get(externalId).mode ?? null, "learned", "number"]);
      expect(suggestion !== undefined).toBe(world.status(externalId) === "held");
    }
    expect(stdout).toMatch(/held: \w+, learned, \d+% sure.*100% learned, 0% asked of the model, \d+% held/s);
  });

  it("counts the calls that measure the model, and does not make them", async () => {
    const { world } = coded();
    world.useModel(0.95);
    const first = await answerTo(world.later(), "preview");
    expect(world.model.asked.length).toBeLessThanOrEqual(10);
    expect(first.estimate).toMatchObject({
      measuringCalls: 300,
      learning: [{ recordsToMeasure: 300, isMeasured: false }],
    });
    expect(first.estimate.modelCalls).toBe(300 + first.estimate.learning[0].asked);
    expect(first.message).toContain("has not been measured on mode yet");
    const asked = first.records.map(({ properties }) => properties[0]).filter(({ source }) => source === "model");
    expect(new Set(asked.map(({ confidence }) => confidence))).toEqual(new Set([undefined]));

    await world.call();
    world.add("more", 50, { vagueShare: 0.3 });
    const { estimate } = await answerTo(world.later(), "preview --limit 0");
    expect(estimate).toMatchObject({ measuringCalls: 0, learning: [{ isMeasured: true }] });
    expect((await world.call()).usage.modelCalls).toBe(estimate.modelCalls);
  });
});

it("a record's own label in another property is a person's, as in a file", async () => {
  const world = new CodedWorld({ property: { learnFrom: "coded" } });
  world.add("coded", 40, { into: "coded" });
  world.add("open", 5);
  const { preview } = await world.later().call({ dryRun: true, previewLimit: 45 });
  const sources = preview.records.map(({ properties }) => properties[0].source).sort();
  expect(sources).toEqual([...Array(5).fill("learned"), ...Array(40).fill("person")]);
  await world.call();
  expect((await answerTo(world, "status")).learning).toMatchObject([{ answers: { learned: 5, model: 0 } }]);
});

it("status, explain, export and a run's report show who answered, how sure, and what is held", async () => {
  const { world, open } = coded();
  expect((await command(world, "status")).stdout).toContain("not yet: the next run learns from mode");
  const { held } = await world.later().call();
  const [status] = (await answerTo(world, "status")).learning;
  expect(status).toMatchObject({ coded: 400, answers: { learned: 60, model: 0, held }, counted: { isAll: true } });
  expect(status.accuracy.lowerBound).toBeGreaterThanOrEqual(0.9);
  expect((await command(world, "status")).stdout).toMatch(/400 coded records in mode.*at least 9\d%.*confidence of/s);

  const { id } = open.find(({ id }) => world.status(id) === "held");
  const [explained] = (await answerTo(world, `explain plant:${id}`)).properties;
  expect(explained).toMatchObject({ state: "held", value: null, answer: { source: "learned" } });
  expect(explained.answer.confidence).toBeLessThan(status.threshold);
  expect(explained.nearest.map(({ id }) => id.split("-")[0])).toEqual(Array(3).fill("plant:coded"));
  expect((await command(world, `explain plant:${id}`)).stdout).toMatch(/Confidence.*Held because.*Coded like it/s);

  const { cwd, read } = scratch();
  // A virtual clock would leap to the deadline while the disk is busy.
  const realTime = { clock: { ...systemClock, now: world.clock.now }, transport: world.project.transport };
  await answerTo(world, "export --out all.jsonl", { cwd, ...realTime });
  const rows = read("all.jsonl").trim().split("\n").map(JSON.parse);
  expect(rows.find(({ externalId }) => externalId === id)).toMatchObject({
    modeSuggestion: explained.answer.value,
    modeConfidence: explained.answer.confidence,
  });
  await answerTo(world, "report --out run.html", { cwd });
  expect(read("run.html")).toContain(String(explained.answer.confidence));
});

describe("init", () => {
  async function starter(world) {
    const { cwd, read } = scratch();
    const json = await answerTo(world, "init --view plant:WorkOrder/v1 --text description", { cwd });
    return { ...json, yaml: read("config.yaml") };
  }

  it("proposes learnFrom for a partly coded category, with minAccuracy", async () => {
    const { world, open } = coded({});
    world.put(Object.fromEntries(open.map(({ id, text }) => [id, { component: text, isLeak: true }])));
    const { learnFrom, yaml } = await starter(world);
    expect(learnFrom).toEqual({ mode: "mode" });
    world.useModel(0.2);
    const result = await world.later().call({}, { config: yaml });
    expect(result).toMatchObject({ status: "success", learning: [{ property: "mode", coded: 400, minAccuracy: 0.9 }] });
    expect(result.held).toBeGreaterThan(0);
  });

  it("names no model where every property is learned, unless the user names one", async () => {
    const { world } = coded({ properties: { modeConfidence: { type: { type: "float64" } } } });
    const container = { type: "container", space: "plant", externalId: "WorkOrder" };
    const mapped = ["description", "mode", "modeConfidence"].map((name) => [
      name,
      { container, containerPropertyIdentifier: name },
    ]);
    const view = { space: "plant", externalId: "Coded", version: "v1", properties: Object.fromEntries(mapped) };
    world.project.api("POST", "/models/views", { items: [view] });
    const { cwd, read } = scratch();
    await answerTo(world, "init --view plant:Coded/v1", { cwd });
    expect(parse(read("config.yaml"))).toMatchObject({
      llm: { provider: "none" },
      extraction: { properties: [{ property: "mode", minAccuracy: 0.9, confidenceProperty: "modeConfidence" }] },
    });
    const result = await world.later().call({}, { config: read("config.yaml"), model: undefined });
    expect(result).toMatchObject({ status: "success", usage: { modelCalls: 0 }, learning: [{ coded: 400 }] });
    const { model } = await answerTo(world, "init --view plant:Coded/v1 --agent mine --yes", { cwd });
    expect(model).toBe("the agent mine");
  });

  it("learns from a sibling that people code, and leaves that one to them", async () => {
    const { yaml, commentedOut } = await starter(coded({ properties: { ai_mode: text } }).world);
    expect(parse(yaml).extraction.properties).toContainEqual({
      property: "ai_mode",
      learnFrom: "mode",
      minAccuracy: 0.9,
    });
    expect(commentedOut).toContain("mode");
  });
});

it("a text that the learner abstains on counts as processed and empty, and explain says why", async () => {
  const world = new CodedWorld({ property: { minAccuracy: 0.9 } });
  world.add("coded", 120, { into: "mode" });
  world.put({ odd: { description: "Buy coffee" } });

  expect(await world.later().call()).toMatchObject({ processed: 1, empty: 1, held: 0 });
  expect((await command(world, "explain plant:odd")).stdout).toContain("the text is unlike the coded ones");
});
