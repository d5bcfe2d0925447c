import { isPlainObject } from "../../../base/data.js";
import { ApiError } from "../errors.js";
import type { ApiCall } from "../route.js";

/** A list, or one result set of a query or a sync. */
export interface Read {
  name?: string;
  filter?: unknown;
  /** The result set that it starts from. */
  from?: string;
}

const SCAN = { code: "unfilteredContainerScan", category: "filtering", grade: "D" };
const SYNC = { code: "syncMissingSpaceFilter", category: "sync", grade: "C" };

/** The `debug` of a reply. Of CDF's notices it has only those that a read with no space draws. */
export function debugOf({ quirks }: ApiCall, reads: Read[], isSync = false): { notices: object[] } {
  const notices = reads
    .filter(({ filter, from }) => from === undefined && !namesSpace(filter))
    .flatMap(({ name }) =>
      [
        ...(isSync ? [{ ...SYNC, hint: "The sync has no filter on space." }] : []),
        { ...SCAN, hint: "The read scans its containers in every space." },
      ].map((notice) => ({ ...notice, level: "warning", resultExpression: name })),
    );
  if (notices.length > 0 && quirks.readWithoutSpace === "timesOut") {
    throw new ApiError(408, "Graph query timed out. Reduce load or contention, or optimise your query.", { notices });
  }
  return { notices };
}

function namesSpace(filter: unknown): boolean {
  if (!isPlainObject(filter)) return false;
  if (Array.isArray(filter.and)) return filter.and.some(namesSpace);
  if (Array.isArray(filter.or)) return filter.or.every(namesSpace);
  const comparison = filter.equals ?? filter.in;
  const isOfSpace = isPlainObject(comparison) && /^(node|edge),space$/.test(String(comparison.property));
  return isOfSpace || "instanceReferences" in filter;
}
