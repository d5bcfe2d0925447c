// The file beside a config that holds its review decisions, for every export that it is used on. It holds no text.
import { existsSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { signatureOf } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { Review } from "../../extract/merge/review.js";
import type { TableFormat } from "../formats/table.js";
import { isSameReview, REVIEWS_SCHEMA, readReviews, writeReviews } from "./reviews.js";
import { LockedDatabase } from "./sqlite.js";

/** "AIPD". */
const APPLICATION_ID = 0x41495044;
const FORMAT_VERSION = 1;
const SCHEMA = `
  ${REVIEWS_SCHEMA};
  CREATE TABLE decided_texts (file TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (file, key)) WITHOUT ROWID;
  CREATE TABLE staged (config TEXT NOT NULL, reviews TEXT NOT NULL);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
`;

export type TableFile = NamedFile & TableFormat;

/** An export, and the keys of the decided texts that it had when it was last read. */
export type DecidedExport = { file: TableFile; keys: string[] };

export class DecisionsFile {
  constructor(private readonly database: LockedDatabase) {}

  /** Oldest first, with those that were taken back. */
  all(): Review[] {
    return readReviews(this.database);
  }

  put(reviews: Review[]): void {
    writeReviews(this.database, reviews);
  }

  /** Keeps decisions that hold only once the config has this text. Two files cannot be written at one stroke. */
  stage(reviews: Review[], configText: string): void {
    this.database.run("INSERT INTO staged VALUES (?, ?)", signatureOf(configText), JSON.stringify(reviews));
  }

  /** Stores what was staged for the config's present text, and drops the rest. */
  settle(configText: string): void {
    this.put(
      this.database.json<Review[]>("SELECT reviews FROM staged WHERE config = ?", signatureOf(configText)) ?? [],
    );
    this.database.run("DELETE FROM staged WHERE true");
  }

  revise(change: (review: Review) => Review): void {
    this.put(
      this.all().flatMap((review) => {
        const changed = change(review);
        return isSameReview(changed, review) ? [] : changed;
      }),
    );
  }

  exports(): DecidedExport[] {
    const sql = `SELECT json_group_array(json_array(json(file), json(keys)))
      FROM (SELECT file, json_group_array(key) AS keys FROM decided_texts GROUP BY file)`;
    return (this.database.json<[TableFormat & { name: string }, string[]][]>(sql) ?? []).map(([file, keys]) => ({
      file: { ...file, path: resolve(this.folder, file.name) },
      keys,
    }));
  }

  /** With `isAll`, the export no longer has any other decided text. */
  noteTexts({ file: { path, sheet, encoding }, keys }: DecidedExport, { isAll = false } = {}): void {
    const file = JSON.stringify({ name: relative(this.folder, path), sheet, encoding });
    if (isAll) this.database.run("DELETE FROM decided_texts WHERE file = ?", file);
    this.database.run(
      "INSERT OR IGNORE INTO decided_texts SELECT ?, value FROM json_each(?)",
      file,
      JSON.stringify(keys),
    );
  }

  private get folder(): string {
    return dirname(this.database.location.path);
  }
}

/** Holds the file while `use` runs, as one transaction. It is created if need be, for those whom `mode` lets read. */
export function withDecisions<T>(location: NamedFile, use: (file: DecisionsFile) => T, mode = 0o666): Promise<T> {
  return LockedDatabase.briefly(location, { mode, writes: true }, (database) => {
    if (isBlank(database)) database.run(SCHEMA);
    return use(new DecisionsFile(database));
  });
}

/** Undefined where nothing has been decided. */
export async function readDecisionsFile<T>(
  location: NamedFile,
  read: (file: Pick<DecisionsFile, "all" | "exports">) => T,
): Promise<T | undefined> {
  if (!existsSync(location.path)) return undefined;
  return LockedDatabase.briefly(location, { mode: 0o666, writes: false }, (database) =>
    isBlank(database) ? undefined : read(new DecisionsFile(database)),
  );
}

/** Any file that is not ours is refused. */
function isBlank(database: LockedDatabase): boolean {
  const { name } = database.location;
  if (!database.value("SELECT count(*) FROM sqlite_schema")) return true;
  if (database.value("PRAGMA application_id") !== APPLICATION_ID)
    throw new ExtractorError(`${name} is not a file of review decisions. Move it away, or rename the config.`);
  if ((database.value<number>("PRAGMA user_version") ?? 0) > FORMAT_VERSION)
    throw new ExtractorError(`${name} is from a later release. Upgrade.`);
  return false;
}
