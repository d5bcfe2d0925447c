import type { Clock } from "./clock.js";

/** One request ran into its own time limit. Being cut by the run's budget is a `Stopped`. */
export class Timeout extends Error {
  constructor(readonly limitMs: number) {
    super(`no reply within ${Math.round(limitMs / 1000)} s`);
  }
}

/** Settles as `work` does, or rejects with the signal's reason as soon as it aborts. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    else signal.addEventListener("abort", abort, { once: true });
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

export async function sleep(clock: Clock, delayMs: number, signal: AbortSignal): Promise<void> {
  let cancel = (): void => {};
  const elapsed = new Promise<void>((resolve) => {
    cancel = clock.after(delayMs, resolve);
  });
  await unlessAborted(elapsed, signal).finally(cancel);
}

/** Abandons `work` after `limitMs` or when `signal` aborts, even if it ignores the signal that it is given. */
export async function withTimeout<T>(
  clock: Clock,
  limitMs: number,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  signal.throwIfAborted();
  const controller = new AbortController();
  const forward = (): void => controller.abort(signal.reason);
  signal.addEventListener("abort", forward, { once: true });
  const cancel = clock.after(limitMs, () => controller.abort(new Timeout(limitMs)));
  try {
    return await unlessAborted(work(controller.signal), controller.signal);
  } finally {
    cancel();
    signal.removeEventListener("abort", forward);
  }
}
