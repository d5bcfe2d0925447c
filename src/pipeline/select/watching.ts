import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { Timeout, withTimeout } from "../../base/waiting.js";
import { type Cdf, SPACES_REMEDY } from "../../cdf/client.js";
import { hasStatus } from "../../cdf/errors.js";
import { NodeReader, type Page } from "../../cdf/queries.js";
import type { Node, NodeId } from "../../cdf/types.js";
import type { Batch, Feed, Position } from "../changes/feed.js";
import { type Watch, watchesOf } from "../changes/relations.js";
import type { RunContext } from "./context.js";

const EXPIRED =
  "The cursor of a relation has expired, so the view is read again. Texts that have an answer are not asked about.";
/** Of the time that is left, what the watches may spend on reads that never succeed. */
const WAITING_SHARE = 1 / 3;
/** Near the end of a run, a read that is cut short says nothing about the watch. */
const SHORTEST_WAIT_MS = 5000;
const LONGEST_WAIT_MS = 180_000;

/** Gives the batches for a page of changes. `current` has the records that each change, or the whole page, belongs to now. */
type RecordsOf = (watch: Watch, changed: Node[], current: NodeId[][], position: Position) => Feed;

/** Follows the changes of related nodes and edges. A watch that times out keeps its cursor, and the run goes on without it. */
export class Watching {
  /** Why a watch was left for the next run. */
  timeout?: ExtractorError;
  /** The related nodes' changes before this have been processed. */
  settledMs: number;
  private readonly watches: Watch[];
  private pageSize?: number;

  constructor(
    private readonly context: RunContext,
    private position: Position,
    private readonly recordsOf: RecordsOf,
  ) {
    this.watches = context.store.tables.isOn ? context.plan.related.relations.flatMap(watchesOf) : [];
    this.settledMs = position.related?.timeMs ?? 0;
  }

  /** Returns the position from which the records' own changes are read. */
  async *changes(): AsyncGenerator<Batch[], Position> {
    if (this.watches.length === 0) return this.position;
    const { cdf, config } = this.context;
    const timeMs = cdf().serverNow() - config.processing.lagSeconds * 1000;
    let started = 0;
    for (const watch of this.watches) {
      try {
        if (yield* this.follow(watch)) continue;
        await this.start(watch);
        started++;
      } catch (error) {
        if (!(error instanceof Timeout || hasStatus(error, 0, 408))) throw error;
        this.timeout ??= timeoutOf(watch, error);
      }
    }
    if (started === this.watches.length) this.settledMs = timeMs;
    const { related } = this.position;
    return this.timeout || !related ? this.position : { ...this.position, related: { ...related, timeMs } };
  }

  /** Returns false where the cursor is missing or has expired. */
  private async *follow(watch: Watch): AsyncGenerator<Batch[], boolean> {
    for (let cursor = lookUp(this.position.related?.cursors, watch.key); cursor; ) {
      const page: Page | undefined = await this.page(watch, cursor).catch((error) => {
        if (!hasStatus(error, 400) || !/cursor(?!able)/i.test(error.detail)) throw error;
        this.context.log.warn(EXPIRED);
        return undefined;
      });
      if (!page) return false;
      const { nodes } = page;
      if (nodes.length > 0) {
        const parts = watch.movesIn ? nodes.map((node) => [node]) : [nodes];
        const current = await this.inTime((cdf) => Promise.all(parts.map((part) => watch.recordsOf(cdf, part))));
        yield* this.recordsOf(watch, nodes, current, this.position);
      }
      cursor = page.cursor ?? cursor;
      this.position = { ...this.position, related: this.relatedWith(watch, cursor) };
      yield [{ nodes: [], position: this.position }];
      if (page.isShort) return true;
    }
    return false;
  }

  /** Watches from now on. For what came before, the records' own position is dropped, so the whole view is read. */
  private async start(watch: Watch): Promise<void> {
    const { cursor } = await this.page(watch, undefined);
    this.position = { related: this.relatedWith(watch, cursor) };
  }

  private relatedWith({ key }: Watch, cursor: string | undefined): Position["related"] {
    const { cursors, timeMs = 0 } = this.position.related ?? {};
    return { timeMs, cursors: { ...cursors, ...(cursor && { [key]: cursor }) } };
  }

  private page({ selection }: Watch, cursor: string | undefined): Promise<Page> {
    return this.inTime(async (cdf) => {
      const reader = new NodeReader(cdf, this.pageSize);
      const page = await reader.page("noBackfill", selection, cursor);
      this.pageSize = reader.pageSize;
      return page;
    });
  }

  private inTime<T>(read: (cdf: Cdf) => Promise<T>): Promise<T> {
    const { cdf, clock, deadline } = this.context;
    const { atMs } = deadline;
    const limitMs = ((atMs - clock.now()) * WAITING_SHARE) / this.watches.length;
    const waitMs = Math.min(Math.max(limitMs, SHORTEST_WAIT_MS), LONGEST_WAIT_MS);
    return withTimeout(clock, waitMs, deadline.signal, (signal) => read(cdf().until({ atMs, signal })));
  }
}

function timeoutOf({ key }: Watch, error: Error): ExtractorError {
  const cause = hasStatus(error, 408) ? error.message : `CDF did not answer in time.${SPACES_REMEDY}`;
  return new ExtractorError(
    `The changes of the relation ${key} wait for the next run. ${cause} The records' own changes did not wait.`,
    { code: "cdf_error", cause: error, retryable: true },
  );
}
