import { rowError } from "../../base/files/errors.js";
import { findColumn } from "./columns.js";
import type { Header, Row } from "./table.js";

/** The columns that a learning property gains, by the ending of their names. */
export const NOTES = ["Confidence", "Source", "Suggestion"] as const;

/** A row's cells in those columns. */
export type NoteColumns = [confidence: string, source: string, suggestion: string];

export const BY_PERSON: NoteColumns = ["", "person", ""];

const OURS = /^(learned|model)$/i;
/** As we write it, or as a spreadsheet shows it. */
const SHARE = /^(0?[.,]\d+|[01]([.,]0*)?|\d+([.,]\d+)?\s?%)$/;

/** The places of the notes on a column, with -1 for each that the table lacks. */
export function noteColumnsOf(table: Header, header: string): number[] {
  return NOTES.map((ending) => findColumn(table, header + ending) ?? -1);
}

export function notesIn({ cells }: Pick<Row, "cells">, noteColumns: number[]): NoteColumns {
  return noteColumns.map((column) => cells[column]?.trim() ?? "") as NoteColumns;
}

/**
 * What the notes say of a filled cell, as `ValueFacts.mark`. A value beside a suggestion was typed in its place, and
 * only our values have a confidence.
 */
export function markIn([confidence, source, suggestion]: NoteColumns): "replaced" | "claimed" | undefined {
  if (suggestion) return "replaced";
  return (source ? OURS.test(source) : SHARE.test(confidence ?? "")) ? "claimed" : undefined;
}

/** A column of the user's own may have the name of a note, and would be written over. An output has all three. */
export function checkNotes(table: Header, row: Row, noteColumns: number[]): void {
  if (!noteColumns.includes(-1)) return;
  const [confidence, source] = notesIn(row, noteColumns);
  const areOurs = [confidence === "" || SHARE.test(confidence), ["", "person"].includes(source) || OURS.test(source)];
  const column = table.columns[noteColumns[areOurs.indexOf(false)] ?? -1];
  if (column === undefined) return;
  const cause = `The column "${column}" holds something of yours, and a property that learns needs that name for its notes.`;
  throw rowError(table, row.line, `${cause} Rename the column.`);
}
