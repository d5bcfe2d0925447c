import type { Database } from "./database.js";
import { parseJson, toJson } from "./json.js";

/** Small JSON documents by kind and key: everything but nodes and RAW rows. */
export class Resources {
  constructor(private readonly database: Database) {}

  get<T>(kind: string, key: string | number): T | undefined {
    const sql = "SELECT value FROM resources WHERE kind = ? AND key = ?";
    const row = this.database.get<[string]>(sql, [kind, String(key)]);
    return row && parseJson<T>(row[0]);
  }

  /** In the order of first storing. */
  list<T>(kind: string): T[] {
    const sql = "SELECT value FROM resources WHERE kind = ? ORDER BY rowid";
    return this.database.all<[string]>(sql, [kind]).map(([value]) => parseJson<T>(value));
  }

  put<T>(kind: string, key: string | number, value: T): T {
    const sql = "INSERT INTO resources VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET value = excluded.value";
    this.database.run(sql, [kind, String(key), toJson(value)]);
    return value;
  }

  delete(kind: string, key: string | number): void {
    this.database.run("DELETE FROM resources WHERE kind = ? AND key = ?", [kind, String(key)]);
  }

  /** The next of 1, 2, 3… in a named series. */
  nextId(series = "id"): number {
    this.database.run("INSERT INTO counters VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1", [series]);
    return this.lastId(series);
  }

  lastId(series: string): number {
    return this.database.number("SELECT value FROM counters WHERE name = ?", [series]);
  }
}
