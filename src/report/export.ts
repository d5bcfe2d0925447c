import { ExtractorError } from "../base/errors.js";
import { PRIVATE } from "../base/files/disk.js";
import type { Json } from "../base/json.js";
import type { Column, Listing, ReportRecord, ReportValue } from "../dataset/listing.js";
import { itemsOf } from "../extract/merge/compare.js";
import { typedCell } from "../table/formats/cells.js";
import { looseName } from "../table/formats/columns.js";
import { type Cell, cutForSheet } from "../table/formats/row.js";
import { isWorkbookName, writeTable } from "../table/formats/write-table.js";
import { type ColumnChoice, namedColumns, withColumns } from "./columns.js";
import { withRowPerFinding } from "./finding-rows.js";
import { labelOf } from "./labels.js";

export interface ExportRequest extends ColumnChoice {
  path: string;
  /** As the user gave it. Its ending chooses the format. */
  name: string;
  /** A property with findings, each of which gets a row. */
  rowPer?: string;
  onProgress?: (records: number) => void;
}

/** A column of the export. */
interface Field extends Column {
  of(record: ReportRecord): Json | undefined;
}

const RECORDS_A_SHEET = 1_048_575;
const TEXT = { type: "text" } as const;

export function checkExportName(name: string): void {
  if (/\.(xlsx|csv|jsonl)$/i.test(name)) return;
  throw new ExtractorError(`--out ${name} names no format. End it in .xlsx, .csv or .jsonl.`);
}

/** One row for each record, a page at a time. The file appears whole or not at all. */
export async function exportListing(
  whole: Listing,
  { path, name, rowPer, onProgress, ...choice }: ExportRequest,
): Promise<{ records: number; columns: string[]; notes: string[] }> {
  const chosen = namedColumns(whole, choice);
  const texts = whole.columns.filter((column) => whole.inputs.includes(column.name) && !chosen.includes(column));
  const narrowed = withColumns(whole, choice.allColumns ? whole.columns : [...texts, ...chosen]);
  const listing = rowPer ? withRowPerFinding(narrowed, rowPer) : narrowed;
  const fields = fieldsOf(listing, /\.csv$/i.test(name));
  const header = fields.map((field) => field.name);
  const { delimiter = ",", decimalSeparator = "." } = listing.file ?? {};
  let records = 0;
  let cutCells = 0;
  const wholeCell = cellWriterFor(name, decimalSeparator);
  const cell = (value: Json, column: Column): Cell => {
    const whole = wholeCell(value, column);
    const kept = isWorkbookName(name) ? cutForSheet(whole) : whole;
    if (kept !== whole) cutCells++;
    return kept;
  };
  async function* batches(): AsyncGenerator<Cell[][]> {
    yield [header];
    for await (const page of listing.pages) {
      yield page.map((record) => fields.map((field) => cell(field.of(record) ?? null, field)));
      records += page.length;
      onProgress?.(records);
    }
  }
  await writeTable(path, name, batches(), { ...PRIVATE, delimiter });
  const sheets = isWorkbookName(name) ? Math.ceil(records / RECORDS_A_SHEET) : 1;
  const spill = `A sheet holds ${RECORDS_A_SHEET} records, so they are on ${sheets} sheets. A .csv keeps them together.`;
  const cut = `Cells that are cut, and marked so, at Excel's 32,767 characters: ${cutCells}. A .csv keeps them whole.`;
  const notes = [...listing.notes, ...(sheets > 1 ? [spill] : []), ...(cutCells > 0 ? [cut] : [])];
  return { records, columns: header, notes };
}

function fieldsOf(listing: Listing, keepsSpelling: boolean): Field[] {
  const ids = listing.idColumns.map((name, place, { length }): Field => {
    return { name, type: TEXT, of: ({ space, externalId }) => (place < length - 1 ? space : externalId) };
  });
  const columns = listing.columns.map((column, place): Field => {
    return { ...column, of: ({ cells, spellings }) => ((keepsSpelling && spellings) || cells)?.[place] };
  });
  const values = listing.properties.map((property, place) => valueFields(property, place));
  const error: Field = { name: "extractionError", type: TEXT, of: errorOf };
  // Where names clash, the extracted values keep theirs, then what is said about them, then the other columns.
  nameApart([
    ...values.flatMap((fields) => fields.slice(0, 1)),
    ...ids,
    ...values.flatMap((fields) => fields.slice(1)),
    error,
    ...columns,
  ]);
  return [...ids, ...columns, ...values.flat(), error];
}

function valueFields({ name, type }: Column, place: number): Field[] {
  const field = (suffix: string, fieldType: Column["type"], of: (value: ReportValue) => Json | undefined): Field => ({
    name: name + suffix,
    type: fieldType,
    of: ({ properties }) => properties[place] && of(properties[place]),
  });
  return [
    field("", type, ({ after }) => after),
    field("Confidence", { type: "float64" }, ({ confidence }) => confidence),
    field("Source", TEXT, ({ source }) => source),
    field("Suggestion", type, ({ suggestion }) => suggestion),
    field("Evidence", { ...TEXT, list: true }, ({ evidence = [] }) => {
      const quotes = [...new Set(evidence.map(({ quote, node }) => (node ? `${quote} (${node})` : quote)))];
      return quotes.length > 0 ? quotes : null;
    }),
  ];
}

function errorOf({ properties, note }: ReportRecord): string | undefined {
  const faults = properties.flatMap(({ target, fault }) => (fault ? `${target}: ${fault.message}` : []));
  return [...faults, note].filter(Boolean).join(" ") || undefined;
}

function nameApart(fields: Field[]): void {
  const taken = new Set<string>();
  for (const field of fields) {
    const stem = field.name;
    for (let number = 2; taken.has(looseName(field.name)); number++) field.name = `${stem} (${number})`;
    taken.add(looseName(field.name));
  }
}

/** A list reads "seal; hose", and is JSON only where its items could not be told apart that way. */
function flattened(value: Json): string | number | boolean | null {
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) return labelOf(value);
  const labels = itemsOf(value).map(labelOf);
  const isPlain = labels.every((label) => !/[;|,\n[{]/.test(label));
  return isPlain ? labels.join("; ") : JSON.stringify(value);
}

function cellWriterFor(name: string, decimalSeparator: string): (value: Json, column: Column) => Cell {
  if (/\.jsonl$/i.test(name)) return (value) => value;
  if (isWorkbookName(name))
    return (value, { type }) => (type.list ? flattened(value) : typedCell(flattened(value), type));
  return (value) => (typeof value === "number" ? String(value).replace(".", decimalSeparator) : flattened(value));
}
