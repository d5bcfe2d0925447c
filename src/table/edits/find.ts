import { chunks } from "../../base/data.js";
import { textCellsKey } from "./pairing.js";
import { type EditSearch, type Edits, Placing } from "./placing.js";

/** The rows of this many texts are in memory at once. */
const TEXTS_A_ROUND = 100_000;

/** Joins the edits that an edition holds with those made since, and finds their rows in the input. */
export function findEdits(search: EditSearch): Edits {
  const { edition, comparison, table, writtenRows, isInPlace } = search;
  const placing = new Placing(search);
  const keys = new Set(comparison?.touched);
  for (const rows of edition.editedRows > 0 || isInPlace ? writtenRows() : []) {
    for (const row of rows) if (row.edited || (isInPlace && row.own)) keys.add(textCellsKey(row, edition.textColumns));
  }
  for (const round of chunks([...keys], TEXTS_A_ROUND).map((part) => new Set(part))) {
    const written = grouped(writtenRows(), edition.textColumns, round);
    const saved = comparison && grouped(comparison.saved.batches(), comparison.textColumns, round);
    const given = grouped(table.batches(), placing.textColumns, round);
    for (const key of round) {
      const rows = (written.get(key) ?? []).map((row) => placing.withEdits(row));
      const inFile = rows.filter(({ isAway }) => !isAway);
      if (comparison?.touched.has(key)) comparison.compare(inFile, saved?.get(key) ?? []);
      placing.place(rows, given.get(key) ?? []);
    }
  }
  return placing.edits();
}

function grouped<T extends { cells: string[] }>(
  batches: Iterable<T[]>,
  textColumns: number[],
  keys: Set<number>,
): Map<number, T[]> {
  const groups = new Map<number, T[]>();
  for (const rows of textColumns.includes(-1) ? [] : batches) {
    for (const row of rows) {
      const key = textCellsKey(row, textColumns);
      if (keys.has(key) && !groups.get(key)?.push(row)) groups.set(key, [row]);
    }
  }
  return groups;
}
