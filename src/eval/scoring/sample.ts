import { sha256 } from "../../base/data.js";

/**
 * A shuffle that depends only on the seed and each item's name. So a sample does not change with the order of the
 * records, and a larger one holds every smaller one.
 */
export function shuffled<T>(items: T[], seed: number, nameOf: (item: T) => string): T[] {
  return items
    .map((item) => ({ item, rank: Number.parseInt(sha256(`${seed}:${nameOf(item)}`).slice(0, 13), 16) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ item }) => item);
}
