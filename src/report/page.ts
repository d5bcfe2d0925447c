import type { Column, ReportRecord } from "../dataset/listing.js";
import { documentOf } from "./document.js";
import type { ChartChoice, ListingSummary, PageData, RunSummary } from "./page-data.js";
import { rowOf } from "./rows.js";

export interface Contents {
  records: ReportRecord[];
  /** Whether the config asks for quotes, so that a value without one is worth a flag. */
  hasEvidence: boolean;
  /** What the records leave out. */
  notes: string[];
}

export type Report = Contents & (RunSummary | ListingSummary) & { columns?: Column[]; choice?: ChartChoice };

export function renderPage({ records, hasEvidence, notes, columns = [], choice = {}, ...about }: Report): string {
  const rows = records.map((record) => rowOf(record, hasEvidence));
  const data: PageData = { about, notes, columns: columns.map(({ name }) => name), choice, rows };
  return documentOf("report", data);
}
