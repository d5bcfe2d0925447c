import type { Accuracy } from "../learn/index.js";
import type { ReviewStatus } from "../pipeline/operate/decisions.js";
import type { Imported } from "../review/sheet/import.js";
import type { PropertyProgress } from "../review/types.js";
import { counted, formatTime } from "./terminal/format.js";

const MAX_LISTED = 50;

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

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
      `The audit lacks ${counted(auditLeft, "check")}. Finish it: leaving out the hard ones flatters the result.`,
    notApplied.length > 0 && "Not applied:",
    ...listed.map(({ line, id, property, message }) => `- line ${line}, ${id}, ${property}: ${message}`),
    notApplied.length > listed.length && `- and ${notApplied.length - listed.length} more, which --json lists.`,
  ].filter((line) => line !== false);
}

/** A line for each property with a measured accuracy or a `minAccuracy`. */
export function describeAccuracies(properties: Omit<PropertyProgress, "left">[]): string[] {
  return properties.flatMap(({ name, accuracy, minAccuracy, checksNeeded }) => {
    const measure = accuracy && `${describeAccuracy(accuracy)}.`;
    const parts = [
      measure,
      minAccuracy !== undefined && checksNeededText(`minAccuracy ${minAccuracy}`, checksNeeded),
    ].filter(Boolean);
    return parts.length > 0 ? [`${name}: ${parts.join(" ")}`] : [];
  });
}

export function describeReviews({ property, confirmed, corrected, noValue, lastTime, audit }: ReviewStatus): string {
  const counts = `${confirmed} confirmed, ${corrected} corrected, ${noValue} with no value`;
  return `${property}: ${counts}, last at ${formatTime(lastTime)}${audit ? `; audited: ${describeAccuracy(audit)}` : ""}`;
}

function describeAccuracy({ share, interval, checks }: Accuracy): string {
  return `${percent(share)} right (95% interval ${interval.map(percent).join(" to ")}, ${counted(checks, "check")})`;
}

function checksNeededText(goal: string, checksNeeded: PropertyProgress["checksNeeded"]): string {
  if (checksNeeded === 0) return `The next run writes the values that meet ${goal}.`;
  if (!checksNeeded) return `That is too poor for ${goal}, so its values stay held.`;
  return `It takes about ${counted(checksNeeded, "more check")} to prove ${goal}: use --audit.`;
}
