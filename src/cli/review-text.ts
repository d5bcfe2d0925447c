import { describeAccuracy, describeNextStep } from "../learn/calibration/basis.js";
import type { ReviewStatus } from "../pipeline/operate/decisions.js";
import type { ImportedDecisions } from "../review/import-decisions.js";
import type { Imported } from "../review/sheet/import.js";
import type { PropertyProgress } from "../review/types.js";
import { counted, formatNumber, formatTime } from "./terminal/format.js";

const MAX_LISTED = 50;

export function describeImport(imported: Imported | ImportedDecisions): string[] {
  const { confirmed, corrected, noValue, alreadyApplied, notApplied } = imported;
  const { undecided, auditLeft, unmatched } = { undecided: 0, auditLeft: 0, unmatched: 0, ...imported };
  const kind = "undecided" in imported ? "row" : "decision";
  const applied = counted(confirmed + corrected + noValue, "decision");
  const listed = notApplied.slice(0, MAX_LISTED);
  return [
    `Applied ${applied}: ${describeVerdicts(imported)}.`,
    alreadyApplied > 0 && `${counted(alreadyApplied, `${kind} was`, `${kind}s were`)} applied before.`,
    unmatched > 0 &&
      `${counted(unmatched, "decision has", "decisions have")} no uncoded record with the same text that a run has answered.`,
    undecided > 0 && `${counted(undecided, "row is", "rows are")} undecided.`,
    auditLeft > 0 &&
      `The audit lacks ${counted(auditLeft, "check")}. Decide every row, in order: a skipped one counts as wrong.`,
    notApplied.length > 0 && "Not applied:",
    ...listed.map((one) => `- ${"line" in one ? `line ${one.line}, ` : ""}${one.id}, ${one.property}: ${one.message}`),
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

export function describeReviews({ property, lastTime, audit, ...counts }: ReviewStatus): string {
  return `${property}: ${describeVerdicts(counts)}, last at ${formatTime(lastTime)}${audit ? `; all its answers, held or not, are ${describeAccuracy(audit)}` : ""}`;
}

function describeVerdicts({
  confirmed,
  corrected,
  noValue,
}: Record<"confirmed" | "corrected" | "noValue", number>): string {
  return `${formatNumber(confirmed)} confirmed, ${formatNumber(corrected)} corrected, ${formatNumber(noValue)} with no value`;
}
