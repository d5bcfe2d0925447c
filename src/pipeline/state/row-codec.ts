import * as z from "zod";
import type { Json } from "../../base/json.js";
import { itemsOf, without } from "../../extract/merge/compare.js";
import {
  answerIn,
  json,
  lastWrite,
  ownValue,
  type PropertyState,
  type PropertyStates,
  type StoredAnswer,
  storedAnswer,
  text,
  time,
} from "../../extract/merge/property-state.js";
import type { Fault } from "../../extract/values/types.js";
import { isKeyOf } from "./tables.js";

/** What is stored for one node. Columns that are not named here are kept. */
export type InstanceRow = {
  instance_space: string;
  instance_external_id: string;
  source_text_hash: string;
  last_extraction_time: string;
  extraction_count: number;
  properties: PropertyStates;
  /** The node as the row last saw it, to tell an out-of-date read from an edit. */
  node_version?: number;
  node_created_time?: number;
  /** The properties whose targets hold a value that we wrote for an earlier text. */
  stale?: string[];
  /** `<generation's start>.<digest>`, both in base 36. */
  digest?: string;
  /** These two let the daily clean-up pass over the rest of the row. The hash is of the text that rejections quote. */
  rejection_hash?: string;
  deleted_since?: string;
};

/** A row that cannot be read. Nothing may be concluded from it, and it is never written to. */
export class DamagedRow {
  readonly fault: Fault;

  constructor(table: string, key: string, flaw: string) {
    const message =
      `The row ${key} of the RAW table ${table} cannot be read (${flaw}), so its record is left alone. If a later ` +
      'release wrote it, upgrade. Otherwise correct it, or delete it to have the record asked about again. Then run "failures --retry".';
    this.fault = { cause: "damaged_state", message };
  }
}

const target = {
  target_property: text,
  target_id: text,
  own: z.array(ownValue).optional(),
  others: z.array(json).optional(),
  seen: z.array(json).optional(),
  removed: z.array(json).optional(),
  marker: text.optional(),
  former: z.array(z.object({ id: text, value: json })).optional(),
  last_write: lastWrite.optional(),
};
const answered = { ...target, last_value: json, ...storedAnswer.omit({ value: true }).shape };

const storedState = z.discriminatedUnion("status", [
  z.object({ status: z.literal("unasked"), ...target }),
  z.object({
    status: z.literal("pending"),
    ...answered,
    late_items: z.array(json).optional(),
    is_held: z.literal(true).optional(),
    withdraws: z.array(json).optional(),
  }),
  z.object({ status: z.literal(["held", "success", "dropped", "undone"]), ...answered }),
]);
type StoredState = z.output<typeof storedState>;

const storedRow = z.looseObject({
  instance_space: text.min(1),
  instance_external_id: text.min(1),
  // Nothing is decided by these three.
  source_text_hash: text.catch(""),
  last_extraction_time: text.catch(""),
  extraction_count: z.number().catch(0),
  properties: z.record(text, storedState),
  node_version: z.number().optional(),
  node_created_time: z.number().optional(),
  stale: z.array(text).optional().catch(undefined),
  digest: text.optional(),
  deleted_since: time.optional().catch(undefined),
});

export const ROW_COLUMNS = Object.keys(storedRow.shape);

export function decodeRow(table: string, key: string, columns: object): InstanceRow | DamagedRow {
  const { data, error } = storedRow.safeParse(columns);
  if (data && !isKeyOf(key, { space: data.instance_space, externalId: data.instance_external_id })) {
    return new DamagedRow(table, key, "instance_space and instance_external_id do not name its node");
  }
  if (data) return { ...data, properties: mapValues(data.properties, decodeState) };
  const path = error.issues[0]?.path.join(".") ?? "";
  const flaw = path.endsWith(".status") ? "is not a status that this release knows" : "is missing or malformed";
  return new DamagedRow(table, key, `${path} ${flaw}`);
}

/** One property of a row that `decodeRow` has not seen. Undefined where it would call that property damaged. */
export function decodeProperty(stored: unknown): PropertyState | undefined {
  const { data } = storedState.safeParse(stored);
  return data && decodeState(data);
}

export function withoutRejections(row: InstanceRow): InstanceRow {
  const strip = (state: PropertyState): PropertyState =>
    state.status === "unasked" ? state : { ...state, answer: { ...state.answer, rejection: undefined } };
  return { ...row, properties: mapValues(row.properties, strip) };
}

export function encodeRow(row: InstanceRow): z.output<typeof storedRow> {
  const rejected = Object.values(row.properties)
    .map(answerIn)
    .filter((answer) => answer?.rejection);
  const rejection_hash = [...new Set(rejected.map((answer) => answer?.text_hash))].join() || undefined;
  return { ...row, rejection_hash, properties: mapValues(row.properties, encodeState) };
}

/** Column by column, as a review reads every row and a rest pattern costs several times as much. */
function decodeState(stored: StoredState): PropertyState {
  const { target_property: property, target_id: id, own = [], others = [], removed = [] } = stored;
  const { seen = seenInOlderRow(stored), marker, last_write, former } = stored;
  const target = { property, id, own, others, seen, removed, marker, last_write, former };
  if (stored.status === "unasked") return { status: stored.status, target };
  const answer = {
    value: stored.last_value,
    previous_value: stored.previous_value,
    text_hash: stored.text_hash,
    generation: stored.generation,
    definition: stored.definition,
    run_id: stored.run_id,
    model: stored.model,
    time: stored.time,
    confidence: stored.confidence,
    calibration: stored.calibration,
    audit: stored.audit,
    evidence: stored.evidence,
    rejection: stored.rejection,
    is_refresh: stored.is_refresh,
    refills: stored.refills,
    links: stored.links,
    unresolved: stored.unresolved,
  } satisfies Record<keyof StoredAnswer, unknown>;
  if (stored.status !== "pending") return { status: stored.status, answer, target };
  const { late_items, is_held, withdraws } = stored;
  return { status: stored.status, answer, target, late_items, is_held, withdraws };
}

/** A row that was stored without `seen` still shows items that were in the target, and that we did not take out. */
function seenInOlderRow(stored: StoredState): Json[] {
  const { own = [], others = [], last_write: write } = stored;
  const known = [...own.map(({ value }) => value), ...others];
  if (stored.status === "unasked" || stored.status === "undone") return known;
  const found = without(itemsOf(stored.previous_value), itemsOf(write?.before ?? null), { type: "json" });
  return [...known, ...itemsOf(write?.after ?? null), ...found];
}

/** One literal, as each row is written twice and a chain of spreads costs several times as much. */
function encodeState(state: PropertyState): StoredState {
  const { target } = state;
  const answer = answerIn(state);
  const { value, ...details } = answer ?? { value: undefined };
  return {
    status: state.status,
    target_property: target.property,
    target_id: target.id,
    own: unlessEmpty(target.own),
    others: unlessEmpty(target.others),
    seen: target.seen,
    removed: unlessEmpty(target.removed),
    marker: target.marker,
    last_write: target.last_write,
    former: unlessEmpty(target.former ?? []),
    late_items: state.status === "pending" ? state.late_items : undefined,
    is_held: state.status === "pending" ? state.is_held : undefined,
    withdraws: state.status === "pending" ? state.withdraws : undefined,
    last_value: value,
    ...details,
    evidence: answer?.evidence?.map((found) => ({ ...found, quote: "" })),
  } as StoredState;
}

const unlessEmpty = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);

function mapValues<From, To>(record: Record<string, From>, convert: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, convert(value)]));
}
