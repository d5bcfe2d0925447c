// Words such as "left" and "front", which say which one is meant and not what it is. They are known by their neighbours.
import { sumOf } from "./counts.js";

const MOST_TERMS = 100;
/** A rarer filler may be a noun that only stands in compounds. */
const MOST_FILLERS = 10;
/** From 0 to 1, as `similarity` gives it. */
const LEAST_SIMILARITY = 0.45;
/** A qualifier stands before what it qualifies, so it ends a clause less often than this. */
const MOST_ENDING_SHARE = 0.25;

export interface Neighboured {
  count: number;
  endsClause: number;
  /** How often each word stands just before it, and just after it. */
  neighbours: Map<string, number>;
}

/**
 * The terms that are used as `fillers` are, the words such as "rh" and "the" that are no terms. One closer term is
 * allowed, since qualifiers come in pairs.
 */
export function qualifiersAmong<Word extends Neighboured>(terms: Word[], fillers: Word[]): Word[] {
  const leads = ({ count, endsClause }: Word): boolean => endsClause < count * MOST_ENDING_SHARE;
  const commonest = (words: Word[], most: number): Word[] => words.toSorted((a, b) => b.count - a.count).slice(0, most);
  const [compared, leading] = [commonest(terms, MOST_TERMS), commonest(fillers.filter(leads), MOST_FILLERS)];
  return compared.filter(leads).filter((term) => {
    const toFiller = Math.max(0, ...leading.map((filler) => similarity(term, filler)));
    if (toFiller < LEAST_SIMILARITY) return false;
    return compared.filter((other) => other !== term && similarity(term, other) >= toFiller).length <= 1;
  });
}

/** The Bhattacharyya coefficient of their neighbours. */
function similarity(a: Neighboured, b: Neighboured): number {
  const shared = [...a.neighbours].map(([word, count]) => Math.sqrt(count * (b.neighbours.get(word) ?? 0)));
  return sumOf(shared) / (2 * Math.sqrt(a.count * b.count));
}
