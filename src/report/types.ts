import type { Usage } from "../models/model.js";
import type { Estimate, PreviewRecord } from "../run/preview-types.js";
import type { Counts } from "../run/types.js";

export interface ReportRecord extends PreviewRecord {
  /** Why the text shown is not the one that was asked about. */
  note?: string;
}

/** What a run did, or what a preview says that one would do. */
export interface Report {
  kind: "run" | "preview";
  pipeline: string;
  runId: string;
  time: string;
  model: string;
  status: "success" | "failure";
  message: string;
  durationMs: number;
  counts: Pick<Counts, "processed" | "updated" | "failed" | "asked" | "empty">;
  usage: Usage;
  estimate?: Estimate;
  records: ReportRecord[];
  /** What the records leave out. */
  notes: string[];
}
