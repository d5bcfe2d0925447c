import { fileError } from "../../../base/files/errors.js";
import type { Json } from "../../../base/json.js";
import { listNames } from "../../../base/suggest.js";
import type { Conventions } from "../../../extract/values/reading.js";
import { readCellAt } from "../../../table/formats/cells.js";
import { findColumn, requireColumn } from "../../../table/formats/columns.js";
import { conventionsOf } from "../../../table/formats/conventions.js";
import { markIn, noteColumnsOf, notesIn } from "../../../table/formats/notes.js";
import { isSummaryRow, isTotalWord } from "../../../table/formats/summary.js";
import { type Row, readTable, type Table, type TableFormat } from "../../../table/formats/table.js";
import { nodeName, viewName } from "../../ids.js";
import type { NodeId, View, ViewProperty } from "../../types.js";
import type { FileRecord } from "./records.js";

export interface RowOptions extends Conventions, TableFormat {
  /** The space of rows that name none. Default: the view's. */
  space?: string;
  idColumn?: string;
}

const ID_COLUMN = "externalId";
const MAX_ID_LENGTH = 256;

/** A CSV's rows as records of a view. Every cell is checked before any record is given. */
export async function readRecords(
  file: { path: string; name: string },
  view: View,
  options: RowOptions,
): Promise<{ records: FileRecord[]; warnings: string[] }> {
  const stored = Object.entries(view.properties).filter(([, { container }]) => container);
  const names = stored.map(([name]) => name);
  const required = options.idColumn === undefined ? [ID_COLUMN, "id"] : [options.idColumn];
  const notes: string[] = [];
  const warn = (message: string): void => void notes.push(message);
  const table = await readTable(file.path, file.name, { ...options, warn, required, expected: ["space", ...names] });
  const idColumn = findIdColumn(table, options.idColumn);
  const spaceColumn = findColumn(table, "space");
  const readers = stored.flatMap(([name, property]) => columnReader(table, name, property, options) ?? []);
  if (readers.length === 0) {
    const message = `No column is a property of ${viewName(view)}. Name the columns as its properties: ${listNames(names)}.`;
    throw fileError(file.name, table.headerLine, message);
  }
  const lines = new Map<string, number>();
  const footer = table.rows.slice(-1).find((row) => isTotal(row, idColumn));
  const records = table.rows.slice(0, footer && -1).map((row) => {
    const space = row.cells[spaceColumn ?? -1]?.trim() || (options.space ?? view.space);
    const id = checkedId(table, row, { space, externalId: row.cells[idColumn]?.trim() ?? "" }, lines);
    return { id, values: Object.fromEntries(readers.map(({ name, read }) => [name, read(row, space)])) };
  });
  const extracted = readers.filter(({ isExtracted }) => table.rows.some(isExtracted)).map(({ name }) => name);
  const used = [idColumn, spaceColumn, ...readers.map(({ column }) => column)];
  const ignored = table.columns.filter((name, column) => name && !used.includes(column));
  const warnings = [
    ...notes,
    ignored.length > 0 && `${file.name}: the view has no property for ${listNames(ignored)}.`,
    extracted.length > 0 &&
      `${file.name}: the extractor's values in ${listNames(extracted)} are left out, as they would pass for people's. A run fills them.`,
    footer && `${file.name}, line ${footer.line}: left out, as it is a total and no record.`,
  ];
  return { records, warnings: warnings.filter((warning) => typeof warning === "string") };
}

/** The word stands in place of the id, or else the row has no id. */
function isTotal(row: Row, idColumn: number): boolean {
  const id = row.cells[idColumn]?.trim() ?? "";
  return id === "" ? isSummaryRow(row) : isTotalWord(id);
}

function findIdColumn(table: Table, given: string | undefined): number {
  const usual = given === undefined ? (findColumn(table, ID_COLUMN) ?? findColumn(table, "id")) : undefined;
  return usual ?? requireColumn(table, given ?? ID_COLUMN, "Name the one that identifies a record with --id-column.");
}

function checkedId(table: Table, { line }: Row, id: NodeId, lines: Map<string, number>): NodeId {
  if (id.externalId === "" || id.externalId.length > MAX_ID_LENGTH) {
    throw fileError(table.name, line, `The row needs an id of 1 to ${MAX_ID_LENGTH} characters. Give it one.`);
  }
  const earlier = lines.get(nodeName(id));
  if (earlier) throw fileError(table.name, line, `The id "${id.externalId}" is on line ${earlier} too. Change one.`);
  lines.set(nodeName(id), line);
  return id;
}

interface ColumnReader {
  name: string;
  column: number;
  read(row: Row, space: string): Json;
  /** The file is an output, whose notes say that the cell is the extractor's. */
  isExtracted(row: Row): boolean;
}

function columnReader(
  table: Table,
  name: string,
  property: ViewProperty,
  stated: Conventions,
): ColumnReader | undefined {
  const column = findColumn(table, name);
  if (column === undefined) return undefined;
  const conventions = conventionsOf(table, column, stated);
  const noteColumns = noteColumnsOf(table, name);
  const isOutput = noteColumns.filter((place) => place >= 0).length > 1;
  const isExtracted = (row: Row): boolean => isOutput && markIn(notesIn(row, noteColumns)) === "claimed";
  const read = (row: Row, space: string): Json => {
    if (isExtracted(row)) return null;
    const reading = readCellAt(row, column, property.type, { ...conventions, space });
    if ("value" in reading) return reading.value;
    const message = `In column "${table.columns[column]}": ${reading.problem} ${remedy(reading.problem)}`;
    throw fileError(table.name, row.line, message);
  };
  return { name, column, read, isExtracted };
}

function remedy(problem: string): string {
  if (problem.includes("no decimalSeparator")) return "Say which with --decimal-separator.";
  return problem.includes("no dateOrder") ? "Say which with --date-order." : "Correct the cell, or leave it blank.";
}
