import { withoutCase } from "../../base/case.js";
import type { Json } from "../../base/json.js";
import { itemsOf, valueKey } from "../../extract/merge/compare.js";
import { isRoundingOf } from "../../extract/units/rounding.js";
import { partOf } from "../../extract/values/parts.js";
import type { Judgement, Matching, Subject } from "./types.js";

/** Whether the property's values are classes, which never match in part. */
export function hasClasses({ type, choices }: Subject): boolean {
  return choices !== undefined || type.type === "boolean";
}

/** Equal for two items that count as the same. */
export function matchKey(item: Json, subject: Subject, matching: Matching): string {
  if (typeof item !== "string" || !isFreeText(subject)) return valueKey([item], subject.type);
  return matching.text === "exact" ? item : wordsOf(item);
}

export function meansNoValue(item: Json, { noValue }: Pick<Matching, "noValue">): boolean {
  const text = String(item).trim().toLowerCase();
  return typeof item !== "object" && noValue.some((word) => word.trim().toLowerCase() === text);
}

/** Order and repeats do not count, and each item of the answer can match one item of the label. */
export function judge(label: Json[], answer: Json[], subject: Subject, matching: Matching): Judgement {
  const distinct = (items: Json[]): Json[] => {
    const stated = items.filter((item) => !meansNoValue(item, matching));
    if (subject.countsRepeats) return stated;
    return [...new Map(stated.map((item) => [matchKey(item, subject, matching), item])).values()];
  };
  const [wanted, given] = [distinct(label), distinct(answer)];
  const partners = pairUp(wanted, given, (a, b) => isMatch(a, b, subject, matching));
  const paired = new Set(partners.values());
  return {
    found: wanted.filter((_, index) => paired.has(index)),
    missed: wanted.filter((_, index) => !paired.has(index)),
    wrong: given.filter((_, index) => !partners.has(index)),
  };
}

/** The most pairs that can be made, from an index of `given` to one of `wanted`. A greedy choice depends on order. */
function pairUp(wanted: Json[], given: Json[], fits: (wanted: Json, given: Json) => boolean): Map<number, number> {
  const candidates = wanted.map((a) => given.flatMap((b, index) => (fits(a, b) ? [index] : [])));
  const partners = new Map<number, number>();
  const place = (index: number, tried: Set<number>): boolean =>
    (candidates[index] ?? []).some((candidate) => {
      if (tried.has(candidate)) return false;
      tried.add(candidate);
      const holder = partners.get(candidate);
      if (holder !== undefined && !place(holder, tried)) return false;
      partners.set(candidate, index);
      return true;
    });
  for (const index of wanted.keys()) place(index, new Set());
  return partners;
}

function isMatch(label: Json, answer: Json, subject: Subject, matching: Matching): boolean {
  const [labelKey, answerKey] = [matchKey(label, subject, matching), matchKey(answer, subject, matching)];
  if (labelKey === answerKey) return true;
  if (subject.parts) {
    return subject.parts.every((part) => {
      const { missed, wrong } = judge(
        itemsOf(partOf(label, part.name)),
        itemsOf(partOf(answer, part.name)),
        part,
        matching,
      );
      return missed.length + wrong.length === 0;
    });
  }
  if (hasClasses(subject)) return false;
  if (typeof label === "number" && typeof answer === "number") {
    if (subject.type.unit && isRoundingOf(label, answer)) return true;
    return Math.abs(answer - label) <= Math.abs(label) * matching.tolerance;
  }
  if (matching.text !== "partial" || !isFreeText(subject)) return false;
  return ` ${labelKey} `.includes(` ${answerKey} `) || ` ${answerKey} `.includes(` ${labelKey} `);
}

function isFreeText(subject: Subject): boolean {
  return subject.type.type === "text" && !hasClasses(subject);
}

/** Keeps what changes a meaning: the sign and the point of "-1.5", and the plus of "A+". */
function wordsOf(text: string): string {
  const folded = withoutCase(text);
  return folded.match(/(?:(?<!\S)-(?=\d))?(?:[\p{L}\p{M}\p{N}+]|(?<=\d)[.,](?=\d))+/gu)?.join(" ") ?? folded.trim();
}
