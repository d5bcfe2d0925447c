import * as z from "zod";
import { signatureOf } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Cdf } from "../../cdf/client.js";
import { hasStatus } from "../../cdf/errors.js";
import type { RawTable } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";
import type { NodeReview } from "../../extract/merge/review.js";
import type { Fault } from "../../extract/values/types.js";
import { REVIEWED_KEY } from "./metadata.js";
import { time } from "./row-codec.js";
import { rowKey, type StateTables } from "./tables.js";

/** A table that fits one such page is read whole. */
const FIRST_PAGE_ROWS = 1000;
/** Of a larger one, this many rows are read by key before the rest is listed. */
const MOST_SINGLE_READS = 50;
const MOST_WARNINGS = 10;
/** Allows for a row that is slow to show. */
export const REVIEW_OVERLAP_MS = 10_000;

const text = z.string();
const json = z.custom<Json>((value) => value !== undefined);
/** RAW may leave out a column that is null. */
const column = json.catch(null);
const signature = z.object({ id: text, reviewer: text, time });
const decision = signature.extend({
  property: text,
  text_hash: text,
  verdict: z.enum(["confirmed", "corrected", "no_value"]),
  value: column,
  answer: z.object({ value: column, model: text, definition: text, confidence: z.number().optional() }),
  audit: text.optional(),
  taken_back: signature.optional(),
});
const storedReview = decision.extend({
  instance_space: text,
  instance_external_id: text,
  target_id: text,
  links: z.array(z.object({ mention: text, node: z.object({ space: text, externalId: text }) })).optional(),
  before: column,
  after: column,
  provenance_before: column,
  confidence_before: column,
  seen_write: text.optional(),
  is_written: z.boolean(),
  earlier: z.array(decision).optional().catch(undefined),
});

export const nodeOf = (review: NodeReview): NodeId => ({
  space: review.instance_space,
  externalId: review.instance_external_id,
});

const keyOf = (node: string, targetId: string): string => `${node}~${signatureOf(targetId).slice(0, 8)}`;
const keyIn = (review: NodeReview): string => keyOf(rowKey(nodeOf(review)), review.target_id);

/** The table `<rawTable>_reviews`: a row for each property of a node that a person has decided. No call writes to it. */
export class Reviews {
  /** Those that came after the first look. */
  readonly arrivals = new Map<string, NodeReview>();
  private readonly table: RawTable<object>;
  private readonly known = new Map<string, NodeReview>();
  private readonly damaged = new Map<string, Fault>();
  private readonly reads = new Map<string, Promise<void>>();
  private opening?: Promise<void>;
  private listing?: Promise<void>;
  private isComplete = false;
  private isDenied = false;
  private lookedMs?: number;

  /** A call goes on without the right to read the table. One that `needsAccess` does not. */
  constructor(
    private readonly tables: StateTables,
    private readonly needsAccess = false,
  ) {
    this.table = tables.table("_reviews");
  }

  /** As far as it has been loaded. */
  get(node: string, targetId: string): NodeReview | undefined {
    return this.known.size > 0 ? this.known.get(keyOf(node, targetId)) : undefined;
  }

  /** Where a row cannot be read, a person has decided something, and nobody knows what. */
  faultOf(node: string, targetId: string): Fault | undefined {
    return this.damaged.size > 0 ? this.damaged.get(keyOf(node, targetId)) : undefined;
  }

  get hasAny(): boolean {
    return this.known.size > 0;
  }

  /** Loads the decisions about these targets of these nodes. */
  async load(cdf: Cdf, nodes: string[], targetIds: string[]): Promise<void> {
    this.opening ??= this.open(cdf);
    await this.opening;
    if (this.isComplete) return;
    if (this.reads.size + nodes.length * targetIds.length > MOST_SINGLE_READS) return this.loadAll(cdf);
    const keys = nodes.flatMap((node) => targetIds.map((id) => keyOf(node, id)));
    for (const key of keys) if (!this.reads.has(key)) this.reads.set(key, this.readRow(cdf, key));
    await Promise.all(keys.map((key) => this.reads.get(key)));
  }

  async all(cdf: Cdf): Promise<NodeReview[]> {
    await this.loadAll(cdf);
    return [...this.known.values()];
  }

  async loadAll(cdf: Cdf): Promise<void> {
    this.lookedMs ??= cdf.serverNow();
    this.listing ??= this.isComplete ? undefined : this.list(cdf, undefined, (review) => this.keep(review));
    this.opening ??= this.listing;
    await this.listing;
    this.isComplete = true;
  }

  /** Takes in what was decided since the last look, if there was one and it was no later than `staleMs`. */
  async refresh(cdf: Cdf, staleMs = Number.POSITIVE_INFINITY): Promise<void> {
    const [since, nowMs] = [this.lookedMs, cdf.serverNow()];
    if (since === undefined || since > staleMs) return;
    await this.list(cdf, since - REVIEW_OVERLAP_MS, (review) => {
      const key = keyIn(review);
      if (signatureOf(this.known.get(key) ?? null) !== signatureOf(review)) this.arrivals.set(key, review);
      this.keep(review);
    });
    this.lookedMs = nowMs;
  }

  /** Those that were stored after that time. */
  async since(cdf: Cdf, timeMs: number): Promise<NodeReview[]> {
    const found: NodeReview[] = [];
    await this.list(cdf, Math.max(0, timeMs - REVIEW_OVERLAP_MS), (review) => found.push(review));
    return found;
  }

  /** Whether any row was written after that time, in one small request. */
  async hasNewsSince(cdf: Cdf, writtenAfterMs: number | undefined): Promise<boolean> {
    const nowMs = cdf.serverNow();
    const first = await this.reading(cdf, () => this.table.resume(cdf, { limit: 1, writtenAfterMs }, undefined).next());
    const hasNews = Boolean(first?.value?.items.length || first?.value?.nextCursor);
    if (!hasNews && writtenAfterMs === undefined) {
      this.lookedMs ??= nowMs;
      this.isComplete = true;
      this.opening ??= Promise.resolve();
    }
    return hasNews;
  }

  async put(cdf: Cdf, reviews: NodeReview[]): Promise<void> {
    if (reviews.length === 0) return;
    if (!this.hasAny) await this.tables.table().put(cdf, [{ key: REVIEWED_KEY, columns: { table: this.table.name } }]);
    const rows = reviews.map((review) => ({ key: keyIn(review), columns: review }));
    await this.table.put(cdf, rows);
    for (const review of reviews) this.keep(review);
  }

  async remove(cdf: Cdf, reviews: NodeReview[]): Promise<void> {
    await this.table.delete(cdf, reviews.map(keyIn));
    for (const review of reviews) this.known.delete(keyIn(review));
  }

  private keep(review: NodeReview | undefined): void {
    if (review) this.known.set(keyIn(review), review);
  }

  private async open(cdf: Cdf): Promise<void> {
    this.lookedMs ??= cdf.serverNow();
    const first = await this.reading(cdf, () => this.table.resume(cdf, { limit: FIRST_PAGE_ROWS }, undefined).next());
    for (const { key, columns } of first?.value?.items ?? []) this.keep(this.decode(key, columns));
    this.isComplete ||= !first?.value?.nextCursor;
  }

  private async readRow(cdf: Cdf, key: string): Promise<void> {
    const columns = await this.reading(cdf, () => this.table.get(cdf, key));
    if (columns) this.keep(this.decode(key, columns));
  }

  private async list(cdf: Cdf, writtenAfterMs: number | undefined, take: (review: NodeReview) => void): Promise<void> {
    await this.reading(cdf, async () => {
      for await (const page of this.table.pages(cdf, { writtenAfterMs })) {
        for (const review of page.flatMap(({ key, columns }) => this.decode(key, columns) ?? [])) take(review);
      }
    });
  }

  /** A group from before there were reviews lacks the table. That matters only once someone has decided something. */
  private async reading<T>(cdf: Cdf, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return this.isDenied ? undefined : await this.tables.needed(work);
    } catch (error) {
      if (this.needsAccess || !hasStatus(error, 403)) throw error;
      if (this.isDenied) return undefined;
      this.isDenied = true;
      if (await isReviewed(cdf, this.tables)) {
        this.tables.log.warn(
          `People's decisions are in ${this.table.name}, which this identity cannot read, so they neither teach nor ` +
            'stand. Grant it rawAcl READ on that table: "stage" and a deploy do.',
        );
      }
      return undefined;
    }
  }

  private decode(key: string, columns: object): NodeReview | undefined {
    const { data, error } = storedReview.safeParse(columns);
    if (data || this.damaged.has(key)) return data;
    const message =
      `The row ${key} of the RAW table ${this.table.name} cannot be read (${error.issues[0]?.path.join(".")} is missing ` +
      'or malformed), so its value is left alone. Correct the row, or delete it. Then run "failures --retry".';
    if (this.damaged.size < MOST_WARNINGS) this.tables.log.warn(message);
    this.damaged.set(key, { cause: "damaged_state", message });
    return undefined;
  }
}

/** Told by a row of the main table, which every identity of the pipeline can read. */
export async function isReviewed(cdf: Cdf, tables: StateTables): Promise<boolean> {
  return (await tables.needed(() => tables.table().get(cdf, REVIEWED_KEY))) !== undefined;
}
