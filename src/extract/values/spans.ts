import { isCompact, isPartOfLongerTag, tagKey } from "./tags.js";
import type { Evidence, Input } from "./types.js";

export type Span = Omit<Evidence, "value">;

/** A text without what a search ignores, and the offset in the original of each code unit that is left. */
interface Folded {
  text: string;
  offsets: number[];
}

interface Folding {
  ignored: RegExp;
  known: WeakMap<Input, Folded>;
}

const CASE_AND_SPACING: Folding = { ignored: /[\s\p{Cf}]/gu, known: new WeakMap() };
const CASE_AND_SEPARATORS: Folding = { ignored: /[^\p{L}\p{N}\p{M}]/gu, known: new WeakMap() };

/** Letters of the scripts that put spaces between words. In the others, any place can be a word's edge. */
const SPACED_LETTER = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}]/u;

const MOST_PLACES = 50;

type EdgeTest = (text: string, start: number, end: number) => boolean;

/** A model's quote, despite case, spacing, and quotation marks or a label that it added. */
export function findQuote(quote: string, inputs: Input[]): Span | undefined {
  const label = inputs.find(({ name }) => quote.startsWith(`${name}: `));
  const unlabelled = label ? quote.slice(label.name.length + 2) : quote;
  const unwrapped = unlabelled.replace(/^["'“‘«.… ]{1,8}|["'”’».… ]{1,8}$/g, "");
  if (!/[\p{L}\p{N}\p{So}]/u.test(unwrapped)) return undefined;
  // Part of a word supports nothing unless it is long enough to be a stem, or a part of a compound.
  const isStem = unwrapped.length >= 4 && !/\d/.test(unwrapped);
  return (
    findWords(quote, inputs) ??
    find(unwrapped, inputs, CASE_AND_SPACING, isWhole) ??
    (isStem ? find(unwrapped, inputs, CASE_AND_SPACING, () => true) : undefined)
  );
}

/** Whole words or a whole number: "5" is in neither "2025" nor "2.5". */
export function findWords(words: string, inputs: Input[]): Span | undefined {
  return find(words, inputs, CASE_AND_SPACING, isWhole);
}

/** The first places where a span's words stand, its own among them. A quote does not say which it means. */
export function placesOf(span: Span, inputs: Input[]): Span[] {
  const places = [span];
  for (const place of findAll(span.quote, inputs, CASE_AND_SPACING, isWhole)) {
    if (place.input !== span.input || place.start !== span.start) places.push(place);
    if (places.length === MOST_PLACES) break;
  }
  return places;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.input === b.input && a.start < b.end && b.start < a.end;
}

/** A whole tag, whatever its separators: "23KA9101" is in "23-KA-9101", and "P-101" is not in "P-101-A". */
export function hasTag(tag: string, inputs: Input[]): boolean {
  return spellingsOf(tag, inputs).some((spelling) => isCompact(spelling) || tagKey(spelling) === tagKey(tag));
}

/** Whether the text has a tag with the same letters and digits, grouped otherwise. */
export function hasOtherGrouping(tag: string, inputs: Input[]): boolean {
  return spellingsOf(tag, inputs).length > 0 && !hasTag(tag, inputs);
}

function spellingsOf(tag: string, inputs: Input[]): string[] {
  const isWholeTag: EdgeTest = (text, start, end) =>
    !joins(text, start) && !isAlphanumeric(text.charAt(end)) && !isPartOfLongerTag(text, start, end);
  return [...findAll(tag, inputs, CASE_AND_SEPARATORS, isWholeTag)].map(({ quote }) => quote);
}

/** The letters and digits of `words` in a row, even inside a longer word, but not inside a longer number. */
export function hasLetters(words: string, inputs: Input[]): boolean {
  const cutsNoNumber: EdgeTest = (text, start, end) => [start, end].every((at) => !/^\d\d/.test(around(text, at)));
  return find(words, inputs, CASE_AND_SEPARATORS, cutsNoNumber) !== undefined;
}

function find(words: string, inputs: Input[], folding: Folding, hasEdges: EdgeTest): Span | undefined {
  return findAll(words, inputs, folding, hasEdges).next().value;
}

function* findAll(words: string, inputs: Input[], folding: Folding, hasEdges: EdgeTest): Generator<Span, undefined> {
  const needle = fold(words, folding).text;
  if (needle === "") return;
  for (const input of inputs) {
    const folded = folding.known.get(input) ?? fold(input.text, folding);
    folding.known.set(input, folded);
    for (let at = folded.text.indexOf(needle); at >= 0; at = folded.text.indexOf(needle, at + 1)) {
      const start = folded.offsets[at] ?? 0;
      const last = folded.offsets[at + needle.length - 1] ?? 0;
      const end = last + ((input.text.codePointAt(last) ?? 0) > 0xffff ? 2 : 1);
      const cutsAccent = /\p{Mn}/u.test(folded.text.charAt(at + needle.length).replace("\ufe0f", ""));
      if (cutsAccent || !hasEdges(input.text, start, end)) continue;
      yield { quote: input.text.slice(start, end), input: input.name, start, end };
    }
  }
}

function fold(text: string, { ignored }: Folding): Folded {
  const pieces = [];
  const offsets = [];
  let offset = 0;
  for (const character of text) {
    const piece = (character < "\x80" ? character.toLowerCase() : plainForm(character)).replace(ignored, "");
    pieces.push(piece);
    for (let unit = 0; unit < piece.length; unit++) offsets.push(offset);
    offset += character.length;
  }
  return { text: pieces.join(""), offsets };
}

/** By way of upper case, so that "ß" meets "SS" and both Greek sigmas meet each other. */
function plainForm(character: string): string {
  const plain = character.normalize("NFKD").toUpperCase().toLowerCase();
  return plain
    .replace(/[‘’]/, "'")
    .replace(/[“”]/, '"')
    .replace(/[‐-―−]/, "-");
}

const around = (text: string, at: number): string => (at === 0 ? "" : text.slice(at - 1, at + 1));
const isAlphanumeric = (character: string): boolean => /\d/.test(character) || SPACED_LETTER.test(character);
const isWhole: EdgeTest = (text, start, end) =>
  [start, end].every((at) => !joins(text, at)) &&
  !/^\d[.,]\d/.test(text.slice(end - 1, end + 2)) &&
  !(start >= 2 && /^\d[.,]\d/.test(text.slice(start - 2, start + 1)));

/** Whether `at` lies between two letters of a word or two digits of a number. */
function joins(text: string, at: number): boolean {
  const [before = "", after = ""] = around(text, at);
  return /^\d\d$/.test(before + after) || (SPACED_LETTER.test(before) && SPACED_LETTER.test(after));
}
