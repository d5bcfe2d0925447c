import { lookUp } from "../../base/data.js";
import type { ErrorCode } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import { savedByLearning } from "../../models/limits/usage.js";
import type { Usage } from "../../models/model.js";
import { judgeParts } from "./findings.js";
import { type LearningResults, type LearningScore, scoreLearning } from "./learning.js";
import {
  failuresIn,
  type Judged,
  judgeAll,
  type Miss,
  type PropertyScore,
  scoreProperty,
  worstMisses,
} from "./score.js";
import type { AnswerSet, Labelled, Matching, Subject } from "./types.js";

/** What one config answered. */
export interface ConfigAnswers {
  name: string;
  model: string;
  recordsPerPrompt: number;
  /** Those that it asks for. */
  properties: string[];
  /** For each record. Undefined where the work stopped first. */
  answers: (AnswerSet | undefined)[];
  learning?: LearningResults[];
  usage: Usage;
  durationMs: number;
}

/** For a property that learns, the score is that of the learner and the model together. */
export type ScoredProperty = PropertyScore & { learning?: LearningScore };

export interface ConfigScores extends Omit<ConfigAnswers, "properties" | "answers" | "learning"> {
  properties: ScoredProperty[];
  /** Asked for, but without labels. */
  unscored: string[];
  /** The part of the cost that a run would not spend, as it learns those records. */
  costSaved?: number;
  failures: ReturnType<typeof failuresIn>;
  misses: Miss[];
}

export interface Scorecard {
  sampled: number;
  /** Why some of the sample was not answered. */
  stopped?: string;
  code?: ErrorCode;
  configs: ConfigScores[];
  /** The scored records, with an entry in `answers` for each config. */
  records: { id: string; labels: Record<string, Json[]>; answers: AnswerSet[] }[];
}

interface Evaluated {
  subjects: Subject[];
  records: Labelled[];
  asked: ConfigAnswers[];
  matching: Matching;
  misses: number;
}

/** All configs are scored on the same records: those that each of them has answered. */
export function scorecardOf(evaluated: Evaluated): Scorecard {
  const { subjects, asked, matching } = evaluated;
  const isAnswered = (_: unknown, index: number): boolean => asked.every(({ answers }) => answers[index]);
  const records = evaluated.records.filter(isAnswered);
  const answered = asked.map((config) => ({ ...config, answers: config.answers.filter(isAnswered) as AnswerSet[] }));
  let first: Map<string, Judged[]> | undefined;
  const configs = answered.map(({ answers, properties, learning, ...config }): ConfigScores => {
    const own = subjects
      .filter(({ name }) => properties.includes(name))
      .flatMap((subject): [Subject, Judged[]][] => {
        const whole = judgeAll(records, answers, subject, matching);
        return [[subject, whole], ...judgeParts(whole, subject, matching)];
      });
    const judged = new Map(own.map(([{ name }, whole]) => [name, whole]));
    const scores = own.map(([subject, whole]) => {
      const learned = learning?.find(({ property }) => property === subject.name);
      return {
        ...scoreProperty(whole, subject, matching, first?.get(subject.name)),
        learning: learned && scoreLearning(learned, whole, evaluated.records, { ...evaluated, subject }),
      };
    });
    first ??= judged;
    return {
      ...config,
      properties: scores,
      unscored: properties.filter((name) => !judged.has(name)),
      ...savingOn(answers, properties, config.usage),
      failures: failuresIn(answers),
      misses: worstMisses(judged, evaluated.misses),
    };
  });
  const answersTo = (index: number): AnswerSet[] => answered.map(({ answers }) => answers[index] ?? {});
  const scored = records.map(({ id, labels }, index) => ({ id, labels, answers: answersTo(index) }));
  return { sampled: evaluated.records.length, configs, records: scored };
}

function savingOn(answers: AnswerSet[], properties: string[], { cost }: Usage): { costSaved?: number } {
  const learned = answers.filter((own) => properties.every((name) => lookUp(own, name)?.source === "learned")).length;
  const costSaved = savedByLearning(cost ?? null, { asked: answers.length, learned });
  return costSaved ? { costSaved } : {};
}
