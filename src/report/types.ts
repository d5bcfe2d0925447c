import type { Json } from "../base/json.js";
import type { PropertyType } from "../cdf/types.js";
import type { ValueSource } from "../extract/values/source.js";
import type { Input } from "../extract/values/types.js";
import type { PreviewProperty } from "../run/preview-types.js";
import type { ChartChoice, ListingSummary, RunSummary } from "./page-data.js";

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

/** One property of one record. `after` is its value; only a run or a preview has a `before`. */
export type ReportValue = Origin &
  Pick<PreviewProperty, "target" | "after"> &
  Partial<PreviewProperty> & {
    /** The answer that was taken back. */ undone?: Json;
  };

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

export interface Contents {
  records: ReportRecord[];
  /** Whether the config asks for quotes, so that a value without one is worth a flag. */
  hasEvidence: boolean;
  /** What the records leave out. */
  notes: string[];
}

export type Report = Contents & (RunSummary | ListingSummary) & { columns?: Column[]; choice?: ChartChoice };

/** All the records of a view or a file, a page at a time. `export` and `report` are made from it. */
export interface Listing {
  kind: ListingSummary["kind"];
  name: string;
  /** The extracted properties, by their targets' names. */
  properties: Column[];
  /** The headings of a record's id. */
  idColumns: string[];
  /** All the others, the texts among them. */
  columns: Column[];
  inputs: string[];
  redact: (text: string) => string;
  hasEvidence: boolean;
  /** How a file is written. A CSV that is made from it follows suit. */
  file?: { delimiter: string; decimalSeparator: "." | "," };
  /** About how many records there are, before any narrowing. */
  estimate: number;
  pages: AsyncIterable<ReportRecord[]>;
  /** Complete once the pages have been read. */
  notes: string[];
}
