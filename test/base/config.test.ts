import { describe, expect, it } from "vitest";
import { SPACE, text, viewId } from "../support/data-model.js";
import { PIPELINE, World } from "../support/world.js";

const HEAD = "agent: {externalId: extractor_agent}\nview: {space: plant, externalId: WorkOrder}\n";

async function callWith(yaml, records = { a: "component=seal priority=2 tags=x,y" }) {
  const world = new World();
  world.deploy(yaml);
  world.put(records);
  return { world, result: await world.call() };
}

async function refusal(config, properties = {}) {
  const world = new World({ config, properties });
  world.put({ a: "component=seal" });
  const result = await world.call();
  expect([result.status, result.stopReason, world.model.requests, world.table()]).toEqual(["failure", "error", [], {}]);
  return result.message;
}

describe("the Python module's config", () => {
  it.each([
    ["lists and maps", "propertiesToExtract: [component, tags]\n  aiPropertyMapping: {component: site}"],
    ["JSON in strings", `propertiesToExtract: '["component", "tags"]'\n  aiPropertyMapping: '{"component": "site"}'`],
    [
      "properties as JSON, over the legacy keys",
      `propertiesToExtract: [priority]\n  properties: '[{"property": "component", "targetProperty": "site"}, {"property": "tags"}]'`,
    ],
  ])("works with %s", async (_name, lines) => {
    const { world } = await callWith(`${HEAD}extraction:\n  textProperty: description\n  ${lines}`);
    expect(world.get("a")).toEqual({ description: expect.any(String), site: "seal", tags: ["x", "y"] });
  });

  it("takes an empty list for every property that can be filled", async () => {
    const { world } = await callWith(
      `${HEAD}extraction: {textProperty: description, propertiesToExtract: [], aiTimestampProperty: processedAt}`,
    );
    expect(world.model.questions[0].properties).toEqual([
      "longText",
      "site",
      "discipline",
      "component",
      "tags",
      "priority",
      "isLeak",
      "provenance",
    ]);
  });

  it("takes what the Toolkit's substitution leaves: quoted numbers, True, nulls and blanks", async () => {
    const { result } =
      await callWith(`${HEAD}extraction: {textProperty: description, propertiesToExtract: ['component'], aiPropertyMapping: '{}', aiTimestampProperty: ""}
processing: {batchSize: "5", llmBatchSize: "2", filters: }
prompt: {customInstructions: "", template: }
stateStore: {enabled: True, configVersion: 2}`);
    expect(result).toMatchObject({ status: "success", updated: 1, warnings: [] });
  });

  it.each([
    [{ property: "site", value: "north" }, ["n"]],
    [{ type: "in", property: ["site"], value: ["north", "south"] }, ["n", "s"]],
    [{ type: "prefix", property: [SPACE, "WorkOrder/v1", "site"], value: "so" }, ["s"]],
    [{ type: "exists", property: "site" }, ["n", "s"]],
    [{ type: "not_exists", property: "site" }, ["x"]],
    [{ property: ["node", "externalId"], value: "x" }, ["x"]],
  ])("filters with %j", async (filter, texts) => {
    const world = new World({ config: { processing: { filters: JSON.stringify([filter]) } } });
    world.put({ n: { description: "n", site: "north" }, s: { description: "s", site: "south" }, x: "x" });
    await world.call();
    expect(world.model.asked.toSorted()).toEqual(texts);
  });

  it("puts the view's descriptions and the custom instructions in the prompt", async () => {
    const world = new World({ config: { prompt: { customInstructions: "Use British spelling." } } });
    world.put({ a: "component=seal" });
    await world.call();
    expect(world.model.requests[0].messages[0].content).toMatch(
      /component.*The part that is worked on.*Use British spelling/s,
    );
  });

  it("fills a template, one record a prompt", async () => {
    const prompt = {
      template: "{{Find}} {properties} {custom_instructions} in: {text}",
      customInstructions: "briefly",
    };
    const world = new World({ config: { prompt, processing: { llmBatchSize: 5 } } });
    world.put({ a: "component=seal {properties}", b: "component=pump" });
    expect(await world.call()).toMatchObject({ updated: 2, usage: { modelCalls: 2 } });
    expect(world.model.asked[0]).toMatch(/^\{Find\} .*component.* briefly in: component=seal \{properties\}$/s);
  });
});

describe("a config that cannot work", () => {
  it("is refused with every problem at once, each with its key and remedy", async () => {
    const properties = [
      "componnet",
      "description",
      "serial",
      { property: "tags", targetProperty: "site" },
      "site",
      "asset",
    ];
    const message = await refusal(
      {
        extraction: { properties },
        processing: { filters: [{ property: "plant", value: 1 }] },
        prompt: { template: "{txt}" },
      },
      { serial: { ...text, immutable: true }, asset: { type: { type: "direct" } } },
    );
    expect(message.split("\n- ").slice(1)).toEqual(
      expect.arrayContaining([
        expect.stringMatching(
          /^extraction.properties\[0\].property: .*no property "componnet". Did you mean "component"/,
        ),
        expect.stringMatching(/^extraction.properties\[1\].property: .*the text itself.*targetProperty/),
        expect.stringMatching(/^extraction.properties\[2\].property: .*immutable.*another target/),
        expect.stringMatching(
          /^extraction.properties\[4\].property: .*already the target of extraction.properties\[3\].targetProperty/,
        ),
        expect.stringMatching(/^extraction.properties\[5\].lookup: .*direct relation/),
        expect.stringMatching(/^processing.filters\[0\].property: .*"plant"/),
        expect.stringMatching(/^prompt.template: .*txt/),
      ]),
    );
  });

  it("names a missing view and a missing agent together", async () => {
    const world = new World({ config: { targetView: viewId("Nowhere") } });
    const { message } = await world.call({}, { model: undefined });
    expect(message).toMatch(/agent.externalId: .*extractor_agent/);
    expect(message).toMatch(/targetView: The view plant:Nowhere\/v1 does not exist/);
  });

  it("sees the text behind another view's name for it", async () => {
    const world = new World();
    const summary = {
      container: { type: "container", space: SPACE, externalId: "WorkOrder" },
      containerPropertyIdentifier: "description",
    };
    world.project.api("POST", "/models/views", { items: [{ ...viewId("Alias"), properties: { summary } }] });
    world.configure({ targetView: viewId("Alias"), extraction: { properties: ["summary"] } });
    expect((await world.call()).message).toContain("the text itself");
  });

  it("knows the core model's read-only properties", async () => {
    const config = {
      view: { space: "cdf_cdm", externalId: "CogniteAsset" },
      extraction: { properties: ["pathLastUpdatedTime", "children"] },
    };
    expect(await refusal(config)).toMatch(/maintained by CDF.*connection/s);
  });

  it.each([
    [
      { extraction: { properties: [{ property: "tags", writeMode: "apend" }] } },
      /writeMode: .*"apend".*add_new_only, append or overwrite/,
    ],
    [{ extraction: { properties: '[{"property": "tags"' } }, /^extraction.properties: Malformed JSON/],
    [{ processing: { batchSize: 500, llmBatchSize: "many" } }, /batchSize: .*1 to 100.*llmBatchSize: .*1 to 50/s],
    [
      { extraction: { textProperty: undefined, textPropery: "description" } },
      /textProperty: Missing.*Did you mean "textProperty"/s,
    ],
    [
      { extraction: { properties: [{ property: "discipline", allowedValues: ["civil"] }] } },
      /allowedValues: "civil" cannot be written/,
    ],
    [
      { extraction: { aiTimestampProperty: "priority", properties: [{ property: "tags", writeMode: "append" }] } },
      /aiTimestampProperty: .*timestamp/,
    ],
    [{ extraction: { redact: "email, phone" } }, /redact\[0\]: .*\[email, phone\]/],
    [{ extraction: { redact: ["E-mails"] } }, /not a ready-made pattern/],
    [{ spending: { maxTokensPerMonth: 9 }, stateStore: { enabled: false } }, /^spending: .*state store/],
    [{ extraction: { redact: ["(a)\\1"] } }, /^extraction.redact\[0\]/],
    [{ prompt: { examples: [{ text: "x", values: { part: "y" } }] } }, /examples\[0\].values.part: .*not extracted/],
  ])("explains %j", async (config, expected) => {
    expect(await refusal(config)).toMatch(expected);
  });

  it.each([
    ["broken YAML", "view:\n  space: a\n b: [", /Not valid YAML.*line/],
    ["nothing", "# to do", /config is empty/],
    ["over 1 MB", `a: "${"x".repeat(1_000_001)}"`, /larger than 1 MB/],
    [
      "an alias bomb",
      [..."bcdefghij"].reduce(
        (yaml, key, index) => `${yaml}${key}: &${key} [${Array(9).fill(`*${"abcdefghi"[index]}`)}]\n`,
        "a: &a [x]\n",
      ),
      /aliases/,
    ],
    ["an alias of itself", "a: &a {b: *a}", /alias/],
    ["very many keys", Array.from({ length: 90_000 }, (_, index) => `k${index}: 1`).join("\n"), /keys and values/],
    ["deep brackets", `a: ${"[".repeat(100_000)}`, /nested/],
    ["deep maps", `a: ${"{b: ".repeat(50_000)}1${"}".repeat(50_000)}`, /nested/],
  ])("refuses %s", async (_name, yaml, expected) => {
    expect((await callWith(yaml)).result).toMatchObject({
      status: "failure",
      message: expect.stringMatching(expected),
    });
  });

  it("says when the pipeline has no config", async () => {
    const { message } = await new World().call({ ExtractionPipelineExtId: "ep_other" });
    expect(message).toMatch(/ep_other.*ExtractionPipelineExtId/);
  });

  it("names every missing variable", async () => {
    const { message } = await new World().call({}, { env: {} });
    expect(message).toMatch(/CDF_URL.*CDF_PROJECT.*CDF_TOKEN/s);
  });
});

describe("a config that may not do what is meant", () => {
  it("keeps a code's leading zeros", async () => {
    const extraction =
      "{textProperty: description, properties: [{property: component, allowedValues: {0010: Leak, 1.10: Crack}}]}";
    const { world } = await callWith(`${HEAD}extraction: ${extraction}\nprocessing: {batchSize: 05}`, {
      a: "component=0010",
      b: "component=1.10",
    });
    expect([world.get("a").component, world.get("b").component]).toEqual(["0010", "1.10"]);
  });

  it.each([
    [
      { processing: { filters: [{ type: "not_exists", property: "component" }] } },
      /filters\[0\] is on the target component/,
    ],
    [{ extraction: { properties: ["isDone"] } }, /"isDone" has a default.*overwrite/],
    [
      { processing: { filters: [{ property: "site", value: "nowhere" }] } },
      /No node in processing.spaces has the text and matches/,
    ],
  ])("warns of %j", async (config, warning) => {
    const world = new World({ config, properties: { isDone: { type: { type: "boolean" }, defaultValue: false } } });
    world.put({ a: "component=seal" });
    expect(await world.call()).toMatchObject({ status: "success", warnings: [expect.stringMatching(warning)] });
  });
});

describe("the payload and the result", () => {
  it.each([[null], [{ ExtractionPipelineExtId: "", logLevel: "warning" }]])("has defaults for %j", async (payload) => {
    const world = new World();
    world.put({ a: "component=seal" });
    const { message } = await world.call(payload);
    expect(message).toBe("Processed 1, updated 1, skipped 0, 0 failed.");
    expect(world.pipelineRuns()).toMatchObject([{ externalId: PIPELINE, status: "success", message }]);
  });

  it.each([["reset"], [{ resetState: "maybe" }], [{ maxRuntimeSeconds: -1 }]])(
    "refuses %j, and posts that",
    async (payload) => {
      const world = new World();
      expect(await world.call(payload)).toMatchObject({ status: "failure", retryable: false });
      expect(world.pipelineRuns()).toMatchObject([{ status: "failure" }]);
    },
  );

  it("cuts a long message to what a pipeline run holds", async () => {
    const world = new World({ config: { extraction: { properties: [..."abcdefghijklmnop"] } } });
    expect((await world.call()).message.length).toBeGreaterThan(1000);
    expect(world.pipelineRuns()[0].message).toHaveLength(1000);
  });
});
