import { chunksBySize, lookUp } from "../../base/data.js";
import { fingerprint } from "../../base/digest-index.js";
import { targetValue } from "../../extract/merge/compare.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import { draftPatch } from "../../extract/merge/patch.js";
import { answerIn, isHeld } from "../../extract/merge/property-state.js";
import { evidenceIn } from "../../extract/merge/quotes.js";
import type { Question } from "../../extract/values/types.js";
import type { Call } from "../../run/call.js";
import { describeForecast, Estimator, keepLowest } from "../../run/estimator.js";
import { hostOf, type Pipeline } from "../../run/pipeline.js";
import type { Preview, PreviewProperty, PreviewRecord } from "../../run/preview-types.js";
import type { CallOutcome } from "../../run/result.js";
import { noCounts } from "../../run/result.js";
import type { Counts } from "../../run/types.js";
import { trainOnView } from "../learning/open.js";
import { backlogOf } from "../select/backlog.js";
import type { RunContext } from "../select/context.js";
import type { AnsweredRecord, SelectedRecord } from "../select/record.js";
import { Answers } from "./answers.js";
import { contextOf } from "./context.js";
import { spentThisMonth } from "./month.js";
import { viewStore } from "./store.js";

/** A workflow task's output is capped at 200 kB. */
const RESULT_CHARACTERS = 150_000;

/** A record of the sample. `lot` is its random number, and `place` its place in the backlog. */
type Drawn = { selected: SelectedRecord; question: Question; lot: number; place: number };

/** Counts the backlog, and asks about a random sample of it. It writes nothing and takes no lease. */
export async function preview(
  call: Call,
  pipeline: Pipeline,
): Promise<CallOutcome & { preview: Preview; counts: Counts }> {
  const store = await viewStore(call, pipeline);
  const estimator = new Estimator(call, pipeline, hostOf(call, spentThisMonth(call, store.metadata)));
  const predictor = estimator.model;
  const trained = await trainOnView(call, pipeline, store, predictor, { isDryRun: true });
  const forecast = trained && (await estimator.useLearner(trained));
  const context = contextOf(call, pipeline, store, forecast?.policy);
  const { stop } = context;
  const answers = new Answers(context, forecast?.predictor ?? predictor);

  const counts = noCounts();
  const shown: Promise<PreviewRecord | undefined>[] = [];
  const show = (work: AnsweredRecord): PreviewRecord => {
    const record = previewRecord(work, context);
    count(counts, work, record);
    call.options.onProgress?.({ ...counts, asked: predictor.askedCount, found: shown.length });
    return record;
  };
  const drawn: Drawn[] = [];
  const tryDrawn = (): void => {
    for (const { selected, question } of drawn.splice(0).sort((a, b) => a.place - b.place)) {
      estimator.sample.add(question);
      shown.push(answers.predict(selected).then(show, stop.request));
    }
  };
  const halfTimeMs = (call.clock.now() + call.budget.asking.atMs) / 2;
  const scan = async (): Promise<boolean> => {
    for await (const selected of backlogOf(context)) {
      const question = estimator.add(await answers.questionOf(selected));
      if (shown.length > 0) continue;
      const lot = fingerprint(selected.key);
      keepLowest(drawn, { selected, question, lot, place: estimator.backlog.records }, call.payload.previewLimit);
      // A backlog that is too long to read whole must leave time to ask about the part that was read.
      if (call.clock.now() >= halfTimeMs) tryDrawn();
    }
    tryDrawn();
    return true;
  };
  const isComplete = (await scan().catch(stop.request)) === true;
  const records = (await Promise.all(shown)).filter((record) => record !== undefined);

  const estimate = estimator.estimate(isComplete);
  const summary =
    `Dry run: nothing was written. ${counts.updated} of the ${counts.processed} records tried would change. ` +
    `The backlog is ${isComplete ? "" : "at least "}${estimate.records} records: about ${estimate.modelCalls} model calls ` +
    `and ${estimate.inputTokens + estimate.outputTokens} tokens${estimate.seconds === null ? "" : `, in ${estimate.seconds} s`}.`;
  return {
    stopCause: stop.cause,
    counts: { ...counts, asked: predictor.askedCount },
    usage: predictor.usage,
    summary: [summary, ...(estimate.learning ?? []).map(describeForecast)].filter(Boolean).join(" "),
    learning: trained?.summaries,
    preview: { records, estimate },
  };
}

/** What a run's result may hold of a preview: values but no text, and no more than a workflow can carry. */
export function forResult({ records, estimate }: Preview): Preview {
  const withoutText = records.map(({ inputs, properties, ...id }) => ({
    ...id,
    properties: properties.map(({ evidence, fault, ...rest }) => ({
      ...rest,
      ...(fault && { fault: { ...fault, message: "" } }),
    })),
  }));
  const [fitting = []] = chunksBySize(
    withoutText,
    withoutText.length,
    RESULT_CHARACTERS,
    (record) => JSON.stringify(record).length,
  );
  return { records: fitting, estimate };
}

function previewRecord(work: AnsweredRecord, { plan, validity, stamp }: RunContext): PreviewRecord {
  const { snapshot, states, pending } = work;
  const draft = draftPatch(plan, { states, names: pending, snapshot, mayHaveLanded: false }, validity, stamp());
  const faults = { ...work.waiting, ...work.faults, ...draft.faults };
  const properties = plan.rules.map(({ name, target, learning }): PreviewProperty => {
    const before = targetValue(snapshot, target);
    const change = draft.changes.find(({ property }) => property === name);
    const need = work.needs.find(({ rule }) => rule.name === name)?.need;
    const state = lookUp(states, name);
    const isTried = pending.includes(name) || isHeld(state);
    return {
      ...(learning && isTried && originOfAnswer(state)),
      property: name,
      target,
      before,
      after: change ? change.after : before,
      isChanged: change !== undefined,
      reason: need?.kind === "nothing" ? need.reason : undefined,
      fault: lookUp(faults, name),
      evidence: isTried && answerIn(state)?.evidence ? evidenceIn(answerIn(state), snapshot) : undefined,
    };
  });
  return { ...snapshot.id, inputs: snapshot.inputs, properties };
}

function count(counts: Counts, work: AnsweredRecord, { properties }: PreviewRecord): void {
  counts.processed++;
  counts.updated += Number(properties.some(({ isChanged }) => isChanged));
  counts.failed += Number(properties.some(({ fault }) => fault));
  counts.learned += Number(work.isLearned);
  counts.held += work.heldCount;
  counts.empty += Number(work.isEmptyAnswer);
}
