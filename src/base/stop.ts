import { Stopped } from "./errors.js";

/** The one way to end work early. Requests that the model already has are paid for, so their answers still count. */
export class Stop {
  /** Why the work is ending. An error outranks a `Stopped`; otherwise the first cause stands. */
  cause?: unknown;
  private readonly controller = new AbortController();
  /** Its reason is always a `Stopped`, so that records cut short by an error do not count as failed. */
  readonly signal: AbortSignal = this.controller.signal;

  get isRequested(): boolean {
    return this.signal.aborted;
  }

  readonly request = (cause: unknown): undefined => {
    const isOrderly = cause instanceof Stopped;
    if (!this.isRequested || (this.cause instanceof Stopped && !isOrderly)) this.cause = cause;
    this.controller.abort(isOrderly ? cause : new Stopped("busy", "the run is failing"));
  };
}
