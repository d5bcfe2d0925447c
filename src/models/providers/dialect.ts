import { createHash } from "node:crypto";
import type { ChatMessage, ChatRequest } from "../model.js";
import { withoutSystem } from "../model.js";
import type { Endpoint } from "./endpoint.js";
import type { Refusal } from "./refusals.js";
import { fitsStrictLimits } from "./strict-schema.js";

/** Each parameter that can be dropped or changed for a provider, and the error text that asks for it. */
const FALLBACKS = {
  "no prompt-cache hints": /prompt_cache/i,
  "the other name of the output limit": /max_(completion_)?tokens/i,
  "no reasoning effort": /reasoning.?effort/i,
  // A model that reasons refuses a temperature. Without reasoning it takes one, and is faster and cheaper.
  "reasoning turned off": /temperature/i,
  "no temperature": /temperature/i,
  "no system message":
    /system.{0,3}(role|message|prompt|instruction)|\brole.{0,60}system|roles must alternate|developer instruction/i,
  // Gemini names nothing when it cannot take a union of types.
  "no JSON schema":
    /response.?format|schema|structured.output|grammar|guided|additionalProperties|union type|an invalid argument/i,
  "no JSON mode": /response.?format|json.(object|mode)|structured.output|grammar|guided/i,
};
/** It reasons unless told not to, which costs time and tokens and rules out a temperature. */
const REASONS_NEEDLESSLY = /(^|\/)gpt-6-luna/;

export type Fallback = keyof typeof FALLBACKS;

export interface Dialect {
  flavour: Endpoint["flavour"];
  model: string;
  /** `llm.reasoningEffort`. */
  effort?: string;
  fallbacks: ReadonlySet<Fallback>;
}

interface Body {
  model: string;
  messages: { role: string; content: unknown }[];
  reasoning_effort?: string;
  temperature?: number;
  response_format?: { type: string; json_schema?: object };
  prompt_cache_key?: string;
  prompt_cache_options?: object;
}

export function bodyFor(request: ChatRequest, { flavour, model, effort, fallbacks }: Dialect): Body {
  // Other servers may ignore the newer name without a word, which would leave the output unbounded.
  const usesOldName = (flavour === "compatible") !== fallbacks.has("the other name of the output limit");
  const spoken = fallbacks.has("no system message") ? withoutSystem(request.messages) : request.messages;
  // Servers refuse a body that holds half of a character.
  const messages = spoken.map(({ role, content }) => ({ role, content: content.replace(/\p{Surrogate}/gu, "\ufffd") }));
  const usualEffort = REASONS_NEEDLESSLY.test(model) || fallbacks.has("reasoning turned off") ? "none" : undefined;
  return {
    model,
    messages,
    [usesOldName ? "max_tokens" : "max_completion_tokens"]: request.maxOutputTokens,
    reasoning_effort: fallbacks.has("no reasoning effort") ? undefined : (effort ?? usualEffort),
    temperature: fallbacks.has("no temperature") ? undefined : 0,
    response_format: responseFormat(request, fallbacks),
    ...(flavour === "openai" && !fallbacks.has("no prompt-cache hints") && cacheHints(messages, model)),
  };
}

/** The next fallback to try, if the error names a parameter that was sent. */
export function fallbackFor(refusal: Refusal, sent: Body, made: ReadonlySet<Fallback>): Fallback | undefined {
  if (![400, 422, 424, 500, 501].includes(refusal.status)) return undefined;
  const isPossible: Record<Fallback, boolean> = {
    "no prompt-cache hints": sent.prompt_cache_key !== undefined,
    "the other name of the output limit": true,
    "no reasoning effort": sent.reasoning_effort !== undefined,
    "reasoning turned off":
      sent.reasoning_effort === undefined && !made.has("no reasoning effort") && !made.has("no temperature"),
    "no temperature": true,
    "no system message": sent.messages[0]?.role === "system",
    "no JSON schema": sent.response_format?.type === "json_schema",
    "no JSON mode": sent.response_format?.type === "json_object",
  };
  const open = (Object.keys(FALLBACKS) as Fallback[]).filter((name) => isPossible[name] && !made.has(name));
  const namedIn = (text: string): Fallback | undefined => open.find((name) => FALLBACKS[name].test(text));
  // Turning reasoning off was a guess, so it goes again on a refusal that names nothing.
  const wasGuess = made.has("reasoning turned off") && open.includes("no reasoning effort") && refusal.status < 500;
  return namedIn(refusal.param) ?? namedIn(refusal.words) ?? (wasGuess ? "no reasoning effort" : undefined);
}

function responseFormat({ schema, messages }: ChatRequest, made: ReadonlySet<Fallback>): Body["response_format"] {
  if (schema && !made.has("no JSON schema") && fitsStrictLimits(schema)) {
    return { type: "json_schema", json_schema: { name: "answer", strict: true, schema } };
  }
  // JSON mode is refused unless the prompt has the word.
  const mayUseJsonMode = !made.has("no JSON mode") && messages.some(({ content }) => /json/i.test(content));
  return mayUseJsonMode ? { type: "json_object" } : undefined;
}

function cacheHints(messages: ChatMessage[], model: string): Partial<Body> {
  const prefix = messages.slice(0, -1);
  if (prefix.length === 0) return {};
  const prompt_cache_key = createHash("sha256").update(JSON.stringify(prefix)).digest("hex").slice(0, 32);
  if (!billsCacheWrites(model)) return { prompt_cache_key };
  const marked = messages.map(({ role, content }, index) =>
    index === prefix.length - 1
      ? { role, content: [{ type: "text", text: content, prompt_cache_breakpoint: { mode: "explicit" } }] }
      : { role, content },
  );
  return { prompt_cache_key, prompt_cache_options: { mode: "explicit" }, messages: marked };
}

/** From GPT-5.6, the automatic breakpoint would pay to cache each prompt's records, which never come again. */
function billsCacheWrites(model: string): boolean {
  const [, major, minor = "0"] = /^gpt-(\d)(?:\.(\d+))?/.exec(model) ?? [];
  return Number(major) > 5 || (Number(major) === 5 && Number(minor) >= 6);
}
