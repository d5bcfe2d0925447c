import { extended } from "../base/data.js";
import type { Column, ReportRecord } from "../dataset/listing.js";
import { documentOf } from "./document.js";
import type { Estimation } from "./estimation.js";
import type { ChartChoice, ListingSummary, Outcomes, PageData, RunSummary } from "./page-data.js";
import { rowOf } from "./rows.js";

export interface Contents {
  records: ReportRecord[];
  /** Whether the config asks for quotes, so that a value without one is worth a flag. */
  hasEvidence: boolean;
  /** What the records leave out. */
  notes: string[];
  outcomes: Outcomes;
}

export type Report = Contents &
  (RunSummary | ListingSummary) & {
    columns?: Column[];
    choice?: ChartChoice;
    estimations?: Estimation[];
    days?: (string | undefined)[];
  };

export function pageDataOf(report: Report): PageData {
  const { records, hasEvidence, notes, outcomes, columns = [], choice = {}, estimations = [], days, ...about } = report;
  const rows = records.map((record, row) => extended(rowOf(record, hasEvidence, estimations), { day: days?.[row] }));
  const trust = estimations.map(({ predictions, ...rest }) => rest);
  return { about, notes, outcomes, trust, columns: columns.map(({ name }) => name), choice, rows };
}

export function renderPage(data: PageData): string {
  return documentOf("report", data);
}
