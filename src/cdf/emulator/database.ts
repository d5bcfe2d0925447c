import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import Libsql from "libsql";
import { ExtractorError, messageOf } from "../../base/errors.js";

/** libsql aborts the process on any other type. */
export type SqlValue = string | number | null;

/** Nodes are indexed by time within blocks of ids, so that a time range can be read in id order. */
export const BLOCK_BITS = 12;

const FORMAT_VERSION = 1;
/** "CDFL", in the header field where SQLite files name their application. */
const APPLICATION_ID = 0x4344464c;
const BUSY_TIMEOUT_MS = 15_000;
const MOST_STATEMENTS = 300;
const MOST_SPARES = 4;

const TABLES = ["resources", "counters", "nodes", "raw_rows", "edges", "links"];
const SCHEMA = `
  CREATE TABLE resources (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (kind, key));
  CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
  CREATE TABLE nodes (
    id INTEGER PRIMARY KEY, space TEXT NOT NULL, external_id TEXT NOT NULL, version INTEGER NOT NULL,
    created INTEGER NOT NULL, updated INTEGER NOT NULL, deleted INTEGER, change INTEGER NOT NULL,
    type TEXT, data TEXT NOT NULL
  );
  CREATE UNIQUE INDEX nodes_by_key ON nodes (external_id, space);
  CREATE INDEX nodes_by_change ON nodes (change);
  CREATE INDEX nodes_by_block_and_time ON nodes (id >> ${BLOCK_BITS}, updated);
  CREATE TABLE raw_rows (
    id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, key TEXT NOT NULL, updated INTEGER NOT NULL,
    columns TEXT NOT NULL
  );
  CREATE UNIQUE INDEX raw_rows_by_key ON raw_rows (table_id, key);
  CREATE INDEX raw_rows_by_table ON raw_rows (table_id);
  PRAGMA application_id = ${APPLICATION_ID};
  PRAGMA user_version = ${FORMAT_VERSION};
`;

/**
 * Added to a file that lacks them. `links` has each node that has ever pointed at a target, and is an index for
 * traversals: a reader checks the value itself.
 */
const GRAPH_SCHEMA = `
  CREATE TABLE edges (
    id INTEGER PRIMARY KEY, space TEXT NOT NULL, external_id TEXT NOT NULL, version INTEGER NOT NULL,
    created INTEGER NOT NULL, updated INTEGER NOT NULL, deleted INTEGER, change INTEGER NOT NULL,
    type TEXT NOT NULL, data TEXT NOT NULL, start_node TEXT NOT NULL, end_node TEXT NOT NULL
  );
  CREATE UNIQUE INDEX edges_by_key ON edges (external_id, space);
  CREATE INDEX edges_by_change ON edges (change);
  CREATE INDEX edges_by_start ON edges (start_node);
  CREATE INDEX edges_by_end ON edges (end_node);
  CREATE TABLE links (target TEXT NOT NULL, node_id INTEGER NOT NULL, PRIMARY KEY (target, node_id)) WITHOUT ROWID;
  ${linksOf("TRUE")};
`;

/** SQL that notes where the single direct relations of the chosen nodes `n` point. */
export function linksOf(chosen: string): string {
  return `INSERT OR IGNORE INTO links SELECT (p.value ->> 'space') || ':' || (p.value ->> 'externalId'), n.id
    FROM nodes n, json_each(n.data) c, json_each(c.value) p WHERE ${chosen} AND p.type = 'object'`;
}

/**
 * libsql frees a connection only once its statements have been garbage collected, which a busy loop can put off
 * for gigabytes. So a closed in-memory database is emptied and used again.
 */
const spares: Database[] = [];

export class Database {
  private readonly statements = new Map<string, Libsql.Statement<[SqlValue[]]>>();

  private constructor(
    private readonly connection: Libsql.Database,
    private readonly isInMemory: boolean,
  ) {}

  /** `upgrade` brings the content of a file up to date. */
  static open(path: string, upgrade?: (database: Database) => void): Database {
    if (path !== ":memory:") return Database.openFile(resolve(path), upgrade);
    const spare = spares.pop();
    if (spare) return spare;
    const connection = new Libsql(path);
    connection.exec(SCHEMA + GRAPH_SCHEMA);
    return new Database(connection, true);
  }

  private static openFile(path: string, upgrade?: (database: Database) => void): Database {
    let connection: Libsql.Database | undefined;
    try {
      mkdirSync(dirname(path), { recursive: true });
      // It will hold record text, from files of any mode. SQLite gives its side files the same mode.
      if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
      connection = new Libsql(path);
      const database = new Database(connection, false);
      database.setUpFile(path);
      upgrade?.(database);
      return database;
    } catch (cause) {
      connection?.close();
      if (cause instanceof ExtractorError) throw cause;
      const remedy = "Give the path of a local project, or a new file name in a folder that you can write to.";
      throw new ExtractorError(`Could not open ${path} as a local project: ${messageOf(cause)}. ${remedy}`, { cause });
    }
  }

  all<Row extends SqlValue[]>(sql: string, parameters: SqlValue[] = []): Row[] {
    return this.statement(sql).all(parameters) as Row[];
  }

  get<Row extends SqlValue[]>(sql: string, parameters: SqlValue[] = []): Row | undefined {
    return this.statement(sql).get(parameters) as Row | undefined;
  }

  /** The one number that `sql` selects, or 0 when there is none. */
  number(sql: string, parameters: SqlValue[] = []): number {
    return this.get<[number | null]>(sql, parameters)?.[0] ?? 0;
  }

  run(sql: string, parameters: SqlValue[]): void {
    this.statement(sql).run(parameters);
  }

  transaction<T>(kind: "read" | "write", work: () => T): T {
    this.connection.exec(kind === "write" ? "BEGIN IMMEDIATE" : "BEGIN");
    try {
      const result = work();
      this.connection.exec("COMMIT");
      return result;
    } catch (error) {
      if (this.connection.inTransaction) this.connection.exec("ROLLBACK");
      throw error;
    }
  }

  close(): void {
    if (this.isInMemory) {
      this.connection.exec(TABLES.map((table) => `DELETE FROM ${table};`).join(""));
      if (spares.length < MOST_SPARES) return void spares.push(this);
    } else {
      // The real close comes with garbage collection, and the file should be whole before that.
      this.connection.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    }
    this.statements.clear();
    this.connection.close();
  }

  private statement(sql: string): Libsql.Statement<[SqlValue[]]> {
    let statement = this.statements.get(sql);
    if (!statement) {
      if (this.statements.size >= MOST_STATEMENTS) this.statements.clear();
      statement = this.connection.prepare<[SqlValue[]]>(sql);
      if (statement.reader) statement.raw();
      this.statements.set(sql, statement);
    }
    return statement;
  }

  private setUpFile(path: string): void {
    this.connection.exec(`PRAGMA busy_timeout = ${BUSY_TIMEOUT_MS}`);
    if (this.transaction("read", () => this.isBlank(path))) {
      // Another process may be setting it up too.
      this.transaction("write", () => this.isBlank(path) && this.connection.exec(SCHEMA));
    }
    const lacksGraph = (): boolean => this.number("SELECT count(*) FROM sqlite_schema WHERE name = 'edges'") === 0;
    if (this.transaction("read", lacksGraph)) {
      this.transaction("write", () => lacksGraph() && this.connection.exec(GRAPH_SCHEMA));
    }
    this.switchToWal();
    this.connection.exec("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -64000");
  }

  /** Refuses a file that is neither blank nor ours, before anything is written to it. */
  private isBlank(path: string): boolean {
    const application = this.number("PRAGMA application_id");
    const version = this.number("PRAGMA user_version");
    if (application === 0 && version === 0 && this.number("SELECT count(*) FROM sqlite_schema") === 0) return true;
    if (application !== APPLICATION_ID) {
      throw new ExtractorError(`${path} is another program's SQLite database, not a local project. Give another path.`);
    }
    if (version > FORMAT_VERSION) {
      throw new ExtractorError(
        `${path} has format version ${version}, and this release reads up to ${FORMAT_VERSION}. Upgrade, or give another path.`,
      );
    }
    return false;
  }

  /** This one pragma fails at once on a busy file, whatever the busy timeout. */
  private switchToWal(): void {
    const pauseMs = 10;
    for (let waitedMs = 0; ; waitedMs += pauseMs) {
      try {
        this.connection.exec("PRAGMA journal_mode = WAL");
        return;
      } catch (error) {
        if (!isBusy(error) || waitedMs >= BUSY_TIMEOUT_MS) throw error;
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pauseMs);
      }
    }
  }
}

export function isBusy(error: unknown): boolean {
  return messageOf(error).includes("database is locked");
}
