import { lookUp } from "../../base/data.js";
import { authorOf, historyOf, isPerson, markOf } from "../../extract/merge/authorship.js";
import { isEmpty, targetValue } from "../../extract/merge/compare.js";
import { linked, linkFault, relinked } from "../../extract/merge/links.js";
import type { Need } from "../../extract/merge/need.js";
import {
  type Answered,
  type Held,
  isHeld,
  type Pending,
  type PropertyStates,
} from "../../extract/merge/property-state.js";
import {
  answered,
  held,
  rejudgedAfterAudit,
  released,
  withAnswer,
  withNodes,
} from "../../extract/merge/transitions.js";
import type { Rule } from "../../extract/merge/types.js";
import { Lookups } from "../../extract/plan/lookups.js";
import type { Predictor } from "../../extract/predictor.js";
import { sourceOf } from "../../extract/values/source.js";
import type { EarlierAnswer, Fault, Field, Prediction, Predictions, Question } from "../../extract/values/types.js";
import { ownLabel } from "../../learn/index.js";
import type { RunContext } from "../select/context.js";
import type { AnsweredRecord, SelectedRecord } from "../select/record.js";
import { timesBlamed } from "../state/failures.js";
import { withoutDoubtfulWithdrawals } from "./doubtful-nulls.js";

/** Meets a record's needs with predictions, stored answers and lookups. It writes nothing. */
export class Answers {
  private readonly lookups: Lookups;

  constructor(
    private readonly context: RunContext,
    private readonly predictor: Predictor,
  ) {
    this.lookups = new Lookups(() => context.cdf());
  }

  /** What the Predictor is asked about the record. */
  async questionOf(selected: SelectedRecord): Promise<Question> {
    const { snapshot, needs, failure } = selected;
    const coded = await this.codedFor(selected);
    const asked = needs.filter(({ rule, need }) => need.kind === "ask" && !lookUp(coded, rule.name));
    const fields = await Promise.all(asked.map(async ({ rule }) => (await this.lookups.of(rule)).field));
    return { inputs: snapshot.inputs, fields, earlierAttempts: failure && timesBlamed(failure) };
  }

  async predict(record: SelectedRecord): Promise<AnsweredRecord> {
    const selected = record.withFiles ? await record.withFiles() : record;
    const { needs } = selected;
    const question = await this.questionOf(selected);
    const given = question.fields.length > 0 ? await this.predictor.predict(question) : {};
    const predictions = {
      ...withoutDoubtfulWithdrawals(given, selected),
      ...(await this.rejudged(selected)),
      ...(await this.codedFor(selected)),
    };
    const results = needs.flatMap(({ rule, need }) => (need.kind === "ask" ? [lookUp(predictions, rule.name)] : []));

    const states: PropertyStates = { ...selected.states };
    const faults: Record<string, Fault> = {};
    for (const { rule, need } of needs) {
      const result = need.kind === "repair" ? need : lookUp(predictions, rule.name);
      const state = await this.stateFor(selected, rule, need, result);
      const fault = result && "fault" in result ? result.fault : state && !isHeld(state) && linkFault(state.answer);
      if (state) states[rule.name] = state;
      if (fault) faults[rule.name] = fault;
    }
    return {
      ...selected,
      states,
      faults,
      pending: needs.map(({ rule }) => rule.name).filter((name) => lookUp(states, name)?.status === "pending"),
      isExcused: results.some((result) => result && "fault" in result && result.isExcused),
      hasNewAnswer: results.some((result) => result && "value" in result),
      isLearned: results.length > 0 && results.every((own) => own && "by" in own && sourceOf(own.by) !== "model"),
      heldCount: results.filter((result) => result && "isHeld" in result && !isEmptyResult(result)).length,
      isEmptyAnswer: results.length > 0 && results.every(isEmptyResult),
      isComplete: !results.includes(undefined),
    };
  }

  /** The held answers that are due to be judged again. */
  private async rejudged({ snapshot, needs }: SelectedRecord): Promise<Predictions> {
    const question = { inputs: snapshot.inputs, fields: [] as Field[], earlier: {} as Record<string, EarlierAnswer> };
    for (const { rule, need } of this.context.validity.policy ? needs : []) {
      if (need.kind !== "judge") continue;
      const { value, model, evidence } = need.state.answer;
      question.fields.push((await this.lookups.of(rule)).field);
      question.earlier[rule.name] = { value, by: model, evidence };
    }
    return question.fields.length > 0 ? this.predictor.predict(question) : {};
  }

  /** Where `learnFrom` is another property, a record's own label is its answer. */
  private async codedFor({ snapshot, needs, states }: SelectedRecord): Promise<Predictions> {
    const { guidance, provenanceProperty = "" } = this.context.plan;
    const predictions: Predictions = {};
    for (const { rule, need } of snapshot.coded ? needs : []) {
      const [value, from] = [lookUp(snapshot.coded, rule.name), rule.learning?.from];
      if (value === undefined || !from || (need.kind !== "ask" && need.kind !== "judge")) continue;
      // The place may once have been a target.
      const mark = markOf(targetValue(snapshot, provenanceProperty), from, value);
      if (!isPerson(authorOf({ history: historyOf(states, from, value), mark }))) continue;
      const label = ownLabel(value, { rule, ...(await this.lookups.of(rule)) }, guidance);
      if (label) predictions[rule.name] = label;
    }
    return predictions;
  }

  /** The state that meets a need. Undefined where there is no need, or no answer. */
  private async stateFor(
    { snapshot, failure }: SelectedRecord,
    rule: Rule,
    need: Need,
    result?: Prediction,
  ): Promise<Answered | undefined> {
    const stamp = { ...this.context.stamp(), generation: this.context.validity.generation };
    const calibration = this.context.validity.policy?.calibration;
    const audit = lookUp(this.context.validity.policy?.audits, rule.name);
    const withLinks = async (state: Pending): Promise<Pending> => {
      const { index } = await this.lookups.of(rule);
      return index ? linked(state, index) : state;
    };
    switch (need.kind) {
      case "nothing":
      case "repair":
        return undefined;
      case "ask": {
        if (!result || "fault" in result) return undefined;
        const state = await withLinks(answered(rule, snapshot, need, { ...stamp, ...result, model: result.by }));
        if (!result.isHeld) return withAnswer(state, { audit });
        const waiting = withAnswer(held(state, calibration), { audit });
        return need.withdraws
          ? rejudgedAfterAudit(waiting, need.withdraws, targetValue(snapshot, rule.target))
          : waiting;
      }
      case "judge": {
        if (!result || "fault" in result) return undefined;
        const { value, by: model, confidence } = result;
        const evidence = result.evidence?.length ? withNodes(result.evidence, snapshot) : undefined;
        const open = await withLinks(released(withAnswer(need.state, { value, model, evidence, confidence, audit })));
        const judged = result.isHeld ? withAnswer<Held>({ ...open, status: "held" }, { calibration }) : open;
        return need.withdraws ? rejudgedAfterAudit(judged, need.withdraws, targetValue(snapshot, rule.target)) : judged;
      }
      case "withdraw":
        return answered(rule, snapshot, need, { ...stamp, value: null, model: "none" });
      case "relink": {
        const { index } = await this.lookups.of(rule);
        return index && relinked(rule, need.state, targetValue(snapshot, rule.target), index);
      }
      case "write":
      case "refill": {
        // Since the answer was stored, a missing node may have come, or a linked one given way to another.
        const wasRefused = lookUp(failure?.properties, rule.name)?.cause === "write_refused";
        return wasRefused || need.state.answer.unresolved ? withLinks(need.state) : need.state;
      }
    }
  }
}

function isEmptyResult(result: Prediction | undefined): boolean {
  return result !== undefined && "value" in result && isEmpty(result.value);
}
