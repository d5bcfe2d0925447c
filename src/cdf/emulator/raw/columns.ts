import { parseJson, toJson } from "../json.js";

const MOST_PATHS = 20;

interface ColumnPicker {
  /** What to add to the select list, with a `?` for each of `paths`. */
  sql: string;
  paths: string[];
  /** From what that selects to the JSON of a row's columns. */
  toColumns(picked: (string | null)[]): string;
}

/** Serves the `columns` parameter. SQLite does the picking where it can, which spares parsing whole rows. */
export function columnPicker(parameter: string | undefined): ColumnPicker {
  if (!parameter) return { sql: ", columns", paths: [], toColumns: ([json]) => String(json) };
  const names = [...new Set(parameter.split(","))].filter(Boolean);
  const keys = names.map(toJson);
  // SQLite's JSON paths cannot spell a name that needs an escape.
  if (names.length > MOST_PATHS || keys.some((key) => key.includes("\\"))) {
    const isNamed = ([name]: [string, unknown]): boolean => names.includes(name);
    const toColumns: ColumnPicker["toColumns"] = ([json]) =>
      toJson(Object.fromEntries(Object.entries(parseJson<object>(String(json))).filter(isNamed)));
    return { sql: ", columns", paths: [], toColumns };
  }
  return {
    sql: ", columns -> ?".repeat(keys.length),
    paths: keys.map((key) => `$.${key}`),
    toColumns: (picked) =>
      `{${picked.flatMap((json, index) => (json === null ? [] : `${keys[index]}:${json}`)).join(",")}}`,
  };
}
