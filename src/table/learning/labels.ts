import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Log } from "../../base/log.js";
import { didYouMean } from "../../base/suggest.js";
import type { LabelCounts } from "../../dataset/training/data.js";
import { isSame } from "../../extract/merge/compare.js";
import { recordText as wordingOf } from "../../extract/prompt/build.js";
import { learnedBy } from "../../extract/values/source.js";
import { LabelSample, type TrainingSet } from "../../learn/index.js";
import { shapeOf, UNFIT_REMEDY, unfitLabel } from "../../learn/labels/read.js";
import type { Edits } from "../edits/placing.js";
import { BY_PERSON, checkNotes, fillerOf, type NoteColumns, notesIn } from "../formats/notes.js";
import { placeOfRows } from "../formats/row.js";
import { isSummaryRow } from "../formats/summary.js";
import type { Row } from "../formats/table.js";
import { givenCells } from "../listing/origin.js";
import type { StoredAnswer } from "../records.js";
import type { AnswersFile } from "../store/answers-file.js";
import { type InputTable, paced, textIn } from "../survey.js";
import { cellBeside, type LearningTarget, labelIn, learningTargetsOf, notesOn, type PeoplesCell } from "./columns.js";

const LINES_NAMED = 5;

export interface TableLabels {
  lessons: TrainingSet[];
  counts: Record<string, LabelCounts>;
  /** By property name: the true notes of the lines on which they are missing, or no longer right. */
  amended: Map<string, Map<number, NoteColumns>>;
}

export interface LabelSearch {
  input: InputTable;
  edits: Edits;
  /** Absent where there is no file, and so no review. */
  file?: AnswersFile;
  /** The answers behind the input, where that is an earlier output. */
  earlier?: AnswersFile;
  log: Log;
}

/** What people have coded in a table, corrected in its output, or decided in review. */
export async function readTableLabels(search: LabelSearch): Promise<TableLabels> {
  const { input, log } = search;
  const columns = learningTargetsOf(input).map((target) => new ColumnLabels(target, search));
  for await (const rows of paced(input)) {
    for (const row of rows) {
      if (!isSummaryRow(row)) for (const column of columns) column.read(row);
    }
  }
  for (const warning of columns.flatMap((column) => column.warning() ?? [])) log.warn(warning);
  return {
    lessons: columns.map(({ target: { rule }, sample }) => ({
      name: rule.name,
      shape: shapeOf(rule.field),
      examples: sample.chosen(),
    })),
    counts: Object.fromEntries(columns.map(({ target, counts }) => [target.rule.name, counts])),
    amended: new Map(columns.map(({ target, amended }) => [target.rule.name, amended])),
  };
}

class ColumnLabels {
  readonly sample = new LabelSample();
  readonly counts = { coded: 0, corrected: 0, unfit: 0, untraced: 0 };
  readonly amended = new Map<number, NoteColumns>();
  private readonly unfit: { line: number; problem: string }[] = [];
  private readonly decided: Map<string, Json>;
  private wasGiven?: ReturnType<typeof givenCells>;

  constructor(
    readonly target: LearningTarget,
    private readonly search: LabelSearch,
  ) {
    const decisions = [...(search.file?.reviews.standing() ?? [])].flatMap(([key, byName]) => {
      const decision = lookUp(byName, target.rule.name);
      return decision ? [[key, decision.value] as const] : [];
    });
    this.decided = new Map(decisions);
  }

  read(row: Row): void {
    const { input } = this.search;
    const { guidance } = input.pipeline.plan;
    checkNotes(input.table, row, this.target.noteColumns);
    const inTarget = this.cellInTarget(row);
    if (!input.mayTeach(row)) return;
    const cell = cellBeside(row, this.target) ?? inTarget;
    const label = cell && labelIn(cell.text, this.target, guidance);
    if (!label && this.decided.size === 0) return;
    const text = textIn(input, row);
    if (!text || "fault" in text) return;
    const about = { id: placeOfRows(input.table, row.line), recency: row.line, text: wordingOf(text.inputs, guidance) };
    const add = (value: Json, measures: boolean): void => {
      this.sample.add({ ...about, value, measures });
      this.counts[measures ? "coded" : "corrected"]++;
    };
    const decision = this.decided.get(text.key);
    if (!cell || !label) {
      // A decision is about a text, and counts once however many rows have it.
      if (decision !== undefined && this.decided.delete(text.key)) add(decision, false);
    } else if ("value" in label) add(label.value, cell.measures);
    else {
      const unfit = unfitLabel(cell.text);
      if (unfit) this.sample.add({ ...about, ...unfit, measures: cell.measures });
      if (this.counts.unfit++ < LINES_NAMED) this.unfit.push({ line: row.line, problem: label.problem });
    }
  }

  warning(): string | undefined {
    const { counts, unfit, target, search } = this;
    const { columns } = search.input.table;
    if (target.labelColumn === -1 && counts.corrected === 0) {
      const remedy = "Name the one that people have coded in learnFrom.";
      return `There is no column "${target.header}" to learn from.${didYouMean(target.header, columns)} ${remedy}`;
    }
    const [first] = unfit;
    if (!first) return undefined;
    const lines =
      placeOfRows(search.input.table, ...unfit.map(({ line }) => line)) +
      (counts.unfit > unfit.length ? " and more" : "");
    return (
      `${counts.unfit} labels in the column ${columns[target.labelColumn] ?? target.name} are outside the ` +
      `allowed values or do not fit the type, and do not teach (${lines}). ${first.problem} ${UNFIT_REMEDY}`
    );
  }

  private cellInTarget(row: Row): PeoplesCell | undefined {
    const { target } = this;
    const edit = this.search.edits.byLine.get(row.line)?.get(target.name);
    if (edit !== undefined) return { text: edit, measures: false };
    const cell = row.cells[target.column] ?? "";
    if (!cell.trim()) return undefined;
    const answer = this.earlierAnswer(row);
    const restored = answer && this.hasLostNotes ? notesOn(answer, ".") : undefined;
    const filler = fillerOf(restored ?? notesIn(row, target.noteColumns));
    if (filler === "coder") {
      const wasGuessed = answer !== undefined && answer.by !== learnedBy("sameText");
      return target.labelColumn === target.column ? { text: cell, measures: !wasGuessed } : undefined;
    }
    const isCorrection = filler === "corrector" || (answer !== undefined && this.differs(cell, answer));
    const notes = isCorrection ? BY_PERSON : restored;
    if (notes) this.amended.set(row.line, notes);
    return isCorrection ? { text: cell, measures: false } : undefined;
  }

  private differs(cell: string, { value }: StoredAnswer): boolean {
    const { rule } = this.target;
    const now = labelIn(cell, this.target, this.search.input.pipeline.plan.guidance);
    return now !== undefined && rule.mode !== "append" && !("value" in now && isSame(now.value, value, rule.type));
  }

  /** Someone deleted the column, or the property did not learn when the output was written. */
  private get hasLostNotes(): boolean {
    return this.target.noteColumns[1] === -1;
  }

  /** Undefined for a cell that people had filled before we came. */
  private earlierAnswer(row: Row): StoredAnswer | undefined {
    const { input, earlier, file } = this.search;
    const { rule, column, noteColumns } = this.target;
    // Where the output replaces the input, people's changes are among the edits.
    if (!earlier || (earlier === file && !this.hasLostNotes)) return undefined;
    if (this.hasLostNotes) this.wasGiven ??= givenCells(earlier.editions, input.table);
    if (this.wasGiven ? this.wasGiven(row, column) : notesIn(row, noteColumns)[1] === "") return undefined;
    const text = textIn(input, row);
    return text && "key" in text ? lookUp(earlier.read([text.key]).get(text.key)?.answers, rule.name) : undefined;
  }
}
