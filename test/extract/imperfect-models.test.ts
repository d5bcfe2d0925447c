import { describe, expect, test } from "vitest";
import { ModelError } from "../../src/models/model.js";
import { fitsStrictLimits } from "../../src/models/providers/strict-schema.js";
import { said } from "../support/asking.js";
import { cli, ioOf } from "../support/cli.js";
import { text } from "../support/data-model.js";
import { answerText } from "../support/scripted-model.js";
import { World } from "../support/world.js";

function worldOf(records, { properties = ["component"], extraction, ...config } = {}, viewProperties = {}) {
  const world = new World({
    config: { ...config, extraction: { ...extraction, properties } },
    properties: viewProperties,
  });
  world.put(records);
  return world;
}

const one = { a: "component=seal" };
const orders = (ids) => Object.fromEntries([...ids].map((id) => [id, `component=part-${id}`]));
const packed = { processing: { llmBatchSize: 8 } };
const components = (world, ids) => [...ids].map((id) => world.get(id).component);
const reasonFor = (world, id) => JSON.stringify(world.failure(id));
const answer = (component) => answerText([{ id: "r1" }], () => ({ component }));

describe("the final answer is written", () => {
  test.each([
    [
      "after reasoning that holds a draft",
      `<think>${answer("draft")}</think>\n\`\`\`json\n${answer("seal")}\n\`\`\``,
      "seal",
    ],
    ["from a fence", `\`\`\`\n${answer("seal")}\n\`\`\``, "seal"],
    ["after a sentence", `Here is what I found: ${answer("seal")}`, "seal"],
    ["from compact JSON without quotes", '{rows:[{id:"r1",tag:null,component:"2,5 bar"}]}', "2,5 bar"],
  ])("%s", async (_, reply, component) => {
    const world = worldOf(one);
    world.model.reply = () => said(reply);
    expect(await world.call()).toMatchObject({ updated: 1, failed: 0 });
    expect(world.get("a").component).toBe(component);
  });
});

describe("nothing is written, and the reason is recorded", () => {
  test.each([
    ["reasoning that never ends", said(`<think>${answer("draft")}`), "truncated"],
    ["no content", { text: null, finish: "stop" }, "bad_answer"],
    ["prose in spite of the schema", said("The component is the seal."), "bad_answer"],
    ["a refusal with no content", { text: null, refusal: "I cannot help.", finish: "stop" }, "I cannot help"],
    ["a refusal with empty content", { text: "", refusal: "I cannot help.", finish: "stop" }, "I cannot help"],
  ])("for %s", async (_, reply, reason) => {
    const world = worldOf(one);
    world.model.reply = (_records, { schema }) => schema && reply;
    expect(await world.call()).toMatchObject({ updated: 0, failed: 1, empty: 0 });
    expect(world.get("a").component).toBeUndefined();
    expect(reasonFor(world, "a")).toContain(reason);
  });

  test("for endless whitespace, after two raises of the limit", async () => {
    const world = worldOf(one);
    world.model.reply = (_records, { schema, maxOutputTokens }) =>
      schema && { text: `{"records":${" ".repeat(maxOutputTokens)}`, finish: "length" };
    await world.call();
    const limits = world.model.requests.filter(({ schema }) => schema).map(({ maxOutputTokens }) => maxOutputTokens);
    expect(limits).toEqual([expect.any(Number), 1024, 4096]);
    expect(reasonFor(world, "a")).toContain("truncated");
  });

  test("for a value outside the enum, while the record's other values are", async () => {
    const world = worldOf({ a: "component=seal discipline=civil" }, { properties: ["component", "discipline"] });
    await world.call();
    expect(world.get("a").component).toBe("seal");
    expect(world.get("a").discipline).toBeUndefined();
    expect(world.model.questions.map(({ properties }) => properties)).toEqual([
      ["component", "discipline"],
      ["discipline"],
    ]);
    expect(reasonFor(world, "a")).toContain("is not one of");
  });

  test("for a value that only an example holds", async () => {
    const examples = [{ text: "Pump P-101 leaks", values: { component: "P-101" } }];
    const world = worldOf({ a: "A valve leaks", b: "P101 is noisy" }, { prompt: { examples } });
    world.model.answer = () => ({ component: "P-101" });
    await world.call();
    expect(components(world, "ab")).toEqual([undefined, "P-101"]);
    expect(reasonFor(world, "a")).toContain("from an example");
  });
});

describe("with several records a prompt", () => {
  const all = "abcdefgh";
  const parts = [...all].map((id) => `part-${id}`);

  test("a cut-off answer is dropped whole, and smaller packs are sent", async () => {
    const world = worldOf(orders(all), packed);
    world.model.reply = (records) =>
      records.length > 3
        ? { text: answerText(records, () => ({ component: "half" })).slice(0, -20), finish: "length" }
        : undefined;
    await world.call();
    expect(components(world, all)).toEqual(parts);
    expect(world.model.requests.map(({ recordCount }) => recordCount)).toEqual([8, 4, 4, 2, 2, 2, 2]);
  });

  test("a content filter costs only the record that trips it", async () => {
    const world = worldOf({ ...orders(all), c: "kill the well" }, packed);
    world.model.reply = (records) => {
      if (records.some(({ text }) => text.includes("kill the well")))
        throw new ModelError("content_filter", "Filtered.");
    };
    expect(await world.call()).toMatchObject({ updated: 7, failed: 1 });
    expect(components(world, all)).toEqual(parts.with(2, undefined));
    expect(reasonFor(world, "c")).toContain("content_filter");
  });

  test("values follow their ids, and only the record left out is asked about again", async () => {
    const world = worldOf(orders("abc"), packed);
    world.model.reply = ([first, second, third]) =>
      second && said(answerText([third, first, first, { id: "r9", text: "component=stray" }]));
    await world.call();
    expect(components(world, "abc")).toEqual(parts.slice(0, 3));
    expect(world.model.asked.slice(3)).toEqual([world.model.asked[1]]);
  });
});

test("a prompt that the provider shortens in silence is sent again in parts that fit", async () => {
  const tags = Array.from({ length: 60 }, (_, index) => `T${index}`);
  const description = tags.map((tag) => `${tag} ${"and so the work went on ".repeat(22)}`).join("");
  const world = worldOf({ a: description }, { properties: ["tags"], processing: { maxPromptCharacters: 40_000 } });
  world.model.reply = (records, { messages }) => {
    const inputTokens = Math.min(Math.ceil(messages.map(({ content }) => content).join("").length / 4), 2050);
    const seen = answerText(records, (text) => ({ tags: text.slice(-2050 * 4).match(/T\d+/g) }));
    return { ...said(seen), usage: { inputTokens, outputTokens: 50 } };
  };
  await world.call();
  expect(world.get("a").tags).toEqual(tags);
});

test("101 properties and 1,001 allowed values are filled through schemas that Azure accepts", async () => {
  const names = Array.from({ length: 100 }, (_, index) => `p${index}`);
  const component = { property: "component", allowedValues: Array.from({ length: 1001 }, (_, index) => `c${index}`) };
  const world = worldOf(
    { a: "component=C1000 p0=first p99=last" },
    { properties: [component, ...names] },
    Object.fromEntries(names.map((name) => [name, text])),
  );
  await world.call();
  expect(world.get("a")).toMatchObject({ component: "c1000", p0: "first", p99: "last" });
  expect(world.model.requests.map(({ schema }) => fitsStrictLimits(schema))).toEqual([true, true]);
});

test.each([
  ["😀检查发现离心泵机械密封泄漏严重", "机械密封泄漏"],
  ["🔧 Lekkasje på kjølevannspumpe", "på kjølevannspumpe"],
])("the place of a quote in %s is stored", async (description, quote) => {
  const world = worldOf({ a: description }, { properties: ["isLeak"], extraction: { evidence: "require" } });
  world.model.reply = () =>
    said({ records: [{ id: "r1", values: { isLeak: true }, evidence: { isLeak: quote.toUpperCase() } }] });
  await world.call();
  const start = description.indexOf(quote);
  expect(world.get("a").isLeak).toBe(true);
  const { json } = await cli(["explain", "plant:a", "--json"], ioOf(world));
  expect(json.properties[0].answer.evidence).toMatchObject([{ quote, start, end: start + quote.length }]);
});
