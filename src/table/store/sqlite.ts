import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type Libsql from "libsql";
import { ExtractorError, messageOf } from "../../base/errors.js";
import { accessError } from "../../base/files/errors.js";

import type { NamedFile } from "../../base/files/replace.js";
import { restrict } from "../job-files.js";

/** libsql aborts the process on any other type. */
type SqlValue = string | number | null;

const BRIEF_WAIT_MS = 30_000;
const CACHE = "PRAGMA cache_size = -16000";
const causesFor = (contents: string): Record<string, string> => ({
  SQLITE_FULL: "the disk is full. Free some space, and run the same command again. Nothing stored is lost",
  SQLITE_IOERR: "the disk failed, or is full. Check it, and run the same command again. Nothing stored is lost",
  SQLITE_NOTADB: `it is not a file of ${contents}. Move it away`,
  SQLITE_CORRUPT: "it is damaged. Restore it, or move it away to start over",
  SQLITE_READONLY: "it cannot be written to. Check its permissions and its folder's",
});

/** The file has the name of an answers file, and is something else. */
export class ForeignFileError extends ExtractorError {}

/** A SQLite file that one process holds at a time. The system ends the hold when the process dies. */
export class LockedDatabase {
  private readonly statements = new Map<string, Libsql.Statement<[SqlValue[]]>>();
  private isWriting = false;

  private constructor(
    private readonly connection: Libsql.Database,
    readonly location: NamedFile,
    /** What it holds, as an error names it. */
    private readonly contents: string,
  ) {}

  /** Undefined while another process has the file. It is created if need be, for its owner and those whom `mode` lets. */
  static async tryOpen(location: NamedFile, mode: number): Promise<LockedDatabase | undefined> {
    const { default: Connection } = await import("libsql");
    const database = LockedDatabase.connect(Connection, location, mode, "answers");
    try {
      database.run("PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT");
      return database;
    } catch (error) {
      database.connection.close();
      if (codeOf((error as Error).cause) === "SQLITE_BUSY") return undefined;
      throw error;
    }
  }

  /** For the decisions file, which no process holds for long. `use` is one transaction, which waits for another process's to end. */
  static async briefly<T>(
    location: NamedFile,
    { mode, writes }: { mode: number; writes: boolean },
    use: (database: LockedDatabase) => T,
  ): Promise<T> {
    const { default: Connection } = await import("libsql");
    const database = LockedDatabase.connect(Connection, location, mode, "decisions");
    try {
      database.run(`PRAGMA busy_timeout = ${BRIEF_WAIT_MS}; PRAGMA secure_delete = ON; ${CACHE}`);
      return database.transaction(() => use(database), writes ? "IMMEDIATE" : "DEFERRED");
    } finally {
      database.close();
    }
  }

  private static connect(
    Connection: typeof Libsql,
    location: NamedFile,
    mode: number,
    contents: string,
  ): LockedDatabase {
    restrict(location, mode);
    try {
      mkdirSync(dirname(location.path), { recursive: true });
      // One that is there is not opened: closing it would end any lock that this process has on it.
      if (!existsSync(location.path)) writeFileSync(location.path, "", { flag: "a", mode: mode | 0o600 });
      return new LockedDatabase(new Connection(location.path), location, contents);
    } catch (error) {
      throw accessError("write", location.name, error);
    }
  }

  /** A commit then outlives a kill without waiting for the disk. */
  startWriting(): void {
    this.isWriting = true;
    this.run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ${CACHE}`);
  }

  /** The one value that `sql` selects. */
  value<T extends SqlValue>(sql: string, ...parameters: SqlValue[]): T | undefined {
    return this.explaining(() => (this.statement(sql).get(parameters) as [T] | undefined)?.[0] ?? undefined);
  }

  /** The same where the value is JSON. Many rows cross faster as one JSON text than one by one. */
  json<T>(sql: string, ...parameters: SqlValue[]): T | undefined {
    const text = this.value<string>(sql, ...parameters);
    return text === undefined ? undefined : JSON.parse(text);
  }

  run(sql: string, ...parameters: SqlValue[]): void {
    this.explaining(() => (parameters.length > 0 ? this.statement(sql).run(parameters) : this.connection.exec(sql)));
  }

  /** Inserts or replaces rows of a key and a JSON value. `into` is the table, with those two columns. */
  put(into: string, rows: [key: string, value: unknown][]): void {
    // The members of one object, unlike pairs, need no second parsing.
    const members = rows.map(([key, value]) => `${JSON.stringify(key)}:${JSON.stringify(value)}`);
    this.run(`INSERT OR REPLACE INTO ${into} SELECT key, value FROM json_each(?)`, `{${members.join()}}`);
  }

  transaction<T>(work: () => T, kind: "DEFERRED" | "IMMEDIATE" = "DEFERRED"): T {
    this.run(`BEGIN ${kind}`);
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } catch (error) {
      if (this.connection.inTransaction) this.run("ROLLBACK");
      throw error;
    }
  }

  /** libsql really closes at some garbage collection, so the cache and the lock go first, the lock with the next read. */
  close(): void {
    try {
      if (this.isWriting) this.connection.exec("PRAGMA journal_mode = DELETE");
      this.connection.exec("PRAGMA locking_mode = NORMAL; PRAGMA user_version; PRAGMA shrink_memory");
    } catch {
      // On a full disk the log stays beside the file, and the next run takes it in.
    }
    this.statements.clear();
    this.connection.close();
  }

  private statement(sql: string): Libsql.Statement<[SqlValue[]]> {
    const statement = this.statements.get(sql) ?? this.connection.prepare<[SqlValue[]]>(sql);
    if (statement.reader) statement.raw();
    this.statements.set(sql, statement);
    return statement;
  }

  private explaining<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      const cause = causesFor(this.contents)[codeOf(error)] ?? messageOf(error);
      const Failure = codeOf(error) === "SQLITE_NOTADB" ? ForeignFileError : ExtractorError;
      throw new Failure(`Could not keep the ${this.contents} in ${this.location.name}: ${cause}.`, { cause: error });
    }
  }
}

/** Without the detail after a code, as in SQLITE_IOERR_WRITE. */
function codeOf(error: unknown): string {
  return /^SQLITE_[A-Z]+/.exec(String((error as { code?: unknown } | undefined)?.code))?.[0] ?? "";
}
