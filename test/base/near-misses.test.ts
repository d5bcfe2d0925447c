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
const HEAD = "llm: {provider: local}\nview: {space: s, externalId: V}\n";

describe("a near miss in the payload", () => {
  it.each([
    ...[
      "dry_run",
      "dry-run",
      "DryRun",
      "dryrun",
      "dry run",
      "--dry-run",
      "dryRn",
      "dyrRun",
      "isDryRun",
      "dry",
      "preview",
      "data.dryRun",
    ].map((key) => [{ [key]: true }, "dryRun"]),
    [{ dry_run: "maybe" }, "dryRun"],
    [{ validateOnly: true }, "dryRun"],
    [{ mode: "dry-run" }, "dryRun"],
    [{ write: false }, "dryRun"],
    [{ dryRun: false, dry_run: true }, "dryRun"],
    [{ "dryRun:true": null }, "dryRun"],
    [{ data: { dryRun: true } }, "dryRun"],
    [{ payload: { options: [{ dry_run: "yes" }] } }, "dryRun"],
    [{ data: '{"dryRun": true}' }, "dryRun"],
    [{ self_test: 1 }, "selfTest"],
    [{ max_runtime_seconds: 5 }, "maxRuntimeSeconds"],
    [{ maxRuntime: 5 }, "maxRuntimeSeconds"],
    [{ extractionPipelineExternalId: "ep_other" }, "ExtractionPipelineExtId"],
    [{ data: { ExtractionPipelineExtId: "ep_other" } }, "ExtractionPipelineExtId"],
    [{ spending: { maxModelCallsPerRun: 0 } }, "spending.maxModelCallsPerRun in the config"],
  ])("%j is refused, naming %s", async (payload, meant) => {
    const world = worldWith();
    expect(await world.call(payload)).toMatchObject({ status: "failure", message: expect.stringContaining(meant) });
    expect([...effectsOn(world), world.table()]).toEqual([0, 0, {}]);
  });

  it("of dryRun posts no pipeline run either", async () => {
    const world = worldWith();
    await world.call({ dry_run: true });
    expect(world.pipelineRuns()).toEqual([]);
  });

  it.each([
    { dry_run: false },
    { dry_run: true, dryRun: true },
    { write: false, dryRun: true },
    { mode: "nightly" },
    { loglevel: "DEBUG" },
    { reset_state: true },
    { note: { by: "ops" } },
  ])("%j is only a warning", async (payload) => {
    expect(await worldWith().call(payload)).toMatchObject({
      status: "success",
      warnings: [expect.stringMatching(/is ignored/)],
    });
  });
});

describe("a near miss in the config", () => {
  it.each([
    [{ dryRun: true }, "dryRun at the top of the payload"],
    [{ processing: { dry_run: true } }, "dryRun"],
    [{ spending: { max_model_calls_per_run: 0 } }, "spending.maxModelCallsPerRun"],
    [{ spending: { maxTokenPerMonth: 5 } }, "spending.maxTokensPerMonth"],
    [{ spending: { euros: 5 } }, "would cap nothing"],
    [{ spendng: { euros: 5 } }, "spending"],
    [{ limits: { maxCallsPerRun: 0 } }, "spending.maxModelCallsPerRun"],
    [{ maxTokensPerRun: 0 }, "spending.maxTokensPerRun"],
    [{ "spending.maxTokensPerRun": 0 }, "spending.maxTokensPerRun"],
    [{ llm: { requestsPerMinute: 5 } }, "processing.maxRequestsPerMinute"],
    [{ processing: { maxConcurrency: 1 } }, "processing.concurrency"],
    [{ processing: { filter: { property: "site", value: "x" } } }, "processing.filters"],
    [{ procesing: { filters: [{ property: "site", value: "x" }] } }, "processing.filters"],
    [{ extraction: { filters: '[{"property": "site", "value": "x"}]' } }, "processing.filters"],
    [{ processing: { filters: [[{ property: "site", Type: "prefix", value: "x" }]] } }, "processing.filters[].type"],
    [
      { filters: [{ property: "site", value: "x" }], processing: { filters: [{ property: "site", value: "y" }] } },
      "processing.filters",
    ],
    [{ redact: ["email"] }, "extraction.redact"],
    [{ extraction: { redaction: "email" } }, "extraction.redact"],
    [{ extraction: { protectManualEdits: true } }, "extraction.properties[].protectManualEdits"],
    [{ extraction: { properties: undefined, propertes: ["site"] } }, "extraction.properties"],
    [{ target_view: { space: "plant", externalId: "Other" } }, "targetView"],
    [{ state_store: { raw_table: "mine" } }, "stateStore.rawTable"],
    [property({ protect_manual_edits: "true" }), "protectManualEdits"],
    [property({ protectEdits: true }), "protectManualEdits"],
    [property({ write_mode: "append" }), "writeMode"],
    [property({ target: "site" }), "targetProperty"],
    [property({ allowed_values: ["seal"] }), "allowedValues"],
    [
      {
        extraction: {
          properties: [
            { property: "site", protectManualEdits: true },
            { property: "component", protectManualEdit: true },
          ],
        },
      },
      "properties[1].protectManualEdit:",
    ],
  ])("%j is refused, naming %s", async (config, meant) => {
    const world = worldWith(config);
    expect(await world.call()).toMatchObject({ status: "failure", message: expect.stringContaining(meant) });
    expect(effectsOn(world)).toEqual([0, 0]);
  });

  it.each([
    [
      "a cap without the space after its colon",
      `${HEAD}extraction: {textProperty: t}\nspending: {maxTokensPerRun:5}`,
      /maxTokensPerRun/,
    ],
    [
      "a cap beside the Toolkit's wrapper",
      `externalId: ep\nconfig: {view: {space: s, externalId: V}, extraction: {textProperty: t}}\nspending: {maxTokensPerRun: 5}`,
      /under "config:"/,
    ],
  ])("%s is refused", (_, yaml, message) => {
    expect(() => parseConfig(yaml)).toThrow(message);
  });

  it.each([
    { owner: "ops", description: "Work orders", version: 2, logger: { level: "INFO" } },
    { view: { type: "view" }, agent: { model: "azure/gpt-4o", name: "Extractor" } },
    { llm: { temperature: 0, maxTokens: 500, timeout: 30 } },
    { processing: { batch_size: 5, filters: [{ type: "exists", property: "description", comment: "why" }] } },
    { prompt: { custom_instructions: "Be brief." }, spending: { maxCalls: "" } },
    property({ write_mode: "add_new_only", name: "Part", typ: "text" }),
  ])("%j only warns", async (config) => {
    const { status, warnings } = await worldWith(config).call();
    expect([status, warnings.length > 0]).toEqual(["success", true]);
  });

  it("is not seen in a key that holds an anchor", () => {
    const { config } = parseConfig(`${HEAD}defaults: &d {writeMode: append, protectManualEdits: true}
commonFilters: &f [{property: site, value: north}]
extraction: {textProperty: t, properties: [{<<: *d, property: tags}]}
processing: {filters: *f}`);
    expect(config.extraction.properties).toMatchObject([{ writeMode: "append", protectManualEdits: true }]);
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
