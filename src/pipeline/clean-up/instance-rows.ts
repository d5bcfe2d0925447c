import { isoTime } from "../../base/clock.js";
import { chunks } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName } from "../../cdf/ids.js";
import { readNodes } from "../../cdf/nodes.js";
import { hasNode } from "../../cdf/queries.js";
import type { RawRow } from "../../cdf/raw.js";
import type { NodeId } from "../../cdf/types.js";
import { withoutFreeText } from "../../extract/merge/free-text.js";
import type { RunContext } from "../select/context.js";
import { DamagedRow, decodeRow, encodeRow, type InstanceRow, withoutRejections } from "../state/row-codec.js";
import { idOf } from "../state/rows.js";
import { isKeyOf, rowKey } from "../state/tables.js";
import { outdated } from "./outdated.js";

/** A node that comes back within this time, as after a source's reload, keeps its answers, except free text. */
const KEPT_AFTER_DELETION_MS = 30 * 24 * 3_600_000;
const COLUMNS = ["instance_space", "instance_external_id", "deleted_since", "rejection_hash"];
const ROWS_A_WRITE = 500;
const HOLDS_TEXT = /"(quote|rejection)":"[^"]/;

/** Earlier releases stored the words of quotes. Writing a row again leaves them out, so this is needed once. */
export async function* removeQuotes(
  context: RunContext,
  { cursor, has_no_quotes }: { cursor?: string; has_no_quotes?: boolean },
): AsyncGenerator<string | undefined> {
  if (has_no_quotes) return;
  const pages = context.store.tables.table<InstanceRow>().resume(context.cdf("cleaning"), { limit: 2000 }, cursor);
  for await (const { items, nextCursor } of pages) {
    const quoting = items.filter(({ columns }) => HOLDS_TEXT.test(JSON.stringify(columns.properties ?? null)));
    await rewrite(context, quoting, (row) => row);
    yield nextCursor;
  }
}

/** Removes the rejections whose text is gone, and in time the rows of deleted nodes. It lists only small columns. */
export async function* cleanInstanceRows(
  context: RunContext,
  { cursor }: { cursor?: string },
): AsyncGenerator<string | undefined> {
  const { plan, store } = context;
  const cdf = context.cdf("cleaning");
  const table = store.tables.table<InstanceRow>();
  for await (const { items, nextCursor } of table.resume(cdf, { columns: COLUMNS, limit: 5000 }, cursor)) {
    const rows = items.filter(({ key, columns }) => isKeyOf(key, idOf(columns))).map(({ columns }) => columns);
    const deleted = await deletedAmong(cdf, rows.map(idOf));
    const isDeleted = (row: InstanceRow): boolean => deleted.has(nodeName(idOf(row)));
    const nowMs = cdf.serverNow();
    const isExpired = (row: InstanceRow): boolean =>
      isDeleted(row) && nowMs - Date.parse(row.deleted_since ?? "") > KEPT_AFTER_DELETION_MS;
    await table.delete(context.cdf("committing"), rows.filter(isExpired).map(keyOf));

    const rejecting = rows.filter(({ rejection_hash }) => rejection_hash);
    const lapsed = new Set((await outdated(cdf, plan, rejecting, ({ rejection_hash }) => rejection_hash)).map(keyOf));
    const changed = rows.filter((row) => lapsed.has(keyOf(row)) || isDeleted(row) !== Boolean(row.deleted_since));
    for (const keys of chunks(changed.map(keyOf), ROWS_A_WRITE)) {
      const whole = await Promise.all(keys.map(async (key) => ({ key, columns: (await table.get(cdf, key)) ?? {} })));
      await rewrite(context, whole, (stored) => {
        const row = lapsed.has(keyOf(stored)) ? withoutRejections(stored) : stored;
        if (!isDeleted(row)) return { ...row, deleted_since: undefined };
        const properties = withoutFreeText(plan.rules, row.properties);
        return { ...row, properties, deleted_since: row.deleted_since ?? isoTime(nowMs) };
      });
    }
    yield nextCursor;
  }
}

const keyOf = (row: InstanceRow): string => rowKey(idOf(row));

/** Each row keeps its digest, so its node is still passed over. A damaged row is never written to. */
async function rewrite(
  { cdf, store }: RunContext,
  rows: RawRow<object>[],
  change: (row: InstanceRow) => InstanceRow,
): Promise<void> {
  const table = store.tables.table();
  const changed = rows.flatMap(({ key, columns }) => {
    const row = decodeRow(table.name, key, columns);
    return row instanceof DamagedRow ? [] : [{ key, columns: encodeRow(change(row)) }];
  });
  await table.put(cdf("committing"), changed);
}

/** By `nodeName`. CDF hides a space that may not be read, so a node counts as deleted only where its space shows another. */
async function deletedAmong(cdf: Cdf, ids: NodeId[]): Promise<Set<string>> {
  const found = await readNodes(cdf, undefined, ids);
  const missing = ids.filter((id) => !found.has(nodeName(id)));
  const readable = new Set([...found.values()].map(({ space }) => space));
  for (const space of new Set(missing.map((id) => id.space))) {
    if (readable.has(space)) continue;
    if (await hasNode(cdf, { equals: { property: ["node", "space"], value: space } })) readable.add(space);
  }
  return new Set(missing.filter(({ space }) => readable.has(space)).map(nodeName));
}
