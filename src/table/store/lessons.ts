import type { LockedDatabase } from "./sqlite.js";

const SCHEMA = "CREATE TABLE IF NOT EXISTS lessons (key TEXT PRIMARY KEY, value TEXT NOT NULL)";

/** What was learned from a file's labels, and the model's answers to them, as JSON by key. Starting over keeps them. */
export class FileLessons {
  constructor(private readonly database: LockedDatabase) {}

  get<T>(key: string): T | undefined {
    if (!this.database.value("SELECT count(*) FROM sqlite_schema WHERE name = 'lessons'")) return undefined;
    return this.database.json<T>("SELECT value FROM lessons WHERE key = ?", key);
  }

  put(key: string, value: unknown): void {
    this.database.run(SCHEMA);
    this.database.run("INSERT OR REPLACE INTO lessons VALUES (?, ?)", key, JSON.stringify(value));
  }
}
