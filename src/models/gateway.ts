import { setMaxListeners } from "node:events";
import type { Clock } from "../base/clock.js";
import { ExtractorError, messageOf, Stopped } from "../base/errors.js";
import type { Log } from "../base/log.js";
import { unlessAborted } from "../base/waiting.js";
import type { Deadline } from "../cdf/client.js";
import { Pricing } from "./limits/prices.js";
import { AbortableQueue } from "./limits/queue.js";
import { Spending, type Spent } from "./limits/spending.js";
import type { ChatReply, ChatRequest, Usage } from "./model.js";
import { DoubtfulOutage, DoubtfulQuota, ModelError } from "./model.js";
import type { SenderParts } from "./sender.js";
import { type Attempt, Sender } from "./sender.js";

export interface GatewayHost {
  clock: Clock;
  log: Log;
  deadline: Deadline;
  spentThisMonth: Spent;
}

type GatewayParts = GatewayHost & Pick<SenderParts, "model" | "config">;

const MAX_ATTEMPTS = 3;
/** Output tokens added for a model that reasons before it answers, tried in turn. */
const REASONING_HEADROOM = [4096, 16_384];
/** Once the model answers, more requests are admitted than can be sent, to use the slots of those that wait to be repeated. */
const PLACES_PER_SLOT = 1.25;
const LONGEST_QUOTE = 300;
/** Seen only after the probe, or another request, was answered. */
const ONLY_THIS_TEXT = "The model answers other requests, so a filter or a gateway may be refusing this text.";
const PROBE: ChatRequest = {
  messages: [
    { role: "system", content: 'Answer with this JSON and nothing else: {"records":[{"id":"r1","values":{}}]}' },
    { role: "user", content: 'Records:\n[{"id":"r1","text":"Connection test."}]' },
  ],
  recordCount: 1,
  maxOutputTokens: 32,
};

/** Every request to the model passes through here: one retry policy, and outages are distinguished from errors of a single request. */
export class ModelGateway {
  readonly maxConcurrency: number;
  private readonly closing = new AbortController();
  private readonly spending: Spending;
  private readonly sender: Sender;
  /** A request keeps its place here through retries and the probe, so an outage meets few requests. */
  private readonly admitted: AbortableQueue;
  private preparation?: Promise<void>;
  private runningProbe?: Promise<void>;
  private headroomTokens = 0;

  constructor(private readonly parts: GatewayParts) {
    const { model, config, deadline } = parts;
    const { closing } = this;
    setMaxListeners(0, closing.signal);
    this.maxConcurrency = Math.min(config.processing.concurrency, model.maxConcurrency ?? Number.POSITIVE_INFINITY);
    this.spending = new Spending(
      config.spending,
      parts.spentThisMonth,
      new Pricing(config.spending, model.name, parts.log),
    );
    this.sender = new Sender({ ...parts, spending: this.spending, maxConcurrency: this.maxConcurrency, closing });
    this.admitted = new AbortableQueue(this.maxConcurrency, closing.signal);
    if (deadline.signal.aborted) this.close(deadline.signal.reason);
    else
      deadline.signal.addEventListener("abort", () => this.close(deadline.signal.reason), { signal: closing.signal });
  }

  get usage(): Usage {
    return this.spending.usage;
  }

  /** Why requests are refused, once they are. */
  get stopCause(): unknown {
    return this.closing.signal.reason;
  }

  /** Requests queued for a slot. */
  get waiting(): number {
    return this.admitted.limit.pendingCount + this.sender.waiting;
  }

  /** Rejects with a `ModelError` for this request's own fault, an `ExtractorError` for an outage, or a `Stopped`. */
  async complete(request: ChatRequest): Promise<ChatReply> {
    const reply = await this.admit(async () => {
      const { outcome, serial } = await this.sendWithHeadroom(request);
      if (!(outcome instanceof ModelError)) {
        this.admitted.resize(Math.floor(this.maxConcurrency * PLACES_PER_SLOT));
        return outcome;
      }
      const mayBeOutage = outcome.kind !== "too_long" && outcome.kind !== "content_filter";
      // An answer to an older request proves nothing: it may have been on its way when the outage began.
      if (mayBeOutage && this.sender.newestAnswered < serial) await this.shareProbe();
      throw outcome;
    });
    // The request that takes this one's place leaves first, so that the model does not wait while replies are read.
    await new Promise<void>((resolve) => this.parts.clock.after(0, resolve));
    return reply;
  }

  /** Resolves if the model answers a trivial request. */
  probe(): Promise<void> {
    return this.admit(() => this.shareProbe());
  }

  /** Queued, sleeping and future requests reject with `reason`. Those in flight finish, since they are paid for. */
  close(reason: Error): void {
    this.closing.abort(reason);
  }

  private async admit<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await this.admitted.run(async () => {
        this.spending.throwIfSpent();
        this.preparation ??= this.prepare();
        await this.preparation;
        return work();
      });
    } catch (error) {
      if (error instanceof Stopped) this.close(error);
      if (this.sender.metOnlyThrottling) {
        this.parts.log.warn(
          "The model's provider throttled every request of this run. Check its rate limits and quota.",
        );
      }
      throw error;
    }
  }

  private async prepare(): Promise<void> {
    const { model } = this.parts;
    const { signal } = this.closing;
    try {
      if (model.prepare) await unlessAborted(model.prepare(signal), signal);
    } catch (error) {
      const retryable = error instanceof ModelError && isPassing(error);
      const message = `Could not start the model ${model.name}: ${messageOf(error)}`;
      this.giveUp(
        error instanceof ExtractorError ? error : new ExtractorError(message, { code: "model_unavailable", retryable }),
      );
    }
  }

  private async sendWithHeadroom(request: ChatRequest): Promise<Attempt> {
    const sendWith = (headroom: number): Promise<Attempt> =>
      this.sendWithRetries({ ...request, maxOutputTokens: request.maxOutputTokens + headroom });
    const first = this.headroomTokens;
    let attempt = await sendWith(first);
    for (const headroom of REASONING_HEADROOM.filter((tokens) => tokens > first)) {
      if (attempt.outcome instanceof ModelError || !attempt.outcome.cutWhileReasoning) break;
      const next = await sendWith(headroom);
      // A model that allows no higher limit leaves the cut-off reply as the better account of what happened.
      if (next.outcome instanceof ModelError) return isPassing(next.outcome) ? next : attempt;
      this.headroomTokens = Math.max(this.headroomTokens, headroom);
      attempt = next;
    }
    return attempt;
  }

  private async sendWithRetries(request: ChatRequest): Promise<Attempt> {
    let failures = 0;
    let quotaRefusals: number[] = [];
    for (;;) {
      const attempt = await this.sender.send(request);
      const { outcome, serial } = attempt;
      if (!(outcome instanceof ModelError)) return attempt;
      if (outcome instanceof DoubtfulOutage && request !== PROBE) {
        return { ...attempt, outcome: new ModelError("rejected", `${ONLY_THIS_TEXT} ${outcome.message}`, outcome) };
      }
      if (outcome instanceof DoubtfulQuota) {
        quotaRefusals = [...quotaRefusals, serial].filter((refused) => refused > this.sender.newestAnswered);
      }
      if (outcome.kind === "fatal" || quotaRefusals.length >= MAX_ATTEMPTS)
        this.giveUp(new ExtractorError(outcome.message, { code: "model_unavailable" }));
      if (outcome.kind === "throttled") continue;
      if (outcome.kind !== "transient" || ++failures >= MAX_ATTEMPTS) return attempt;
      await this.sender.waitAfter(outcome, failures);
    }
  }

  private shareProbe(): Promise<void> {
    this.runningProbe ??= this.runProbe().finally(() => {
      this.runningProbe = undefined;
    });
    return this.runningProbe;
  }

  private async runProbe(): Promise<void> {
    const { outcome } = await this.sendWithRetries(PROBE);
    if (!(outcome instanceof ModelError)) return;
    const { log, model } = this.parts;
    // The probe holds no record, so the provider's words can be shown.
    const words = outcome.detail ? ` It said: "${log.scrub(outcome.detail).slice(0, LONGEST_QUOTE)}"` : "";
    const message = `The model ${model.name} fails even a trivial request. ${outcome.message}${words}`;
    this.giveUp(new ExtractorError(message, { code: "model_unavailable", retryable: isPassing(outcome) }));
  }

  /** The first reason for closing is the one that every request gets. */
  private giveUp(outage: ExtractorError): never {
    this.close(outage);
    throw this.closing.signal.reason;
  }
}

function isPassing({ kind }: ModelError): boolean {
  return kind === "transient" || kind === "timeout" || kind === "throttled";
}
