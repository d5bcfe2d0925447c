import { pairHash } from "../../learn/learners/random.js";
import type { Judgement } from "./types.js";

export interface MatchCounts {
  found: number;
  missed: number;
  wrong: number;
}

/** A share is null where there is nothing to take it of. */
export interface Measures extends MatchCounts {
  precision: number | null;
  recall: number | null;
  f1: number | null;
}

type Interval = [low: number, high: number];

const RESAMPLES = 1000;
/** With fewer records, resampling says more about those few than about the rest. */
const FEWEST_FOR_INTERVAL = 10;

export function matchCountsOf({ found, missed, wrong }: Judgement): MatchCounts {
  return { found: found.length, missed: missed.length, wrong: wrong.length };
}

export function share(part: number, whole: number): number | null {
  return whole === 0 ? null : part / whole;
}

function addTo(sum: MatchCounts, { found, missed, wrong }: MatchCounts): void {
  sum.found += found;
  sum.missed += missed;
  sum.wrong += wrong;
}

export function measuresOf(records: MatchCounts[]): Measures {
  const sum = { found: 0, missed: 0, wrong: 0 };
  for (const record of records) addTo(sum, record);
  const { found, missed, wrong } = sum;
  return {
    precision: share(found, found + wrong),
    recall: share(found, found + missed),
    f1: share(2 * found, 2 * found + missed + wrong),
    found,
    missed,
    wrong,
  };
}

/** How far one set of answers is ahead of another in F1, on the same records. */
export interface Lead {
  f1: number;
  /** 95%, from resampling the records in pairs. */
  interval: Interval | null;
}

export function leadOf(ours: MatchCounts[], theirs: MatchCounts[]): Lead {
  // F1 is twice what was found, over that plus the errors. Flat arrays, as this runs a thousand times over all records.
  const hitsOf = (all: MatchCounts[]): Int32Array => Int32Array.from(all, ({ found }) => 2 * found);
  const errorsOf = (all: MatchCounts[]): Int32Array => Int32Array.from(all, ({ missed, wrong }) => missed + wrong);
  const sides = [ours, theirs].map((all) => ({ hits: hitsOf(all), errors: errorsOf(all) }));
  const picks = Int32Array.from(ours.keys());
  const leadOfPicks = (): number => {
    const [our = 0, their = 0] = sides.map(({ hits, errors }) => {
      const sum = sumAt(picks, hits);
      return share(sum, sum + sumAt(picks, errors)) ?? 0;
    });
    return our - their;
  };
  const f1 = leadOfPicks();
  if (ours.length < FEWEST_FOR_INTERVAL) return { f1, interval: null };
  const leads = Float64Array.from({ length: RESAMPLES }, (_, seed) => {
    resample(picks, seed);
    return leadOfPicks();
  }).sort();
  const tail = RESAMPLES * 0.025;
  return { f1, interval: [leads[tail] as number, leads[RESAMPLES - 1 - tail] as number] };
}

function sumAt(places: Int32Array, numbers: Int32Array): number {
  let sum = 0;
  for (let at = 0; at < places.length; at++) sum += numbers[places[at] as number] as number;
  return sum;
}

/** By hashes, so that the same answers always get the same interval. */
function resample(picks: Int32Array, seed: number): void {
  for (let place = 0; place < picks.length; place++) picks[place] = pairHash(seed + 1, place) % picks.length;
}
