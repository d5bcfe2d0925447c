import { chunks, isPlainObject } from "../base/data.js";
import { ExtractorError, messageOf } from "../base/errors.js";
import { didYouMean, listNames } from "../base/suggest.js";
import { type CsvConfig, columnNames } from "../table/config.js";
import { looseName } from "../table/formats/columns.js";
import { NOTES } from "../table/formats/notes.js";
import { PackedRows } from "../table/formats/packed-rows.js";
import type { Cell } from "../table/formats/row.js";
import type { OpenTable, Row } from "../table/formats/table.js";

const MOST_RECORDS = 500_000;
const MOST_CHARACTERS = 250_000_000;
const ROWS_A_BATCH = 250;

/** What a field is read for. One of several inputs may be a number, a flag or a date, as in a view. */
type Role = "text" | "input" | "value";

/**
 * A program's records as the table that a file of them would be. It copies the fields that the configs or `alsoRead`
 * name, so the others may hold anything, and a record that changes later changes nothing.
 */
export function tableOf(
  records: unknown,
  configs: CsvConfig[],
  alsoRead: string[] = [],
): { table: OpenTable; warnings: string[] } {
  const warnings: string[] = [];
  const list = checkedList(records);
  const fields = new Fields(configs, alsoRead);
  const packed = new PackedRows();
  let line = 0;
  for (const some of chunks(list, ROWS_A_BATCH)) packed.add(some.map((record) => fields.rowOf(record, line++)));
  for (const { config } of configs) {
    const { textProperty } = config.extraction;
    const missing = textProperty.filter((name) => !fields.has(name));
    const known = Object.keys(list[0] ?? {}).map((key) => key.slice(0, 60));
    const unread = known.filter((key) => !fields.columns.some((name) => looseName(name) === looseName(key)));
    // With no records there is no telling which fields they have.
    if (list.length === 0) missing.push(...config.processing.filters.flatMap(({ property }) => property.slice(-1)));
    for (const name of list.length > 0 ? missing : []) {
      const problem = `No record has the field "${name}".${didYouMean(name, known)} The first has ${listNames(known) || "none"}.`;
      // A field may be optional, but not one that the records have under nearly the same name.
      const isMisspelt = didYouMean(name, unread) !== "";
      if (missing.length < textProperty.length && !isMisspelt) warnings.push(`${problem} It is read as blank.`);
      else throw new ExtractorError(`${problem} Set extraction.textProperty to the one that holds the text.`);
    }
    for (const name of missing) fields.columns.push(name);
  }
  const header = { name: "records", isArray: true, headerLine: -1, delimiter: ",", columns: fields.columns };
  return { table: { ...header, mode: 0, batches: () => packed.batches() }, warnings };
}

function checkedList(records: unknown): Record<string, unknown>[] {
  const example = '{ description: "Pump seal leaking" }';
  if (!Array.isArray(records)) {
    throw new ExtractorError(`records is ${kindOf(records)}. Give an array of objects, such as [${example}].`);
  }
  if (records.length > MOST_RECORDS) throw tooLarge("more than 500,000 records");
  const bad = records.findIndex((record) => !isPlainObject(record));
  if (bad < 0) return records;
  throw new ExtractorError(`records[${bad}] is ${kindOf(records[bad])}. Give an object, such as ${example}.`);
}

/** Finds the columns as the records bring them. As in a file, a name's case and separators do not matter. */
class Fields {
  readonly columns: string[] = [];
  private readonly roles = new Map<string, Role>();
  private readonly byLooseName = new Map<string, string>();
  private readonly byKey = new Map<string, string | undefined>();
  private characters = 0;

  constructor(configs: CsvConfig[], alsoRead: string[]) {
    const names = configs.flatMap((each) => [
      ...columnNames(each),
      ...each.properties.map(({ property }) => property),
      ...each.config.processing.filters.flatMap(({ property }) => property.slice(-1)),
    ]);
    const all = [...names, ...alsoRead];
    for (const name of [...all, ...all.flatMap((each) => NOTES.map((ending) => each + ending))]) {
      this.roles.set(name, "value");
      if (!this.byLooseName.has(looseName(name))) this.byLooseName.set(looseName(name), name);
    }
    for (const { textProperty } of configs.map(({ config }) => config.extraction)) {
      for (const name of textProperty) this.roles.set(name, textProperty.length > 1 ? "input" : "text");
    }
  }

  has(name: string): boolean {
    return this.columns.includes(name);
  }

  rowOf(record: Record<string, unknown>, line: number): Row {
    const [cells, typed]: [string[], Cell[]] = [[], []];
    for (const key of Object.keys(record)) {
      const name = this.nameOf(key);
      if (name === undefined || (key !== name && Object.hasOwn(record, name))) continue;
      if (!this.has(name)) this.columns.push(name);
      const [column, value] = [this.columns.indexOf(name), record[key]];
      const cell = cellOf(value, this.roles.get(name) as Role, `records[${line}].${key}`);
      cells[column] = cell;
      if (typeof value === "number") typed[column] = value;
      this.characters += cell.length;
    }
    if (this.characters > MOST_CHARACTERS) throw tooLarge("more than 250 million characters");
    return { line, cells: Array.from(cells, (cell) => cell ?? ""), ...(typed.length > 0 && { typed }) };
  }

  private nameOf(key: string): string | undefined {
    if (!this.byKey.has(key)) this.byKey.set(key, this.roles.has(key) ? key : this.byLooseName.get(looseName(key)));
    return this.byKey.get(key);
  }
}

function cellOf(value: unknown, role: Role, place: string): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "string") return value;
  if (role !== "value" && Array.isArray(value) && value.every((item) => typeof item === "string"))
    return value.join("\n");
  if (role !== "text") {
    if (["boolean", "bigint"].includes(typeof value) || Number.isFinite(value)) return String(value);
    if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  }
  if (role !== "value") {
    throw new ExtractorError(`${place} is ${kindOf(value)}, not text. Give a string, or null where there is none.`);
  }
  const remedy = "Give a value that JSON can hold, or null where there is none.";
  if (!["a list", "an object"].includes(kindOf(value)))
    throw new ExtractorError(`${place} is ${kindOf(value)}. ${remedy}`);
  try {
    return JSON.stringify(value);
  } catch (error) {
    throw new ExtractorError(`${place} cannot be read (${messageOf(error).split("\n")[0]}). ${remedy}`);
  }
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined || (typeof value === "number" && !Number.isFinite(value)))
    return String(value);
  if (Array.isArray(value)) return "a list";
  if (typeof value !== "object") return `a ${typeof value}`;
  if (value instanceof Date && Number.isNaN(value.getTime())) return "an invalid Date";
  const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return kind === "Object" ? "an object" : `a ${kind}`;
}

function tooLarge(excess: string): ExtractorError {
  return new ExtractorError(`records has ${excess}, the limit of one call. Split it.`, { code: "input_too_large" });
}
