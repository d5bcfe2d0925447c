import { setMaxListeners } from "node:events";
import type { Clock } from "../base/clock.js";
import { Stopped } from "../base/errors.js";
import type { Deadline } from "../cdf/client.js";
import type { Pipeline } from "../run/pipeline.js";

const LEAST_MINUTES = 30;
/** A request is tried three times, and then the model is probed as often. */
const TIMEOUTS_IN_A_ROW = 6;

/** The deadline of work that may take days: it ends on Ctrl-C, or when a hosted model has long answered nothing. */
export class IdleTimeout implements Deadline {
  private readonly controller = new AbortController();
  readonly signal: AbortSignal = this.controller.signal;
  atMs = Number.POSITIVE_INFINITY;
  private readonly minutes: number;
  private cancelTimer = (): void => {};

  constructor(
    { config: { processing }, model }: Pipeline,
    private readonly clock: Clock,
    private readonly modelCalls: () => number,
    private readonly interrupt?: AbortSignal,
  ) {
    this.minutes = Math.max(LEAST_MINUTES, Math.ceil((TIMEOUTS_IN_A_ROW * processing.modelTimeoutSeconds) / 60));
    setMaxListeners(0, this.signal);
    // A local model is never throttled, and its download may take any time.
    if (!model.prepare) this.watch(0, 0);
    if (interrupt?.aborted) this.onInterrupt();
    interrupt?.addEventListener("abort", this.onInterrupt);
  }

  dispose(): void {
    this.cancelTimer();
    this.interrupt?.removeEventListener("abort", this.onInterrupt);
  }

  private watch(calls: number, idleMinutes: number): void {
    this.atMs = this.clock.now() + (this.minutes - idleMinutes) * 60_000;
    const next = (): void => this.watch(this.modelCalls(), this.modelCalls() === calls ? idleMinutes + 1 : 0);
    if (idleMinutes < this.minutes) this.cancelTimer = this.clock.after(60_000, next);
    else this.end(`the model has answered nothing for ${this.minutes} minutes`);
  }

  private readonly onInterrupt = (): void => this.end("the run was interrupted");

  private end(why: string): void {
    this.controller.abort(new Stopped("time_budget", why));
  }
}
