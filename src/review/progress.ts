import { lookUp } from "../base/data.js";
import { thresholdOf } from "../learn/calibration/properties.js";
import { auditsIn } from "../learn/calibration/reviews.js";
import { accuracyOf, calibrate, withAudits } from "../learn/index.js";
import { shapeOf } from "../learn/labels/read.js";
import type { DecisionLog } from "./decision-log.js";
import type { PropertyProgress } from "./types.js";

/** What the coded records and the audits so far say of each property, whether or not it learns. */
export function accuracyByProperty({ source, decisions }: DecisionLog): Omit<PropertyProgress, "left">[] {
  const rules = source.properties.map(({ rule }) => rule);
  const audits = auditsIn(decisions, rules);
  return source.properties.map(({ rule, field }) => {
    const { name, learning } = rule;
    const measured = lookUp(source.trained?.unaudited, name) ?? calibrate(shapeOf(field), [], []);
    const calibration = withAudits(measured, lookUp(audits, name) ?? []);
    const threshold = thresholdOf(rule, { [name]: calibration });
    const accuracy = threshold?.accuracy ?? accuracyOf(calibration.overall);
    return { name, accuracy, minAccuracy: learning?.minAccuracy, checksNeeded: threshold?.checksNeeded };
  });
}
