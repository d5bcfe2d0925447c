import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Column, Listing, ReportRecord, ReportValue } from "../dataset/listing.js";
import { among, itemsOf } from "../extract/merge/compare.js";
import { partOf } from "../extract/values/parts.js";
import { named } from "./names.js";

/** The same listing with a record for each finding of one property, whose parts take that property's place. */
export function withRowPerFinding(listing: Listing, given: string): Listing {
  const property = named("--row-per", given, listing.properties);
  const { name, parts } = property;
  if (!parts)
    throw new ExtractorError(`--row-per ${given} names a property with no fields. Name one that has findings.`);
  const place = listing.properties.indexOf(property);
  const columns = parts.map((part): Column => ({ name: `${name}.${part.name}`, type: part.type }));

  function rowsOf(record: ReportRecord): ReportRecord[] {
    const value = record.properties[place];
    return (value ? findingsIn(value) : []).map((finding) => {
      const split = (parts ?? []).map((part, index) => ({
        ...partIn(finding, part.name),
        fault: index === 0 ? finding.fault : undefined,
      }));
      return { ...record, properties: record.properties.toSpliced(place, 1, ...split) };
    });
  }

  async function* pages(): AsyncGenerator<ReportRecord[]> {
    for await (const page of listing.pages) yield page.flatMap(rowsOf);
  }

  return { ...listing, properties: listing.properties.toSpliced(place, 1, ...columns), pages: pages() };
}

/** Those that are written, then those that are held. A failure keeps its row, so that it is seen. */
function findingsIn(value: ReportValue): ReportValue[] {
  const { after, suggestion = null, source, confidence, ownItems, evidence = [], target, fault } = value;
  const isOurs = among(ownItems ?? itemsOf(after), { type: "json" });
  const quotesOn = (finding: Json): typeof evidence =>
    evidence.filter(({ value }) => among([finding], { type: "json" })(value));
  const written = itemsOf(after).map((finding): ReportValue => {
    const origin = isOurs(finding)
      ? { source, confidence: suggestion === null ? confidence : undefined }
      : { source: "person" as const };
    return { target, fault, after: finding, ...origin, evidence: quotesOn(finding) };
  });
  const held = itemsOf(suggestion).map((finding) => ({
    ...value,
    after: null,
    suggestion: finding,
    evidence: quotesOn(finding),
  }));
  const rows = [...written, ...held];
  return rows.length === 0 && fault ? [{ target, fault, after: null }] : rows;
}

function partIn(finding: ReportValue, name: string): ReportValue {
  const { after, suggestion, evidence = [] } = finding;
  const own = { after: partOf(after, name), suggestion: partOf(suggestion, name) };
  return { ...finding, ...own, evidence: evidence.filter(({ part = name }) => part === name) };
}
