// What the page's script is given. It runs in a browser, so nothing imported here may need Node.

import type { ValueSource } from "../extract/values/source.js";
import type { Basis } from "../learn/calibration/basis.js";
import type { Term } from "../learn/estimates/totals.js";
import type { Priced } from "../models/limits/usage.js";

/** A stretch of text, then the targets whose evidence covers it. */
export type Stretch = [text: string, ...targets: string[]];

/** What a run did, or what a preview says that one would do. */
export interface RunSummary {
  kind: "run" | "preview";
  pipeline: string;
  runId: string;
  time: string;
  model: string;
  status: "success" | "failure";
  message: string;
  durationMs: number;
  counts: Record<"processed" | "updated" | "failed" | "asked" | "empty", number>;
  usage: Work & { estimated: boolean };
  estimate?: Work & { records: number; seconds: number | null; isComplete: boolean };
}

type Work = Record<"modelCalls" | "inputTokens" | "outputTokens", number> & Partial<Priced> & { costSaved?: number };

/** The values that a view or a file holds now, whichever run wrote them. */
export interface ListingSummary {
  kind: "view" | "file";
  name: string;
  time: string;
  /** What narrows it, as the user gave it. */
  conditions: string[];
}

/** How many records had each outcome. A record counts once, so they add up. */
export type Outcomes = [outcome: string, records: number][];

/** How far one property's values and totals can be trusted. */
export interface Trust {
  property: string;
  /** Absent where no records check the predictions. */
  basis?: Basis;
  /** In sentences, with its basis and the values that it is of. */
  accuracy?: string;
  /** The uncoded records look unlike the coded ones. */
  looksDifferent?: boolean;
  /** Its values are listed classes or links, which may differ in case alone. */
  isCaseSensitive?: boolean;
}

/** What the chart shows first: an extracted property, the column to add up, and the one that splits its bars. */
export interface ChartChoice {
  chart?: string;
  sum?: string;
  split?: string;
  /** The trend's column of dates, and its unit. */
  over?: string;
  per?: string;
}

export interface PageValue extends Pick<Term, "predicted" | "check" | "group"> {
  target: string;
  /** A list's items, or a single value as a list of one. */
  after: string[];
  before?: string[];
  suggestion?: string[];
  source?: ValueSource;
  confidence?: number;
  /** Items of ours that no quote supports. */
  unquoted?: string[];
  /** The value, if it is one number. */
  amount?: number;
  hasNoText?: boolean;
  isChanged?: boolean;
  isUndone?: boolean;
  takenBack?: string[];
  cause?: string;
  remark?: string;
}

export interface PageRow {
  id: string;
  note?: string;
  inputs: { name: string; node?: string; stretches: Stretch[] }[];
  values: PageValue[];
  /** In the order of `columns`. */
  cells?: (string | number | null)[];
  /** In the trend's column, as YYYY-MM-DD. */
  day?: string;
}

export interface PageData {
  about: RunSummary | ListingSummary;
  notes: string[];
  outcomes: Outcomes;
  trust: Trust[];
  columns: string[];
  choice: ChartChoice;
  rows: PageRow[];
}
