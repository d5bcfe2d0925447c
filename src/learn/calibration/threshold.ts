import { type Audit, auditAccuracy, auditChecksNeeded, checksFrom, provenLevel } from "./audit-proof.js";
import {
  type Accuracy,
  accuracyOf,
  checksToProve,
  fewestChecks,
  proves,
  provesAnytime,
  type RightCount,
  refutes,
  sum,
} from "./bounds.js";
import type { Calibration } from "./calibration.js";
import type { Counted, Level } from "./levels.js";
import { fallsShort, lacksMatches } from "./shift.js";

/** A smaller audit gives the figure only if it contradicts the coded records, or there are none. */
export const FEWEST_AUDITED = 30;

export interface Threshold {
  /** The least confidence that is written. Null where none is. */
  confidence: number | null;
  /** Whether values that were stored with no confidence are written. */
  passesUnscored: boolean;
  /** Of the values written. While none is, an audit's figure for all answers. */
  accuracy: Accuracy | undefined;
  /** The share of records that are expected to get a value. */
  shareWritten: number;
  /** About how many more checks would let values through. 0 if some are; null if the answers are just too poor. */
  checksNeeded: number | null;
  /** An audit fell clearly under the accuracy where the coded records met it, so the threshold rests on audits alone. */
  auditFailed: boolean;
  /** The uncoded records score too far under the coded ones, so the threshold rests on audits alone. */
  isShifted: boolean;
  /** An audit does not support the values written before it, so each is judged again. */
  doubtsWritten: boolean;
  /** Neither labels nor an audit have measured the learner yet. */
  isUnproven?: true;
  /** The rows that audits passed over. */
  skipped: number;
}

/** The loosest threshold whose one-sided 95% lower bound meets `minAccuracy`, by the coded records or by audits. */
export function thresholdFor(calibration: Calibration, minAccuracy: number): Threshold {
  const { levels, audit, otherAudits = [] } = calibration;
  const coded = loosestProven(levels, minAccuracy);
  const contradicts = (own: Audit["levels"]): boolean =>
    !!coded && refutes(checksFrom(own, coded.confidence), minAccuracy);
  const isShifted = coded !== undefined && (fallsShort(calibration, coded, minAccuracy) || contradicts(otherAudits));
  // A retraining can lift the threshold over every audited value. The audit then stands until a right one passes.
  const staysRefuted = ({ written, levels: present }: Audit): boolean =>
    !!coded && refutes(written, minAccuracy) && checksFrom(present, coded.confidence).right === 0;
  const auditFailed = !!audit && (contradicts(audit.shown) || contradicts(audit.levels) || staysRefuted(audit));
  const isAuditOnly = auditFailed || isShifted;
  const trusted = isAuditOnly ? undefined : coded;
  const byCoded: Threshold = {
    confidence: trusted?.confidence ?? null,
    passesUnscored: !isAuditOnly && proves(calibration.unscored, minAccuracy),
    accuracy: trusted && accuracyOf(lacksMatches(calibration) && trusted.unseen.count ? trusted.unseen : trusted.mix),
    shareWritten: trusted?.share ?? 0,
    checksNeeded: trusted ? 0 : checksNeeded(isAuditOnly ? [] : levels, minAccuracy),
    ...{ auditFailed, isShifted, doubtsWritten: false, skipped: audit?.skipped ?? 0 },
  };
  return audit ? withAudit(byCoded, audit, minAccuracy) : byCoded;
}

/** The two kinds of evidence are never pooled: the coded records may be easier than the audited ones. */
function withAudit(byCoded: Threshold, audit: Audit, minAccuracy: number): Threshold {
  const proven = provenLevel(audit, minAccuracy);
  const looser = proven && proven.confidence < (byCoded.confidence ?? Infinity) ? proven : undefined;
  const confidence = looser?.confidence ?? byCoded.confidence;
  // What an earlier learner wrote stays beside what this one releases, unless the two together fall short.
  const together = sum(audit.written, checksFrom(audit.unwritten, confidence ?? Infinity));
  const isUnsupported = audit.written.checks > 0 && together.right < together.checks * minAccuracy;
  const doubtsWritten =
    byCoded.auditFailed ||
    refutes(audit.written, minAccuracy) ||
    ((byCoded.isShifted || isUnsupported) && audit.decided >= FEWEST_AUDITED);
  const passing = doubtsWritten ? checksFrom(audit.levels, confidence ?? Infinity) : together;
  const stated = confidence === null ? audit.overall : passing;
  return {
    ...{ ...byCoded, confidence, doubtsWritten },
    passesUnscored:
      provesAnytime(audit.unscored, minAccuracy) || (byCoded.passesUnscored && !refutes(audit.unscored, minAccuracy)),
    accuracy: outranking(audit, stated, looser ? undefined : byCoded.accuracy),
    shareWritten: looser ? looser.checks / audit.overall.checks : byCoded.shareWritten,
    checksNeeded: confidence === null ? auditChecksNeeded(audit, minAccuracy) : 0,
  };
}

/** Of all answers, whatever their confidence. */
export function overallAccuracy(calibration: Calibration): Accuracy | undefined {
  const { audit, curves, overall, overallUnseen } = calibration;
  const isMeasured = Object.keys(curves).length > 0;
  const coded = isMeasured ? accuracyOf(lacksMatches(calibration) ? overallUnseen : overall) : undefined;
  return audit ? outranking(audit, audit.standing, coded) : coded;
}

function outranking(audit: Audit, audited: RightCount, coded: Accuracy | undefined): Accuracy | undefined {
  const counts = !coded || audit.decided >= FEWEST_AUDITED || refutes(audited, coded.lowerBound);
  return (counts && auditAccuracy(audit, audited)) || coded;
}

/** Whether a value with this stored confidence is written. */
export function passes(threshold: Threshold, confidence: number | undefined): boolean {
  if (confidence === undefined) return threshold.passesUnscored;
  return threshold.confidence !== null && confidence >= threshold.confidence;
}

/** Fixed-sequence testing: stopping at the first miss keeps the risk at 5%, however many levels are tried. */
function loosestProven(levels: readonly Level[], accuracy: number): Level | undefined {
  let loosest: Level | undefined;
  for (const level of sequenceOf(levels, accuracy)) {
    const { mix, unseen, shareRight } = level;
    if (!(proves(mix, accuracy) && (unseen.count === 0 || proves(unseen, accuracy)) && shareRight >= accuracy)) break;
    loosest = level;
  }
  return loosest;
}

/** The levels to test, chosen by how many checks they have and not by how many are right. */
function sequenceOf(levels: readonly Level[], accuracy: number): Level[] {
  const last = levels.at(-1) as Level;
  const fewest = fewestChecks(accuracy);
  const isEnough = (own: Counted, all: Counted): boolean =>
    own.checks >= fewest && own.count >= firstCount(all.count, accuracy);
  const sequence: Level[] = [];
  for (const level of levels) {
    if (!isEnough(level.mix, last.mix) || (level.unseen.count > 0 && !isEnough(level.unseen, last.unseen))) continue;
    // Each step makes room for another error: a shorter one would only be one more chance to miss.
    const step = level.mix.count - (sequence.at(-1)?.mix.count ?? -Infinity);
    if (step >= 1.5 / (1 - accuracy) || level === last) sequence.push(level);
  }
  return sequence;
}

/**
 * Where testing starts. At the fewest checks that can pass, a single wrong label would end it, so it starts where
 * about 4 errors can pass (but within the surer half), or as many as 30 (within the surest 15%).
 */
function firstCount(total: number, accuracy: number): number {
  return Math.max(Math.min(total / 2, 9 / (1 - accuracy)), Math.min(total * 0.15, 40 / (1 - accuracy)));
}

/** Supposes that further checks turn out like those so far. */
function checksNeeded(levels: readonly Level[], accuracy: number): number | null {
  const hardest = (level: Level | undefined): RightCount =>
    (level?.unseen.count ? level.unseen : level?.mix) ?? { checks: 0, right: 0 };
  const all = hardest(levels.at(-1));
  const total = all.checks;
  if (total < fewestChecks(accuracy)) return checksToProve(all, (tally) => proves(tally, accuracy));
  const { checks, right } = hardest(sequenceOf(levels, accuracy)[0] ?? levels.at(-1));
  for (let growth = 1.1; right / checks > accuracy && growth < 100; growth *= 1.1) {
    const grown = { checks: Math.round(checks * growth), right: Math.round(right * growth) };
    if (proves(grown, accuracy)) return Math.ceil(total * (growth - 1));
  }
  return null;
}
