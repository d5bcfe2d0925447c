import { lookUp } from "../base/data.js";
import type { Json } from "../base/json.js";
import { appendsItems } from "../extract/merge/merge.js";
import type { Rule } from "../extract/merge/types.js";
import { OWN_LABEL } from "../extract/values/source.js";
import type { Fault } from "../extract/values/types.js";
import { isOpen, nextValue } from "./cells.js";
import type { Edits } from "./edits/placing.js";
import { writeCell } from "./formats/cells.js";
import { findColumn } from "./formats/columns.js";
import { BY_PERSON, fillerOf, NOTES, type NoteColumns, notesIn } from "./formats/notes.js";
import type { Row } from "./formats/table.js";
import { ERROR_COLUMN } from "./layout.js";
import { codedBeside, type LearningTarget, learningTargetsOf, notesOn } from "./learning/columns.js";
import type { TableLabels } from "./learning/labels.js";
import { type AnswerStore, decisionFor, type StoredAnswer, type TextState } from "./records.js";
import type { OutputShape, WrittenRow } from "./store/editions.js";
import { type InputTable, type Survey, type SurveyedRow, type TargetColumn, targetsOf } from "./survey.js";

const PENDING = "Not extracted yet. Run the same command again.";

export interface OutputParts {
  input: InputTable;
  survey: Survey;
  edits: Edits;
  store: AnswerStore;
  answerIn(state: TextState | undefined, rule: Rule): StoredAnswer | undefined;
  /** The input is an output of which nothing was recorded, so a cell that equals the answer may be ours. */
  isInputUnrecorded?: boolean;
  amended?: TableLabels["amended"];
}

export interface FilledRow {
  source: Row;
  written: WrittenRow;
  /** The values that this run put in, by column. */
  values: Map<number, Json>;
  /** Of the properties that learn: who gave each value of ours, and whether it is held. */
  ours: { name: string; source: string; isHeld: boolean }[];
  /** By target: its new value, the answer that this run wrote or holds, and why a cell that wanted one has none. */
  changes: Map<Rule, Json>;
  answers: Map<Rule, StoredAnswer>;
  faults: Map<Rule, Fault | "pending">;
  problems: string[];
  /** The run ended before it came to this row. */
  isPending: boolean;
  /** A decision about its text is stored, or was taken back. */
  isReviewed: boolean;
}

/** Every row and column of the input, with people's edits and then the answers merged in by write mode. */
export class Output {
  readonly shape: OutputShape;
  private readonly targets: (TargetColumn & { place: number })[];
  private readonly learners: Map<Rule, LearningTarget & { notePlaces: number[] }>;

  constructor(private readonly parts: OutputParts) {
    const { input, survey, edits } = parts;
    const { table, layout } = input;
    const columns = [...table.columns];
    const placeOf = (column: number, name: string): number => (column >= 0 ? column : columns.push(name) - 1);
    const learners = learningTargetsOf(input);
    this.learners = new Map();
    this.targets = targetsOf(input).map((target) => {
      const place = placeOf(target.column, target.name);
      const learner = learners.find(({ rule }) => rule === target.rule);
      const notePlaces = learner?.noteColumns.map((column, at) => placeOf(column, target.header + NOTES[at]));
      if (learner && notePlaces) this.learners.set(target.rule, { ...learner, notePlaces });
      return { ...target, place };
    });
    this.shape = {
      columns,
      textColumns: layout.inputs.map(({ column }) => column),
      targets: this.targets.map(({ place, rule }) => ({ column: place, type: rule.type })),
      addedColumns: edits.addedColumns.map((name) => columns.push(name) - 1),
      errorColumn: findColumn(table, ERROR_COLUMN),
      noteColumns: [...this.learners.values()].flatMap(({ notePlaces }) => notePlaces),
      decimalSeparator: survey.decimalSeparator,
    };
  }

  /** The header comes first, so the rows are tried out to see if any has a note. `isAnswered` may spare that. */
  async addErrorColumnIfNeeded(isAnswered: boolean): Promise<void> {
    const mayNotAppend = this.targets.some(({ rule, column }) => column >= 0 && appendsItems(rule));
    if (this.shape.errorColumn !== undefined || (isAnswered && !mayNotAppend)) return;
    for await (const rows of this.batches()) {
      if (!rows.some(({ problems, isPending }) => problems.length > 0 || isPending)) continue;
      this.shape.errorColumn = this.shape.columns.push(ERROR_COLUMN) - 1;
      return;
    }
  }

  async *batches(): AsyncGenerator<FilledRow[]> {
    for await (const rows of this.parts.survey.rows()) {
      const keys = rows.map(({ text }) => text).filter((text) => typeof text === "string");
      const states = this.parts.store.read([...new Set(keys)]);
      yield rows.map((row) => this.fill(row, typeof row.text === "string" ? states.get(row.text) : undefined));
    }
  }

  private fill({ row, text }: SurveyedRow, state: TextState | undefined): FilledRow {
    const { survey, edits, answerIn, isInputUnrecorded } = this.parts;
    const written = this.withEdits(row);
    const headersByProblem = new Map<string, string[]>();
    const values = new Map<number, Json>();
    const answers = new Map<Rule, StoredAnswer>();
    const changes = new Map<Rule, Json>();
    const faults: FilledRow["faults"] = new Map();
    for (const [index, { rule, name, column, place, header }] of this.targets.entries()) {
      const beforeOurs = edits.own.get(row.line)?.get(name);
      const given = beforeOurs ?? row.cells[column] ?? "";
      if (given !== "") written.given = { ...written.given, [place]: given };
      if (written.edited?.includes(place)) continue;
      const answer = text === undefined ? undefined : (this.codedAnswer(row, rule) ?? answerIn(state, rule));
      // In place, our own cell is filled afresh once its text is reviewed, so that a decision can be taken back.
      if (answer && state?.decisions) written.cells[place] = given;
      else if (beforeOurs !== undefined) written.own = [...(written.own ?? []), place];
      if (text === undefined) continue;
      const cell = written.cells[place] ?? "";
      const next = answer?.isHeld
        ? undefined
        : answer && nextValue(cell, answer.value, rule, survey.formats[index] ?? {});
      const isChanged = next !== undefined && "value" in next;
      if (isChanged) {
        values.set(place, next.value);
        changes.set(rule, next.value);
        written.cells[place] = writeCell(next.value, survey.decimalSeparator);
      }
      const mayBeOurs =
        isInputUnrecorded && cell !== "" && cell === writeCell(answer?.value ?? null, survey.decimalSeparator);
      if ((isChanged || mayBeOurs) && !written.own?.includes(place)) written.own = [...(written.own ?? []), place];

      const isNoted = answer?.isHeld || decisionFor(rule, state) !== undefined;
      if (answer && (isChanged || (isNoted && isOpen(cell, rule)))) answers.set(rule, answer);
      const failure = typeof text === "string" ? lookUp(state?.failure?.faults, rule.name) : text;
      if (!answer && isOpen(cell, rule)) faults.set(rule, failure ?? "pending");
      else if (next && "problem" in next) faults.set(rule, { cause: "invalid_value", message: next.problem });
      const fault = faults.get(rule);
      if (typeof fault === "object")
        headersByProblem.set(fault.message, [...(headersByProblem.get(fault.message) ?? []), header]);
    }
    const isPending = [...faults.values()].includes("pending");
    const problems = [...headersByProblem].map(([problem, headers]) => `${headers.join(", ")}: ${problem}`);
    const { errorColumn } = this.shape;
    if (errorColumn !== undefined)
      written.cells[errorColumn] = [...problems, ...(isPending ? [PENDING] : [])].join(" ");
    const ours = this.annotate(row, written, values, answers);
    const isReviewed = state?.decisions !== undefined;
    return { source: row, isReviewed, written, values, changes, answers, faults, problems, isPending, ours };
  }

  private codedAnswer(row: Row, rule: Rule): StoredAnswer | undefined {
    const learner = this.learners.get(rule);
    const value = learner && codedBeside(row, learner, this.parts.input.pipeline.plan.guidance);
    return value === undefined ? undefined : { value, by: OWN_LABEL, definition: rule.definition };
  }

  /** Fills the notes beside each property that learns. `answers` are those that this run wrote or holds. */
  private annotate(
    row: Row,
    written: WrittenRow,
    values: FilledRow["values"],
    answers: Map<Rule, StoredAnswer>,
  ): FilledRow["ours"] {
    const { survey, amended } = this.parts;
    return this.targets.flatMap(({ rule, place }) => {
      const learner = this.learners.get(rule);
      if (!learner) return [];
      const answer = answers.get(rule);
      const isFilled = written.cells[place]?.trim() !== "";
      const given = amended?.get(rule.name)?.get(row.line) ?? notesIn(row, learner.noteColumns);
      let notes: NoteColumns = isFilled ? BY_PERSON : ["", "", ""];
      if (written.edited?.includes(place)) notes = BY_PERSON;
      else if (answer) notes = notesOn(answer, survey.decimalSeparator);
      else if (isFilled && fillerOf(given) === "extractor")
        notes = given.with(0, given[0].replace(".", survey.decimalSeparator)) as NoteColumns;
      for (const [at, notePlace] of learner.notePlaces.entries()) written.cells[notePlace] = notes[at] ?? "";
      const [confidence, source, suggestion] = notes;
      const share = Number(confidence.replace(",", "."));
      if (confidence !== "" && Number.isFinite(share)) values.set(learner.notePlaces[0] ?? -1, share);
      return fillerOf(notes) === "coder" ? [] : [{ name: rule.name, source, isHeld: suggestion !== "" }];
    });
  }

  private withEdits({ cells, line }: Row): WrittenRow {
    const { columns } = this.shape;
    const written: WrittenRow = { cells: columns.map((_, place) => cells[place] ?? "") };
    for (const [name, cell] of this.parts.edits.byLine.get(line) ?? []) {
      written.cells[columns.indexOf(name)] = cell;
      written.edited = [...(written.edited ?? []), columns.indexOf(name)];
    }
    return written;
  }
}
