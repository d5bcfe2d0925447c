import { HttpResponse, http } from "msw";
import { setupServer } from "msw/node";
import { afterAll, afterEach, beforeAll, describe, expect, it, vi } from "vitest";
// Loaded on first use, which takes real time while the virtual clock runs on.
import "../../src/models/providers/openai-client.js";
import { text, WORK_ORDER } from "../support/data-model.js";
import { answerText, recordsIn } from "../support/scripted-model.js";
import { errorReply, World } from "../support/world.js";

const KEY = "sk-synthetic-0123456789";
const server = setupServer();
beforeAll(() => server.listen({ onUnhandledRequest: "error" }));
afterEach(() => {
  server.resetHandlers();
  vi.unstubAllGlobals();
});
afterAll(() => server.close());

const refusal = (status, error, headers = {}) => HttpResponse.json({ error }, { status, headers });
const completionOf = (messages) => ({
  choices: [{ message: { content: answerText(recordsIn(messages)) }, finish_reason: "stop" }],
  usage: { prompt_tokens: 90, completion_tokens: 10 },
});
const filled = (world, count) =>
  Array.from({ length: count }, (_, index) => world.get(`wo-${index}`).component).filter(Boolean).length;

/** Work orders, and an OpenAI-compatible server that answers well unless `fault(body, count)` returns a response. */
function served(count, config = {}) {
  const world = new World({ config: { agent: undefined, llm: { provider: "openai", model: "small" }, ...config } });
  world.putMany(count);
  const provider = { fault: () => undefined, bodies: [], answered: 0 };
  server.use(
    http.post("https://llm.test/v1/chat/completions", async ({ request }) => {
      const body = await request.json();
      const response = provider.fault(body, provider.bodies.push(body));
      if (response) return response;
      provider.answered += 1;
      return HttpResponse.json(completionOf(body.messages));
    }),
  );
  const mocked = globalThis.fetch;
  vi.stubGlobal("fetch", (...request) => world.clock.hold(mocked(...request)));
  const env = { ...world.project.env, OPENAI_BASE_URL: "https://llm.test/v1", OPENAI_API_KEY: KEY };
  return { world, provider, call: (payload = {}) => world.call(payload, { model: undefined, env }) };
}

describe("a failure inside a 200", () => {
  const error = { code: 502, message: "The upstream provider closed the connection" };
  it.each([
    ["half an answer", (whole) => ({ error, message: { content: whole.slice(0, 30) } })],
    ["no content", () => ({ message: { content: "" } })],
    ["a whole answer", (whole) => ({ error, message: { content: whole } })],
  ])("with %s is an outage, which the next call makes up for", async (_, choiceWith) => {
    const { world, provider, call } = served(3);
    provider.fault = ({ messages }) =>
      HttpResponse.json({ choices: [{ finish_reason: "error", ...choiceWith(answerText(recordsIn(messages))) }] });
    expect(await call()).toMatchObject({ status: "failure", updated: 0, failed: 0 });
    expect(world.table("_failures")).toEqual({});
    provider.fault = () => undefined;
    expect(await call()).toMatchObject({ status: "success", updated: 3 });
  });
});

it.each([
  { message: "Could not finish the message because max_tokens or model output limit was reached." },
  {
    code: "json_validate_failed",
    failed_generation: "max completion tokens reached before generating a valid document",
  },
  { code: "json_validate_failed", failed_generation: '{"records":[{"id":"r1","val' },
])("a cut-off answer sent as a 400 is asked again with more room: %j", async (error) => {
  const { provider, call } = served(3);
  provider.fault = ({ max_tokens }) => !(max_tokens >= 700) && refusal(400, error);
  expect(await call()).toMatchObject({ status: "success", updated: 3, failed: 0 });
});

describe("a window of 2,048 tokens, which the output limit alone would fill", () => {
  const names = Array.from({ length: 16 }, (_, index) => `note${index}`);
  function withSmallWindow(answerTokens) {
    const properties = ["component", ...names].map((property) => ({ property }));
    const { world, provider, call } = served(0, { extraction: { properties } });
    world.defineView("WorkOrder", { ...WORK_ORDER, ...Object.fromEntries(names.map((name) => [name, text])) });
    world.putMany(3, (index) => `${"The pump leaks. ".repeat(22)} component=part${index}`);
    provider.fault = ({ max_tokens: limit }) => {
      const message = `This model's maximum context length is 2048 tokens. However, you requested ${234 + limit} tokens (234 in the messages, ${limit} in the completion).`;
      if (234 + limit > 2048) return HttpResponse.json({ object: "error", code: 400, message }, { status: 400 });
      const isCut = limit < answerTokens && limit > 32;
      return isCut && HttpResponse.json({ choices: [{ message: { content: "{" }, finish_reason: "length" }] });
    };
    return { world, provider, call };
  }

  it("gets a limit that fits", async () => {
    const { provider, call } = withSmallWindow(300);
    expect(await call()).toMatchObject({ updated: 3, failed: 0, usage: { modelCalls: 3 } });
    expect(provider.bodies[0].max_tokens).toBeGreaterThan(2048);
  });

  it("is named when the answer itself does not fit", async () => {
    const { world, call } = withSmallWindow(3000);
    expect(await call()).toMatchObject({ failed: 3, usage: { modelCalls: 3 } });
    expect(JSON.stringify(world.failure("wo-0"))).toContain("Enlarge its context window");
  });
});

describe("words that would mean an outage", () => {
  const message = "Insufficient balance";
  it("cost only the record that they are quoted from", async () => {
    const { provider, call } = served(5);
    provider.fault = ({ messages }) => messages.at(-1).content.includes("part3") && refusal(400, { message });
    expect(await call()).toMatchObject({ status: "success", updated: 4, failed: 1 });
  });

  it("end the call when every request gets them", async () => {
    const { provider, call } = served(5);
    provider.fault = () => refusal(400, { message });
    expect(await call()).toMatchObject({
      status: "failure",
      failed: 0,
      message: expect.stringContaining("Add credit"),
    });
  });
});

describe("a call to an OpenAI-compatible server", () => {
  it("fills the view, and reports the provider's own count of tokens", async () => {
    const { world, call } = served(5);
    expect(await call()).toMatchObject({
      status: "success",
      updated: 5,
      usage: { modelCalls: 5, inputTokens: 450, outputTokens: 50, estimated: false },
    });
    expect(world.get("wo-3").component).toBe("part3");
  });

  it("names a missing key before it asks anything", async () => {
    const { world, provider } = served(1, { llm: { provider: "azure", model: "prod" } });
    const env = { ...world.project.env, AZURE_OPENAI_ENDPOINT: "https://llm.test" };
    const result = await world.call({}, { model: undefined, env });
    expect(result).toMatchObject({ status: "failure", message: expect.stringContaining("AZURE_OPENAI_API_KEY") });
    expect(provider.bodies).toEqual([]);
  });

  it("learns what the server refuses, and fails no record over it", async () => {
    const { provider, call } = served(40);
    provider.fault = (body) => {
      const param = ["max_tokens", "temperature", "response_format"].find((name) => name in body);
      return param && refusal(400, { code: "unsupported_parameter", param });
    };
    expect(await call()).toMatchObject({ status: "success", updated: 40, failed: 0, usage: { modelCalls: 40 } });
    expect(provider.bodies.length).toBeLessThanOrEqual(40 + 5 * 16);
  });

  it("gives a reasoning model room to answer", async () => {
    const { provider, call } = served(3);
    provider.fault = ({ max_tokens }) =>
      max_tokens < 4000 && HttpResponse.json({ choices: [{ message: { content: "" }, finish_reason: "length" }] });
    const result = await call();
    expect(provider.bodies[0].max_tokens).toBeLessThan(4000);
    expect(result).toMatchObject({ updated: 3, failed: 0, usage: { modelCalls: provider.bodies.length } });
  });

  it("writes nothing from prose that came in place of the schema", async () => {
    const { world, provider, call } = served(1);
    provider.fault = () => HttpResponse.json({ choices: [{ message: { content: "A seal." }, finish_reason: "stop" }] });
    expect(await call()).toMatchObject({ updated: 0, failed: 1 });
    expect(world.applies).toEqual([]);
  });

  it("loses only the record whose reply stalls", async () => {
    const { world, provider, call } = served(5, { processing: { modelTimeoutSeconds: 20 } });
    const start = (stream) => stream.enqueue(new TextEncoder().encode('{"choices":'));
    provider.fault = ({ messages }) =>
      messages.at(-1).content.includes("order 2 ") && new HttpResponse(new ReadableStream({ start }));
    const result = await call();
    expect(result).toMatchObject({ stopReason: "caught_up", updated: 4, failed: 1 });
    expect(result.durationMs).toBeLessThan(30_000);
    expect(JSON.stringify(world.failure("wo-2"))).toContain("modelTimeoutSeconds");
  });

  it.each(["90", "900"])("saves its progress and stops on a Retry-After of %s s with 60 left", async (wait) => {
    const { world, provider, call } = served(30);
    provider.fault = (_, count) => count > 12 && refusal(429, { code: "429" }, { "retry-after": wait });
    const result = await call({ maxRuntimeSeconds: 60 });
    expect(result).toMatchObject({ status: "success", stopReason: "time_budget", updated: 12, failed: 0 });
    expect(result.durationMs).toBeLessThan(10_000);
    provider.fault = () => undefined;
    world.later();
    expect(await call()).toMatchObject({ stopReason: "caught_up", updated: 18, usage: { modelCalls: 18 } });
  });

  it("stops when the quota runs out midway, and neither skips nor blames a record", async () => {
    const { world, provider, call } = served(60);
    provider.fault = (_, count) => count > 20 && refusal(429, { type: "insufficient_quota" });
    expect(await call()).toMatchObject({
      status: "failure",
      message: expect.stringContaining("quota is spent"),
      retryable: false,
      updated: 20,
      failed: 0,
    });
    expect(world.table("_failures")).toEqual({});
    provider.fault = () => undefined;
    world.later();
    await call();
    expect([filled(world, 60), provider.answered]).toEqual([60, 60]);
  });

  it("blames no record when the server is down", async () => {
    const { world, provider, call } = served(20);
    provider.fault = () => refusal(503, { code: "server_is_overloaded" });
    expect(await call()).toMatchObject({ status: "failure", retryable: true, failed: 0 });
    expect(world.table("_failures")).toEqual({});
  });

  it.each([
    ["every request", 401, () => true],
    ["the probe too", 400, () => true],
    ["one record", 400, ({ messages }) => messages.at(-1).content.includes("order 1 ")],
  ])("keeps a key that is echoed for %s out of everything", async (_, status, isRefused) => {
    const { world, provider, call } = served(3);
    provider.fault = (body) => isRefused(body) && refusal(status, { message: `Incorrect API key: ${KEY}` });
    const result = await call({ logLevel: "DEBUG" });
    const stored = ["", "_failures", "_runs"].map((suffix) => world.table(suffix));
    const everything = JSON.stringify([result, world.logs, world.pipelineRuns(), stored]);
    expect(everything).toContain("Incorrect API key: [secret]");
    expect(everything).not.toContain(KEY);
  });

  it("keeps a record that an error quotes out of the result, the pipeline run and the log", async () => {
    const { world, provider, call } = served(3);
    provider.fault = ({ messages }) =>
      messages.at(-1).content.includes("order 1 ") && refusal(400, { message: messages.at(-1).content });
    const result = await call();
    expect(result).toMatchObject({ updated: 2, failed: 1 });
    expect(JSON.stringify([result, world.logs, world.pipelineRuns()])).not.toContain("part1");
  });

  it("counts a monthly cap across calls", async () => {
    const { world, provider, call } = served(30, { spending: { maxModelCallsPerRun: 10, maxModelCallsPerMonth: 15 } });
    const stoppedBy = (key) => ({ stopReason: "spend_budget", message: expect.stringContaining(key), failed: 0 });
    expect(await call()).toMatchObject({ ...stoppedBy("maxModelCallsPerRun"), updated: 10 });
    world.later();
    expect(await call()).toMatchObject({ ...stoppedBy("maxModelCallsPerMonth"), updated: 5 });
    expect(provider.bodies).toHaveLength(15);
  });
});

describe("a call to a model in CDF", () => {
  const replying = (body) => ({ status: 200, headers: {}, body: JSON.stringify(body) });

  it("fills the view through the agent, past its throttling, and marks usage as an estimate", async () => {
    const world = new World();
    world.putMany(5);
    let chats = 0;
    world.intercept = ({ path, body }, send) => {
      if (path === "/ai/agents/byids") return replying({ items: body.items });
      if (path !== "/ai/agents/chat") return send();
      if (++chats <= 3) return errorReply(429);
      const text = answerText(recordsIn([{ content: body.messages[0].content.text }]));
      return replying({ response: { messages: [{ role: "agent", content: { type: "text", text } }] } });
    };
    const result = await world.call({}, { model: undefined });
    expect(result).toMatchObject({ status: "success", updated: 5, usage: { modelCalls: 5, estimated: true } });
  });

  it("names an agent that does not exist", async () => {
    const result = await new World().call({}, { model: undefined });
    expect(result).toMatchObject({ status: "failure", message: expect.stringContaining('no agent "extractor_agent"') });
  });

  it("fills the view through the platform's chat completions", async () => {
    const world = new World({ config: { llm: { provider: "cdf", model: "azure/gpt-4o" } } });
    world.putMany(5);
    world.intercept = ({ path, body }, send) =>
      path === "/ai/openai/chat/completions" ? replying(completionOf(body.messages)) : send();
    expect(await world.call({}, { model: undefined })).toMatchObject({ updated: 5, usage: { inputTokens: 450 } });
  });
});

it.each([401, 402, 403, 404, 405, 410])("a %i that one text provokes fails that record alone", async (status) => {
  const { world, provider, call } = served(20);
  provider.fault = ({ messages }) => messages.at(-1).content.includes("order 3 ") && refusal(status, { message: "No" });
  expect(await call()).toMatchObject({ status: "success", updated: 19, failed: 1 });
  expect(world.failure("wo-3").properties.component.message).toMatch(`(${status})`);
  provider.fault = () => refusal(status, { message: "No" });
  world.later().put({ fresh: "component=seal" });
  expect(await call()).toMatchObject({ status: "failure", code: "model_unavailable", failed: 0 });
  expect(world.failure("wo-3").attempts).toBe(1);
});

describe("a deployment that serves another model than its name says", () => {
  function serving(model, spending, usage = { prompt_tokens: 1000, completion_tokens: 100 }, name = "gpt-4o-mini") {
    const rig = served(20, { llm: { provider: "openai", model: name }, spending });
    rig.provider.fault = ({ messages }) => HttpResponse.json({ ...completionOf(messages), model, usage });
    return rig;
  }

  it("is priced by the reply, in the preview and against the cap", async () => {
    const { call } = serving("gpt-4o-2024-11-20", {});
    expect((await call({ dryRun: true })).preview.estimate.cost).toBeCloseTo(20 * 0.0035, 2);
    const capped = await serving("gpt-4o-2024-11-20", { maxCostPerRun: 0.01 }).call();
    expect(capped).toMatchObject({ stopReason: "spend_budget", usage: { modelCalls: 3, cost: 0.0105 } });
  });

  it("ends the run after one request where that model has no price, unless the config has one", async () => {
    const stopped = await serving("house-model", { maxCostPerRun: 5 }).call();
    expect(stopped).toMatchObject({ code: "invalid_config", updated: 1, usage: { modelCalls: 1 } });
    expect(stopped.message).toMatch(/house-model.*spending.prices/);
    const priced = await serving("house-model", { maxCostPerRun: 5, prices: { input: 1, output: 10 } }).call();
    expect(priced).toMatchObject({ status: "success", warnings: [], usage: { cost: 0.04 } });
  });

  it.each([{ maxTokensPerRun: 5000 }, { maxCostPerRun: 0.005, prices: { input: 1, output: 1 } }])(
    "passes %j by one request at most, where reasoning is billed beyond the output limit",
    async (spending) => {
      const usage = { prompt_tokens: 300, completion_tokens: 10, thinking_tokens: 2000 };
      const result = await serving("house-model", spending, usage, "prod").call();
      expect(result).toMatchObject({ stopReason: "spend_budget", usage: { modelCalls: 3, outputTokens: 6030 } });
    },
  );

  it("gets a price though its name has none, with writes to the cache at their own", async () => {
    const usage = { prompt_tokens: 1000, completion_tokens: 100, prompt_tokens_details: { cache_write_tokens: 800 } };
    const result = await serving("gpt-6-luna", {}, usage, "prod").call();
    expect(result.usage.cost).toBeCloseTo((20 * (200 * 0.1 + 800 * 0.125 + 100 * 0.5)) / 1e6, 8);
  });
});

describe("a quota that resets in nine hours", () => {
  const inNineHours = (world) => new Date(world.clock.now() + 32_400_000).toISOString().slice(0, 13);
  const headers = { "retry-after": "32400" };

  it.each([
    [{ message: "Rate limit reached on tokens per day (TPD) for order 3" }, "daily quota of tokens is spent"],
    [{ message: "Too many requests" }, "model's quota is spent"],
    [{ code: "insufficient_quota" }, "model's quota is spent"],
  ])("fails the run, and is named with its time: %j", async (error, words) => {
    const { world, provider, call } = served(40);
    provider.fault = (_body, count) => count > 5 && refusal(429, error, headers);
    const result = await call();
    expect(result).toMatchObject({ status: "failure", code: "model_unavailable", updated: 5, failed: 0 });
    expect(result.message).toMatch(new RegExp(`${words}.*resets at ${inNineHours(world)}.*in 9 h`));
    expect(result.message).not.toContain("order 3");
  });

  it("is named too where only the headers of an answer tell of it", async () => {
    const { provider, call } = served(3, { processing: { concurrency: 1 } });
    const limits = { "x-ratelimit-remaining-requests": "0", "x-ratelimit-reset-requests": "9h0m0s" };
    provider.fault = ({ messages }) => HttpResponse.json(completionOf(messages), { headers: limits });
    expect(await call()).toMatchObject({ updated: 1, message: expect.stringMatching(/quota of requests.*in 9 h/) });
  });
});
