import type { FilterConfig } from "../base/config/schema.js";
import { ConfigError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import { didYouMean } from "../base/suggest.js";
import { numberReadings } from "../extract/values/numbers.js";
import type { CsvConfig } from "./config.js";
import { findColumn } from "./formats/columns.js";
import type { Header, Row } from "./formats/table.js";

/** Filters as a test of a row. A target column that the table does not have yet is blank. */
export function rowFilter(table: Header, filters: FilterConfig[], { properties }: CsvConfig): (row: Row) => boolean {
  const targets = properties.map(({ property, targetProperty = property }) => targetProperty);
  const tests = filters.map((filter) => {
    const name = filter.property.at(-1) ?? "";
    const column = findColumn(table, name);
    if (column === undefined && !targets.includes(name)) {
      const problem = `${table.name} has no column "${name}" to filter on.${didYouMean(name, table.columns)}`;
      throw new ConfigError([{ key: "processing.filters", message: `${problem} Add it, or remove the filter.` }]);
    }
    return (row: Row): boolean => matches(filter, row.cells[column ?? -1]?.trim() ?? "");
  });
  return (row) => tests.every((test) => test(row));
}

function matches({ type, value = null }: FilterConfig, cell: string): boolean {
  if (type === "exists" || type === "not_exists") return (cell !== "") === (type === "exists");
  if (type === "prefix") return cell.startsWith(String(value));
  return (Array.isArray(value) && type === "in" ? value : [value]).some((wanted) => isSpelling(cell, wanted));
}

function isSpelling(cell: string, value: Json): boolean {
  if (typeof value === "number") return numberReadings(cell).includes(value);
  if (typeof value === "boolean") return cell.toLowerCase() === String(value);
  return cell === (typeof value === "string" ? value : JSON.stringify(value));
}
