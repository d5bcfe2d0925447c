import type { ChatRequest } from "../../models/model.js";

/** No context window is smaller. A lower count comes from a server that leaves out cached tokens, or counts nothing. */
const SMALLEST_WINDOW_TOKENS = 500;
const CHARACTERS_PER_TOKEN = { least: 3, most: 6.5 };
/** Stretches that common tokenizers spend at least one token on. */
const TOKEN_OR_MORE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]{1,2}|[\p{L}\p{N}]{1,12}/gu;

/**
 * Some servers drop what does not fit and answer as if nothing had happened. Only their token count shows it: it is
 * below what the prompt can possibly take, or it has stopped at `windowTokens`, where an earlier prompt was cut.
 */
export function wasPromptTruncated({ messages }: ChatRequest, inputTokens: number, windowTokens?: number): boolean {
  const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
  if (inputTokens < SMALLEST_WINDOW_TOKENS || characters < inputTokens * CHARACTERS_PER_TOKEN.least) return false;
  if (windowTokens && Math.abs(inputTokens - windowTokens) <= windowTokens / 100) return true;
  if (characters < inputTokens * CHARACTERS_PER_TOKEN.most) return false;
  const fewestTokens = messages.reduce((sum, { content }) => sum + (content.match(TOKEN_OR_MORE)?.length ?? 0), 0);
  return inputTokens < fewestTokens * 0.9;
}
