import type { ChatReply, ChatRequest } from "../../models/model.js";
import type { Fault, Field } from "../types.js";
import { shown } from "../values/reading.js";
import { type Entry, matchEntries } from "./match.js";
import { parseReply } from "./parse.js";

/** No context window is smaller. A lower count comes from a server that leaves out cached tokens, or counts nothing. */
const SMALLEST_WINDOW_TOKENS = 500;
const LONGEST_CHARACTERS_PER_TOKEN = 6.5;
/** Stretches that common tokenizers spend at least one token on. */
const TOKEN_OR_MORE = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]{1,2}|[\p{L}\p{N}]{1,12}/gu;

/** An entry, or none, for each record of the request; or the fault of the reply as a whole. */
export type Answer = { entries: (Entry | undefined)[] } | { fault: Fault };

export function readReply(reply: ChatReply, request: ChatRequest, fields: Field[]): Answer {
  const fault = replyFault(reply, request);
  if (fault) return { fault };
  const parsed = parseReply(reply.text);
  return "fault" in parsed ? parsed : { entries: matchEntries(parsed.documents, request.recordCount, fields) };
}

function replyFault({ refusal, finish, usage }: ChatReply, request: ChatRequest): Fault | undefined {
  if (refusal) return { cause: "refusal", message: `The model refused: ${shown(refusal)}` };
  if (finish === "content_filter") {
    return { cause: "content_filter", message: "The provider's content filter withheld the answer." };
  }
  if (usage && wasShortened(request, usage.inputTokens)) {
    const message = `The provider read only ${usage.inputTokens} tokens of the prompt. Enlarge the model's context window, or shorten the descriptions and examples.`;
    return { cause: "too_long", message };
  }
  if (finish !== "length") return undefined;
  return { cause: "truncated", message: `The answer was cut off at ${request.maxOutputTokens} tokens.` };
}

/** Some servers drop what does not fit and answer as if nothing had happened. Only their token count shows it. */
function wasShortened({ messages }: ChatRequest, inputTokens: number): boolean {
  const characters = messages.reduce((sum, { content }) => sum + content.length, 0);
  if (inputTokens < SMALLEST_WINDOW_TOKENS || characters < inputTokens * LONGEST_CHARACTERS_PER_TOKEN) return false;
  const fewestTokens = messages.reduce((sum, { content }) => sum + (content.match(TOKEN_OR_MORE)?.length ?? 0), 0);
  return inputTokens < fewestTokens * 0.9;
}
