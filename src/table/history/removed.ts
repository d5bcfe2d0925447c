// Values that people removed are stored as hashes, as they may quote a text that is later deleted or masked.
import { isPlainObject, signatureOf } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { PropertyType } from "../../cdf/types.js";
import { itemsOf, valueKey } from "../../extract/merge/compare.js";

/** Equal for items that differ only in case, or in the parts that a finding lacks. */
function hashOfItem(item: Json, type: PropertyType): string {
  const stated = isPlainObject(item)
    ? Object.fromEntries(Object.entries(item).filter(([, part]) => part !== null))
    : item;
  return signatureOf(valueKey(stated, type).toLowerCase());
}

/** `earlier`, and the items of `before` that `after` lacks. */
export function removedItems(before: Json, after: Json, type: PropertyType, earlier: string[] = []): string[] {
  if (before === after && earlier.length === 0) return [];
  const kept = itemsOf(after).map((item) => hashOfItem(item, type));
  const all = [...earlier, ...itemsOf(before).map((item) => hashOfItem(item, type))];
  return [...new Set(all)].filter((hash) => !kept.includes(hash));
}

export function withoutRemoved(answer: Json, removed: string[], type: PropertyType): Json {
  const items = itemsOf(answer).filter((item) => !removed.includes(hashOfItem(item, type)));
  return type.list ? items : (items[0] ?? null);
}
