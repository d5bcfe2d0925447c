import { ExtractorError } from "../base/errors.js";
import type { Column, Listing, ReportRecord } from "../dataset/listing.js";
import { type ColumnChoice, namedColumns, withColumns } from "./columns.js";
import { type DateCell, readDays } from "./days.js";
import { addPredictions, type KeptRow, keptRow } from "./estimation.js";
import { recordName } from "./labels.js";
import { named } from "./names.js";
import { listedOutcome, outcomesOf } from "./outcomes.js";
import type { ChartChoice, PageData, PageRow } from "./page-data.js";
import { rowOf } from "./rows.js";

/** What a browser opens in a few seconds. */
export const MOST_RECORDS = 100_000;
const MOST_CHARACTERS = 50_000_000;

export interface WholeRequest extends ChartChoice, ColumnChoice {
  /** What narrowed the listing. */
  where?: string[];
  node?: string[];
  /** Takes the first so many records. Without it, a listing that does not fit a page is refused. */
  limit?: number;
  /** For a caller that makes no page, and so has room for more. */
  mostRecords?: number;
  time: string;
  onProgress?: (records: number) => void;
}

/** A report on every record of a view or a file. */
export async function reportOnAll(whole: Listing, request: WholeRequest): Promise<PageData> {
  const chosen = namedColumns(whole, request);
  // The page shows the text in any case.
  const isCarried = (one: Column): unknown =>
    chosen.includes(one) || (request.allColumns && !whole.inputs.includes(one.name));
  const choice = choiceOf(whole, request);
  const dates: DateCell[] = [];
  const listing = withColumns(
    { ...whole, pages: notingDates(whole, choice.over, dates) },
    whole.columns.filter(isCarried),
  );
  const { kind, name, columns, redact } = listing;
  const measurements = await listing.measurements();
  // Loading takes several times the model's size, which is best spent before the rows are there.
  const model = await measurements.trained?.trainedModel();
  const { kept, outcomes, isCut } = await collect(listing, request);
  const rows = kept.map(({ row }) => row);
  const { time, where = [], node = [] } = request;
  const context = { ...measurements.guidance, time, redact };
  const { days, notes: dateNotes } = daysOf(choice.over, dates.slice(0, rows.length), context, request);
  const notes = [
    ...(isCut ? [`These are only the first ${rows.length} records, as --limit asks, and so are the totals.`] : []),
    ...listing.notes,
    ...columns.flatMap((column, place) => (isNumber(column) ? notNumbers(column, place, rows) : [])),
    ...dateNotes,
  ];
  const conditions = [...where, ...(node.length > 0 ? [`id ${node.join(", ")}`] : [])].map(redact);
  for (const [at, row] of days ? rows.entries() : []) row.day = days?.[at];
  return {
    about: { kind, name, time, conditions },
    notes,
    outcomes: outcomesOf(outcomes),
    trust: addPredictions(listing, measurements, model, kept),
    columns: columns.map((column) => column.name),
    choice: { ...choice, over: days && choice.over },
    rows,
  };
}

/** The dates are taken before redaction, since a pattern for phone numbers may match them. Only their days are kept. */
async function* notingDates(
  { pages, columns, properties }: Listing,
  over: string | undefined,
  dates: DateCell[],
): AsyncGenerator<ReportRecord[]> {
  const [property = -1, column = -1] = [properties, columns].map((all) => all.findIndex(({ name }) => name === over));
  for await (const page of pages) {
    for (const record of over ? page : [])
      dates.push({
        id: recordName(record),
        value: record.properties[property]?.after ?? record.cells?.[column] ?? null,
      });
    yield page;
  }
}

/** Dates that cannot be read cost only the trend, unless the trend is what was asked for. */
function daysOf(
  over: string | undefined,
  dates: DateCell[],
  context: Parameters<typeof readDays>[2],
  request: ChartChoice,
): { days?: (string | undefined)[]; notes: string[] } {
  const read = over && dates.length > 0 ? readDays(over, dates, context) : { notes: [] };
  if (!("problem" in read)) return read;
  if (request.over ?? request.per) throw new ExtractorError(`There is no trend over ${over}: ${read.problem}`);
  return { notes: [`There is no trend over ${over}: ${read.problem}`] };
}

function isNumber({ type }: Column): boolean {
  return /^(int|float)/.test(type.type) && !type.list;
}

function choiceOf({ properties, targets, report, columns }: Listing, request: ChartChoice): ChartChoice {
  const all = [...properties, ...columns];
  const isLeftOut = (name: string): boolean => targets.includes(name) && !properties.some((one) => one.name === name);
  const choose = (key: "sum" | "split" | "over"): { column?: Column; source: string } => {
    const [option, fallback] = [request[key], report[key]];
    const given = option ?? (fallback && !isLeftOut(fallback) ? fallback : undefined);
    const where = option === undefined ? `report.${key}` : `--${key}`;
    return { column: given === undefined ? undefined : named(where, given, all), source: `${where} ${given}` };
  };
  const [sum, split, over] = [choose("sum"), choose("split"), choose("over")];
  if (request.per && !over.column) throw new ExtractorError("--per needs a column of dates. Name one with --over.");
  if (sum.column?.doubt) throw new ExtractorError(`${sum.source}: ${sum.column.doubt}`);
  if (sum.column && !isNumber(sum.column)) {
    const others = all.filter(isNumber).map(({ name }) => name);
    const remedy = others.length > 0 ? `Use one of: ${others.join(", ")}.` : "Leave it out to count records.";
    throw new ExtractorError(`${sum.source}: it does not hold numbers. ${remedy}`);
  }
  if (split.column?.type.list && properties.includes(split.column))
    throw new ExtractorError(`${split.source}: it is a list. Give it to --chart, and split by a single value.`);
  const fields = properties.flatMap(({ name, parts = [] }) => parts.map((part) => ({ name: `${name}.${part.name}` })));
  const chart = request.chart === undefined ? undefined : named("--chart", request.chart, [...properties, ...fields]);
  return {
    chart: chart?.name,
    sum: sum.column?.name,
    split: split.column?.name,
    over: over.column?.name,
    per: request.per,
  };
}

/** A record becomes a row as it is read, so that the two are never all in memory together. */
async function collect(
  { pages, name, hasEvidence }: Listing,
  { limit, mostRecords = MOST_RECORDS, onProgress }: WholeRequest,
): Promise<{ kept: KeptRow[]; outcomes: string[]; isCut: boolean }> {
  const kept: KeptRow[] = [];
  const outcomes: string[] = [];
  let characters = 0;
  for await (const page of pages) {
    for (const record of page) {
      if (kept.length === limit) return { kept, outcomes, isCut: true };
      for (const { text } of record.inputs ?? []) characters += text.length;
      for (const cell of record.cells ?? []) characters += typeof cell === "string" ? cell.length : 0;
      if (kept.length === mostRecords) throw tooLarge(name, `${mostRecords} records`);
      if (characters > MOST_CHARACTERS) throw tooLarge(name, `${MOST_CHARACTERS / 1e6} million characters of text`);
      kept.push(keptRow(rowOf(record, hasEvidence), record));
      outcomes.push(listedOutcome(record.properties));
    }
    onProgress?.(kept.length);
  }
  return { kept, outcomes, isCut: false };
}

function tooLarge(name: string, limit: string): ExtractorError {
  return new ExtractorError(
    `A report holds at most ${limit}, and ${name} has more. ` +
      'Narrow it with --where, take its first records with --limit, or get them all with "export".',
  );
}

function notNumbers({ name }: Column, place: number, rows: PageRow[]): string[] {
  const faulty = rows.filter(({ cells }) => typeof cells?.[place] === "string");
  const [first] = faulty;
  if (!first) return [];
  const example = `${JSON.stringify(String(first.cells?.[place]).slice(0, 40))} in ${first.id}`;
  return [`Sums of ${name} leave out what cannot be read as one number: ${faulty.length}, such as ${example}.`];
}
