import { readFileSync } from "node:fs";
import { stringify } from "csv-stringify/sync";
import { describe, expect, it } from "vitest";
import { ExtractorError, evaluate, extract, handle, ModelError } from "../../src/index.js";
import { World } from "../support/world.js";
import { csvFolder, EXTRACT } from "../table/support.js";
import { coded, codesOf, configOf, MODE, many, NO_MODEL, program, texts, valuesOf } from "./support.js";

const NOTHING = { confidence: {}, evidence: {}, held: {}, errors: {} };
const csvOf = (records) => stringify(records, { header: true, columns: ["text", "mode"] });

function frozen(value) {
  if (typeof value === "object") Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

describe("extract", () => {
  it("gives each record its typed values, in its place, and asks once about a text", async () => {
    const types = { hours: "number", urgent: "boolean", due: "date", tags: "text[]" };
    const config = frozen(configOf(Object.entries(types).map(([property, type]) => ({ property, type }))));
    const user = program(config);
    const text = "hours=2.5 urgent=yes due=2024-03-01 tags=a,b";
    const { records, usage, status } = await user.extract(frozen([{ text }, {}, { text: "Fine" }, { text }]));
    const none = { hours: null, urgent: null, due: null, tags: null };
    const stated = { hours: 2.5, urgent: true, due: "2024-03-01", tags: ["a", "b"] };
    expect(records).toEqual([stated, none, none, stated].map((values) => ({ values, ...NOTHING })));
    expect(records[0].values.tags).not.toBe(records[3].values.tags);
    expect([status, usage.modelCalls, usage.cost]).toEqual(["success", 2, null]);
  });

  it("keeps the values that a record has, by write mode, and reads no other field", async () => {
    const properties = [
      { property: "hours", type: "number" },
      { property: "due", type: "date" },
      { property: "tags", type: "text[]", writeMode: "append" },
      { property: "part", targetProperty: "AI part", writeMode: "overwrite" },
    ];
    const user = program(configOf(properties, { extraction: { decimalSeparator: "," } }));
    const record = { Text: "hours=9 tags=b part=seal", hours: 1.234, due: new Date(0), tags: ["a"], "AI part": "old" };
    const { records } = await user.extract([Object.assign(record, { parent: record, id: Symbol() })]);
    expect(records[0].values).toEqual({ hours: 1.234, due: "1970-01-01", tags: ["a", "b"], "AI part": "seal" });
    expect(user.model.questions[0].properties).toEqual(["tags", "part"]);
  });

  it("converts quantities, in findings too, and takes YAML", async () => {
    const user = program(`extraction:
      textProperty: text
      properties:
        - { property: pressure, unit: "pressure:bar" }
        - { property: findings, fields: [component, { name: loss, unit: "length:millim" }] }`);
    user.model.answer = () => ({ pressure: "200 kPa", findings: [{ component: "elbow", loss: "0.3 cm" }] });
    const { records } = await user.extract(texts("At 200 kPa the elbow had lost 0.3 cm"));
    expect(records[0].values).toEqual({ pressure: 2, findings: [{ component: "elbow", loss: 3 }] });
  });

  it("gives evidence under the config's names, and reads an input that no record has as blank", async () => {
    const extraction = { textProperty: ["Long text", "notes", "priority"], evidence: "record" };
    const user = program(configOf(["Spare part"], { extraction }));
    user.model.answer = () => ({ Spare_part: "seal" });
    const { records, warnings } = await user.extract([{ "Long text": "New seal", priority: 2 }]);
    expect(records[0].evidence).toEqual({
      "Spare part": [{ value: "seal", quote: "seal", input: "Long text", start: 4, end: 8 }],
    });
    expect(warnings).toEqual([expect.stringContaining('No record has the field "notes"')]);
  });

  it("lets a failure cost only its own value", async () => {
    const user = program(configOf(["part", { property: "hours", type: "number" }]));
    const result = await user.extract(texts("part=a hours=many", "x".repeat(1e6), "part=b hours=1"));
    expect(valuesOf(result)).toEqual(["a", null, "b"]);
    expect(codesOf(result, "hours")).toEqual(["invalid_value", "too_long", undefined]);
  });

  it("keeps megabytes of answers apart, in any script", async () => {
    const parts = Array.from({ length: 600 }, (_, index) => `${"弁".repeat(1200)}${index}`);
    const result = await program().extract(texts(...parts.map((part) => `part=${part}`)));
    expect(valuesOf(result)).toEqual(parts);
  });

  it("takes no records", async () => {
    expect(await program(configOf([MODE], NO_MODEL)).extract([])).toMatchObject({ records: [], status: "success" });
  });
});

describe("the library and the commands agree", () => {
  const property = { ...MODE, minAccuracy: 0.9 };
  const all = coded(400, { vagueShare: 0.25 });
  const records = all.map(({ text, mode }, index) => (index < 300 ? { text, mode } : { text }));

  it("on what is learned, held and written", async () => {
    const user = csvFolder(csvOf(records), [property], NO_MODEL);
    const { json } = await user.run(EXTRACT);
    const result = await extract(records, { config: configOf([property], NO_MODEL), env: {} });
    const column = (part) => result.records.map((record) => String(record[part].mode ?? ""));
    expect(column("values")).toEqual(user.column("mode"));
    expect(column("confidence")).toEqual(user.column("modeConfidence"));
    expect(column("held")).toEqual(user.column("modeSuggestion"));
    expect(json.held).toBeGreaterThan(0);
    expect(json.propertiesWritten).toBeGreaterThan(50);
    expect(result.learning[0].accuracy).toEqual(json.learning[0].accuracy);
  });

  it("on the scores", async () => {
    const user = csvFolder(csvOf(all), [property], NO_MODEL);
    const { json } = await user.run("eval in.csv --config c.yaml --sample 150 --seed 3 --json");
    const { configs } = await evaluate(all, { config: configOf([property], NO_MODEL), sample: 150, seed: 3 });
    const withoutIds = (scores) => JSON.stringify(scores, (key, value) => (key === "id" ? undefined : value));
    expect(withoutIds(configs[0].properties)).toBe(withoutIds(json.configs[0].properties));
    const [{ id, text }] = configs[0].misses;
    expect(all[/^records\[(\d+)]$/.exec(id)[1]].text).toBe(text);
  });

  it("that only people's values train, and on naming those that do not fit", async () => {
    const ours = all.slice(100, 200).map((record) => ({ ...record, modeSource: "learned" }));
    const given = [{ text: "odd", mode: "rust" }, ...all.slice(0, 100), ...ours];
    const { learning, warnings } = await program(configOf([MODE], NO_MODEL)).extract(given);
    expect(learning[0]).toMatchObject({ labels: 100, unfit: 1 });
    expect(warnings).toEqual([expect.stringContaining("records[0]")]);
  });
});

it("evaluate compares two configs on labels in another field", async () => {
  const user = program();
  const records = [{ text: "part=a", truth: "a" }, { text: "part=b", truth: "c" }, { text: "Fine" }];
  const options = { label: { part: "truth" }, blankIsNone: "all", compare: configOf([{ property: "part" }]) };
  const { configs, usage, status } = await user.evaluate(records, options);
  expect(configs.map(({ name, properties }) => [name, properties[0].exact])).toEqual([
    ["config", 2 / 3],
    ["compare", 2 / 3],
  ]);
  expect([status, usage.modelCalls]).toEqual(["success", 6]);
});

describe("an early end keeps what is paid for", () => {
  const oneAtATime = (rest) => configOf(["part"], { processing: { concurrency: 1 }, ...rest });

  it("at a cap on cost", async () => {
    const spending = { prices: { input: 1000, output: 1000 }, maxCostPerRun: 1 };
    const result = await program(oneAtATime({ spending })).extract(many(50));
    const { modelCalls, inputTokens, outputTokens, cost } = result.usage;
    expect(result).toMatchObject({ status: "failure", code: "spend_budget" });
    expect(cost).toBeCloseTo((inputTokens + outputTokens) / 1000);
    expect(cost - cost / modelCalls).toBeLessThan(1);
    expect(valuesOf(result).filter(Boolean)).toHaveLength(modelCalls);
    expect(codesOf(result).slice(modelCalls)).toEqual(Array(50 - modelCalls).fill("spend_budget"));
  });

  it.each([
    ["aborted", (controller) => controller.abort()],
    ["model_unavailable", () => Promise.reject(new ModelError("fatal", "No quota."))],
  ])("as %s", async (code, end) => {
    const [user, controller] = [program(oneAtATime()), new AbortController()];
    user.model.reply = () => (user.model.requests.length === 3 ? end(controller) : undefined);
    const result = await user.extract(many(4), { signal: controller.signal });
    expect([result.code, valuesOf(result)]).toEqual([code, ["p0", "p1", null, null]]);
    expect(codesOf(result)).toEqual([undefined, undefined, code, code]);
  });

  it("and asks nothing under a signal that has aborted", async () => {
    const [user, signal] = [program(), AbortSignal.abort()];
    expect(codesOf(await user.extract(many(1), { signal }))).toEqual(["aborted"]);
    await expect(user.evaluate([{ text: "a", part: "a" }], { signal })).rejects.toMatchObject({ code: "aborted" });
    expect(user.model.requests).toEqual([]);
  });
});

describe("refusals have a code, and come before any model call", () => {
  const circle = {};
  circle.self = circle;
  const one = [{ text: "a", part: "a" }];

  it.each(
    [
      ["text", {}, "invalid_input", "records is a string. Give an array"],
      [{ text: "a" }, {}, "invalid_input", "records is an object"],
      [[...one, null], {}, "invalid_input", "records[1] is null"],
      [Array(1), {}, "invalid_input", "records[0] is undefined"],
      [[...one, { text: 7 }], {}, "invalid_input", "records[1].text is a number, not text"],
      [[{ text: { en: "a" } }], {}, "invalid_input", "records[0].text is an object, not text"],
      [[{ text: "a", part: Number.NaN }], {}, "invalid_input", "records[0].part is NaN"],
      [[{ text: "a", part: circle }], {}, "invalid_input", "records[0].part cannot be read"],
      [[{ texts: "a" }], {}, "invalid_input", 'No record has the field "text". Did you mean "texts"?'],
      [Array(2 ** 31), {}, "input_too_large", "500,000 records"],
      [Array(300).fill({ text: "x".repeat(1e6) }), {}, "input_too_large", "250 million characters"],
      [one, { config: undefined }, "invalid_options", "options.config: Missing"],
      [one, { validat() {} }, "invalid_options", 'Did you mean "validate"?'],
      [one, { model: "gpt" }, "invalid_options", "set llm.model"],
      [one, { signal: new AbortController() }, "invalid_options", "AbortSignal"],
      [one, { config: "a: [" }, "invalid_config", "Not valid YAML"],
      [one, { config: "configs/orders.yaml" }, "invalid_config", "Read the file"],
      [one, { config: circle }, "invalid_config", "holds itself"],
      [one, { config: Buffer.from("a: 1") }, "invalid_config", "utf8"],
      [
        one,
        { config: configOf(["part"], { spending: { maxCostPerRun: Number.NaN } }) },
        "invalid_config",
        "maxCostPerRun: NaN",
      ],
      [one, { config: configOf(["part"], { extraction: { redact: [/a/] } }) }, "invalid_config", "redact[0]: A RegExp"],
      [one, { config: configOf(["part"], { spending: { maxCostPerRun: 1 } }) }, "invalid_config", "spending.prices"],
      [one, { model: undefined }, "invalid_config", "No model is set"],
      [
        one,
        { model: undefined, config: configOf(["part"], { llm: { provider: "local", model: "./no-such-file.gguf" } }) },
        "invalid_config",
        "file.gguf",
      ],
      [
        [{ text: "a", mode: "leak" }],
        { config: configOf([{ ...MODE, allowedValues: undefined }], NO_MODEL) },
        "too_few_labels",
        "too few labels",
      ],
    ].map(([records, options, code, words]) => ({ records, options, code, words })),
  )("$words", async ({ records, options, code, words }) => {
    const user = program();
    for (const work of [user.extract, user.evaluate]) {
      const error = await work(records, { ...options, clock: user.clock }).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ExtractorError);
      expect([error.code, error.message]).toEqual([code, expect.stringContaining(words)]);
    }
    expect(user.model.requests).toEqual([]);
  });

  it("in evaluate, with the names of its options", async () => {
    const refusal = (...given) =>
      program()
        .evaluate(...given)
        .catch(({ code, message }) => `${code} ${message}`);
    expect(await refusal(texts("a"))).toMatch(/^too_few_labels .*options\.label\.$/);
    expect(await refusal(one, { blankIsNone: ["prat"] })).toMatch(/^invalid_options options\.blankIsNone: "prat"/);
    expect(await refusal(one, { sample: 0 })).toMatch(/^invalid_options options\.sample/);
  });

  it("where the model answers nothing, or the program's own code throws", async () => {
    const user = program();
    const onProgress = () => JSON.parse("{");
    await expect(user.extract(many(1), { onProgress })).rejects.toMatchObject({
      code: "unexpected",
      cause: expect.any(SyntaxError),
    });
    const model = { name: "mine", complete: async () => "{}" };
    await expect(user.extract(many(1), { model })).rejects.toThrow("Resolve with { text");
    user.model.reply = () => Promise.reject(new ModelError("fatal", "No quota."));
    await expect(user.extract(many(1))).rejects.toMatchObject({ code: "model_unavailable", message: "No quota." });
  });

  it("and the manual lists every one", () => {
    const read = (name) => readFileSync(name, "utf8");
    const wordsOf = (file, type) => [...new RegExp(`type ${type} =[^;]+`).exec(read(file))[0].matchAll(/"(\w+)"/g)];
    for (const [, code] of wordsOf("src/base/errors.ts", "ErrorCode"))
      expect(read("docs/reference/errors.md")).toContain(`\`${code}\``);
    for (const [, cause] of wordsOf("src/extract/values/types.ts", "FailureCause"))
      expect(read("docs/reference/errors.md")).toContain(`\`${cause}\``);
  });
});

describe("handle", () => {
  it("takes its config as an object, and leaves it as it was", async () => {
    const world = new World();
    world.put({ one: "component=seal" });
    world.deploy("not: this one");
    const result = await world.later().call({}, { config: frozen(structuredClone(world.config)) });
    expect([result.status, "code" in result, world.get("one").component]).toEqual(["success", false, "seal"]);
  });

  it.each([
    ["invalid_payload", { dryRun: [] }, {}],
    ["invalid_config", {}, { config: { view: () => {} } }],
    ["invalid_config", {}, { config: 7 }],
    ["invalid_options", {}, { validate: true }],
    ["access_denied", {}, { transport: async () => ({ status: 403, headers: {}, body: "{}" }) }],
    ["cdf_error", {}, { transport: async () => ({ status: 422, headers: {}, body: "{}" }) }],
  ])("fails with the code %s", async (code, payload, options) => {
    expect(await new World().call(payload, options)).toMatchObject({ status: "failure", code });
  });

  it("does not reject where there are no credentials", async () => {
    expect(await handle({}, { env: {}, log() {} })).toMatchObject({ code: "invalid_config" });
  });
});
