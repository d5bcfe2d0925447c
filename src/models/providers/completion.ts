import { type ChatReply, ModelError } from "../model.js";
import { billIn } from "./bill.js";
import type { ProviderReply } from "./endpoint.js";
import { fieldsOf, type Refusal } from "./refusals.js";

const FINISHES: [RegExp, ChatReply["finish"]][] = [
  [/length|max_(output_)?tokens|context_window|incomplete/i, "length"],
  [/content_filter|safety|recitation|prohibited|blocklist|guardrail|refusal|sensitive/i, "content_filter"],
  [/^stop$/i, "stop"],
];
const RAN_OUT = /output limit was reached|max completion tokens reached|unable to complete request: max_output_tokens/i;

/** Reads a chat completion that was allowed `limit` tokens. */
export function readCompletion({ body, headers }: ProviderReply, limit: number, remedy: string): ChatReply {
  const { choices } = fieldsOf(body);
  if (!Array.isArray(choices)) {
    throw new ModelError("transient", `The provider's reply was not a chat completion. ${remedy}`, { headers });
  }
  const choice = fieldsOf(choices[0]);
  const message = fieldsOf(choice.message);
  const text = typeof message.content === "string" ? message.content : partsOf(message.content, "text");
  const refusal = (typeof message.refusal === "string" && message.refusal) || partsOf(message.content, "refusal");
  const { reasoningTokens, ...bill } = billIn(body);
  const { usage } = bill;
  // Some gateways say "stop" whatever the reason was.
  const finish = !text && usage && usage.outputTokens >= limit ? "length" : finishOf(choice);
  if (!text && !refusal && !choice.finish_reason && finish !== "length") {
    const error = new ModelError("transient", "The provider ended its reply before the model had answered.", {
      headers,
    });
    throw Object.assign(error, { bill });
  }
  const reasoningShare = reasoningTokens / ((usage ?? bill.partialUsage)?.outputTokens || 1);
  const cutWhileReasoning = finish === "length" && wentOnReasoning(text ?? "", message, reasoningShare);
  return { text, refusal: refusal || undefined, finish, cutWhileReasoning, ...bill, headers };
}

/** Some providers send an answer that is cut off, or is not the JSON asked for, as an error. */
export function replyWithin({ words, generated, headers }: Refusal): ChatReply | undefined {
  if (RAN_OUT.test(`${words} ${generated}`) || generated === "") {
    return { text: null, finish: "length", cutWhileReasoning: true, headers };
  }
  return generated === undefined ? undefined : { text: generated, finish: "other", headers };
}

function finishOf({ finish_reason, native_finish_reason }: Record<string, unknown>): ChatReply["finish"] {
  const reasons = [finish_reason ?? "stop", native_finish_reason].map(String);
  return FINISHES.find(([pattern]) => reasons.some((reason) => pattern.test(reason)))?.[1] ?? "other";
}

function partsOf(content: unknown, kind: "text" | "refusal"): string | null {
  if (!Array.isArray(content)) return null;
  const parts = content.map((part) => fieldsOf(typeof part === "string" ? { text: part } : part));
  const wanted = parts.filter(({ type = kind, thought }) => (type === kind || type === `output_${kind}`) && !thought);
  return wanted.map((part) => part[kind]).join("");
}

function wentOnReasoning(text: string, message: Record<string, unknown>, reasoningShare: number): boolean {
  const isStillThinking = /^\s*<think>/.test(text) && !text.includes("</think>");
  const thoughts = String(message.reasoning_content ?? message.reasoning ?? "");
  return text === "" || isStillThinking || thoughts.length > text.length || reasoningShare > 0.5;
}
