import type { Bill } from "../model.js";
import { fieldsOf } from "./refusals.js";

const MODEL_NAME = /^[\w./:@-]{1,200}$/;

/** What providers call each count, at any depth, in lower case and without underscores. The first that is there applies. */
const NAMES = {
  input: /^(prompt|input)token(s|count)$/,
  output: /^(completion|candidates|output)token(s|count)$/,
  total: /^totaltoken(s|count)$/,
  reasoning: /^(reasoning|thinking|thoughts?)token(s|count)$/,
  cached: /^(cached(content|input)?|promptcachehit|cacheread(input)?)token(s|count)$/,
  cacheWrite: /^cache(write|creation)(input)?token(s|count)$/,
  /** Anthropic's and Bedrock's names, which some gateways count inside the input and others beside it. */
  cachedBeside: /^cachereadinputtoken(s|count)$/,
  writtenBeside: /^cache(write|creation)inputtoken(s|count)$/,
};

/** What a response of any status says was billed. Servers that do not count send zeros, or nothing. */
export function billIn(body: unknown): Bill & { reasoningTokens: number } {
  const { model, usage, usageMetadata } = fieldsOf(body);
  const counts = countsIn(usage ?? usageMetadata);
  const count = (kind: keyof typeof NAMES): number => counts.find(([name]) => NAMES[kind].test(name))?.[1] ?? 0;
  const [input, output, total, reasoning] = [count("input"), count("output"), count("total"), count("reasoning")];
  const cache = count("cachedBeside") + count("writtenBeside");
  const isBeside =
    cache > input || total === input + output + cache || !counts.some(([name]) => name === "prompttokens");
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

/** The outer counts first. */
function countsIn(usage: unknown, depth = 2): [name: string, count: number][] {
  const entries = Object.entries(fieldsOf(usage));
  const own = entries.map(([key, value]): [string, number] => [key.replaceAll("_", "").toLowerCase(), Number(value)]);
  const inner = depth > 1 ? entries.flatMap(([, value]) => countsIn(value, depth - 1)) : [];
  return [...own.filter(([, count]) => count > 0 && Number.isSafeInteger(count)), ...inner];
}
