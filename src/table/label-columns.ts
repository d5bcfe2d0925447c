import { extended } from "../base/data.js";
import type { Json } from "../base/json.js";
import { isPerson } from "../extract/merge/authorship.js";
import type { Conventions } from "../extract/values/reading.js";
import { ownLabel } from "../learn/index.js";
import { readCell } from "./formats/cells.js";
import { noteColumnsOf } from "./formats/notes.js";
import type { Row } from "./formats/table.js";
import { authorOfCell, type History } from "./history/history.js";
import { type InputTable, type TargetColumn, targetsOf } from "./input-table.js";
import type { StoredAnswer } from "./records.js";

/** A column that may hold labels. The numbers are indexes in the input, or -1. */
export interface LabelColumn {
  name: string;
  column: number;
  noteColumns: number[];
  blankMark?: string;
}

/** An extracted column that learns. */
export interface LearningTarget extends TargetColumn, LabelColumn {
  /** The column that `learnFrom` names, where that is not the target. It may itself have been extracted. */
  learnFrom?: LabelColumn;
}

export function learningTargetsOf(input: InputTable): LearningTarget[] {
  const { table, layout, blankMarks } = input;
  return targetsOf(input).flatMap((target, index) => {
    if (!target.rule.learning) return [];
    const column = layout.outputs[index]?.labelColumn ?? target.column;
    const name = table.columns[column] ?? "";
    const other = { name, column, noteColumns: noteColumnsOf(table, name), blankMark: blankMarks.get(column) };
    const learnFrom = column === target.column ? undefined : other;
    return [
      {
        ...target,
        noteColumns: noteColumnsOf(table, target.header),
        blankMark: blankMarks.get(target.column),
        learnFrom,
      },
    ];
  });
}

/** A row that a person has coded in another `learnFrom` column needs no prediction. */
export function ownLabelIn(
  row: Row,
  { rule, learnFrom }: LearningTarget,
  history: History,
  conventions: Conventions,
): StoredAnswer | undefined {
  const cell = row.cells[learnFrom?.column ?? -1];
  if (!learnFrom || !cell || cell.trim() === learnFrom.blankMark) return undefined;
  if (!isPerson(authorOfCell(row, learnFrom.noteColumns, history.at(row, learnFrom.name)))) return undefined;
  const reading = readCell(cell, rule.type, extended(conventions, { field: rule.field }));
  const value: Json = "value" in reading ? reading.value : null;
  const label = ownLabel(value, { rule, field: rule.field }, { ...conventions, decimalSeparator: "." });
  return label && "value" in label ? { ...label, definition: rule.definition } : undefined;
}
