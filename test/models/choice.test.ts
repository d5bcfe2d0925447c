import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import { describe, expect, it, onTestFinished } from "vitest";
import { evaluate, extract } from "../../src/index.js";
import { coded, configOf, MODE } from "../library/support.js";
import { cli, ioOf, scratch } from "../support/cli.js";
import { World } from "../support/world.js";

const RECORDS = [...coded(40), { text: "Pump is leaking", mode: "" }].map((each) => ({ ...each, part: "seal" }));
const UNCODED = RECORDS.map((each, index) => ({ ...each, part: index % 2 ? "seal" : "" }));
const AGENT = { agent: { externalId: "in_house" } };

/** Runs an entry point beside a server that stands in for the endpoint and the hub, and refuses everything. */
async function attempt(entry, config, { hasEndpoint = false, flags = [], answer } = {}) {
  const reached = new Set();
  const server = createServer((request, response) => {
    reached.add(request.url.startsWith("/v1") ? "endpoint" : "hub");
    response.writeHead(401, { connection: "close" }).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const { cwd } = scratch({ "in.csv": stringify(UNCODED, { header: true }), "c.yaml": JSON.stringify(config) });
  const env = { AI_EXTRACTOR_CACHE: join(cwd, "cache"), HF_ENDPOINT: url };
  if (hasEndpoint) Object.assign(env, { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: "synthetic" });
  const { status, message } =
    typeof entry === "string"
      ? (await cli([entry, "in.csv", "--config", "c.yaml", "--json", ...flags], { cwd, env, answer })).json
      : await entry(UNCODED, { config, env }).catch((error) => error);
  return { status, message, reached: [...reached] };
}

describe.each([
  ["the command extract", "extract"],
  ["the command eval", "eval"],
  ["the library's extract", extract],
  ["the library's evaluate", evaluate],
])("%s, with an endpoint in the environment", (_, entry) => {
  const hasEndpoint = true;

  it.each([{}, AGENT])("sends nothing where every property learns, in %j", async (rest) => {
    expect(await attempt(entry, configOf([MODE], rest), { hasEndpoint })).toMatchObject({
      status: "success",
      reached: [],
    });
  });

  it.each([AGENT, { llm: { provider: "cdf", model: "azure/large" } }])("refuses to stand in for %j", async (rest) => {
    expect(await attempt(entry, configOf(["part"], rest), { hasEndpoint })).toMatchObject({
      message: expect.stringContaining("only a pipeline can ask it"),
      reached: [],
    });
  });

  it("uses it where a model is needed and the config names none", async () => {
    expect((await attempt(entry, configOf(["part"]), { hasEndpoint })).reached).toEqual(["endpoint"]);
  });
});

it("uses the endpoint in place of an agent when --model says so", async () => {
  const options = { hasEndpoint: true, flags: ["--model", "large"] };
  expect((await attempt("extract", configOf(["part"], AGENT), options)).reached).toEqual(["endpoint"]);
});

describe.each(["extract", "eval"])("the local model's download, under %s", (command) => {
  it.each([
    [undefined, /Download the local model \(3.4 GB\)\?.*add --yes/],
    ["n", /Not confirmed/],
  ])("does not start when the answer is %s", async (answer, message) => {
    expect(await attempt(command, configOf(["part"]), { answer })).toMatchObject({
      message: expect.stringMatching(message),
      reached: [],
    });
  });

  it.each([
    [{}, { answer: "y" }],
    [{}, { flags: ["--yes"] }],
    [{}, { flags: ["--model", "acme/small"] }],
    [{ llm: { provider: "local" } }, {}],
  ])("starts with %j and %j", async (rest, options) => {
    expect((await attempt(command, configOf(["part"], rest), options)).reached).toEqual(["hub"]);
  });
});

it("init names the module's agent and not the local model, so that no later command starts a download unasked", async () => {
  const { cwd, read } = scratch();
  const io = ioOf(new World(), { cwd, model: undefined });
  await cli(["init", "--view", "plant:WorkOrder/v1"], io);
  expect(read("config.yaml")).not.toMatch(/^llm/m);
  expect((await cli(["run", "--config", "config.yaml", "--json"], io)).json).toMatchObject({
    code: "invalid_config",
    message: expect.stringContaining('no agent "ai_property_extractor_agent". Deploy it'),
  });
});
