import { isoTime } from "../../base/clock.js";
import { lookUp, stableJson } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { NodeId } from "../../cdf/types.js";
import { type CandidateReview, decidedBy, type Refusal } from "../../dataset/review.js";
import { targetValue } from "../../extract/merge/compare.js";
import { type NodeReview, type Signature, standing } from "../../extract/merge/review.js";
import { recogniseWrite } from "../../extract/merge/transitions.js";
import type { Rule, Snapshot } from "../../extract/merge/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import type { Learnable } from "../../learn/labels/read.js";
import { readSnapshots } from "../commit/fresh.js";
import { patchUntilDone } from "../commit/patch-loop.js";
import { nodeOf, type Reviews } from "../state/reviews.js";
import { type InstanceRows, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { candidateOf, changeIn, type NodeCandidate, nodeReview } from "./candidates.js";
import { ReviewEdit, TARGET_CHANGED } from "./edit.js";

/** A decision that is stored and not written by then belongs to a reviewer who was cut off. */
const ABANDONED_MS = 60_000;

export const nodeNamed = (record: string): NodeId => parseNodeName(record) as NodeId;

/** Stores and writes the decisions about one property. */
export class ReviewWriter {
  private readonly rule: Rule;

  constructor(
    private readonly cdf: Cdf,
    private readonly plan: Plan,
    private readonly reviewed: Learnable,
    private readonly store: { reviews: Reviews; rows: InstanceRows },
  ) {
    this.rule = reviewed.rule;
  }

  /** A target that changed under the write gets a second look, as a call may have released the value just then. */
  async apply(decisions: CandidateReview<NodeCandidate>[]): Promise<(Refusal | undefined)[]> {
    const first = await this.attempt(decisions);
    const again = decisions.filter((_, index) => first[index] === TARGET_CHANGED);
    const second = (again.length > 0 ? await this.attempt(again) : []).values();
    return first.map((refusal) => (refusal === TARGET_CHANGED ? second.next().value : refusal));
  }

  /** Store, write, confirm. RAW has no conditional write, so the rows are read back to see whose decision won. */
  private async attempt(decisions: CandidateReview<NodeCandidate>[]): Promise<(Refusal | undefined)[]> {
    const { cdf, plan, rule } = this;
    const { reviews } = this.store;
    const ids = decisions.map(({ candidate }) => nodeNamed(candidate.record));
    const [snapshots] = await Promise.all([readSnapshots(cdf, plan, ids, "outline"), reviews.refresh(cdf)]);
    const drafts = await Promise.all(
      decisions.map((decision) => this.draft(decision, snapshots.get(decision.candidate.record))),
    );
    const claims = drafts.filter((draft) => "verdict" in draft);
    const replaced = new Map(claims.map((claim) => [claim, this.stored(nodeOf(claim))]));
    await reviews.put(cdf, claims);
    await reviews.refresh(cdf);
    const won = claims.filter((claim) => this.stored(nodeOf(claim))?.id === claim.id);
    const edits = new Map(won.map((claim) => [claim, new ReviewEdit(claim, rule, plan)]));
    await patchUntilDone(cdf, plan, [...edits.values()]);

    const [written, refused] = [false, true].map((isRefused) =>
      won.filter((claim) => Boolean(edits.get(claim)?.refusal) === isRefused),
    ) as [NodeReview[], NodeReview[]];
    const restored = refused.flatMap((claim) => replaced.get(claim) ?? []).filter(({ is_written }) => is_written);
    await reviews.put(cdf, [...written.map((claim) => ({ ...claim, is_written: true })), ...restored]);
    await reviews.remove(
      cdf,
      refused.filter((claim) => !replaced.get(claim)?.is_written),
    );
    return drafts.map((draft) => {
      if (!("verdict" in draft)) return draft;
      return edits.has(draft) ? edits.get(draft)?.refusal : decidedBy(this.stored(nodeOf(draft)) ?? draft);
    });
  }

  /** The node first, so that no call sees a person's value without the decision. */
  async takeBack(nodes: NodeId[], decision: string, by: Signature): Promise<(Refusal | undefined)[]> {
    const { cdf, plan, rule } = this;
    await this.store.reviews.refresh(cdf);
    const edits = nodes.map((node) => {
      const review = this.stored(node);
      return review?.id === decision ? new ReviewEdit({ ...review, taken_back: by }, rule, plan) : undefined;
    });
    const own = edits.filter((edit) => edit !== undefined);
    await patchUntilDone(cdf, plan, own);
    await this.store.reviews.put(
      cdf,
      own.flatMap(({ review, refusal }) => (refusal ? [] : [review])),
    );
    return edits.map((edit) => (edit ? edit.refusal : TARGET_CHANGED));
  }

  /** Finishes what a reviewer who was cut off had stored. */
  async finish(abandoned: NodeReview[]): Promise<void> {
    const edits = abandoned.map((review) => new ReviewEdit(review, this.rule, this.plan));
    await patchUntilDone(this.cdf, this.plan, edits);
    // One that landed before its text changed is kept, or its value would pass for a coded record.
    const withStatus = (status?: Refusal["status"]): NodeReview[] =>
      edits.flatMap(({ review, refusal, wasWritten }) =>
        (wasWritten && refusal?.status === "stale" ? undefined : refusal?.status) === status ? [review] : [],
      );
    await this.store.reviews.put(
      this.cdf,
      withStatus(undefined).map((review) => ({ ...review, is_written: true })),
    );
    await this.store.reviews.remove(this.cdf, withStatus("stale"));
  }

  private stored(node: NodeId): NodeReview | undefined {
    return this.store.reviews.get(rowKey(node), this.rule.targetId);
  }

  private async draft(
    { candidate, review }: CandidateReview<NodeCandidate>,
    snapshot: Snapshot | undefined,
  ): Promise<NodeReview | Refusal> {
    const earlier = this.stored(nodeNamed(candidate.record));
    const rival = snapshot && standing(earlier, snapshot);
    if (rival?.id === review.id) return rival;
    if (rival && (rival.is_written || Date.parse(rival.time) > this.cdf.serverNow() - ABANDONED_MS))
      return decidedBy(rival);
    const current =
      snapshot && changeIn(candidate, snapshot) === TARGET_CHANGED ? await this.reread(candidate, snapshot) : candidate;
    const change = changeIn(current, snapshot);
    return (
      change ?? nodeReview(review, current, this.reviewed, { snapshot: snapshot as Snapshot, plan: this.plan, earlier })
    );
  }

  /** A call may have released the very value that the person was shown. Their word on it holds. */
  private async reread(shown: NodeCandidate, snapshot: Snapshot): Promise<NodeCandidate> {
    const row = await this.store.rows.read(this.cdf, rowKey(nodeNamed(shown.record)));
    const stored = isSound(row) ? lookUp(row.properties, this.rule.name) : undefined;
    const author = { runId: "", time: isoTime(this.cdf.serverNow()) };
    const current = targetValue(snapshot, this.rule.target);
    const state = stored?.status === "pending" ? recogniseWrite(this.rule, stored, current, author) : stored;
    const now = candidateOf(shown.record, this.rule, state);
    const isSame = now?.textHash === shown.textHash && stableJson(now.answer.value) === stableJson(shown.answer.value);
    return isSame ? now : shown;
  }
}

export const recordOf = (review: NodeReview): string => nodeName(nodeOf(review));
