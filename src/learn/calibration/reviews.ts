import { isEmpty } from "../../extract/merge/compare.js";
import type { Draw, Review } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { groupBy } from "../learners/values.js";
import type { AuditCheck, AuditChecks } from "./audits.js";
import { refutes, tallyOf } from "./bounds.js";
import { chanceOf, isDrawnEvenly } from "./draw.js";

/** An audit without stored draws was drawn evenly, from an unknown number of records. */
const UNKNOWN_CHANCE = 0.01;

/** An audit's name is its round, "n" and its size. */
export const sizeOfAudit = (name: string): number => Number(/n(\d+)/.exec(name)?.[1]);

/** One audit's standing decisions about one property, in their random order. */
interface AuditRun {
  decisions: Review[];
  /** Whether the whole audit has as many decisions as were asked for. */
  isFinished: boolean;
}

/** The oldest first. */
function runsOf(reviews: Review[], { name }: Rule): AuditRun[] {
  const standing = reviews.filter(({ audit, taken_back }) => audit !== undefined && !taken_back);
  const audits = [...groupBy(standing, ({ audit }) => audit as string)];
  audits.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
  return audits.map(([audit, all]) => ({
    decisions: all
      .filter(({ property }) => property === name)
      .sort((a, b) => (a.draw?.position ?? 0) - (b.draw?.position ?? 0)),
    isFinished: all.length >= sizeOfAudit(audit),
  }));
}

/** By decision id: its chance of being drawn within its own audit. Only the decisions before the first skipped row have one. */
export function auditChances(reviews: Review[], rule: Rule): Map<string, number> {
  const chances = runsOf(reviews, rule).flatMap(({ decisions, isFinished }): [string, number][] => {
    if (decisions.some(({ draw }) => !draw)) return isFinished ? decisions.map(({ id }) => [id, UNKNOWN_CHANCE]) : [];
    const gap = decisions.findIndex(({ draw }, index) => (draw as Draw).position > index);
    const unbroken = gap < 0 ? decisions : decisions.slice(0, gap);
    return unbroken.map(({ id, draw }) => [id, chanceOf(draw as Draw, unbroken.at(-1)?.draw as Draw)]);
  });
  return new Map(chances);
}

/** The decisions that measure a property. An audit of one model or prompt says nothing of another. */
export function auditChecksIn(reviews: Review[], rule: Rule): AuditChecks {
  const all = runsOf(reviews, rule).map((run) => checksOf(run, rule));
  // A skipped record may be gone for good, so a later audit of the same length that skips nothing replaces its audit.
  const isReplaced = (own: AuditChecks, at: number): boolean =>
    own.skipped > 0 &&
    all.slice(at + 1).some(({ skipped, decided }) => !skipped && decided >= own.decided + own.skipped);
  const counted = all.filter((own, at) => !isReplaced(own, at));
  const total = (key: "skipped" | "decided"): number => counted.reduce((sum, own) => sum + own[key], 0);
  const others = reviews.flatMap((one) =>
    one.other_audit ? { ...one, audit: `${one.other_audit} ${one.population}` } : [],
  );
  return {
    ...{ checks: counted.flatMap(({ checks }) => checks), skipped: total("skipped"), decided: total("decided") },
    ofOtherRecords: runsOf(others, rule).flatMap((run) => checksOf(run, rule).checks),
  };
}

function checksOf({ decisions, isFinished }: AuditRun, { definition, learning }: Rule): AuditChecks {
  const current = decisions.filter(({ answer }) => answer.definition === definition);
  const last = decisions.at(-1)?.draw;
  if (!last) {
    // With no order stored, the rows left out may be the wrong ones: unfinished, it can only count against.
    const checks = current.map(checkOf);
    const counts = isFinished || refutes(tallyOf(checks), learning?.minAccuracy ?? 0.5);
    return counts ? { checks, skipped: 0, decided: checks.length } : { checks: [], skipped: 0, decided: 0 };
  }
  const positions = new Set(decisions.map(({ draw }) => draw?.position));
  return {
    checks: current.filter(({ draw }) => draw && isDrawnEvenly(draw, last)).map(checkOf),
    skipped: current.length > 0 ? last.position + 1 - positions.size : 0,
    decided: current.length,
  };
}

function checkOf({ id, answer: { value, confidence, was_written }, verdict }: Review): AuditCheck {
  const isBlank = isEmpty(value);
  return { id, confidence, isBlank, right: verdict === (isBlank ? "no_value" : "confirmed"), wasWritten: was_written };
}
