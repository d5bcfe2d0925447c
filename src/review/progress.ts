import { lookUp } from "../base/data.js";
import { overallAccuracy, thresholdFor } from "../learn/calibration/threshold.js";
import { auditChecksIn, calibrate, withAudits } from "../learn/index.js";
import { shapeOf } from "../learn/labels/read.js";
import type { DecisionLog } from "./decision-log.js";
import type { PropertyProgress } from "./types.js";

/** What the coded records and the audits so far say of each property, whether or not it learns. */
export function accuracyByProperty({ source, decisions }: DecisionLog): Omit<PropertyProgress, "left">[] {
  return source.properties.map(({ rule, field }) => {
    const { name, learning: { minAccuracy } = {} } = rule;
    const measured = lookUp(source.trained?.unaudited, name) ?? calibrate(shapeOf(field), [], []);
    const calibration = withAudits(measured, auditChecksIn(decisions, rule));
    const threshold = minAccuracy === undefined ? undefined : thresholdFor(calibration, minAccuracy);
    const { checksNeeded, doubtsWritten } = threshold ?? {};
    const accuracy = threshold?.accuracy ?? overallAccuracy(calibration);
    return { name, accuracy, minAccuracy, checksNeeded, doubtsWritten, skipped: calibration.audit?.skipped };
  });
}
