import { getHeapSpaceStatistics, setFlagsFromString } from "node:v8";

/** Node 24 would take twice as much, and half of it costs a fifth more CPU. */
const MOST_YOUNG_BYTES = 64e6;
/** Below it, frequent collections would cost a tenth more CPU and save little. */
const LARGE_OLD_BYTES = 80e6;
const CHECK_EVERY_MS = 50;

/** Left to itself, V8 lets garbage grow to three times what is in use. A running one takes no limits, only rates of growth. */
export function limitHeapGrowth(): void {
  // Once some rows have been kept, V8 would put all later ones in the old heap, where they cost far more to collect.
  setFlagsFromString("--no-allocation-site-pretenuring");
  setInterval(() => {
    setFlagsFromString(`--semi-space-growth-factor=${sizeOf("new_space") < MOST_YOUNG_BYTES ? 2 : 1}`);
    setFlagsFromString(`--heap-growing-percent=${sizeOf("old_space") < LARGE_OLD_BYTES ? 100 : 30}`);
  }, CHECK_EVERY_MS).unref();
}

const sizeOf = (space: string): number =>
  getHeapSpaceStatistics().find(({ space_name }) => space_name === space)?.space_size ?? 0;
