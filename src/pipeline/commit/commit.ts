import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Cdf } from "../../cdf/client.js";
import { LONG_RUN } from "../../extract/ask/outage.js";
import { holdsStaleValue } from "../../extract/merge/decide.js";
import { withReplacedMasked } from "../../extract/merge/free-text.js";
import type { PropertyStates } from "../../extract/merge/property-state.js";
import { standing } from "../../extract/merge/review.js";
import type { Snapshot } from "../../extract/merge/types.js";
import { hasFile } from "../../extract/related/relation.js";
import type { RunContext } from "../select/context.js";
import { Digests } from "../select/digest.js";
import type { AnsweredRecord } from "../select/record.js";
import { type FailureRow, failedAgain, isDue } from "../state/failures.js";
import { type InstanceRow, withoutRejections } from "../state/row-codec.js";
import { digestIn, UNSETTLED } from "../state/rows.js";
import type { Store } from "../state/store.js";
import { patchUntilDone } from "./patch-loop.js";
import { fittingInRow } from "./row-size.js";
import { NodeWrite } from "./write-values.js";

/** How often to look for the first decision of a pipeline that has none. */
const REVIEW_PAUSE_MS = 30_000;

const hasAnswersToStore = ({ pending, heldCount }: AnsweredRecord): boolean => pending.length + heldCount > 0;

/** The first three steps of a commit. A kill between any two of them loses nothing; the fourth is `Checkpoints`. */
export class Commit {
  private refusalsInARow = 0;
  /** The stored answers that wait for the write under way to end. */
  private next?: { writes: NodeWrite[]; done: Promise<void> };
  private lastWrite: Promise<unknown> = Promise.resolve();

  private readonly cdf: Cdf;
  private readonly store: Store;
  private readonly digests: Digests;

  constructor(private readonly context: RunContext) {
    this.cdf = context.cdf("committing");
    this.store = context.store;
    this.digests = new Digests(context);
  }

  /**
   * Resolves as soon as the answers are stored, to the rest of each one's commit: a write that hangs must not keep
   * later answers out of RAW.
   */
  async run(answered: AnsweredRecord[]): Promise<Promise<NodeWrite>[]> {
    const works = answered.map(fittingInRow);
    await this.storeAnswers(works.filter(hasAnswersToStore));
    return works.map((work) => this.writeInTurn(new NodeWrite(work, this.context)));
  }

  private async writeInTurn(write: NodeWrite): Promise<NodeWrite> {
    if (!this.next) {
      const writes: NodeWrite[] = [];
      const done = this.lastWrite.then(() => {
        this.next = undefined;
        return this.write(writes);
      });
      this.next = { writes, done };
      this.lastWrite = done.catch(() => {});
    }
    this.next.writes.push(write);
    await this.next.done;
    return write;
  }

  private async write(writes: NodeWrite[]): Promise<void> {
    const { reviews } = this.store;
    // Only a record that had an answer before can have been decided meanwhile.
    const mayBeDecided = writes.some(({ work }) => work.row && work.pending.length > 0);
    if (mayBeDecided) await reviews.refresh(this.cdf, this.cdf.serverNow() - (reviews.hasAny ? 0 : REVIEW_PAUSE_MS));
    await patchUntilDone(this.cdf, this.context.plan, writes);
    const outage = writes.find(({ denial }) => denial)?.denial ?? this.longRunOfRefusals(writes);
    const { failures } = this.store;
    const attempt = this.context.attempt();
    const { failed, resolved } = this.failuresOf(writes, outage !== undefined);
    // A failure that is not due is looked for only while its row is unsettled. One that is due is all that brings its node back.
    const dormant = resolved.filter((key) => {
      const failure = failures.get(key);
      return failure && !isDue(failure, attempt);
    });
    await failures.remove(this.cdf, dormant);
    await this.storeOutcomes(writes);
    await failures.save(this.cdf, failed);
    await failures.remove(this.cdf, resolved);
    if (outage) this.context.stop.request(outage);
  }

  private async storeAnswers(works: AnsweredRecord[]): Promise<void> {
    const rows = works.map((work) => ({ row: this.rowOf(work, work.states, work.snapshot), digest: UNSETTLED }));
    await this.store.rows.write(this.cdf, rows);
    this.store.rows.estimate += works.filter(({ row }) => !row).length;
  }

  private async storeOutcomes(writes: NodeWrite[]): Promise<void> {
    const rows = writes.flatMap(({ work, states, snapshot }) => {
      const digest = this.digests.toStore(work.key, snapshot, states);
      const row = this.rowOf(work, states, snapshot ?? work.snapshot);
      const isAsStored = work.row
        ? work.pending.length === 0 &&
          digestIn(work.row) === digest &&
          JSON.stringify([row.properties, row.stale]) === JSON.stringify([work.row.properties, work.row.stale])
        : Object.keys(states).length === 0;
      return isAsStored ? [] : [{ row, digest, isFirst: !work.row && !hasAnswersToStore(work) }];
    });
    await this.store.rows.write(this.cdf, rows);
    this.store.rows.estimate += rows.filter(({ isFirst }) => isFirst).length;
  }

  private failuresOf(writes: NodeWrite[], isOutage: boolean): { failed: FailureRow[]; resolved: string[] } {
    const failed: FailureRow[] = [];
    const resolved: string[] = [];
    for (const { work, faults: writeFaults, snapshot } of writes) {
      const faults = { ...work.faults, ...writeFaults };
      const waitingCount = Object.keys(work.waiting).length;
      const isObsolete = snapshot?.textHash !== work.snapshot.textHash;
      if (Object.keys(faults).length > 0 && !isObsolete) {
        const counts = !work.isExcused && !isOutage && waitingCount === 0;
        failed.push(
          failedAgain(work.failure, work.snapshot, { ...work.waiting, ...faults }, counts, this.context.attempt()),
        );
      } else if (isObsolete || (waitingCount === 0 && work.isComplete)) {
        resolved.push(work.key);
      } else if (work.failure && waitingCount > 0 && waitingCount < Object.keys(work.failure.properties).length) {
        failed.push({ ...work.failure, properties: work.waiting });
      }
    }
    return { failed, resolved };
  }

  private longRunOfRefusals(writes: NodeWrite[]): ExtractorError | undefined {
    for (const { work, changes, faults } of writes) {
      const isRefused = Object.values(faults).some(({ cause }) => cause === "write_refused");
      if (changes.length > 0) this.refusalsInARow = 0;
      else if (isRefused && !work.failure) this.refusalsInARow++;
    }
    if (this.refusalsInARow < LONG_RUN) return undefined;
    return new ExtractorError(
      `CDF refused the values of ${LONG_RUN} records in a row. The failures table has its reason (ai-extractor failures). ` +
        "The answers are stored, and the next run writes them.",
      { code: "cdf_error" },
    );
  }

  private rowOf(
    { key, row, hasNewAnswer, snapshot: asked }: AnsweredRecord,
    properties: PropertyStates,
    seen: Snapshot,
  ): InstanceRow {
    const stale = this.staleIn(key, properties, seen);
    const next = {
      ...row,
      instance_space: asked.id.space,
      instance_external_id: asked.id.externalId,
      source_text_hash: row && !hasNewAnswer ? row.source_text_hash : asked.textHash,
      last_extraction_time: row && !hasNewAnswer ? row.last_extraction_time : this.context.stamp().time,
      extraction_count: (row?.extraction_count ?? 0) + Number(hasNewAnswer),
      properties: withReplacedMasked(properties, this.context.plan),
      node_version: seen.version,
      node_created_time: seen.createdTime,
      stale: stale.length > 0 ? stale : undefined,
    };
    return hasFile(asked) ? withoutRejections(next) : next;
  }

  private staleIn(key: string, states: PropertyStates, snapshot: Snapshot): string[] {
    const stale = this.context.plan.rules.filter(
      (rule) =>
        holdsStaleValue(rule, snapshot, lookUp(states, rule.name)) &&
        !standing(this.store.reviews.get(key, rule.targetId), snapshot),
    );
    return stale.map(({ name }) => name);
  }
}
