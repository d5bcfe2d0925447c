import { ExtractorError, Stopped } from "../../base/errors.js";
import type { InFlight } from "../../base/in-flight.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import type { RunContext } from "../select/context.js";
import type { AnsweredRecord } from "../select/record.js";
import { Commit } from "./commit.js";
import type { NodeWrite } from "./write-values.js";

/** How long finished answers wait for a batch to fill. It is also how much a crash can cost. */
const LINGER_MS = 1000;
/** A commit takes four requests, so only this many answers start one within `LINGER_MS` of the last. */
const EARLY_COMMIT_SIZE = 100;

interface Waiter {
  work: AnsweredRecord;
  resolve: (write: Promise<NodeWrite>) => void;
  reject: (error: unknown) => void;
}

/** Starts a commit for all the answers that are ready together. */
export class CommitQueue {
  private readonly ready: Waiter[] = [];
  private isStarting = false;
  private storingCount = 0;
  private lastStartMs = Number.NEGATIVE_INFINITY;
  private hasLingered = false;
  private cancelTimer?: () => void;

  private readonly steps: Commit;

  constructor(
    private readonly context: RunContext,
    private readonly inFlight: InFlight,
  ) {
    this.steps = new Commit(context);
    inFlight.on("finish", () => this.startIfDue());
    context.deadline.signal.addEventListener("abort", () => this.startIfDue());
  }

  commit(work: AnsweredRecord): Promise<NodeWrite> {
    return new Promise<NodeWrite>((resolve, reject) => {
      this.ready.push({ work, resolve, reject });
      this.cancelTimer ??= this.context.clock.after(LINGER_MS, () => {
        this.hasLingered = true;
        this.startIfDue();
      });
      this.startIfDue();
    }).catch(explainCutCommit);
  }

  private startIfDue(): void {
    const count = this.ready.length;
    if (this.isStarting || count === 0) return;
    const isSoon = this.context.clock.now() - this.lastStartMs < LINGER_MS;
    const wanted = isSoon ? EARLY_COMMIT_SIZE : this.context.config.processing.batchSize;
    // A full batch lets the store under way finish, and grows meanwhile; but no answer waits long for a slow one.
    const isFull = count >= wanted && this.storingCount === 0;
    const expectsMore = this.inFlight.size > count && !this.context.deadline.signal.aborted;
    if (!isFull && !this.hasLingered && expectsMore) return;
    this.isStarting = true;
    // The rest of a pack's answers arrive within this turn of the event loop.
    this.context.clock.after(0, () => void this.commitReady());
  }

  private async commitReady(): Promise<void> {
    const waiters = this.ready.splice(0, MAX_NODES_A_REQUEST);
    this.isStarting = false;
    this.storingCount++;
    this.lastStartMs = this.context.clock.now();
    if (this.ready.length === 0) {
      this.cancelTimer?.();
      this.cancelTimer = undefined;
      this.hasLingered = false;
    }
    try {
      const writes = await this.steps.run(waiters.map(({ work }) => work));
      for (const [index, write] of writes.entries()) waiters[index]?.resolve(write);
    } catch (error) {
      for (const { reject } of waiters) reject(error);
    }
    this.storingCount--;
    this.startIfDue();
  }
}

/** Running out of time to ask is routine. Running out of time to commit means that CDF is not keeping up. */
function explainCutCommit(error: unknown): never {
  if (!(error instanceof Stopped)) throw error;
  const advice =
    "Stored answers are written by the next run. If this recurs, check CDF's load or raise maxRuntimeSeconds.";
  throw new ExtractorError(`CDF did not finish a commit in time: ${error.message}. ${advice}`, {
    code: "cdf_error",
    retryable: true,
  });
}
