import { ExtractorError } from "../../base/errors.js";
import { hasStatus } from "../../cdf/errors.js";
import { type NodeReader, narrowed, type Selection } from "../../cdf/queries.js";
import type { Node } from "../../cdf/types.js";
import { type Feed, type FeedOptions, inBatches, type Position } from "./feed.js";

const WINDOW_NODES = 4000;
const WINDOW_CHARACTERS = 16_000_000;
/** A window whose width was estimated may be this much too full. Narrowing it would read its nodes twice. */
const TOLERATED_FULLNESS = 2;
/** The model waits for the first window, so that one is smaller. */
const FIRST_FULLNESS = 1 / 4;
/** CDF's Date header drops milliseconds, so a change from just before the scan can seem up to this much later. */
const CLOCK_SLACK_MS = 1000;
/** CDF may keep times finer than it shows, so a node that is shown at the cursor can lie just before it. */
const ROUNDING_MS = 1;

/**
 * Walks `lastUpdatedTime` in windows small enough to sort in memory. The scan ends at the time it began, so that
 * it does not chase our own writes. A window is the milliseconds `from` to `to`, with all their fractions.
 */
export async function* watermarkFeed(reader: NodeReader, selection: Selection, options: FeedOptions): Feed {
  const startMs = options.start.timeMs ?? 0;
  const endMs = Math.max(startMs, options.scanStartMs + CLOCK_SLACK_MS);
  const boundMs = Math.max(startMs, options.scanStartMs - options.lagMs);
  const at = (timeMs: number): Position => ({ timeMs: Math.max(startMs, Math.min(timeMs, boundMs)) });

  let room = FIRST_FULLNESS;
  for (let from = Math.max(0, startMs - ROUNDING_MS), to = endMs, wasNarrowed = false; from <= endMs; ) {
    const range = { range: { property: ["node", "lastUpdatedTime"], gte: from, lt: to + 1 } };
    const mostFullness = room * (to === endMs || from === to ? 1 : TOLERATED_FULLNESS);
    let nodes: Node[] = [];
    let characters = 0;
    let fullness = 0;
    let isWhole = true;
    for await (const page of explainTimeouts(reader.pages(narrowed(selection, range)))) {
      nodes = nodes.concat(page.nodes);
      characters += sizeOf(page.nodes);
      fullness = Math.max(nodes.length / WINDOW_NODES, characters / WINDOW_CHARACTERS);
      if (fullness < mostFullness || !page.cursor) continue;
      isWhole = from === to;
      if (!isWhole) break;
      // One millisecond cannot be narrowed, and needs no sorting: it is passed on as it comes.
      yield inBatches(nodes, options.batchSize, () => at(from));
      nodes = [];
      characters = 0;
    }
    if (!isWhole) {
      to = narrowerEnd(nodes, from, to);
      wasNarrowed = true;
      continue;
    }
    yield inBatches(nodes, options.batchSize, (next) => at(next?.lastUpdatedTime ?? to + 1));
    // A narrowed window may begin with years of nothing, which say nothing of how dense the changes are.
    const widthMs = nextWidthMs(to + 1 - (wasNarrowed ? oldestOf(nodes, to) : from), nodes.length > 0 ? fullness : 0);
    wasNarrowed = false;
    if (nodes.length > 0) room = 1;
    from = to + 1;
    to = Math.min(endMs, from + widthMs - 1);
  }
}

/** The nodes seen are only some of those in the window, so the new end is well down among them. */
function narrowerEnd(seen: Node[], from: number, to: number): number {
  const times = seen.map((node) => node.lastUpdatedTime).sort((a, b) => a - b);
  const early = times[Math.floor(times.length / 4)] ?? from;
  return Math.max(from, Math.min(early, to - 1));
}

/** Aims at a window two thirds full, from how dense the last one was. After an empty one, tries all the rest. */
function nextWidthMs(lastWidthMs: number, fullness: number): number {
  return fullness === 0 ? Number.POSITIVE_INFINITY : Math.ceil(lastWidthMs * Math.min(16, 2 / 3 / fullness));
}

function oldestOf(nodes: Node[], latestMs: number): number {
  return nodes.reduce((time, node) => Math.min(time, node.lastUpdatedTime), latestMs);
}

/** Estimated from a sample, as measuring every node would cost as much as parsing it. */
function sizeOf(nodes: Node[]): number {
  return JSON.stringify(nodes.filter((_, index) => index % 20 === 0)).length * Math.min(20, nodes.length);
}

async function* explainTimeouts<T>(pages: AsyncGenerator<T>): AsyncGenerator<T> {
  try {
    yield* pages;
  } catch (error) {
    if (!hasStatus(error, 408)) throw error;
    const advice = "If the range scan still times out, set processing.changeFeed to sync.";
    throw new ExtractorError(`${error.message} ${advice}`, { code: "cdf_error", cause: error });
  }
}
