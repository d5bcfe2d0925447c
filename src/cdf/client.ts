import pLimit, { type LimitFunction } from "p-limit";
import { backoffMs, retryAfterMs } from "../base/backoff.js";
import type { Clock } from "../base/clock.js";
import { isPlainObject, jsonIn } from "../base/data.js";
import { ExtractorError, messageOf, Stopped } from "../base/errors.js";
import type { HttpResponse, Transport } from "../base/http.js";
import type { Log } from "../base/log.js";
import { sleep, withTimeout } from "../base/waiting.js";
import type { Access } from "./credentials.js";
import { CdfError } from "./errors.js";
import { noticesIn } from "./notices.js";
import { createSdkClient, type SdkClient, type SdkRequest } from "./sdk.js";
import { AccessTokens } from "./tokens.js";

export interface CdfRequest extends SdkRequest {
  /** What the request is for, to follow "Could not". */
  purpose: string;
  /** The capability that a 401 or 403 asks for. */
  needs: string;
  lane?: keyof typeof LANES;
  /** The body holds record text or values, which an error from CDF may repeat. */
  holdsRecordData?: boolean;
  /** Sending it twice would do it twice, so only a 429 is retried. */
  isUnrepeatable?: boolean;
  /** The caller deals with a 408, as by asking for a smaller page. */
  shrinksOnTimeout?: boolean;
  /** Called before a request is sent again after an attempt that may have taken effect. */
  onUnknownOutcome?: () => void;
}

/** When work must end. The signal aborts then, or earlier. */
export interface Deadline {
  atMs: number;
  signal: AbortSignal;
}

/** Requests at once. A whole CDF project gets 4 writes, 8 queries and 64 RAW requests, and others need room. */
const LANES = { write: 2, query: 4, raw: 24, documents: 4 };
const REQUEST_TIMEOUT_MS = 45_000;
const SHORTEST_TIMEOUT_MS = 5_000;
const MAX_ATTEMPTS = 5;
const MAX_THROTTLED_ATTEMPTS = 12;

export const SPACES_REMEDY =
  " First, list only the spaces that are needed in processing.spaces, and for a relation or a lookup in its own spaces.";

interface Connection {
  sdk: SdkClient;
  tokens: AccessTokens;
  lanes: Record<keyof typeof LANES, LimitFunction>;
  clock: Clock;
  log: Log;
  serverLeadMs?: number;
}

/** Every request to CDF passes through here: one retry policy, one deadline. */
export class Cdf {
  private constructor(
    private readonly connection: Connection,
    private readonly deadline: Deadline,
  ) {}

  static connect(access: Access, host: { transport: Transport; clock: Clock; log: Log }, deadline: Deadline): Cdf {
    const { transport, clock, log } = host;
    const sdk = createSdkClient(access.baseUrl, access.project, transport);
    const lanes = {
      write: pLimit(LANES.write),
      query: pLimit(LANES.query),
      raw: pLimit(LANES.raw),
      documents: pLimit(LANES.documents),
    };
    return new Cdf({ sdk, tokens: new AccessTokens(access.tokenSource, clock, log), lanes, clock, log }, deadline);
  }

  /** The same connection under another deadline. */
  until(deadline: Deadline): Cdf {
    return new Cdf(this.connection, deadline);
  }

  get project(): string {
    return this.connection.sdk.project;
  }

  /** The time by CDF's clock. It errs early, as the Date header drops milliseconds and takes a while to arrive. */
  serverNow(): number {
    return this.connection.clock.now() + (this.connection.serverLeadMs ?? 0);
  }

  /** Sends with retries. Rejects with a `CdfError`, or with the deadline's reason. */
  async call<T>(request: CdfRequest): Promise<T> {
    const { clock, log, lanes } = this.connection;
    const { signal, atMs } = this.deadline;
    const send = (): Promise<T> => {
      // A stalled request must leave time for another try.
      const limitMs = Math.min(REQUEST_TIMEOUT_MS, Math.max((atMs - clock.now()) / 3, SHORTEST_TIMEOUT_MS));
      return withTimeout(clock, limitMs, signal, async (limit) => (await this.attempt<T>(request, limit)).body);
    };
    for (let attempt = 1, failures = 0; ; attempt++) {
      try {
        return await (request.lane ? lanes[request.lane](send) : send());
      } catch (thrown) {
        signal.throwIfAborted();
        const error = thrown instanceof ExtractorError ? thrown : unanswered(request, thrown);
        if (!(error instanceof CdfError) || !mayRepeat(request, error)) throw error;
        const isThrottled = error.status === 429;
        if (isThrottled ? attempt >= MAX_THROTTLED_ATTEMPTS : ++failures >= MAX_ATTEMPTS) throw error;
        const waitMs = Math.max(retryAfterMs(error.headers, this.serverNow()) ?? 0, backoffMs(attempt, clock));
        if (clock.now() + waitMs >= atMs) {
          throw isThrottled
            ? new Stopped("time_budget", "CDF asked for a wait that ends after the time budget")
            : error;
        }
        if (!isThrottled) request.onUnknownOutcome?.();
        log.debug(`${error.message} Trying again in ${waitMs} ms.`);
        await sleep(clock, waitMs, signal);
      }
    }
  }

  /** Every item of a list that CDF gives in pages. */
  async list<T>(request: Omit<CdfRequest, "method" | "query">): Promise<T[]> {
    const items: T[] = [];
    let cursor: string | undefined;
    do {
      const query = { limit: 1000, cursor };
      const page = await this.call<{ items: T[]; nextCursor?: string }>({ ...request, method: "GET", query });
      items.push(...page.items);
      cursor = page.nextCursor;
    } while (cursor);
    return items;
  }

  /** Sends once, or twice if a token had run out. For callers with a retry policy of their own. */
  async attempt<T>(request: CdfRequest, signal: AbortSignal): Promise<Omit<HttpResponse, "body"> & { body: T }> {
    let response = await this.exchange(request, signal);
    if (response.status === 401) response = await this.exchange(request, signal);
    const body = parseBody(response.body);
    if (response.status < 200 || response.status >= 300) throw refusal(request, response, body);
    if (request.isPlainText) return { ...response, body: response.body as T };
    if (body === undefined) throw unanswered(request, new Error("the reply was not JSON"));
    return { ...response, body: body as T };
  }

  private async exchange(request: CdfRequest, signal: AbortSignal): Promise<HttpResponse> {
    const { sdk, tokens, clock } = this.connection;
    try {
      const token = await tokens.current(signal);
      const response = await sdk.exchange(request, token, signal);
      if (response.status === 401) tokens.refused(token);
      const leadMs = Date.parse(response.headers.date ?? "") - clock.now();
      if (!Number.isNaN(leadMs))
        this.connection.serverLeadMs = Math.max(leadMs, this.connection.serverLeadMs ?? leadMs);
      return response;
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof ExtractorError ? error : unanswered(request, error);
    }
  }
}

function mayRepeat(request: CdfRequest, error: CdfError): boolean {
  if (request.isUnrepeatable) return error.status === 429;
  return error.retryable && !(error.status === 408 && request.shrinksOnTimeout);
}

function parseBody(text: string): object | undefined {
  const body = jsonIn(text);
  return typeof body === "object" && body !== null ? body : undefined;
}

function unanswered(request: CdfRequest, error: unknown): CdfError {
  const detail = messageOf(error instanceof Error && error.cause ? error.cause : error);
  const message = `Could not ${request.purpose}: ${detail}. If it lasts, check CDF_URL and the network.`;
  return new CdfError(message, { status: 0, detail, headers: {}, retryable: true });
}

function refusal(request: CdfRequest, { status, headers }: HttpResponse, body: object | undefined): CdfError {
  const { error } = (body ?? {}) as { error?: { message?: unknown; isAutoRetryable?: boolean; notices?: unknown } };
  const detail = typeof error?.message === "string" ? error.message : "";
  const retryable =
    [408, 429].includes(status) ||
    status >= 500 ||
    error?.isAutoRetryable === true ||
    headers["cdf-is-auto-retryable"] === "true";
  const words = detail && !request.holdsRecordData ? ` "${detail.slice(0, 300)}"` : "";
  const requestId = headers["x-request-id"] ? ` (request ${headers["x-request-id"]})` : "";
  const notices = request.holdsRecordData ? [] : noticesIn(error).map((notice) => ` CDF's notice: "${notice}".`);
  const advice = remedy(request, status) + notices.join("");
  const message = `Could not ${request.purpose}: CDF answered ${status}${words}${requestId}.${advice}`;
  return new CdfError(message, { status, detail, headers, retryable, isFromCdf: isPlainObject(error) });
}

function remedy(request: CdfRequest, status: number): string {
  if (status === 401) return ` Check the credentials and CDF_PROJECT; the identity needs ${request.needs}.`;
  if (status === 403) return ` Grant ${request.needs}.`;
  if (status === 408 && request.lane === "query") return SPACES_REMEDY;
  return status === 429 || status >= 500 ? " The next run resumes from here." : "";
}
