import { parseDuration, retryAfterMs } from "../../base/backoff.js";
import type { Log } from "../../base/log.js";
import type { ProviderReply } from "./endpoint.js";

/** A provider's error, whichever way it was wrapped. */
export interface Refusal {
  /** For an error inside a 200, the status that it stands for. */
  status: number;
  /** A wait that only the words ask for is here too. */
  headers: Record<string, string>;
  /** The error's code, inner code and type. */
  codes: string[];
  param: string;
  /** These may quote the record. */
  words: string;
  /** What the model had written, where the provider refused that and not the request. */
  generated?: string;
}

const LONGEST_WORDS = 2000;
const FAILED_FINISH = /error|abort|cancel|fail|time.?out|insufficient_system_resource/i;
const STATUS_OF_CODE: [RegExp, number][] = [
  [/rate.?limit|too.?many.?requests|throttl|resource.?exhausted/i, 429],
  [/invalid.?api.?key|authentication|unauthori[sz]ed/i, 401],
  [/invalid.?(request|argument)|bad.?request|unsupported/i, 400],
];
const WAIT_IN_WORDS = /(?:try again|retry) (?:in|after) ((?:[\d.]+ ?(?:ms|s|m|h))+)/i;

/** Nothing, for a response that holds no error. */
export function refusalIn({ status, headers, body }: ProviderReply, log: Log): Refusal | undefined {
  const outer = fieldsOf(Array.isArray(body) ? body[0] : body);
  const isOk = status >= 200 && status < 300;
  const given = isOk ? errorWithin(outer) : (outer.error ?? outer);
  if (!given) return undefined;
  // Where `error` is a string, it may be no more than the status's name.
  const error = typeof given === "string" ? { ...outer, message: joined([given, outer.message]) } : fieldsOf(given);
  const codes = [error.code, fieldsOf(error.innererror).code, error.type, error.status].filter(
    (code): code is string => typeof code === "string" && /^[a-z][a-z_]{2,63}$/i.test(code),
  );
  // OpenRouter keeps the upstream provider's words in `raw`, and Google its reasons in `details`.
  const said = joined([error.message ?? error.detail, fieldsOf(error.metadata).raw, error.details]);
  const words = log.scrub(said).slice(0, LONGEST_WORDS);
  const meant = isOk ? statusWithin(error, codes) : status;
  return {
    status: meant,
    headers: meant === 429 ? withWaitIn(words, headers) : headers,
    codes,
    param: typeof error.param === "string" ? error.param : "",
    words,
    generated: typeof error.failed_generation === "string" ? error.failed_generation : undefined,
  };
}

/** A gateway that has sent its 200 early can report a failure only in the body. What was generated is then unfinished. */
function errorWithin(body: Record<string, unknown>): unknown {
  const choice = fieldsOf(fieldsOf(body.choices)[0]);
  const stated = [body.error, choice.error].find((error) => Object.values(error ?? {}).some(Boolean));
  if (stated) return stated;
  if (body.object === "error" || body.error === true) return body;
  const failed = [choice.finish_reason, choice.native_finish_reason].find((end) => FAILED_FINISH.test(String(end)));
  return failed && { message: `The generation ended with "${failed}".` };
}

function statusWithin(error: Record<string, unknown>, codes: string[]): number {
  const stated = [error.code, error.status, error.status_code].map(Number).find((code) => code >= 400 && code < 600);
  return stated ?? STATUS_OF_CODE.find(([pattern]) => codes.some((code) => pattern.test(code)))?.[1] ?? 502;
}

function withWaitIn(words: string, headers: Record<string, string>): Record<string, string> {
  const waitMs = parseDuration(WAIT_IN_WORDS.exec(words)?.[1]?.replaceAll(" ", "") ?? "");
  return waitMs > 0 && !retryAfterMs(headers, 0) ? { ...headers, "retry-after-ms": `${waitMs}` } : headers;
}

function joined(parts: unknown[]): string {
  return parts.flatMap((part) => (part ? [typeof part === "string" ? part : JSON.stringify(part)] : [])).join(" ");
}

export function fieldsOf(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}
