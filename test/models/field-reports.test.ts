import { HttpResponse } from "msw";
import { describe, expect, it } from "vitest";
import { AZURE, agent, azure, completion, OPENAI, openai, provider, refusal, SCHEMA } from "./provider-rig.js";

const cdf = { llm: { provider: "cdf", model: "azure/old" } };
const answering = (status, body, headers) => () => HttpResponse.json(body, { status, headers });
const saying = (message, more) => ({ error: { message, ...more } });
const ending = (finish_reason, more) => ({ choices: [{ message: { content: "{}" }, finish_reason, ...more }] });

describe("errors as providers and gateways send them", () => {
  const perDay = { details: [{ violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }] }] };
  it.each([
    ["OpenRouter", 200, ending("stop", { error: { code: 429, message: "Rate-limited upstream" } }), /throttling/],
    ["OpenRouter", 200, ending("stop", { native_finish_reason: "network_error" }), /provider failed/],
    ["DeepSeek", 200, ending("insufficient_system_resource"), /provider failed/],
    ["vLLM", 200, ending("abort"), /provider failed/],
    ["vLLM", 200, { object: "error", code: 400, message: "The prompt is too long" }, /too long/],
    ["Ollama", 200, { choices: [{ message: { content: "" }, finish_reason: null }] }, /before the model had answered/],
    ["a gateway", 200, { choices: [] }, /before the model had answered/],
    ["a gateway", 200, saying("Slow down", { type: "rate_limit_error" }), /throttling/],
    ["a gateway", 200, saying("No", { code: "invalid_api_key" }), /OPENAI_API_KEY/],
    ["Gemini", 400, [saying("API key not valid. Please pass a valid API key.")], /OPENAI_API_KEY/],
    ["Gemini", 400, [saying("The input token count (9000) exceeds the maximum number of tokens allowed")], /too long/],
    ["Gemini", 429, [saying("You exceeded your current quota. Please retry in 30s.", perDay)], /quota is spent/],
    ["xAI", 400, { error: "This model's maximum prompt length is 8192 but the request has 9000" }, /too long/],
    ["OpenRouter", 400, saying("Provider returned error", { metadata: { raw: "prompt is too long" } }), /too long/],
    ["OpenRouter", 403, saying("This model requires moderation. Your input was flagged."), /content filter/],
    ["OpenRouter", 429, saying("Rate limit exceeded: free-models-per-day"), /quota is spent/],
    ["Anthropic", 400, saying("Your credit balance is too low to access the API."), /Add credit/],
    ["Anthropic", 529, saying("Overloaded", { type: "overloaded_error" }), /provider failed/],
    ["LiteLLM", 400, saying("Over budget", { type: "budget_exceeded" }), /Add credit/],
    ["Z.ai", 429, saying("Insufficient balance, please recharge"), /Add credit/],
    ["Bedrock", 400, { detail: "Too many tokens, please wait before trying again." }, /throttling/],
    ["Groq", 498, saying("Flex tier capacity exceeded"), /provider failed/],
  ])("%s's %i %j", async (_, status, body, message) => {
    const { ask, seen } = provider(openai, OPENAI, answering(status, body));
    expect((await ask()).message).toMatch(message);
    expect(seen).toHaveLength(1);
  });

  it.each([
    ["Limit on requests per day reached. Please try again in 1m26.4s.", {}, "86400"],
    ["Exceeded the token rate limit. Please retry after 6 seconds.", {}, "6000"],
    ["Please try again in 250ms.", { "retry-after": "1" }, undefined],
  ])("takes the wait from %j, unless a header has it", async (message, headers, waitMs) => {
    const error = await provider(openai, OPENAI, answering(429, saying(message), headers)).ask();
    expect([error.kind, error.headers["retry-after-ms"]]).toEqual(["throttled", waitMs]);
  });

  it("keeps only the words of a gateway's page", async () => {
    const page = () => HttpResponse.html("<html>\n<h1>504 Gateway Time-out</h1><hr>nginx</html>", { status: 504 });
    const error = await provider(openai, OPENAI, page).ask();
    expect(error).toMatchObject({ kind: "transient", detail: "504 Gateway Time-out nginx" });
  });
});

describe.each([
  [openai, OPENAI, /Replace "small".*llm\.model/],
  [azure, AZURE, /deployment "prod" a current model/],
  [cdf, {}, /Set llm\.model/],
  [agent, {}, /remove `model` from the agent/],
])("a retired or unknown model of %j", (sections, env, remedy) => {
  it.each([
    [404, "Not found"],
    [410, "Gone"],
    [400, "The model `old` has been decommissioned and is no longer supported."],
    [400, "Invalid model: old"],
    [400, "Model azure/old is not available in this project"],
    [500, "The provided model identifier is invalid."],
  ])("gets the remedy for %i %s", async (status, message) => {
    const error = await provider(sections, env, answering(status, saying(message))).ask();
    expect(error).toMatchObject({ kind: "fatal", message: expect.stringMatching(remedy) });
  });
});

describe("replies as providers send them", () => {
  const counted = (completion_tokens, total_tokens) => ({ prompt_tokens: 10, completion_tokens, total_tokens });
  const cutByReasoning = { finish: "length", cutWhileReasoning: true };
  it.each([
    [{ finish_reason: "MAX_TOKENS" }, undefined, { finish: "length" }],
    [{ native_finish_reason: "model_context_window_exceeded" }, undefined, { finish: "length" }],
    [{ finish_reason: "content_filter: PROHIBITED_CONTENT" }, undefined, { finish: "content_filter" }],
    [{ finish_reason: "guardrail_intervened" }, undefined, { finish: "content_filter" }],
    [{ finish_reason: "eos_token", error: {} }, undefined, { text: "{}", finish: "other" }],
    [{ message: { content: [{ type: "output_text", text: "{" }, { text: "}" }] } }, undefined, { text: "{}" }],
    [{ message: { content: [{ type: "refusal", refusal: "No." }] } }, undefined, { refusal: "No." }],
    [{ message: { content: "" } }, counted(200, 210), cutByReasoning],
    [{ message: { content: "{", reasoning_content: "Well" }, finish_reason: "length" }, undefined, cutByReasoning],
    [{ finish_reason: "length" }, counted(5, 210), { ...cutByReasoning, usage: { outputTokens: 200 } }],
  ])("%j", async (choice, usage, reply) => {
    expect(await provider(openai, OPENAI, () => completion(choice, { usage })).ask()).toMatchObject(reply);
  });
});

describe("an output limit that the model has no room for", () => {
  const window = "This model's maximum context length is 2048 tokens.";
  const serving = (most, status, message) =>
    provider(openai, OPENAI, ({ max_tokens }) => (max_tokens <= most ? completion() : refusal(status, { message })));

  it.each([
    [`${window} However, you requested 2531 tokens (234 in the messages, 2297 in the completion).`, 400, 1814],
    [`${window} However, you requested about 2531 tokens (234 of text input, 2297 in the output).`, 400, 1814],
    [`'max_tokens' is too large: 2297. ${window} Your request has 234 input tokens (2297 > 2048 - 234).`, 400, 1814],
    [`${window} You requested 2297 output tokens and your prompt contains at least 1 input tokens.`, 400, 1149],
    ["input length and `max_tokens` exceed context limit: 234 + 2297 > 2048", 400, 1814],
    ["`inputs` tokens + `max_new_tokens` must be <= 2048. Given: 234 `inputs` tokens and 2297 more", 422, 1814],
    ["Request too large for small on tokens per minute (TPM): Limit 2048, Requested 2531, please reduce", 413, 1814],
    ["Please reduce the length of the messages or completion.", 400, 1149],
    ["max_tokens is too large: 2297. This model supports at most 1024 completion tokens.", 400, 1024],
    ["Invalid max_tokens value, the valid range of max_tokens is [1, 1024]", 400, 1024],
    ["The maximum tokens you requested exceeds the model limit of 1024.", 400, 1024],
  ])("is lowered after %j", async (message, status, limit) => {
    const { ask, seen } = serving(1814, status, message);
    expect(await ask("a", { maxOutputTokens: 2297 })).toMatchObject({ text: "{}", loweredLimit: limit });
    expect(seen.map(({ body }) => body.max_tokens)).toEqual([2297, limit]);
  });

  it.each([
    `${window} However, you requested 2531 tokens (234 in the messages, 2297 in the completion).`,
    "max_tokens: 2297 > 1024, which is the most that is allowed",
  ])("is not sent again after %j", async (message) => {
    const { ask, seen } = serving(1814, 400, message);
    for (const _ of [1, 2]) await ask("word ".repeat(150), { maxOutputTokens: 2297 });
    expect(seen).toHaveLength(3);
  });

  it("is not to blame where the prompt itself fills the window", async () => {
    const { ask, seen } = serving(
      0,
      400,
      `${window} You requested 4337 (2040 in the messages, 2297 in the completion)`,
    );
    expect(await ask("a", { maxOutputTokens: 2297 })).toMatchObject({ kind: "too_long" });
    expect(seen).toHaveLength(1);
  });
});

describe("requests in a shape that some server refuses", () => {
  it.each([
    [400, "System role not supported"],
    [400, "Unsupported value: 'messages[0].role' does not support 'system' with this model."],
    [400, "Developer instruction is not enabled for models/gemma"],
    [424, "Conversation roles must alternate user/assistant/user/assistant/..."],
  ])("the instructions move into the first question after %i %s", async (status, message) => {
    const { ask, seen } = provider(openai, OPENAI, ({ messages }) =>
      messages[0].role === "system" ? refusal(status, { message }) : completion(),
    );
    expect(await ask()).toMatchObject({ text: "{}" });
    const content = seen[0].body.messages.map((sent) => sent.content).join("\n\n");
    expect(seen[1].body.messages).toEqual([{ role: "user", content }]);
  });

  it.each([
    "Request contains an invalid argument.",
    "POST /chat/completions failed: the schema exceeds 16 parameters with union types",
    'Unknown name "additionalProperties": Cannot find field.',
    "The type json_schema of response_format with this model is not supported",
  ])("the schema gives way to JSON mode after %j", async (message) => {
    const { ask } = provider(openai, OPENAI, ({ response_format }) =>
      response_format.json_schema ? refusal(400, { message }) : completion(),
    );
    const reply = await ask("a", { schema: SCHEMA, maxOutputTokens: 2000 });
    expect([reply.text, reply.loweredLimit]).toEqual(["{}", undefined]);
  });

  it("half of a character is not sent", async () => {
    const { ask, seen } = provider(openai, OPENAI);
    await ask("", { messages: [{ role: "user", content: "🔧 \ud83d" }] });
    expect(seen[0].body.messages[0].content).toBe("🔧 \ufffd");
  });

  it("the default model is told not to reason, unless the server refuses that", async () => {
    const { ask, seen } = provider({ llm: { provider: "openai", model: "gpt-6-luna" } }, OPENAI, (body) =>
      body.reasoning_effort ? refusal(400, { message: "Unrecognized argument: reasoning_effort" }) : completion(),
    );
    await ask();
    expect(seen.map(({ body }) => body.reasoning_effort)).toEqual(["none", undefined]);
  });
});

describe("a model that reasons", () => {
  const refused = (param) => refusal(400, { param, message: "Not supported." });
  const takesNone = ({ temperature, reasoning_effort }) =>
    temperature !== undefined && reasoning_effort !== "none" ? refused("temperature") : completion();
  const alwaysReasons = (refusalOfEffort) => (body) => {
    if (body.reasoning_effort) return refusalOfEffort();
    return "temperature" in body ? refused("temperature") : completion();
  };
  const withEffort = (reasoningEffort) => ({ llm: { ...azure.llm, reasoningEffort } });

  it.each([
    ["on Azure", azure, takesNone, ["none", 0], 2],
    ["through CDF", { llm: { provider: "cdf", model: "azure/gpt-6-luna" } }, takesNone, ["none", 0], 1],
    ["with an effort in the config", withEffort("high"), takesNone, ["high", undefined], 2],
    ["that cannot stop", azure, alwaysReasons(() => refused("reasoning_effort")), [undefined, undefined], 4],
    ["that does not say why it refuses", azure, alwaysReasons(() => refused()), [undefined, undefined], 4],
  ])("%s", async (_, sections, respond, kept, firstRequests) => {
    const { ask, seen } = provider(sections, AZURE, respond);
    expect([await ask(), await ask()]).toMatchObject([{ text: "{}" }, { text: "{}" }]);
    const { reasoning_effort, temperature } = seen.at(-1).body;
    expect([reasoning_effort, temperature, seen.length]).toEqual([...kept, firstRequests + 1]);
  });

  it("warns where it refuses the config's effort", async () => {
    const { ask, log } = provider(
      withEffort("none"),
      AZURE,
      alwaysReasons(() => refused("reasoning_effort")),
    );
    expect(await ask()).toMatchObject({ text: "{}" });
    expect([...log.warnings]).toEqual([expect.stringContaining("llm.reasoningEffort: none")]);
  });
});
