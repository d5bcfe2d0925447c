import { extended } from "../../base/data.js";
import { authorOf } from "../../extract/merge/authorship.js";
import type { Conventions } from "../../extract/values/reading.js";
import { markIn, noteColumnsOf, notesIn } from "../formats/notes.js";
import { isFilled } from "../formats/row.js";
import { isRespelled } from "../formats/spelling.js";
import type { OpenTable, Row } from "../formats/table.js";
import { hashOfCell } from "../store/cell-hash.js";
import type { Correction, OutputShape, WrittenRow } from "../store/snapshots.js";
import type { CorrectedRow } from "./comparison.js";
import { type CellHistory, type History, OWN_CELL } from "./history.js";
import type { RowMatcher } from "./matcher.js";
import { columnIndexes } from "./pairing.js";

/** The table that a history is mapped to. Without a config, it has no `targets` and no `answerKeyOf`. */
export interface InputOfHistory {
  table: OpenTable;
  conventions: Conventions;
  targets?: { name: string; column: number }[];
  /** The key under which the answers to a row's text are stored. */
  answerKeyOf?(row: Row): string | undefined;
}

/** Where a column of the last output is now. `column` is its index in the input, or -1. */
type Destination = { kind: "target" | "input" | "added"; name: string; column: number };

const NOTHING: CellHistory = {};

/** Collects the history of the input's rows from the written rows that they are paired with. */
export class HistoryBuilder {
  private readonly byColumn = new Map<string, Map<number, CellHistory>>();
  private readonly addedColumns: Set<string>;
  private readonly deletedColumns: string[];
  private readonly away: CorrectedRow[] = [];
  private readonly counts = { lostRows: 0, lostCells: 0, outdated: 0 };
  private readonly destinations = new Map<string, Destination>();

  /** `isOutput`: the input is the last output itself. `added` are the columns that people have in the output now. */
  constructor(
    private readonly input: InputOfHistory,
    private readonly matcher: RowMatcher,
    readonly isOutput: boolean,
    added?: string[],
  ) {
    const { addedColumns, columns } = matcher.snapshot;
    const earlier = addedColumns.map((column) => columns[column] ?? "");
    this.deletedColumns = earlier.filter((name) => added?.includes(name) === false);
    this.addedColumns = new Set((added ?? earlier).filter((name) => this.destinationOf(name).kind === "added"));
  }

  withCorrections(row: WrittenRow): CorrectedRow {
    const { cells, edited = [], corrections = {} } = row;
    const byName = new Map<string, Correction>();
    for (const column of new Set([...edited, ...Object.keys(corrections).map(Number)])) {
      const name = this.matcher.snapshot.columns[column] ?? "";
      const { isFromInput, ...correction } = corrections[column] ?? { cell: cells[column] ?? "" };
      if (!this.deletedColumns.includes(name) && (!isFromInput || this.isOutput)) byName.set(name, correction);
    }
    return extended(row, { byName });
  }

  /** `row` is undefined if the input no longer has the written row. */
  add(written: CorrectedRow, row: Row | undefined, isTextChanged: boolean): void {
    if (!row) {
      if (written.byName.size === 0) return;
      this.away.push(written);
      this.counts.lostRows += Number(!written.isAway);
      return;
    }
    const { columns, targets } = this.matcher.snapshot;
    for (const name of new Set([...targets.map(({ column }) => columns[column] ?? ""), ...written.byName.keys()])) {
      const destination = this.destinationOf(name);
      const history = this.historyOf(written, row, name, isTextChanged);
      if (history === NOTHING) continue;
      if (destination.kind === "added") this.addedColumns.add(name);
      const byLine = this.byColumn.get(destination.name) ?? new Map();
      this.byColumn.set(destination.name, byLine.set(row.line, history));
    }
  }

  history(): History {
    return {
      at: ({ line }, name) => this.byColumn.get(name)?.get(line) ?? NOTHING,
      addedColumns: [...this.addedColumns],
      awayRows: (shape) => this.awayRows(shape),
      counts: this.counts,
    };
  }

  private historyOf(written: CorrectedRow, row: Row, name: string, isTextChanged: boolean): CellHistory {
    const column = this.matcher.snapshot.columns.indexOf(name);
    const destination = this.destinationOf(name);
    const [was = "", now = ""] = [written.cells[column], row.cells[destination.column]];
    const isEdited = written.changed?.has(name) === true;
    const isAsWritten =
      this.isOutput && !isEdited && (isRespelled(was, now) || (isFilled(now) && written.changed !== undefined));
    const decided = isEdited ? undefined : written.decided?.[column];
    const answerKey = decided && this.input.answerKeyOf?.(row);
    // A decision is about one text. Once the row has another, it stays as a correction.
    const isLapsed = decided && (isTextChanged || (answerKey !== undefined && answerKey !== decided.key));
    let correction = isLapsed ? { cell: decided.cell, removed: decided.removed } : written.byName.get(name);
    if (correction && this.isOverruled(correction, this.isOutput ? was : written.given?.[column], now, destination))
      correction = undefined;
    if (correction && (isTextChanged || isLapsed) && destination.kind === "target") {
      this.counts.outdated += Number(!correction.isOutdated && isFilled(correction.cell));
      correction = { ...correction, isOutdated: true };
    }
    if (!isAsWritten || isLapsed) return correction ? { correction } : NOTHING;
    const given = this.givenBeforeOurs(written, column);
    if (!correction && !decided && given === undefined) return NOTHING;
    if (!correction && !decided && given === "" && !isTextChanged) return OWN_CELL;
    return { correction, decided, own: given === undefined ? undefined : { given, isTextChanged } };
  }

  /** Someone has since put another value in the input, and the input's own columns are only changed there. */
  private isOverruled({ cell }: Correction, before = "", now: string, { kind }: Destination): boolean {
    if (kind === "added") return !isFilled(cell);
    const hasNewValue = isFilled(now) && !isRespelled(before, now) && now !== cell;
    if (!hasNewValue && (kind === "target" || this.isOutput)) return false;
    this.counts.lostCells += Number(isFilled(cell) && !isRespelled(now, cell));
    return true;
  }

  /**
   * Undefined unless the cell is ours. A snapshot of format 2 may list a cell as ours only because it equalled the
   * answer. It is then also the `given` one, and is ours only if its notes say so, or if no other row could have caused
   * the text to be asked about.
   */
  private givenBeforeOurs(written: CorrectedRow, column: number): string | undefined {
    const { cells, own, given } = written;
    if (!own?.includes(column)) return undefined;
    if (given?.[column] !== cells[column]) return given?.[column] ?? "";
    const { columns } = this.matcher.snapshot;
    const notes = notesIn(written, noteColumnsOf({ ...this.input.table, columns }, columns[column] ?? ""));
    const history = !notes.some(Boolean) && this.matcher.isOnlyRowOfText(written) ? "written" : undefined;
    return authorOf({ history, mark: markIn(notes) }) === "machine" ? "" : undefined;
  }

  /** A property that has left the config keeps its column, if people have filled cells in it. */
  private destinationOf(name: string): Destination {
    const known = this.destinations.get(name);
    if (known) return known;
    const { table, targets = [] } = this.input;
    const [index = -1] = columnIndexes(
      [name],
      targets.map((each) => each.name),
    );
    const [column = -1] = columnIndexes([name], table.columns);
    const other: Destination = { kind: column >= 0 ? "input" : "added", name: table.columns[column] ?? name, column };
    const destination: Destination = targets[index] ? { ...targets[index], kind: "target" } : other;
    this.destinations.set(name, destination);
    return destination;
  }

  /** Only people's own cells stay readable. The rest are hashed, as the record was deleted. */
  private awayRows({ columns, textColumns }: OutputShape): WrittenRow[] {
    const indexes = columnIndexes(columns, this.matcher.snapshot.columns);
    if (textColumns.some((column) => indexes[column] === -1)) return [];
    return this.away.flatMap((old) => {
      const corrections = [...old.byName].flatMap(([name, correction]) => {
        const destination = this.destinationOf(name);
        const column = destination.kind === "input" ? -1 : columns.indexOf(destination.name);
        return column >= 0 ? [[column, correction] as const] : [];
      });
      const given = corrections.flatMap(([column]) => {
        const cell = old.given?.[indexes[column] ?? -1];
        return cell ? [[column, cell] as const] : [];
      });
      const cells = indexes.map((index) => hashOfCell(old.cells[index]));
      const row = { cells, corrections: Object.fromEntries(corrections), given: Object.fromEntries(given) };
      return corrections.length > 0 ? [{ ...row, isAway: true }] : [];
    });
  }
}
