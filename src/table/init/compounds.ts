// Without spaces, the segmenter cuts a word that it does not know into characters. This joins them again.
import { countsOf } from "./counts.js";
import { isUnspaced } from "./words.js";

const ROUNDS = 3;
/** One of two pieces stands beside the other this often if they are one word. */
const BOUND_SHARE = 0.7;

/** Changes the clauses in place. */
export function joinCompounds(all: string[][]): void {
  const clauses = all.filter((clause) => clause.some(isUnspaced));
  for (let round = 0; round < ROUNDS; round++) {
    const words = countsOf(clauses.flat());
    const pairs = countsOf(clauses.flatMap((clause) => clause.slice(1).map((word, at) => `${clause[at]} ${word}`)));
    const bond = (first = "", last = ""): number => {
      if (Math.min(first.length, last.length) !== 1 || !isUnspaced(first) || !isUnspaced(last)) return 0;
      return (pairs.get(`${first} ${last}`) ?? 0) / (Math.min(words.get(first) ?? 0, words.get(last) ?? 0) + 2);
    };
    for (const clause of clauses) {
      for (let at = 0; at < clause.length; at++) {
        const [first, last, next] = clause.slice(at, at + 3);
        if (bond(first, last) >= Math.max(BOUND_SHARE, bond(last, next))) clause.splice(at, 2, `${first}${last}`);
      }
    }
  }
}
