import type { Config } from "../base/config/schema.js";
import type { Json } from "../base/json.js";
import type { PropertyType } from "../cdf/types.js";
import type { Reason } from "../extract/merge/need.js";
import type { Review } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import type { ValueSource } from "../extract/values/source.js";
import type { Evidence, Fault, Guidance, Input } from "../extract/values/types.js";
import type { TrainedPredictor } from "../learn/index.js";

/** Who gave a value, and how sure it is. */
export interface Origin {
  /** Absent where there is no value, or no way to tell. A list with any item of ours is ours. */
  source?: ValueSource;
  /** From 0 to 1: of the suggestion if there is one, or else of the value. */
  confidence?: number;
  /** A value that is held for review, and not written. */
  suggestion?: Json;
  /** The items of the value that the extractor wrote. Default: those that a change added. */
  ownItems?: Json[];
}

/** One property of one record. */
export interface ReportValue extends Origin {
  target: string;
  /** The value as it is now. */
  after: Json;
  evidence?: Evidence[];
  fault?: Fault;
  /** Why the property was not asked. */
  reason?: Reason;
  /** The review decision that the value shows. */
  decision?: Review;
  /** A learner's stored answer to the text, with the signature of the threshold policy that judged it. */
  learned?: { value: Json; by: string; policy: string };
  /** These three are set only in a report on a run or a preview. */
  before?: Json;
  isChanged?: boolean;
  undone?: Json;
}

export interface ReportRecord {
  /** A file's row has none. */
  space?: string;
  externalId: string;
  inputs?: Input[];
  properties: ReportValue[];
  /** In the order of the listing's `columns`. */
  cells?: Json[];
  /** The same cells as a file has them, for writing one like it. */
  spellings?: string[];
  /** What is amiss with the record as a whole, such as a text that has changed since. */
  note?: string;
}

/** An extracted property, or another that a record has, such as its cost or its asset. */
export interface Column {
  name: string;
  type: PropertyType;
  /** Of findings. */
  parts?: Column[];
  /** Why a column of numbers has to be taken as text, and the remedy. */
  doubt?: string;
}

/** All the records of a view or a file, a page at a time. `export` and `report` are made from it. */
export interface Listing {
  kind: "view" | "file";
  name: string;
  /** The extracted properties, by their targets' names. */
  properties: Column[];
  /** The names of all the extracted properties, also those that the narrowing leaves out. */
  targets: string[];
  /** The headings of a record's id. */
  idColumns: string[];
  /** All the other columns, the texts among them. Their cells are not redacted: see `withColumns`. */
  columns: Column[];
  /** The names of the columns that hold the text. */
  inputs: string[];
  report: Config["report"];
  redact: (text: string) => string;
  /** Those of `properties`, which tell free text from codes. */
  rules: Rule[];
  hasEvidence: boolean;
  /** How a file is written. A CSV that is made from it follows suit. */
  file?: { delimiter: string; decimalSeparator: "." | "," };
  /** About how many records there are, before any narrowing. */
  estimate: number;
  pages: AsyncIterable<ReportRecord[]>;
  /** Complete once the pages have been read. */
  notes: string[];
  measurements(): Promise<Measurements>;
}

/** What tells how right a listing's values are. `rules` are in the order of its `properties`. */
export interface Measurements {
  rules: Rule[];
  guidance: Guidance;
  decisions: Review[];
  /** What the last run trained, if anything. */
  trained?: TrainedPredictor;
}

/** Which records and properties to list. Each part that is given must hold. */
export interface Narrowing {
  /** `SPACE:ID` of a node, or the id of a row. */
  ids?: string[];
  properties?: string[];
  /** Each is `NAME=VALUE`. */
  where?: string[];
  /** Attached files are not downloaded, so `inputs` holds only a placeholder for each. */
  skipsFiles?: boolean;
}
