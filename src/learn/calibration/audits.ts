// What audits measured.
import type { AuditLevel, Verdict } from "./audit-proof.js";
import { type RightCount, sum } from "./bounds.js";
import type { Calibration } from "./calibration.js";

/** Anything but a blind guess. */
export const ANY_CONFIDENCE = 0.0001;
/** A person's verdict on an answer that was drawn at random. */
export interface AuditCheck extends Verdict {
  /** The decision's. */
  id?: string;
  wasWritten?: boolean;
}

export interface AuditChecks {
  checks: AuditCheck[];
  /** Rows that were passed over. Each counts as a wrong value under every threshold. */
  skipped: number;
  /** All its decisions. Of a draw by amount, only some are checks. */
  decided: number;
  /** Of audits that were drawn from another export. */
  ofOtherRecords?: AuditCheck[];
}

/** Adds all the audits to a calibration as `calibrate` gave it. */
export function withAudits(
  { rescored, ...measured }: Calibration,
  { checks, skipped, decided, ofOtherRecords = [] }: AuditChecks,
): Calibration {
  const otherAudits = levelsOf(
    ofOtherRecords.filter(({ isBlank }) => !isBlank),
    0,
  );
  const calibration = otherAudits.length > 0 ? { ...measured, otherAudits } : measured;
  if (checks.length + skipped === 0) return calibration;
  // With no labels to draw curves from, confidence tells no answer from another, and all stand or fall together.
  const isFlat = Object.keys(calibration.curves).length === 0;
  const count = (some: Verdict[]): RightCount => ({
    checks: some.length + skipped,
    right: some.filter(({ right }) => right).length,
  });
  const valuesIn = <T extends Verdict>(some: T[]): T[] => some.filter(({ isBlank }) => !isBlank);
  const levelsIn = (some: Verdict[], misses = skipped): AuditLevel[] =>
    levelsOf(isFlat ? some.map((one) => ({ ...one, confidence: ANY_CONFIDENCE })) : some, misses);
  const present = (some: AuditCheck[]): Verdict[] => valuesIn(some.map((one) => rescored?.[one.id ?? ""] ?? one));
  const current = present(checks);
  const written = valuesIn(checks).filter(({ wasWritten }) => wasWritten);
  const audit = {
    ...{ shown: levelsIn(valuesIn(checks)), overall: count(checks), levels: levelsIn(current), skipped, decided },
    written: written.length > 0 ? count(written) : { checks: 0, right: 0 },
    standing: count(checks.map((one) => (one.wasWritten ? one : (rescored?.[one.id ?? ""] ?? one)))),
    unwritten: levelsIn(
      present(checks.filter((one) => one.isBlank || !one.wasWritten)),
      written.length > 0 ? 0 : skipped,
    ),
    unscored: count(current.filter(({ confidence }) => isFlat || confidence === undefined)),
  };
  return { ...calibration, audit, overall: isFlat ? audit.overall : calibration.overall };
}

function levelsOf(values: Verdict[], skipped: number): AuditLevel[] {
  const levels = new Map<number, AuditLevel>();
  let tally = { checks: skipped, right: 0 };
  for (const { confidence, right } of values.toSorted((a, b) => (b.confidence ?? 0) - (a.confidence ?? 0))) {
    tally = sum(tally, { checks: 1, right: Number(right) });
    if (confidence) levels.set(confidence, { ...tally, confidence });
  }
  return [...levels.values()];
}
