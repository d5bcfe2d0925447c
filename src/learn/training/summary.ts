import { lookUp } from "../../base/data.js";
import type { Rule } from "../../extract/merge/types.js";
import { describeAccuracy, describeOpenAudit, type StatedAccuracy } from "../calibration/basis.js";
import { type Calibrations, thresholdOf } from "../calibration/properties.js";
import { differs } from "../calibration/shift.js";
import { overallAccuracy } from "../calibration/threshold.js";
import type { Method } from "../learners/types.js";
import type { LastTraining } from "./state.js";

/** What one property was trained on, and how right its answers are measured to be. It holds no text and no value. */
export interface LearningSummary {
  property: string;
  taughtAt: string;
  /** Records that people have coded, and those in which they corrected our value outside a review. */
  coded: number;
  corrected: number;
  /** Of both and of the review decisions, those that were trained on. There is a cap. */
  labels: number;
  /** Labels outside the allowed values or the type. */
  unfit: number;
  /** Null where only equal texts, and the model, answer. */
  method: Method | null;
  /** Of the values that are written, or by an audit of all answers while none is. Null where none is measured. */
  accuracy: StatedAccuracy | null;
  /** The uncoded records are clearly unlike the coded ones, so only an audit measures them. */
  uncodedDiffers: boolean;
  /** The rest is null without it. */
  minAccuracy: number | null;
  /** The least confidence that is written. Null where none is. */
  threshold: number | null;
  /** The share of records that are expected to get a value. */
  shareWritten: number | null;
  /** About how many more coded records would let values through: 0 if some are, and null if more will not help. */
  checksNeeded: number | null;
}

export function summaryOf(rule: Rule, last: LastTraining, calibrations: Calibrations): LearningSummary {
  const { name, learning } = rule;
  const { coded = 0, corrected = 0, unfit = 0 } = lookUp(last.counts, name) ?? {};
  const { labels = 0, method = null } = lookUp(last.outcomes, name) ?? {};
  const threshold = thresholdOf(rule, calibrations);
  const calibration = lookUp(calibrations, name);
  const accuracy = threshold ? threshold.accuracy : calibration && overallAccuracy(calibration);
  return {
    ...{ property: name, taughtAt: last.time, coded, corrected, labels, unfit, method },
    accuracy: accuracy ? stated(accuracy) : null,
    uncodedDiffers: threshold?.isShifted || (calibration !== undefined && differs(calibration)),
    minAccuracy: learning?.minAccuracy ?? null,
    threshold: threshold?.confidence ?? null,
    shareWritten: threshold?.shareWritten ?? null,
    checksNeeded: threshold?.checksNeeded ?? null,
  };
}

function stated({ share, lowerBound, checks, basis, uncounted }: StatedAccuracy): StatedAccuracy {
  return { share, lowerBound, checks, basis, ...(uncounted && { uncounted }) };
}

export function describeLearning(summary: LearningSummary): string {
  return `${summary.property} was trained on ${summary.labels} labels. ${describeMeasure(summary)}`.trim();
}

/** The accuracy, and which values it is of. Empty where none is measured. */
export function describeMeasure({ accuracy, minAccuracy, threshold }: Partial<LearningSummary>): string {
  if (!accuracy) return "";
  const figure = describeAccuracy(accuracy);
  if (minAccuracy && threshold === null) return `The answers, held or not, are ${figure}.`;
  return `What is written is ${figure}. ${minAccuracy ? describeOpenAudit(accuracy, minAccuracy) : ""}`.trim();
}

export function differenceWarning(property: string): string {
  return `The uncoded records look different from those coded for ${property}, so its accuracy may not hold for them. Measure it with "review --audit 200".`;
}

export function auditWarning(property: string): string {
  return `An audit found ${property} clearly under its minAccuracy, so only the values that the audit supports are written.`;
}

export function auditAlert(property: string): string {
  return `An audit found ${property} clearly under its minAccuracy, so its unreviewed values are withdrawn and held. Code more records, use a better model, or lower minAccuracy.`;
}
