import { withoutCase } from "../../base/case.js";
import { signatureOf } from "../../base/data.js";

export interface Token {
  /** Without case. */
  word: string;
  start: number;
  end: number;
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}ー`;
/** A word, or else one character: a sign, or a letter of a script that puts no spaces between its words. */
const TOKEN = new RegExp(String.raw`(?:[a-zA-Z0-9]|(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+|\S\p{M}*`, "gu");
const SPACED_RUN = new RegExp(String.raw`[^\s${UNSPACED}]+`, "gu");

/** Texts with one key are the same text. */
export function textKey(text: string): string {
  return withoutCase(text)
    .replace(/\s{2,}|[^\S ]/g, " ")
    .trim();
}

/** Stands for a text in whatever is stored. */
export function textHash(text: string): string {
  return signatureOf(textKey(text));
}

/** Texts have one template if they differ only in parts with digits, such as order numbers, tags and dates. */
export function templateHash(text: string): string {
  return textHash(text.replace(SPACED_RUN, (run) => (/\p{Nd}/u.test(run) ? "" : run)));
}

export function tokensOf(text: string): Token[] {
  const tokens: Token[] = [];
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    tokens.push({ word: withoutCase(match[0]), start: match.index, end: TOKEN.lastIndex });
  }
  return tokens;
}

export function isWord({ word }: Token): boolean {
  return /[\p{L}\p{N}]/u.test(word);
}
