// What the words in a search box match. Both pages use it, so it needs nothing of Node.

/** Scripts with no spaces between words. A word may start at any of their characters. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]`;
const LETTER = String.raw`(?:(?!${UNSPACED})[\p{L}\p{M}])`;
const DIGIT = String.raw`\p{N}`;
const GAP = String.raw`[^\p{L}\p{M}\p{N}]*`;
const WORD = new RegExp(`(${LETTER}+)|(${DIGIT}+)|${UNSPACED}`, "gu");
const TERM = /["“”„«»]([^"“”„«»]*)(["“”„«»]?)|[^\s"“”„«»]+/g;

/**
 * Whether a text has every term of `query` at the start of a word, in any case. Words in quotes are one term, and
 * match whole. Punctuation only parts words, so `23p1` finds 23-P-101. Undefined where the query has no word.
 */
export function wordMatcher(query: string): ((text: string) => boolean) | undefined {
  const patterns = patternsOf(query);
  if (patterns.length === 0) return undefined;
  return (text) => {
    const plain = text.normalize("NFKC");
    return patterns.every((pattern) => pattern.test(plain));
  };
}

/** Where the terms of `query` stand in a text, in order. Hits that overlap are joined. */
export function hitsIn(text: string, query: string): [start: number, end: number][] {
  const found = patternsOf(query).flatMap((pattern) => [...text.matchAll(new RegExp(pattern, "giu"))]);
  const hits: [number, number][] = [];
  for (const { index, 0: hit } of found.sort((a, b) => a.index - b.index)) {
    const last = hits.at(-1);
    if (last && index <= last[1]) last[1] = Math.max(last[1], index + hit.length);
    else hits.push([index, index + hit.length]);
  }
  return hits;
}

function patternsOf(query: string): RegExp[] {
  const terms = [...query.normalize("NFKC").matchAll(TERM)];
  return terms.flatMap(([term, , closingQuote]) => patternOf(term, Boolean(closingQuote)) ?? []);
}

function patternOf(term: string, isWhole: boolean): RegExp | undefined {
  const words = [...term.matchAll(WORD)].map(([word, letters, digits], index, all) => {
    const kind = letters ? LETTER : digits && DIGIT;
    const isEnded = isWhole && index === all.length - 1;
    return kind ? `${word}(?<!${kind}${word})${isEnded ? `(?!${kind})` : ""}` : word;
  });
  return words.length > 0 ? new RegExp(words.join(GAP), "iu") : undefined;
}
