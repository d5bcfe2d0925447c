import { chunks } from "../../base/data.js";
import type { Conventions } from "../../extract/values/reading.js";
import { valueInCell } from "../formats/cells.js";
import { looseName } from "../formats/columns.js";
import { ConventionDetector } from "../formats/conventions.js";
import { NOTES, noteColumnsOf, notesIn } from "../formats/notes.js";
import { isFilled } from "../formats/row.js";
import { isRespelled, isSameValue } from "../formats/spelling.js";
import type { Row } from "../formats/table.js";
import { ERROR_COLUMN } from "../layout.js";
import { hashOfCell } from "../store/cell-hash.js";
import type { Correction, WrittenRow } from "../store/snapshots.js";
import type { RowMatcher } from "./matcher.js";
import { type ColumnPair, numberFor } from "./pairing.js";
import { removedItems } from "./removed.js";

/** Fewer blanked values than this are a person's work, unless none of ours is left. */
const FEWEST_WIPED = 5;

/** A row as it was written, with the cells that people have set in it, by their column's name. */
export interface CorrectedRow extends WrittenRow {
  byName: Map<string, Correction>;
  /** Present once it has been compared with the saved file: the extracted columns that people changed there. */
  changed?: Set<string>;
}

/** The output as it is on the disk, against the snapshot that it was saved from. */
export class Comparison {
  /** The text keys whose rows differ in any way, if only in spelling. */
  readonly touched = new Set<string>();
  /** The names of the columns that only people fill. */
  readonly addedColumns: string[];
  readonly found = { unknownRows: 0, otherCells: 0, suggestions: 0, ownGone: 0, ownWiped: 0 };
  /** The columns of each property that learns. */
  private readonly notes: { confidence: ColumnPair; suggestion: ColumnPair }[];
  private readonly added: { name: string; column: number }[];
  private readonly errorColumn: number;
  private readonly formats = new Map<number, Conventions>();

  constructor(
    readonly matcher: RowMatcher,
    private readonly stated: Conventions,
  ) {
    const { snapshot, table, indexes, columns } = matcher;
    const { noteColumns = [] } = snapshot;
    const pairOf = (written = -1): ColumnPair => [written, indexes[written] ?? -1];
    this.notes = chunks(noteColumns, NOTES.length)
      .map(([confidence, , suggestion]) => ({ confidence: pairOf(confidence), suggestion: pairOf(suggestion) }))
      .filter(({ suggestion }) => suggestion[1] >= 0);
    this.errorColumn = table.columns.findIndex((name) => looseName(name) === looseName(ERROR_COLUMN));
    const known = [...Object.values(columns).flat(), ...noteColumns.map(pairOf)].map(([, column]) => column);
    const others = [...table.columns.keys()].filter((column) => column !== this.errorColumn && !known.includes(column));
    const used = this.findTouched(others);
    this.added = namedApart(
      others.filter((column) => table.columns[column] || used.has(column)),
      table.columns,
    );
    this.addedColumns = this.added.map(({ name }) => name);
  }

  /**
   * Where the output is the input, a new export may have been saved over it. Most of our values are then back to what
   * they were, and their notes gone. It is known once all touched rows have been compared.
   */
  get isFreshExport(): boolean {
    const { ownGone, ownWiped } = this.found;
    const kept = this.matcher.snapshot.ownCells - ownGone;
    return ownWiped > kept && ownWiped >= (kept === 0 ? 2 : FEWEST_WIPED);
  }

  /** Records in `written` what people have changed in `saved`. All the rows have one text key. */
  compare(written: CorrectedRow[], saved: Row[]): void {
    const pairs = this.matcher.pair(written, saved, true);
    for (const [row, savedRow] of pairs) this.compareRow(row, savedRow);
    this.found.unknownRows += saved.length - pairs.size;
    for (const row of written) if (!pairs.has(row)) this.found.ownGone += row.own?.length ?? 0;
  }

  private compareRow(written: CorrectedRow, saved: Row): void {
    const { found, matcher } = this;
    const [was, now] = [written.cells, saved.cells];
    // A blank beside an error that was not there is from an older output, which a spreadsheet had open meanwhile.
    const error = now[this.errorColumn]?.trim();
    const isOlder = Boolean(error) && error !== was[matcher.snapshot.errorColumn ?? -1]?.trim();
    written.changed = new Set();
    for (const pair of matcher.columns.targets) {
      if (!isOlder || isFilled(now[pair[1]] ?? "")) this.compareCell(written, saved, pair);
    }
    for (const { name, column } of this.added) {
      if (isFilled(now[column] ?? "")) written.byName.set(name, { cell: now[column] ?? "" });
      else written.byName.delete(name);
    }
    const isChanged = ([left, right]: ColumnPair): boolean => !isRespelled(was[left] ?? "", now[right] ?? "");
    found.otherCells += matcher.columns.other.filter(isChanged).length + Number(matcher.isTextChanged(written, saved));
    // With another confidence too, it is an older output's.
    found.suggestions += this.notes.filter(
      ({ confidence, suggestion }) =>
        isFilled(now[suggestion[1]] ?? "") && isChanged(suggestion) && !isChanged(confidence),
    ).length;
  }

  private compareCell(written: CorrectedRow, saved: Row, [left, right]: ColumnPair): void {
    const { snapshot, table } = this.matcher;
    const type = snapshot.targets.find(({ column }) => column === left)?.type ?? { type: "text" };
    const isNumber = typeof saved.typed?.[right] === "number";
    const format = isNumber ? { decimalSeparator: "." as const } : (this.formats.get(right) ?? {});
    const was: [string, Conventions] = [
      written.cells[left] ?? "",
      { ...this.stated, decimalSeparator: snapshot.decimalSeparator },
    ];
    const now: [string, Conventions] = [saved.cells[right] ?? "", format];
    if (isSameValue(type, was, now)) return;
    const name = snapshot.columns[left] ?? "";
    const earlier = [written.byName.get(name), written.decided?.[left]].flatMap((each) => each?.removed ?? []);
    written.byName.set(name, {
      cell: now[0],
      removed: removedItems(valueInCell(was[0], type, was[1]), valueInCell(now[0], type, format), type, earlier),
    });
    written.changed?.add(name);
    if (!written.own?.includes(left)) return;
    const isWiped =
      isRespelled(written.given?.[left] ?? "", now[0]) && !notesIn(saved, noteColumnsOf(table, name)).some(Boolean);
    this.found.ownGone++;
    this.found.ownWiped += Number(isWiped);
  }

  /** Adds up a hash of each text's rows on one side, and takes off the other's. Returns those of `others` with a cell. */
  private findTouched(others: number[]): Set<number> {
    const { matcher } = this;
    const { snapshot, table, indexes, columns } = matcher;
    const kept = snapshot.addedColumns.map((left): ColumnPair => [left, indexes[left] ?? -1]);
    const compared = [...columns.other, ...columns.targets, ...kept, ...this.notes.map(({ suggestion }) => suggestion)];
    const fresh = new Set(others.filter((column) => !kept.some(([, right]) => right === column)));
    const sums = new Map<string, number>();
    const add = (key: string, { cells }: { cells: string[] }, side: 0 | 1): void => {
      const texts = columns.text.map((column) => hashOfCell(cells[column[side]]));
      const hash = numberFor([...texts, ...compared.map((column) => cells[column[side]] ?? "")]);
      sums.set(key, ((sums.get(key) ?? 0) + (side ? -hash : hash)) | 0);
    };
    for (const rows of matcher.writtenRows())
      for (const row of rows) if (!row.isAway) add(matcher.writtenKeyOf(row), row, 0);

    const used = new Set<number>();
    const detectors = columns.targets.map(([, column]) => ({ column, detector: new ConventionDetector() }));
    for (const rows of table.batches()) {
      for (const row of rows) {
        const key = matcher.keyOf(row);
        add(key, row, 1);
        for (const { column, detector } of detectors) detector.see(row.cells[column] ?? "");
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
    for (const { column, detector } of detectors)
      this.formats.set(column, detector.conventions(table.delimiter, stated));
    return used;
  }
}

/** A column with no name, or with another's, is named by its position. */
function namedApart(added: number[], columns: string[]): { name: string; column: number }[] {
  return added.map((column) => {
    const name = columns[column] ?? "";
    const isOwn = name !== "" && columns.findIndex((other) => looseName(other) === looseName(name)) === column;
    return { column, name: isOwn ? name : `${name || "Column"} ${column + 1}` };
  });
}
