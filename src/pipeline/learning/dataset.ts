import { chunks, lookUp, signatureOf } from "../../base/data.js";
import { nodeName, parseNodeName, propertyPath, valuesIn } from "../../cdf/ids.js";
import { NodeReader, type Selection } from "../../cdf/queries.js";
import type { Filter, Node } from "../../cdf/types.js";
import type { Columns } from "../../dataset/columns.js";
import type { Dataset } from "../../dataset/dataset.js";
import type { FoundValue, LabelCounts, LabelledRecord, Learnable, ListedRecord } from "../../dataset/training/data.js";
import { isEmpty, isSame, targetValue } from "../../extract/merge/compare.js";
import { type NodeReview, standing } from "../../extract/merge/review.js";
import type { LabelPlace, Rule, Snapshot } from "../../extract/merge/types.js";
import { Lookups } from "../../extract/plan/lookups.js";
import { isTooDeep, textOfNode } from "../../extract/plan/snapshot.js";
import type { Depth } from "../../extract/related/related.js";
import type { Input } from "../../extract/values/types.js";
import { LABEL_CAP, UNFIT_REMEDY } from "../../learn/index.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { Position } from "../changes/feed.js";
import { openFeed } from "../changes/open.js";
import { readSnapshots } from "../commit/fresh.js";
import { positionIn } from "../state/metadata.js";
import { decisionsFor } from "../state/population.js";
import { REVIEW_OVERLAP_MS } from "../state/reviews.js";
import { idOf } from "../state/rows.js";
import { NodeAuthors, type ViewState } from "./authors.js";
import { ViewColumns } from "./columns.js";
import { unknownOriginWarning } from "./lost-state.js";
import { RawTrainingStore } from "./store.js";

const NODES_A_STEP = 1000;
/** CDF cannot sample, so a run lists ids to draw the uncoded records from: this many, or for this share of its time. */
const MOST_LISTED = 20_000;
const LISTING_SHARE = 0.1;
/** Part of the basis of stored state. */
const BASIS_VERSION = 2;

/** The decisions come once, after the feed has first caught up. */
type ViewPosition = Position & { hasDecisions?: boolean };

/** A pipeline's view, with its state in RAW. Records go by their node's name. */
export class ViewDataset implements Dataset {
  readonly training: RawTrainingStore;
  readonly version: { basis: string; generation: string };
  private readonly rules: Rule[];
  private readonly lookups: Lookups;
  private readonly authors: NodeAuthors;

  constructor(
    private readonly call: Call,
    private readonly pipeline: Pipeline,
    private readonly store: ViewState,
  ) {
    const { config, plan } = pipeline;
    const { decimalSeparator, dateOrder, timeZone } = plan.guidance;
    this.rules = plan.rules.filter(({ learning }) => learning);
    this.lookups = new Lookups(() => call.cdf());
    this.authors = new NodeAuthors(pipeline, store, this.rules.flatMap(placesOf));
    const wording = signatureOf([plan.inputs, config.extraction.redact]);
    const properties = this.rules.map(({ name, field, lookup, learning }) => [
      ...[name, field.type, field.choices],
      ...[lookup, learning?.from, learning?.target],
    ]);
    const { generation, state_lost_at } = store.metadata;
    this.version = {
      basis: signatureOf([BASIS_VERSION, wording, plan.labelled, properties, decimalSeparator, dateOrder, timeZone]),
      generation: `${generation}${state_lost_at ?? ""}`,
    };
    this.training = new RawTrainingStore(call, store.tables, wording);
  }

  learnables(): Promise<Learnable[]> {
    return Promise.all(this.rules.map(async (rule) => ({ rule, ...(await this.lookups.of(rule)) })));
  }

  async *labelled(
    from: ViewPosition = {},
    { hashesOnly } = { hashesOnly: false },
  ): AsyncGenerator<{ records: LabelledRecord[]; position: ViewPosition }> {
    const { config, plan } = this.pipeline;
    const { hasDecisions } = from;
    const cdf = this.call.cdf();
    const processing = { ...config.processing, batchSize: plan.related.stepOf(NODES_A_STEP) };
    this.authors.written.resume(await this.training.blob("rows"));
    let position = from;
    for await (const batches of openFeed(cdf, plan.labelled as Selection, from, processing, this.call.log)) {
      const all = batches.flatMap(({ nodes }) => nodes);
      await this.authors.load(cdf, all);
      for (const batch of batches) {
        position = { ...batch.position, hasDecisions };
        yield { records: await this.recordsOf(batch.nodes, hashesOnly ? "withFileVersions" : "withTexts"), position };
        this.call.budget.asking.throwIfOver();
      }
    }
    if (hasDecisions) return;
    for await (const records of this.decided()) yield { records, position };
    yield { records: [], position: { ...position, hasDecisions: true } };
  }

  async *records({ isNewOnly }: { isNewOnly: boolean }): AsyncGenerator<ListedRecord[]> {
    const gte = positionIn(this.store.metadata).timeMs ?? 0;
    const isNew = { range: { property: ["node", "lastUpdatedTime"], gte } };
    const isWhole = yield* this.listed(isNewOnly ? [isNew] : []);
    if (isWhole || isNewOnly) return;
    // Coded nodes may have filled every page.
    const labels = this.rules.flatMap((rule) => placesOf(rule).slice(0, 1));
    const isBlank = labels.map(({ view, name }) => ({ not: { exists: { property: propertyPath(view, name) } } }));
    yield* this.listed([isNew, { or: isBlank }]);
  }

  columns(): Promise<Columns> {
    return ViewColumns.open(this.call, this.pipeline, this.store, this.lookups);
  }

  async texts(ids: string[]): Promise<Map<string, Input[]>> {
    const texts = new Map<string, Input[]>();
    for await (const snapshots of this.snapshots(ids)) for (const [id, { inputs }] of snapshots) texts.set(id, inputs);
    return texts;
  }

  async decisions(): Promise<NodeReview[]> {
    return decisionsFor(this.pipeline, await this.store.reviews.all(this.call.cdf()));
  }

  hasDecisionsSince(timeMs: number): Promise<boolean> {
    return this.store.reviews.hasNewsSince(this.call.cdf(), timeMs - REVIEW_OVERLAP_MS);
  }

  labelWarnings({ name, learning }: Rule, { unfit, untraced }: LabelCounts): string[] {
    const place = learning?.from.name;
    return [
      unfit > 0 &&
        `${name}: ${unfit} labels in ${place} are outside the allowed values or do not fit the type, and are not trained on. ${UNFIT_REMEDY}`,
      untraced > 0 && `${name}: ${untraced} values in ${place} ${unknownOriginWarning(this.store.metadata)}`,
    ].filter((warning) => warning !== false);
  }

  /**
   * Listing a large view's rows can take more than one run. After a run that was cut short this stores how far that
   * came, and tells whether it came further. After any other it deletes what was stored.
   */
  async saveRowListing({ isCutShort }: { isCutShort: boolean }): Promise<boolean> {
    const state = await this.training.state();
    const rows = isCutShort ? this.authors.written.saveIfAdvanced() : state?.blobs.rows && null;
    if (state && rows !== undefined) await this.training.save(state, { rows });
    return Boolean(rows);
  }

  /** Returns whether it gave every node that passes the filters. */
  private async *listed(filters: Filter[]): AsyncGenerator<ListedRecord[], boolean> {
    const filter = { and: [this.pipeline.plan.selection.filter, ...filters] };
    const { clock, budget } = this.call;
    const endMs = clock.now() + (budget.endMs - budget.startMs) * LISTING_SHARE;
    let count = 0;
    for await (const { nodes } of new NodeReader(this.call.cdf()).pages({ filter, sources: [] })) {
      yield nodes.map((node) => ({ id: nodeName(node) }));
      count += nodes.length;
      if (count >= MOST_LISTED || clock.now() > endMs) return false;
    }
    return true;
  }

  /** Texts are read only for the nodes that have a person's value. */
  private async recordsOf(nodes: Node[], depth: Depth): Promise<LabelledRecord[]> {
    const { plan } = this.pipeline;
    const values = nodes.map((node) => this.rules.flatMap((rule) => this.valuesOf(node, rule)));
    const labelled = nodes.filter((_, index) => values[index]?.some(({ author }) => author !== "unknown"));
    const expanded = await plan.related[depth](this.call.cdf(), labelled);
    const texts = new Map(expanded.map((node) => [nodeName(node), textOfNode(plan, node)]));
    return nodes.map((node, index) => ({
      id: nodeName(node),
      inputs: texts.get(nodeName(node))?.inputs ?? [],
      textHash: texts.get(nodeName(node))?.textHash,
      recency: node.lastUpdatedTime,
      values: values[index] ?? [],
    }));
  }

  private valuesOf(node: Node, rule: Rule): FoundValue[] {
    return placesOf(rule).flatMap((place, index): FoundValue[] => {
      const value = lookUp(valuesIn(node, place.view), place.name) ?? null;
      const about = { property: rule.name, isInLearnFrom: index === 0 };
      if (isTooDeep(value)) return [{ ...about, value: null, author: "label", problem: "It is nested too deeply." }];
      if (isEmpty(value) || place.blanks.some((blank) => isSame(blank, value, place.type))) return [];
      const author = this.authors.of(node, place, value);
      // A decision's value counts only while the decision stands, which `decided` checks.
      return author === "machine" || author === "decision" ? [] : [{ ...about, value, author }];
    });
  }

  /** The latest decisions that stand. */
  private async *decided(): AsyncGenerator<LabelledRecord[]> {
    const reviews = (await this.decisions()).sort((a, b) => (a.time < b.time ? 1 : -1));
    for (const { name, target, targetId, type } of this.rules) {
      const own = reviews.filter(({ target_id, taken_back }) => target_id === targetId && !taken_back);
      const byNode = new Map(own.slice(0, LABEL_CAP.labels).map((review) => [nodeName(idOf(review)), review]));
      for await (const snapshots of this.snapshots([...byNode.keys()])) {
        yield [...snapshots].flatMap(([id, snapshot]): LabelledRecord[] => {
          const review = standing(byNode.get(id), snapshot);
          const current = targetValue(snapshot, target);
          // A later edit in CDF outranks the decision.
          if (!review || (!isEmpty(current) && !isSame(current, review.after, type))) return [];
          const value = { property: name, value: review.value, isInLearnFrom: false, isParsed: true };
          const recency = Date.parse(review.time);
          return [{ id, inputs: snapshot.inputs, recency, values: [{ ...value, author: "decision" }] }];
        });
      }
    }
  }

  private async *snapshots(ids: string[]): AsyncGenerator<Map<string, Snapshot>> {
    const { plan } = this.pipeline;
    const nodes = ids.flatMap((id) => parseNodeName(id) ?? []);
    for (const part of chunks(nodes, plan.related.stepOf(NODES_A_STEP))) {
      yield await readSnapshots(this.call.cdf(), plan, part);
    }
  }
}

/** `learnFrom`, and then the target where that is another property. */
function placesOf({ learning }: Rule): LabelPlace[] {
  if (!learning) return [];
  return learning.from.id === learning.target.id ? [learning.from] : [learning.from, learning.target];
}
