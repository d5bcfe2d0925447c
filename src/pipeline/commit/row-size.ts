import type { Fault } from "../../extract/values/types.js";
import type { AnsweredRecord } from "../select/record.js";

/** RAW takes 2.6 MB in a column. Once written, a value is stored up to four times. */
const MOST_STATE_BYTES = 640_000;

const TOO_LARGE: Fault = {
  cause: "too_long",
  message:
    "The record's old and new values are too large to keep in a RAW row. Shorten them, or extract fewer properties.",
};

/** RAW would refuse the whole request for one row that is too large, so its record fails instead. */
export function fittingInRow(record: AnsweredRecord): AnsweredRecord {
  const { states, row, needs } = record;
  if (Buffer.byteLength(JSON.stringify(states)) <= MOST_STATE_BYTES) return record;
  const open = needs.filter(({ need }) => need.kind !== "nothing");
  const faults = Object.fromEntries(open.map(({ rule }) => [rule.name, TOO_LARGE]));
  return { ...record, states: row?.properties ?? {}, pending: [], hasNewAnswer: false, faults };
}
