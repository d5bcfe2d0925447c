export const HASH_START = 0x811c9dc5;

/** One round of FNV-1a. */
export function extend(hash: number, code: number): number {
  return Math.imul(hash ^ code, 0x01000193);
}

/** Spreads a hash over all its bits, as an unsigned number. */
export function scatter(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x7feb352d);
  const twice = Math.imul(once ^ (once >>> 15), 0x846ca68b);
  return (twice ^ (twice >>> 16)) >>> 0;
}

/** Stored weights are found by these hashes: a change here needs a new format in `pack.ts`. */
export function hashOf(text: string, start = HASH_START): number {
  let hash = start;
  for (let index = 0; index < text.length; index++) hash = extend(hash, text.charCodeAt(index));
  return scatter(hash);
}

export function pairHash(first: number, second: number): number {
  return scatter(Math.imul(first, 0x9e3779b1) + (second | 0));
}

/** An order that looks random, and in which two items keep their places whatever else comes or goes. */
export function inHashOrder<T>(items: readonly T[], keyOf: (item: T) => string, start = HASH_START): T[] {
  return items
    .map((item) => ({ item, hash: hashOf(keyOf(item), start) }))
    .sort((a, b) => a.hash - b.hash)
    .map(({ item }) => item);
}

/** Shuffles in place, the same way for the same seed. */
export function shuffle(items: Int32Array, seed: number): void {
  for (let index = items.length - 1; index > 0; index--) {
    const other = pairHash(seed + 1, index) % (index + 1);
    const item = items[index] as number;
    items[index] = items[other] as number;
    items[other] = item;
  }
}
