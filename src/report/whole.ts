import { ExtractorError } from "../base/errors.js";
import type { Column, Listing, ReportRecord } from "../dataset/listing.js";
import { recordName } from "./labels.js";
import { named } from "./names.js";
import type { Report } from "./page.js";
import { isNumber, PageColumns } from "./page-columns.js";
import type { ChartChoice } from "./page-data.js";

/** What a browser opens in a few seconds. */
export const MOST_RECORDS = 100_000;
const MOST_CHARACTERS = 50_000_000;

export interface WholeRequest extends ChartChoice {
  /** Default: the columns of numbers, and those with few values. */
  columns?: string[];
  /** Takes the first so many records. Without it, a listing that does not fit a page is refused. */
  limit?: number;
  time: string;
  onProgress?: (records: number) => void;
}

/** A report on every record of a view or a file. */
export async function reportOnAll(listing: Listing, request: WholeRequest): Promise<Report> {
  const choice = choiceOf(listing, request);
  const wanted = (request.columns ?? []).map((name) => named("--column", name, listing.columns).name);
  const columns = new PageColumns(listing, [...wanted, choice.sum, choice.split], wanted.length === 0);
  const { records, isCut } = await collect(listing, request, columns);
  const kept = columns.kept(records.length);
  for (const record of records) record.cells = kept.map(({ place }) => record.cells?.[place] ?? null);
  const notes = [
    ...(isCut ? [`These are only the first ${records.length} records, as --limit asks, and so are the totals.`] : []),
    ...listing.notes,
    ...kept.flatMap(({ column }, place) => (isNumber(column) ? notNumbers(column, place, records) : [])),
  ];
  const { kind, name, hasEvidence } = listing;
  const contents = { records, hasEvidence, notes, columns: kept.map(({ column }) => column), choice };
  return { kind, name, time: request.time, ...contents };
}

function choiceOf({ properties, columns }: Listing, { chart, sum, split }: ChartChoice): ChartChoice {
  const all = [...properties, ...columns];
  const choose = (option: string, given: string | undefined, among: Column[]): string | undefined =>
    given === undefined ? undefined : named(option, given, among).name;
  const choice = {
    chart: choose("--chart", chart, properties),
    sum: choose("--sum", sum, all),
    split: choose("--split", split, all),
  };
  const find = (name?: string): Column | undefined => all.find((column) => column.name === name);
  const summed = find(choice.sum);
  if (summed?.doubt) throw new ExtractorError(`--sum ${sum}: ${summed.doubt}`);
  if (summed && !isNumber(summed)) {
    const others = all.filter(isNumber).map(({ name }) => name);
    const remedy = others.length > 0 ? `Use one of: ${others.join(", ")}.` : "Leave --sum out to count records.";
    throw new ExtractorError(`--sum ${sum}: it does not hold numbers. ${remedy}`);
  }
  if (properties.some(({ name, type }) => name === choice.split && type.list)) {
    throw new ExtractorError(`--split ${split}: it is a list. Give it to --chart, and split by a single value.`);
  }
  return choice;
}

async function collect(
  { pages, name }: Listing,
  { limit, onProgress }: WholeRequest,
  columns: PageColumns,
): Promise<{ records: ReportRecord[]; isCut: boolean }> {
  const records: ReportRecord[] = [];
  let characters = 0;
  for await (const page of pages) {
    for (const record of page) {
      if (records.length === limit) return { records, isCut: true };
      for (const { text } of record.inputs ?? []) characters += text.length;
      if (records.length === MOST_RECORDS) throw tooLarge(name, `${MOST_RECORDS} records`);
      if (characters > MOST_CHARACTERS) throw tooLarge(name, `${MOST_CHARACTERS / 1e6} million characters of text`);
      records.push({ ...record, spellings: undefined, cells: columns.see(record.cells ?? []) });
    }
    onProgress?.(records.length);
  }
  return { records, isCut: false };
}

function tooLarge(name: string, limit: string): ExtractorError {
  return new ExtractorError(
    `A report holds at most ${limit}, and ${name} has more. ` +
      'Narrow it with --where, take its first records with --limit, or get them all with "export".',
  );
}

function notNumbers({ name }: Column, place: number, records: ReportRecord[]): string[] {
  const faulty = records.filter(({ cells }) => typeof cells?.[place] === "string");
  const [first] = faulty;
  if (!first) return [];
  const example = `${JSON.stringify(String(first.cells?.[place]).slice(0, 40))} in ${recordName(first)}`;
  return [`Sums of ${name} leave out what cannot be read as one number: ${faulty.length}, such as ${example}.`];
}
