import { buildRequest } from "../prompt/build.js";
import { fieldGroups } from "../prompt/schema.js";
import type { ReplyEntry } from "../reply/match.js";
import type { Fault, Field, Guidance, Input, RecordResult } from "../values/types.js";
import { type Complete, createExchange } from "./exchange.js";
import { type AskContext, askAlone, checkAndReask, type SingleResult, validateAndReask } from "./single.js";

/**
 * Asks a model about a pack of records until each has a value or a fault for every field. Each promise settles as
 * soon as its record is done. If `complete` ends the work, a record resolves with the fields that it has settled,
 * and rejects when it has none.
 */
export function askBatch(
  records: Input[][],
  fields: Field[],
  guidance: Guidance,
  complete: Complete,
  similarTo: AskContext["similarTo"] = () => [],
): Promise<RecordResult>[] {
  const exchange = createExchange(complete, guidance);
  const groups = fieldGroups(fields, guidance).map((group) => {
    const context = { fields: group, guidance, exchange, similarTo };
    const outcomes = askPack(records, context);
    if (!guidance.validate) return outcomes;
    return outcomes.map(async (outcome, index) => validateAndReask(await outcome, records[index] as Input[], context));
  });
  return records.map((_, index) => {
    const result = Promise.all(groups.flatMap((outcomes) => outcomes[index] ?? [])).then(resultOf);
    // The caller may be waiting for another record when this one rejects.
    result.catch(() => {});
    return result;
  });
}

function resultOf(outcomes: SingleResult[]): RecordResult {
  const settled = outcomes.flatMap(({ results }) => [...results]);
  const end = outcomes.find((outcome) => outcome.end)?.end;
  if (end && settled.length === 0) throw end.ended;
  // Without a prototype, a field named "constructor" is absent when it is absent.
  return Object.setPrototypeOf(Object.fromEntries(settled), null);
}

/** `isRepeat` marks records that an earlier answer left out. Left out again, they are asked about one by one. */
type Round = AskContext & { isRepeat?: boolean };

function askPack(records: Input[][], context: Round): Promise<SingleResult>[] {
  if (records.length <= 1 || context.guidance.template) return askEach(records, context);
  const request = buildRequest(records, context.fields, context.guidance, { similar: records.map(context.similarTo) });
  const outcomes = context.exchange(request, context.fields).then((answer) => {
    if ("ended" in answer) return records.map(async (): Promise<SingleResult> => ({ results: new Map(), end: answer }));
    if ("entries" in answer) return afterAnswer(records, answer.entries, context);
    return afterFault(records, answer.fault, context);
  });
  return records.map(async (_, index) => (await outcomes)[index] as Promise<SingleResult>);
}

function afterAnswer(records: Input[][], entries: (ReplyEntry | undefined)[], context: Round): Promise<SingleResult>[] {
  const missing = records.filter((_, index) => !entries[index]);
  const repeated = askMissing(missing, records.length, context);
  return records.map((record, index) => {
    const entry = entries[index];
    return entry
      ? checkAndReask(entry, { record, part: record }, context)
      : (repeated.shift() as Promise<SingleResult>);
  });
}

function afterFault(records: Input[][], { cause }: Fault, context: Round): Promise<SingleResult>[] {
  if (cause === "bad_answer") return askMissing(records, records.length, context);
  // These took their retries and time-outs already, and every halving would take as many again.
  if (cause === "model_error" || cause === "model_timeout") return askEach(records, context);
  return askHalves(records, context);
}

/** The same prompt would get the same answer, so a pack that is missing altogether is halved. */
function askMissing(missing: Input[][], packSize: number, context: Round): Promise<SingleResult>[] {
  if (context.isRepeat) return askEach(missing, context);
  const again = { ...context, isRepeat: true };
  return missing.length < packSize ? askPack(missing, again) : askHalves(missing, again);
}

function askHalves(records: Input[][], context: Round): Promise<SingleResult>[] {
  const middle = Math.ceil(records.length / 2);
  return [records.slice(0, middle), records.slice(middle)].flatMap((half) => askPack(half, context));
}

function askEach(records: Input[][], context: AskContext): Promise<SingleResult>[] {
  return records.map((record) => askAlone(record, context));
}
