// What the page and its server exchange. The page's script imports this file, so nothing imported here may need Node.
import type { ClassTotal } from "../learn/estimates/totals.js";
import type { PropertyInfo } from "../review/types.js";

export interface Code {
  name: string;
  /** Other words for it. */
  variants: string[];
}

export type CodeList = { property: string; codes: Code[] }[];

export interface Columns {
  text: string[];
  /** Partly coded by people. */
  coded: string[];
  cost?: string;
  asset?: string;
  date?: string;
}

/** "" means no column. */
export type ColumnChange = Partial<Columns>;

export interface CodeName {
  property: string;
  name: string;
}

/** One change to the config. It names only what it changes, so that edits from two tabs both hold. */
export type Edit =
  | { kind: "add"; property: string; code: Code }
  | { kind: "change"; from: CodeName; code: Code }
  | { kind: "merge"; codes: CodeName[]; into: CodeName; words: string[] }
  | { kind: "move"; codes: CodeName[]; property: string }
  | { kind: "remove"; codes: CodeName[] }
  | { kind: "renameProperty"; property: string; name: string }
  | { kind: "columns"; columns: ColumnChange }
  | { kind: "replace"; list: CodeList };

/** Of the records that name a code: their shares of the file, from 0 to 1. */
export interface Covered {
  share: number;
  costShare: number;
}

export type CoveredCode = Code & Covered & { examples: string[] };

/** The file, measured against the code list. */
export interface Survey {
  rows: number;
  columns: string[];
  /** Absent, with a `problem`, where the config's columns do not fit the file. */
  coverage?: Covered & { properties: (Covered & { property: string; codes: CoveredCode[] })[] };
  /** The best terms that the list lacks. */
  terms: CoveredCode[];
  hasLongTexts?: boolean;
  problem?: string;
}

/** One property's largest classes. */
export interface Ranking {
  /** As the queue names it. */
  property: string;
  /** The column that is added up. Without it, records are counted. */
  sum?: string;
  total: number;
  values: ClassTotal[];
  /** How many of the first ranks have an interval that overlaps no other. */
  settled: number;
  /** Each of the top three ranks is settled, or a tie. */
  canStop: boolean;
  /** Two classes whose order, among the top three, is not settled. */
  rivals?: [string, string];
  /** After each training: the mean half-width of the top intervals, as a share of the total. */
  margins: { checks: number; margin: number }[];
}

export interface Status {
  /** Grows with each change of the rest. */
  version: number;
  columns: Columns;
  codes: CodeList;
  /** Changes when the survey would. */
  surveyKey: string;
  /** How many decisions stand, by property and then by value. */
  decided: [property: string, [value: string, count: number][]][];
  /** Absent until there are suggestions for the present list. `key` changes with them, and `list` when earlier ones no longer hold. */
  review?: {
    key: string;
    list: string;
    properties: PropertyInfo[];
    /** For each property, the decisions of the present audit. */
    audited: number[];
  };
  rankings: Ranking[];
  /** Changes with the report. Absent until there is one. */
  reportKey?: string;
  /** The file has rankings, but too many rows for a report. */
  isTooLarge: boolean;
  /** What is being done in the background. */
  work?: string;
  /** Why the last background work failed. */
  problem?: string;
  /** The config names a language model, which the page never asks. */
  hasModel: boolean;
}

/** What the page can ask of its server, besides what the review page can. */
export interface OpenApi {
  /** Waits a moment for a version other than `known`. */
  status(request: { known?: number }): Promise<Status>;
  survey(request: object): Promise<Survey>;
  /** A list from the file's own terms. It is not saved. */
  propose(request: object): Promise<CodeList>;
  edit(request: Edit): Promise<Status>;
  retry(request: object): Promise<Status>;
}

/** The files, by the names that the user gave. */
export interface FileNames {
  config: string;
  output: string;
  /** Suggested for the saved report. */
  report: string;
}
