import { chunks } from "../../base/data.js";
import type { Conventions } from "../../extract/values/reading.js";
import { looseName } from "../formats/columns.js";
import { ColumnHabits } from "../formats/conventions.js";
import { NOTES } from "../formats/notes.js";
import { isFilled } from "../formats/row.js";
import { isRespelled, isSameValue } from "../formats/spelling.js";
import type { OpenTable, Row } from "../formats/table.js";
import { ERROR_COLUMN } from "../layout.js";
import type { Edition, WrittenRow } from "../store/editions.js";
import { type ColumnPair, numberFor, pairRows, placesOf, textCellsKey } from "./pairing.js";

/** A row as it was written, with the cells that people have set in it, by their column's name. */
export interface EditedRow extends WrittenRow {
  edits: Map<string, string>;
}

/** The output as it is on the disk, against the edition that it was saved from. */
export class Comparison {
  /** The texts whose rows differ in any way, if only in spelling. */
  readonly touched = new Set<number>();
  /** The names of the columns that only people fill. */
  readonly addedColumns: string[];
  readonly textColumns: number[];
  readonly found = { strangeRows: 0, otherCells: 0, suggestions: 0, ownChanged: 0, ownMissing: 0 };
  private readonly identifying: ColumnPair[];
  private readonly editable: ColumnPair[];
  /** The columns of each property that learns. */
  private readonly notes: { confidence: ColumnPair; suggestion: ColumnPair }[];
  private readonly added: { name: string; column: number }[];
  private readonly errorColumn: number;
  private readonly formats = new Map<number, Conventions>();

  constructor(
    readonly edition: Edition,
    writtenRows: Iterable<WrittenRow[]>,
    readonly saved: OpenTable,
    private readonly stated: Conventions,
  ) {
    const places = placesOf(edition.columns, saved.columns);
    const { noteColumns = [] } = edition;
    const isTarget = (left: number): boolean => edition.targets.some(({ column }) => column === left);
    const shared = [...places.entries()].filter(
      ([left, right]) => right >= 0 && ![edition.errorColumn, ...edition.addedColumns, ...noteColumns].includes(left),
    );
    this.textColumns = edition.textColumns.map((column) => places[column] ?? -1);
    this.identifying = shared.filter(([left]) => !isTarget(left));
    this.editable = shared.filter(([left]) => isTarget(left));
    const pairOf = (left = -1): ColumnPair => [left, places[left] ?? -1];
    this.notes = chunks(noteColumns, NOTES.length)
      .map(([confidence, , suggestion]) => ({ confidence: pairOf(confidence), suggestion: pairOf(suggestion) }))
      .filter(({ suggestion }) => suggestion[1] >= 0);
    this.errorColumn = saved.columns.findIndex((name) => looseName(name) === looseName(ERROR_COLUMN));
    const taken = new Set([
      this.errorColumn,
      ...noteColumns.map((left) => places[left]),
      ...shared.map(([, right]) => right),
    ]);
    const others = [...saved.columns.keys()].filter((column) => !taken.has(column));
    const used = this.findTouched(writtenRows, others, places);
    this.added = namedApart(
      others.filter((column) => saved.columns[column] || used.has(column)),
      saved.columns,
    );
    this.addedColumns = this.added.map(({ name }) => name);
  }

  /** Notes in `written` what people have changed in `saved`. All the rows have one text. */
  compare(written: EditedRow[], saved: Row[]): void {
    const pairs = pairRows(written, saved, this.identifying, this.editable);
    for (const [row, savedRow] of pairs) this.compareRow(row, savedRow);
    this.found.strangeRows += saved.length - pairs.size;
    for (const row of written) if (!pairs.has(row)) this.found.ownMissing += row.own?.length ?? 0;
  }

  private compareRow({ cells: was, edits, own }: EditedRow, { cells: now, typed }: Row): void {
    const { edition, found, stated } = this;
    const wasFormat = { ...stated, decimalSeparator: edition.decimalSeparator };
    // A blank beside a note that was not there is from an older output, which a spreadsheet had open meanwhile.
    const note = now[this.errorColumn]?.trim();
    const isOutdated = Boolean(note) && note !== was[edition.errorColumn ?? -1]?.trim();
    for (const [left, right] of this.editable) {
      const [before = "", cell = ""] = [was[left], now[right]];
      const type = edition.targets.find(({ column }) => column === left)?.type ?? { type: "text" };
      if (isOutdated && !isFilled(cell)) continue;
      const format = typeof typed?.[right] === "number" ? { decimalSeparator: "." as const } : this.formats.get(right);
      if (isSameValue(type, [before, wasFormat], [cell, format ?? {}])) continue;
      edits.set(edition.columns[left] ?? "", cell);
      found.ownChanged += Number(own?.includes(left) === true);
    }
    for (const { name, column } of this.added) {
      if (isFilled(now[column] ?? "")) edits.set(name, now[column] ?? "");
      else edits.delete(name);
    }
    const isChanged = ([left, right]: ColumnPair): boolean => !isRespelled(was[left] ?? "", now[right] ?? "");
    found.otherCells += this.identifying.filter(isChanged).length;
    // With another confidence too, it is an older output's.
    found.suggestions += this.notes.filter(
      ({ confidence, suggestion }) =>
        isFilled(now[suggestion[1]] ?? "") && isChanged(suggestion) && !isChanged(confidence),
    ).length;
  }

  /** Adds up a hash of each text's rows on one side, and takes off the other's. Returns those of `others` with a cell. */
  private findTouched(writtenRows: Iterable<WrittenRow[]>, others: number[], places: number[]): Set<number> {
    const { edition, saved } = this;
    const kept = edition.addedColumns.map((left): ColumnPair => [left, places[left] ?? -1]);
    const compared = [
      ...this.identifying,
      ...this.editable,
      ...kept,
      ...this.notes.map(({ suggestion }) => suggestion),
    ];
    const fresh = new Set(others.filter((column) => !kept.some(([, right]) => right === column)));
    const sums = new Map<number, number>();
    const add = (key: number, { cells }: { cells: string[] }, side: 0 | 1): void => {
      const hash = numberFor(compared.map((column) => cells[column[side]] ?? ""));
      sums.set(key, ((sums.get(key) ?? 0) + (side ? -hash : hash)) | 0);
    };
    for (const rows of writtenRows)
      for (const row of rows) if (!row.isAway) add(textCellsKey(row, edition.textColumns), row, 0);

    const used = new Set<number>();
    const habits = this.editable.map(([, column]) => ({ column, habit: new ColumnHabits() }));
    for (const rows of saved.batches()) {
      for (const row of rows) {
        const key = textCellsKey(row, this.textColumns);
        add(key, row, 1);
        for (const { column, habit } of habits) habit.see(row.cells[column] ?? "");
        for (const [column, cell] of row.cells.entries()) {
          if (!isFilled(cell)) continue;
          used.add(column);
          if (fresh.has(column)) this.touched.add(key);
        }
      }
    }
    for (const [key, sum] of sums) if (sum !== 0) this.touched.add(key);
    // The spreadsheet's order of dates may not be that of the texts.
    const stated = { ...this.stated, dateOrder: undefined };
    for (const { column, habit } of habits) this.formats.set(column, habit.conventions(saved.delimiter, stated));
    return used;
  }
}

/** A column with no name, or with another's, is named by its place. */
function namedApart(added: number[], columns: string[]): { name: string; column: number }[] {
  return added.map((column) => {
    const name = columns[column] ?? "";
    const isOwn = name !== "" && columns.findIndex((other) => looseName(other) === looseName(name)) === column;
    return { column, name: isOwn ? name : `${name || "Column"} ${column + 1}` };
  });
}
