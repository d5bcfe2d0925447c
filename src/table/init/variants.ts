// Which words are spellings of one word. All evidence comes from the texts themselves.
import { distance } from "fastest-levenshtein";
import { addTo, commonestFirst, countsOf, entryIn } from "./counts.js";
import { GAP, isUnspaced, lettersOf } from "./words.js";

/** Only the commonest words can gain variants, which bounds the comparisons. */
const MOST_HEADS = 1000;
const LONGEST_ENDING = 3;
/** Two endings are inflections if this many stems take both. */
const FEWEST_STEMS = 3;
/** A misspelling is at most this common, next to the right word. */
const TYPO_SHARE = 0.2;
/** An abbreviation of this many letters or more starts as its word does. */
const SHORTEST_KEPT_STEM = 5;
const ALIKE_NEIGHBOURS = 0.4;

interface Word {
  /** Without accents or punctuation. */
  letters: string;
  hasAccent: boolean;
  count: number;
  /** The words before and after it. */
  neighbours: Map<string, number>;
}

/** From each word to one spelling that stands for all of its variants. */
export function groupVariants(clauses: string[][]): Map<string, string> {
  const words = wordsIn(clauses);
  const inflections = inflectionsOf([...words.values()]);
  // A small file shows too few stems, so there any short ending that is added counts.
  const isInflection = (endings: string): boolean =>
    inflections.has(endings) || (words.size < MOST_HEADS && endings.startsWith("/"));
  const parents = new Map<string, string>();
  const headOf = (spelling: string): string =>
    parents.has(spelling) ? headOf(parents.get(spelling) as string) : spelling;
  const byInitial = new Map<string, [string, Word][]>();
  for (const [rank, [spelling, word]] of [...words].entries()) {
    const commoner = isUnspaced(spelling) ? [] : entryIn(byInitial, word.letters.charAt(0), () => []);
    const forms = commoner.filter(
      ([, { letters }]) => letters === word.letters || isInflection(endingsOf(letters, word.letters)),
    );
    const [match] =
      forms[0] ??
      commoner.find(([, other]) => isMisspelt(word, other) || isShortened(word, other) || isShortened(other, word)) ??
      [];
    // "crack" also joins "cracks" to "cracked".
    for (const other of match ? [spelling, ...forms.map(([form]) => form)] : []) {
      if (headOf(other) !== headOf(match as string)) parents.set(headOf(other), headOf(match as string));
    }
    if (rank < MOST_HEADS) commoner.push([spelling, word]);
  }
  return new Map([...words.keys()].map((spelling) => [spelling, headOf(spelling)]));
}

/** The commonest first. */
function wordsIn(clauses: string[][]): Map<string, Word> {
  const counts = countsOf(clauses.flat());
  counts.delete(GAP);
  const words = new Map<string, Word>();
  for (const spelling of commonestFirst(counts)) {
    const letters = lettersOf(spelling.normalize("NFD").replace(/[\u0300-\u036f]/g, ""));
    words.set(spelling, {
      letters,
      hasAccent: letters !== lettersOf(spelling),
      count: counts.get(spelling) ?? 0,
      neighbours: new Map(),
    });
  }
  // A neighbour that goes with everything says little.
  const weightOf = (spelling: string): number => 1 / Math.sqrt(counts.get(spelling) ?? 1);
  for (const clause of clauses) {
    for (let at = 1; at < clause.length; at++) {
      const [before = GAP, after = GAP] = [clause[at - 1], clause[at]];
      const [first, second] = [words.get(before), words.get(after)];
      if (!first || !second) continue;
      addTo(first.neighbours, `>${after}`, weightOf(after));
      addTo(second.neighbours, `<${before}`, weightOf(before));
    }
  }
  return words;
}

/** What is left of two words after their common stem, as in "/ing". Empty if they have no such stem. */
function endingsOf(a: string, b: string): string {
  let stem = 0;
  while (stem < a.length && a[stem] === b[stem]) stem++;
  const longest = Math.max(a.length, b.length) - stem;
  const isStem = longest <= LONGEST_ENDING && stem >= (longest > 1 || a.length === b.length ? 4 : 3);
  return isStem ? [a.slice(stem), b.slice(stem)].sort().join("/") : "";
}

/** The pairs of endings that several stems take, on words that have the same neighbours. */
function inflectionsOf(words: Word[]): Set<string> {
  const pairs = new Map<string, number>();
  const byStem = new Map<string, Word[]>();
  for (const word of words.slice(0, MOST_HEADS)) {
    const others = entryIn(byStem, word.letters.slice(0, 3), () => []);
    for (const other of others) if (likeness(word, other) > 0) addTo(pairs, endingsOf(word.letters, other.letters));
    others.push(word);
  }
  const fewest = Math.max(FEWEST_STEMS, Math.min(words.length, MOST_HEADS) / 200);
  return new Set([...pairs].flatMap(([endings, stems]) => (endings && stems >= fewest ? endings : [])));
}

const undoubled = (letters: string): string => letters.replace(/(.)\1/gu, "$1");

/** A short word is one letter away from many others, so it must have the same neighbours too. */
function isMisspelt(rare: Word, common: Word): boolean {
  const [a, b] = [rare.letters, common.letters];
  if (a.length < 4 || b.length < 4 || Math.abs(a.length - b.length) > 2) return false;
  const edits = distance(a, b);
  const isSwap = edits === 2 && [...a].sort().join() === [...b].sort().join();
  if (edits > (b.length >= 10 ? 2 : 1) && !isSwap) return false;
  // Where keyboards lack an accent, its stand-in may be as common, as "ue" is for "ü". So may a dropped double letter.
  const mayBeCommon = rare.hasAccent !== common.hasAccent || (b.length >= 7 && undoubled(a) === undoubled(b));
  if (rare.count > Math.max(1, common.count * TYPO_SHARE) && !mayBeCommon) return false;
  return (rare.count <= 3 && b.length >= 6) || likeness(rare, common) >= ALIKE_NEIGHBOURS;
}

/** As "cyl" is of "cylinder". Or letters are left out within it, as in "brg", "vlv" and "dichtg". */
function isShortened(short: Word, long: Word): boolean {
  const [a, b] = [short.letters, long.letters];
  if (a.length < 3 || b.length <= a.length) return false;
  const endsAlike = b.slice(a.length === 3 ? -2 : -1).includes(a.slice(-1));
  const startsAlike = a.length < SHORTEST_KEPT_STEM || b.startsWith(a.slice(0, SHORTEST_KEPT_STEM));
  const isContracted = endsAlike && startsAlike && distance(a, b) === b.length - a.length;
  return (b.startsWith(a) || isContracted) && likeness(short, long) >= ALIKE_NEIGHBOURS;
}

/** The cosine of the words' neighbours. */
function likeness({ neighbours: a }: Word, { neighbours: b }: Word): number {
  const dot = (one: Word["neighbours"], other: Word["neighbours"]): number => {
    let sum = 0;
    for (const [key, weight] of one) sum += Math.sqrt(weight * (other.get(key) ?? 0));
    return sum;
  };
  const shared = a.size < b.size ? dot(a, b) : dot(b, a);
  return shared && shared / Math.sqrt(dot(a, a) * dot(b, b));
}
