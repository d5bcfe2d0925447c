import { chunks, stableJson } from "../../base/data.js";
import type { Review } from "../../extract/merge/review.js";
import type { OutputSnapshots } from "./snapshots.js";
import type { LockedDatabase } from "./sqlite.js";

export const REVIEWS_SCHEMA =
  "CREATE TABLE IF NOT EXISTS reviews (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, review TEXT NOT NULL)";

const REVIEWS_AT_ONCE = 200;

const keyOf = ({ text_hash, property, id }: Review): string => JSON.stringify([text_hash, property, id]);
const byTime = (a: Review, b: Review): number => (a.time < b.time ? -1 : Number(a.time > b.time));

/** Oldest first: where two files had each decided a text, the later decision holds. */
export function readReviews(database: LockedDatabase): Review[] {
  const sql = `SELECT '[' || group_concat(review) || ']' FROM (SELECT review FROM reviews WHERE id > ? AND id <= ? ORDER BY id)`;
  const last = database.value<number>("SELECT max(id) FROM reviews") ?? 0;
  const reviews: Review[] = [];
  for (let id = 0; id < last; id += REVIEWS_AT_ONCE)
    reviews.push(...(database.json<Review[]>(sql, id, id + REVIEWS_AT_ONCE) ?? []));
  return reviews.sort(byTime);
}

/** What `readReviews` would give after the distinct `written` are written, without the cost of reading them back. */
export function withWritten(known: Review[], written: Review[]): Review[] {
  const kept = new Map(known.map((review) => [keyOf(review), review]));
  // A row that is replaced moves to the end.
  for (const review of kept.size > 0 ? written : []) kept.delete(keyOf(review));
  return [...kept.values(), ...written].sort(byTime);
}

export function writeReviews(database: LockedDatabase, reviews: Review[]): void {
  for (const some of chunks(reviews, REVIEWS_AT_ONCE))
    database.put(
      "reviews (key, review)",
      some.map((review) => [keyOf(review), review]),
    );
}

/** Nearly all are the same to the letter, which is far quicker to tell. */
export const isSameReview = (one: Review, other: Review): boolean =>
  one === other || JSON.stringify(one) === JSON.stringify(other) || stableJson(one) === stableJson(other);

/** Those of `offered` that `known` lacks, or has in an earlier state. */
export function newsIn(offered: Review[], known: Review[], { winsTies = false } = {}): Review[] {
  if (known.length === 0) return offered;
  const byKey = new Map(known.map((review) => [keyOf(review), review]));
  const changedAt = ({ time, taken_back }: Review): string => (taken_back ? `${taken_back.time}!` : time);
  return offered.filter((review) => {
    const own = byKey.get(keyOf(review));
    if (!own || changedAt(review) > changedAt(own)) return true;
    return winsTies && changedAt(review) === changedAt(own) && !isSameReview(review, own);
  });
}

/** By the key of their text and then by property. A text whose decisions were all taken back has none. */
export function standingIn(reviews: Review[]): Map<string, Record<string, Review>> {
  const byText = new Map<string, Record<string, Review>>();
  for (const review of reviews) {
    const own = byText.get(review.text_hash) ?? {};
    if (!review.taken_back) own[review.property] = review;
    byText.set(review.text_hash, own);
  }
  return byText;
}

/** People's decisions, each about one property of one text. Its `text_hash` is the text's key. Starting over keeps them. */
export class FileReviews {
  private reviews?: Review[];
  private byText?: Map<string, Record<string, Review>>;

  constructor(
    private readonly database: LockedDatabase,
    private readonly snapshots: OutputSnapshots,
  ) {}

  /** False while a review is open, and after one that was killed or could not write the output. */
  get areInOutput(): boolean {
    return this.all().length === 0 || this.snapshots.list()[0]?.hasAllDecisions === true;
  }

  /** Those that were taken back too. */
  all(): Review[] {
    const isThere = (): boolean =>
      Boolean(this.database.value("SELECT count(*) FROM sqlite_schema WHERE name = 'reviews'"));
    this.reviews ??= isThere() ? readReviews(this.database) : [];
    return this.reviews;
  }

  standing(): Map<string, Record<string, Review>> {
    this.byText ??= standingIn(this.all());
    return this.byText;
  }

  put(reviews: Review[]): void {
    if (reviews.length === 0) return;
    this.database.transaction(() => {
      this.database.run(REVIEWS_SCHEMA);
      writeReviews(this.database, reviews);
      this.snapshots.markLackingDecisions();
    });
    this.reviews &&= withWritten(this.reviews, reviews);
    this.byText = undefined;
  }
}
