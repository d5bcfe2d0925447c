import { isoTime } from "../../base/clock.js";
import type { Config } from "../../base/config/schema.js";
import { viewName } from "../../cdf/ids.js";
import { pricesOf } from "../../models/limits/prices.js";
import type { Costs } from "../../models/model.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import { backlogOf } from "../select/backlog.js";
import { History, type RunRow } from "../state/history.js";
import type { MonthUsage } from "../state/metadata.js";
import { type Metadata, spentInMonth } from "../state/metadata.js";
import { type ReviewStatus, reviewStatus } from "./decisions.js";
import { type Retry, retryOf } from "./failures.js";
import { inspectLearning, type LearningStatus, learningStatus } from "./learning.js";
import { comingReset, type PipelineState } from "./pipeline-state.js";

export interface Lease {
  runId: string;
  until: string;
  /** False: its holder died without giving it back, and it blocks nobody. */
  isHeld: boolean;
}

export interface Status {
  pipeline: string;
  view: string;
  model: string;
  isStoreOn: boolean;
  table: string;
  /** By CDF's clock. */
  time: string;
  cursor: string | null;
  /** The records that the next runs have work for, and the age of the oldest change among them. */
  backlog: {
    records: number;
    ageMs: number | null;
    /** Where files are read: the records, beside those, that wait for CDF to index one. */
    waitingForFiles?: number;
  };
  generation: { id: string; start: string | null; resetReason: string | null } | null;
  lease: Lease | null;
  /** Records, not properties. */
  failures: Record<Retry["state"], number>;
  /** For each property that keeps our values when the text changes: how many are for an earlier text, as of the last run. */
  stale: { property: string; values: number }[];
  /** The reason for which the next run starts over. */
  pendingReset: string | null;
  lastRun: RunRow | null;
  /** For each property that learns. */
  learning?: LearningStatus[];
  /** For each property that people have decided on. */
  reviews?: ReviewStatus[];
  /** `cost` is null where no price is known, and leaves out runs that had none. */
  spending: {
    month: string;
    modelCalls: number;
    tokens: number;
    cost: number | null;
    costs?: Costs;
    /** What the learned records would have cost. */
    costSaved?: number;
    isListPrice: boolean;
    caps: Config["spending"];
  };
}

export async function statusOf(call: Call): Promise<Status> {
  const pipelineState = await inspectLearning(call);
  const { pipeline, store } = pipelineState;
  const stored = store.stored.metadata;
  const [reviews, backlog, stale, runs] = await Promise.all([
    reviewStatus(call, pipelineState),
    measure(call, pipelineState),
    countStale(call, pipelineState),
    new History(store.tables).calls(call.cdf()),
  ]);
  const nowMs = call.cdf().serverNow();
  return {
    pipeline: call.pipelineId,
    view: viewName(pipeline.plan.view),
    model: pipeline.model.name,
    isStoreOn: store.tables.isOn,
    table: store.tables.table().name,
    time: isoTime(nowMs),
    // The Python module's cursor is not resumed from.
    cursor: stored?.format_version ? stored.last_processed_cursor : null,
    backlog,
    generation: generationIn(stored),
    lease: leaseIn(stored, nowMs),
    failures: countFailures(pipelineState),
    stale,
    pendingReset: comingReset(store),
    lastRun: runs[0] ?? null,
    reviews,
    learning: await learningStatus(call, pipelineState),
    spending: spendingOf(pipeline, spentInMonth(store.metadata, nowMs)),
  };
}

function spendingOf({ config, model }: Pipeline, spent: MonthUsage): Status["spending"] {
  const { month, model_calls: modelCalls, tokens, costs, cost_saved: costSaved } = spent;
  const prices = pricesOf(config.spending, model.name);
  const isFree = prices && (tokens === 0 || prices.input + prices.output === 0);
  const cost = spent.cost ?? (isFree ? 0 : null);
  const isListPrice = costs?.isListPrice ?? prices?.isListPrice ?? false;
  return { month, modelCalls, tokens, cost, costs, costSaved, isListPrice, caps: config.spending };
}

export function leaseIn(metadata: Metadata | undefined, nowMs: number): Lease | null {
  const lease = metadata?.lease;
  return lease ? { runId: lease.run_id, until: lease.until, isHeld: Date.parse(lease.until) > nowMs } : null;
}

function generationIn(metadata: Metadata | undefined): Status["generation"] {
  if (!metadata?.generation) return null;
  return { id: metadata.generation, start: metadata.generation_start, resetReason: metadata.reset_reason };
}

async function measure(call: Call, { context }: PipelineState): Promise<Status["backlog"]> {
  let records = 0;
  let waitingForFiles = 0;
  let oldestMs = Number.POSITIVE_INFINITY;
  for await (const { snapshot } of backlogOf(context, () => waitingForFiles++)) {
    records++;
    oldestMs = Math.min(oldestMs, snapshot.lastUpdatedTime);
  }
  const ageMs = records > 0 ? Math.max(0, call.cdf().serverNow() - oldestMs) : null;
  return { records, ageMs, ...(context.plan.related.hasFiles && { waitingForFiles }) };
}

async function countStale(call: Call, { store, context }: PipelineState): Promise<Status["stale"]> {
  const { plan, validity } = context;
  const rules = plan.rules.filter((rule) => !rule.refreshOwnValues || rule.isRequired || !validity.trackTextChanges);
  if (rules.length === 0) return [];
  const counts = await store.rows.staleCounts(call.cdf());
  return rules.map(({ name }) => ({ property: name, values: counts.get(name) ?? 0 }));
}

function countFailures({ store, context }: PipelineState): Status["failures"] {
  const counts = { due: 0, waiting: 0, parked: 0 };
  const attempt = context.attempt();
  for (const failure of store.failures.list()) counts[retryOf(failure, attempt).state]++;
  return counts;
}
