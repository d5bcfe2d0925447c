/** A label or an answer. `null`, like an empty list, says that the text has no value. */
export type Value = string | number | boolean | null | readonly Value[] | { readonly [key: string]: Value };

export interface Example {
  id: string;
  text: string;
  value: Value;
  /** False for a label that was not drawn at random, such as a correction: it trains, and is never scored. */
  measures: boolean;
  /** People coded something that no answer can be. It is never trained on, and any value given for its text is wrong. */
  isUnfit?: true;
}

/** What a property's type allows: one of a fixed set, several of them, free text, a list of texts, or anything else. */
export type Shape = "class" | "classes" | "text" | "texts" | "other";

/** How a property is learned. Its shape and its labels decide. */
export type Method = "class" | "classes" | "span" | "spans";

export type ClassName = { text: string; value: Value };

export interface TrainingSet {
  name: string;
  shape: Shape;
  examples: readonly Example[];
  /** What the classes are called, and the parts of their descriptions. They train, and are never checks. */
  names?: readonly ClassName[];
  /** Held-out answers come from this share of the other texts, which shows what fewer labels would score. */
  trainingShare?: number;
}

/** Why a property gets no classifier or tagger. Equal texts are still matched. */
export type Obstacle =
  | { reason: "type" }
  | { reason: "tooFewLabels"; texts: number; needed: number; unfit: number }
  | { reason: "singleClass"; value: Value }
  | { reason: "notInText"; shareInText: number };

export interface Scored {
  value: Value;
  /** Higher is surer, and 0 is a blind guess. Only a calibration makes a confidence of it. */
  score: number;
}

/** What a learner says of a text that is unlike those it was trained on. */
export const ABSTENTION: Scored = { value: null, score: 0 };

export interface LearnerAnswer extends Scored {
  source: "classifier" | "tagger";
  /** How much the text's words add to a classifier's best class. For a coded text it is about 1 or more. */
  support?: number;
  /** The learner was trained on a text with the same template. Such answers are easier, and are measured apart. */
  isTemplateMatch?: true;
}

export interface SameTextAnswer extends Scored {
  source: "sameText";
  /** The share of the text's labels that have this value. */
  agreement: number;
  /** The score of a learner that never saw the text, where it gives this value too. */
  learnerScore?: number;
}

export type Answer = LearnerAnswer | SameTextAnswer;

export interface Reasons {
  /** Exact parts of the text: the words that weighed most, or the tagged spans. */
  evidence: string[];
  /** The next likeliest values, best first. Their scores only rank them. */
  alternatives: Scored[];
}

/** A classifier or a tagger. */
export interface Learner {
  answer(text: string): LearnerAnswer;
  evidence(text: string, value: Value): string[];
  alternatives(text: string, value: Value): Scored[];
}

/** What is answered for a measuring example when its own label is not known. */
export interface HeldOut {
  id: string;
  textHash: string;
  template: string;
  label: Value;
  isUnfit?: true;
  /** True for one example of each distinct text. Repeats are not independent checks. */
  independent: boolean;
  /** Whether another example has this text. */
  repeated: boolean;
  /** From a learner that saw no text of this template. */
  learner?: LearnerAnswer & { right: boolean };
  /** From a learner that saw other texts of this template, and not this one. */
  sameTemplate?: LearnerAnswer & { right: boolean };
  /** From the other examples with this text, where most of them agree. */
  sameText?: SameTextAnswer & { right: boolean };
}

/** Work that pauses every few milliseconds, so that its caller can yield to the event loop, or stop. */
export type Steps<Result> = Generator<void, Result, void>;
