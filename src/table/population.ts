// An audit is a random sample of one export. Names tell nothing, so an export is known by a MinHash sketch of its texts.
import { signatureOf } from "../base/data.js";
import type { Review } from "../extract/merge/review.js";

/** Each is a character of the sketch. The similarity's standard error is 0.014 at the limit below. */
const BUCKETS = 256;
const EMPTY = ".";
/** The least share of their texts that two exports have in common, for an audit of one to stand for the other. */
const LEAST_SIMILARITY = 0.95;

/** The keys are hashes already. */
export function populationOf(keys: Iterable<string>): string {
  const lowest: string[] = [];
  for (const key of keys) {
    const bucket = (Buffer.from(key.slice(0, 2), "base64url")[0] ?? 0) % BUCKETS;
    if (key < (lowest[bucket] ?? "~")) lowest[bucket] = key;
  }
  return Array.from({ length: BUCKETS }, (_, bucket) => lowest[bucket]?.at(-1) ?? EMPTY).join("");
}

/** Short enough for a sheet's key. */
export const nameOfPopulation = (population: string): string => signatureOf(population).slice(0, 6);

function isAlike(one: string, other: string): boolean {
  const used = [...one].flatMap((mark, at) => (mark === EMPTY && other[at] === EMPTY ? [] : mark === other[at]));
  return used.filter(Boolean).length >= LEAST_SIMILARITY * used.length;
}

/** The decisions as they count for one export. Those of another export's audit stand and train, and are no sample. */
export function decisionsFor(population: string | undefined, reviews: Review[]): Review[] {
  const drawnFrom = new Set(reviews.flatMap((review) => review.population ?? []));
  const alike = new Set([...drawnFrom].filter((other) => population !== undefined && isAlike(population, other)));
  return reviews.map((review) =>
    review.audit === undefined || alike.has(review.population ?? "")
      ? review
      : { ...review, audit: undefined, other_audit: review.audit },
  );
}
