import { findColumn } from "../formats/columns.js";
import { isFilled } from "../formats/row.js";
import { plainSpelling } from "../formats/spelling.js";
import type { OpenTable, Row } from "../formats/table.js";
import { hashOfCell, textKeyOf } from "../store/cell-hash.js";
import { type OutputSnapshot, type WrittenRow, writtenColumns } from "../store/snapshots.js";
import { type ColumnPair, type ColumnRoles, columnIndexes, numberFor, pairRows } from "./pairing.js";

/** A weak id may have this many more changed texts than unchanged ones, so that it serves in a table of a few rows. */
const CHANGES_TOLERATED = 3;

/** Finds the rows of a snapshot in a table: by their text, or by their id where the text has changed. */
export class RowMatcher {
  /** For each column of the snapshot, the table's, or -1. */
  readonly indexes: number[];
  readonly columns: ColumnRoles;
  private rowCounts?: Map<string, number>;
  private formerKeys?: Map<number, string>;

  constructor(
    readonly snapshot: OutputSnapshot,
    readonly writtenRows: () => Iterable<WrittenRow[]>,
    readonly table: OpenTable,
  ) {
    this.indexes = columnIndexes(snapshot.columns, table.columns);
    const pairOf = (column: number): ColumnPair => [column, this.indexes[column] ?? -1];
    const isPresent = ([, column]: ColumnPair): boolean => column >= 0;
    const special = [...writtenColumns(snapshot), ...snapshot.textColumns];
    this.columns = {
      text: snapshot.textColumns.map(pairOf),
      other: [...this.indexes.entries()].filter((pair) => isPresent(pair) && !special.includes(pair[0])),
      targets: snapshot.targets.map(({ column }) => pairOf(column)).filter(isPresent),
    };
  }

  get hasTexts(): boolean {
    return this.columns.text.every(([, column]) => column >= 0);
  }

  /** The key of the text that the row had in the snapshot. */
  keyOf(row: Row): string {
    this.formerKeys ??= this.findChangedTexts();
    return this.formerKeys.get(row.line) ?? this.textKey(row, 1);
  }

  writtenKeyOf(row: WrittenRow): string {
    return this.textKey(row, 0);
  }

  /** All the rows have one key. `byTargets` is for a table that is the output, and so has our values. */
  pair<Written extends WrittenRow>(written: Written[], rows: Row[], byTargets: boolean): Map<Written, Row> {
    return pairRows(written, rows, byTargets ? this.columns : { ...this.columns, targets: [] });
  }

  isTextChanged(written: WrittenRow, { cells }: Row): boolean {
    return this.columns.text.some(([was, now]) => hashOfCell(written.cells[was]) !== hashOfCell(cells[now]));
  }

  /** Whether the table has every text of the snapshot, and every column that came from its input. */
  hasAllRows(): boolean {
    const written = writtenColumns(this.snapshot);
    if (this.indexes.some((index, column) => index < 0 && !written.includes(column))) return false;
    const keys = new Set<string>();
    for (const rows of this.table.batches()) for (const row of rows) keys.add(this.textKey(row, 1));
    for (const rows of this.writtenRows())
      if (rows.some((row) => !row.isAway && !keys.has(this.textKey(row, 0)))) return false;
    return true;
  }

  isOnlyRowOfText(written: WrittenRow): boolean {
    if (!this.rowCounts) {
      const counts = new Map<string, number>();
      for (const rows of this.writtenRows()) {
        for (const key of rows.map((row) => this.textKey(row, 0))) counts.set(key, (counts.get(key) ?? 0) + 1);
      }
      this.rowCounts = counts;
    }
    return this.rowCounts.get(this.textKey(written, 0)) === 1;
  }

  private textKey({ cells }: { cells: string[] }, side: 0 | 1): string {
    return textKeyOf(this.columns.text.map((pair) => cells[pair[side]]));
  }

  /**
   * By line, the former text key of each row whose id had another text. A row number, or a row's other cells, may
   * stand for another record in another export, so those count only if most rows bear them out.
   */
  private findChangedTexts(): Map<number, string> {
    const id = idColumnOf(this.table, this.columns.other);
    const [writtenId, idOf] = ([0, 1] as const).map((side) => identifier(id ? [id.pair] : this.columns.other, side));
    const valuesOf = ({ cells }: { cells: string[] }, side: 0 | 1): string =>
      this.columns.targets.map((pair) => cells[pair[side]]?.trim() ?? "").join("");
    const written = new Map<number | undefined, { key: string; values: string }>();
    const surplus = new Map<string, number>();
    const count = (key: string, step: number): unknown => surplus.set(key, (surplus.get(key) ?? 0) + step);
    for (const rows of this.writtenRows()) {
      for (const row of rows.filter(({ isAway }) => !isAway)) {
        const key = this.textKey(row, 0);
        written.set(writtenId?.(row), { key, values: row.own ? valuesOf(row, 0) : "" });
        count(key, 1);
      }
    }
    const changed: { line: number; from: string; to: string }[] = [];
    let balance = id ? CHANGES_TOLERATED : 0;
    for (const rows of this.table.batches()) {
      for (const row of rows) {
        const [key, was] = [this.textKey(row, 1), written.get(idOf?.(row))];
        count(key, -1);
        if (was && was.key !== key) changed.push({ line: row.line, from: was.key, to: key });
        if (was) balance += was.key === key || (was.values !== "" && was.values === valuesOf(row, 1)) ? 1 : -1;
      }
    }
    // Where both texts occur as often as before, rows have only moved.
    const edited = changed.filter(({ from, to }) => surplus.get(from) !== 0 || surplus.get(to) !== 0);
    const isTrusted = (balance >= 0 || id?.isRowNumber === false) && edited.length * 2 >= changed.length;
    return new Map(isTrusted ? edited.map(({ line, from }) => [line, from]) : []);
  }
}

/** The first column whose cells in the first batch are all filled and all different. One named as an id comes first. */
function idColumnOf(
  table: OpenTable,
  candidates: ColumnPair[],
): { pair: ColumnPair; isRowNumber: boolean } | undefined {
  const [rows = []] = table.batches();
  const named = ["externalId", "id"].flatMap((name) => candidates.filter(([, at]) => at === findColumn(table, name)));
  const ids = [...named, ...candidates].flatMap((pair) => {
    const cells = rows.map((row) => row.cells[pair[1]] ?? "");
    const isRowNumber = cells.every((cell) => Number(cell) <= 2 * rows.length);
    return new Set(cells.filter(isFilled)).size === rows.length ? [{ pair, isRowNumber }] : [];
  });
  return ids.find(({ pair, isRowNumber }) => named.includes(pair) || !isRowNumber) ?? ids[0];
}

/** Rows that are alike in `columns` are numbered in their order. */
function identifier(columns: ColumnPair[], side: 0 | 1): (row: { cells: string[] }) => number {
  const seen = new Map<number, number>();
  return ({ cells }) => {
    const hash = numberFor(columns.map((pair) => plainSpelling(cells[pair[side]] ?? "")));
    seen.set(hash, (seen.get(hash) ?? 0) + 1);
    return hash + (seen.get(hash) ?? 0);
  };
}
