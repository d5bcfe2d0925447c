export function addTo<Key>(counts: Map<Key, number>, key: Key, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export function countsOf<Key>(keys: Iterable<Key>): Map<Key, number> {
  const counts = new Map<Key, number>();
  for (const key of keys) addTo(counts, key);
  return counts;
}

export function commonestFirst<Key>(counts: Map<Key, number>): Key[] {
  return [...counts].sort((a, b) => b[1] - a[1]).map(([key]) => key);
}

export function entryIn<Key, Value>(map: Map<Key, Value>, key: Key, create: () => Value): Value {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as Value;
}

export const sumOf = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);

/** At most `count` items from all over the list, in their order. The steps are uneven, so rows that alternate are all met. */
export function spread<Item>(items: Item[], count: number): Item[] {
  const step = items.length / count;
  if (step <= 1) return items;
  const within = (index: number): number => Math.floor(((index * Math.SQRT2) % 1) * Math.floor(step));
  return Array.from({ length: count }, (_, index) => items[Math.floor(index * step) + within(index)] as Item);
}
