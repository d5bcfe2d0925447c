import { estimateInputTokens } from "../limits/usage.js";
import type { ChatRequest, ModelError } from "../model.js";
import type { Refusal } from "./refusals.js";

/** With less room than this, it is the prompt that must shrink. */
const LEAST_TOKENS = 64;
/** A limit this low is no likely cause of a refusal that gives no figures. */
const LEAST_TO_HALVE = 256;
/** Lower numbers in a message are statuses and the like. */
const LOWEST_CAP = 512;
/** Tokenizers count up to this much more than our estimate. */
const ESTIMATE_MARGIN = 1.5;

const WINDOW =
  /context length (?:is|of) (?:only )?(\d+)|must be <= (\d+)\. Given|\d \+ \d+ > (\d+)|Limit:? (\d+), Req/i;
/** vLLM's "at least" is no count: it stops reading where the window is full. */
const INPUT =
  /(?<!at least )\b(\d+) (?:in the messages|in your prompt|of text input|`?inputs?`? tokens|tokens from the input)|(\d+) \+ \d+ >/i;
const TOTAL = /, Requested:? (\d+)/i;
const NAMES_LIMIT = /max(imum)?.?(completion|output|new)?.?tokens|(completion|output) tokens|(the|or) completion/i;
const SAYS_TOO_HIGH = /too (large|high)|exceed|(less|greater|larger) than|at most|range|between|<=|\d > \d/i;
/** OpenAI words its cap on output like a prompt that is too long. */
const SAYS_CAP = /supports at most/i;

/** What a refusal shows about the room for an answer. */
export interface Room {
  limit: number;
  windowTokens?: number;
  capTokens?: number;
}

/** The output limit is our own guess, so where it is what a model cannot take, a lower one is tried. */
export function roomAfter(refusal: Refusal, error: ModelError, request: ChatRequest, sent: number): Room | undefined {
  const { words, param } = refusal;
  const namesLimit = NAMES_LIMIT.test(`${param} ${words}`);
  const halved = sent > LEAST_TO_HALVE ? { limit: Math.ceil(sent / 2) } : undefined;
  const windowTokens = numberIn(words, WINDOW);
  const inputTokens = numberIn(words, INPUT) || numberIn(words, TOTAL) - sent;
  if (error.kind === "too_long" && windowTokens && inputTokens > 0) {
    const limit = windowTokens - inputTokens;
    return limit >= LEAST_TOKENS && limit < sent ? { limit, windowTokens } : undefined;
  }
  const estimate = estimateInputTokens(request);
  if (error.kind === "too_long" && !SAYS_CAP.test(words)) {
    const mayHelp = estimate < (windowTokens || Number.POSITIVE_INFINITY) && (namesLimit || sent > estimate);
    return mayHelp && halved ? { ...halved, windowTokens: windowTokens || undefined } : undefined;
  }
  if (![400, 422, 500].includes(refusal.status) || !namesLimit || !SAYS_TOO_HIGH.test(words)) return undefined;
  const cap = Math.max(0, ...(words.match(/\b\d+\b/g) ?? []).map(Number).filter((number) => number < sent));
  return cap >= LOWEST_CAP ? { limit: cap, capTokens: cap } : halved;
}

/** The limit to start with, given what earlier refusals showed. */
export function limitWithin({ windowTokens = 0, capTokens }: Partial<Room>, request: ChatRequest): number {
  const left = windowTokens && Math.floor(windowTokens - estimateInputTokens(request) * ESTIMATE_MARGIN);
  // Near the end of the window, only the server's own count is good enough.
  const bounds = [capTokens, left > windowTokens / 4 ? left : undefined].filter((bound) => bound !== undefined);
  return Math.min(request.maxOutputTokens, ...bounds);
}

function numberIn(words: string, pattern: RegExp): number {
  return Number(pattern.exec(words)?.slice(1).find(Boolean) ?? 0);
}
