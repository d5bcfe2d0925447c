import { memoized } from "../../base/data.js";
import { hashOf, pairHash } from "./random.js";
import { isWord, tokensOf } from "./text.js";
import type { Steps } from "./types.js";

const STEM_LENGTH = 4;

/** Shifted, so that it stays a small integer, which maps handle fastest. */
const stemOf = (word: string): number => hashOf(word.slice(0, STEM_LENGTH), 1) >>> 2;

const wordsOf = (text: string): string[] =>
  tokensOf(text)
    .filter(isWord)
    .map(({ word }) => word);

export const stemsOf = (text: string): number[] => wordsOf(text).map(stemOf);

/** Words, their beginnings (for inflections and typos), and pairs of them (for scripts without spaces). */
function termsOf(text: string): Set<number> {
  const terms = new Set<number>();
  let previous = 0;
  for (const { word } of tokensOf(text).filter(isWord)) {
    const hash = hashOf(word);
    terms.add(hash >>> 2).add(stemOf(word));
    if (previous) terms.add(pairHash(previous, hash) >>> 2);
    previous = hash;
  }
  return terms;
}

/** For each term's hash, in order, the texts that have it. */
export interface StoredIndex {
  terms: Int32Array;
  counts: Int32Array;
  /** Each as its distance from the one before, which compresses far better. */
  rows: Int32Array;
  /** Each text's squared length. */
  squares: Float32Array;
}

const squaredWeight = (textsWith: number, texts: number): number => Math.log(1 + texts / Math.max(1, textsWith)) ** 2;

/** Terms that fewer than `minTexts` texts have are left out. The texts get the rows after those of `earlier`. */
export function* indexTexts(texts: readonly string[], minTexts: number, earlier?: StoredIndex): Steps<StoredIndex> {
  const textsWith = earlier ? rowsByTerm(earlier) : new Map<number, number[]>();
  let row = earlier?.squares.length ?? 0;
  for (const text of texts) {
    for (const term of termsOf(text)) {
      const rows = textsWith.get(term);
      if (rows) rows.push(row);
      else textsWith.set(term, [row]);
    }
    if (++row % 200 === 0) yield;
  }
  const squares = new Float32Array(row);
  for (const rows of textsWith.values()) {
    const square = squaredWeight(rows.length, squares.length);
    for (const row of rows) (squares[row] as number) += square;
  }
  const rowsOf = (term: number): number[] => textsWith.get(term) ?? [];
  const terms = new Int32Array([...textsWith.keys()].filter((term) => rowsOf(term).length >= minTexts)).sort();
  const counts = terms.map((term) => rowsOf(term).length);
  const gaps = new Int32Array(counts.reduce((sum, count) => sum + count, 0));
  let end = 0;
  for (const term of terms) {
    const rows = rowsOf(term);
    for (let at = 0; at < rows.length; at++)
      gaps[end++] = (rows[at] as number) - (at > 0 ? (rows[at - 1] as number) : 0);
  }
  return { terms, counts, rows: gaps, squares };
}

function rowsByTerm({ terms, counts, rows: gaps }: StoredIndex): Map<number, number[]> {
  const textsWith = new Map<number, number[]>();
  let at = 0;
  counts.forEach((count, place) => {
    const rows: number[] = [];
    for (let row = 0; rows.length < count; rows.push(row)) row += gaps[at++] as number;
    textsWith.set(terms[place] as number, rows);
  });
  return textsWith;
}

/** An inverted index that ranks texts by the cosine of their terms, weighted by rarity. */
export class TextIndex {
  private ranges?: Map<number, [start: number, end: number]>;

  constructor(private readonly stored: StoredIndex) {}

  /** How many texts have each distinct word, and how many have one that begins like it. A record's properties ask in turn. */
  readonly wordsIn = memoized((text) => {
    const words = new Set(wordsOf(text));
    return Array.from(words, (word) => ({
      word,
      texts: this.textsWith(hashOf(word) >>> 2),
      textsWithStem: this.textsWith(stemOf(word)),
    }));
  }, 1);

  private textsWith(term: number): number {
    this.ranges ??= rangesOf(this.stored);
    const range = this.ranges.get(term);
    return range ? range[1] - range[0] : 0;
  }

  /** The most similar of the wanted texts, best first. Texts that share no term are not listed. */
  nearest(text: string, count: number, isWanted: (row: number) => boolean): { row: number; similarity: number }[] {
    const { rows, squares } = this.stored;
    this.ranges ??= rangesOf(this.stored);
    const products = new Float64Array(squares.length);
    let own = 0;
    for (const term of termsOf(text)) {
      const [start, end] = this.ranges.get(term) ?? [0, 0];
      const square = squaredWeight(end - start, squares.length);
      own += square;
      for (let at = start, row = 0; at < end; at++) {
        row += rows[at] as number;
        (products[row] as number) += square;
      }
    }
    const best: { row: number; similarity: number }[] = [];
    let least = 0;
    for (let row = 0; row < products.length; row++) {
      const similarity = Math.min(1, (products[row] as number) / Math.sqrt(own * (squares[row] as number)));
      if (!(similarity > least && isWanted(row))) continue;
      best.push({ row, similarity });
      best.sort((a, b) => b.similarity - a.similarity).splice(count);
      least = best[count - 1]?.similarity ?? 0;
    }
    return best;
  }
}

function rangesOf({ terms, counts }: StoredIndex): Map<number, [start: number, end: number]> {
  const ranges = new Map<number, [number, number]>();
  let start = 0;
  counts.forEach((count, at) => {
    ranges.set(terms[at] as number, [start, start + count]);
    start += count;
  });
  return ranges;
}
