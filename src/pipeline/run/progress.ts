import { isoTime } from "../../base/clock.js";
import type { Predictor } from "../../extract/predictor.js";
import type { TrainedPredictor } from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import type { Counts, TrainingProgress } from "../../run/types.js";
import type { RunContext } from "../select/context.js";
import { Scan } from "../select/scan.js";
import { type Metadata, spentInMonth, withPosition } from "../state/metadata.js";
import { RunCounter } from "./counter.js";
import { monthWith } from "./month.js";

/** How far a run has come: what it has read, asked and written. */
export class RunProgress {
  readonly scan: Scan;
  readonly counter: RunCounter;
  readonly startTime: string;
  cleanUp?: Metadata["clean_up"];
  trained?: TrainedPredictor;
  /** The run stopped while it was learning, and has brought that nearer its end. */
  isTraining?: true;

  constructor(
    private readonly call: Call,
    private readonly context: RunContext,
    readonly predictor: Predictor,
  ) {
    this.scan = new Scan(context, call.payload.retryFailed);
    this.counter = new RunCounter(call.log);
    this.startTime = isoTime(call.cdf().serverNow());
  }

  get counts(): Counts {
    return { ...this.counter.counts, asked: this.predictor.askedCount };
  }

  announce(training?: TrainingProgress): void {
    this.call.options.onProgress?.({ ...this.counts, found: this.scan.found, ...(training && { teaching: training }) });
  }

  /** Totals are set, not added to, so that a checkpoint can be repeated. */
  recordedIn(metadata: Metadata): Metadata {
    const { metadata: start, rows } = this.context.store;
    const { counts } = this;
    const isUnchecked = counts.updated > 0 && !this.scan.hasCheckedDecisions;
    return {
      ...withPosition(metadata, this.scan.cursor.position),
      run_count: start.run_count + 1,
      last_run_time: this.startTime,
      total_processed: start.total_processed + counts.processed,
      total_properties_extracted: start.total_properties_extracted + counts.propertiesWritten,
      held_judgement: this.scan.judgement,
      unchecked_since: this.scan.uncheckedSince ?? (isUnchecked ? this.startTime : undefined),
      clean_up: this.cleanUp ?? start.clean_up,
      row_estimate: rows.estimate,
      month_usage: monthWith(spentInMonth(start, Date.parse(this.startTime)), this.predictor.usage, counts),
    };
  }
}
