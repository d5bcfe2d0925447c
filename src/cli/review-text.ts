import { describeAccuracy, describeNextStep } from "../learn/calibration/basis.js";
import type { ReviewStatus } from "../pipeline/operate/decisions.js";
import type { Imported } from "../review/sheet/import.js";
import type { PropertyProgress } from "../review/types.js";
import { counted, formatTime } from "./terminal/format.js";

const MAX_LISTED = 50;

export function describeImport({
  confirmed,
  corrected,
  noValue,
  undecided,
  alreadyApplied,
  auditLeft = 0,
  notApplied,
}: Imported): string[] {
  const applied = counted(confirmed + corrected + noValue, "decision");
  const listed = notApplied.slice(0, MAX_LISTED);
  return [
    `Applied ${applied}: ${confirmed} confirmed, ${corrected} corrected, ${noValue} with no value.`,
    alreadyApplied > 0 && `${counted(alreadyApplied, "row was", "rows were")} applied before.`,
    undecided > 0 && `${counted(undecided, "row is", "rows are")} undecided.`,
    auditLeft > 0 &&
      `The audit lacks ${counted(auditLeft, "check")}. Decide every row, in order: a skipped one counts as wrong.`,
    notApplied.length > 0 && "Not applied:",
    ...listed.map(({ line, id, property, message }) => `- line ${line}, ${id}, ${property}: ${message}`),
    notApplied.length > listed.length && `- and ${notApplied.length - listed.length} more, which --json lists.`,
  ].filter((line) => line !== false);
}

/** A line for each property with a measured accuracy or a `minAccuracy`. */
export function describeAccuracies(properties: Omit<PropertyProgress, "left">[]): string[] {
  return properties.flatMap((property) => {
    const { name, accuracy, checksNeeded } = property;
    const measure =
      accuracy && `${checksNeeded === 0 ? "the values that pass" : "its answers"} are ${describeAccuracy(accuracy)}.`;
    const parts = [measure, describeNextStep(property)].filter(Boolean);
    return parts.length > 0 ? [`${name}: ${parts.join(" ")}`] : [];
  });
}

export function describeReviews({ property, confirmed, corrected, noValue, lastTime, audit }: ReviewStatus): string {
  const counts = `${confirmed} confirmed, ${corrected} corrected, ${noValue} with no value`;
  return `${property}: ${counts}, last at ${formatTime(lastTime)}${audit ? `; all its answers, held or not, are ${describeAccuracy(audit)}` : ""}`;
}
