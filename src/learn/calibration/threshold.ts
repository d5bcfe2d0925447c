import type { Basis } from "./basis.js";
import { type Accuracy, accuracyOf, fewestChecks, proves, type RightCount, refutes, sum } from "./bounds.js";
import type { Calibration } from "./calibration.js";
import { type Counted, countRight, type Level } from "./levels.js";
import { fallsShort, lacksMatches } from "./shift.js";

export interface Threshold {
  /** The least confidence that is written. Null where none is. */
  confidence: number | null;
  /** Whether values that were stored with no confidence are written. */
  passesUnscored: boolean;
  /** Of the values written. */
  accuracy: Accuracy | undefined;
  basis: Basis;
  /** The share of records that are expected to get a value. */
  shareWritten: number;
  /** About how many more checks would let values through. 0 if some are; null if the answers are just too poor. */
  checksNeeded: number | null;
  /** Audits fell clearly under the accuracy, so the threshold rests on audits alone. It deserves an alert. */
  auditFailed: boolean;
  /** The uncoded records score too far under the coded ones, so the threshold rests on audits alone. */
  isShifted: boolean;
}

/** The loosest threshold whose one-sided 95% lower bound meets `minAccuracy`. */
export function thresholdFor(calibration: Calibration, minAccuracy: number): Threshold {
  const { levels, unscored } = calibration;
  const pooled = levels.map(withItsAudits);
  const standing = loosestProven(levels, minAccuracy) ?? loosestProven(pooled, minAccuracy) ?? levels.at(-1);
  const auditFailed = standing?.audits !== undefined && refutes(standing.audits.mix, minAccuracy);
  const coded = loosestProven(levels, minAccuracy);
  const isShifted = coded !== undefined && fallsShort(calibration, coded, minAccuracy);
  const isAuditOnly = auditFailed || isShifted;
  const none = { mix: countRight([]), unseen: countRight([]) };
  const trusted = isAuditOnly
    ? levels.map((level) => ({ ...level, ...(level.audits ?? none), shareRight: 1 }))
    : pooled;
  const level = loosestProven(trusted, minAccuracy);
  const stated = lacksMatches(calibration) && level?.unseen.count ? level.unseen : level?.mix;
  return {
    confidence: level?.confidence ?? null,
    passesUnscored: !isAuditOnly && proves(unscored, minAccuracy),
    accuracy: stated && accuracyOf({ checks: stated.checks, right: stated.right }),
    basis: isAuditOnly || levels.every(({ mix }) => mix.count === 0) ? "audit" : "coded",
    shareWritten: level?.share ?? 0,
    checksNeeded: level ? 0 : checksNeeded(trusted, minAccuracy),
    auditFailed,
    isShifted,
  };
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

function withItsAudits(level: Level): Level {
  const { mix, unseen, audits, shareRight } = level;
  if (!audits?.mix.checks) return level;
  const plus = (own: Counted, more: Counted): Counted => ({ ...sum(own, more), count: own.count + more.count });
  return {
    ...level,
    mix: plus(mix, audits.mix),
    unseen: plus(unseen, audits.unseen),
    shareRight: (shareRight * mix.checks + audits.mix.right) / (mix.checks + audits.mix.checks),
  };
}

/** Supposes that further checks turn out like those so far. */
function checksNeeded(levels: readonly Level[], accuracy: number): number | null {
  const hardest = (level: Level | undefined): RightCount =>
    (level?.unseen.count ? level.unseen : level?.mix) ?? { checks: 0, right: 0 };
  const total = hardest(levels.at(-1)).checks;
  if (total < fewestChecks(accuracy)) return fewestChecks(accuracy) - total;
  const { checks, right } = hardest(sequenceOf(levels, accuracy)[0] ?? levels.at(-1));
  for (let growth = 1.1; right / checks > accuracy && growth < 100; growth *= 1.1) {
    const grown = { checks: Math.round(checks * growth), right: Math.round(right * growth) };
    if (proves(grown, accuracy)) return Math.ceil(total * (growth - 1));
  }
  return null;
}
