import { fileError } from "../../../base/files/errors.js";
import type { NamedFile } from "../../../base/files/replace.js";
import type { Json } from "../../../base/json.js";
import { listNames } from "../../../base/suggest.js";
import { isPerson } from "../../../extract/merge/authorship.js";
import type { Conventions } from "../../../extract/values/reading.js";
import { peoplesCell } from "../../../table/cells.js";
import { readCellAt } from "../../../table/formats/cells.js";
import { findColumn, requireColumn } from "../../../table/formats/columns.js";
import { conventionsOf } from "../../../table/formats/conventions.js";
import type { LabelField } from "../../../table/formats/lists.js";
import { noteColumnsOf } from "../../../table/formats/notes.js";
import { isSummaryRow, isTotalWord } from "../../../table/formats/summary.js";
import { type OpenTable, openTable, type Row, type Table, type TableFormat } from "../../../table/formats/table.js";
import { authorOfCell, type History } from "../../../table/history/history.js";
import { nodeName, viewName } from "../../ids.js";
import type { NodeId, View, ViewProperty } from "../../types.js";
import { historyOf } from "./output.js";
import type { FileRecord } from "./records.js";

export interface RowOptions extends Conventions, TableFormat {
  /** The space of rows that name none. Default: the view's. */
  space?: string;
  idColumn?: string;
  /** The extracted properties, by the names that hold their labels. */
  fields?: Map<string, LabelField>;
}

const ID_COLUMN = "externalId";
const MAX_ID_LENGTH = 256;

export interface ReadTable {
  file: NamedFile;
  table: Table & OpenTable;
  options: RowOptions;
  history: History;
  records: (FileRecord & { row: Row })[];
  warnings: string[];
}

/** A CSV's rows as records of a view. Every cell is checked before any record is given. */
export async function readRecords(file: NamedFile, view: View, options: RowOptions): Promise<ReadTable> {
  const stored = Object.entries(view.properties).filter(([, { container }]) => container);
  const names = stored.map(([name]) => name);
  const required = options.idColumn === undefined ? [ID_COLUMN, "id"] : [options.idColumn];
  const notes: string[] = [];
  const warn = (message: string): void => void notes.push(message);
  const lists = stored.flatMap(([name, { type }]) => (type.list ? name : []));
  const opened = await openTable(file.path, file.name, {
    ...options,
    warn,
    lists,
    required,
    expected: ["space", ...names],
  });
  const table = { ...opened, rows: [...opened.batches()].flat() };
  const history = await historyOf(file, table, options);
  const idColumn = findIdColumn(table, options.idColumn);
  const spaceColumn = findColumn(table, "space");
  const readers = stored.flatMap(([name, property]) => columnReader(table, history, name, property, options) ?? []);
  if (readers.length === 0) {
    const message = `No column is a property of ${viewName(view)}. Name the columns as its properties: ${listNames(names)}.`;
    throw fileError(file.name, table.headerLine, message);
  }
  const lines = new Map<string, number>();
  const footer = table.rows.slice(-1).find((row) => isTotal(row, idColumn));
  const records = table.rows.slice(0, footer && -1).map((row) => {
    const space = row.cells[spaceColumn ?? -1]?.trim() || (options.space ?? view.space);
    const id = checkedId(table, row, { space, externalId: row.cells[idColumn]?.trim() ?? "" }, lines);
    return { id, row, values: Object.fromEntries(readers.map(({ name, read }) => [name, read(row, space)])) };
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
  return {
    file,
    table,
    options,
    history,
    records,
    warnings: warnings.filter((warning) => typeof warning === "string"),
  };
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
  /** The file is an output, and the cell is the extractor's. */
  isExtracted(row: Row): boolean;
}

function columnReader(
  table: Table,
  history: History,
  name: string,
  property: ViewProperty,
  stated: RowOptions,
): ColumnReader | undefined {
  const column = findColumn(table, name);
  if (column === undefined) return undefined;
  const conventions = conventionsOf(table, column, stated);
  const header = table.columns[column] ?? "";
  const field = stated.fields?.get(name);
  // One column with the name of a note may be the user's own.
  const found = noteColumnsOf(table, name);
  const noteColumns = found.filter((index) => index >= 0).length > 1 ? found : [];
  const isExtracted = (row: Row): boolean =>
    Boolean(row.cells[column]) && !isPerson(authorOfCell(row, noteColumns, history.at(row, header)));
  const read = (row: Row, space: string): Json => {
    const past = history.at(row, header);
    // A decision's value is written with the decision, by `loadDecisions`.
    const isLeftOut = past.own !== undefined || isExtracted(row);
    const source = isLeftOut
      ? { line: row.line, cells: Object.assign([...row.cells], { [column]: peoplesCell("", past) }) }
      : row;
    const reading = readCellAt(source, column, property.type, { ...conventions, field, space, needsZone: true });
    if ("value" in reading) return reading.value;
    const message = `In column "${header}": ${reading.problem} ${remedy(reading.problem)}`;
    throw fileError(table.name, row.line, message);
  };
  return { name, column, read, isExtracted };
}

function remedy(problem: string): string {
  if (problem.includes("no decimalSeparator")) return "Say which with --decimal-separator.";
  if (problem.includes("no timeZone")) return "Say which with --time-zone.";
  return problem.includes("no dateOrder") ? "Say which with --date-order." : "Correct the cell, or leave it blank.";
}
