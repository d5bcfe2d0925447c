import type { Review } from "../../extract/merge/review.js";
import type { OutputSnapshots } from "./snapshots.js";
import type { LockedDatabase } from "./sqlite.js";

const SCHEMA =
  "CREATE TABLE IF NOT EXISTS reviews (id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, review TEXT NOT NULL)";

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
    this.reviews ??=
      (isThere() && this.database.json<Review[]>("SELECT json_group_array(json(review)) FROM reviews")) || [];
    return this.reviews;
  }

  /** Those that stand, by the key of their text and then by property. A text whose decisions were all taken back has none. */
  standing(): Map<string, Record<string, Review>> {
    if (this.byText) return this.byText;
    const byText = new Map<string, Record<string, Review>>();
    for (const review of this.all()) {
      const own = review.taken_back ? {} : { [review.property]: review };
      byText.set(review.text_hash, { ...byText.get(review.text_hash), ...own });
    }
    this.byText = byText;
    return byText;
  }

  put(reviews: Review[]): void {
    if (reviews.length === 0) return;
    const rows = reviews.map((review) => [JSON.stringify([review.text_hash, review.property, review.id]), review]);
    this.database.transaction(() => {
      this.database.run(SCHEMA);
      const sql = "INSERT OR REPLACE INTO reviews (key, review) SELECT value ->> 0, value -> 1 FROM json_each(?)";
      this.database.run(sql, JSON.stringify(rows));
      this.snapshots.markLackingDecisions();
    });
    this.reviews = undefined;
    this.byText = undefined;
  }
}
