import { retryAfterMs } from "../../base/backoff.js";
import type { Clock } from "../../base/clock.js";
import type { Log } from "../../base/log.js";
import { whenItResets } from "../limits/quota.js";
import { DoubtfulOutage, DoubtfulQuota, ModelError, type ModelErrorKind } from "../model.js";
import type { Remedies } from "./endpoint.js";
import type { Refusal } from "./refusals.js";

/** How providers say one thing. A status or a code is proof; words may be quoted from a record. */
interface ErrorPattern {
  statuses?: number[];
  code?: RegExp;
  words?: RegExp;
}

interface ErrorClass extends ErrorPattern {
  kind: ModelErrorKind;
  cause: string;
  remedy?: (remedies: Remedies) => string;
}

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"), "i");

const LONGEST_BRIEF_WAIT_MS = 120_000;
/** Statuses that gateways put on errors of any kind. */
const VAGUE_STATUSES = [400, 403, 422, 424, 500, 502];
const LONG_QUOTA = /monthly_ai_(tokens|prompts)|monthly .{0,20}(quota|limit)/i;
const DAILY_QUOTA = /per.day|daily/i;
/** Google names a wait of seconds even when it is the day's quota that is spent. */
const GOOGLE_DAILY_QUOTA = /"quotaId":"\w*PerDay/;
/** A 429 for a request that is larger than a whole minute's allowance, and so can never pass. */
const OVER_THE_ALLOWANCE = /^request too large/i;

const NO_CREDIT = {
  kind: "fatal",
  cause: "The model's quota is spent",
  remedy: ({ quota }) => quota,
  statuses: [402],
  code: /^(credit_balance_exhausted|billing_\w+|(organization|project)_(spend|usage)_limit_exceeded|budget_exceeded)$/,
  words: anyOf(
    /credit balance is too low|insufficient (account )?(balance|credits|funds)|all available credits/,
    /budget has been exceeded|specified API usage limits|key limit exceeded/,
  ),
} satisfies ErrorClass;

const THROTTLED: ErrorClass = {
  kind: "throttled",
  cause: "The model's provider is throttling requests",
  words: /ThrottlingException|please wait before trying again|litellm\.RateLimitError/,
};

const TOO_LONG: ErrorClass = {
  kind: "too_long",
  cause: "The prompt is too long for the model",
  remedy: () => "Lower processing.maxPromptCharacters.",
  statuses: [413],
  code: /^(context_length_exceeded|string_above_max_length|exceed_context_size_error|request_too_large)$/,
  words: anyOf(
    /context (length|size|window|limit)|maximum (prompt|model) length|model token limit|too many (input )?tokens/,
    /(prompt|input|message|tokens)\W? is too (long|large)|(input|prompt) token count.{0,30}exceeds/,
    /reduce the length of the messages|`inputs` (tokens \+|must have less)/,
  ),
};

/** The first that fits applies. */
const ERROR_CLASSES: ErrorClass[] = [
  NO_CREDIT,
  THROTTLED,
  TOO_LONG,
  {
    kind: "content_filter",
    cause: "The provider's content filter refused the text",
    code: /^(content_filter|content_policy_violation|ResponsibleAIPolicyViolation|invalid_prompt|data_inspection_failed)$/,
    words: /content (management policy|filter)|content_filter|input was flagged|content exists risk/i,
  },
  {
    kind: "fatal",
    cause: "The model is retired, or unknown to the provider",
    remedy: ({ model }) => model,
    statuses: [410],
    code: /^(model_?(not_found|not_supported|decommissioned|deprecated|retired)|(unknown|invalid)_model|DeploymentNotFound)$/i,
    words: anyOf(
      /model\b.{0,100}\b(decommissioned|retired|(is|been|was) deprecated|end of (its )?life|no longer (available|supported))/,
      /model\b:? (\S+ )?(does not exist|(is |was )?not (found|available|supported))/,
      /(unknown|invalid|unsupported|not a valid|no such) (language )?model|model identifier is invalid/,
    ),
  },
  {
    kind: "fatal",
    cause: "The model's provider refused access",
    remedy: ({ access }) => access,
    statuses: [401],
    words: /API.key.(not valid|invalid|expired)|(incorrect|invalid|valid) API key/i,
  },
  {
    kind: "fatal",
    cause: "The provider has no such model or endpoint",
    remedy: ({ address, model }) => `${address} ${model}`,
    statuses: [404, 405],
  },
];

export function errorFor(refusal: Refusal, remedies: Remedies, { clock, log }: { clock: Clock; log: Log }): ModelError {
  const { status, headers, codes, words } = refusal;
  const label = log.scrub([status, ...codes.slice(0, 1)].join(" "));
  const extra = { detail: words, headers };
  const waitMs = retryAfterMs(headers, clock.now());
  const isSpent = namesSpentQuota(refusal, waitMs);
  const errorClass = isSpent ? NO_CREDIT : classify(refusal);
  const isLong = errorClass === NO_CREDIT && waitMs && waitMs > LONGEST_BRIEF_WAIT_MS;
  const reset = isLong && whenItResets(waitMs, clock.now());
  const message = [`${errorClass.cause} (${label}).`, reset, errorClass.remedy?.(remedies)].filter(Boolean).join(" ");
  if (isSpent && waitMs && waitMs <= LONGEST_BRIEF_WAIT_MS && !matchesStatusOrCode(NO_CREDIT, refusal)) {
    return new DoubtfulQuota(message, extra);
  }
  if (errorClass.kind === "fatal" && status !== 429) return new DoubtfulOutage(message, extra);
  return new ModelError(errorClass.kind, message, extra);
}

function namesSpentQuota({ status, codes, words }: Refusal, waitMs: number | undefined): boolean {
  if (codes.includes("insufficient_quota")) return true;
  const isForToday = GOOGLE_DAILY_QUOTA.test(words) || (DAILY_QUOTA.test(words) && !waitMs);
  return status === 429 && (isForToday || LONG_QUOTA.test(words) || NO_CREDIT.words.test(words));
}

function classify(refusal: Refusal): ErrorClass {
  const { status, words } = refusal;
  const matchesWords = (pattern: ErrorPattern): boolean =>
    VAGUE_STATUSES.includes(status) && pattern.words?.test(words) === true;
  if (status === 429 && OVER_THE_ALLOWANCE.test(words)) return TOO_LONG;
  const known =
    ERROR_CLASSES.find((pattern) => matchesStatusOrCode(pattern, refusal)) ?? ERROR_CLASSES.find(matchesWords);
  if (known) return known;
  if (status === 429) return THROTTLED;
  if (status === 403)
    return { kind: "fatal", cause: "The model's provider refused access", remedy: ({ access }) => access };
  if (status < 400) {
    const cause = "The provider answered with a redirect, which is not followed";
    return { kind: "fatal", cause, remedy: ({ address }) => address };
  }
  // 424 is Bedrock's failure of the model itself, and 498 Groq's lack of capacity.
  if ([408, 409, 424, 498].includes(status) || status >= 500)
    return { kind: "transient", cause: "The model's provider failed" };
  return { kind: "rejected", cause: "The model's provider refused the request" };
}

function matchesStatusOrCode({ statuses, code }: ErrorPattern, { status, codes }: Refusal): boolean {
  return statuses?.includes(status) || codes.some((given) => code?.test(given));
}
