import { describe, expect, it } from "vitest";
import { answerTo, isWrite } from "../pipeline/operate/operator.js";
import { CodedWorld, MODES, orders } from "../support/coded.js";
import { recordsIn } from "../support/scripted-model.js";
import { userFolder } from "../support/user-folder.js";
import { seededRandom } from "../support/virtual-clock.js";

const MODEL = { provider: "openai", model: "m" };
const config = (property = {}, llm = { provider: "none" }) =>
  JSON.stringify({
    llm,
    extraction: {
      textProperty: "text",
      properties: [{ property: "mode", allowedValues: MODES, learnFrom: true, ...property }],
    },
  });

function scoring(records, yaml = config(), header = "text,mode") {
  const rows = records.map(({ text, mode, more = [] }) => [text, mode, ...more].join());
  const place = userFolder({ "in.csv": [header, ...rows].join("\n"), "a.yaml": yaml, "b.yaml": config({}, MODEL) });
  const run = (flags = "") => place.run(`eval in.csv --config a.yaml ${flags}`.trim());
  const json = async (flags = "") => (await run(`${flags} --json`.trim())).json;
  return { ...place, run, json, score: async (flags) => (await json(flags)).configs[0].properties[0] };
}

const writtenAt = ({ learning }, accuracy) => learning.written.find(({ minAccuracy }) => minAccuracy === accuracy);

describe("on a file", () => {
  it("scores the learner with no model, and what each accuracy would write", async () => {
    const { score, run, model } = scoring(orders(400, { vagueShare: 0.3 }), config({ minAccuracy: 0.92 }));
    const found = await score();
    expect(found.records).toBe(400);
    expect(found.exact).toBeGreaterThan(0.7);
    expect(found.exact).toBeLessThan(0.85);
    expect(found.learning).toMatchObject({ taught: { labels: 400 }, learner: { exact: found.exact }, shareAsked: 0 });
    expect(found.learning.quarter.exact).toBeLessThan(found.exact);
    expect(writtenAt(found, 0.92).share).toBeGreaterThan(0.55);
    expect(writtenAt(found, 0.92).right).toBeGreaterThan(0.92);
    expect(writtenAt(found, 0.99).share).toBe(0);
    expect(found.learning.confusions).toHaveLength(5);
    expect((await run()).stdout).toMatch(/with half the labels +\d+%.*0\.92 \(yours\) +\d+% +\d+%.*Most confused/s);
    expect(model.requests).toEqual([]);
  });

  it("costs 0 with no model", async () => {
    const place = userFolder({
      "in.csv": ["text,mode", ...orders(20).map(({ text, mode }) => `${text},${mode}`)].join("\n"),
      "a.yaml": config(),
    });
    const { json } = await place.run("eval in.csv --config a.yaml --json", { model: undefined });
    expect(json.configs[0].usage).toMatchObject({ modelCalls: 0, cost: 0 });
  });

  it("names the confused classes of a text that has no allowedValues", async () => {
    const { score } = scoring(orders(100, { vagueShare: 0.3 }), config({ allowedValues: undefined }));
    expect((await score()).learning).toMatchObject({ method: "class", confusions: { length: 5 } });
  });

  it("lets neither a record nor its repeats train its answer", async () => {
    const random = seededRandom(3);
    const shuffled = orders(150).map(({ text }) => ({ text, mode: MODES[Math.floor(random() * 4)] }));
    const found = await scoring(
      shuffled.flatMap((own) => [own, own, { ...own, text: own.text.toUpperCase() }]),
    ).score();
    expect(found.exact).toBeLessThan(0.4);
    expect(writtenAt(found, 0.9).share).toBe(0);
    expect(found.learning.sameText).toEqual({ records: 450, right: 450 });
  });

  it("shows the model similar records but never the record, and asks only about the sample", async () => {
    const records = orders(300, { vagueShare: 0.4 });
    const { score, model } = scoring(records, config({}, MODEL));
    model.answer = (text) => ({ mode: records.find((own) => own.text === text).mode });
    const found = await score("--sample 120");
    expect(model.asked).toHaveLength(120);
    for (const { messages } of model.requests.filter(({ schema }) => schema)) {
      expect(messages.at(-1).content).toContain("similar records");
      expect(messages.at(-1).content.split(JSON.stringify(recordsIn(messages)[0].text))).toHaveLength(2);
    }
    expect(found.learning).toMatchObject({ taught: { labels: 300 }, model: { exact: 1 }, modelChecks: 120 });
    expect(found.learning.learner.exact).toBeLessThan(0.85);
    expect(found.exact).toBeGreaterThan(0.95);
    expect(found.learning.shareAsked).toBeLessThan(0.7);
  });

  it("leaves a poor model out of the whole, beside another config", async () => {
    const { json, model } = scoring(orders(200));
    model.answer = () => ({ mode: "leak" });
    const [alone, both] = (await json("--compare b.yaml")).configs.map(({ properties }) => properties[0]);
    expect(both.learning.model.exact).toBeLessThan(0.4);
    expect(both.exact).toBe(alone.exact);
    expect(both.overFirst.f1).toBe(0);
  });

  it("lists a label that looks wrong, and no text with --misses 0", async () => {
    const { score, json } = scoring([{ text: "pump leaking at dock", mode: "noise" }, ...orders(300)]);
    expect((await score()).learning.doubts).toMatchObject([{ id: "line 2", label: ["noise"], suggestion: ["leak"] }]);
    expect(JSON.stringify(await json("--misses 0"))).not.toContain("dock");
  });

  it("takes its labels from learnFrom, or from --label in its place", async () => {
    expect(await scoring(orders(60), config({ learnFrom: "code" }), "text,code").score()).toMatchObject({
      label: "code",
      learning: { taught: { labels: 60 } },
    });
    expect((await scoring(orders(60), config(), "text,code").score("--label mode=code")).learning.taught.labels).toBe(
      60,
    );
  });

  it.each([
    ["", "--blank-is-none mode"],
    ["n/a", "--none n/a"],
  ])("learns that there is no value from %j under %s", async (none, flags) => {
    const records = orders(300, { vagueShare: 0.3 }).map((own) => (own.isVague ? { ...own, mode: none } : own));
    const found = await scoring(records).score(flags);
    expect(found.learning.taught.labels).toBe(300);
    expect(found.exact).toBeGreaterThan(0.95);
    expect(writtenAt(found, 0.8).share).toBeLessThan(0.8);
  });

  it("neither learns nor scores what extract filled in", async () => {
    const records = orders(90).map((own, index) => ({ ...own, more: [["person", "learned", "model"][index % 3]] }));
    const found = await scoring(records, config(), "text,mode,modeSource").score();
    expect(found).toMatchObject({ records: 30, learning: { taught: { labels: 30 } } });
  });

  it("says when there are too few labels", async () => {
    expect((await scoring(orders(5)).json()).message).toMatch(/too few labels.*Code more records/);
  });
});

describe("on a view", () => {
  it("is trained on every coded record and on corrections, scores only the coded, and only reads", async () => {
    const world = new CodedWorld();
    world.add("coded", 100, { into: "mode" });
    const open = world.add("open", 20);
    await world.later().call();
    for (const { id } of open.slice(0, 3)) world.put({ [id]: { mode: MODES.find((m) => m !== world.get(id).mode) } });
    world.later().requests.length = 0;
    const all = await answerTo(world, "eval");
    expect(all.records.map(({ id }) => id.split("-")[0])).toEqual(Array(100).fill("plant:coded"));
    const [some] = (await answerTo(world, "eval --sample 10")).configs[0].properties;
    expect(some).toMatchObject({ records: 10, learning: { taught: { labels: 103 } } });
    expect(world.requests.filter(isWrite)).toEqual([]);
  });
});
