import type { ChatReply, ChatRequest } from "../../models/model.js";
import { shown } from "../values/reading.js";
import type { Fault, Field, Guidance } from "../values/types.js";
import { matchEntries, type ReplyEntry, reportsError } from "./match.js";
import { badAnswer, type ParsedReply, parseReply } from "./parse.js";
import { hasProse, isHedged } from "./remarks.js";

const ASKS_FOR_EMPTY_OBJECT = /\{\{\s*\}\}|empty (JSON )?(object|dict)/i;

/** An entry, or none, for each record of the request; or the fault of the reply as a whole. */
export type ReadReply = { entries: (ReplyEntry | undefined)[] } | { fault: Fault };

export function readReply(reply: ChatReply, request: ChatRequest, fields: Field[], { template }: Guidance): ReadReply {
  const fault = replyFault(reply, request);
  if (fault) return { fault };
  const parsed = parseReply(reply.text);
  if ("fault" in parsed) return parsed;
  const isEmpty = parsed.documents.every((document) => JSON.stringify(document) === "{}");
  if (template && isEmpty) return emptyAnswer(parsed, template);
  const isDoubtful =
    parsed.wasBroken || isHedged(parsed) || parsed.documents.some((document) => reportsError(document, fields));
  const entries = matchEntries(parsed.documents, request.recordCount, fields);
  return { entries: entries.map((entry) => entry && { ...entry, isDoubtful: isDoubtful || entry.isDoubtful }) };
}

/** A template is the user's own wording, which may ask for an empty object when the text has no values. */
function emptyAnswer(parsed: ParsedReply, template: string): ReadReply {
  if (isHedged(parsed)) return { fault: badAnswer("The answer is prose, not the JSON asked for.") };
  const isAskedFor = ASKS_FOR_EMPTY_OBJECT.test(template) && !parsed.wasBroken && !hasProse(parsed);
  return { entries: [{ values: {}, evidence: undefined, omitsNulls: isAskedFor }] };
}

function replyFault({ refusal, finish, loweredLimit }: ChatReply, request: ChatRequest): Fault | undefined {
  if (refusal) return { cause: "refusal", message: `The model refused: ${shown(refusal)}` };
  if (finish === "content_filter") {
    return { cause: "content_filter", message: "The provider's content filter withheld the answer." };
  }
  if (finish !== "length") return undefined;
  if (loweredLimit) {
    const remedy = "Enlarge its context window, or ask for fewer properties.";
    return { cause: "too_long", message: `The model had room for only ${loweredLimit} tokens of answer. ${remedy}` };
  }
  return { cause: "truncated", message: `The answer was cut off at ${request.maxOutputTokens} tokens.` };
}
