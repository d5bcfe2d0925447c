// What an audit supports. No bound here is flattered by when the auditor stopped, or how often they went on.
import { type Accuracy, accuracyOf, checksToProve, provesAnytime, type RightCount } from "./bounds.js";

/** A threshold must let this share of the audited values through. Among fewer, some run would look good by chance. */
const LEAST_SHARE = 0.25;
/** Every threshold but the loosest is picked from many, so it is tested at this share of the risk. */
const RISK_OF_PICKED = 1 / 3;
/** No audit is proposed that is long enough to allow more errors than this: 1,000 records at 0.9. */
const MOST_ERRORS = 100;

export interface Verdict {
  confidence: number | undefined;
  right: boolean;
  /** "No value" writes nothing, so it must not make up for values that are wrong. */
  isBlank?: boolean;
}

/** The checks of the values that a threshold would let through. */
export type AuditLevel = RightCount & { confidence: number };

/** All of a property's audits. The levels go from strict to loose. */
export interface Audit {
  /** Of the answers as the auditor saw them: by confidence, all of them, and those that were written. */
  shown: AuditLevel[];
  overall: RightCount;
  written: RightCount;
  /** Of the answers that stand after the next run: those written, and the present learner's in place of the rest. */
  standing: RightCount;
  /** Of the answers that the present learner gives to the same records. */
  levels: AuditLevel[];
  /** The same, for the records whose answer was not written. Skipped rows are in `written` if any was. */
  unwritten: AuditLevel[];
  unscored: RightCount;
  skipped: number;
  decided: number;
}

/** `counted` is some of the audit's checks. */
export function auditAccuracy({ decided, skipped, overall }: Audit, counted: RightCount): Accuracy | undefined {
  const [accuracy, uncounted] = [accuracyOf(counted, "audit"), decided + skipped - overall.checks];
  return accuracy && uncounted > 0 ? { ...accuracy, uncounted } : accuracy;
}

/** The checks of the values with this confidence or more. */
export function checksFrom(levels: AuditLevel[], confidence: number): RightCount {
  const { checks = 0, right = 0 } = levels.findLast((level) => level.confidence >= confidence) ?? {};
  return { checks, right };
}

function candidatesIn(levels: AuditLevel[]): AuditLevel[] {
  return levels.filter(({ checks }) => checks >= LEAST_SHARE * (levels.at(-1)?.checks ?? 0));
}

const riskAt = (level: RightCount, levels: AuditLevel[]): number =>
  level === (levels.at(-1) ?? level) ? 1 : RISK_OF_PICKED;

/** The loosest threshold that the audit proves by itself. */
export function provenLevel({ levels }: Audit, accuracy: number): AuditLevel | undefined {
  return candidatesIn(levels).findLast((level) => provesAnytime(level, accuracy, riskAt(level, levels)));
}

/** About how many more records to audit before some threshold is proven. Null where too many are wrong. */
export function auditChecksNeeded({ levels, overall }: Audit, accuracy: number): number | null {
  const counts = (levels.length > 0 ? candidatesIn(levels) : [overall]).flatMap((level) => {
    const needed = checksToProve(level, (tally) => provesAnytime(tally, accuracy, riskAt(level, levels)));
    // Only some of the records that are drawn reach the level.
    return needed === null ? [] : Math.ceil((needed * overall.checks) / level.checks);
  });
  const fewest = Math.min(...counts);
  return fewest * (1 - accuracy) <= MOST_ERRORS ? fewest : null;
}
