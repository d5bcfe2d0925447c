import type { Config } from "../base/config/schema.js";
import { fingerprint } from "../base/digest-index.js";
import { buildRequest } from "../extract/prompt/build.js";
import { textLength } from "../extract/prompt/parts.js";
import type { Field, Guidance, Question } from "../extract/values/types.js";
import { type Prices, priced, roundedCost } from "../models/limits/usage.js";
import type { Usage } from "../models/model.js";
import type { Estimate } from "./preview-types.js";

/** Used until a sample has measured them. */
const CHARACTERS_PER_TOKEN = 4;
const OUTPUT_TOKENS_PER_VALUE = 12;
const CHARACTERS_AROUND_A_RECORD = 22;
/** The coded records that are shown with a record: about as long as it, and with their labels. */
const SIMILAR = { records: 5, longest: 600, around: 50 };
/** `llmBatchSize` is suggested where it saves this share of the cost or tokens, on this many requests or more. */
const BATCHING = { size: 10, leastSaving: 0.3, fewestCalls: 100 };

/** Adds up what some records would cost at the model. */
export class Workload {
  records = 0;
  private readonly seen = new Set<number>();
  private readonly groups = new Map<string, { fields: Field[]; records: number; characters: number; shown: number }>();

  constructor(
    private readonly guidance: Guidance,
    private readonly recordsPerPrompt: number,
    /** The names of the fields that learn. */
    private readonly learning: string[] = [],
  ) {}

  add({ inputs, fields }: Question): void {
    this.records++;
    const names = fields.map(({ name }) => name).join();
    const print = fingerprint(names + JSON.stringify(inputs, ["name", "text"]));
    if (fields.length === 0 || this.seen.has(print)) return;
    this.seen.add(print);
    const group = this.groups.get(names) ?? { fields, records: 0, characters: 0, shown: 0 };
    group.records++;
    group.characters += textLength(inputs);
    if (fields.some(({ name }) => this.learning.includes(name))) {
      group.shown += SIMILAR.records * (Math.min(textLength(inputs), SIMILAR.longest) + SIMILAR.around);
    }
    this.groups.set(names, group);
  }

  totals(recordsPerPrompt = this.recordsPerPrompt): {
    asked: number;
    calls: number;
    characters: number;
    values: number;
  } {
    const totals = { asked: this.seen.size, calls: 0, characters: 0, values: 0 };
    for (const { fields, records, characters, shown } of this.groups.values()) {
      const calls = Math.ceil(Math.max(records / recordsPerPrompt, characters / this.guidance.maxPromptCharacters));
      const { messages } = buildRequest([[{ name: "text", text: "." }]], fields, this.guidance);
      const fixed = messages.reduce((sum, { content }) => sum + content.length, 0);
      totals.calls += calls;
      totals.characters += calls * fixed + characters + shown + (records - calls) * CHARACTERS_AROUND_A_RECORD;
      totals.values += records * fields.length;
    }
    return totals;
  }
}

interface Work {
  backlog: Workload;
  checks?: Workload;
  unaided?: Workload;
}

interface Measured {
  workload: Workload;
  usage: Usage;
  /** The time that the model took, added up over its requests. */
  modelMs: number;
  concurrency: number;
  prices?: Prices;
}

/**
 * Scales what a sample cost up to the whole backlog, and to the `checks` that measure the model first.
 * `unaided` is the backlog as it would be if nothing learned.
 */
export function estimateOf(
  { backlog, checks, unaided }: Work,
  sample: Measured,
  processing: Config["processing"],
  isComplete: boolean,
  recordsPerPrompt?: number,
): Estimate {
  const [all, some] = [backlog.totals(recordsPerPrompt), sample.workload.totals()];
  const isMeasured = sample.usage.modelCalls > 0 && some.values > 0;
  const tokensPerCharacter = isMeasured ? sample.usage.inputTokens / some.characters : 1 / CHARACTERS_PER_TOKEN;
  const tokensPerValue = isMeasured ? sample.usage.outputTokens / some.values : OUTPUT_TOKENS_PER_VALUE;
  const callsFor = (planned: number): number =>
    Math.round(planned * (isMeasured ? sample.usage.modelCalls / some.calls : 1));
  const first = checks?.totals(recordsPerPrompt) ?? { calls: 0, characters: 0, values: 0 };
  const modelCalls = callsFor(all.calls) + callsFor(first.calls);
  const inputTokens = Math.round((all.characters + first.characters) * tokensPerCharacter);
  const outputTokens = Math.round((all.values + first.values) * tokensPerValue);
  const secondsPerCall = sample.modelMs / 1000 / sample.usage.modelCalls;
  const seconds = Math.max(
    Math.ceil(modelCalls / sample.concurrency) * secondsPerCall,
    (60 * modelCalls) / (processing.maxRequestsPerMinute ?? Number.POSITIVE_INFINITY),
    (60 * (inputTokens + outputTokens)) / (processing.maxTokensPerMinute ?? Number.POSITIVE_INFINITY),
  );
  const counts = { records: backlog.records, recordsToAsk: all.asked, modelCalls, inputTokens, outputTokens };
  const cachedShare = sample.usage.cachedInputTokens / (sample.usage.inputTokens || 1);
  const cachedInputTokens = Math.round(inputTokens * cachedShare);
  const price = priced({ inputTokens, cachedInputTokens, outputTokens }, sample.prices);
  const unaidedCost = unaided && estimateOf({ backlog: unaided }, sample, processing, isComplete).cost;
  const costSaved = roundedCost((unaidedCost ?? 0) - (price.cost ?? 0));
  return {
    ...counts,
    cachedInputTokens,
    ...price,
    ...(costSaved > 0 && { costSaved }),
    ...(checks && { measuringCalls: callsFor(first.calls) }),
    seconds: isMeasured ? Math.ceil(seconds) : null,
    isComplete,
  };
}

/** The same work with more records in a prompt, if that saves much. It counts on no cached tokens. */
export function batchingFor(
  work: Work,
  sample: Measured,
  processing: Config["processing"],
  now: Estimate,
): Estimate["batching"] {
  const uncached = { ...sample, usage: { ...sample.usage, cachedInputTokens: 0 } };
  const batched = estimateOf(work, uncached, processing, now.isComplete, BATCHING.size);
  const sizeOf = ({ cost, inputTokens, outputTokens }: Estimate): number => cost ?? inputTokens + outputTokens;
  const savesMuch = sizeOf(batched) < sizeOf(now) * (1 - BATCHING.leastSaving);
  if (!savesMuch || now.modelCalls < BATCHING.fewestCalls) return undefined;
  const { modelCalls, inputTokens, cost } = batched;
  return { llmBatchSize: BATCHING.size, modelCalls, inputTokens, cost };
}
