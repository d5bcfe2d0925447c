// What a report or an export may hold of a record: its redacted text, and the columns that the user has named.

import { extended, isPlainObject } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { Column, Listing, ReportRecord } from "../dataset/listing.js";
import { type Masking, withValuesMasked } from "../extract/merge/free-text.js";
import { named } from "./names.js";

type Redact = Listing["redact"];

export interface ColumnChoice {
  column?: string[];
  allColumns?: boolean;
  sum?: string;
  split?: string;
  over?: string;
}

/** The columns that the options and the config's `report` section name. An id or an extracted property is none. */
export function namedColumns(listing: Listing, { column = [], sum, split, over }: ColumnChoice): Column[] {
  const { columns, report } = listing;
  const others = [...listing.idColumns, ...listing.targets].map((name) => ({ name }));
  const given: [where: string, name: string | undefined][] = [
    ...column.map((name): [string, string] => ["--column", name]),
    ["--sum", sum],
    ["--split", split],
    ["--over", over],
    ...(["sum", "split", "over"] as const).map((key): [string, string | undefined] => [`report.${key}`, report[key]]),
    ...report.columns.map((name): [string, string] => ["report.columns", name]),
  ];
  const found = given.flatMap(([where, name]) => (name ? named(where, name, [...columns, ...others]) : []));
  return [...new Set(found)].flatMap((one) => columns.find((column) => column === one) ?? []);
}

/** The listing with only these columns, and with `extraction.redact` applied to all the text in its records. */
export function withColumns(listing: Listing, columns: Column[]): Listing {
  const { redact, inputs } = listing;
  const sources = columns.map((one) => ({ place: listing.columns.indexOf(one), isText: inputs.includes(one.name) }));

  function narrowed(record: ReportRecord): ReportRecord {
    const cells = sources.map(({ place, isText }) => {
      const [value = null, spelling] = [record.cells?.[place], record.spellings?.[place]];
      // An amount that a pattern happens to match must still add up.
      if (typeof value === "number" && !isText) return { value, spelling };
      if (spelling === undefined) return { value: redactedValue(value, redact) };
      const masked = redact(spelling);
      return { value: masked === spelling ? value : masked.trim(), spelling: masked };
    });
    return {
      ...redactedRecord(record, listing),
      cells: cells.map(({ value }) => value),
      spellings: record.spellings && cells.map(({ spelling = "" }) => spelling),
    };
  }

  async function* pages(): AsyncGenerator<ReportRecord[]> {
    for await (const page of listing.pages) yield page.map(narrowed);
  }

  listing.notes.push(...columns.flatMap(({ doubt }) => doubt ?? []));
  return { ...listing, columns, pages: pages() };
}

/** A stored value, message or quote may be older than a pattern. A part of a masked phrase matches none, so its quote goes. */
export function redactedRecord(record: ReportRecord, masking: Masking): ReportRecord {
  const { redact } = masking;
  const { inputs = [], note } = record;
  const properties = record.properties.map((value) =>
    extended(withValuesMasked(value, masking), {
      fault: value.fault && { ...value.fault, message: redact(value.fault.message) },
      evidence: value.evidence?.filter(({ quote, node }) =>
        // An export does not download attached files, so it cannot look for a quote in them.
        node ? redact(quote) === quote : inputs.some(({ text }) => text.includes(quote)),
      ),
    }),
  );
  return { ...record, properties, note: note && redact(note) };
}

function redactedValue(value: Json, redact: Redact): Json {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => redactedValue(item, redact));
  const text = isPlainObject(value) ? JSON.stringify(value) : String(value);
  const masked = redact(text);
  return masked === text ? value : masked;
}
