import type { Bill } from "../model.js";
import { fieldsOf } from "./refusals.js";

const MODEL_NAME = /^[\w./:@-]{1,200}$/;

/** Where providers put each count. The first that is there applies. */
const PLACES = {
  input: ["prompt_tokens", "promptTokens", "promptTokenCount", "input_tokens", "inputTokens"],
  output: ["completion_tokens", "completionTokens", "candidatesTokenCount", "output_tokens", "outputTokens"],
  total: ["total_tokens", "totalTokens", "totalTokenCount"],
  reasoning: [
    "completion_tokens_details.reasoning_tokens",
    "output_tokens_details.reasoning_tokens",
    "reasoning_tokens",
    "thoughtsTokenCount",
  ],
  cached: [
    "prompt_tokens_details.cached_tokens",
    "input_tokens_details.cached_tokens",
    "prompt_cache_hit_tokens",
    "cachedContentTokenCount",
    "cache_read_input_tokens",
  ],
  cacheWrite: [
    "prompt_tokens_details.cache_write_tokens",
    "input_tokens_details.cache_write_tokens",
    "cache_creation_input_tokens",
  ],
  /** Anthropic's names, which some gateways count inside the input and others beside it. */
  cachedBeside: ["cache_read_input_tokens"],
  writtenBeside: ["cache_creation_input_tokens"],
};

/** What a response of any status says was billed. Servers that do not count send zeros, or nothing. */
export function billIn(body: unknown): Bill & { reasoningTokens: number } {
  const { model, usage, usageMetadata } = fieldsOf(body);
  const counts = fieldsOf(usage ?? usageMetadata);
  const count = (name: keyof typeof PLACES): number => countAt(counts, PLACES[name]);
  const [input, output, total, reasoning] = [count("input"), count("output"), count("total"), count("reasoning")];
  const cache = count("cachedBeside") + count("writtenBeside");
  const isBeside = cache > input || total === input + output + cache || !("prompt_tokens" in counts);
  const inputTokens = input + (isBeside ? cache : 0);
  // Gemini and xAI bill reasoning as output, but count it apart, or only in the total.
  const listed = reasoning > output ? output + reasoning : output;
  const outputTokens = inputTokens > 0 ? Math.max(listed, total - inputTokens) : listed;
  const about = {
    model: typeof model === "string" && MODEL_NAME.test(model) ? model : undefined,
    reasoningTokens: reasoning || outputTokens - output,
  };
  if (inputTokens === 0) return { ...about, usage: undefined, partialUsage: { outputTokens, totalTokens: total } };
  const cachedInputTokens = Math.min(count("cached"), inputTokens);
  const cacheWriteTokens = Math.min(count("cacheWrite"), inputTokens - cachedInputTokens);
  const parts = {
    ...(cachedInputTokens > 0 && { cachedInputTokens }),
    ...(cacheWriteTokens > 0 && { cacheWriteTokens }),
  };
  return { ...about, usage: { inputTokens, ...parts, outputTokens } };
}

function countAt(counts: Record<string, unknown>, paths: string[]): number {
  const values = paths.map((path) => Number(path.split(".").reduce<unknown>((at, key) => fieldsOf(at)[key], counts)));
  return values.find((value) => value > 0 && Number.isSafeInteger(value)) ?? 0;
}
