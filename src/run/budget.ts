import { setMaxListeners } from "node:events";
import type { Clock } from "../base/clock.js";
import { Stopped } from "../base/errors.js";
import type { Deadline } from "../cdf/client.js";

const COMMIT_RESERVE_MS = 30_000;
/** A host that sends SIGTERM usually kills after 30 s. */
const INTERRUPT_GRACE_MS = 25_000;

class Phase implements Deadline {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  atMs = Number.POSITIVE_INFINITY;
  private reason?: Stopped;
  private cancelTimer = (): void => {};

  constructor(private readonly clock: Clock) {
    setMaxListeners(0, this.signal);
  }

  /** Looks at the clock too, as no timer fires during a stretch of computing. */
  throwIfOver(): void {
    if (this.clock.now() >= this.atMs) this.controller.abort(this.reason);
    this.signal.throwIfAborted();
  }

  endBy(atMs: number, reason: Stopped): void {
    if (atMs >= this.atMs) return;
    this.reason = reason;
    this.atMs = atMs;
    this.cancelTimer();
    const leftMs = atMs - this.clock.now();
    if (leftMs <= 0) this.controller.abort(reason);
    else this.cancelTimer = this.clock.after(leftMs, () => this.controller.abort(reason));
  }
}

/** A run's time, in phases that end one after another, so that each leaves room for the next. */
export class Budget {
  /** The daily clean-up, which leaves at least half of the time for asking. */
  readonly cleaning: Phase;
  /** Reading and asking the model. */
  readonly asking: Phase;
  /** Storing and writing the answers in hand. */
  readonly committing: Phase;
  /** The last checkpoint, the history and the pipeline run. */
  readonly closing: Phase;
  readonly endMs: number;

  constructor(
    private readonly clock: Clock,
    readonly startMs: number,
    totalMs: number,
    private readonly interrupt?: AbortSignal,
  ) {
    this.cleaning = new Phase(clock);
    this.asking = new Phase(clock);
    this.committing = new Phase(clock);
    this.closing = new Phase(clock);
    this.endMs = startMs + totalMs;
    this.endBy(this.endMs, Math.min(COMMIT_RESERVE_MS, totalMs / 5), "the time budget is spent");
    if (interrupt?.aborted) this.onInterrupt();
    interrupt?.addEventListener("abort", this.onInterrupt);
  }

  get wasInterrupted(): boolean {
    return this.interrupt?.aborted === true;
  }

  /** Ends whatever is still under way, and leaves no timer behind. */
  dispose(): void {
    this.interrupt?.removeEventListener("abort", this.onInterrupt);
    this.endBy(this.clock.now(), 0, "the run has ended");
  }

  private readonly onInterrupt = (): void => {
    this.endBy(this.clock.now() + INTERRUPT_GRACE_MS, INTERRUPT_GRACE_MS, "the run was interrupted");
  };

  private endBy(endMs: number, reserveMs: number, why: string): void {
    const reason = new Stopped("time_budget", why);
    this.cleaning.endBy((this.clock.now() + endMs - reserveMs) / 2, reason);
    this.asking.endBy(endMs - reserveMs, reason);
    this.committing.endBy(endMs - reserveMs * 0.3, reason);
    this.closing.endBy(endMs - reserveMs * 0.1, reason);
  }
}
