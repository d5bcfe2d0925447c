import { type Author, authorOf } from "../../extract/merge/authorship.js";
import { markIn, notesIn } from "../formats/notes.js";
import type { Row } from "../formats/table.js";
import type { Correction, Decided, OutputShape, WrittenRow } from "../store/snapshots.js";

/** What is known about one cell of the input from the outputs before it. */
export interface CellHistory {
  correction?: Correction;
  /** The input is an output, and the cell holds what we wrote. `given` is what it held before. */
  own?: { given: string; isTextChanged: boolean };
  /** The input is an output, and the cell shows a review decision. */
  decided?: Decided;
}

/** Most cells of an output have this history, so they share it. */
export const OWN_CELL: CellHistory = { own: { given: "", isTextChanged: false } };

/** What we and people did in earlier outputs, mapped to the current input's rows. */
export interface History {
  at(row: Row, columnName: string): CellHistory;
  /** The names of the columns that only people fill. */
  addedColumns: string[];
  /** Edited rows that the input no longer has, to be remembered with the next output. */
  awayRows(shape: OutputShape): WrittenRow[];
  /** The edited rows and cells that the next output will lack, and the corrections whose text has just changed. */
  counts: { lostRows: number; lostCells: number; outdated: number };
}

export const NO_HISTORY: History = {
  at: () => ({}),
  addedColumns: [],
  awayRows: () => [],
  counts: { lostRows: 0, lostCells: 0, outdated: 0 },
};

/** For an input that is itself an earlier output. Corrections made in the current output outrank those in the input. */
export function withInputHistory(ofOutput: History, ofInput: History): History {
  const at: History["at"] = (row, name) => {
    const inInput = ofInput.at(row, name);
    const { correction } = ofOutput.at(row, name);
    if (correction) return correction.isOutdated ? { own: inInput.own, correction } : { correction };
    return inInput.correction ? { ...inInput, correction: { ...inInput.correction, isFromInput: true } } : inInput;
  };
  return ofInput === NO_HISTORY ? ofOutput : { ...ofOutput, at };
}

/** Whose a cell is. `noteColumns` are those of its column, and `history` what `History.at` gives for it. */
export function authorOfCell(row: Row, noteColumns: number[], { own, correction, decided }: CellHistory): Author {
  return authorOf({
    isDecided: decided !== undefined,
    history: own ? "written" : correction && "replaced",
    mark: markIn(notesIn(row, noteColumns)),
  });
}
