import { chunks, chunksBySize, lookUp } from "../../base/data.js";
import { hasStatus } from "../../cdf/errors.js";
import { nodeName } from "../../cdf/ids.js";
import { NodeReader, type Page } from "../../cdf/queries.js";
import type { Node, NodeId } from "../../cdf/types.js";
import { RECORDS_AT_ONCE } from "../../extract/related/related.js";
import { type Batch, type Feed, type Position, readAhead } from "../changes/feed.js";
import { openFeed } from "../changes/open.js";
import { type Watch, watchesOf } from "../changes/relations.js";
import { Links } from "../state/links.js";
import { positionIn } from "../state/metadata.js";
import { Waiting } from "../state/waiting.js";
import type { RunContext } from "./context.js";
import { matchingNodes } from "./retries.js";

const EXPIRED =
  "The cursor of a relation has expired, so the view is read again. Texts that have an answer are not asked about.";

/** The records whose text may have changed since the cursor: by themselves, through a relation, or in a file. */
export class ChangedRecords {
  readonly waiting: Waiting;
  /** Gets the name of each record whose related texts may have changed, before a cursor can pass it. */
  onRelatedChange?: (names: string[]) => Promise<void>;
  private readonly links: Links;
  private readonly watches: Watch[];
  private readonly start: Position;
  /** The related nodes' changes before this have been processed. */
  private settledMs: number;

  constructor(private readonly context: RunContext) {
    const { tables, metadata } = context.store;
    this.waiting = new Waiting(tables);
    this.links = new Links(tables, metadata.row_estimate);
    this.watches = tables.isOn ? context.plan.related.relations.flatMap(watchesOf) : [];
    this.start = positionIn(metadata);
    this.settledMs = this.start.related?.timeMs ?? 0;
  }

  /** Stores the links and waiting records that each later read of related texts finds. Only for the holder of the lease. */
  storeLinksAndWaiting(): void {
    this.context.plan.related.onRead = async (cdf, { links, waiting }) => {
      await Promise.all([this.links.note(cdf, links, this.settledMs), this.waiting.add(cdf, waiting)]);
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
    const position =
      this.watches.length === 0 ? this.start : ((yield* this.throughRelations()) ?? (await this.restartWatching()));
    yield [{ nodes: [], position }];
    for await (const batches of this.own(position)) {
      yield batches.map((batch) => ({ ...batch, position: { ...batch.position, related: position.related } }));
    }
  }

  /** Returns the position after them, or nothing where a cursor is missing or has expired. */
  private async *throughRelations(): AsyncGenerator<Batch[], Position | undefined> {
    const timeMs = this.boundMs();
    let { related } = this.start;
    const reader = new NodeReader(this.context.cdf());
    if (!related || this.watches.some(({ key }) => !lookUp(related?.cursors, key))) return undefined;
    for (const watch of this.watches) {
      for (let isCaughtUp = false; !isCaughtUp; ) {
        const page: Page | undefined = await reader
          .page("noBackfill", watch.selection, related.cursors[watch.key])
          .catch((error) => {
            if (!hasStatus(error, 400) || !/cursor(?!able)/i.test(error.detail)) throw error;
            this.context.log.warn(EXPIRED);
            return undefined;
          });
        if (!page) return undefined;
        yield* this.recordsOf(watch, page.nodes, { ...this.start, related });
        related = { ...related, cursors: { ...related.cursors, ...(page.cursor && { [watch.key]: page.cursor }) } };
        yield [{ nodes: [], position: { ...this.start, related } }];
        isCaughtUp = page.isShort;
      }
    }
    return { ...this.start, related: { ...related, timeMs } };
  }

  private async *recordsOf(watch: Watch, changed: Node[], position: Position): Feed {
    if (changed.length === 0) return;
    const cdf = this.context.cdf();
    const { movesIn } = watch;
    const each = await Promise.all(
      (movesIn ? chunks(changed, 1) : [changed]).map((part) => watch.recordsOf(cdf, part)),
    );
    const former = movesIn ? await this.links.recordsOf(cdf, movesIn, changed, each) : [];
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

  /** Watches the relations from now on, and reads the whole view for what came before. */
  private async restartWatching(): Promise<Position> {
    const timeMs = this.boundMs();
    const reader = new NodeReader(this.context.cdf());
    const cursors = await Promise.all(
      this.watches.map(async ({ key, selection }) => [
        key,
        (await reader.page("noBackfill", selection, undefined)).cursor,
      ]),
    );
    this.settledMs = timeMs;
    return { related: { timeMs, cursors: Object.fromEntries(cursors) } };
  }

  private boundMs(): number {
    return this.context.cdf().serverNow() - this.context.config.processing.lagSeconds * 1000;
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
