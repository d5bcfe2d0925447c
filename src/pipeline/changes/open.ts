import type { Config } from "../../base/config/schema.js";
import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { NodeReader, type Selection } from "../../cdf/queries.js";
import { type Feed, type Position, readAhead } from "./feed.js";
import { syncFeed } from "./sync.js";
import { watermarkFeed } from "./watermark.js";

export function openFeed(
  cdf: Cdf,
  selection: Selection,
  start: Position,
  processing: Config["processing"],
  log: Log,
): Feed {
  const options = {
    start,
    batchSize: processing.batchSize,
    lagMs: processing.lagSeconds * 1000,
    scanStartMs: cdf.serverNow(),
    syncMode: processing.syncMode,
  };
  const reader = new NodeReader(cdf);
  return readAhead(
    processing.changeFeed === "sync"
      ? syncFeed(reader, selection, options, log)
      : watermarkFeed(reader, selection, options),
  );
}
