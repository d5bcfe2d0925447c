// A text as words, in any language.
import { withoutCase } from "../../base/case.js";
import { addTo } from "./counts.js";

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}ー";
const LETTER = `(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])`;
/** As in "won't", "re-seal", "l/h" and "2.5". */
const JOINER = "(?:['’]|(?<!\\p{L}{3})-|(?<!\\p{L}{2})[/.]|(?<=\\d)[/.,:](?=\\d))";
/** A run without spaces, a mask such as "[email]", a word, or the end of a clause. */
const TOKEN = new RegExp(
  `([${UNSPACED}]+)|[<[]\\p{L}+[>\\]]|(${LETTER}+(?:${JOINER}${LETTER}+)*)|([\\p{Term}\\n()]| - )`,
  "gu",
);
const WORD_AND_STOP = /(\p{L}+)(\.(?=[ -]+\S))?/gu;
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, "u");
const segmenter = new Intl.Segmenter("und", { granularity: "word" });

/** Stands for a number, a tag or a mask, which is no term and is part of no phrase. */
export const GAP = "";

export const isUnspaced = (text: string): boolean => HAS_UNSPACED.test(text);

/** A word that mostly has a full stop, in the midst of a text, is an abbreviation. Its stop ends no clause. */
export function withoutAbbreviationStops(texts: string[]): string[] {
  const lead = new Map<string, number>();
  for (const [, word = "", stop] of texts.join("\n").matchAll(WORD_AND_STOP))
    addTo(lead, word.toLowerCase(), stop ? 1 : -1);
  const shortened = (all: string, word: string): string => ((lead.get(word.toLowerCase()) ?? 0) > 1 ? word : all);
  return texts.map((text) => text.replace(WORD_AND_STOP, shortened));
}

/** The words of each clause, in lower case. */
export function clausesOf(text: string): string[][] {
  const clauses: string[][] = [[]];
  for (const [, run, word, end] of text.normalize("NFKC").toLowerCase().matchAll(TOKEN)) {
    const clause = clauses.at(-1) as string[];
    if (run) for (const { segment } of segmenter.segment(run)) clause.push(segment);
    else if (end) clauses.push([]);
    else clause.push(word && !/\d/.test(word) ? word : GAP);
  }
  return clauses.filter((clause) => clause.length > 0);
}

export function wordsOf(text: string): string[] {
  return clausesOf(text).flatMap((clause) => clause.filter((word) => word !== GAP));
}

/** The same for "L/H" and "lh", and for "change-out" and "change out". */
export function lettersOf(text: string): string {
  return withoutCase(text).replace(/[^\p{L}\p{M}]/gu, "");
}

export function phraseOf(words: string[]): string {
  return words.join(words.every(isUnspaced) ? "" : " ");
}
