import { createHash } from "node:crypto";
import { refuse } from "./errors.js";
import { toJson } from "./json.js";

type Paging = { limit: number; cursor?: string | null };

function digest(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 12);
}

/** An opaque cursor that only the same `query` can use. Its padding brings it to `length`. */
export function writeCursor(query: unknown, position: unknown, length = 0): string {
  const content = `${digest(toJson(query))}.${Buffer.from(toJson(position)).toString("base64url")}`;
  return `${digest(content)}.${content}.`.padEnd(length, "A");
}

export function readCursor<Position>(cursor: string, query: unknown, { anyQuery = false } = {}): Position {
  const [checksum, queryDigest, position = ""] = cursor.split(".");
  if (checksum !== digest(`${queryDigest}.${position}`)) refuse("Invalid cursor.");
  if (!anyQuery && queryDigest !== digest(toJson(query))) refuse("Invalid cursor: it belongs to another query.");
  return JSON.parse(Buffer.from(position, "base64url").toString());
}

/** One page of a list that is small enough to hold. */
export function pageOf<T>(all: T[], query: unknown, { limit, cursor }: Paging): { items: T[]; nextCursor?: string } {
  const start = cursor ? readCursor<number>(cursor, query) : 0;
  const end = start + limit;
  return { items: all.slice(start, end), nextCursor: end < all.length ? writeCursor(query, end) : undefined };
}
