import { expect, it } from "vitest";
import { systemClock } from "../../src/base/clock.js";
import { Log } from "../../src/base/log.js";
import { ChatCompletions } from "../../src/models/providers/chat-completions.js";
import { openAiServer } from "../../src/models/providers/servers.js";
import { requestAbout } from "./rig.js";

async function bodiesSent(flavour, model, isRefused = () => false) {
  const bodies = [];
  const post = async (body) => {
    bodies.push(body);
    return isRefused(body)
      ? { status: 400, headers: {}, body: { error: { message: "Unknown parameter: 'prompt_cache_options'." } } }
      : { status: 200, headers: {}, body: { choices: [{ message: { content: "{}" } }] } };
  };
  const host = { clock: systemClock, log: new Log(() => {}) };
  const chat = new ChatCompletions(model, model, { flavour, remedies: {}, post }, host);
  for (const text of ["one", "two"]) await chat.complete(requestAbout(text), new AbortController().signal);
  return bodies;
}

it("takes a key with no address to mean OpenAI itself", () => {
  expect(openAiServer({ OPENAI_API_KEY: "sk-synthetic" }, "gpt-4o")).toMatchObject({ flavour: "openai" });
});

it("gives OpenAI one cache key for prompts that differ only in their records", async () => {
  const [first, second] = await bodiesSent("openai", "gpt-4o");
  expect(first.prompt_cache_key).toMatch(/^[0-9a-f]{32}$/);
  expect(second.prompt_cache_key).toBe(first.prompt_cache_key);
  expect(first.prompt_cache_options).toBeUndefined();
});

it("marks the end of the fixed part where cache writes are billed", async () => {
  const [body] = await bodiesSent("openai", "gpt-5.6-mini");
  expect(body).toMatchObject({
    prompt_cache_options: { mode: "explicit" },
    messages: [{ content: [{ prompt_cache_breakpoint: { mode: "explicit" } }] }, { content: expect.any(String) }],
  });
});

it("drops the hints once they are refused", async () => {
  const bodies = await bodiesSent("openai", "gpt-5.6", (body) => "prompt_cache_options" in body);
  expect(bodies.map((body) => JSON.stringify(body).includes("prompt_cache"))).toEqual([true, false, false]);
});

it.each(["azure", "compatible"])("sends no hints to a server that may not know them: %s", async (flavour) => {
  expect(JSON.stringify(await bodiesSent(flavour, "gpt-5.6"))).not.toContain("prompt_cache");
});
