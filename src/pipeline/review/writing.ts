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
import type { Reviews } from "../state/reviews.js";
import { type InstanceRows, idOf, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { candidateOf, changeIn, type NodeCandidate, nodeReview } from "./candidates.js";
import { ReviewEdit, TARGET_CHANGED } from "./edit.js";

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

  /** A target that changed under the write gets a second look, as a run may have released the value just then. */
  async apply(decisions: CandidateReview<NodeCandidate>[]): Promise<(Refusal | undefined)[]> {
    const first = await this.attempt(decisions);
    const again = decisions.filter((_, index) => first[index] === TARGET_CHANGED);
    const second = (again.length > 0 ? await this.attempt(again) : []).values();
    return first.map((refusal) => (refusal === TARGET_CHANGED ? second.next().value : refusal));
  }

  /** Stores the decisions, reads the table back to see which came before any rival, and writes those. */
  private async attempt(decisions: CandidateReview<NodeCandidate>[]): Promise<(Refusal | undefined)[]> {
    const { cdf, plan } = this;
    const { reviews } = this.store;
    const ids = decisions.map(({ candidate }) => nodeNamed(candidate.record));
    const snapshots = await readSnapshots(cdf, plan, ids, "withFileVersions");
    const drafts = await Promise.all(
      decisions.map((decision) => this.draft(decision, snapshots.get(decision.candidate.record))),
    );
    const claims = drafts.filter((draft) => "verdict" in draft);
    await reviews.put(
      cdf,
      claims.filter((claim) => this.stored(idOf(claim))?.id !== claim.id),
    );
    await reviews.refresh(cdf);
    const winners = new Map(claims.map((claim) => [claim, this.stored(idOf(claim)) ?? claim]));
    const hasWon = (claim: NodeReview): boolean => winners.get(claim)?.id === claim.id;
    await reviews.put(
      cdf,
      claims.filter((claim) => !hasWon(claim)).map((claim) => ({ ...claim, is_refused: true })),
    );
    const refusals = await this.write(claims.filter((claim) => hasWon(claim) && !claim.is_written));
    return drafts.map((draft) => {
      if (!("verdict" in draft)) return draft;
      return hasWon(draft) ? refusals.get(draft) : decidedBy(winners.get(draft) ?? draft);
    });
  }

  /** Writes stored decisions to their nodes, and marks each as written or refused. */
  async write(stored: NodeReview[]): Promise<Map<NodeReview, Refusal | undefined>> {
    const edits = stored.map((review) => new ReviewEdit(review, this.rule, this.plan));
    await patchUntilDone(this.cdf, this.plan, edits);
    // One that landed before its text changed is kept, or its value would pass for a coded record.
    const marked = edits.map(({ review, refusal, wasWritten }) =>
      refusal && !wasWritten ? { ...review, is_refused: true } : { ...review, is_written: true },
    );
    await this.store.reviews.put(this.cdf, marked);
    return new Map(edits.map(({ review, refusal }) => [review, refusal]));
  }

  /** The node first, so that no run sees a person's value without the decision. */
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
    if (rival && !this.store.reviews.isAbandoned(this.cdf, rival)) return decidedBy(rival);
    const current =
      snapshot && changeIn(candidate, snapshot) === TARGET_CHANGED ? await this.reread(candidate, snapshot) : candidate;
    const change = changeIn(current, snapshot);
    return (
      change ?? nodeReview(review, current, this.reviewed, { snapshot: snapshot as Snapshot, plan: this.plan, earlier })
    );
  }

  /** A run may have released the very value that the person was shown. Their decision holds. */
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

export const recordOf = (review: NodeReview): string => nodeName(idOf(review));
