import type { FilterConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { nodeName, viewName } from "../../cdf/ids.js";
import { hasDataIn, NodeReader } from "../../cdf/queries.js";
import type { Filter, NodeId } from "../../cdf/types.js";
import { targetValue } from "../../extract/merge/compare.js";
import { withoutFreeText, withValuesMasked } from "../../extract/merge/free-text.js";
import type { Need, Reason } from "../../extract/merge/need.js";
import { originOfAnswer } from "../../extract/merge/origin.js";
import type { Answered, StoredAnswer, UnresolvedLink } from "../../extract/merge/property-state.js";
import { evidenceIn } from "../../extract/merge/quotes.js";
import type { Snapshot } from "../../extract/merge/types.js";
import { userFilters } from "../../extract/plan/filters.js";
import { Findings } from "../../extract/plan/findings.js";
import type { ValueSource } from "../../extract/values/source.js";
import type { Evidence, Fault, Input } from "../../extract/values/types.js";
import type { CodedNeighbour } from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { LearningSummary } from "../../run/types.js";
import { readSnapshots } from "../commit/fresh.js";
import type { SelectedRecord } from "../select/record.js";
import { Selector } from "../select/selector.js";
import { DamagedRow, type InstanceRow } from "../state/row-codec.js";
import { isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { type ManualChanges, manualChanges } from "./decisions.js";
import { type Retry, retryOf } from "./failures.js";
import { inspectLearning, neighboursOf } from "./learning.js";
import { type PipelineState, viewsOf } from "./pipeline-state.js";

export type PropertyStanding =
  Reason | Retry["state"] | "not_reached" | "to_write" | "to_judge" | "not_in_config" | "not_selected" | "damaged";

export interface ExplainedAnswer {
  value: Json;
  model: string;
  source?: ValueSource;
  /** The measured share of such answers that were right. */
  confidence?: number;
  /** The value, if it is held. */
  suggestion?: Json;
  runId: string;
  time: string;
  /** Null when the node is gone. Only the text's hash is kept, so an earlier text cannot be shown. */
  hasTextChanged: boolean | null;
  evidence: Evidence[];
  /** Why a first value was rejected, where the model then gave none. */
  rejection: string | null;
  links: NonNullable<StoredAnswer["links"]>;
  unresolvedLinks: UnresolvedLink[];
}

export interface PropertyExplanation extends ManualChanges {
  property: string;
  target: string;
  state: PropertyStanding;
  /** In the target now. */
  value: Json;
  answer: ExplainedAnswer | null;
  lastWrite: { runId: string; time: string; before: Json; after: Json } | null;
  failure: (Fault & Retry) | null;
  /** These two are for a property that has been trained. */
  threshold?: Pick<LearningSummary, "minAccuracy" | "threshold" | "checksNeeded" | "uncodedDiffers" | "accuracy">;
  nearest?: CodedNeighbour[];
}

export interface Explanation {
  node: string;
  view: string;
  isStoreOn: boolean;
  /** Why runs do not ask about this node at all. */
  passedOver:
    | "no_such_node"
    | "not_in_view"
    | "not_in_spaces"
    | "fails_filter"
    | "blank_text"
    | "waits_for_file"
    | null;
  /** Only then: the file that CDF has yet to index. */
  waitsFor?: string;
  /** Those of `processing.filters` that it does not match. */
  failedFilters: (FilterConfig & { index: number })[];
  /** As it is now, and as the model would get it: redacted. */
  text: Input[];
  properties: PropertyExplanation[];
  /** Only where the node's row cannot be read: what is wrong, and the remedy. */
  damage?: string;
}

type Standing = Pick<Explanation, "passedOver" | "failedFilters">;

export async function explainNode(call: Call, id: NodeId): Promise<Explanation> {
  const pipelineState = await inspectLearning(call);
  const { pipeline, store, context } = pipelineState;
  const [standing, snapshots, row] = await Promise.all([
    standingOf(call, pipeline, id),
    readSnapshots(call.cdf(), pipeline.plan, [id]),
    store.rows.read(call.cdf(), rowKey(id)),
    store.reviews.loadAll(call.cdf()),
  ]);
  const snapshot = snapshots.get(nodeName(id));
  if (snapshot?.waitsFor) standing.passedOver ??= "waits_for_file";
  const selected = snapshot && !standing.passedOver ? new Selector(context).recordOf(snapshot, row) : undefined;
  const neighbours = await neighboursOf(pipelineState, { id: nodeName(id), inputs: snapshot?.inputs ?? [] });
  const withLearning = (own: PropertyExplanation): PropertyExplanation => {
    const summary = pipelineState.trained?.summaries.find(({ property }) => property === own.property);
    if (!summary) return own;
    const { minAccuracy, threshold, checksNeeded, uncodedDiffers, accuracy } = summary;
    return {
      ...own,
      threshold: { minAccuracy, threshold, checksNeeded, uncodedDiffers, accuracy },
      nearest: neighbours.get(own.property),
    };
  };
  return {
    node: nodeName(id),
    view: viewName(pipeline.plan.view),
    isStoreOn: store.tables.isOn,
    passedOver: standing.passedOver ?? (snapshot?.inputs.length || snapshot?.fault ? null : "blank_text"),
    failedFilters: standing.failedFilters,
    waitsFor: snapshot?.waitsFor,
    text: snapshot?.inputs ?? [],
    properties: propertiesOf(pipelineState, { snapshot, row: isSound(row) ? row : undefined, selected }).map(
      withLearning,
    ),
    damage: row instanceof DamagedRow ? row.fault.message : undefined,
  };
}

/** CDF itself judges each condition, as it does for a run. */
async function standingOf(call: Call, { config, plan }: Pipeline, id: NodeId): Promise<Standing> {
  const matches = async (...filters: Filter[]): Promise<boolean> => {
    const filter = { and: [{ instanceReferences: [id] }, ...filters] };
    const selection = { filter, sources: [{ view: plan.view, properties: [] }] };
    return (await new NodeReader(call.cdf()).page("query", selection, undefined)).nodes.length > 0;
  };
  const isInView = hasDataIn(plan.view);
  if (!(await matches(isInView))) {
    return { passedOver: (await matches()) ? "not_in_view" : "no_such_node", failedFilters: [] };
  }
  const { filters, spaces } = config.processing;
  if (spaces.length > 0 && !spaces.includes(id.space)) return { passedOver: "not_in_spaces", failedFilters: [] };
  const { source } = await viewsOf(call, config);
  const built = userFilters(filters, source, new Findings(new Map(), []));
  const verdicts = await Promise.all(built.map((filter) => matches(isInView, filter)));
  const failedFilters = filters.flatMap((filter, index) => (verdicts[index] ? [] : [{ index, ...filter }]));
  return { passedOver: failedFilters.length > 0 ? "fails_filter" : null, failedFilters };
}

interface Known {
  snapshot?: Snapshot;
  row?: InstanceRow;
  /** Absent when no run would look at the node. */
  selected?: SelectedRecord;
}

function propertiesOf(pipelineState: PipelineState, known: Known): PropertyExplanation[] {
  const { pipeline, context } = pipelineState;
  const { snapshot, row, selected } = known;
  const stored = row?.properties ?? {};
  const states = selected?.states ?? (snapshot ? stored : withoutFreeText(pipeline.plan.rules, stored));
  const targets = new Map(Object.entries(states).map(([name, state]) => [name, state.target.property]));
  if (selected) for (const { name, target } of pipeline.plan.rules) targets.set(name, target);
  const retry = selected?.failure && retryOf(selected.failure, context.attempt());
  return [...targets].map(([property, target]) => {
    const state = lookUp(states, property);
    const write = state?.target.last_write;
    const fault = lookUp(selected?.failure?.properties, property);
    const failure = fault && retry ? { ...fault, ...retry } : null;
    const need = selected?.needs.find(({ rule }) => rule.name === property)?.need;
    const explanation: PropertyExplanation = {
      property,
      target,
      state: selected ? stateOf(need, failure) : "not_selected",
      value: snapshot ? targetValue(snapshot, target) : null,
      answer: state && state.status !== "unasked" ? explained(state, known) : null,
      lastWrite: write ? { runId: write.run_id, time: write.time, before: write.before, after: write.after } : null,
      failure,
      ...manualChanges(pipelineState, property, snapshot, lookUp(row?.properties, property)),
    };
    return withValuesMasked(explanation, pipeline.plan);
  });
}

function stateOf(need: Need | undefined, failure: Retry | null): PropertyStanding {
  if (need?.kind === "nothing") return need.reason;
  if (failure) return failure.state;
  if (need?.kind === "repair") return "damaged";
  if (!need) return "not_in_config";
  if (need.kind === "judge") return "to_judge";
  if (need.kind === "relink") return "answered";
  return need.kind === "ask" ? "not_reached" : "to_write";
}

function explained(state: Answered, { snapshot, row }: Known): ExplainedAnswer {
  const { status, answer } = state;
  // An undone answer can have the hash of another text than the one that it was given for.
  const hashes = [answer.text_hash, ...(status === "undone" && row ? [row.source_text_hash] : [])];
  return {
    value: answer.value,
    model: answer.model,
    ...originOfAnswer(state),
    runId: answer.run_id,
    time: answer.time,
    hasTextChanged: snapshot ? hashes.some((hash) => hash !== snapshot.textHash) : null,
    evidence: evidenceIn(answer, snapshot),
    rejection: (answer.text_hash === snapshot?.textHash && answer.rejection) || null,
    links: answer.links ?? [],
    unresolvedLinks: answer.unresolved ?? [],
  };
}
