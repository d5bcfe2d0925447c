import type { Problem } from "../base/errors.js";
import type { Json } from "../base/json.js";

export interface ChatMessage {
  role: "system" | "user" | "assistant";
  content: string;
}

export interface ChatRequest {
  /** All but the last are the same for every record, so that a provider can cache them. */
  messages: ChatMessage[];
  /** A strict JSON Schema of the answer, for providers that can enforce one. */
  schema?: { [keyword: string]: Json };
  /** How many records the last message holds. Their ids are `r1`, `r2` and so on. */
  recordCount: number;
  maxOutputTokens: number;
}

/** What the provider says that it bills a request for. */
export interface Bill {
  /** The model that answered. A deployment or a gateway may serve another than the one that was named. */
  model?: string;
  /** The cached tokens and those written to the cache are part of `inputTokens`, and reasoning is part of `outputTokens`. */
  usage?: { inputTokens: number; cachedInputTokens?: number; cacheWriteTokens?: number; outputTokens: number };
  /** In place of `usage`, where the input was not counted. Zero is unknown. */
  partialUsage?: { outputTokens: number; totalTokens: number };
}

export interface ChatReply extends Bill {
  text: string | null;
  refusal?: string;
  finish: "stop" | "length" | "content_filter" | "other";
  /** The output limit went on reasoning, so a higher limit helps where fewer records would not. */
  cutWhileReasoning?: boolean;
  /** The output limit that was sent, where the model had no room for the one asked for. */
  loweredLimit?: number;
  /** The response's headers, with names in lower case: they carry the provider's rate limits. */
  headers?: Record<string, string>;
}

/** One provider. It sends a request once: retries, limits and time-outs are the gateway's. */
export interface Model {
  /** Stored with each answer, such as `openai/gpt-6-luna`. */
  readonly name: string;
  /** Set where the provider cannot serve as many requests at once as the config allows. */
  readonly maxConcurrency?: number;
  /** Set where the context window is known and small: the most record text that one prompt can hold. */
  readonly maxPromptCharacters?: number;
  /** Reports what cannot work, without calling the model. */
  check?(signal: AbortSignal): Promise<Problem[]>;
  /** Slow start-up work. It runs once, before the first request, and outside that request's time-out. */
  prepare?(signal: AbortSignal): Promise<void>;
  /** Rejects with a `ModelError`. */
  complete(request: ChatRequest, signal: AbortSignal): Promise<ChatReply>;
}

export type ModelErrorKind =
  /** Wait and send again. Never the record's fault. */
  | "throttled"
  /** A 5xx or a broken connection: worth another try. */
  | "transient"
  | "timeout"
  /** Spent quota, refused credentials, an unknown model: no record can succeed. */
  | "fatal"
  | "too_long"
  | "content_filter"
  /** Any other refusal of this one request. */
  | "rejected";

/** `message` is safe to log. `detail` holds the provider's own words, which may quote the record. */
export class ModelError extends Error {
  readonly detail?: string;
  readonly headers: Record<string, string>;
  /** A generation that fails half-way is still billed. */
  bill?: Bill;

  constructor(
    readonly kind: ModelErrorKind,
    message: string,
    extra: { detail?: string; headers?: Record<string, string> } = {},
  ) {
    super(message);
    this.detail = extra.detail;
    this.headers = extra.headers ?? {};
  }
}

/** Named a spent quota, yet asked for a brief wait. It counts as throttling until waiting proves useless. */
export class DoubtfulQuota extends ModelError {
  constructor(message: string, extra: { detail?: string; headers?: Record<string, string> }) {
    super("throttled", message, extra);
  }
}

/**
 * Fatal only if the probe meets it too. A 401 or a 404 is usually about the key or the model, but moderation and
 * firewalls answer a single text with any status; and words such as "insufficient balance" may be quoted from a record.
 */
export class DoubtfulOutage extends ModelError {
  constructor(message: string, extra: { detail?: string; headers?: Record<string, string> } = {}) {
    super("fatal", message, extra);
  }
}

export type Costs = {
  /** Without the cached part. */
  input: number;
  cachedInput: number;
  output: number;
  /** True: an estimate in US dollars. False: by `spending.prices`, or a model that is free. */
  isListPrice: boolean;
};

export type Usage = {
  modelCalls: number;
  inputTokens: number;
  /** The part of `inputTokens` that the provider read from its cache. */
  cachedInputTokens: number;
  outputTokens: number;
  /** Null where no price is known. */
  cost: number | null;
  costs?: Costs;
  /** True when the provider did not count some of the tokens. */
  estimated: boolean;
};

/** Some chat templates know only the user and the assistant, in turn. */
export function withoutSystem(messages: ChatMessage[]): ChatMessage[] {
  const [system, first, ...rest] = messages;
  if (system?.role !== "system" || !first) return messages;
  return [{ role: "user", content: `${system.content}\n\n${first.content}` }, ...rest];
}
