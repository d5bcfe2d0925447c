import { chunks, chunksBySize } from "../../base/data.js";
import { nodeName } from "../../cdf/ids.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { RECORDS_AT_ONCE } from "../../extract/related/related.js";
import { type Feed, type Position, readAhead } from "../changes/feed.js";
import { openFeed } from "../changes/open.js";
import type { Watch } from "../changes/relations.js";
import { Links } from "../state/links.js";
import { positionIn } from "../state/metadata.js";
import { Waiting } from "../state/waiting.js";
import type { RunContext } from "./context.js";
import { matchingNodes } from "./retries.js";
import { Watching } from "./watching.js";

/** The records whose text may have changed since the cursor: by themselves, through a relation, or in a file. */
export class ChangedRecords {
  readonly waiting: Waiting;
  readonly watching: Watching;
  /** Gets the name of each record whose related texts may have changed, before a cursor can pass it. */
  onRelatedChange?: (names: string[]) => Promise<void>;
  private readonly links: Links;
  private readonly start: Position;

  constructor(private readonly context: RunContext) {
    const { tables, metadata } = context.store;
    this.waiting = new Waiting(tables);
    this.links = new Links(tables, metadata.row_estimate);
    this.start = positionIn(metadata);
    this.watching = new Watching(context, this.start, (...page) => this.recordsOf(...page));
  }

  /** Stores the links and waiting records that each later read of related texts finds. Only for the holder of the lease. */
  storeLinksAndWaiting(): void {
    this.context.plan.related.onRead = async (cdf, { links, waiting }) => {
      await Promise.all([this.links.note(cdf, links, this.watching.settledMs), this.waiting.add(cdf, waiting)]);
    };
  }

  feed(): Feed {
    const isPlain = this.context.plan.related.relations.length === 0;
    return isPlain ? this.own(this.start) : readAhead(this.withRelatedTexts(this.all()));
  }

  private own(start: Position): Feed {
    const { cdf, plan, config, log } = this.context;
    return openFeed(cdf(), plan.selection, start, config.processing, log);
  }

  /** The relations come first: their cursors must be older than any read of a record. */
  private async *all(): Feed {
    const { cdf, plan } = this.context;
    for (const ids of chunks(plan.related.hasFiles ? await this.waiting.list(cdf()) : [], RECORDS_AT_ONCE)) {
      const nodes = await this.broughtBack(ids);
      yield [
        { nodes, position: this.start, oldestMs: cdf().serverNow(), onSettled: () => this.waiting.markProcessed(ids) },
      ];
    }
    const position = yield* this.watching.changes();
    yield [{ nodes: [], position }];
    for await (const batches of this.own(position)) {
      yield batches.map((batch) => ({ ...batch, position: { ...batch.position, related: position.related } }));
    }
  }

  private async *recordsOf({ movesIn }: Watch, changed: Node[], each: NodeId[][], position: Position): Feed {
    const former = movesIn ? await this.links.recordsOf(this.context.cdf(), movesIn, changed, each) : [];
    const ids = new Map<string, NodeId>([...each.flat(), ...former].map((id) => [nodeName(id), id]));
    const oldestMs = Math.min(...changed.map(({ lastUpdatedTime }) => lastUpdatedTime));
    for (const part of chunks([...ids.values()], RECORDS_AT_ONCE)) {
      yield [{ nodes: await this.broughtBack(part), position, oldestMs }];
    }
  }

  private async broughtBack(ids: NodeId[]): Promise<Node[]> {
    await this.onRelatedChange?.(ids.map(nodeName));
    return matchingNodes(this.context.cdf(), this.context.plan.selection, ids);
  }

  /** A few batches at a time, since a record's related texts can far outweigh its own. */
  private async *withRelatedTexts(feed: Feed): Feed {
    const { cdf, plan } = this.context;
    for await (const run of feed) {
      for (const batches of chunksBySize(run, run.length, RECORDS_AT_ONCE, ({ nodes }) => nodes.length)) {
        const records = await plan.related.withFileVersions(
          cdf(),
          batches.flatMap(({ nodes }) => nodes),
        );
        yield batches.map((batch) => ({ ...batch, nodes: records.splice(0, batch.nodes.length) }));
      }
    }
  }
}
