import { describe, expect, it } from "vitest";
import { chargeFor } from "../../src/models/limits/charge.js";
import { completion, OPENAI, openai, provider } from "./provider-rig.js";

const charged = async (usage, choice = {}) =>
  chargeFor(await provider(openai, OPENAI, () => completion(choice, { usage })).ask(), 50, 200);

describe("every billed token is counted", () => {
  const plain = { prompt_tokens: 100, completion_tokens: 20 };
  const cache = { cache_read_input_tokens: 60, cache_creation_input_tokens: 30 };
  it.each([
    [{ ...plain, completion_tokens_details: { reasoning_tokens: 15 } }, 100, 20],
    [{ ...plain, completion_tokens_details: { reasoning_tokens: 900 } }, 100, 920],
    [{ ...plain, total_tokens: 120, reasoning_tokens: 900 }, 100, 920],
    [{ ...plain, total_tokens: 135, completion_tokens_details: { reasoning_tokens: 15 } }, 100, 35],
    [{ ...plain, ...cache, total_tokens: 120 }, 100, 20],
    [{ ...plain, ...cache, total_tokens: 210 }, 190, 20],
    [{ ...plain, cache_creation_input_tokens: 3000 }, 3100, 20],
    [{ input_tokens: 100, output_tokens: 20, ...cache }, 190, 20],
    [{ input_tokens: 100, output_tokens: 20, input_tokens_details: { cached_tokens: 60 } }, 100, 20],
    [{ promptTokens: 100, completionTokens: 20 }, 100, 20],
    [{ promptTokenCount: 100, candidatesTokenCount: 20, thoughtsTokenCount: 900 }, 100, 920],
    [{ prompt_token_count: 100, candidates_token_count: 20, thoughts_token_count: 900 }, 100, 920],
    [{ ...plain, thinking_tokens: 900 }, 100, 920],
    [{ ...plain, completion_tokens_details: { thinking_tokens: 900 } }, 100, 920],
    [{ promptTokens: 100, completionTokens: 20, completionTokensDetails: { reasoningTokens: 900 } }, 100, 920],
    [{ inputTokens: 100, outputTokens: 20, cacheReadInputTokens: 60, cacheWriteInputTokens: 30 }, 190, 20],
    [{ inputTokens: 100, outputTokens: 20, cacheWriteInputTokens: 3000, totalTokens: 3120 }, 3100, 20],
    [{ ...plain, prompt_tokens_details: { cache_creation_input_tokens: 60 } }, 100, 20],
    [{ billed_units: { input_tokens: 100, output_tokens: 900 } }, 100, 900],
    [{ prompt_tokens: "100", completion_tokens: "20" }, 100, 20],
    [{ prompt_tokens: 100, completion_tokens: null, total_tokens: 1000 }, 100, 900],
    [{ prompt_tokens: 100, completion_tokens: 0 }, 100, 1],
    [{ prompt_tokens: 0, completion_tokens: 900 }, 50, 900],
    [{ total_tokens: 1000 }, 50, 950],
    [{ prompt_tokens: -1, completion_tokens: "many" }, 50, 1],
  ])("in %j", async (usage, inputTokens, outputTokens) => {
    expect(await charged(usage)).toMatchObject({ inputTokens, outputTokens });
  });

  it.each(["error", null])("in a generation that ended with %s, and no answer", async (finish_reason) => {
    const charge = await charged(plain, { finish_reason, message: { content: "" } });
    expect(charge).toMatchObject({ inputTokens: 100, outputTokens: 20 });
  });
});
