import pLimit, { type LimitFunction } from "p-limit";

/** A limit on concurrency whose queued work rejects with the signal's reason, at the cost of one listener in all. */
export class AbortableQueue {
  readonly limit: LimitFunction;

  constructor(
    concurrency: number,
    private readonly signal: AbortSignal,
  ) {
    this.limit = pLimit({ concurrency, rejectOnClear: true });
    signal.addEventListener("abort", () => this.limit.clearQueue(), { once: true });
  }

  resize(concurrency: number): void {
    if (this.limit.concurrency !== concurrency) this.limit.concurrency = concurrency;
  }

  async run<T>(work: () => Promise<T>): Promise<T> {
    this.signal.throwIfAborted();
    let hasStarted = false;
    try {
      return await this.limit(() => {
        this.signal.throwIfAborted();
        hasStarted = true;
        return work();
      });
    } catch (error) {
      throw hasStarted ? error : this.signal.reason;
    }
  }
}
