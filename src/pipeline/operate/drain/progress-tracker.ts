import { parsePayload } from "../../../base/config/load.js";
import { messageOf } from "../../../base/errors.js";
import { progressLabel } from "../../../learn/index.js";
import type { Call } from "../../../run/call.js";
import { type Invocation, operate } from "../../../run/operation.js";
import { loadConfig, loadPipeline } from "../../../run/pipeline.js";
import type { Progress, Result, TrainingProgress } from "../../../run/types.js";
import { lastTrainedOnView } from "../../learning/open.js";
import { contextOf } from "../../run/context.js";
import { viewStore } from "../../run/store.js";
import { backlogOf } from "../../select/backlog.js";
import { withoutOneOffs } from "./invoke.js";

const STAGES = {
  reading: "Reading the records that people have coded.",
  fitting: "Learning from them.",
  measuring: "Measuring the model on some of them.",
};

export interface ProgressListener {
  progress(label: string, done: number, total: number): void;
  note(message: string): void;
}

/** Shows the progress of a series of runs, and counts those that make none. */
export class ProgressTracker {
  private done = 0;
  private total: number;
  private cursor: string | null = null;
  private idleRuns = 0;
  private stage?: TrainingProgress["stage"];

  private constructor(
    private readonly invocation: Invocation,
    private readonly listener: ProgressListener,
    /** The backlog when it was last counted. */
    private backlog: number | undefined,
  ) {
    this.total = backlog ?? 0;
  }

  static async from(first: Invocation, listener: ProgressListener): Promise<ProgressTracker> {
    const tracker = new ProgressTracker(withoutOneOffs(first), listener, await countRecords(first));
    if (tracker.total > 0) listener.progress("Extracting", 0, tracker.total);
    return tracker;
  }

  readonly show = ({ processed, found, skipped, teaching }: Progress): void => {
    const total = Math.max(this.total, this.done + (this.backlog === undefined ? found - skipped : processed));
    if (teaching) this.showTraining(teaching);
    else if (total > 0) this.listener.progress("Extracting", this.done + processed, total);
  };

  private showTraining(progress: TrainingProgress): void {
    const { stage, done, total } = progress;
    if (stage !== this.stage) this.listener.note(STAGES[stage]);
    this.stage = stage;
    const label = progressLabel(progress);
    if (label) this.listener.progress(label, done, total as number);
  }

  /** The number of consecutive runs, up to this one, that made no progress. */
  async idleRunsAfter({ processed, cursor, isTeaching }: Result): Promise<number> {
    const hasMoved = processed > 0 || isTeaching || cursor !== this.cursor;
    this.cursor = cursor;
    this.done += processed;
    const isIdle = !hasMoved || (this.done > this.total && !(await this.hasBacklogShrunk()));
    this.idleRuns = isIdle ? this.idleRuns + 1 : 0;
    return this.idleRuns;
  }

  /** Once more than the counted backlog is processed, this tells new records from ones that every run pays for again. */
  private async hasBacklogShrunk(): Promise<boolean> {
    const [before, now] = [this.backlog, await countRecords(this.invocation)];
    if (before === undefined || now === undefined) return true;
    this.backlog = now;
    if (now < before) this.total = this.done + now;
    return now < before;
  }
}

/** Undefined if counting fails. The run that follows reports the error. */
async function countRecords({ payload, options }: Invocation): Promise<number | undefined> {
  const { dryRun, selfTest, logLevel } = parsePayload(payload).payload;
  if (dryRun || selfTest) return undefined;
  try {
    const withoutTimeLimit = { ...payload, maxRuntimeSeconds: undefined };
    return await operate(withoutTimeLimit, { ...options, log: () => {} }, countBacklog);
  } catch (error) {
    if (logLevel === "DEBUG") options.log?.(logLevel, `Could not count the backlog: ${messageOf(error)}`);
    return undefined;
  }
}

/** How many records the next runs have to work on. */
async function countBacklog(call: Call): Promise<number> {
  const pipeline = await loadPipeline(call, await loadConfig(call), { checksModel: false });
  const store = await viewStore(call, pipeline);
  const trained = await lastTrainedOnView(call, pipeline, store);
  let records = 0;
  for await (const _ of backlogOf(contextOf(call, pipeline, store, trained?.policy))) records++;
  return records;
}
