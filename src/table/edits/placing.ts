import { authorOf } from "../../extract/merge/authorship.js";
import { fillerOf, noteColumnsOf, notesIn } from "../formats/notes.js";
import { isFilled } from "../formats/row.js";
import { isRespelled } from "../formats/spelling.js";
import type { Header, OpenTable, Row } from "../formats/table.js";
import type { Edition, OutputShape, WrittenRow } from "../store/editions.js";
import { writtenColumns } from "../store/editions.js";
import type { TargetColumn } from "../survey.js";
import type { Comparison, EditedRow } from "./comparison.js";
import { type ColumnPair, pairRows, placesOf } from "./pairing.js";

/** What people have done in the output, in this run's terms. */
export interface Edits {
  /** By the input's line: the cells that they set or cleared, by the column's name. */
  byLine: Map<number, Map<string, string>>;
  /** Where the input is the last output, by line and then target: the cells that we wrote, and what each held before. */
  own: Map<number, Map<string, string>>;
  /** The names of the columns that only they fill. */
  addedColumns: string[];
  /** Edited rows that the input no longer has, to be remembered with the next output. */
  awayRows(shape: OutputShape): WrittenRow[];
  /** How much the next output will not hold. */
  lost: { rows: number; cells: number };
}

export interface EditSearch {
  edition: Edition;
  writtenRows(): Iterable<WrittenRow[]>;
  /** Absent if the output is as it was written, or gone. */
  comparison?: Comparison;
  table: OpenTable;
  targets: TargetColumn[];
  /** `table` is the last output itself. */
  isInPlace: boolean;
}

export function noEdits(): Edits {
  return { byLine: new Map(), own: new Map(), addedColumns: [], awayRows: () => [], lost: { rows: 0, cells: 0 } };
}

/** Gives the edits of written rows to the input's rows. */
export class Placing {
  readonly textColumns: number[];
  private readonly identifying: ColumnPair[];
  private readonly byLine: Edits["byLine"] = new Map();
  private readonly own: Edits["own"] = new Map();
  private readonly editable: ColumnPair[];
  private readonly addedColumns: Set<string>;
  private readonly deletedColumns: string[];
  private readonly away: EditedRow[] = [];
  private readonly lost = { rows: 0, cells: 0 };
  private readonly homes = new Map<string, Home>();

  constructor(private readonly search: EditSearch) {
    const { edition, table, comparison } = search;
    const places = placesOf(edition.columns, table.columns);
    const ours = writtenColumns(edition);
    this.textColumns = edition.textColumns.map((column) => places[column] ?? -1);
    this.identifying = [...places.entries()].filter(([left, right]) => right >= 0 && !ours.includes(left));
    const targets = edition.targets.map(({ column }): ColumnPair => [column, places[column] ?? -1]);
    this.editable = search.isInPlace ? targets : [];
    const earlier = edition.addedColumns.map((column) => edition.columns[column] ?? "");
    const added = comparison?.addedColumns ?? earlier;
    this.deletedColumns = earlier.filter((name) => !added.includes(name));
    this.addedColumns = new Set(added.filter((name) => this.homeOf(name).kind === "added"));
  }

  withEdits(row: WrittenRow): EditedRow {
    const { columns } = this.search.edition;
    const edits = (row.edited ?? []).map((column) => [columns[column] ?? "", row.cells[column] ?? ""] as const);
    return { ...row, edits: new Map(edits.filter(([name]) => !this.deletedColumns.includes(name))) };
  }

  /** All the rows have one text. */
  place(written: EditedRow[], given: Row[]): void {
    const { isInPlace } = this.search;
    if (!isInPlace && written.every(({ edits }) => edits.size === 0)) return;
    const pairs = pairRows(written, given, this.identifying, this.editable);
    for (const [row, now] of isInPlace ? pairs : [])
      this.own.set(now.line, this.ownCells(row, now, written.length === 1));
    for (const row of written.filter(({ edits }) => edits.size > 0)) {
      const match = pairs.get(row);
      if (match) this.byLine.set(match.line, this.placed(row, match));
      else this.away.push(row);
      this.lost.rows += Number(!match && !row.isAway);
    }
  }

  edits(): Edits {
    const { byLine, own, lost } = this;
    return { byLine, own, lost, addedColumns: [...this.addedColumns], awayRows: (shape) => this.awayRows(shape) };
  }

  /**
   * Stored snapshots may list a cell as ours only because it equalled the answer. It is then also the `given` one, and
   * is ours only if its notes say so, or if no other row could have caused the text to be asked about.
   */
  private ownCells({ cells, own = [], given, edits }: EditedRow, now: Row, isOnlyRow: boolean): Map<string, string> {
    const { edition, table } = this.search;
    const found = new Map<string, string>();
    for (const column of own) {
      const name = edition.columns[column] ?? "";
      const home = this.homeOf(name);
      if (edits.has(name) || !isRespelled(cells[column] ?? "", now.cells[home.column] ?? "")) continue;
      const isInDoubt = given?.[column] === cells[column];
      const notes = notesIn({ cells }, isInDoubt ? noteColumnsOf({ ...table, columns: edition.columns }, name) : []);
      const author = authorOf({
        history: !isInDoubt || (isOnlyRow && !notes.some(Boolean)) ? "written" : undefined,
        mark: isInDoubt && fillerOf(notes) === "extractor" ? "claimed" : undefined,
        isHistoryLost: true,
      });
      if (author === "machine") found.set(home.name, isInDoubt ? "" : (given?.[column] ?? ""));
    }
    return found;
  }

  private placed({ edits, given, cells: written }: EditedRow, { cells }: Row): Map<string, string> {
    const placed = new Map<string, string>();
    for (const [name, cell] of edits) {
      const home = this.homeOf(name);
      const now = cells[home.column] ?? "";
      const before = (this.search.isInPlace ? written : given)?.[this.search.edition.columns.indexOf(name)] ?? "";
      // Someone has since put another value in the input, and the input's own columns are only changed there.
      const isOverruled = home.kind === "input" || (isFilled(now) && !isRespelled(before, now) && now !== cell);
      if (isOverruled) this.lost.cells += Number(isFilled(cell) && !isRespelled(now, cell));
      else if (home.kind === "target" || isFilled(cell)) placed.set(home.name, cell);
      if (home.kind === "added" && placed.has(name)) this.addedColumns.add(name);
    }
    return placed;
  }

  private homeOf(name: string): Home {
    const home = this.homes.get(name) ?? homeOf(name, this.search.table, this.search.targets);
    this.homes.set(name, home);
    return home;
  }

  private awayRows({ columns, textColumns }: OutputShape): WrittenRow[] {
    const places = placesOf(columns, this.search.edition.columns);
    if (textColumns.some((column) => places[column] === -1)) return [];
    return this.away.flatMap(({ cells: old, edits, given: oldGiven }) => {
      const cells = places.map((place) => old[place] ?? "");
      const given = Object.fromEntries(
        places.flatMap((place, at) => (oldGiven?.[place] ? [[at, oldGiven[place]]] : [])),
      );
      const edited = [...edits].flatMap(([name, cell]) => {
        const home = this.homeOf(name);
        const column = home.kind === "input" ? -1 : columns.indexOf(home.name);
        if (column >= 0) cells[column] = cell;
        return column >= 0 ? [column] : [];
      });
      return edited.length > 0 ? [{ cells, edited, given, isAway: true }] : [];
    });
  }
}

/** Where an edited column of the last output is now. `column` is its place in the input, or -1. */
type Home = { kind: "target" | "input" | "added"; name: string; column: number };

/** A property that has left the config keeps its column, if people have filled cells in it. */
function homeOf(name: string, { columns }: Header, targets: TargetColumn[]): Home {
  const target =
    targets[
      placesOf(
        [name],
        targets.map((each) => each.name),
      )[0] ?? -1
    ];
  if (target) return { kind: "target", name: target.name, column: target.column };
  const [column = -1] = placesOf([name], columns);
  return { kind: column >= 0 ? "input" : "added", name, column };
}
