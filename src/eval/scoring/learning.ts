import { lookUp, stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Method } from "../../learn/index.js";
import { hasClasses } from "./match.js";
import { share } from "./measures.js";
import { type Judged, judgeAll, type Score, scoreOf } from "./score.js";
import type { AnswerSet, Labelled, Matching, Subject } from "./types.js";

const MOST_CONFUSIONS = 5;

type Answerer = "learner" | "model" | "half" | "quarter";

/** A label that the other labels contradict. */
interface DoubtfulLabel {
  id: string;
  text: string;
  label: Json[];
  suggestion: Json[];
  confidence: number;
}

interface TrainingFacts {
  property: string;
  minAccuracy?: number;
  /** Null where only the model can answer a new text. */
  method: Method | null;
  /** No figure here rests on an audit, whether or not there is one. */
  basis: "coded";
  isAudited: boolean;
  taught: { labels: number; texts: number };
  /** How many of the model's answers decided where it is asked. Absent with no model. */
  modelChecks?: number;
  /** Coded records whose text others have too, and how many of them those others get right. No score counts on this. */
  sameText: { records: number; right: number };
  /** The most doubtful first. */
  doubts: DoubtfulLabel[];
}

/** What else was answered for a property that learns. Each list has an entry for each record of the sample. */
export interface LearningResults extends TrainingFacts, Partial<Record<Answerer, (AnswerSet | undefined)[]>> {
  /** For each accuracy, whether each record passes its threshold. */
  passing: { accuracy: number; records: boolean[] }[];
}

type Part = Omit<Score, "classes">;

/** `half` and `quarter` are the learner's, trained on that share of the labels. */
export interface LearningScore extends Omit<TrainingFacts, "property">, Partial<Record<Answerer, Part>> {
  /** The share of records that the model answered in the whole. */
  shareAsked: number | null;
  /** The share of records that get a value under each `minAccuracy`, and the share of those that is right. */
  written: { minAccuracy: number; records: number; share: number | null; right: number | null }[];
  confusions: { label: Json[]; answer: Json[]; records: number }[];
  doubtCount: number;
}

/** `whole` is the judged answers of learner and model together, for some of `records`. */
export function scoreLearning(
  { property, learner, model, half, quarter, passing, doubts, ...facts }: LearningResults,
  whole: Judged[],
  records: Labelled[],
  { subject, matching, misses }: { subject: Subject; matching: Matching; misses: number },
): LearningScore {
  const places = new Map(records.map((record, index) => [record, index]));
  const placeOf = ({ record }: Judged): number => places.get(record) as number;
  const partOf = (answers: (AnswerSet | undefined)[] | undefined): Part | undefined => {
    if (!answers) return undefined;
    const given = whole.map((own) => ({ [property]: lookUp(answers[placeOf(own)], property) ?? { items: [] } }));
    const scored = whole.map(({ record }) => record);
    const { classes, ...part } = scoreOf(judgeAll(scored, given, subject, matching), subject, matching);
    return part;
  };
  const written = passing.map(({ accuracy, records: passes }) => {
    const values = whole.filter((own) => passes[placeOf(own)] && own.found.length + own.wrong.length > 0);
    const right = share(values.filter(isRight).length, values.length);
    return { minAccuracy: accuracy, records: values.length, share: share(values.length, whole.length), right };
  });
  return {
    ...facts,
    ...(facts.method && { learner: partOf(learner), half: partOf(half), quarter: partOf(quarter) }),
    model: partOf(model),
    shareAsked: share(whole.filter(({ answer }) => model && answer.source !== "learned").length, whole.length),
    written,
    confusions: hasClasses(subject) || facts.method?.startsWith("class") ? confusionsIn(whole) : [],
    doubts: doubts.slice(0, misses),
    doubtCount: doubts.length,
  };
}

function isRight({ missed, wrong }: Judged): boolean {
  return missed.length + wrong.length === 0;
}

/** For a list, the items that were missed against those that were given in their place. */
function confusionsIn(judged: Judged[]): LearningScore["confusions"] {
  const pairs = new Map<string, LearningScore["confusions"][number]>();
  for (const { missed: label, wrong: answer } of judged) {
    if (label.length === 0 || answer.length === 0) continue;
    const key = stableJson([label, answer]);
    pairs.set(key, { label, answer, records: (pairs.get(key)?.records ?? 0) + 1 });
  }
  return [...pairs.values()].sort((a, b) => b.records - a.records).slice(0, MOST_CONFUSIONS);
}
