import { backoffMs, retryAfterMs } from "../base/backoff.js";
import type { Clock } from "../base/clock.js";
import type { Config } from "../base/config/schema.js";
import { ExtractorError, messageOf, Stopped } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { sleep, Timeout, withTimeout } from "../base/waiting.js";
import type { Deadline } from "../cdf/client.js";
import { type Charge, chargeFor } from "./limits/charge.js";
import { ConcurrencyFinder, type TrialId } from "./limits/concurrency.js";
import { Pacer, type Turn } from "./limits/pacer.js";
import { AbortableQueue } from "./limits/queue.js";
import { LONGEST_RATE_WAIT_MS, spentQuota } from "./limits/quota.js";
import type { Spending } from "./limits/spending.js";
import { estimateInputTokens } from "./limits/usage.js";
import { type ChatReply, type ChatRequest, DoubtfulOutage, type Model, ModelError } from "./model.js";

export interface SenderParts {
  model: Model;
  config: Config;
  clock: Clock;
  log: Log;
  deadline: Deadline;
  spending: Spending;
  maxConcurrency: number;
  /** Aborts when nothing more may be sent. Only the deadline cuts what is in flight. */
  closing: AbortController;
}

export interface Attempt {
  /** Its place in the order of sending, from 1. */
  serial: number;
  outcome: ChatReply | ModelError;
  /** It was throttled for being one too many at once, which is no reason for the others to wait. */
  isSurplus: boolean;
}

/** A longer Retry-After speaks of the whole account, and holds back every request, unless this one was surplus. */
const LONGEST_PRIVATE_WAIT_MS = 2000;
/** No provider asks for a longer wait over requests at once. */
const LONGEST_SURPLUS_WAIT_MS = 30_000;
/** With one request at a time asking, a short back-off costs the provider little and ends a pause soon. */
const MOST_THROTTLED_DOUBLINGS = 3;
/** A reply's rate-limit headers may shorten a wait. */
const RECHECK_MS = 500;

/** Sends single attempts, within the limits on concurrency, rate and spending. */
export class Sender {
  /** The serial of the newest attempt that was answered. */
  newestAnswered = 0;
  private readonly finder: ConcurrencyFinder;
  private readonly pacer: Pacer;
  private readonly slots: AbortableQueue;
  private readonly turns: AbortableQueue;
  private sent = 0;
  private inFlight = 0;
  private wasThrottled = false;
  /** 429s in a row that came with nothing else in flight. */
  private soloThrottles = 0;

  constructor(private readonly parts: SenderParts) {
    this.finder = new ConcurrencyFinder(parts.maxConcurrency);
    this.pacer = new Pacer(parts.config.processing);
    this.slots = new AbortableQueue(this.finder.limit, parts.closing.signal);
    this.turns = new AbortableQueue(1, parts.closing.signal);
  }

  get waiting(): number {
    return this.slots.limit.pendingCount;
  }

  get metOnlyThrottling(): boolean {
    return this.wasThrottled && this.inFlight === 0 && this.parts.spending.usage.modelCalls === 0;
  }

  /** A throttled attempt returns when it may be repeated. Unless it is surplus, it keeps its slot until then. */
  async send(request: ChatRequest): Promise<Attempt> {
    const { clock, closing } = this.parts;
    const attempt = await this.slots.run(() => this.sendInSlot(request));
    if (attempt.isSurplus) await sleep(clock, waitMsAfter(attempt.outcome, 1, clock), closing.signal);
    return attempt;
  }

  async waitAfter(error: ModelError, failures: number): Promise<void> {
    const { clock, deadline, closing } = this.parts;
    const waitMs = waitMsAfter(error, failures, clock);
    closing.signal.throwIfAborted();
    if (clock.now() + waitMs < deadline.atMs) return sleep(clock, waitMs, closing.signal);
    // Otherwise each queued request would take the freed slot in turn, with no wait at all.
    this.pacer.pauseUntil(clock.now() + waitMs);
    throw pastTheBudget(waitMs);
  }

  private async sendInSlot(request: ChatRequest): Promise<Attempt> {
    const attempt = await this.sendWithinCaps(request);
    const { outcome } = attempt;
    if (!(outcome instanceof ModelError)) return attempt;
    this.parts.log.debug(`${outcome.message} ${outcome.detail ?? ""}`);
    if (outcome.kind === "fatal" && !(outcome instanceof DoubtfulOutage))
      this.parts.closing.abort(new ExtractorError(outcome.message, { code: "model_unavailable" }));
    if (outcome.kind === "throttled" && !attempt.isSurplus) {
      this.stopIfQuotaIsSpent(outcome.detail ?? "", retryAfterMs(outcome.headers, this.parts.clock.now()) ?? 0);
      await this.waitAfter(outcome, 1 + Math.min(this.soloThrottles, MOST_THROTTLED_DOUBLINGS));
    }
    return attempt;
  }

  private async sendWithinCaps(request: ChatRequest): Promise<Attempt> {
    const { closing, deadline, spending } = this.parts;
    const inputTokens = estimateInputTokens(request);
    const mostTokens = inputTokens + request.maxOutputTokens;
    const release = await spending.reserve(mostTokens, closing.signal);
    let charge: Charge | undefined;
    try {
      const turn = await this.turns.run(() => this.awaitTurn(mostTokens));
      closing.signal.throwIfAborted();
      const serial = ++this.sent;
      const { outcome, isSurplus } = await this.sendAndLearn(request, turn);
      charge = chargeFor(outcome, inputTokens, request.maxOutputTokens);
      if (outcome instanceof ModelError) {
        deadline.signal.throwIfAborted();
      } else {
        this.pacer.used(turn, (charge?.inputTokens ?? 0) + (charge?.outputTokens ?? 0));
        this.newestAnswered = Math.max(this.newestAnswered, serial);
      }
      return { serial, outcome, isSurplus };
    } finally {
      release(charge);
    }
  }

  private async awaitTurn(mostTokens: number): Promise<Turn> {
    const { clock, closing, deadline } = this.parts;
    for (;;) {
      const nowMs = clock.now();
      const waitMs = Math.ceil(this.pacer.readyAtMs(mostTokens, nowMs) - nowMs);
      if (waitMs <= 0) return this.pacer.take(mostTokens, nowMs);
      if (this.inFlight === 0)
        for (const { unit, atMs } of this.pacer.allowedAt(mostTokens, nowMs))
          this.stopIfQuotaIsSpent(unit, atMs - nowMs);
      if (this.inFlight === 0 && nowMs + waitMs >= deadline.atMs) throw pastTheBudget(waitMs);
      await sleep(clock, Math.min(waitMs, RECHECK_MS), closing.signal);
    }
  }

  private stopIfQuotaIsSpent(words: string, waitMs: number): void {
    const { clock, closing } = this.parts;
    if (waitMs <= LONGEST_RATE_WAIT_MS) return;
    closing.abort(spentQuota(words, waitMs, clock.now()));
    throw closing.signal.reason;
  }

  private async sendAndLearn(request: ChatRequest, turn: Turn): Promise<Omit<Attempt, "serial">> {
    const { model, config, clock, deadline } = this.parts;
    const limitMs = config.processing.modelTimeoutSeconds * 1000;
    this.inFlight += 1;
    const trial = this.finder.sent(this.inFlight);
    const { isGuessing } = this.finder;
    const outcome = await withTimeout(clock, limitMs, deadline.signal, (signal) => model.complete(request, signal))
      .then(checkedReply)
      .catch((error) => asModelError(deadline.signal.aborted ? new Timeout(limitMs) : error));
    this.inFlight -= 1;
    const isThrottled = outcome instanceof ModelError && outcome.kind === "throttled";
    if (outcome.headers) this.pacer.read(turn, outcome.headers, clock.now(), isThrottled);
    const isSurplus = isThrottled && this.noteThrottling(outcome, trial, isGuessing);
    if (outcome instanceof ModelError) {
      if (!isThrottled) this.finder.failed(trial);
    } else {
      this.finder.succeeded(trial);
      this.soloThrottles = 0;
    }
    this.slots.resize(this.finder.limit);
    return { outcome, isSurplus };
  }

  /** Returns whether the request was surplus. */
  private noteThrottling({ headers }: ModelError, trial: TrialId, wasGuess: boolean): boolean {
    const nowMs = this.parts.clock.now();
    const askedMs = retryAfterMs(headers, nowMs) ?? 0;
    const isSurplus = wasGuess && this.inFlight > 0 && askedMs <= LONGEST_SURPLUS_WAIT_MS;
    const isLong = askedMs > LONGEST_PRIVATE_WAIT_MS;
    this.finder.throttled(trial, this.inFlight, isLong && isSurplus);
    if (isLong && !isSurplus) this.pacer.pauseUntil(nowMs + askedMs);
    if (this.inFlight === 0) this.soloThrottles += 1;
    this.wasThrottled = true;
    return isSurplus;
  }
}

function waitMsAfter({ headers = {} }: Attempt["outcome"], failures: number, clock: Clock): number {
  return Math.max(retryAfterMs(headers, clock.now()) ?? 0, backoffMs(failures, clock));
}

function pastTheBudget(waitMs: number): Stopped {
  const seconds = Math.ceil(waitMs / 1000);
  return new Stopped(
    "time_budget",
    `The next model request must wait ${seconds} s for the provider or a rate limit, which is past the time budget`,
  );
}

function asModelError(error: unknown): ModelError {
  if (error instanceof ModelError) return error;
  if (error instanceof Timeout) {
    return new ModelError(
      "timeout",
      `The model gave no reply within ${error.limitMs / 1000} s. If it is slow, raise processing.modelTimeoutSeconds.`,
    );
  }
  if (error instanceof ExtractorError) return new ModelError(error.retryable ? "transient" : "fatal", error.message);
  return new ModelError("rejected", "The model failed in an unexpected way.", { detail: messageOf(error) });
}

/** A program's own model may resolve with anything, such as the bare text. */
function checkedReply(reply: ChatReply): ChatReply {
  if (typeof reply === "object" && reply !== null) return reply;
  throw new ModelError("fatal", 'The model\'s function complete gave no reply. Resolve with { text, finish: "stop" }.');
}
