import type { Json } from "../base/json.js";
import type { PropertyType } from "../cdf/types.js";
import type { ValueSource } from "../extract/values/source.js";
import type { Evidence, Input } from "../extract/values/types.js";
import type { Standing } from "../learn/calibration/basis.js";
import type { Accuracy } from "../learn/calibration/bounds.js";

/** What there is to review, in CDF or in a file. The page knows nothing else. */
export interface ReviewQueue {
  readonly about: QueueInfo;
  /** Undecided items, in the queue's order. */
  page(request: PageRequest): Promise<ItemPage>;
  /** What costs too much to work out for a whole page. Undefined for an unknown item. */
  details(item: string): Promise<ItemDetails | undefined>;
  /** What can be saved for a typed text. An empty one gives the first known values or link targets. */
  search(property: string, text: string, limit: number): Promise<Matches>;
  /** The value of the options that a person picked: one entry, or one for each item of a list. */
  check(property: string, entries: string[]): Promise<Checked>;
  /** An outcome for each decision. Two about the same item take effect in their order. */
  decide(decisions: Decision[]): Promise<DecisionOutcome[]>;
  progress(): Promise<ReviewProgress>;
}

export interface QueueInfo {
  /** Stays the same across restarts, and differs for each project, pipeline, file and audit. */
  id: string;
  /** The pipeline's or the file's name. */
  title: string;
  isAudit: boolean;
  /** An audit that goes on until the person stops. Nothing in it can be skipped. */
  isOpenEnded?: boolean;
  properties: PropertyInfo[];
}

export interface PropertyInfo {
  name: string;
  /** What to call it, where that differs. */
  title?: string;
  description?: string;
  /** A link is `direct`. */
  type: PropertyType;
  /** Whether there are values to search: an enum, allowed values, known classes or links. */
  hasOptions: boolean;
  /** The unit or the time zone that values are shown in. */
  unit?: string;
  /** What a typed value needs besides its type: "in bar, or with another unit". */
  form?: string;
}

/** A value as a person sees it. */
export interface Shown {
  /** Null is no value. */
  value: Json;
  /** One for a single value, one for each item of a list, and none for no value. `check` reads them back. */
  entries: string[];
}

/** A value to pick. */
export interface Option {
  /** As `check` reads it. */
  entry: string;
  meaning?: string;
  /** A code that the list lacks. It is added before it is saved. */
  isNew?: boolean;
}

export interface Matches {
  options: Option[];
  /** Set where the first option is the only one that the text can mean. It may be spelled just as the text is. */
  first?: "sole" | "asTyped";
  /** Why there is none. */
  problem?: string;
}

export type Checked = Shown | { problem: string };

/** One suggestion for one property, for all the records that share a text. In an audit, for one record. */
export interface ReviewItem {
  /** Stands for the property, the text and the suggestion, and is the same after a restart. */
  id: string;
  property: string;
  inputs: Input[];
  evidence: Evidence[];
  suggestion: Shown;
  confidence?: number;
  source?: ValueSource;
  /** The model's or the learner's name. */
  by?: string;
  recordCount: number;
  /** The ids of the first few records. */
  records: string[];
}

export interface ItemDetails {
  /** The next likeliest values, likeliest first, without the suggestion. */
  alternatives: Shown[];
  /** The nearest records that people have coded. */
  neighbours: { id: string; text: string; label: Shown }[];
}

export interface ItemFilter {
  property?: string;
  /** One of the suggestion's entries. */
  value?: string;
  /** The starts of words in the text, or phrases in quotes. */
  text?: string;
}

export interface PageRequest {
  filter: ItemFilter;
  /** Starts behind this item, decided or not. Starts at the top if it is absent or unknown. */
  after?: string;
  /** The items that the page has. */
  loaded?: string[];
  limit: number;
}

export interface ItemPage {
  items: ReviewItem[];
  /** The undecided items that match the filter, wherever the page starts. */
  matching: number;
  /** The suggested entries and their undecided items, most first, under the filter less its `value`. */
  values: { entry: string; count: number }[];
  /** The items whose texts a search has not reached, and which are in no count. Each request reaches further. */
  unsearched?: number;
  /** Those of the loaded items that somebody has decided. */
  decided?: string[];
}

export type Verdict =
  /** `value` is the suggestion as it was shown. Default: the item's present one. */
  | { kind: "confirm"; value?: Json }
  | { kind: "correct"; value: Json }
  | { kind: "noValue" }
  /** Undoes the decision with the id `decision`, so that the item is undecided again. */
  | { kind: "takeBack"; decision: string };

export interface Decision {
  /** Made by the page. The same decision may arrive twice, even after a restart: it counts once, and is `saved`. */
  id: string;
  item: string;
  verdict: Verdict;
}

/** `stale`: a text or target changed after it was shown, and was left alone. `failed` is worth another try. */
export type DecisionOutcome = { id: string } & ({ status: "saved" } | { status: "stale" | "failed"; message: string });

export interface ReviewProgress {
  /** Values, so an item counts once for each of its records. */
  decided: number;
  left: number;
  properties: PropertyProgress[];
}

export interface PropertyProgress extends Standing {
  name: string;
  left: number;
  /** Of the values that are written, or of all answers while none is. Absent with no checks. */
  accuracy?: Accuracy;
}
