import { extended } from "../../base/data.js";
import { buildRequest } from "../prompt/build.js";
import { raisedLimit } from "../prompt/output-limit.js";
import { splitRecord, textLength } from "../prompt/parts.js";
import { checkEntry, type Results } from "../reply/check.js";
import { combineParts } from "../reply/combine.js";
import type { ReplyEntry } from "../reply/match.js";
import { badAnswer } from "../reply/parse.js";
import type { CodedRecord, Fault, Field, Guidance, Input } from "../values/types.js";
import type { Exchange } from "./exchange.js";

const MOST_RAISES = 2;
/** When a text this short is still too long, the rest of the prompt is to blame. */
const SHORTEST_TO_SPLIT = 400;

const NO_ENTRY = badAnswer("The answer does not give this record's properties once, under its id.");

export interface AskContext {
  fields: Field[];
  guidance: Guidance;
  exchange: Exchange;
  similarTo(record: Input[]): CodedRecord[];
  /** On a second question: what was wrong with the first answer. There is no third. */
  remark?: string;
}

/** The fields that were settled. `end` says why the others were not. */
export interface SingleResult {
  results: Results;
  end?: { ended: unknown };
}

/** `part` is what the model is shown of `record`. */
interface Excerpt {
  record: Input[];
  part: Input[];
}

type Rejection = Fault & { name: string };

type Reply = { entry: ReplyEntry } | { fault: Fault } | { ended: unknown };

/** Asks about one record by itself, in parts if it is long. */
export async function askAlone(record: Input[], context: AskContext): Promise<SingleResult> {
  if (record.length === 0) return { results: new Map(context.fields.map(({ name }) => [name, { value: null }])) };
  const parts = splitRecord(record, context.guidance.maxPromptCharacters);
  return combined(await Promise.all(parts.map((part) => askPart({ record, part }, context))), context);
}

/** Checks an entry, and asks once more about the values that it rejects. */
export async function checkAndReask(entry: ReplyEntry, subject: Excerpt, context: AskContext): Promise<SingleResult> {
  const guidance = extended(context.guidance, { similar: context.similarTo(subject.record) });
  const results = checkEntry(entry, context.fields, subject.record, guidance);
  const rejected = faultsIn(results);
  if (rejected.length === 0 || context.remark) return { results };
  const again = secondQuestion(context, rejected);
  const reply = await askRaisingLimit(subject, again);
  // The first rejection stands even if the run is ending, or a tight cap would have it paid for by every run.
  if (!("entry" in reply)) return { results };
  const second = checkEntry(reply.entry, again.fields, subject.record, guidance);
  return { results: withSecond(results, second, rejected) };
}

/** Puts a record's whole values to the program's rules, and asks once more about those that they reject. */
export async function validateAndReask(
  first: SingleResult,
  record: Input[],
  context: AskContext,
): Promise<SingleResult> {
  const results = await validated(first.results, record, context);
  const rejected = faultsIn(results).filter(({ cause }) => cause === "validate_rejected");
  if (rejected.length === 0) return { ...first, results };
  const second = await validated((await askAlone(record, secondQuestion(context, rejected))).results, record, context);
  return { ...first, results: withSecond(results, second, rejected) };
}

async function validated(results: Results, inputs: Input[], { fields, guidance }: AskContext): Promise<Results> {
  const checked = new Map(results);
  for (const field of fields) {
    const result = results.get(field.name);
    if (guidance.validate && result && "value" in result)
      checked.set(field.name, await guidance.validate(result, { field, inputs, source: "model" }));
  }
  return checked;
}

function faultsIn(results: Results): Rejection[] {
  return [...results].flatMap(([name, result]) => ("fault" in result ? [{ name, ...result.fault }] : []));
}

function secondQuestion(context: AskContext, rejected: Rejection[]): AskContext {
  const fields = context.fields.filter((field) => rejected.some(({ name }) => name === field.name));
  const remark = [
    "These values in your last answer were rejected. Give a valid value, or null if the text has none.",
    ...rejected.map(({ name, message }) => `- ${name}: ${message}`),
  ].join("\n");
  return { ...context, fields, remark };
}

function withSecond(first: Results, second: Results, rejected: Rejection[]): Results {
  const results = new Map([...first, ...second]);
  for (const { name, message } of rejected) {
    const result = second.get(name);
    if (result && "value" in result && result.value === null) results.set(name, { ...result, rejection: message });
  }
  return results;
}

async function askPart(subject: Excerpt, context: AskContext): Promise<SingleResult> {
  let reply = await askRaisingLimit(subject, context);
  if ("fault" in reply && reply.fault.cause === "bad_answer" && !context.remark) {
    reply = await askRaisingLimit(
      subject,
      context,
      `${reply.fault.message} Answer again, with JSON in the form asked for.`,
    );
  }
  if ("entry" in reply) return checkAndReask(reply.entry, subject, context);
  if ("ended" in reply) return { results: new Map(), end: reply };
  const { fault } = reply;
  if (fault.cause === "too_long" && textLength(subject.part) > SHORTEST_TO_SPLIT) return askSmaller(subject, context);
  return { results: new Map(context.fields.map(({ name }) => [name, { fault }])) };
}

/** One after another, so that a prompt which no text fits into is found out after a few requests. */
async function askSmaller({ record, part }: Excerpt, context: AskContext): Promise<SingleResult> {
  const outcomes: SingleResult[] = [];
  for (const smaller of splitRecord(part, Math.ceil(textLength(part) * 0.65))) {
    const outcome = await askPart({ record, part: smaller }, context);
    outcomes.push(outcome);
    if ([...outcome.results.values()].every((result) => "fault" in result)) break;
  }
  return combined(outcomes, context);
}

/** Raises the output limit, a bounded number of times, while the answer is cut off. */
async function askRaisingLimit(
  { record, part }: Excerpt,
  context: AskContext,
  remark = context.remark,
): Promise<Reply> {
  const { fields, guidance, exchange, similarTo } = context;
  let request = buildRequest([part], fields, guidance, { remark, similar: [similarTo(record)] });
  for (let raises = 0; ; raises++) {
    const answer = await exchange(request, fields);
    if ("entries" in answer) return answer.entries[0] ? { entry: answer.entries[0] } : { fault: NO_ENTRY };
    const maxOutputTokens = raisedLimit(request.maxOutputTokens);
    const canRaise = raises < MOST_RAISES && maxOutputTokens > request.maxOutputTokens;
    if ("ended" in answer || answer.fault.cause !== "truncated" || !canRaise) return answer;
    request = { ...request, maxOutputTokens };
  }
}

function combined(outcomes: SingleResult[], { fields }: AskContext): SingleResult {
  if (outcomes.length === 1 && outcomes[0]) return outcomes[0];
  const parts = outcomes.map(({ results }) => results);
  return { results: combineParts(parts, fields), end: outcomes.find(({ end }) => end)?.end };
}
