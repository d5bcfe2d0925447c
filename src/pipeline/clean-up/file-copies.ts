import { readDocuments } from "../../cdf/documents.js";
import { hasStatus } from "../../cdf/errors.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { RunContext } from "../select/context.js";
import { isKeyOf } from "../state/tables.js";

/** Deletes the copies of files that are gone, replaced or no longer read, and those from before a `clearHistory`. */
export async function* cleanFileCopies(
  { cdf, plan, store: { tables, metadata } }: RunContext,
  { cursor }: { cursor?: string },
): AsyncGenerator<string | undefined> {
  const table = tables.table<{ file?: unknown }>("_files");
  const clearedMs = Date.parse(metadata.history_cleared_at ?? "") || 0;
  try {
    for await (const { items, nextCursor } of table.resume(
      cdf("cleaning"),
      { columns: ["file"], limit: 2000 },
      cursor,
    )) {
      const copies = items.map(({ key, columns, lastUpdatedTime: writtenMs }) => {
        const id = parseNodeName(String(columns.file ?? key));
        const mayStay = id && isKeyOf(key, id) && plan.related.hasFiles && writtenMs >= clearedMs;
        return { key, writtenMs, id: mayStay ? id : undefined };
      });
      const documents = await readDocuments(
        cdf("cleaning"),
        copies.flatMap(({ id }) => id ?? []),
      );
      const old = copies.filter(({ id, writtenMs }) => {
        const indexedMs = id && documents.get(nodeName(id))?.lastIndexedTime;
        return indexedMs === undefined || indexedMs > writtenMs;
      });
      await table.delete(
        cdf("committing"),
        old.map(({ key }) => key),
      );
      yield nextCursor;
    }
  } catch (error) {
    // A group that the user wrote may not grant the table to a pipeline that reads no files.
    if (!hasStatus(error, 403)) throw error;
  }
}
