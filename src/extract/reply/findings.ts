import { isPlainObject, jsonIn, lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { listNames } from "../../base/suggest.js";
import { itemsOf } from "../merge/compare.js";
import { coerce, invalid, rawItems } from "../values/coerce.js";
import { findingOf, partOf } from "../values/parts.js";
import type { Evidence, Fault, Field, FieldResult, Guidance } from "../values/types.js";
import { closestQuotes } from "./closest-quotes.js";
import type { Grounds } from "./grounding.js";
import { type FieldReply, fieldReply, namesAnyOf } from "./match.js";

type Check = (claim: FieldReply, grounds: Grounds) => FieldResult;

/** What came of one finding. */
interface CheckedFinding {
  value: Json;
  evidence: Evidence[];
  faults: Fault[];
}

const MOST_FAULTS_NAMED = 10;
/** Far more than a JSON property has room for, so a longer list is not worth judging. */
const MOST_FINDINGS = 1000;

/** Judges each part of each finding as a property. All faults are named at once, as there is one second question. */
export function checkFindings(claim: FieldReply, grounds: Grounds, check: Check): FieldResult {
  const { field, guidance } = grounds;
  const given = rawItems(claim.raw, field) ?? [claim.raw];
  if (given.length > MOST_FINDINGS) return invalid(claim.raw, `has over ${MOST_FINDINGS} findings`);
  const quotes = itemsOf(claim.quotes ?? null);
  const parts = (field.parts ?? []).map((part) => ({
    ...grounds,
    field: part,
    guidance: forPart(guidance, field, part),
  }));
  const checked = given.map((raw, index) =>
    checkFinding(raw, quotes.length === given.length ? quotes[index] : undefined, parts, check),
  );
  const faults = checked.flatMap(({ faults }, index) =>
    faults.map(({ cause, message }) => ({
      cause,
      message: field.type.list ? `Item ${index + 1}, ${message}` : message,
    })),
  );
  const messages = faults.slice(0, MOST_FAULTS_NAMED).map(({ message }) => message);
  if (faults[0]) return { fault: { cause: faults[0].cause, message: messages.join(" ") } };
  const distinct = [...new Map(checked.map((one) => [JSON.stringify(one.value), one])).values()];
  const coerced = coerce(
    distinct.map(({ value }) => value),
    field,
    guidance,
  );
  const evidence = distinct.flatMap((one) => closestQuotes(one.evidence, grounds.inputs));
  return "value" in coerced && evidence.length > 0 ? { ...coerced, evidence } : coerced;
}

/** `quotes` has one for each part, or is one for the whole finding. */
function checkFinding(raw: unknown, quotes: Json | undefined, parts: Grounds[], check: Check): CheckedFinding {
  const fields = parts.map(({ field }) => field);
  const values = (typeof raw === "string" ? jsonIn(raw.trim() || "null") : (raw ?? null)) as Json | undefined;
  if (values === null || JSON.stringify(values) === "{}") return { value: null, evidence: [], faults: [] };
  if (!isPlainObject(values) || !namesAnyOf(fields, values)) {
    const { fault } = invalid(raw, `is not a JSON object with the keys ${listNames(fields.map(({ name }) => name))}`);
    return { value: null, evidence: [], faults: [fault] };
  }
  const evidence = isPlainObject(quotes)
    ? quotes
    : Object.fromEntries(fields.map(({ name }) => [name, quotes ?? null]));
  const results = parts.map((grounds): [string, FieldResult] => {
    const claim = fieldReply(grounds.field, { values, evidence }, fields);
    return [grounds.field.name, claim ? check(claim, grounds) : invalid(values, "has it under another name")];
  });
  const value = findingOf(results.map(([name, result]) => [name, "value" in result ? result.value : null]));
  return {
    value,
    evidence: results.flatMap(([part, result]) =>
      "value" in result ? (result.evidence ?? []).map((found) => ({ ...found, value, part })) : [],
    ),
    faults: results.flatMap(([name, result]) =>
      "fault" in result ? [{ ...result.fault, message: `${name}: ${result.fault.message}` }] : [],
    ),
  };
}

/** Each finding of an example is an example of its parts, so that a copy from it is caught. */
function forPart(guidance: Guidance, field: Field, { name }: Field): Guidance {
  const split = <T extends { values: Record<string, Json> }>(records: T[]): T[] =>
    records.flatMap((record) =>
      itemsOf(lookUp(record.values, field.name) ?? null).map((finding) => ({
        ...record,
        values: { [name]: partOf(finding, name) },
      })),
    );
  return { ...guidance, examples: split(guidance.examples), similar: split(guidance.similar ?? []) };
}
