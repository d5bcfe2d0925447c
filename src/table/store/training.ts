import type { JsonByKey } from "../../dataset/training/store.js";
import type { LockedDatabase } from "./sqlite.js";

const SCHEMA = "CREATE TABLE IF NOT EXISTS lessons (key TEXT PRIMARY KEY, value TEXT NOT NULL)";

/** The trained model, and the language model's answers to coded records. Starting over keeps them. */
export class FileTraining implements JsonByKey {
  constructor(private readonly database: LockedDatabase) {}

  get<T>(key: string): T | undefined {
    return this.exists ? this.database.json<T>("SELECT value FROM lessons WHERE key = ?", key) : undefined;
  }

  put(key: string, value: unknown): void {
    this.database.run(SCHEMA);
    this.database.run("INSERT OR REPLACE INTO lessons VALUES (?, ?)", key, JSON.stringify(value));
  }

  clear(): void {
    if (this.exists) this.database.run("DELETE FROM lessons");
  }

  /** The checks stay, as they are paid for and hold no text. */
  dropModel(): void {
    if (this.exists) this.database.run("DELETE FROM lessons WHERE key NOT LIKE 'checks.%'");
  }

  /** Takes the checks of another file, for the definitions that this one has none for. */
  adoptChecks(other: FileTraining): void {
    const sql = "SELECT json_group_array(key) FROM lessons WHERE key LIKE 'checks.%'";
    for (const key of (other.exists && other.database.json<string[]>(sql)) || []) {
      if (this.get(key) === undefined) this.put(key, other.get(key));
    }
  }

  private get exists(): boolean {
    return Boolean(this.database.value("SELECT count(*) FROM sqlite_schema WHERE name = 'lessons'"));
  }
}
