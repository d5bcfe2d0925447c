import type { Json } from "../base/json.js";
import type { Review, Signature } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import type { LinkTarget } from "../extract/plan/lookups.js";
import type { Evidence, Guidance, Input } from "../extract/values/types.js";
import type { TrainedPredictor } from "../learn/index.js";
import { type Learnable, shapeOf } from "../learn/labels/read.js";
import type { Column } from "./listing.js";

/** A property under review. A link has the nodes that it may point to. */
export type ReviewedProperty = Learnable & { targets?: LinkTarget[] };

/** Its classes, if it has any, are those that training found. */
export const isFreeText = ({ field, index }: Learnable): boolean => !index && shapeOf(field).startsWith("text");

/** One stored answer: held, written or blank. */
export interface ReviewCandidate {
  /** A node's name, or in a file the key of a text. */
  record: string;
  rule: Rule;
  textHash: string;
  answer: Review["answer"] & { evidence?: Evidence[] };
  isHeld: boolean;
  /** Stands in for the answer's evidence, where that is left out. */
  hasEvidence?: boolean;
  /** The ids of a file's rows that have the text. */
  rows?: string[];
}

/** A person's decision about one candidate. */
export interface CandidateReview<Own extends ReviewCandidate = ReviewCandidate> {
  candidate: Own;
  review: Review;
}

/** Why a decision was not applied. */
export type Refusal = { status: "stale" | "failed"; message: string };

/** A stored decision, with the name of its record. */
export type StoredDecision = Review & { record: string };

/** Where answers and decisions are kept: a pipeline's nodes and RAW, or a file. The queue knows nothing else. */
export interface ReviewSource<Own extends ReviewCandidate = ReviewCandidate> {
  /** Tells it from the other sources of its project or machine. */
  readonly id: string;
  readonly title: string;
  /** Six hex digits that name the present records, which the next export or another config may replace. */
  readonly population?: string;
  readonly properties: ReviewedProperty[];
  readonly guidance: Guidance;
  /** What the last run trained, if anything. */
  readonly trained?: TrainedPredictor;
  /** Decided or not. For an audit the written and the blank answers too, and otherwise only the held values. */
  candidates(isAudit: boolean): Promise<Own[]>;
  /** For each, its records' cells in the column that `choose` picks. */
  amounts(candidates: Own[], choose: (columns: Column[]) => Column): Promise<Json[][]>;
  /** All that are stored now, anybody's, and those taken back too. */
  decisions(): Promise<StoredDecision[]>;
  /** The text of each, or undefined where the text or the target has changed since it was answered. */
  texts(candidates: Own[]): Promise<(Input[] | undefined)[]>;
  /** For each, undefined once it is stored and written. */
  apply(decisions: CandidateReview<Own>[]): Promise<(Refusal | undefined)[]>;
  takeBack(decisions: StoredDecision[], by: Signature): Promise<(Refusal | undefined)[]>;
  /** The time, by the clock that answers are stamped with. */
  now(): string;
  /** Ends the review. A file's output is then written. */
  close?(): Promise<void>;
}

export const stale = (message: string): Refusal => ({ status: "stale", message });

export const CHANGED = stale("Its text or value has changed since it was shown.");

export const decidedBy = ({ reviewer }: Signature): Refusal => stale(`${reviewer} has decided it meanwhile.`);
