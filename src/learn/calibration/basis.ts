// The pages import this file too, so it imports nothing.

/** What a figure was measured on: cross-validation of the coded records, or a random sample of the uncoded ones. */
export type Basis = "coded" | "audit";

export interface StatedAccuracy {
  share: number;
  /** One-sided, at 95%. */
  lowerBound: number;
  checks: number;
  basis: Basis;
}

const BASES: Record<Basis, string> = {
  coded: "on your coded records; not yet audited",
  audit: "in a random audit of the uncoded records",
};

export function describeBasis(basis: Basis): string {
  return BASES[basis];
}

/** Rounded down, so that no figure claims more than was measured. */
const percent = (share: number): string => `${Math.floor(share * 100 + 1e-9)}%`;

export function describeAccuracy({ share, lowerBound, checks, basis }: StatedAccuracy): string {
  const count = `${checks.toLocaleString("en-US")} ${checks === 1 ? "check" : "checks"}`;
  return `${percent(share)} right (at least ${percent(lowerBound)} at 95% confidence), by ${count} ${describeBasis(basis)}`;
}
