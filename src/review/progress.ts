import { lookUp } from "../base/data.js";
import { thresholdOf } from "../learn/knowledge.js";
import { shapeOf } from "../learn/labels.js";
import { accuracyOf, calibrate, withAudits } from "../learn/learners/index.js";
import { auditsIn } from "../learn/reviews.js";
import type { Ledger } from "./ledger.js";
import type { PropertyProgress } from "./types.js";

/** What the coded records and the audits so far say of each property, whether or not it learns. */
export function measures({ source, decisions }: Ledger): Omit<PropertyProgress, "left">[] {
  const rules = source.subjects.map(({ rule }) => rule);
  const audits = auditsIn(decisions, rules);
  return source.subjects.map(({ rule, field }) => {
    const { name, learning } = rule;
    const measured = lookUp(source.calibrations, name) ?? calibrate(shapeOf(field), [], []);
    const calibration = withAudits(measured, lookUp(audits, name) ?? []);
    const threshold = thresholdOf(rule, { [name]: calibration });
    const accuracy = threshold?.accuracy ?? accuracyOf(calibration.overall);
    return { name, accuracy, minAccuracy: learning?.minAccuracy, checksNeeded: threshold?.checksNeeded };
  });
}
