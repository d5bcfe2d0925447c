import { chunks } from "../../base/data.js";
import { listNames } from "../../base/suggest.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import type { Node } from "../../cdf/types.js";
import type { LastWrite } from "../../extract/merge/property-state.js";
import type { NodeReview } from "../../extract/merge/review.js";
import { FeedCursor } from "../changes/cursor.js";
import { positionIn } from "../state/metadata.js";
import type { InstanceRow } from "../state/row-codec.js";
import { idOf, isSound } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import { ChangedRecords } from "./changed.js";
import type { RunContext } from "./context.js";
import { type HeldJudgement, heldRecords } from "./held.js";
import { dueFailures, selectedNodes } from "./retries.js";

export interface NodeBatch {
  nodes: Node[];
  isRetry: boolean;
  /** By key, where the nodes were found by their rows. */
  rows?: Map<string, InstanceRow>;
  /** Lets the cursor pass the batch. */
  finish(): void;
}

/** The nodes that a run looks at, and how far it has come with them. */
export class Scan {
  readonly cursor: FeedCursor;
  /** Nodes read so far. */
  found = 0;
  /** CDF has answered at least once. */
  hasReadAny = false;
  judgement: HeldJudgement;
  /** As in the metadata, until `decidedEarlier` is finished. */
  uncheckedSince?: string | null;
  hasCheckedDecisions = false;
  readonly changed: ChangedRecords;
  private isFeedRead = false;

  constructor(
    private readonly context: RunContext,
    private readonly revivesFailures: boolean,
  ) {
    this.cursor = new FeedCursor(positionIn(context.store.metadata));
    this.changed = new ChangedRecords(context);
    this.changed.storeLinksAndWaiting();
    this.judgement = context.store.metadata.held_judgement;
    this.uncheckedSince = context.store.metadata.unchecked_since;
  }

  /** Every change up to the start of the run is finished. */
  get hasCaughtUp(): boolean {
    return this.isFeedRead && this.cursor.oldestUnsettledMs === undefined;
  }

  async *changes(): AsyncGenerator<NodeBatch> {
    const { store } = this.context;
    const cdf = this.context.cdf();
    const { failures } = store;
    if (this.revivesFailures) await failures.revive(cdf, (await failures.loadAll(cdf)).list(), cdf.serverNow());
    else await failures.loadDue(cdf, this.context.attempt());

    for await (const batches of this.changed.feed()) {
      const count = batches.reduce((sum, { nodes }) => sum + nodes.length, 0);
      this.hasReadAny = true;
      this.found += count;
      await store.rows.expect(cdf, count);
      for (const batch of batches) yield { nodes: batch.nodes, isRetry: false, finish: this.cursor.open(batch) };
    }
    this.isFeedRead = true;
  }

  /** Once no record is under way. Only now does a watch that timed out fail the run. */
  async finish(): Promise<void> {
    const { waiting, watching } = this.changed;
    const { cdf, log, plan } = this.context;
    await waiting.finish(cdf("committing"));
    if (waiting.files.size > 0) {
      const files = listNames([...new Set(waiting.files.values())]);
      log.warn(`Records that wait for CDF to index a file: ${waiting.files.size}. Each run looks again at ${files}.`);
    }
    const { withoutText } = plan.related.files;
    if (withoutText.size > 0)
      log.warn(`Files for which CDF gave no text: ${withoutText.size} (${listNames([...withoutText])}).`);
    if (watching.timeout) throw watching.timeout;
  }

  async *held(): AsyncGenerator<NodeBatch> {
    const { judgement } = this;
    if (judgement?.is_done !== false) return;
    const open: { cursor?: string; isFinished?: boolean }[] = [];
    for await (const { nodes, rows, cursor } of heldRecords(this.context, judgement.cursor)) {
      const page: (typeof open)[number] = { cursor };
      const finish = (): void => {
        page.isFinished = true;
        for (; open[0]?.isFinished; open.shift()) {
          this.judgement = { signature: judgement.signature, is_done: !open[0].cursor, cursor: open[0].cursor };
        }
      };
      open.push(page);
      this.found += nodes.length;
      yield { nodes, rows, isRetry: false, finish };
    }
  }

  /** The nodes that people decided on during this run, as it may have written to one in the same instant. */
  async *decided(hasWritten: () => boolean): AsyncGenerator<NodeBatch> {
    if (!hasWritten()) return;
    const { store, cdf } = this.context;
    await store.reviews.refresh(cdf());
    const { runId } = this.context.stamp();
    yield* this.writtenOver(
      [...store.reviews.arrivals.values()],
      ({ run_id }) => run_id === runId,
      () => {
        this.hasCheckedDecisions = true;
      },
    );
  }

  /** The same for earlier runs that were cut short before they got there. */
  async *decidedEarlier(): AsyncGenerator<NodeBatch> {
    const { store, cdf } = this.context;
    const since = this.uncheckedSince;
    if (!since) return;
    yield* this.writtenOver(
      await store.reviews.since(cdf(), Date.parse(since)),
      ({ time }) => time >= since,
      () => {
        this.uncheckedSince = undefined;
      },
    );
  }

  /** Those of the decided nodes that have such a write. */
  private async *writtenOver(
    reviews: NodeReview[],
    isMeant: (write: LastWrite) => boolean,
    onFinished: () => void,
  ): AsyncGenerator<NodeBatch> {
    const { store, cdf } = this.context;
    const parts = chunks([...new Set(reviews.map((review) => rowKey(idOf(review))))], MAX_NODES_A_REQUEST);
    const isWritten = ({ properties }: InstanceRow): boolean =>
      Object.values(properties).some(({ target }) => target.last_write && isMeant(target.last_write));
    let open = parts.length;
    if (open === 0) onFinished();
    for (const keys of parts) {
      const written = (await Promise.all(keys.map((key) => store.rows.read(cdf(), key))))
        .filter(isSound)
        .filter(isWritten);
      const rows = new Map(written.map((row) => [rowKey(idOf(row)), row]));
      const nodes = await selectedNodes(this.context, written.map(idOf));
      yield { nodes, rows, isRetry: false, finish: () => --open === 0 && onFinished() };
    }
  }

  async *retries(): AsyncGenerator<NodeBatch> {
    for await (const { nodes, goneKeys } of dueFailures(this.context)) {
      await this.context.store.failures.remove(this.context.cdf(), goneKeys);
      this.found += nodes.length;
      yield { nodes, isRetry: true, finish: () => {} };
    }
  }
}
