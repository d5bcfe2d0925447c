import type { Json } from "../base/json.js";
import { appendsItems } from "../extract/merge/merge.js";
import type { Rule } from "../extract/merge/types.js";
import { sourceOf } from "../extract/values/source.js";
import { type FilledCell, fillCell } from "./fill-cell.js";
import { writeCell } from "./formats/cells.js";
import { findColumn } from "./formats/columns.js";
import { BY_PERSON, markIn, NOTES, type NoteColumns, notesIn } from "./formats/notes.js";
import { isFilled } from "./formats/row.js";
import type { Row } from "./formats/table.js";
import type { History } from "./history/history.js";
import { type InputTable, type TargetColumn, targetsOf } from "./input-table.js";
import { type LearningTarget, learningTargetsOf, ownLabelIn } from "./label-columns.js";
import { ERROR_COLUMN } from "./layout.js";
import type { AnswerStore, StoredAnswer, TextState } from "./records.js";
import type { InputScan, ScannedRow } from "./scan.js";
import type { OutputShape, WrittenRow } from "./store/snapshots.js";

const PENDING = "Not extracted yet. Run the same command again.";
const NO_NOTES: NoteColumns = ["", "", ""];

export interface OutputParts {
  input: InputTable;
  scan: InputScan;
  history: History;
  store: AnswerStore;
  answerIn(state: TextState | undefined, rule: Rule): StoredAnswer | undefined;
}

/** An extracted column, with its index in the output and those of its notes. */
interface OutputTarget extends TargetColumn {
  index: number;
  learner?: LearningTarget;
  noteIndexes: number[];
}

export interface FilledRow {
  source: Row;
  written: WrittenRow;
  /** One for each target. `notes` are those of a property that learns, and `stored` is the answer to the row's text. */
  filled: (FilledCell & { target: OutputTarget; notes?: NoteColumns; stored?: StoredAnswer })[];
  /** The values that this run put in, by column. */
  values: Map<number, Json>;
  problems: string[];
  /** The run ended before it came to this row. */
  isPending: boolean;
  /** A decision about its text is stored, or was taken back. */
  isReviewed: boolean;
}

/** Every row and column of the input, with people's edits and then the answers merged in by write mode. */
export class Output {
  readonly shape: OutputShape;
  private readonly targets: OutputTarget[];

  constructor(private readonly parts: OutputParts) {
    const { input, scan, history } = parts;
    const { table, layout } = input;
    const columns = [...table.columns];
    const indexOf = (column: number, name: string): number => (column >= 0 ? column : columns.push(name) - 1);
    const learners = learningTargetsOf(input);
    this.targets = targetsOf(input).map((target) => {
      const index = indexOf(target.column, target.name);
      const learner = learners.find(({ rule }) => rule === target.rule);
      const noteIndexes = learner?.noteColumns.map((column, at) => indexOf(column, target.header + NOTES[at])) ?? [];
      return { ...target, index, learner, noteIndexes };
    });
    this.shape = {
      columns,
      textColumns: layout.inputs.map(({ column }) => column),
      targets: this.targets.map(({ index, rule }) => ({ column: index, type: rule.type })),
      addedColumns: history.addedColumns.map((name) => columns.push(name) - 1),
      errorColumn: findColumn(table, ERROR_COLUMN),
      noteColumns: this.targets.flatMap(({ noteIndexes }) => noteIndexes),
      decimalSeparator: scan.decimalSeparator,
    };
  }

  /** The header comes first, so the rows are tried out to see if any has an error. `isAnswered` may spare that. */
  async addErrorColumnIfNeeded(isAnswered: boolean): Promise<void> {
    const mayNotAppend = this.targets.some(({ rule }) => appendsItems(rule));
    if (this.shape.errorColumn !== undefined || (isAnswered && !mayNotAppend)) return;
    for await (const rows of this.batches()) {
      if (!rows.some(({ problems, isPending }) => problems.length > 0 || isPending)) continue;
      this.shape.errorColumn = this.shape.columns.push(ERROR_COLUMN) - 1;
      return;
    }
  }

  async *batches(): AsyncGenerator<FilledRow[]> {
    for await (const rows of this.parts.scan.rows()) {
      const keys = rows.map(({ text }) => text).filter((text) => typeof text === "string");
      const states = this.parts.store.read([...new Set(keys)]);
      yield rows.map((row) => this.fill(row, typeof row.text === "string" ? states.get(row.text) : undefined));
    }
  }

  private fill({ row, text }: ScannedRow, state: TextState | undefined): FilledRow {
    const { input, scan, history, answerIn } = this.parts;
    const isFilteredOut = text === undefined && !input.isWanted(row);
    const filled = this.targets.map((target, at) => {
      const { rule, name, column, learner } = target;
      const label = learner && ownLabelIn(row, learner, history, input.pipeline.plan.guidance);
      const answer = text === undefined ? undefined : (label ?? answerIn(state, rule));
      const [cell = "", format = {}] = [row.cells[column], scan.formats[at]];
      const toFill = { rule, cell, format, history: history.at(row, name), text, isFilteredOut, state, answer };
      const result = fillCell(toFill, scan.decimalSeparator);
      const notes = learner && this.notesOn(result, notesIn(row, learner.noteColumns), answer);
      return Object.assign(result, { target, notes, stored: answer });
    });
    const isPending = filled.some(({ fault }) => fault === "pending");
    const problems = problemsIn(filled);
    const written = this.writtenRow(row, filled, [...problems, ...(isPending ? [PENDING] : [])].join(" "));
    const isReviewed = state?.decisions !== undefined;
    return { source: row, written, filled, values: valuesIn(filled), problems, isPending, isReviewed };
  }

  /** `given` are the notes in the input, which say whose a value is where no answers file does. */
  private notesOn({ cell, owner, answer }: FilledCell, given: NoteColumns, stored?: StoredAnswer): NoteColumns {
    const { decimalSeparator } = this.parts.scan;
    const of = ({ value, by, confidence, isHeld }: StoredAnswer): NoteColumns => [
      writeCell(confidence ?? null, decimalSeparator),
      sourceOf(by),
      isHeld ? writeCell(value, decimalSeparator) : "",
    ];
    if (answer) return of(answer);
    if (owner === "person") return BY_PERSON;
    if (!isFilled(cell)) return NO_NOTES;
    if (markIn(given) === "claimed") return given.with(0, given[0].replace(".", decimalSeparator)) as NoteColumns;
    if (owner !== "extractor" || given[1] !== "") return BY_PERSON;
    return stored && !stored.isHeld ? of(stored) : NO_NOTES;
  }

  private writtenRow(row: Row, filled: FilledRow["filled"], error: string): WrittenRow {
    const { columns, addedColumns, errorColumn } = this.shape;
    const { history } = this.parts;
    const written: WrittenRow = { cells: columns.map((_, index) => row.cells[index] ?? "") };
    for (const { target, cell, owner, notes, correction, decided } of filled) {
      const { index, name, noteIndexes } = target;
      const given = history.at(row, name).own?.given ?? written.cells[index];
      if (given) written.given = withEntry(written.given, index, given);
      if (owner === "extractor") written.own = [...(written.own ?? []), index];
      if (owner === "person") written.edited = [...(written.edited ?? []), index];
      if (correction) written.corrections = withEntry(written.corrections, index, correction);
      if (decided) written.decided = withEntry(written.decided, index, decided);
      written.cells[index] = cell;
      for (const [at, noteIndex] of noteIndexes.entries()) written.cells[noteIndex] = notes?.[at] ?? "";
    }
    for (const index of addedColumns) {
      const { correction } = history.at(row, columns[index] ?? "");
      if (!correction) continue;
      written.cells[index] = correction.cell;
      written.edited = [...(written.edited ?? []), index];
    }
    if (errorColumn !== undefined) written.cells[errorColumn] = error;
    return written;
  }
}

function withEntry<T>(byColumn: Record<number, T> = {}, column: number, entry: T): Record<number, T> {
  byColumn[column] = entry;
  return byColumn;
}

/** Each problem once, after the columns that have it. */
function problemsIn(filled: FilledRow["filled"]): string[] {
  const headers = new Map<string, string[]>();
  for (const { fault, target } of filled) {
    if (typeof fault === "object") headers.set(fault.message, [...(headers.get(fault.message) ?? []), target.header]);
  }
  return [...headers].map(([problem, names]) => `${names.join(", ")}: ${problem}`);
}

function valuesIn(filled: FilledRow["filled"]): FilledRow["values"] {
  const values = new Map<number, Json>();
  for (const { target, value, notes: [confidence] = NO_NOTES } of filled) {
    if (value !== undefined) values.set(target.index, value);
    const share = Number(confidence.replace(",", "."));
    if (confidence !== "" && Number.isFinite(share)) values.set(target.noteIndexes[0] ?? -1, share);
  }
  return values;
}
