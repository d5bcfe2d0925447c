import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { configJsonSchema } from "../../../scripts/json-schema.js";
import { parseConfig } from "../../../src/base/config/load.js";
import { ALL_CAPABILITIES } from "../../../src/cdf/emulator/access.js";
import { cli, ioOf, scratch } from "../../support/cli.js";
import { text, viewId } from "../../support/data-model.js";
import { World } from "../../support/world.js";
import { answerTo, command, extracting, isWrite } from "./operator.js";

const schema = JSON.parse(readFileSync("config.schema.json", "utf8"));
const isValid = new Ajv().compile(schema);
const link = { type: { type: "direct" } };

describe("init", () => {
  const INIT = "init --view plant:WorkOrder/v1";

  it("writes a config that passes check and the schema, with the links left to uncomment", async () => {
    const world = new World({ properties: { asset: link, on: text } });
    const { cwd, read } = scratch();
    expect(await answerTo(world, INIT, { cwd })).toMatchObject({
      textProperty: ["longText"],
      properties: expect.arrayContaining(["discipline", "tags", "on"]),
      commentedOut: ["description", "processedAt", "asset"],
    });
    const yaml = read("config.yaml");
    expect(yaml).toContain("# enum (mechanical, electrical, unknown). The trade that does the work");
    expect(yaml).toMatch(/# - property: asset\n +# +lookup:/);
    expect(isValid(parse(yaml))).toBe(true);
    expect(existsSync(new URL(/\$schema=(.*)/.exec(yaml)[1], pathToFileURL(`${cwd}/`)))).toBe(true);
    expect(await answerTo(world, "check --config config.yaml", { cwd })).toMatchObject({ status: "success" });
    expect(world.requests.filter(isWrite)).toEqual([]);
  });

  const mapping = (name, space = "plant", externalId = "WorkOrder") => ({
    container: { type: "container", space, externalId },
    containerPropertyIdentifier: name,
  });
  const describable = { type: "view", space: "cdf_cdm", externalId: "CogniteDescribable", version: "v1" };

  it.each([
    [
      {
        properties: {
          longText: mapping("longText"),
          sealKind: mapping("component"),
          shaftSealType: mapping("component"),
          body: mapping("longText"),
        },
      },
      ["sealKind"],
    ],
    [
      {
        properties: {
          longText: mapping("longText"),
          one: mapping("site"),
          two: { ...mapping("site"), description: "Where" },
        },
      },
      ["two"],
    ],
    [
      { implements: [describable], properties: { labels: mapping("tags", "cdf_cdm", "CogniteDescribable") } },
      [expect.stringMatching(/tags|labels/)],
    ],
  ])("asks for a stored property under one name only, as does a config that lists none", async (view, asked) => {
    const world = new World();
    world.project.api("POST", "/models/views", { items: [{ ...viewId("Item"), ...view }] });
    const { cwd } = scratch();
    const { properties, textProperty } = await answerTo(world, "init --view plant:Item/v1", { cwd });
    expect(properties.filter((name) => !["name", "aliases"].includes(name))).toEqual(asked);
    expect(await answerTo(world, "run --config config.yaml", { cwd })).toMatchObject({ status: "success" });
    world.configure({ view: viewId("Item"), extraction: { textProperty, properties: [] } });
    expect(await world.later().call()).toMatchObject({ status: "success" });
  });

  it("sets the conventions that the texts show, and offers those that they need", async () => {
    const world = new World({ properties: { failedAt: { type: { type: "timestamp" } } } });
    world.put({ a: "2,5 bar on 25.12.2024", b: "0,75 mm at 08:00", c: "1,500 litres" });
    const { cwd, read } = scratch();
    await answerTo(world, `${INIT} --text description`, { cwd });
    expect(read("config.yaml")).toMatch(
      /^ {2}decimalSeparator: ","\n.*\n {2}dateOrder: DMY\n.*"08:00".*\n {2}# timeZone: /m,
    );
    expect(await answerTo(world, "run --config config.yaml", { cwd })).toMatchObject({ status: "success" });
  });

  it("leaves the source system's fields alone, by their names and by who has filled them", async () => {
    const [time, number] = [{ type: { type: "timestamp" } }, { type: { type: "float64" } }];
    const named = { sourceId: text, SOURCE_CREATED_TIME: time, scheduledStartTime: time, woNumber: text, status: text };
    const wanted = { leakSource: text, failedAt: time, hours: number, cause: text };
    const world = new World();
    world.defineView("Order", { notes: text, ...named, plant: text, cost: number, ...wanted });
    const record = (n) => ({
      notes: `Order ${n}`,
      plant: `p${n % 2}`,
      cost: n % 3 ? n : null,
      hours: n % 9 ? null : n,
    });
    world.put(Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`o${n}`, record(n)])), "Order");
    const { properties } = await answerTo(world, "init --view plant:Order/v1", { cwd: scratch().cwd });
    expect(properties.sort()).toEqual(Object.keys(wanted).sort());
  });

  it.each(["cdf_cdm:CogniteActivity/v1", "cdf_idm:CogniteMaintenanceOrder/v1"])(
    "fills only tags in %s",
    async (view) => {
      const { properties } = await answerTo(new World(), `init --view ${view}`, { cwd: scratch().cwd });
      expect(properties).toEqual(["tags"]);
    },
  );

  it.each([true, false])("finds the records' spaces, whether CDF lists them or not: %s", async (isListed) => {
    const world = new World();
    const spaces = ["north", "south"];
    world.project.api("POST", "/models/spaces", { items: [...spaces, "empty"].map((space) => ({ space })) });
    const sources = [{ source: { type: "view", ...viewId("WorkOrder") }, properties: { longText: "A leak" } }];
    const items = spaces.map((space) => ({ instanceType: "node", space, externalId: "a", sources }));
    world.project.api("POST", "/models/instances", { items });
    world.intercept = ({ path }, send) =>
      isListed || path !== "/models/spaces" ? send() : { status: 200, headers: {}, body: '{"items": []}' };
    const { cwd, read } = scratch();
    await answerTo(world, INIT, { cwd });
    expect(parse(read("config.yaml"))).toMatchObject({
      processing: { spaces },
      extraction: { provenanceProperty: "provenance" },
    });
    const queries = world.requests
      .filter(({ path }) => path.endsWith("/query"))
      .map(({ body }) => JSON.stringify(body));
    expect(queries.every((body) => body.includes('["node","space"]'))).toBe(isListed);
  });

  it("sketches no link that CDF maintains", async () => {
    const { commentedOut } = await answerTo(new World(), "init --view cdf_cdm:CogniteAsset/v1", { cwd: scratch().cwd });
    expect(commentedOut.filter((name) => ["parent", "root", "path"].includes(name))).toEqual(["parent"]);
  });

  it("quotes a file's name in the command that it suggests", async () => {
    const { stdout } = await cli([...INIT.split(" "), "--out", "my config.yaml"], ioOf(new World()));
    expect(stdout).toContain('check --config "my config.yaml"');
  });

  it("keeps a view's descriptions inside comments", async () => {
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the Toolkit's form for a secret
    const description = "One\nllm: {provider: cdf}\r- property: x\u2028view: 1\u0085a: b\u001b # {{{ x }} ${y}";
    const world = new World();
    world.defineView("Odd", { notes: text, part: { ...text, description } });
    const { cwd, read } = scratch();
    await answerTo(world, "init --view plant:Odd/v1 --agent my_agent", { cwd });
    expect(read("config.yaml")).toContain(
      "# text. One llm: {provider: cdf} - property: x view: 1 a: b # { { { x }} $ {y}\n",
    );
    expect(parse(read("config.yaml"))).toEqual({
      agent: { externalId: "my_agent" },
      view: viewId("Odd"),
      extraction: { textProperty: "notes", properties: [{ property: "part" }] },
      processing: { spaces: ["plant"] },
      spending: { maxModelCallsPerMonth: 10_000 },
    });
  });

  it("writes to the file in --out, as the other commands do", async () => {
    const { cwd, read } = scratch();
    await answerTo(new World(), `${INIT} --out draft.yaml`, { cwd });
    expect(read("draft.yaml")).toContain("textProperty:");
  });

  it("replaces a file only after a yes", async () => {
    const world = new World();
    const { cwd, read } = scratch({ "config.yaml": "mine" });
    expect((await command(world, INIT, { cwd })).stderr).toMatch(/config.yaml exists.*--yes/);
    await command(world, INIT, { cwd, answer: "n" });
    expect(read("config.yaml")).toBe("mine");
    await answerTo(world, `${INIT} --text description --text longText --yes`, { cwd });
    expect(read("config.yaml")).toContain("textProperty: [description, longText]");
  });

  it.each([
    ["WorkOrder", /SPACE:ID\/VERSION/],
    ["plant:WorkOrder/v9", /does not exist/],
    ["plant:Numbers/v1", /no text property/],
    ["plant:Synced/v1", /seem to be the source system's: sourceId.*--target-view/],
    ["plant:WorkOrder/v1 --text descripton", /Did you mean "description"/],
  ])("refuses --view %s, and writes no file", async (rest, message) => {
    const world = new World();
    world.defineView("Synced", { notes: text, sourceId: text });
    world.defineView("Numbers", { count: { type: { type: "int32" } } });
    const { cwd } = scratch();
    expect((await command(world, `init --view ${rest}`, { cwd })).stderr).toMatch(message);
    expect(existsSync(`${cwd}/config.yaml`)).toBe(false);
  });
});

describe("check", () => {
  /** Runs it with every capability but those of the ACLs in `limits`, which are replaced by the grants given. */
  async function checkWith(world, limits, io) {
    const others = ALL_CAPABILITIES.filter((capability) => !(Object.keys(capability)[0] in limits));
    const limited = Object.entries(limits).flatMap(([acl, grants]) => grants.map((grant) => ({ [acl]: grant })));
    const env = {
      ...world.project.env,
      CDF_TOKEN: world.project.issueToken({ capabilities: [...others, ...limited] }),
    };
    const { code, json } = await command(world, "check --json", { env, ...io });
    return { code, access: json.checks.find(({ name }) => name === "access").detail };
  }
  const grant = (actions, scope = { all: {} }) => ({ actions, scope });
  const inSpaces = (...spaceIds) => ({ spaceIdScope: { spaceIds } });
  const onlyTable = { tableScope: { dbsToTables: { ai_extractor_state: { tables: ["extraction_state"] } } } };

  it.each([
    [{ extractionRunsAcl: [] }, /extractionRunsAcl WRITE/],
    [{ extractionConfigsAcl: [], rawAcl: [] }, /extractionConfigsAcl READ.*rawAcl READ.*rawAcl WRITE/],
    [{ dataModelsAcl: [grant(["READ"], inSpaces("other"))] }, /dataModelsAcl READ on the space plant/],
    [{ dataModelInstancesAcl: [] }, /dataModelInstancesAcl READ.*dataModelInstancesAcl WRITE_PROPERTIES/],
    [{ dataModelInstancesAcl: [grant(["READ"])] }, /: dataModelInstancesAcl WRITE_PROPERTIES on the space plant\.$/],
    [{ rawAcl: [grant(["READ"])] }, /rawAcl WRITE on ai_extractor_state\/extraction_state;/],
    [{ rawAcl: [grant(["READ", "WRITE"], onlyTable)] }, /extraction_state_failures.*extraction_state_runs/],
    [{ agentsAcl: [grant(["READ"])] }, /agentsAcl RUN/],
  ])("names what %j lacks", async (limits, missing) => {
    const world = new World();
    world.put({ a: "component=seal" });
    const io = "agentsAcl" in limits ? { model: undefined } : {};
    expect(await checkWith(world, limits, io)).toEqual({ code: 1, access: expect.stringMatching(missing) });
  });

  it("names the space of a view's container", async () => {
    const world = extracting([{ property: "component" }], { view: { ...viewId("Front"), space: "front" } });
    const container = { type: "container", space: "plant", externalId: "WorkOrder" };
    const mapped = ["description", "component"].map((name) => [name, { container, containerPropertyIdentifier: name }]);
    world.project.api("POST", "/models/spaces", { items: [{ space: "front" }] });
    world.project.api("POST", "/models/views", {
      items: [{ ...world.config.view, properties: Object.fromEntries(mapped) }],
    });
    const { access } = await checkWith(world, { dataModelsAcl: [grant(["READ"], inSpaces("front"))] });
    expect(access).toContain("dataModelsAcl READ on the space plant");
  });

  it("names a space that the filters ask for, and whose nodes the identity cannot see", async () => {
    const world = new World({ config: { processing: { filters: [{ property: ["node", "space"], value: "plant" }] } } });
    world.put({ a: "component=seal" });
    const { access } = await checkWith(world, { dataModelInstancesAcl: [grant(["READ", "WRITE"], inSpaces("other"))] });
    expect(access).toContain("dataModelInstancesAcl READ on the space plant");
  });

  it("warns of a lookup view in which it sees no node", async () => {
    const lookup = { view: viewId("Asset"), matchOn: "tag" };
    const world = extracting([{ property: "asset", lookup }], {}, { properties: { asset: link } });
    world.defineView("Asset", { tag: text });
    world.put({ a: "asset=P-1" });
    world.configure({ processing: { spaces: ["plant"] } });
    expect((await answerTo(world, "check")).warnings).toEqual([expect.stringMatching(/Asset\/v1 shows no node/)]);
  });

  it("prints each check, and a config's problems", async () => {
    const world = extracting([{ property: "compnent" }]);
    const { code, stdout } = await command(world, "check");
    expect(code).toBe(1);
    expect(stdout).toMatch(/ok +config[\s\S]*FAILED +views[\s\S]*"component"[\s\S]*1 check failed/);
  });
});

describe("config.schema.json", () => {
  const base = { agent: { externalId: "a" }, view: { space: "s", externalId: "V" }, extraction: { textProperty: "t" } };
  const withExtraction = (more) => ({ extraction: { ...base.extraction, ...more } });

  it("is current (npm run schema)", () => {
    expect(schema).toEqual(JSON.parse(JSON.stringify(configJsonSchema())));
  });

  it("describes every key, with its values and default", () => {
    const undescribed = [];
    JSON.stringify(schema, (key, part) => {
      if (key === "properties" && !part.anyOf)
        undescribed.push(...Object.keys(part).filter((name) => !part[name].description));
      return part;
    });
    expect(undescribed).toEqual([]);
    const { changeFeed } = schema.properties.processing.anyOf[0].properties;
    expect(changeFeed).toMatchObject({ default: "watermark", anyOf: [{ enum: ["watermark", "sync"] }, {}] });
  });

  it.each([
    {},
    parse(readFileSync("examples/work-orders/config.yaml", "utf8")),
    { view: { space: "s", externalId: "V", version: 1 }, stateStore: { configVersion: 2 }, processing: null },
    { "x-owner": "ops" },
    { targetView: { space: "", externalId: "", version: "" } },
    withExtraction({
      textProperty: ["a", "b"],
      properties: ["x", { property: "y", allowedValues: { A: "one", B: null } }],
    }),
    withExtraction({ properties: "x", redact: "email", evidence: false }),
    withExtraction({ propertiesToExtract: '["x"]', aiPropertyMapping: '{"x": "y"}', aiTimestampProperty: "" }),
    { processing: { filters: [{ property: "p", value: 1 }, [{ type: "exists", property: ["node", "type"] }]] } },
    { prompt: { examples: [{ text: "t", values: { x: [1] } }] }, alerts: { maxFailedShare: 0.2 } },
  ])("accepts %j, as the parser does", (changes) => {
    const config = { ...base, ...changes };
    expect(() => parseConfig(JSON.stringify(config))).not.toThrow();
    expect(isValid(config), JSON.stringify(isValid.errors)).toBe(true);
  });

  it.each([
    { view: undefined },
    { procesing: {} },
    { extraction: {} },
    withExtraction({ properties: [{ property: "x", writeMode: "apend" }] }),
    withExtraction({ properties: [{ property: "x", allowedValues: [] }] }),
    { processing: { batchSize: 0 } },
  ])("refuses %j, as the parser does", (changes) => {
    const config = { ...base, ...changes };
    expect(() => parseConfig(JSON.stringify(config))).toThrow();
    expect(isValid(config)).toBe(false);
  });
});
