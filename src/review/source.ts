import type { Json } from "../base/json.js";
import type { Review, Signature } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import type { LinkTarget } from "../extract/plan/lookups.js";
import type { Evidence, Guidance, Input } from "../extract/values/types.js";
import type { Calibrations } from "../learn/knowledge.js";
import type { Learnable } from "../learn/labels.js";
import type { Learned } from "../learn/learners/index.js";

/** A property under review. A link has the nodes that it may point to. */
export type ReviewedProperty = Learnable & { targets?: LinkTarget[] };

/** One stored answer with a value, held or written. */
export interface Reviewable {
  /** A node's name, or in a file the key of a text. */
  record: string;
  rule: Rule;
  textHash: string;
  answer: Review["answer"] & { evidence?: Evidence[] };
  isHeld: boolean;
  /** The ids of a file's rows that have the text. */
  rows?: string[];
}

/** A person's word on one candidate. */
export interface Ruling<Own extends Reviewable = Reviewable> {
  candidate: Own;
  review: Review;
}

/** Why a decision was not applied. */
export type Unsaved = { status: "stale" | "failed"; message: string };

/** A stored decision, with the name of its record. */
export type Decided = Review & { record: string };

/** Where answers and decisions are kept: a pipeline's nodes and RAW, or a file. The queue knows nothing else. */
export interface ReviewSource<Own extends Reviewable = Reviewable> {
  readonly id: string;
  readonly title: string;
  readonly subjects: ReviewedProperty[];
  readonly guidance: Guidance;
  /** Before any audit. A property that does not learn has none. */
  readonly calibrations: Calibrations;
  learned(): Promise<Learned | undefined>;
  /** Decided or not. */
  candidates(includesWritten: boolean): Promise<Own[]>;
  /** All that are stored now, anybody's, and those taken back too. */
  decisions(): Promise<Decided[]>;
  /** The text of each, or undefined where the text or the target has changed since it was answered. */
  texts(candidates: Own[]): Promise<(Input[] | undefined)[]>;
  /** For each, undefined once it is stored and written. */
  apply(rulings: Ruling<Own>[]): Promise<(Unsaved | undefined)[]>;
  takeBack(decisions: Decided[], by: Signature): Promise<(Unsaved | undefined)[]>;
  /** The time, by the clock that answers are stamped with. */
  now(): string;
}

export const stale = (message: string): Unsaved => ({ status: "stale", message });

export const decidedBy = ({ reviewer }: Signature): Unsaved => stale(`${reviewer} has decided it meanwhile.`);

export type CheckedValue = { value: Json; verdict: Review["verdict"] };
