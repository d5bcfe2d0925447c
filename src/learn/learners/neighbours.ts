import { hashOf, pairHash } from "./random.js";
import { isWord, tokensOf } from "./text.js";

const STEM_LENGTH = 4;

/** Words, their beginnings (for inflections and typos), and pairs of them (for scripts without spaces). */
function termsOf(text: string): Set<number> {
  const terms = new Set<number>();
  let previous = 0;
  for (const { word } of tokensOf(text).filter(isWord)) {
    const hash = hashOf(word);
    // Shifted, so that they stay small integers, which maps handle fastest.
    terms.add(hash >>> 2).add(hashOf(word.slice(0, STEM_LENGTH), 1) >>> 2);
    if (previous) terms.add(pairHash(previous, hash) >>> 2);
    previous = hash;
  }
  return terms;
}

/** An inverted index that ranks texts by the cosine of their terms, weighted by rarity. */
export class TextIndex {
  private readonly textsWith = new Map<number, number[]>();
  private readonly squares: Float64Array;

  constructor(texts: readonly string[]) {
    this.squares = new Float64Array(texts.length);
    texts.forEach((text, row) => {
      for (const term of termsOf(text)) {
        const rows = this.textsWith.get(term);
        if (rows) rows.push(row);
        else this.textsWith.set(term, [row]);
      }
    });
    for (const rows of this.textsWith.values()) {
      const square = this.squaredWeight(rows);
      for (const row of rows) (this.squares[row] as number) += square;
    }
  }

  /** The most similar of the wanted texts, best first. Texts that share no term are not listed. */
  nearest(text: string, count: number, isWanted: (row: number) => boolean): { row: number; similarity: number }[] {
    const products = new Float64Array(this.squares.length);
    let own = 0;
    for (const term of termsOf(text)) {
      const rows = this.textsWith.get(term) ?? [];
      const square = this.squaredWeight(rows);
      own += square;
      for (let at = 0; at < rows.length; at++) (products[rows[at] as number] as number) += square;
    }
    const best: { row: number; similarity: number }[] = [];
    let least = 0;
    for (let row = 0; row < products.length; row++) {
      const similarity = (products[row] as number) / Math.sqrt(own * (this.squares[row] as number));
      if (!(similarity > least && isWanted(row))) continue;
      best.push({ row, similarity });
      best.sort((a, b) => b.similarity - a.similarity).splice(count);
      least = best[count - 1]?.similarity ?? 0;
    }
    return best;
  }

  private squaredWeight(rows: readonly number[]): number {
    return Math.log(1 + this.squares.length / Math.max(1, rows.length)) ** 2;
  }
}
