import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** Node 20's own limit. Node 24 would take another 150 MB, and a smaller one costs up to half as much CPU again. */
const YOUNG_HEAP_BYTES = 32e6;
const CHECK_EVERY_MS = 50;

/** Keeps the heap of a long command small. A running V8 takes no limit on its young heap, so its growth is switched off. */
export function limitHeapGrowth(): void {
  setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    const isFull = (young?.space_size ?? 0) >= YOUNG_HEAP_BYTES;
    setFlagsFromString(`--semi-space-growth-factor=${isFull ? 1 : 2}`);
    // Left to itself, V8 lets the garbage of finished requests grow to four times what is in use.
    if (isFull) setFlagsFromString("--heap-growing-percent=30");
  }, CHECK_EVERY_MS).unref();
}
