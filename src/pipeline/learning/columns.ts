import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { didYouMean } from "../../base/suggest.js";
import { nodeName, parseNodeName, propertyPath, valuesIn, viewName } from "../../cdf/ids.js";
import { readNodes } from "../../cdf/nodes.js";
import { hasDataIn, NodeReader } from "../../cdf/queries.js";
import type { Node, View, ViewProperty } from "../../cdf/types.js";
import { readViews } from "../../cdf/views.js";
import {
  type ColumnQuery,
  type ColumnRecord,
  type Columns,
  IGNORED_FILTERS,
  type NamedProperty,
  type RecordKey,
  type StoredValue,
} from "../../dataset/columns.js";
import { standing } from "../../extract/merge/review.js";
import type { LabelPlace } from "../../extract/merge/types.js";
import { filtersBesides, hasAnyInput, userFilters } from "../../extract/plan/filters.js";
import { Findings } from "../../extract/plan/findings.js";
import type { Lookups } from "../../extract/plan/lookups.js";
import { textOfNode } from "../../extract/plan/snapshot.js";
import { storageId } from "../../extract/plan/writability.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { NodeAuthors, type ViewState } from "./authors.js";

type Place = Omit<LabelPlace, "blanks"> & Pick<ViewProperty, "defaultValue">;

/** The stored properties of a pipeline's view and its target view. */
export class ViewColumns implements Columns {
  readonly isRemote = true;
  readonly datasetName: string;

  private constructor(
    private readonly call: Call,
    private readonly pipeline: Pipeline,
    private readonly store: ViewState,
    private readonly views: [source: View, ...target: View[]],
    readonly properties: NamedProperty[],
  ) {
    this.datasetName = viewName(pipeline.plan.view);
  }

  static async open(call: Call, pipeline: Pipeline, store: ViewState, lookups: Lookups): Promise<ViewColumns> {
    const { view, targetView, rules } = pipeline.plan;
    const known = await readViews(call.cdf(), [view, targetView]);
    const views = [...new Set([view, targetView].map(viewName))].flatMap((name) => known.get(name) ?? []);
    const properties = rules.map(async (rule) => {
      const { name, target, learning } = rule;
      return { name, target, learnFrom: learning?.from.name, rule, ...(await lookups.of(rule)) };
    });
    return new ViewColumns(call, pipeline, store, views as [View], await Promise.all(properties));
  }

  has(name: string): boolean {
    return this.placesOf([name]).length > 0;
  }

  require(name: string, remedy: string): void {
    if (this.has(name)) return;
    const known = this.views.flatMap(({ properties }) => Object.keys(properties));
    const views = this.views.map(viewName).join(" or ");
    throw new ExtractorError(`There is no stored property "${name}" in ${views}.${didYouMean(name, known)} ${remedy}`);
  }

  isInput(name: string): boolean {
    const inputs = this.placesOf(this.pipeline.plan.inputs);
    return this.placesOf([name]).some(({ id }) => inputs.some((input) => input.id === id));
  }

  /** CDF cannot sample, and its own order is far from random, so every id is listed. */
  async list({ labels, withBlanks, ignoredFilters }: ColumnQuery): Promise<RecordKey[]> {
    const { config, plan } = this.pipeline;
    const [cdf, [source], places] = [this.call.cdf(), this.views, this.placesOf(labels)];
    const { filters } = config.processing;
    const kept = filtersBesides(filters, [...ignoredFilters, config.extraction.aiTimestampProperty]);
    if (kept.length < filters.length) this.call.log.warn(IGNORED_FILTERS);
    const hasLabel = { or: places.map(({ view, name }) => ({ exists: { property: propertyPath(view, name) } })) };
    const hasText = [hasDataIn(source, config.processing.spaces), hasAnyInput(source, plan.inputs)];
    const and = [
      ...hasText,
      ...userFilters(kept, source, new Findings(new Map(), [])),
      ...(withBlanks ? [] : [hasLabel]),
    ];
    const ids = new Set<string>();
    for await (const { nodes } of new NodeReader(cdf).pages({ filter: { and }, sources: [] })) {
      for (const node of nodes) ids.add(nodeName(node));
    }
    // No filter finds the nodes on which a person has decided that there is no value.
    for (const review of await this.store.reviews.all(cdf)) {
      if (review.verdict === "no_value" && places.some(({ id }) => id === review.target_id))
        ids.add(nodeName(idOf(review)));
    }
    return [...ids].map((id) => ({ id, key: id }));
  }

  reader(names: string[]): (ids: string[]) => Promise<Map<string, ColumnRecord>> {
    const { config, plan } = this.pipeline;
    const places = this.placesOf(names);
    const leavesTrace = config.stateStore.enabled || plan.provenanceProperty || plan.timestampProperty;
    for (const { name } of places.filter(({ id }) => !leavesTrace && plan.rules.some((rule) => rule.targetId === id))) {
      const cause = "without the state store, values that the extractor wrote cannot be told from labels";
      this.call.log.warn(`${name}: ${cause}, and are scored too.`);
    }
    const authors = new NodeAuthors(this.pipeline, this.store, places);
    return (ids) => this.read(ids, places, authors);
  }

  private async read(names: string[], places: Place[], authors: NodeAuthors): Promise<Map<string, ColumnRecord>> {
    const { plan } = this.pipeline;
    const [cdf, ids] = [this.call.cdf(), names.flatMap((name) => parseNodeName(name) ?? [])];
    const [sources, targets = sources] = await Promise.all(this.views.map((view) => readNodes(cdf, view, ids)));
    const nodes = [...(sources?.values() ?? [])];
    await authors.load(cdf, nodes);
    const records = (await plan.related.withTexts(cdf, nodes)).map((node): [string, ColumnRecord] => {
      const text = textOfNode(plan, node);
      const inTarget = valuesIn(targets?.get(nodeName(node)), plan.targetView);
      const get = (name: string): StoredValue | undefined => {
        const place = places.find((one) => one.name === name);
        if (!place) return undefined;
        const stored = lookUp(place.view === this.views[0] ? valuesIn(node, place.view) : inTarget, name) ?? null;
        const value = stored === "" || stored === place.type.unknownValue ? null : stored;
        const about = { value, isDefault: value === place.defaultValue, read: () => ({ value, type: place.type }) };
        const author = authors.of(node, place, value, inTarget);
        return { ...about, ...(author === "decision" ? this.decisionOn(node, place, text) : { author }) };
      };
      return [nodeName(node), { inputs: text.inputs, get }];
    });
    return new Map(records);
  }

  /** A decision about another text has left a value that is no more than an earlier answer. */
  private decisionOn(node: Node, { id }: Place, text: { textHash: string }): Pick<StoredValue, "author" | "isAudit"> {
    const review = standing(this.store.reviews.get(rowKey(node), id), text);
    return review?.is_written ? { author: "decision", isAudit: review.audit !== undefined } : { author: "machine" };
  }

  private placesOf(names: string[]): Place[] {
    return names.flatMap((name) => {
      const view = this.views.find(({ properties }) => lookUp(properties, name)?.container);
      const property = lookUp(view?.properties, name);
      return view && property
        ? { view, name, id: storageId(property), type: property.type, defaultValue: property.defaultValue }
        : [];
    });
  }
}
