import { rowError } from "../../base/files/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import type { Header, Row } from "./row.js";

/** "External ID ", "external_id" and "externalId" are one name. */
export function looseName(name: string): string {
  const folded = name.normalize("NFKC").toLowerCase();
  return folded.replace(/[^\p{L}\p{N}]/gu, "") || folded.trim();
}

/** The index of the column of that name. An exact match wins over a loose one. */
export function findColumn(table: Header, name: string): number | undefined {
  const matching = (isMatch: (column: string) => boolean): number[] =>
    table.columns.flatMap((column, index) => (isMatch(column) ? [index] : []));
  const exact = matching((column) => column === name);
  const found = exact.length > 0 ? exact : matching((column) => looseName(column) === looseName(name));
  if (found.length <= 1) return found[0];
  const places = found.map((index) => index + 1).join(" and ");
  throw rowError(table, table.headerLine, `Columns ${places} could each be "${name}". Rename all but one.`);
}

export function requireColumn(table: Header, name: string, remedy: string): number {
  const index = findColumn(table, name);
  if (index !== undefined) return index;
  const columns = `The columns are: ${listNames(table.columns.map((column) => column.slice(0, 60)))}.`;
  const message = `There is no column "${name}".${didYouMean(name, table.columns)} ${columns} ${remedy}`;
  throw rowError(table, table.headerLine, message);
}

/** Jira writes a list as a column for each item, all of one name. Gives those columns' indexes, for each list that has several. */
export function repeatedColumns(header: Row, lists: readonly string[]): number[][] {
  const named = (name: string): number[] => header.cells.flatMap((cell, at) => (looseName(cell) === name ? at : []));
  const isRepeated = (columns: number[]): boolean =>
    columns.length > 1 && new Set(columns.map((at) => header.cells[at]?.trim())).size === 1;
  return [...new Set(lists.map(looseName))].map(named).filter(isRepeated);
}

/** The first of the columns gets all their items. */
export function withJoined(row: Row, columns: number[]): Row {
  const items = columns.flatMap((at) => row.cells[at]?.trim() || []);
  const cell = items.length > 0 ? JSON.stringify(items) : "";
  const put = <T>(cells: T[]): T[] => Object.assign([...cells], { [columns[0] as number]: cell });
  return cell ? { ...row, cells: put(row.cells), typed: row.typed && put(row.typed) } : row;
}
