// Which records check the predictions, and what each is taken to have been predicted as.
import type { Review } from "../../extract/merge/review.js";
import { learnedBy, sourceOf } from "../../extract/values/source.js";
import type { Basis } from "../calibration/basis.js";
import { textHash } from "../learners/text.js";
import type { PropertyModel } from "../learners/trained-model.js";
import type { Answer, Value } from "../learners/types.js";
import { agree, groupBy, itemsOf, valueKey } from "../learners/values.js";
import { CODED_SAMPLE, FEWEST_CHECKS, type Term } from "./totals.js";

/** Records count as alike if they have the same prediction, and a score in the same one of this many bands. */
const SCORE_BANDS = 5;

/** One property of a record that has a text. */
export interface RecordFacts {
  text: string;
  /** Of the text, for a caller that has it already. */
  hash?: string;
  /** A person's, or else ours, whether written or held. */
  value: Value;
  source?: "person" | "learned" | "model";
  decision?: Pick<Review, "id" | "time" | "audit" | "answer">;
  /** What the latest learner answered, where that is stored. It has no score. */
  latest?: { value: Value; by: string };
}

export interface Evidence {
  learner?: PropertyModel;
  /** The learner's answer, for a caller that has it already. */
  answer?(text: string, hash: string): Answer | undefined;
  /** For each decision of an audit, by its id: the chance that it was drawn. */
  chances: Map<string, number>;
  /** Whether the uncoded records look unlike the coded ones, which then cannot check them. */
  looksDifferent: boolean;
}

/** What the estimator needs of a record besides its value and amount. */
export type Prediction = Pick<Term, "check" | "group"> & { predicted: Value };

type Guess = { value: Value; score: number; source?: Answer["source"] };
type Row = Pick<RecordFacts, "source" | "decision"> & { hash: string; guess: Guess; isCoded: boolean; chance?: number };

/** A tagger's held-out answers are stored as hashes, so they cannot be used here. */
export const isClassifier = (learner?: PropertyModel): boolean => learner?.method?.startsWith("class") === true;

/** The checks are an audit's if there is one, and otherwise the coded records. With neither, there is no basis. */
export function predictionsFor(
  records: RecordFacts[],
  { learner, answer = (text) => learner?.answer(text), chances, looksDifferent }: Evidence,
): { basis: Basis; predictions: Prediction[] } | undefined {
  const classifier = isClassifier(learner) ? learner : undefined;
  const codedTexts = new Set(classifier?.measuringTexts());
  const audited = new Set(records.flatMap(({ decision }) => (decision && chances.has(decision.id) ? decision.id : [])));
  const basis = audited.size >= FEWEST_CHECKS ? "audit" : codedTexts.size > 0 && !looksDifferent && "coded";
  if (!basis) return undefined;

  const chanceOf = ({ decision }: RecordFacts) =>
    basis === "audit" && decision ? chances.get(decision.id) : undefined;
  // Scores serve only to tell which checks are like the reviewed records.
  const isReviewed = records.some((record) => record.decision && chanceOf(record) === undefined);
  const guessFor = guesser(classifier, answer, basis, isReviewed);
  const rows = records.map((record): Row => {
    const { text, hash = textHash(text), source, decision } = record;
    const isCoded = source === "person" && !decision && codedTexts.has(hash);
    return { source, decision, hash, isCoded, chance: chanceOf(record), guess: guessFor(record, hash) };
  });
  const openShareOf = isReviewed ? openShares(rows) : () => 1;
  const repeated = [...groupBy(rows, ({ hash }) => hash)].filter(([, alike]) => alike.length > 1);
  const groups = new Map(repeated.map(([hash], group) => [hash, group]));
  const predictions = rows.map((row): Prediction => {
    const { guess, hash, source, chance, decision, isCoded } = row;
    const [predicted, group] = [guess.value, groups.get(hash)];
    // People coded each repeat of a text by itself, so an answer that rests on their labels is no single guess.
    if (source !== "person") return { predicted, group: guess.source === "sameText" ? undefined : group };
    if (chance === undefined) {
      return {
        predicted,
        check: isCoded && basis === "coded" ? { sample: CODED_SAMPLE, weight: openShareOf(row) } : undefined,
      };
    }
    return { predicted, group, check: { sample: decision?.audit ?? "", weight: (1 / chance - 1) * openShareOf(row) } };
  });
  return { basis, predictions };
}

/**
 * Checked and unchecked records must be predicted alike, and stored answers are of many trainings. So the latest
 * classifier answers for all, each without its own label. The language model's answers stand where an audit checks them.
 */
function guesser(
  classifier: PropertyModel | undefined,
  answer: Required<Evidence>["answer"],
  basis: Basis,
  needsScores: boolean,
): (record: RecordFacts, hash: string) => Guess {
  const heldOut = groupBy(classifier?.heldOut({ all: true }) ?? [], (own) => own.textHash);
  const answers = new Map<string, Answer | undefined>();
  return ({ text, value, source, decision, latest }, hash) => {
    const stored = { value: decision ? decision.answer.value : value, score: 0 };
    const by = decision ? sourceOf(decision.answer.model) : source;
    // A blank has no source, so an audited one must not be told apart by it.
    const isModels = by === "model" && itemsOf(stored.value).length > 0;
    if (!classifier || (isModels && basis === "audit")) return stored;
    const trained = source === "person" ? heldOut.get(hash) : undefined;
    const own = trained?.find(({ label }) => agree(classifier.shape, label, value)) ?? trained?.[0];
    if (!own && latest && !needsScores)
      return { value: latest.value, score: 0, source: latest.by === learnedBy("sameText") ? "sameText" : "classifier" };
    if (!own && !answers.has(hash)) answers.set(hash, answer(text, hash));
    return (own ? (own.sameText ?? own.sameTemplate ?? own.learner) : answers.get(hash)) ?? { value: null, score: 0 };
  };
}

/**
 * A check stands for the records that are like it. People go on to review the doubtful ones among those, whose errors
 * would then be corrected twice. This gives the share of them that nobody has decided since.
 */
function openShares(rows: Row[]): (check: Row) => number {
  const uncoded = rows.filter(({ isCoded, chance }) => !isCoded && chance === undefined);
  const scores = uncoded.map(({ guess }) => guess.score).sort((a, b) => a - b);
  const cuts = Array.from(
    { length: SCORE_BANDS },
    (_, band) => scores[Math.floor((band * scores.length) / SCORE_BANDS)],
  );
  const kindOf = ({ guess }: Row): string =>
    `${cuts.findLastIndex((cut = 0, band) => band === 0 || cut <= guess.score)} ${valueKey("other", guess.value)}`;
  const kinds = new Map(
    [...groupBy(uncoded, kindOf)].map(([kind, alike]) => {
      const open = alike.filter(({ source }) => source !== "person").length;
      return [kind, { open, decidedAt: alike.flatMap(({ decision }) => decision?.time ?? []) }];
    }),
  );
  return (check) => {
    const { open = 0, decidedAt = [] } = kinds.get(kindOf(check)) ?? {};
    const since = check.decision?.time;
    const decided = since ? decidedAt.filter((time) => time > since).length : decidedAt.length;
    return decided > 0 ? open / (open + decided) : 1;
  };
}
