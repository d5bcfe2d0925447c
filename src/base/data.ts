import { hash } from "node:crypto";
import { isPlainObject } from "./json.js";

export { isPlainObject, jsonIn } from "./json.js";

/** `record[key]`, where users choose the key and "constructor" must not find Object's. */
export function lookUp<T>(record: Readonly<Record<string, T>> | undefined, key: string): T | undefined {
  return record && Object.hasOwn(record, key) ? record[key] : undefined;
}

/** JSON that does not depend on the order of keys. */
export function stableJson(value: unknown): string {
  if (typeof value !== "object") return JSON.stringify(value);
  return JSON.stringify(value, (_key, part: unknown) =>
    isPlainObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

export function sha256(text: string): string {
  return hash("sha256", text, "hex");
}

export function signatureOf(value: unknown): string {
  return sha256(stableJson(value)).slice(0, 16);
}

/** `compute`, which keeps its results for up to `most` texts, and then starts anew. */
export function memoized<T>(compute: (text: string) => T, most: number): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    if (results.has(text)) return results.get(text) as T;
    if (results.size >= most) results.clear();
    const result = compute(text);
    results.set(text, result);
    return result;
  };
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

/** Splits items into runs of at most `maxCount` items and, where one item allows, `maxSize` in all. */
export function chunksBySize<T>(
  items: readonly T[],
  maxCount: number,
  maxSize: number,
  sizeOf: (item: T) => number,
): T[][] {
  const runs: T[][] = [];
  let size = 0;
  for (const item of items) {
    const itemSize = sizeOf(item);
    const run = runs.at(-1);
    if (run && run.length < maxCount && size + itemSize <= maxSize) {
      run.push(item);
      size += itemSize;
    } else {
      runs.push([item]);
      size = itemSize;
    }
  }
  return runs;
}

/** `{ ...base, ...more }`, for what is done for every record: in Node 20 a spread that gains keys costs many times as much. */
export function extended<Base extends object, More extends object>(base: Base, more: More): Base & More {
  return Object.assign({}, base, more);
}
