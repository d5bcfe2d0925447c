import { isDeepStrictEqual } from "node:util";
import { signatureOf } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { hasStatus } from "../../cdf/errors.js";
import type { RawTable } from "../../cdf/raw.js";
import type { NodeReview, Review } from "../../extract/merge/review.js";
import { nodeReviewSchema } from "../../extract/merge/review.js";
import type { Fault } from "../../extract/values/types.js";
import { type Metadata, migratedDefinition, REVIEWED_KEY } from "./metadata.js";
import { idOf } from "./rows.js";
import { rowKey, type StateTables } from "./tables.js";

const MAX_WARNINGS = 10;
/** Allows for a row that RAW is slow to list. */
export const REVIEW_OVERLAP_MS = 10_000;
/** A decision that is stored and not written by then belongs to a reviewer who was cut off. */
const ABANDONED_MS = 60_000;

/** All that can differ between two rows with one key. */
const CHANGING = ["time", "is_written", "is_refused", "taken_back"] as const;

const targetSuffixes = new Map<string, string>();

function placeOf(node: string, targetId: string): string {
  if (!targetSuffixes.has(targetId)) targetSuffixes.set(targetId, `~${signatureOf(targetId).slice(0, 8)}`);
  return node + targetSuffixes.get(targetId);
}

const placeIn = (review: NodeReview): string => placeOf(rowKey(idOf(review)), review.target_id);
const DECISION_SUFFIX = /~\d+-[\da-f]{12}$/;

/** Stored rows with no `sequence` have the place alone as their key. */
function keyIn(review: NodeReview): string {
  const { sequence, id } = review;
  return placeIn(review) + (sequence === undefined ? "" : `~${sequence}-${signatureOf(id).slice(0, 12)}`);
}

type Row = { key: string; review: NodeReview; storedMs: number };

/** The latest decision comes first. Of rivals for one `sequence`, a written one does, and else the first stored. */
function byPrecedence(a: Row, b: Row): number {
  const [one, other] = [a.review, b.review];
  return (
    (other.sequence ?? 0) - (one.sequence ?? 0) ||
    Number(other.is_written) - Number(one.is_written) ||
    (one.is_written ? Date.parse(other.time) - Date.parse(one.time) : a.storedMs - b.storedMs) ||
    (a.key < b.key ? -1 : 1)
  );
}

/**
 * The table `<rawTable>_reviews`, which only `review` writes to. RAW has no conditional write, so each decision has a
 * row of its own, which no other decision replaces or deletes. A place is one target of one node.
 */
export class Reviews {
  /** The decisions that `refresh` has found. */
  readonly arrivals = new Map<string, NodeReview>();
  private readonly table: RawTable<object>;
  /** By place, in order of precedence, and without the refused. */
  private readonly rows = new Map<string, Row[]>();
  private readonly damaged = new Map<string, Fault>();
  private listing?: Promise<void>;
  private isDenied = false;
  private readAtMs?: number;

  /** `needsAccess`: fail without the right to read the table, even where nobody has decided anything. */
  constructor(
    private readonly tables: StateTables,
    private readonly metadata: Metadata,
    private readonly needsAccess = false,
  ) {
    this.table = tables.table("_reviews");
  }

  /** The place's latest decision, once the table is loaded. */
  get(node: string, targetId: string): NodeReview | undefined {
    return this.hasAny ? this.rows.get(placeOf(node, targetId))?.[0]?.review : undefined;
  }

  /** The same, followed by those that were saved before it. */
  history(node: string, targetId: string): Review[] {
    return (this.rows.get(placeOf(node, targetId)) ?? []).flatMap(({ review }, index) => [
      ...(index === 0 || review.is_written ? [review] : []),
      ...(review.earlier ?? []).toReversed(),
    ]);
  }

  /** A damaged row is a decision of unknown content, so its place must be left alone. */
  faultOf(node: string, targetId: string): Fault | undefined {
    return this.damaged.size > 0 ? this.damaged.get(placeOf(node, targetId)) : undefined;
  }

  isAbandoned(cdf: Cdf, review: NodeReview): boolean {
    const row = review.is_written ? undefined : this.rowOf(review);
    return row !== undefined && row.storedMs <= cdf.serverNow() - ABANDONED_MS;
  }

  get hasAny(): boolean {
    return this.rows.size > 0;
  }

  /** The latest decision of each place. */
  async all(cdf: Cdf): Promise<NodeReview[]> {
    await this.loadAll(cdf);
    return [...this.rows.values()].flatMap(([latest]) => latest?.review ?? []);
  }

  loadAll(cdf: Cdf): Promise<void> {
    this.readAtMs ??= cdf.serverNow();
    this.listing ??= this.list(cdf, undefined, (row) => this.keep(row));
    return this.listing;
  }

  /** Reads the rows stored since the last read, if there was one and it was no later than `staleMs`. */
  async refresh(cdf: Cdf, staleMs = Number.POSITIVE_INFINITY): Promise<void> {
    const [since, nowMs] = [this.readAtMs, cdf.serverNow()];
    if (since === undefined || since > staleMs) return;
    if (await this.hasUnknownRows(cdf, since - REVIEW_OVERLAP_MS)) {
      await this.list(cdf, since - REVIEW_OVERLAP_MS, (row) => {
        if (!this.known(row.key, row.review)) this.arrivals.set(row.key, row.review);
        this.keep(row);
      });
    }
    this.readAtMs = nowMs;
  }

  /** Those that were stored after that time. */
  async since(cdf: Cdf, timeMs: number): Promise<NodeReview[]> {
    const found: NodeReview[] = [];
    await this.list(cdf, Math.max(0, timeMs - REVIEW_OVERLAP_MS), ({ review }) => found.push(review));
    return found;
  }

  /** Whether any row was written after that time, in one small request. */
  async hasNewsSince(cdf: Cdf, writtenAfterMs: number | undefined): Promise<boolean> {
    const nowMs = cdf.serverNow();
    const first = await this.reading(cdf, () => this.table.resume(cdf, { limit: 1, writtenAfterMs }, undefined).next());
    const hasNews = Boolean(first?.value?.items.length || first?.value?.nextCursor);
    if (!hasNews && writtenAfterMs === undefined) {
      this.readAtMs ??= nowMs;
      this.listing ??= Promise.resolve();
    }
    return hasNews;
  }

  async put(cdf: Cdf, reviews: NodeReview[]): Promise<void> {
    if (reviews.length === 0) return;
    if (!this.hasAny) await this.tables.table().put(cdf, [{ key: REVIEWED_KEY, columns: { table: this.table.name } }]);
    const rows = reviews.map((review) => ({ key: keyIn(review), columns: review }));
    await this.table.put(cdf, rows);
    for (const { key, columns } of rows) this.keep({ key, review: columns, storedMs: cdf.serverNow() });
  }

  /** In an import the latest rows are thousands of its own, so a few columns are read first. It notes RAW's times. */
  private hasUnknownRows(cdf: Cdf, writtenAfterMs: number): Promise<boolean | undefined> {
    return this.reading(cdf, async () => {
      for await (const page of this.table.pages(cdf, { writtenAfterMs, columns: [...CHANGING] })) {
        for (const { key, columns, lastUpdatedTime } of page) {
          const row = this.known(key, columns);
          if (!row) return true;
          if (row.storedMs !== lastUpdatedTime) this.keep({ ...row, storedMs: lastUpdatedTime });
        }
      }
      return false;
    });
  }

  private known(key: string, columns: Partial<NodeReview>): Row | undefined {
    const row = this.rows.get(key.replace(DECISION_SUFFIX, ""))?.find((one) => one.key === key);
    return row && CHANGING.every((name) => isDeepStrictEqual(row.review[name], columns[name])) ? row : undefined;
  }

  private rowOf(review: NodeReview): Row | undefined {
    const key = keyIn(review);
    return this.rows.get(placeIn(review))?.find((row) => row.key === key);
  }

  private keep(row: Row): void {
    const place = placeIn(row.review);
    const others = this.rows.get(place)?.filter(({ key }) => key !== row.key) ?? [];
    this.rows.set(place, row.review.is_refused ? others : [...others, row].sort(byPrecedence));
  }

  private async list(cdf: Cdf, writtenAfterMs: number | undefined, take: (row: Row) => void): Promise<void> {
    await this.reading(cdf, async () => {
      for await (const page of this.table.pages(cdf, { writtenAfterMs })) {
        for (const { key, columns, lastUpdatedTime } of page) {
          const review = this.decode(key, columns);
          if (review) take({ key, review, storedMs: lastUpdatedTime });
        }
      }
    });
  }

  /** A group may lack the table until someone has decided something. From then on, a run without it would overrule them. */
  private async reading<T>(cdf: Cdf, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return this.isDenied ? undefined : await this.tables.needed(work);
    } catch (error) {
      if (this.needsAccess || !hasStatus(error, 403) || (await isReviewed(cdf, this.tables))) throw error;
      this.isDenied = true;
      return undefined;
    }
  }

  private decode(key: string, columns: object): NodeReview | undefined {
    const { data, error } = nodeReviewSchema.safeParse(columns);
    if (data) data.answer.definition = migratedDefinition(this.metadata, data.answer.definition);
    const place = key.replace(DECISION_SUFFIX, "");
    if (data || this.damaged.has(place)) return data;
    const message =
      `The row ${key} of the RAW table ${this.table.name} cannot be read (${error.issues[0]?.path.join(".")} is missing ` +
      'or malformed), so its value is left alone. Correct the row, or delete it. Then run "failures --retry".';
    if (this.damaged.size < MAX_WARNINGS) this.tables.log.warn(message);
    this.damaged.set(place, { cause: "damaged_state", message });
    return undefined;
  }
}

/** Whether there are any decisions. It reads a row of the main table, which every identity of the pipeline can read. */
export async function isReviewed(cdf: Cdf, tables: StateTables): Promise<boolean> {
  return (await tables.needed(() => tables.table().get(cdf, REVIEWED_KEY))) !== undefined;
}
