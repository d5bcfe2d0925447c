import { chunks } from "../base/data.js";
import type { ReportRecord } from "../dataset/listing.js";
import { documentPieces } from "./document.js";
import type { Outcomes, PageData, RunSummary } from "./page-data.js";
import { rowOf } from "./rows.js";

const ROWS_A_PIECE = 100;

export interface Contents {
  records: ReportRecord[];
  /** Whether the config asks for quotes, so that a value without one is worth a flag. */
  hasEvidence: boolean;
  /** What the records leave out. */
  notes: string[];
  outcomes: Outcomes;
}

/** On a run or a preview. */
export type Report = Contents & RunSummary;

export function pageDataOf({ records, hasEvidence, notes, outcomes, ...about }: Report): PageData {
  const rows = records.map((record) => rowOf(record, hasEvidence));
  return { about, notes, outcomes, trust: [], columns: [], choice: {}, rows };
}

/** In pieces, since a large page as one string takes several times its size in memory. */
export function renderPage(data: PageData): Iterable<string> {
  return documentPieces("report", jsonPieces(data));
}

function* jsonPieces({ rows, ...rest }: PageData): Generator<string> {
  yield `${JSON.stringify(rest).slice(0, -1)},"rows":[`;
  for (const [at, some] of chunks(rows, ROWS_A_PIECE).entries())
    yield (at > 0 ? "," : "") + JSON.stringify(some).slice(1, -1);
  yield "]}";
}
