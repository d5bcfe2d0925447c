import { parsePayload } from "../../../base/config/load.js";
import { messageOf } from "../../../base/errors.js";
import type { Call } from "../../../run/call.js";
import { type Invocation, operate } from "../../../run/operation.js";
import { loadConfig, loadPipeline } from "../../../run/pipeline.js";
import type { Progress, Result, TrainingProgress } from "../../../run/types.js";
import { lastTrainedOnView } from "../../learning/open.js";
import { contextOf } from "../../run/context.js";
import { viewStore } from "../../run/store.js";
import { backlogOf } from "../../select/backlog.js";
import { withoutRequests } from "./invocation.js";

const STAGES = {
  reading: "Reading the records that people have coded.",
  fitting: "Learning from them.",
  measuring: "Measuring the model on some of them.",
};

/** Whoever waits for a series of calls. */
export interface DrainWatcher {
  progress(label: string, done: number, total: number): void;
  note(message: string): void;
}

/** How far a series of calls has come, and whether it is getting anywhere. */
export class Headway {
  private done = 0;
  private total: number;
  private cursor: string | null = null;
  private idleCalls = 0;
  private stage?: TrainingProgress["stage"];

  private constructor(
    private readonly invocation: Invocation,
    private readonly watcher: DrainWatcher,
    /** The backlog when it was last counted. */
    private backlog: number | undefined,
  ) {
    this.total = backlog ?? 0;
  }

  static async from(first: Invocation, watcher: DrainWatcher): Promise<Headway> {
    const headway = new Headway(withoutRequests(first), watcher, await countRecords(first));
    if (headway.total > 0) watcher.progress("Extracting", 0, headway.total);
    return headway;
  }

  readonly show = ({ processed, found, skipped, teaching }: Progress): void => {
    const total = Math.max(this.total, this.done + (this.backlog === undefined ? found - skipped : processed));
    if (teaching) this.showTraining(teaching.stage);
    else if (total > 0) this.watcher.progress("Extracting", this.done + processed, total);
  };

  private showTraining(stage: TrainingProgress["stage"]): void {
    if (stage !== this.stage) this.watcher.note(STAGES[stage]);
    this.stage = stage;
  }

  /** How many calls in a row, up to this one, have brought the end no nearer. */
  async idleCallsAfter({ processed, cursor, isTeaching }: Result): Promise<number> {
    const hasMoved = processed > 0 || isTeaching || cursor !== this.cursor;
    this.cursor = cursor;
    this.done += processed;
    const isIdle = !hasMoved || (this.done > this.total && !(await this.hasBacklogShrunk()));
    this.idleCalls = isIdle ? this.idleCalls + 1 : 0;
    return this.idleCalls;
  }

  /** More was processed than there was. Either records keep coming, or the same ones are paid for in every call. */
  private async hasBacklogShrunk(): Promise<boolean> {
    const [before, now] = [this.backlog, await countRecords(this.invocation)];
    if (before === undefined || now === undefined) return true;
    this.backlog = now;
    if (now < before) this.total = this.done + now;
    return now < before;
  }
}

/** Whatever keeps the count from working, the call itself reports. */
async function countRecords({ payload, options }: Invocation): Promise<number | undefined> {
  const { dryRun, selfTest, logLevel } = parsePayload(payload).payload;
  if (dryRun || selfTest) return undefined;
  try {
    const unhurried = { ...payload, maxRuntimeSeconds: undefined };
    return await operate(unhurried, { ...options, log: () => {} }, countBacklog);
  } catch (error) {
    if (logLevel === "DEBUG") options.log?.(logLevel, `Could not count the backlog: ${messageOf(error)}`);
    return undefined;
  }
}

/** How many records the next calls have to work on. */
async function countBacklog(call: Call): Promise<number> {
  const pipeline = await loadPipeline(call, await loadConfig(call), { checksModel: false });
  const store = await viewStore(call, pipeline);
  const trained = await lastTrainedOnView(call, pipeline, store);
  let records = 0;
  for await (const _ of backlogOf(contextOf(call, pipeline, store, trained?.policy))) records++;
  return records;
}
