import { lookUp } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Cdf } from "../../cdf/client.js";
import { valuesIn } from "../../cdf/ids.js";
import type { Node } from "../../cdf/types.js";
import { type Author, authorOf, nodeFacts, type Trace } from "../../extract/merge/authorship.js";
import { isSame } from "../../extract/merge/compare.js";
import type { LabelPlace } from "../../extract/merge/types.js";
import type { Pipeline } from "../../run/pipeline.js";
import { untracedBefore } from "../state/metadata.js";
import type { Store } from "../state/store.js";
import { rowKey } from "../state/tables.js";
import { WrittenValues } from "../state/written-values.js";

export type ViewState = Pick<Store, "tables" | "metadata" | "reviews">;
type Place = Pick<LabelPlace, "id" | "name" | "type">;

/** Gathers what the nodes, the rows and the decisions say about the values in some properties, for `authorOf`. */
export class NodeAuthors {
  readonly written: WrittenValues;

  constructor(
    private readonly pipeline: Pick<Pipeline, "config" | "plan">,
    private readonly store: ViewState,
    places: Place[],
  ) {
    this.written = new WrittenValues(store.tables, places, store.metadata.row_estimate);
  }

  /** Call it after reading the nodes, as a row or a decision is always stored before its value is written. */
  async load(cdf: Cdf, nodes: Node[]): Promise<void> {
    if (nodes.length === 0) return;
    const newestMs = nodes.reduce((newest, node) => Math.max(newest, node.lastUpdatedTime), 0);
    await this.store.reviews.refresh(cdf, newestMs);
    await this.store.reviews.loadAll(cdf);
    await this.written.load(cdf, nodes);
  }

  /** `targets` are the node's values in the target view. */
  of(node: Node, place: Place, value: Json, targets = valuesIn(node, this.pipeline.plan.targetView)): Author {
    const key = rowKey(node);
    const row = { history: this.written.historyOf(key, place, value), hasRow: this.written.hasRow(key) };
    return authorAtNode(this.pipeline, this.store, { node, targets, place, value, ...row });
  }
}

interface NodeValue {
  node: Node;
  targets: Record<string, Json>;
  place: Place;
  value: Json;
  /** What the node's row says about the value. */
  history: Trace | undefined;
  hasRow: boolean;
  isRowLost?: boolean;
}

export function authorAtNode(
  { config, plan }: Pick<Pipeline, "config" | "plan">,
  { metadata, reviews }: ViewState,
  { node, targets, place, value, history, hasRow, isRowLost }: NodeValue,
): Author {
  const rule = plan.rules.find(({ targetId }) => targetId === place.id);
  const review = reviews.get(rowKey(node), place.id);
  const decided = review?.taken_back ? undefined : review;
  const lostBefore = untracedBefore(metadata, plan.provenanceProperty !== undefined);
  const facts = nodeFacts({ ...place, name: rule?.target ?? place.name }, value, {
    isDecided:
      reviews.faultOf(rowKey(node), place.id) !== undefined || (decided && isSame(decided.after, value, place.type)),
    // A value that follows a decision was given by someone who had seen our answer.
    history: decided?.is_written && history !== "written" ? "replaced" : history,
    isHistoryLost: isRowLost || (rule && node.createdTime < Date.parse(lostBefore ?? "")),
    provenance: lookUp(targets, config.extraction.provenanceProperty ?? "") ?? null,
    isStamped: Boolean(rule && lookUp(targets, config.extraction.aiTimestampProperty ?? "")),
    hasRow,
    followsPythonModule: Boolean(metadata.epoch_start),
  });
  return authorOf(facts);
}
