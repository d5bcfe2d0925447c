import type { Json } from "../../base/json.js";
import type { Author } from "../../extract/merge/authorship.js";
import type { TagIndex } from "../../extract/merge/links.js";
import type { Review } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import type { Field, Input } from "../../extract/values/types.js";
import type { TrainingStore } from "./store.js";

/** The part of a Dataset that training uses. It gathers facts, and the label collector decides what they mean. */
export interface TrainingData {
  readonly training: TrainingStore;
  /**
   * For a Dataset that gives positions. `basis` changes with the config that decides its labels, and `generation` with
   * a reset. After either, all labels are read again.
   */
  readonly version?: { basis: string; generation: string };
  learnables(): Promise<Learnable[]>;
  /**
   * The records with a value to learn from: all of them, or those after a position that an earlier batch gave. With
   * `hashesOnly`, a record that has a `textHash` may leave out texts that are costly to read.
   */
  labelled(
    from?: Position,
    options?: { hashesOnly: boolean },
  ): AsyncIterable<{ records: LabelledRecord[]; position?: Position }>;
  /**
   * The records that a run works on, coded or not. A Dataset with a `version` may give only a large part of them, and
   * with `isNewOnly` leaves out those that earlier runs have finished.
   */
  records(options: { isNewOnly: boolean }): AsyncIterable<ListedRecord[]>;
  /** The redacted inputs as they are now, by id. A record that is gone is absent. */
  texts(ids: string[]): Promise<Map<string, Input[]>>;
  /** Every stored review decision, including those taken back. */
  decisions(): Promise<Review[]>;
  /** For a Dataset in which listing them is costly. */
  hasDecisionsSince?(timeMs: number): Promise<boolean>;
  /** Why values were not trained on, and the remedy. `unfit` has the first few, and may quote them. */
  labelWarnings(rule: Rule, counts: LabelCounts, unfit: UnfitLabel[]): string[];
}

/** Plain JSON that only its Dataset reads. A Dataset that gives none is read whole in every run. */
export type Position = object;

/** A property that learns, as it is asked about. `index` resolves a link's tags. */
export interface Learnable {
  rule: Rule;
  field: Field;
  index?: TagIndex;
}

/** Without `inputs`, its text comes from `texts`. */
export type ListedRecord = { id: string; inputs?(): Input[] };

export interface LabelledRecord {
  id: string;
  /** Redacted. */
  inputs: Input[];
  /** Changes whenever the inputs do. */
  textHash?: string;
  /** Higher is more recent: a time, or a row's number. */
  recency: number;
  values: FoundValue[];
  /** It is from another file, and not among the Dataset's records or columns. */
  onlyTrains?: true;
}

/** A value in `learnFrom` or in the target, or a standing decision. Blanks are left out: null says that no value applies. */
export interface FoundValue {
  /** The rule's name. */
  property: string;
  value: Json;
  author: Author;
  isInLearnFrom: boolean;
  /** It has the form of an answer already, so the config's decimal separator does not apply. */
  isParsed?: boolean;
  /** Why the Dataset could not read it. */
  problem?: string;
}

/** How many records had a label or a correction, a value that does not fit, or a value of unknown origin. */
export type LabelCounts = { coded: number; corrected: number; unfit: number; untraced: number };

export type UnfitLabel = { id: string; problem: string };
