import type { Json } from "../base/json.js";
import { valuesIn } from "../cdf/ids.js";
import type { Node, NodeId, ViewProperty } from "../cdf/types.js";
import type { Author } from "../extract/merge/authorship.js";
import { isSame } from "../extract/merge/compare.js";
import { type NodeReview, standing } from "../extract/merge/review.js";
import type { LabelPlace } from "../extract/merge/types.js";
import { snapshotOf } from "../extract/plan/snapshot.js";
import { storageId } from "../extract/plan/writability.js";
import { NodeAuthors } from "../pipeline/learning/authors.js";
import { viewStore } from "../pipeline/run/store.js";
import { nodeOf } from "../pipeline/state/reviews.js";
import type { Store } from "../pipeline/state/store.js";
import { rowKey } from "../pipeline/state/tables.js";
import type { Candidate } from "./asking.js";

type Place = Pick<LabelPlace, "id" | "name" | "type">;

/** Whose a property's value on one node is, by what each config knows. */
export type AuthorTest = (name: string, property: ViewProperty, value: Json) => Author[];

/** Tells a config's own values from people's. */
export class Witness {
  private constructor(
    private readonly candidate: Candidate,
    readonly store: Store,
    private readonly authors: NodeAuthors,
    private readonly places: Place[],
  ) {}

  /** State that cannot be read is never taken for none. */
  static async open(candidate: Candidate, labels: [name: string, property: ViewProperty][]): Promise<Witness> {
    const { call, pipeline } = candidate;
    const stateStore = { ...pipeline.config.stateStore, onUnavailable: "fail" as const };
    const store = await viewStore(call, { ...pipeline, config: { ...pipeline.config, stateStore } });
    const places = labels.map(([name, property]) => placeOf(name, property));
    return new Witness(candidate, store, new NodeAuthors(pipeline, store, places), places);
  }

  /** Call it after reading the nodes, and before asking about them. */
  cover(nodes: Node[]): Promise<void> {
    return this.authors.load(this.candidate.call.cdf(), nodes);
  }

  /** The nodes on which a person has decided that there is no value. No filter finds those. */
  async emptiedNodes(): Promise<NodeId[]> {
    const reviews = await this.store.reviews.all(this.candidate.call.cdf());
    const isLabel = ({ target_id }: NodeReview): boolean => this.places.some(({ id }) => id === target_id);
    return reviews.filter((review) => review.verdict === "no_value" && isLabel(review)).map(nodeOf);
  }

  /** The decision that gave the property its value, if it still stands. */
  decisionOn(node: Node, property: ViewProperty, value: Json): NodeReview | undefined {
    const review = this.store.reviews.get(rowKey(node), storageId(property));
    const isAsDecided = review?.is_written && isSame(review.after, value, property.type);
    return isAsDecided ? standing(review, snapshotOf(this.candidate.pipeline.plan, node)) : undefined;
  }

  /** `inTarget` is the node as it was read through the target view. */
  authorOf(node: Node, inTarget: Node | undefined, ...[name, property, value]: Parameters<AuthorTest>): Author {
    const { pipeline } = this.candidate;
    return this.authors.of(node, placeOf(name, property), value, valuesIn(inTarget, pipeline.plan.targetView));
  }
}

function placeOf(name: string, property: ViewProperty): Place {
  return { name, id: storageId(property), type: property.type };
}

/** Whether a config writes to this property and leaves no trace of having done so. */
export function leavesNoTrace({ pipeline: { config, plan } }: Candidate, property: ViewProperty): boolean {
  const isTarget = plan.rules.some(({ targetId }) => targetId === storageId(property));
  return isTarget && !config.stateStore.enabled && !plan.provenanceProperty && !plan.timestampProperty;
}
