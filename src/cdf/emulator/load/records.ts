import { chunks, lookUp, sha256, signatureOf, stableJson } from "../../../base/data.js";
import type { Json } from "../../../base/json.js";
import { isEmpty, isSame, itemsOf, valueKey, without } from "../../../extract/merge/compare.js";
import type { Cdf } from "../../client.js";
import { nodeName, valuesIn, viewName, viewReference } from "../../ids.js";
import { MAX_NODES_A_REQUEST, readNodes } from "../../nodes.js";
import { RawTable } from "../../raw.js";
import type { Node, NodeId, PropertyType, View } from "../../types.js";

/** One row of a file. A null value is a blank cell. */
export interface FileRecord {
  id: NodeId;
  values: Record<string, Json>;
}

export type LoadCounts = { created: number; changed: number; unchanged: number };

/** What the last load gave a node: a signature for each item of each property. It tells ours from extracted. */
type Receipt = { id: NodeId; items: Record<string, string[]> };

/** Writes what changed in the file since the last load, and leaves what was extracted meanwhile. */
export async function loadRecords(cdf: Cdf, view: View, records: FileRecord[]): Promise<LoadCounts> {
  const table = receiptsOf(view);
  const receipts = new Map((await table.all(cdf)).map(({ key, columns }) => [key, columns]));
  const counts = { created: 0, changed: 0, unchanged: 0 };
  for (const part of chunks(records, MAX_NODES_A_REQUEST)) {
    const ids = part.map(({ id }) => id);
    const nodes = await readNodes(cdf, view, ids);
    const loads = part.map((row) => loadOf(view, row, nodes.get(nodeName(row.id)), receipts.get(receiptKey(row.id))));
    const changed = loads.filter(({ effect }) => effect !== "unchanged");
    await writeNodes(cdf, view, changed);
    const rows = loads.map(({ id, receipt }) => ({ key: receiptKey(id), columns: receipt }));
    const news = rows.filter(({ key, columns }) => stableJson(columns) !== stableJson(receipts.get(key)));
    await table.put(cdf, news);
    for (const { effect } of loads) counts[effect]++;
  }
  return counts;
}

/** Deletes the nodes that earlier loads made and that are not among `kept`. */
export async function removeOtherRecords(cdf: Cdf, view: View, kept: FileRecord[]): Promise<void> {
  const table = receiptsOf(view);
  const keptKeys = new Set(kept.map(({ id }) => receiptKey(id)));
  const gone = (await table.all(cdf, ["id"])).filter(({ key }) => !keptKeys.has(key));
  for (const part of chunks(gone, MAX_NODES_A_REQUEST)) {
    await cdf.call({
      method: "POST",
      path: "/models/instances/delete",
      body: { items: part.map(({ columns }) => ({ instanceType: "node", ...columns.id })) },
      purpose: `remove records from ${viewName(view)}`,
      needs: "dataModelInstancesAcl WRITE",
    });
    const keys = part.map(({ key }) => key);
    await table.delete(cdf, keys);
  }
}

function receiptsOf({ space, externalId }: View): RawTable<Receipt> {
  return new RawTable("ai_extractor_loads", signatureOf([space, externalId]));
}

const receiptKey = (id: NodeId): string => sha256(nodeName(id));

interface RecordLoad extends FileRecord {
  effect: keyof LoadCounts;
  receipt: Receipt;
}

function loadOf(view: View, { id, values }: FileRecord, node: Node | undefined, last: Receipt | undefined): RecordLoad {
  const changes: Record<string, Json> = {};
  const items = { ...last?.items };
  for (const [name, cell] of Object.entries(values)) {
    const type = lookUp(view.properties, name)?.type ?? { type: "text" };
    const current = lookUp(valuesIn(node, view), name) ?? null;
    const next = nextValue(cell, current, lookUp(last?.items, name) ?? [], type);
    if (!node || !isSame(next, current, type)) changes[name] = next;
    items[name] = signatures(cell, type);
  }
  const effect = !node ? "created" : Object.keys(changes).length > 0 ? "changed" : "unchanged";
  return { id, values: changes, effect, receipt: { id, items } };
}

function nextValue(cell: Json, current: Json, loaded: string[], type: PropertyType): Json {
  if (isEmpty(current)) return cell;
  if (signatures(cell, type).join() === loaded.join()) return current;
  const notLoaded = itemsOf(current).filter((item) => !loaded.includes(signatures(item, type).join()));
  if (!type.list) return cell ?? notLoaded[0] ?? null;
  const merged = [...itemsOf(cell), ...without(notLoaded, itemsOf(cell), type)];
  return merged.length > 0 ? merged : null;
}

function signatures(value: Json, type: PropertyType): string[] {
  return itemsOf(value).map((item) => signatureOf(valueKey(item, type)));
}

async function writeNodes(cdf: Cdf, view: View, records: FileRecord[]): Promise<void> {
  if (records.length === 0) return;
  const items = records.map(({ id, values }) => ({
    instanceType: "node",
    ...id,
    sources: [{ source: viewReference(view), properties: values }],
  }));
  await cdf.call({
    method: "POST",
    path: "/models/instances",
    body: { items, autoCreateDirectRelations: true },
    purpose: `load records into ${viewName(view)}`,
    needs: "dataModelInstancesAcl WRITE",
  });
}
