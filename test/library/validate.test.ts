import { describe, expect, it } from "vitest";
import { CodedWorld } from "../support/coded.js";
import { never, World } from "../support/world.js";
import { coded, codesOf, configOf, MODE, many, NO_MODEL, program, texts, valuesOf } from "./support.js";

const rejecting =
  (bad) =>
  ({ value }) =>
    value === bad ? { reject: "We stock none." } : undefined;
const throwing = () => {
  throw new Error("No database");
};

describe("the model's values", () => {
  it("are shown once each, under the config's names and redacted, and not where there are none", async () => {
    const user = program(configOf(["Spare part"], { extraction: { redact: "email" } }));
    const seen = [];
    await user.extract(texts("Spare_part=seal a@b.com", "Fine"), { validate: (proposal) => void seen.push(proposal) });
    expect(seen).toEqual([
      {
        property: "Spare part",
        value: "seal",
        text: expect.stringMatching(/^Spare_part=seal [^@]+$/),
        source: "model",
      },
    ]);
  });

  it.each([
    ["good", "good", undefined],
    [null, null, undefined],
    ["bad", null, "validate_rejected"],
    [{}, null, "invalid_value"],
  ])("that are rejected go back to it once, alone and with the reason: then %j", async (second, value, code) => {
    const user = program(configOf(["part", "site"], { processing: { llmBatchSize: 5 } }));
    const read = user.model.answer;
    user.model.answer = (text) => (user.model.requests.length > 1 ? { part: second } : read(text));
    const result = await user.extract(texts("part=bad site=x", "part=ok"), { validate: rejecting("bad") });
    expect([valuesOf(result), valuesOf(result, "site"), codesOf(result)[0]]).toEqual([
      [value, "ok"],
      ["x", null],
      code,
    ]);
    expect(user.model.questions.slice(2)).toEqual([{ text: "part=bad site=x", properties: ["part"] }]);
    expect(user.model.requests[1].messages.at(-1).content).toContain('- part: "bad" is rejected: We stock none.');
  });

  it.each([
    [{ value: "12" }, 12, undefined],
    [{ value: null }, null, undefined],
    [{ value: 1.5 }, null, "invalid_value"],
    [{ value: Number.NaN }, null, "validate_error"],
    [false, null, "validate_error"],
    ["No", null, "validate_error"],
  ])("meet the type checks again after the verdict %j", async (verdict, value, code) => {
    const user = program(configOf([{ property: "part", type: "integer" }]));
    const result = await user.extract(texts("part=1"), { validate: async () => verdict });
    expect([valuesOf(result), codesOf(result), result.usage.modelCalls]).toEqual([[value], [code], 1]);
  });

  it("keep their evidence when mended, and change only through the verdict", async () => {
    const config = configOf(["part", { property: "tags", type: "text[]" }], { extraction: { evidence: "require" } });
    const validate = ({ property, value }) =>
      property === "part" ? { value: value.toUpperCase() } : void value.push(7);
    const [{ values, evidence }] = (await program(config).extract(texts("part=seal tags=aa,bb"), { validate })).records;
    expect(values).toEqual({ part: "SEAL", tags: ["aa", "bb"] });
    expect(evidence.part).toMatchObject([{ value: "SEAL", quote: "seal" }]);
  });

  it("come whole from a text that was read in parts", async () => {
    const user = program(
      configOf([{ property: "tags", type: "text[]" }], { processing: { maxPromptCharacters: 200 } }),
    );
    const seen = [];
    await user.extract(texts(`tags=aa ${"Words here. ".repeat(40)} tags=bb`), {
      validate: ({ value }) => void seen.push(value),
    });
    expect(seen).toEqual([["aa", "bb"]]);
  });

  it("are scored as mended", async () => {
    const options = { textMatch: "exact", validate: ({ value }) => ({ value: `P-${value}` }) };
    const { configs } = await program().evaluate([{ text: "part=101", part: "P-101" }], options);
    expect(configs[0].properties[0].exact).toBe(1);
  });
});

describe("a hook that fails", () => {
  it.each([
    ["throws", throwing, "No database"],
    ["rejects", async () => throwing(), "No database"],
    ["hangs", never, "no reply within 90 s"],
  ])("costs one value where it %s", async (_, fail, words) => {
    const result = await program().extract(many(3), { validate: ({ value }) => (value === "p1" ? fail() : undefined) });
    expect(valuesOf(result)).toEqual(["p0", null, "p2"]);
    expect(result.records[1].errors.part).toEqual({ code: "validate_error", message: `validate failed: ${words}` });
  });

  it("ends the call where it always does", async () => {
    const result = await program().extract(many(1000), { validate: throwing });
    expect(result).toMatchObject({ code: "validate_error", message: expect.stringContaining("the function validate") });
    expect(result.usage.modelCalls).toBeLessThan(100);
  });
});

describe("learned values", () => {
  const records = [...coded(120), ...texts("pump leaking", "fan rattling")];
  const lastTwo = ({ records: all }) => all.slice(-2);

  it("fail when rejected with no model, and people's are not judged", async () => {
    const result = await program(configOf([MODE], NO_MODEL)).extract(records, { validate: rejecting("leak") });
    expect(valuesOf(result, "mode")).toEqual([...records.slice(0, -2).map(({ mode }) => mode), null, "noise"]);
    expect(codesOf(result, "mode").filter(Boolean)).toEqual(["validate_rejected"]);
  });

  it("go to the model when rejected, whose answer has not the learner's confidence", async () => {
    const user = program(configOf([MODE]));
    user.model.answer = () => ({ mode: "heat" });
    const [leak, noise] = lastTwo(await user.extract(records, { validate: rejecting("leak") }));
    expect([leak.values, leak.confidence, noise.values]).toEqual([{ mode: "heat" }, {}, { mode: "noise" }]);
    expect(user.model.asked).not.toContain("fan rattling");
  });

  it("are held under minAccuracy once mended, as that was never measured", async () => {
    const validate = ({ value, source }) => ({ value: value === "leak" && source === "learned" ? "HEAT" : value });
    const user = program(configOf([{ ...MODE, minAccuracy: 0.9 }], NO_MODEL));
    expect(lastTwo(await user.extract(records, { validate }))).toMatchObject([
      { values: { mode: null }, held: { mode: "heat" } },
      { values: { mode: "noise" } },
    ]);
  });
});

describe("in handle", () => {
  it("mended values are written, and the rest are failures whose words stay out of the result", async () => {
    const world = new World();
    world.put({ mended: "component=seal", rejected: "component=bad", thrown: "component=odd" });
    const validate = async (own) => (own.value === "odd" ? throwing() : (rejecting("bad")(own) ?? { value: "SEAL" }));
    const result = await world.later().call({}, { validate });
    expect([result.status, result.updated, world.get("mended").component]).toEqual(["success", 1, "SEAL"]);
    expect(["rejected", "thrown"].map((id) => world.failure(id).properties.component.cause)).toEqual([
      "validate_rejected",
      "validate_error",
    ]);
    expect(JSON.stringify(result)).not.toContain("No database");
  });

  it("a hook that hangs does not outlast the budget", async () => {
    const world = new World();
    world.putMany(1);
    const result = await world.later().call({ maxRuntimeSeconds: 20 }, { validate: never });
    expect([result.stopReason, result.failed, result.durationMs <= 20_000]).toEqual(["time_budget", 0, true]);
  });

  it("a held value that is judged again does not get past it", async () => {
    const released = async (options) => {
      const world = new CodedWorld({ property: { minAccuracy: 0.99 } });
      world.add("coded", 200, { into: "mode" });
      const open = world.add("open", 20);
      expect((await world.later().call()).held).toBe(20);
      world.add("more", 300, { into: "mode" });
      await world.later().call({}, options);
      return world.written(open);
    };
    const unchecked = await released({});
    expect(new Set(unchecked.map(({ mode }) => mode))).toEqual(new Set(["leak", "noise", "heat", "stuck"]));
    expect(await released({ validate: rejecting("leak") })).toEqual(unchecked.filter(({ mode }) => mode !== "leak"));
  });
});
