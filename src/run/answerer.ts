import type { Asker } from "../asking/asker.js";
import type { Lookups } from "../asking/lookups.js";
import type { Fault, FieldResult } from "../extraction/types.js";
import { isEmpty, targetValue } from "../extraction/writes/compare.js";
import { answered } from "../extraction/writes/decide.js";
import { linked, linkFault, relinked } from "../extraction/writes/links.js";
import type { Entries } from "../extraction/writes/types.js";
import { lookUp } from "../runtime/data.js";
import type { Case, Examiner } from "./examiner.js";

/** A case with its answers, ready to commit. */
export interface Work extends Case {
  /** The properties whose entries are pending and are to be written now. */
  pending: string[];
  /** This attempt's. */
  faults: Record<string, Fault>;
  /** The faults are an outage's. */
  isExcused: boolean;
  hasNewAnswer: boolean;
  /** The model answered, and found no value at all. */
  isEmptyAnswer: boolean;
  /** False when the call stopped before every property was answered. */
  isComplete: boolean;
}

/** Meets a case's needs with the model's answers, stored answers and lookups. It writes nothing. */
export class Answerer {
  constructor(
    private readonly asker: Asker,
    private readonly lookups: Lookups,
    private readonly examiner: Examiner,
    private readonly modelName: string,
  ) {}

  async answer(examined: Case): Promise<Work> {
    const { snapshot, needs, failure } = examined;
    const asked = needs.filter(({ need }) => need.kind === "ask");
    const fields = await Promise.all(asked.map(async ({ rule }) => (await this.lookups.of(rule)).field));
    const verdict = fields.length > 0 ? await this.asker.ask(snapshot.inputs, fields, failure?.attempts) : undefined;
    const results = asked.map(({ rule }) => lookUp(verdict?.result, rule.name));

    const entries: Entries = { ...examined.entries };
    const faults: Record<string, Fault> = {};
    const stamp = { ...this.examiner.author(), generation: this.examiner.currency.generation };
    for (const { rule, need } of needs) {
      const index = ["ask", "relink"].includes(need.kind) ? (await this.lookups.of(rule)).index : undefined;
      const result = need.kind === "ask" ? lookUp(verdict?.result, rule.name) : undefined;
      if (result && "fault" in result) faults[rule.name] = result.fault;
      if (need.kind === "ask" && result && "value" in result) {
        const entry = answered(rule, snapshot, need, { ...stamp, ...result, model: this.modelName });
        entries[rule.name] = index ? linked(entry, index) : entry;
      }
      if (need.kind === "withdraw")
        entries[rule.name] = answered(rule, snapshot, need, { ...stamp, value: null, model: "none" });
      if (need.kind === "relink" && index)
        entries[rule.name] = relinked(rule, need.entry, targetValue(snapshot, rule.target), index);
      const entry = lookUp(entries, rule.name);
      const isLinkSettled = need.kind === "nothing" || (need.kind === "ask" && entry === need.entry);
      const unresolved = entry && !isLinkSettled ? linkFault(entry) : undefined;
      if (unresolved) faults[rule.name] = unresolved;
    }
    return {
      ...examined,
      entries,
      faults,
      pending: needs.map(({ rule }) => rule.name).filter((name) => lookUp(entries, name)?.status === "pending"),
      isExcused: verdict?.isExcused === true,
      hasNewAnswer: results.some((result) => result && "value" in result),
      isEmptyAnswer: results.length > 0 && results.every(isEmptyResult),
      isComplete: !results.includes(undefined),
    };
  }
}

function isEmptyResult(result: FieldResult | undefined): boolean {
  return result !== undefined && "value" in result && isEmpty(result.value);
}
