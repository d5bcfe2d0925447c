import { chunks } from "../../base/data.js";
import type { SyncMode } from "../../cdf/queries.js";
import type { Node } from "../../cdf/types.js";

/** How far the feed has been settled. */
export interface Position {
  /** Everything older than this is settled. */
  timeMs?: number;
  /** A cursor without a mode is from `twoPhase`. */
  sync?: { cursor: string; isBackfilled: boolean; mode?: SyncMode };
  /** The sync cursor of each relation, and a time before which their changes are settled. */
  related?: { cursors: Record<string, string>; timeMs: number };
}

export interface Batch {
  /** Oldest first. May be empty, when only the position moves. */
  nodes: Node[];
  /** The position once this batch and all before it are settled. */
  position: Position;
  /** When the oldest change was made, where the nodes' own times do not tell. */
  oldestMs?: number;
  onSettled?(): void;
}

/** Yields the changed nodes in runs of batches, and ends when it has caught up. */
export type Feed = AsyncGenerator<Batch[]>;

export interface FeedOptions {
  start: Position;
  batchSize: number;
  lagMs: number;
  /** CDF's time when the scan began. */
  scanStartMs: number;
  /** Left out, the sync feed chooses. */
  syncMode?: SyncMode;
}

/** Sorts the nodes, which CDF will not do, and cuts them into batches. `next` is the first node of the batch after. */
export function inBatches(
  nodes: Node[],
  batchSize: number,
  positionBefore: (next: Node | undefined) => Position,
): Batch[] {
  const sorted = nodes.toSorted((a, b) => a.lastUpdatedTime - b.lastUpdatedTime);
  const parts = sorted.length > 0 ? chunks(sorted, batchSize) : [[]];
  return parts.map((part, index) => ({ nodes: part, position: positionBefore(parts[index + 1]?.[0]) }));
}

/** Reads one step ahead, so that the model does not wait for CDF. */
export async function* readAhead(feed: Feed): Feed {
  for (let next = feed.next(); ; ) {
    const { done, value } = await next;
    if (done) return;
    next = feed.next();
    // The consumer may stop here and never look at it.
    next.catch(() => {});
    yield value;
  }
}
