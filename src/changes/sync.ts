import { hasStatus } from "../cdf/errors.js";
import type { NodeReader, Page, Selection } from "../cdf/queries.js";
import type { Log } from "../runtime/log.js";
import { type Feed, type FeedOptions, inBatches, type Position } from "./feed.js";

/** Follows CDF's sync endpoint. A cursor covers a whole page, so the position moves with a page's last batch. */
export async function* syncFeed(reader: NodeReader, selection: Selection, options: FeedOptions, log: Log): Feed {
  let position = options.start;
  let mayRestart = position.sync !== undefined;
  for (let isCaughtUp = false; !isCaughtUp; ) {
    let page: Page;
    try {
      page = await reader.page("sync", selection, position.sync?.cursor);
    } catch (error) {
      if (!mayRestart || !hasStatus(error, 400) || !/cursor/i.test(error.detail)) throw error;
      log.warn(
        "The sync cursor has expired, so the view is read again. Texts that have an answer are not asked about.",
      );
      position = { timeMs: position.timeMs };
      mayRestart = false;
      continue;
    }
    // The first short page only ends the backfill; the changes made meanwhile follow it.
    const wasBackfilled = position.sync?.isBackfilled === true;
    isCaughtUp = page.isShort && wasBackfilled;
    const before = position;
    const after: Position = {
      timeMs: isCaughtUp ? Math.max(before.timeMs ?? 0, options.scanStartMs - options.lagMs) : before.timeMs,
      sync: page.cursor ? { cursor: page.cursor, isBackfilled: wasBackfilled || page.isShort } : before.sync,
    };
    // A tombstone keeps its properties and still matches the filter.
    const living = page.nodes.filter((node) => !node.deletedTime);
    yield inBatches(living, options.batchSize, (next) => (next ? before : after));
    position = after;
  }
}
