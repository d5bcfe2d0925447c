import type { Draw, Review } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { learnedBy } from "../../extract/values/source.js";
import { groupBy } from "../learners/values.js";
import type { Audit } from "./audits.js";
import { chanceOf } from "./draw.js";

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

/** The decisions that measure, by property name. An audit of one model or prompt says nothing of another. */
export function auditsIn(reviews: Review[], rules: Rule[]): Record<string, Audit[]> {
  const drawn = reviews.filter(({ audit, taken_back }) => audit !== undefined && !taken_back);
  // The first audit of a text is the one that counts, whatever order they were stored in.
  drawn.sort((a, b) => (a.time + a.id < b.time + b.id ? -1 : 1));
  const firsts = new Map(
    drawn.toReversed().map((one) => [`${one.property} ${one.answer.definition} ${one.text_hash}`, one]),
  );
  const auditsOf = (rule: Rule): Audit[] =>
    [...firsts.values()]
      .filter(
        ({ property, answer }) =>
          answer.value !== null && property === rule.name && answer.definition === rule.definition,
      )
      .map(({ answer, verdict }) => ({
        confidence: answer.confidence,
        right: verdict === "confirmed",
        source: answer.model === learnedBy("sameText") ? "sameText" : undefined,
      }));
  return Object.fromEntries(rules.map((rule) => [rule.name, auditsOf(rule)]));
}
