import { chunks } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import type { Node } from "../../cdf/types.js";
import { isHeld } from "../../extract/merge/property-state.js";
import type { ExpandedNode } from "../../extract/related/related.js";
import type { InstanceRow } from "../state/row-codec.js";
import { rowKey } from "../state/tables.js";
import { ChangedRecords } from "./changed.js";
import type { RunContext } from "./context.js";
import { heldRecords, judgementFor } from "./held.js";
import type { SelectedRecord } from "./record.js";
import { dueFailures } from "./retries.js";
import { Selector } from "./selector.js";

/** The records that the next runs would work on, in their order. It writes nothing, and asks no model. `onWaiting` is called for each that waits for a file. */
export async function* backlogOf(context: RunContext, onWaiting?: () => void): AsyncGenerator<SelectedRecord> {
  const { plan, store } = context;
  const cdf = context.cdf();
  const selector = new Selector(context);
  const seenFailures = new Set<string>();
  const seenHeld = new Set<string>();
  const isJudged = context.validity.policy !== undefined || !plan.labelled;
  async function* withWork(nodes: Node[], rows?: Map<string, InstanceRow>): AsyncGenerator<SelectedRecord> {
    if (!rows) await store.rows.expect(cdf, nodes.length);
    for (const part of chunks(nodes, 200)) {
      for (const selected of await Promise.all(part.map((node) => selector.select(node, rows?.get(rowKey(node)))))) {
        if (!selected?.needs.some(({ need }) => need.kind !== "nothing")) continue;
        if (store.failures.get(selected.key)) seenFailures.add(selected.key);
        if (Object.values(selected.row?.properties ?? {}).some(isHeld)) seenHeld.add(selected.key);
        yield selected;
      }
    }
  }
  // The feed gives a record once for itself, and again for each relation that changed.
  const seen = new DigestIndex();
  const changed = new ChangedRecords(context);
  for await (const batches of changed.feed()) {
    const unseen = batches.flatMap(({ nodes }) => nodes).filter((node) => seen.get(rowKey(node)) === undefined);
    for (const node of unseen) seen.set(rowKey(node), 1);
    for (const { waitsFor } of unseen as ExpandedNode[]) if (waitsFor) onWaiting?.();
    yield* withWork(unseen);
  }
  if (changed.watching.timeout) context.log.warn(changed.watching.timeout.message);
  const judgement = judgementFor(store.metadata.held_judgement, context.validity.policy);
  for await (const { nodes, rows } of judgement?.is_done === false && isJudged
    ? heldRecords(context, judgement.cursor)
    : []) {
    const unseen = nodes.filter((node) => !seenHeld.has(rowKey(node)));
    yield* withWork(unseen, rows);
  }
  for await (const { nodes } of dueFailures(context)) {
    yield* withWork(nodes.filter((node) => !seenFailures.has(rowKey(node))));
  }
}
