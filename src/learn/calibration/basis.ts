// The pages import this file too, so it imports nothing.

/** What a figure was measured on: cross-validation of the coded records, or a random sample of the uncoded ones. */
export type Basis = "coded" | "audit";

export interface StatedAccuracy {
  share: number;
  /** One-sided, at 95%. */
  lowerBound: number;
  checks: number;
  basis: Basis;
  /** Of an audit that was drawn by amount: the decisions that are no checks, since large records would bias the figure. */
  uncounted?: number;
}

const BASES: Record<Basis, string> = {
  coded: "on your coded records; not yet audited",
  audit: "in a random audit of the uncoded records",
};

/** For figures that stay those of the coded records, as `eval`'s do. */
export function describeCodedBasis(isAudited: boolean): string {
  return isAudited ? "on your coded records; a run states what the audit of the uncoded ones found" : BASES.coded;
}

/** Rounded down, so that no figure claims more than was measured. */
const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

export function describeAccuracy({ share, lowerBound, checks, basis, uncounted }: StatedAccuracy): string {
  const count = `${checks.toLocaleString("en-US")} ${checks === 1 ? "check" : "checks"}`;
  const rest = uncounted
    ? ` (${uncounted.toLocaleString("en-US")} more that were drawn for their amounts count only for the totals)`
    : "";
  return `${percent(share)} right (at least ${percent(lowerBound)} at 95% confidence), by ${count} ${BASES[basis]}${rest}`;
}

/** Empty, unless values are written while their audit leaves `minAccuracy` open. */
export function describeOpenAudit(accuracy: StatedAccuracy | undefined, minAccuracy: number): string {
  if (accuracy?.basis !== "audit" || accuracy.lowerBound >= minAccuracy) return "";
  return `The audit neither proves nor refutes minAccuracy ${minAccuracy}: a larger one${evenly(accuracy)} would settle it.`;
}

const evenly = (accuracy?: StatedAccuracy): string => (accuracy?.uncounted ? ' ("review --audit" without --by)' : "");

export interface Standing {
  accuracy?: StatedAccuracy;
  minAccuracy?: number;
  /** With `minAccuracy`: 0 once it is met; null where the answers are too poor for more checks to help. */
  checksNeeded?: number | null;
  /** The rows that an audit passed over. */
  skipped?: number;
  /** An audit has put the written values in doubt. */
  doubtsWritten?: boolean;
}

/** What the evidence so far means, and what to do next. The review page and the commands say the same. */
export function describeNextStep(standing: Standing): string {
  const { accuracy, minAccuracy, checksNeeded, skipped = 0, doubtsWritten } = standing;
  const rows = skipped === 1 ? "1 skipped row counts" : `${skipped} skipped rows count`;
  return [
    skipped > 0 && `${rows} as wrong until decided.`,
    minAccuracy !== undefined && checksNeeded === 0 && describeOpenAudit(accuracy, minAccuracy),
    minAccuracy !== undefined && describeGoal(`minAccuracy ${minAccuracy}`, standing),
    doubtsWritten && "Unreviewed values that do not pass are withdrawn and held.",
  ]
    .filter(Boolean)
    .join(" ");
}

function describeGoal(goal: string, { checksNeeded, accuracy }: Standing): string {
  if (checksNeeded === 0) return `The next run writes the values that meet ${goal}.`;
  if (!checksNeeded) return `Too many are wrong to prove ${goal}: code more records, use a better model, or lower it.`;
  return `To prove ${goal}, audit about ${checksNeeded} more${evenly(accuracy)}.`;
}
