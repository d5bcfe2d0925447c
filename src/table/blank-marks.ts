// Some programs write a mark, such as R's NA, where a cell is blank. The file's other columns show that it is one.
import type { OpenTable, Row } from "./formats/table.js";

/** Up to four letters or signs. */
const MAY_BE_MARK = /^\D{1,4}$/;
const MOST_VALUES_KEPT = 100;

/** A column that holds codes. None of its `allowed` values is a mark. */
export interface CodeColumn {
  column: number;
  allowed: string[];
}

/** The values of a column that have no digits, and whether any has. */
type ColumnValues = { words: Set<string>; hasDigits: boolean };

/** The mark for a blank in each of these columns that has one. A column with an empty cell has none. */
export function blankMarksOf(table: OpenTable, columns: CodeColumn[]): Map<number, string> {
  const values = table.columns.map((): ColumnValues => ({ words: new Set(), hasDigits: false }));
  let full = columns;
  for (const rows of full.length > 0 ? table.batches() : []) {
    for (const { cells } of rows) {
      full = full.filter(({ column }) => cells[column]?.trim());
      if (full.length === 0) return new Map();
      for (const [column, own] of values.entries()) addCell(own, cells[column]?.trim() ?? "");
    }
  }
  return new Map(
    full.flatMap(({ column, allowed }) => {
      const own = values[column] as ColumnValues;
      const others = values.filter((other) => other !== own);
      const mark = [...own.words].find((word) => !allowed.includes(word.toLowerCase()) && isMark(word, own, others));
      return mark === undefined ? [] : [[column, mark]];
    }),
  );
}

function addCell(values: ColumnValues, cell: string): void {
  if (/\d/.test(cell)) values.hasDigits = true;
  else if (cell && values.words.size < MOST_VALUES_KEPT * (MAY_BE_MARK.test(cell) ? 2 : 1)) values.words.add(cell);
}

/**
 * It is the only word in a column of numbers or dates, or the only value that is shared with two other columns.
 * For NA itself, one is enough.
 */
function isMark(word: string, own: ColumnValues, others: ColumnValues[]): boolean {
  if (!MAY_BE_MARK.test(word)) return false;
  const sharing = others.filter(
    ({ words }) => words.has(word) && [...own.words].every((one) => one === word || !words.has(one)),
  );
  const fewest = word === "NA" ? 1 : 2;
  return sharing.length >= fewest || sharing.some(({ words, hasDigits }) => hasDigits && words.size === 1);
}

/** The table with empty cells in place of these marks. */
export function withoutMarks(table: OpenTable, marks: [column: number, mark: string][]): OpenTable {
  if (marks.length === 0) return table;
  const cleared = (row: Row): Row => {
    const own = { ...row };
    for (const [column] of marks.filter(([column, mark]) => row.cells[column]?.trim() === mark)) {
      own.cells = own.cells.with(column, "");
      own.typed &&= own.typed.with(column, null);
    }
    return own;
  };
  return {
    ...table,
    *batches() {
      for (const rows of table.batches()) yield rows.map(cleared);
    },
  };
}
