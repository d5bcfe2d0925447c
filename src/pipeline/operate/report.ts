import { isoTime } from "../../base/clock.js";
import { chunks, lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { nodeName } from "../../cdf/ids.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import type { NodeId } from "../../cdf/types.js";
import type { ReportRecord, ReportValue } from "../../dataset/listing.js";
import { targetValue } from "../../extract/merge/compare.js";
import { withoutFreeText } from "../../extract/merge/free-text.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import { answerIn, type PropertyStates } from "../../extract/merge/property-state.js";
import { evidenceIn } from "../../extract/merge/quotes.js";
import { standing } from "../../extract/merge/review.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import { savedByLearning } from "../../models/limits/usage.js";
import { redactedRecord } from "../../report/columns.js";
import { counted } from "../../report/format.js";
import { outcomesOf, runOutcome } from "../../report/outcomes.js";
import type { Contents } from "../../report/page.js";
import type { RunSummary } from "../../report/page-data.js";
import type { Call } from "../../run/call.js";
import { operate } from "../../run/operation.js";
import { loadPipeline } from "../../run/pipeline.js";
import type { Preview } from "../../run/preview-types.js";
import { resultOf } from "../../run/result.js";
import type { HandleOptions, Result } from "../../run/types.js";
import { readSnapshots } from "../commit/fresh.js";
import { preview } from "../run/preview.js";
import { type FailureRow, withoutMessages } from "../state/failures.js";
import { History, type RunRow } from "../state/history.js";
import type { Reviews } from "../state/reviews.js";
import { idOf } from "../state/rows.js";
import type { Store } from "../state/store.js";
import { rowKey } from "../state/tables.js";
import { readPipelineState, STORE_IS_OFF, strictConfig } from "./pipeline-state.js";
import { matchRun } from "./runs.js";

/** What the state still holds of one run's work on one node. */
interface Trace {
  id: NodeId;
  states?: PropertyStates;
  failure?: FailureRow;
}

export type PreviewReport = RunSummary & Omit<Contents, "records"> & Preview & Pick<Result, "learning">;

/** A dry run, with the texts and quotes that a call's result leaves out. It writes nothing. */
export function reportPreview(payload: object, options: HandleOptions, limit: number): Promise<PreviewReport> {
  return operate({ ...payload, previewLimit: limit }, options, async (call) => {
    const pipeline = await loadPipeline(call, await strictConfig(call));
    const outcome = await preview(call, pipeline);
    const { status, message, durationMs, usage, runId } = resultOf(call, outcome);
    const about = { pipeline: call.pipelineId, runId, time: isoTime(call.budget.startMs), model: pipeline.model.name };
    return {
      kind: "preview",
      ...about,
      status,
      message,
      durationMs,
      usage,
      counts: outcome.counts,
      learning: outcome.learning,
      ...outcome.preview,
      hasEvidence: pipeline.plan.guidance.evidence !== "off",
      notes: [],
      outcomes: outcomesOf(outcome.preview.records.map(({ properties }) => runOutcome(properties))),
    };
  });
}

/** `run` is an id, a unique prefix of one, or `last`: the latest that processed a record. */
export function reportRun(
  payload: object,
  options: HandleOptions,
  run: string,
  limit: number,
): Promise<RunSummary & Contents> {
  return operate(payload, options, async (call) => {
    const { pipeline, store } = await readPipelineState(call);
    if (!store.tables.isOn) throw new ExtractorError(STORE_IS_OFF);
    const history = await new History(store.tables).calls(call.cdf());
    const row = chooseRun(history, run);
    const [failed, others]: [Trace[], Trace[]] = [[], []];
    const outcomes: string[] = [];
    const written = { undone: 0, standing: 0 };
    for await (const trace of tracesOf(call, store, row.run_id)) {
      const { properties } = recordOf(pipeline.plan.rules, trace, undefined, row.run_id, store.reviews);
      outcomes.push(runOutcome(properties));
      written.undone += Number(properties.some(({ reason }) => reason === "undone"));
      written.standing += Number(properties.some(({ isChanged, reason }) => isChanged && reason !== "undone"));
      const kept = trace.failure ? failed : others;
      if (kept.length < limit) kept.push(trace);
    }
    // Failures come first, so that the limit never hides them.
    const traces = [...failed, ...others].slice(0, limit);
    const records: ReportRecord[] = [];
    await store.reviews.loadAll(call.cdf());
    for (const part of chunks(traces, MAX_NODES_A_REQUEST)) {
      const snapshots = await readSnapshots(
        call.cdf(),
        pipeline.plan,
        part.map(({ id }) => id),
      );
      records.push(
        ...part.map((trace) => {
          const [{ rules }, snapshot] = [pipeline.plan, snapshots.get(nodeName(trace.id))];
          const states = snapshot ? trace.states : withoutFreeText(rules, trace.states ?? {});
          return recordOf(rules, { ...trace, states }, snapshot, row.run_id, store.reviews);
        }),
      );
    }
    const total = outcomes.length;
    const retried = row.failed - store.failures.list().filter(({ run_id }) => run_id === row.run_id).length;
    const [latest = row] = history;
    const notes = [
      run === "last" &&
        latest !== row &&
        latest.status === "failure" &&
        `This is not the latest run. ${latest.run_id} failed before it processed a record: ${latest.message}`,
      written.undone > 0 &&
        `This run was ${written.standing > 0 ? "partly " : ""}undone, in ${counted(written.undone, "record")}.`,
      total > limit &&
        `The values, failures and records below are those of the first ${limit} of ${total} records. Raise --limit for more.`,
      total < row.processed &&
        `A later run or a cleared history has replaced the state of ${row.processed - total} of its records, which are left out.`,
      retried > 0 &&
        `${retried} of its ${row.failed} failed records have been retried or cleared since, and are not listed as failed. ` +
          'Its message counts their causes, and "failures" lists those that still fail.',
    ];
    const hasEvidence = pipeline.plan.guidance.evidence !== "off";
    const contents = {
      records: records.map((record) => redactedRecord(record, pipeline.plan)),
      hasEvidence,
      outcomes: outcomesOf(outcomes, row.processed),
      notes: notes.filter((note) => note !== false),
    };
    return { ...aboutRun(row), pipeline: call.pipelineId, ...contents };
  });
}

function chooseRun(history: RunRow[], given: string): RunRow {
  const id =
    given === "last"
      ? history.find(({ processed }) => processed > 0)?.run_id
      : matchRun(
          history.map(({ run_id }) => run_id),
          given,
        );
  const run = history.find(({ run_id }) => run_id === id);
  if (run) return run;
  throw new ExtractorError(
    'No run has processed a record yet. Make one with "run", or report on a dry run with --preview.',
  );
}

function aboutRun(run: RunRow): Omit<RunSummary, "pipeline"> {
  const { model, status, message, processed, updated, failed, asked, empty } = run;
  return {
    kind: "run",
    runId: run.run_id,
    time: run.start_time,
    model,
    status,
    message,
    durationMs: run.duration_ms,
    counts: { processed, updated, failed, asked, empty },
    usage: {
      modelCalls: run.model_calls,
      inputTokens: run.input_tokens,
      outputTokens: run.output_tokens,
      estimated: run.tokens_estimated,
      cost: run.cost ?? null,
      costs: run.costs,
      costSaved: savedByLearning(run.cost ?? null, run),
    },
  };
}

async function* tracesOf(call: Call, store: Store, runId: string): AsyncGenerator<Trace> {
  const failures = store.failures.list().filter(({ run_id }) => run_id === runId);
  const unmatched = new Map(failures.map((failure) => [nodeName(idOf(failure)), failure]));
  for await (const rows of store.rows.all(call.cdf())) {
    for (const row of rows) {
      const id = idOf(row);
      const failure = unmatched.get(nodeName(id));
      unmatched.delete(nodeName(id));
      const isOfRun = Object.values(row.properties).some(
        (state) => answerIn(state)?.run_id === runId || state.target.last_write?.run_id === runId,
      );
      if (failure || isOfRun) yield { id, failure, states: row.properties };
    }
  }
  for (const failure of unmatched.values()) yield { id: idOf(failure), failure };
}

function recordOf(
  rules: Rule[],
  { id, states, failure }: Trace,
  snapshot: Snapshot | undefined,
  runId: string,
  reviews: Reviews,
): ReportRecord {
  const isCurrent = failure?.source_text_hash === snapshot?.textHash;
  const faults = failure && (isCurrent ? failure : withoutMessages(failure)).properties;
  let isSameText = true;
  const properties = rules.flatMap(({ name, target, targetId }): ReportValue[] => {
    const state = lookUp(states, name);
    const write = state?.target.last_write?.run_id === runId ? state.target.last_write : undefined;
    const latest = answerIn(state);
    const answer = latest?.run_id === runId ? latest : undefined;
    const fault = lookUp(faults, name);
    if (!write && !answer && !fault) return [];
    const textHash = write?.text_hash ?? latest?.text_hash;
    if (write || answer) isSameText &&= textHash === snapshot?.textHash;
    const unwritten = answer ? answer.previous_value : targetValue(snapshot ?? { targets: {} }, target);
    const { before, after } = write ?? { before: unwritten, after: unwritten };
    const origin = originOfAnswer(state);
    const reason = state?.status === "undone" ? "undone" : undefined;
    return [
      {
        ...(answer && (write || origin.suggestion !== undefined) && origin),
        undone: reason && answer?.value,
        target,
        before,
        after,
        isChanged: write !== undefined,
        reason: snapshot && standing(reviews.get(rowKey(id), targetId), snapshot) ? "decided" : reason,
        fault,
        evidence: (write || answer) && textHash === latest?.text_hash ? evidenceIn(latest, snapshot) : undefined,
      },
    ];
  });
  const changed = isSameText ? undefined : "The text has changed since this run.";
  return {
    ...id,
    inputs: snapshot?.inputs,
    properties,
    note: snapshot ? changed : "The node has been deleted since this run.",
  };
}
