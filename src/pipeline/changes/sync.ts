import { ExtractorError } from "../../base/errors.js";
import type { Log } from "../../base/log.js";
import { hasStatus } from "../../cdf/errors.js";
import type { NodeReader, Selection, SyncMode } from "../../cdf/queries.js";
import { type Feed, type FeedOptions, inBatches, type Position } from "./feed.js";

const REREAD = "so the view is read again. Texts that have an answer are not asked about.";

/** Follows CDF's sync endpoint from the stored cursor, or from the start where that cursor is of no use. */
export async function* syncFeed(reader: NodeReader, selection: Selection, options: FeedOptions, log: Log): Feed {
  const { sync, timeMs } = options.start;
  const storedMode = sync?.mode ?? "twoPhase";
  const follow = (mode: SyncMode, start: Position): Feed => syncPages(reader, selection, mode, { ...options, start });
  if (sync && storedMode !== (options.syncMode ?? storedMode)) log.info(`processing.syncMode has changed, ${REREAD}`);
  else if (sync) {
    try {
      return yield* follow(storedMode, options.start);
    } catch (error) {
      if (!hasStatus(error, 400) || !/cursor(?!able)/i.test(error.detail)) throw error;
      log.warn(`The sync cursor has expired, ${REREAD}`);
    }
  }
  try {
    yield* follow(options.syncMode ?? "twoPhase", { timeMs });
  } catch (error) {
    // CDF advises twoPhase for filters such as ours, but may want an index for them that the view lacks.
    if (options.syncMode || !hasStatus(error, 400)) throw error;
    log.info(`${error.message} Trying the sync mode onePhase.`);
    yield* follow("onePhase", { timeMs });
  }
}

/** A cursor covers a whole page, so the position moves with a page's last batch. */
async function* syncPages(reader: NodeReader, selection: Selection, mode: SyncMode, options: FeedOptions): Feed {
  let position = options.start;
  for (let isCaughtUp = false; !isCaughtUp; ) {
    const before = position;
    const page = await reader.page(mode, selection, before.sync?.cursor).catch((error) => explainTimeout(error, mode));
    // In twoPhase the first short page only ends the backfill; the changes made meanwhile follow it.
    const wasBackfilled = mode === "onePhase" || before.sync?.isBackfilled === true;
    isCaughtUp = page.isShort && wasBackfilled;
    const after: Position = {
      timeMs: isCaughtUp ? Math.max(before.timeMs ?? 0, options.scanStartMs - options.lagMs) : before.timeMs,
      sync: page.cursor ? { cursor: page.cursor, isBackfilled: wasBackfilled || page.isShort, mode } : before.sync,
    };
    // A tombstone keeps its properties and still matches the filter.
    const living = page.nodes.filter((node) => !node.deletedTime);
    yield inBatches(living, options.batchSize, (next) => (next ? before : after));
    position = after;
  }
}

function explainTimeout(error: unknown, mode: SyncMode): never {
  if (!hasStatus(error, 408)) throw error;
  const other = mode === "twoPhase" ? "onePhase" : "twoPhase";
  const advice = `If the sync still times out, set processing.syncMode to ${other}.`;
  throw new ExtractorError(`${error.message} ${advice}`, { code: "cdf_error", cause: error, retryable: true });
}
