import { rowError } from "../../base/files/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import type { Header } from "./row.js";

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
