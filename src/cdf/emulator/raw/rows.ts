import * as z from "zod";
import { isPlainObject } from "../../../base/data.js";
import { readCursor, writeCursor } from "../cursors.js";
import { identifier, itemsBody, queryLimit, refuse } from "../errors.js";
import { JsonText, parseJson, toJson } from "../json.js";
import { defaultOrderSql } from "../quirks.js";
import { Routes } from "../route.js";
import { columnPicker } from "./columns.js";
import { notFound, openRawTable, parentQuery } from "./tables.js";

const TABLE = "/raw/dbs/{db}/tables/{table}";
const MOST_ROWS = 10_000;
const MOST_ROW_BYTES = 5 * 2 ** 20;
const LONGEST_VALUE = 2_621_440;

type Columns = Record<string, unknown>;

/** What is left to read: places in the default order and times, each `after` exclusive and `until` inclusive. */
interface Slice {
  after: number;
  until: number;
  afterTime: number;
  untilTime: number;
  page: number;
}

const rowKey = z.object({ key: identifier(1024) });
const rowKeys = itemsBody(rowKey, MOST_ROWS);
const rowsToInsert = itemsBody(
  rowKey.extend({ columns: z.custom<Columns>(isPlainObject, "must be an object") }),
  MOST_ROWS,
);
const timeQuery = z.object({
  minLastUpdatedTime: z.coerce.number().int().min(0).default(Number.MIN_SAFE_INTEGER),
  maxLastUpdatedTime: z.coerce.number().int().min(0).default(Number.MAX_SAFE_INTEGER),
});
const cursorsQuery = timeQuery.extend({ numberOfCursors: queryLimit(10, 10_000) });
const rowsQuery = timeQuery.extend({
  limit: queryLimit(25, MOST_ROWS),
  cursor: z.string().optional(),
  columns: z.string().optional(),
});

export const rowRoutes = new Routes();

rowRoutes.post(`${TABLE}/rows`, (call) => {
  const { items } = call.body(rowsToInsert);
  const table = openRawTable(call, "WRITE", call.query(parentQuery).ensureParent);
  const sql = `INSERT INTO raw_rows (table_id, key, updated, columns) VALUES (?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET updated = excluded.updated, columns = excluded.columns WHERE columns <> excluded.columns`;
  for (const { key, columns } of items) call.database.run(sql, [table, key, call.now, columnsJson(key, columns)]);
});

function columnsJson(key: string, columns: Columns): string {
  const json = toJson(columns);
  if (Buffer.byteLength(json) > MOST_ROW_BYTES) refuse(`The columns of row '${key}' exceed ${MOST_ROW_BYTES} bytes.`);
  const isTooLong = (value: unknown): boolean =>
    (typeof value === "string" ? value : toJson(value)).length > LONGEST_VALUE;
  if (json.length > LONGEST_VALUE && Object.values(columns).some(isTooLong)) {
    refuse(`A value in row '${key}' exceeds ${LONGEST_VALUE} characters.`);
  }
  return json;
}

rowRoutes.post(`${TABLE}/rows/delete`, (call) => {
  const table = openRawTable(call, "WRITE");
  for (const { key } of call.body(rowKeys).items) {
    call.database.run("DELETE FROM raw_rows WHERE table_id = ? AND key = ?", [table, key]);
  }
});

rowRoutes.get(`${TABLE}/rows/{key}`, (call) => {
  const key = call.param("key");
  const slash = key.includes("/") ? call.quirks.encodedSlashInRawKey : "decoded";
  if (slash === "refused") refuse("The path holds an encoded slash.");
  const sql = "SELECT columns, updated FROM raw_rows WHERE table_id = ? AND key = ?";
  const row = call.database.get<[string, number]>(sql, [openRawTable(call, "READ"), key]);
  if (!row || slash === "notFound") throw notFound(call, "rows", { key });
  return { key, columns: parseJson(row[0]), lastUpdatedTime: row[1] };
});

function wholeTable({ minLastUpdatedTime, maxLastUpdatedTime }: z.infer<typeof timeQuery>): Slice {
  const until = Number.MAX_SAFE_INTEGER;
  return { after: -1, until, afterTime: minLastUpdatedTime, untilTime: maxLastUpdatedTime, page: 0 };
}

rowRoutes.get(`${TABLE}/rows`, (call) => {
  const table = openRawTable(call, "READ");
  const query = call.query(rowsQuery);
  const slice = query.cursor ? readCursor<Slice>(query.cursor, ["rows", table]) : wholeTable(query);
  const limit = call.quirks.shortRawPages ? shortened(query.limit, slice.page) : query.limit;
  const place = defaultOrderSql(call.quirks, "id");
  const { sql, paths, toColumns } = columnPicker(query.columns);
  const rows = call.database.all<[place: number, head: string, ...picked: (string | null)[]]>(
    `SELECT ${place}, '"key":' || json_quote(key) || ',"lastUpdatedTime":' || updated ${sql}
      FROM raw_rows INDEXED BY raw_rows_by_table
      WHERE table_id = ? AND ${place} > ? AND ${place} <= ? AND updated > ? AND updated <= ? ORDER BY 1 LIMIT ?`,
    [...paths, table, slice.after, slice.until, slice.afterTime, slice.untilTime, limit + 1],
  );
  const items = rows.slice(0, limit).map(([, head, ...picked]) => `{${head},"columns":${toColumns(picked)}}`);
  const rest = { ...slice, after: rows[limit - 1]?.[0] ?? slice.after, page: slice.page + 1 };
  const nextCursor = rows.length > limit ? `,"nextCursor":"${writeCursor(["rows", table], rest)}"` : "";
  return new JsonText(`{"items":[${items.join(",")}]${nextCursor}}`);
});

/** Half of what was asked for, and nothing on every third page. */
function shortened(limit: number, page: number): number {
  return page % 3 === 1 ? 0 : Math.ceil(limit / 2);
}

/** Cursors over disjoint slices that together cover the table. */
rowRoutes.get(`${TABLE}/cursors`, (call) => {
  const table = openRawTable(call, "READ");
  const query = call.query(cursorsQuery);
  const place = defaultOrderSql(call.quirks, "id");
  const first = call.database.number(`SELECT min(${place}) FROM raw_rows WHERE table_id = ?`, [table]);
  const last = call.database.number(`SELECT max(${place}) FROM raw_rows WHERE table_id = ?`, [table]);
  const width = Math.ceil((last - first + 1) / query.numberOfCursors);
  return Array.from({ length: query.numberOfCursors }, (_, index) => {
    const after = first - 1 + index * width;
    return writeCursor(["rows", table], { ...wholeTable(query), after, until: after + width });
  });
});
