import type { Answer, Shape, Value } from "../learners/types.js";
import { agree, itemsOf } from "../learners/values.js";
import { type RightCount, smoothedShare } from "./bounds.js";
import { type Curve, confidenceAt, rounded } from "./curve.js";

/** The part of a calibration that picks an answer and gives it a confidence. */
export interface Judge {
  shape: Shape;
  /** The model is asked where the learner's score is under this. */
  askBelow: number;
  /** By kind of answer. */
  curves: Record<string, Curve>;
  /** The final answers, written or not, one for each distinct text. */
  overall: RightCount;
}

export interface ModelAnswer {
  value: Value;
  /** Whether the model's evidence was found in the text. */
  hasEvidence: boolean;
}

export interface Choice {
  value: Value;
  source: Answer["source"] | "model";
  /** The measured share of such answers that were right. Undefined while nothing has been measured. */
  confidence: number | undefined;
}

/** Answers of one kind share a curve, on which their score places them. */
export interface Signal {
  kind: string;
  score: number;
}

/** For a kind of answer that no check happened to show. */
const UNTESTED = 0.5;

/** Saying that there is no value is another skill than giving one, and is measured apart. */
const kindOf = (source: string, value: Value): string => (itemsOf(value).length > 0 ? source : `${source}Empty`);

export function learnedSignal(answer: Answer): Signal {
  const source = answer.source === "sameText" ? "sameText" : answer.isTemplateMatch ? "template" : "learner";
  return { kind: kindOf(source, answer.value), score: answer.score };
}

/** Evidence counts most. Then a surer learner speaks for the model where they agree, and against it where not. */
export function modelSignal(shape: Shape, { value, hasEvidence }: ModelAnswer, learned?: Answer): Signal {
  const score = hasEvidence ? 3 : 1;
  if (!learned) return { kind: kindOf("model", value), score };
  const doubt = 1 / (1 + learned.score);
  return agree(shape, value, learned.value)
    ? { kind: kindOf("agreed", value), score: score + 1 - doubt }
    : { kind: kindOf("model", value), score: score + doubt };
}

/** Whether the model is worth asking, given the learner's answer. */
export function needsModel({ askBelow }: Pick<Judge, "askBelow">, learned: Answer | undefined): boolean {
  return !learned || (learned.source !== "sameText" && (learned.score === 0 || learned.score < askBelow));
}

/** The final answer. The model's wins wherever it was worth asking. */
export function decide(judge: Judge, learned: Answer | undefined, model?: ModelAnswer): Choice | undefined {
  if (model && needsModel(judge, learned)) {
    const confidence = confidenceOf(judge, modelSignal(judge.shape, model, learned));
    return { value: model.value, source: "model", confidence };
  }
  return learned && { value: learned.value, source: learned.source, confidence: learnedConfidence(judge, learned) };
}

function learnedConfidence(judge: Judge, answer: Answer): number | undefined {
  const confidence = confidenceOf(judge, learnedSignal(answer));
  if (answer.source !== "sameText" || confidence === undefined) return confidence;
  // Where few texts repeat, this keeps a coded text from being trusted less than if nobody had coded it.
  const backing = confidenceAt(judge.curves[kindOf("learner", answer.value)], answer.learnerScore ?? 0) ?? 0;
  return rounded(Math.min(answer.agreement, Math.max(confidence, backing)));
}

function confidenceOf({ curves, overall }: Judge, { kind, score }: Signal): number | undefined {
  if (score <= 0) return 0;
  if (Object.keys(curves).length > 0) return confidenceAt(curves[kind], score) ?? UNTESTED;
  return overall.checks > 0 ? rounded(smoothedShare(overall)) : undefined;
}
