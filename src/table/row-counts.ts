export interface RowCounts {
  rows: number;
  failedRows: number;
  pendingRows: number;
  /** Rows that keep something that a person did in the output. */
  editedRows: number;
  /** Rows whose values were learned, with no model call. */
  learnedRows: number;
  /** By the name of each property that learns: the values of ours in the output. */
  ours: Record<string, { written: number; held: number }>;
}

export function noRows(): RowCounts {
  return { rows: 0, failedRows: 0, pendingRows: 0, editedRows: 0, learnedRows: 0, ours: Object.create(null) };
}
