import type { Json } from "../../base/json.js";
import { isEmpty } from "../../extract/merge/compare.js";
import type { Conventions } from "../../extract/values/reading.js";
import { sourceOf } from "../../extract/values/source.js";
import { readLabel } from "../../learn/labels/read.js";
import { readCell, writeCell } from "../formats/cells.js";
import { fillerOf, type NoteColumns, noteColumnsOf, notesIn } from "../formats/notes.js";
import type { Row } from "../formats/table.js";
import type { StoredAnswer } from "../records.js";
import { type InputTable, type TargetColumn, targetsOf } from "../survey.js";

/** An extracted column that learns. The numbers are places in the input, or -1. */
export interface LearningTarget extends TargetColumn {
  labelColumn: number;
  noteColumns: number[];
  /** The column that teaches may itself have been extracted. */
  labelNoteColumns: number[];
}

export function learningTargetsOf(input: InputTable): LearningTarget[] {
  return targetsOf(input).flatMap((target, index) => {
    if (!target.rule.learning) return [];
    const { table, layout } = input;
    const labelColumn = layout.outputs[index]?.labelColumn ?? target.column;
    const labelNoteColumns = noteColumnsOf(table, table.columns[labelColumn] ?? target.header);
    return [{ ...target, labelColumn, noteColumns: noteColumnsOf(table, target.header), labelNoteColumns }];
  });
}

export function notesOn({ value, by, confidence, isHeld }: StoredAnswer, separator: "." | ","): NoteColumns {
  return [writeCell(confidence ?? null, separator), sourceOf(by), isHeld ? writeCell(value, separator) : ""];
}

/** Undefined for a blank cell. */
export function labelIn(
  cell: string | undefined,
  { rule }: TargetColumn,
  conventions: Conventions,
): ReturnType<typeof readLabel> | undefined {
  if (!cell?.trim()) return undefined;
  const reading = readCell(cell, rule.type, conventions);
  if ("problem" in reading) return reading;
  if (isEmpty(reading.value)) return undefined;
  const label = readLabel(reading.value, { rule, field: rule.field }, { ...conventions, decimalSeparator: "." });
  return "value" in label && isEmpty(label.value) ? undefined : label;
}

/** People correct only what is wrong, so a correction teaches and never measures. */
export interface PeoplesCell {
  text: string;
  measures: boolean;
}

/** What a person has put in the column that `learnFrom` names, where that is not the target. */
export function cellBeside(row: Row, target: LearningTarget): PeoplesCell | undefined {
  const text = row.cells[target.labelColumn] ?? "";
  if (target.labelColumn === target.column || !text.trim()) return undefined;
  const filler = fillerOf(notesIn(row, target.labelNoteColumns));
  return filler === "extractor" ? undefined : { text, measures: filler === "coder" };
}

/** Where `learnFrom` names another column, a row that is coded there needs no guess. */
export function codedBeside(row: Row, target: LearningTarget, conventions: Conventions): Json | undefined {
  const label = labelIn(cellBeside(row, target)?.text, target, conventions);
  return label && "value" in label ? label.value : undefined;
}
