import { chunks, chunksBySize } from "../base/data.js";
import type { Cdf, CdfRequest } from "./client.js";
import { hasStatus } from "./errors.js";

export interface RawRow<Columns> {
  key: string;
  columns: Columns;
}

type ListedRow<Columns> = RawRow<Columns> & { lastUpdatedTime: number };

type RowPage<Columns> = { items: ListedRow<Columns>[]; nextCursor?: string };
type Listing = { columns?: string[]; limit?: number; writtenAfterMs?: number };

const PAGE_ROWS = 10_000;
const SLICES = 4;
const WRITE_ROWS = 1_000;
const WRITE_CHARACTERS = 4_000_000;

/** One RAW table. A missing database or table reads as empty, and is created by the first write. */
export class RawTable<Columns extends object> {
  readonly name: string;
  private readonly path: string;

  constructor(database: string, table: string) {
    this.name = `${database}/${table}`;
    this.path = `/raw/dbs/${encodeURIComponent(database)}/tables/${encodeURIComponent(table)}/rows`;
  }

  async get(cdf: Cdf, key: string): Promise<Columns | undefined> {
    const path = `${this.path}/${encodeURIComponent(key)}`;
    const request = { ...this.describe("read"), method: "GET" as const, path };
    return (await unlessMissing(cdf.call<RawRow<Columns>>(request)))?.columns;
  }

  async *pages(cdf: Cdf, options: Listing = {}): AsyncGenerator<ListedRow<Columns>[]> {
    for await (const { items } of this.resume(cdf, options, undefined)) yield items;
  }

  /** Goes on from a cursor that an earlier page gave. If CDF no longer takes it, the listing starts over. */
  async *resume(cdf: Cdf, options: Listing, from: string | undefined): AsyncGenerator<RowPage<Columns>> {
    let cursor = from;
    do {
      const page = await this.page(cdf, options, cursor).catch((error) => {
        if (from && cursor === from && hasStatus(error, 400)) return "expired" as const;
        throw error;
      });
      if (page === "expired") return yield* this.resume(cdf, options, undefined);
      if (page) yield page;
      cursor = page?.nextCursor;
    } while (cursor);
  }

  /** What `pick` takes from each page, with several slices of the table read at once. */
  async gather<T>(
    cdf: Cdf,
    options: Pick<Listing, "columns" | "limit">,
    pick: (rows: RawRow<Columns>[]) => T[],
  ): Promise<T[]> {
    const request = {
      ...this.describe("read"),
      path: this.path.replace(/rows$/, "cursors"),
      query: { numberOfCursors: SLICES },
    };
    const starts = await unlessMissing(cdf.call<{ items: string[] }>({ ...request, method: "GET" }));
    const readSlice = async (start: string): Promise<T[][]> => {
      const picked: T[][] = [];
      for (let cursor: string | undefined = start; cursor; ) {
        const page: RowPage<Columns> | undefined = await this.page(cdf, options, cursor);
        picked.push(pick(page?.items ?? []));
        cursor = page?.nextCursor;
      }
      return picked;
    };
    return (await Promise.all(starts?.items.map(readSlice) ?? [])).flat(2);
  }

  async all(cdf: Cdf, columns?: string[]): Promise<RawRow<Columns>[]> {
    const rows: RawRow<Columns>[] = [];
    for await (const page of this.pages(cdf, { columns })) rows.push(...page);
    return rows;
  }

  /** Each row replaces all the columns of the one with its key. */
  async put(cdf: Cdf, rows: RawRow<Columns>[]): Promise<void> {
    for (const items of chunksBySize(rows, WRITE_ROWS, WRITE_CHARACTERS, (row) => JSON.stringify(row).length)) {
      const request = { path: this.path, query: { ensureParent: true }, body: { items }, holdsRecordData: true };
      await cdf.call({ ...this.describe("write"), method: "POST", ...request });
    }
  }

  async delete(cdf: Cdf, keys: string[]): Promise<void> {
    for (const part of chunks(keys, WRITE_ROWS)) {
      const body = { items: part.map((key) => ({ key })) };
      await unlessMissing(cdf.call({ ...this.describe("write"), method: "POST", path: `${this.path}/delete`, body }));
    }
  }

  private page(cdf: Cdf, options: Listing, cursor: string | undefined): Promise<RowPage<Columns> | undefined> {
    const query = {
      limit: options.limit ?? PAGE_ROWS,
      columns: options.columns?.join(","),
      minLastUpdatedTime: options.writtenAfterMs,
      cursor,
    };
    return unlessMissing(cdf.call({ ...this.describe("read"), method: "GET", path: this.path, query }));
  }

  private describe(action: "read" | "write"): Pick<CdfRequest, "purpose" | "needs" | "lane"> {
    return {
      purpose: `${action} the RAW table ${this.name}`,
      needs: `rawAcl ${action.toUpperCase()} on ${this.name}`,
      lane: "raw",
    };
  }
}

export async function listTables(cdf: Cdf, database: string): Promise<string[]> {
  const tables = cdf.list<{ name: string }>({
    path: `/raw/dbs/${encodeURIComponent(database)}/tables`,
    purpose: `list the tables of the RAW database ${database}`,
    needs: `rawAcl LIST on ${database}`,
  });
  return (await unlessMissing(tables))?.map(({ name }) => name) ?? [];
}

async function unlessMissing<T>(reply: Promise<T>): Promise<T | undefined> {
  try {
    return await reply;
  } catch (error) {
    // A proxy's 404 must not pass for a first run.
    if (hasStatus(error, 404) && error.isFromCdf) return undefined;
    throw error;
  }
}
