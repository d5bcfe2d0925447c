import { ExtractorError } from "../../base/errors.js";
import type { FailureCause, RecordResult } from "../values/types.js";

/** This many records in a row with the same error count as an outage. */
export const LONG_RUN = 25;

/** Faults in a value show that the model is at work, so they never suggest an outage. */
const OF_ONE_VALUE: FailureCause[] = ["invalid_value", "no_evidence", "validate_rejected"];

export interface Classified {
  result: RecordResult;
  /** The faults are an outage's, and do not count against the record. */
  isExcused: boolean;
}

/**
 * Tells a long run of one error from records that fail by themselves. A failure is classified only after a success,
 * a different error, the end of the work, or `LONG_RUN` equal errors.
 */
export class OutageWatch {
  private runCause?: FailureCause;
  private runLength = 0;
  private undecided: ((isExcused: boolean) => void)[] = [];
  private underWay = 0;
  private hasSucceeded = false;

  constructor(
    private readonly onOutage: (error: ExtractorError) => void,
    private readonly failuresHint = "The failures table has the details (ai-extractor failures)",
  ) {}

  /** `earlierAttempts` is undefined for a record that has not failed before, and 0 for one that was only excused. */
  async classify(answer: Promise<RecordResult>, earlierAttempts: number | undefined): Promise<Classified> {
    this.underWay++;
    let result: RecordResult;
    let isExcused: Promise<boolean> | boolean;
    try {
      result = await answer;
      isExcused = this.countFailure(wholeFailure(result), earlierAttempts);
    } finally {
      if (--this.underWay === 0) this.decide(false);
    }
    return { result, isExcused: await isExcused };
  }

  private countFailure(
    cause: FailureCause | undefined,
    earlierAttempts: number | undefined,
  ): Promise<boolean> | boolean {
    // Known bad records arrive together when they are retried, and would otherwise never be parked.
    if (cause && earlierAttempts !== undefined && (earlierAttempts > 0 || this.hasSucceeded)) return false;
    if (cause !== this.runCause) {
      this.decide(false);
      this.runCause = cause;
      this.runLength = 0;
    }
    if (!cause) {
      this.hasSucceeded = true;
      return false;
    }
    if (++this.runLength < LONG_RUN) return new Promise((resolve) => this.undecided.push(resolve));
    this.decide(true);
    const isHook = cause === "validate_error";
    const culprit = isHook ? "in the function validate" : "the model's or the config's";
    this.onOutage(
      new ExtractorError(
        `${LONG_RUN} records in a row failed with ${cause}, so the fault is ${culprit}. ` +
          `${this.failuresHint}. No record is blamed, and the next run tries again.`,
        { code: isHook ? cause : "model_unavailable" },
      ),
    );
    return true;
  }

  private decide(isExcused: boolean): void {
    for (const resolve of this.undecided.splice(0)) resolve(isExcused);
  }
}

function wholeFailure(result: RecordResult): FailureCause | undefined {
  const causes = Object.values(result).map((field) => ("fault" in field ? field.fault.cause : undefined));
  return causes.every((cause) => cause && !OF_ONE_VALUE.includes(cause)) ? causes[0] : undefined;
}
