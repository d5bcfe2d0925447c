import { lookUp, stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { FailureCause } from "../../extract/values/types.js";
import { majorityAnswer } from "./baseline.js";
import { hasClasses, judge, matchKey } from "./match.js";
import { type Lead, leadOf, type MatchCounts, type Measures, matchCountsOf, measuresOf, share } from "./measures.js";
import type { AnswerSet, Judgement, Labelled, Matching, ScoredAnswer, Subject } from "./types.js";

/** One record's answer for one property, judged. */
export interface Judged extends Judgement {
  record: Labelled;
  label: Json[];
  answer: ScoredAnswer;
}

export interface Score extends Measures {
  /** The share of records with nothing missed and nothing wrong. */
  exact: number | null;
  /** The mean F1 of the classes, so that a rare one counts as much as a common one. */
  macroF1?: number | null;
  classes?: (Measures & { value: Json })[];
}

export interface PropertyScore extends Score {
  property: string;
  label: string;
  records: number;
  baseline: Score & { answer: Json[] };
  overBaseline: Lead;
  /** In a comparison, for the second config. */
  overFirst?: Lead;
}

/** `answers` has an entry for each record. */
export function judgeAll(records: Labelled[], answers: AnswerSet[], subject: Subject, matching: Matching): Judged[] {
  return records.flatMap((record, index) => {
    const label = lookUp(record.labels, subject.name);
    const answer = lookUp(answers[index], subject.name);
    return label && answer ? [{ record, label, answer, ...judge(label, answer.items, subject, matching) }] : [];
  });
}

export function scoreProperty(judged: Judged[], subject: Subject, matching: Matching, first?: Judged[]): PropertyScore {
  const labels = judged.map(({ label }) => label);
  const answer = majorityAnswer(labels, subject, matching);
  const unread = labels.map((label) => judge(label, answer, subject, matching));
  const leadOver = (others: Judgement[]): Lead => leadOf(judged.map(matchCountsOf), others.map(matchCountsOf));
  return {
    property: subject.name,
    label: subject.label,
    records: judged.length,
    ...scoreOf(judged, subject, matching),
    baseline: { answer, ...scoreOf(unread, subject, matching) },
    overBaseline: leadOver(unread),
    overFirst: first?.length === judged.length ? leadOver(first) : undefined,
  };
}

/** By property, then by cause. Properties that are not scored count too. */
export function failuresIn(answers: AnswerSet[]): { property: string; cause: FailureCause; records: number }[] {
  const tallies = new Map<string, { property: string; cause: FailureCause; records: number }>();
  for (const [property, { failure: cause }] of answers.flatMap((each) => Object.entries(each))) {
    const key = `${property} ${cause}`;
    if (cause) tallies.set(key, { property, cause, records: (tallies.get(key)?.records ?? 0) + 1 });
  }
  return [...tallies.values()].sort((a, b) => b.records - a.records);
}

export function scoreOf(judgements: Judgement[], subject: Subject, matching: Matching): Score {
  const exact = judgements.filter(({ missed, wrong }) => missed.length + wrong.length === 0);
  const score = { ...measuresOf(judgements.map(matchCountsOf)), exact: share(exact.length, judgements.length) };
  if (!hasClasses(subject)) return score;
  const classes = classScores(judgements, subject, matching);
  const f1Sum = classes.reduce((sum, { f1 }) => sum + (f1 ?? 0), 0);
  return { ...score, macroF1: share(f1Sum, classes.length), classes };
}

/** Each class that is a label or an answer, the commonest label first. */
function classScores(judgements: Judgement[], subject: Subject, matching: Matching): (Measures & { value: Json })[] {
  const tallies = new Map<string, MatchCounts & { value: Json }>();
  for (const kind of ["found", "missed", "wrong"] as const) {
    for (const value of judgements.flatMap((judgement) => judgement[kind])) {
      const key = matchKey(value, subject, matching);
      const tally = tallies.get(key) ?? { value, found: 0, missed: 0, wrong: 0 };
      tally[kind]++;
      tallies.set(key, tally);
    }
  }
  return [...tallies]
    .sort(([keyA, a], [keyB, b]) => b.found + b.missed - a.found - a.missed || (keyA < keyB ? -1 : 1))
    .map(([, tally]) => ({ value: tally.value, ...measuresOf([tally]) }));
}

/** One mistake, with the first record that it was made on. */
export interface Miss {
  property: string;
  label: Json[];
  answer: Json[];
  failure?: FailureCause;
  /** How many records have this label and this answer. */
  records: number;
  id: string;
  text: string;
}

/** A wrong value is worse than a missing one, and a frequent mistake than a rare one. The properties take turns. */
export function worstMisses(byProperty: Map<string, Judged[]>, limit: number): Miss[] {
  return [...byProperty]
    .flatMap(([property, judged]) => missesOf(property, judged).map((miss, turn) => ({ miss, turn })))
    .sort((a, b) => a.turn - b.turn)
    .slice(0, limit)
    .map(({ miss }) => miss);
}

function missesOf(property: string, judged: Judged[]): Miss[] {
  const groups = new Map<string, { miss: Miss; wrong: number; missed: number }>();
  for (const { record, label, answer, wrong, missed } of judged) {
    if (wrong.length + missed.length === 0) continue;
    const key = stableJson([label, answer.items, answer.failure ?? null]);
    const { id, text } = record;
    const miss = { property, label, answer: answer.items, failure: answer.failure, records: 0, id, text };
    const group = groups.get(key) ?? { miss, wrong: 0, missed: 0 };
    group.miss.records++;
    group.wrong += wrong.length;
    group.missed += missed.length;
    groups.set(key, group);
  }
  return [...groups.values()].sort((a, b) => b.wrong - a.wrong || b.missed - a.missed).map(({ miss }) => miss);
}
