import type { Batch, Position } from "./feed.js";

interface Marker {
  position: Position;
  oldestMs?: number;
  isSettled: boolean;
  next?: Marker;
}

/** Batches finish in any order; the position moves only over an unbroken run of finished ones. */
export class FeedCursor {
  private passed: Marker;
  private last: Marker;

  constructor(start: Position) {
    this.passed = { position: start, isSettled: true };
    this.last = this.passed;
  }

  get position(): Position {
    return this.passed.position;
  }

  /** When the oldest node of the first unfinished batch was changed. */
  get oldestUnsettledMs(): number | undefined {
    return this.passed.next?.oldestMs;
  }

  /** Returns the function that marks the batch as finished. */
  open({ nodes, position, oldestMs = nodes[0]?.lastUpdatedTime, onSettled }: Batch): () => void {
    const marker: Marker = { position, oldestMs, isSettled: false };
    this.last.next = marker;
    this.last = marker;
    return () => {
      marker.isSettled = true;
      onSettled?.();
      while (this.passed.next?.isSettled) this.passed = this.passed.next;
    };
  }
}
