import { lookUp } from "../../base/data.js";
import type { Rule } from "../../extract/merge/types.js";
import { type Calibrations, thresholdOf } from "../../learn/calibration/properties.js";
import { accuracyOf } from "../../learn/index.js";
import { UNFIT_REMEDY } from "../../learn/labels/read.js";
import type { LearningSummary } from "../../run/types.js";
import type { StoredLesson } from "./notebook.js";

export function summaryOf(
  rule: Rule,
  lesson: Pick<StoredLesson, "time" | "counts" | "outcomes">,
  calibrations: Calibrations,
): LearningSummary {
  const { name, learning } = rule;
  const { coded = 0, corrected = 0, unfit = 0 } = lookUp(lesson.counts, name) ?? {};
  const { labels = 0, method = null } = lookUp(lesson.outcomes, name) ?? {};
  const threshold = thresholdOf(rule, calibrations);
  const overall = lookUp(calibrations, name)?.overall;
  const accuracy = threshold ? threshold.accuracy : overall && accuracyOf(overall);
  return {
    ...{ property: name, taughtAt: lesson.time, coded, corrected, labels, unfit, method },
    accuracy: accuracy ? { share: accuracy.share, lowerBound: accuracy.lowerBound, checks: accuracy.checks } : null,
    minAccuracy: learning?.minAccuracy ?? null,
    threshold: threshold?.confidence ?? null,
    shareWritten: threshold?.shareWritten ?? null,
    checksNeeded: threshold?.checksNeeded ?? null,
  };
}

const percent = (share: number): string => `${(Math.floor(share * 1000) / 10).toFixed(1)}%`;

export function describeLearning({ property, labels, accuracy, minAccuracy }: LearningSummary): string {
  const taught = `${property} was taught by ${labels} labels`;
  if (!accuracy) return `${taught}.`;
  const which = minAccuracy === null ? "its answers" : "the values written";
  return `${taught}; ${percent(accuracy.share)} of ${which} agree with people's (at least ${percent(accuracy.lowerBound)}, on ${accuracy.checks} checks).`;
}

/** Values that did not teach, with the cause and the remedy. */
export function labelWarnings({ name, learning }: Rule, { counts }: Pick<StoredLesson, "counts">): string[] {
  const { unfit = 0, untraced = 0 } = lookUp(counts, name) ?? {};
  const place = learning?.from.name;
  return [
    unfit > 0 &&
      `${name}: ${unfit} labels in ${place} are outside the allowed values or do not fit the type, and do not teach. ${UNFIT_REMEDY}`,
    untraced > 0 &&
      `${name}: ${untraced} values in ${place} do not teach, as the history that told the extractor's from people's was ` +
        "cleared. Copy those that people coded to another property, and name it in learnFrom.",
  ].filter((warning) => warning !== false);
}
