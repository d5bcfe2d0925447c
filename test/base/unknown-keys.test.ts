import { describe, expect, it } from "vitest";
import { parseConfig } from "../../src/base/config/load.js";
import { cli, ioOf } from "../support/cli.js";
import { World } from "../support/world.js";

function worldWith(config) {
  const world = new World({ config });
  world.put({ a: "component=seal" });
  return world;
}
const effectsOn = (world) => [world.model.requests.length, world.applies.length];
const property = (more) => ({ extraction: { properties: [{ property: "component", ...more }] } });
const TEXT = "extraction: {textProperty: t}\n";
const HEAD = "llm: {provider: local}\nview: {space: s, externalId: V}\n";

describe("an unknown key in the payload", () => {
  it.each([
    [{ dry_run: true }, 'dry_run: Unknown key. Did you mean "dryRun"?'],
    [{ loglevel: "DEBUG" }, 'Did you mean "logLevel"?'],
    [{ extractionPipelineExternalId: "ep_other" }, 'Did you mean "ExtractionPipelineExtId"?'],
    [{ maxTokensPerRun: 0 }, "Did you mean spending.maxTokensPerRun in the config?"],
    [{ data: { dryRun: true } }, "Use one of ExtractionPipelineExtId, logLevel"],
    [{ mode: "nightly" }, 'Start a key of your own with "x-".'],
  ])("%j is refused: %s", async (payload, advice) => {
    const world = worldWith();
    expect(await world.call(payload)).toMatchObject({
      code: "invalid_payload",
      message: expect.stringContaining(advice),
    });
    expect([...effectsOn(world), world.table()]).toEqual([0, 0, {}]);
  });

  it("that is close to dryRun posts no pipeline run either", async () => {
    const world = worldWith();
    await world.call({ dry_run: true });
    expect(world.pipelineRuns()).toEqual([]);
  });

  it.each([{ cogniteOrchestrationTaskId: 7 }, { "x-note": { by: "ops" } }])("%j passes", async (payload) => {
    expect(await worldWith().call(payload)).toMatchObject({ status: "success", updated: 1, warnings: [] });
  });
});

describe("an unknown key in the config", () => {
  it.each([
    [{ extraction: { timezone: "Europe/Oslo" } }, 'extraction.timezone: Unknown key. Did you mean "timeZone"?'],
    [{ spending: { max_model_calls_per_run: 0 } }, 'Did you mean "maxModelCallsPerRun"?'],
    [{ spending: { euros: 5 } }, "Use one of prices, maxCostPerRun"],
    [{ spending: { prices: '{"input": 1, "output": 1, "cached": 1}' } }, "spending.prices.cached:"],
    [{ procesing: { filters: [{ property: "site", value: "x" }] } }, 'Did you mean "processing"?'],
    [{ processing: { filters: [[{ property: "site", Type: "prefix", value: "x" }]] } }, "filters[0].Type:"],
    [{ processing: { "x-filters": [] } }, "processing.x-filters:"],
    [{ dryRun: true }, "Did you mean dryRun in the payload?"],
    [{ redact: ["email"] }, "Did you mean extraction.redact in the config?"],
    [{ "spending.maxTokensPerRun": 0 }, "Did you mean spending.maxTokensPerRun in the config?"],
    [{ extraction: { minAccuracy: 0.9 } }, "extraction.properties[].minAccuracy in the config"],
    [{ llm: { baseUrl: "http://elsewhere.invalid" } }, "only from the environment"],
    [{ owner: "ops" }, 'Start a key of your own with "x-".'],
    [property({ write_mode: "append" }), 'properties[0].write_mode: Unknown key. Did you mean "writeMode"?'],
  ])("%j is refused: %s", async (config, advice) => {
    const world = worldWith(config);
    expect(await world.call()).toMatchObject({ code: "invalid_config", message: expect.stringContaining(advice) });
    expect(effectsOn(world)).toEqual([0, 0]);
  });

  it.each([
    ["a cap without the space after its colon", `${HEAD}${TEXT}spending: {maxTokensPerRun:5}`, /"maxTokensPerRun"/],
    ["a key whose anchor nothing uses", `${HEAD}${TEXT}spendng: &s {maxTokensPerRun: 5}`, /"spending"/],
    [
      "a cap beside the Toolkit's wrapper",
      `externalId: ep\nconfig: {view: {space: s, externalId: V}, extraction: {textProperty: t}}\nspending: {maxTokensPerRun: 5}`,
      /under "config:"/,
    ],
  ])("%s is refused", (_, yaml, message) => {
    expect(() => parseConfig(yaml)).toThrow(message);
  });

  const ANCHORED = `${HEAD}usual: {list: &d {writeMode: append}}
site: &site north
x-owner: ops
extraction: {textProperty: t, properties: [{<<: *d, property: tags}]}
processing: {filters: [{property: site, value: *site}]}`;
  it.each([
    ["a config", ANCHORED],
    ["the Toolkit's wrapper", `externalId: ep\nconfig:\n${ANCHORED.replace(/^/gm, "  ")}`],
  ])("passes in %s if it holds an anchor, or starts with x-", (_, yaml) => {
    expect(parseConfig(yaml)).toMatchObject({
      extraction: { properties: [{ writeMode: "append" }] },
      processing: { filters: [{ value: "north" }] },
    });
  });
});

describe("--payload, as each shell hands it over", () => {
  const run = (world, ...payloads) =>
    cli(["run", "--json", ...payloads.flatMap((text) => ["--payload", text])], ioOf(world.later()));

  it.each([
    '{"resetState": true}',
    "{resetState: true}",
    "{resetState:true}",
    "'{resetState:true}'",
    '{\\"resetState\\": true}',
    "resetState=true",
    "{logLevel:INFO,resetState:true}",
    "logLevel=INFO resetState=True",
  ])("%s resets", async (text) => {
    const world = worldWith(property({ writeMode: "overwrite" }));
    await world.call();
    expect((await run(world, text)).json).toMatchObject({ status: "success", asked: 1, warnings: [] });
  });

  it("given twice, obeys both", async () => {
    const world = worldWith();
    expect((await run(world, "dryRun=true", "previewLimit=0")).json.preview).toBeDefined();
    expect(effectsOn(world)).toEqual([0, 0]);
  });

  it.each(["{dryRun:true", "dryRun", "{data:{dryRun:true}}", "maxRuntimeSeconds=1,000", ""])(
    "%j is refused, with a form that needs no quotes",
    async (text) => {
      const world = worldWith();
      expect((await run(world, text)).json.message).toContain("resetState=true");
      expect(world.requests).toEqual([]);
    },
  );
});
