import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** Node 24 would take twice as much, and half of it costs a fifth more CPU. */
const YOUNG_HEAP_BYTES = 64e6;
/** Node 20's own limit on the young heap, which only a long command reaches. */
const LONG_COMMAND_BYTES = 32e6;
const CHECK_EVERY_MS = 50;

/** Keeps the heap of a long command small. A running V8 takes no limit on its young heap, so its growth is switched off. */
export function limitHeapGrowth(): void {
  // Once some rows have been kept, V8 would put all later ones in the old heap, where they cost far more to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  setInterval(() => {
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space");
    const size = young?.space_size ?? 0;
    setFlagsFromString(`--semi-space-growth-factor=${size >= YOUNG_HEAP_BYTES ? 1 : 2}`);
    // Left to itself, V8 lets the garbage of finished requests grow to four times what is in use.
    if (size >= LONG_COMMAND_BYTES) setFlagsFromString("--heap-growing-percent=30");
  }, CHECK_EVERY_MS).unref();
}
