// Cross-validation measures the coded records. It holds for the uncoded ones only while the learner is as sure of them.
import type { Answer } from "../learners/types.js";
import { itemsOf } from "../learners/values.js";
import { decide, type Judge, needsModel } from "./decision.js";
import type { Level } from "./levels.js";

/** Fewer new texts than this say nothing of the rest. */
const FEWEST_TEXTS = 10;
/** Standard errors by which two mean confidences must differ. */
const SIGNIFICANT = 3;
/** Other sites and later years differ by about this much, and the coded records still stand for them. */
const HARMLESS_DROP = 0.04;
/** Where the learner is less sure than on the coded records, it is also too sure: by this share of the drop, or more. */
const OVERCONFIDENCE = 0.75;
/** Up to this share of the coded records, repeats and templates hardly change their score. */
const MANY_MATCHES = 0.1;
/** An estimate is clearly under `minAccuracy` by this much, plus its own error. */
const MARGIN = { fixed: 0.01, ofOneValue: 0.15 };

/** The learner's answer to an uncoded record, without its value. */
export interface Scoring {
  confidence: number;
  /** It matches a coded text or template. */
  isMatch: boolean;
  isAsked: boolean;
}

/** Of the learner's confidence in the values that it gives to texts that match no coded one. */
export interface Spread {
  count: number;
  mean: number;
  variance: number;
}

/** How the coded records score when they are held out. */
export interface CodedScores {
  unseen: Spread;
  shareMatched: number;
}

/** How a sample of the uncoded records scores. */
export interface UncodedScores extends CodedScores {
  /** Of the values that the learner gives with no model. */
  confidences: number[];
  askedCount: number;
}

/** `sample` is drawn from all uncoded records, and `latest` from those that recent runs met. */
export type Uncoded = Record<"sample" | "latest", UncodedScores>;

/** `uncoded` is absent until they are scored. */
export type Scores = { coded: CodedScores; uncoded?: Uncoded };

/** Undefined for an answer of "no value". An abstention counts, at confidence 0: many of them show a difference. */
export function scoringOf(judge: Judge, answer: Answer | undefined, hasModel: boolean): Scoring | undefined {
  if (!answer || (itemsOf(answer.value).length === 0 && answer.score > 0)) return undefined;
  return {
    confidence: decide(judge, answer)?.confidence ?? 0,
    isMatch: answer.source === "sameText" || answer.isTemplateMatch === true,
    isAsked: hasModel && needsModel(judge, answer),
  };
}

export function spreadOf(confidences: number[]): Spread {
  const count = confidences.length;
  const mean = sumOf(confidences) / count || 0;
  return { count, mean, variance: sumOf(confidences.map((one) => (one - mean) ** 2)) / count || 0 };
}

/** Each template counts once in the spread, as it does among the coded records. */
export function uncodedScoresOf(scorings: (Scoring & { template: string })[]): UncodedScores {
  const unseen = scorings.filter(({ isMatch }) => !isMatch);
  const learned = scorings.filter(({ isAsked }) => !isAsked);
  return {
    unseen: spreadOf([...new Map(unseen.map(({ template, confidence }) => [template, confidence])).values()]),
    shareMatched: 1 - unseen.length / scorings.length || 0,
    confidences: learned.map(({ confidence }) => confidence),
    askedCount: scorings.length - learned.length,
  };
}

/** The coded records' repeats and templates flatter their score, and the uncoded ones have few such matches. */
export function lacksMatches({ coded, uncoded }: Scores): boolean {
  if (!uncoded || uncoded.sample.unseen.count < FEWEST_TEXTS) return false;
  return coded.shareMatched > Math.max(MANY_MATCHES, 2 * uncoded.sample.shareMatched);
}

/** Whether the coded records are clearly no random sample of all: the others are harder, easier, or lack their matches. */
export function differs(scores: Scores): boolean {
  const { coded, uncoded } = scores;
  return uncoded !== undefined && (Math.abs(dropOf(coded, uncoded.sample)) > HARMLESS_DROP || lacksMatches(scores));
}

/** Whether the values that a threshold lets through are estimated to be clearly under `minAccuracy`. */
export function fallsShort(
  { coded, uncoded }: Scores,
  level: Pick<Level, "confidence" | "shareRight">,
  minAccuracy: number,
): boolean {
  return Object.values(uncoded ?? {}).some((own) => {
    const passing = own.confidences.filter((confidence) => confidence >= level.confidence);
    const count = passing.length + own.askedCount;
    // The model's confidence is known only once it is paid for, so its values count as they were measured.
    const mean = (sumOf(passing) + own.askedCount * level.shareRight) / count;
    const estimate = mean - OVERCONFIDENCE * Math.max(0, dropOf(coded, own));
    return count > 0 && estimate < minAccuracy - MARGIN.fixed - MARGIN.ofOneValue / Math.sqrt(count);
  });
}

/** How much less sure the learner is of the uncoded records. 0 where that may be chance. */
function dropOf({ unseen: coded }: CodedScores, { unseen: uncoded }: UncodedScores): number {
  if (Math.min(coded.count, uncoded.count) < FEWEST_TEXTS) return 0;
  const drop = coded.mean - uncoded.mean;
  const error = Math.sqrt(coded.variance / coded.count + Math.max(coded.variance, uncoded.variance) / uncoded.count);
  return Math.abs(drop) > SIGNIFICANT * error ? drop : 0;
}

const sumOf = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);
