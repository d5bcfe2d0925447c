import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import type { TagIndex } from "../../extract/merge/links.js";
import type { ValueSource } from "../../extract/values/source.js";
import type { FailureCause, Field } from "../../extract/values/types.js";

/** A property that is scored. */
export interface Subject {
  name: string;
  type: PropertyType;
  /** The column or property that holds its labels. */
  label: string;
  /** What the model may answer, where that is a closed list. */
  choices?: (string | number)[];
  learns?: boolean;
  /** For a link: resolves its tags. */
  index?: TagIndex;
  /** For findings. */
  parts?: Part[];
  /** For a part across a record's findings, where one value may rightly come several times. */
  countsRepeats?: boolean;
}

export type Part = Subject & { field: Field };

/** A record of the sample. */
export interface Labelled {
  id: string;
  /** As the model saw it, so redacted. */
  text: string;
  /** The right items, by property: none for "no value". A property that is absent is not scored here. */
  labels: Record<string, Json[]>;
}

/** What would be written for one property. A list of links can have both items and a failure. */
export interface ScoredAnswer {
  items: Json[];
  failure?: FailureCause;
  /** These three are for a property that learns. A value that would be held is scored like any other. */
  source?: ValueSource;
  confidence?: number;
  isHeld?: true;
}

export type AnswerSet = Record<string, ScoredAnswer>;

export const TEXT_MATCHES = ["exact", "words", "partial"] as const;

export interface Matching {
  text: (typeof TEXT_MATCHES)[number];
  /** The share of a label by which a number may be off. */
  tolerance: number;
  /** Labels and answers that stand for no value, such as NotStated. */
  noValue: string[];
}

/** One answer compared with its label. */
export interface Judgement {
  /** The label's items that the answer has. */
  found: Json[];
  missed: Json[];
  /** The answer's items that the label lacks. */
  wrong: Json[];
}

/** Where the labels are, and which of them count. */
export interface Labelling {
  /** From a property to its column or property, where that is not its own name or its target's. */
  sources: Map<string, string>;
  /** The properties whose blank label means "no value". Any other blank label is not scored. */
  blankIsNone: string[] | "all";
  /** A property is scored only on the records whose `source` lists it. Without `properties`, that goes for all. */
  listings: { source: string; properties?: string[] }[];
}

/** How the sample is drawn, read and scored. */
export interface Sampling {
  /** Absent: every labelled record of a table, or 200 of a view. */
  size?: number;
  seed: number;
  labelling: Labelling;
  matching: Matching;
  /** How many of the worst misses to list. */
  misses: number;
}
