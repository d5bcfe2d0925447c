import { chunks } from "../../base/data.js";
import type { Log } from "../../base/log.js";
import type { Cdf } from "../../cdf/client.js";
import { hasStatus } from "../../cdf/errors.js";
import { nodeName } from "../../cdf/ids.js";
import { MAX_NODES_A_REQUEST } from "../../cdf/nodes.js";
import { hasQuotes, withoutQuotes } from "../../extract/merge/quotes.js";
import type { Plan } from "../../extract/plan/plan.js";
import { hasFile } from "../../extract/related/relation.js";
import { readSnapshots } from "../commit/fresh.js";
import type { RunContext } from "../select/context.js";
import { decodeFailure, type FailureRow, hasMessages, withoutMessages } from "../state/failures.js";
import type { Reviews } from "../state/reviews.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";

type AboutNode = Parameters<typeof idOf>[0];

/** The rows that are about a text which their node does not have now, as far as this identity can see, or about a file. */
export async function outdated<Row extends AboutNode>(
  cdf: Cdf,
  plan: Plan,
  rows: Row[],
  textHashOf: (row: Row) => string | undefined,
): Promise<Row[]> {
  const found: Row[] = [];
  for (const part of chunks(rows, MAX_NODES_A_REQUEST)) {
    const ids = new Map(part.map(idOf).map((id) => [nodeName(id), id]));
    const snapshots = await readSnapshots(cdf, plan, [...ids.values()], "withFileVersions");
    for (const row of part) {
      const snapshot = snapshots.get(nodeName(idOf(row)));
      if (snapshot?.textHash !== textHashOf(row) || (snapshot && hasFile(snapshot))) found.push(row);
    }
  }
  return found;
}

/** The failures whose messages may quote a text that is gone. */
export function outdatedFailures(cdf: Cdf, plan: Plan, failures: FailureRow[]): Promise<FailureRow[]> {
  return outdated(cdf, plan, failures.filter(hasMessages), ({ source_text_hash }) => source_text_hash);
}

/** The rows stay, since the node may only be hidden from this identity. */
export async function* cleanFailures(
  { cdf, plan, store }: RunContext,
  { cursor }: { cursor?: string },
): AsyncGenerator<string | undefined> {
  const table = store.tables.table<FailureRow>("_failures");
  for await (const { items, nextCursor } of table.resume(cdf("cleaning"), { limit: 2000 }, cursor)) {
    const failures = items.flatMap(({ key, columns }) => decodeFailure(key, columns) ?? []);
    const cleaned = (await outdatedFailures(cdf("cleaning"), plan, failures)).map(withoutMessages);
    await table.put(
      cdf("committing"),
      cleaned.map((columns) => ({ key: rowKey(idOf(columns)), columns })),
    );
    yield nextCursor;
  }
}

/** Earlier releases kept the provenance's quotes with a decision. The decision itself stays whole. */
export async function cleanDecisions(cdf: Cdf, plan: Plan, reviews: Reviews, log: Log): Promise<void> {
  const quoting = (await reviews.all(cdf)).filter(({ provenance_before }) => hasQuotes(provenance_before));
  const cleaned = (await outdated(cdf, plan, quoting, ({ text_hash }) => text_hash)).map((review) => ({
    ...review,
    provenance_before: withoutQuotes(review.provenance_before, []),
  }));
  await reviews.put(cdf, cleaned).catch((error) => {
    if (!hasStatus(error, 403)) throw error;
    log.warn(
      `Decisions that quote a file, or a text which is gone: ${cleaned.length}. Only reviewers may write them, so start "review" once to remove the quotes.`,
    );
  });
}
