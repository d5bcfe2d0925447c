import type { Json } from "../../base/json.js";
import type { Input } from "../values/types.js";

/** Characters that no word has, UTF-8 read as Latin-1, and escapes that were left undone. */
const DEBRIS =
  /(?![\t\n\r])[\p{Cc}\p{Co}\p{Cn}\u00ad\u200b\ufeff\ufffd]|[ÃÂ][\u00a0-\u00bf]|Ã[Ÿ…†˜–œ„‰]|â€|\\u[\da-fA-F]{4}|&(#\d+|#x[\da-fA-F]+|\w(uml|acute|grave|ring|slash|circ|tilde|cedil|zlig|[eE]lig));/gu;
const LATIN_WORD = /\p{Script=Latin}+/gu;
/** A word with one letter beyond ASCII, inside it. Others are too easily another true word without that letter. */
const ONE_SPECIAL_LETTER = /^([a-z]{1,20})([^a-z])([a-z]{1,20})$/;

const knownWords = new WeakMap<Input[], RegExpExecArray[]>();

/** The part of a value that a model, or a server on the way, has corrupted. What the text itself has is never corrupted. */
export function corruptedPart(item: Json, inputs: Input[]): string | undefined {
  if (typeof item === "object" && item !== null) {
    return Object.entries(item)
      .flat()
      .map((inner) => corruptedPart(inner, inputs))
      .find(Boolean);
  }
  const isInText = (part: string): boolean => inputs.some(({ text }) => text.includes(part));
  if (typeof item !== "string" || isInText(item)) return undefined;
  const debris = [...new Set(item.match(DEBRIS))].find((part) => !isInText(part));
  return debris ?? brokenWord(item.toLowerCase(), inputs);
}

/** A word of the text whose letter is dropped, or has become its code or a sign: "Geblse", "Geble4se", "Gebl?se". */
function brokenWord(value: string, inputs: Input[]): string | undefined {
  for (const [, head = "", letter = "", tail = ""] of specialWords(inputs)) {
    if (!value.includes(head) || !value.includes(tail)) continue;
    const code = `(?:u?00|x)?${letter.charCodeAt(0).toString(16)}`;
    // Without its letter, a short word may well be an abbreviation.
    const junk = `(?:${code}|[?\\t\\n]{1,2}|[^\\p{Script=Latin}\\p{M}\\p{ASCII}])${head.length + tail.length > 4 ? "?" : ""}`;
    const [broken] = new RegExp(`(?<!\\p{L})${head}${junk}${tail}(?!\\p{L})`, "u").exec(value) ?? [];
    if (broken && !inputs.some(({ text }) => text.toLowerCase().includes(broken))) return broken;
  }
  return undefined;
}

function specialWords(inputs: Input[]): RegExpExecArray[] {
  const known = knownWords.get(inputs);
  if (known) return known;
  const accented = inputs.filter(({ text }) => /\P{ASCII}/u.test(text));
  const words = new Set(accented.flatMap(({ text }) => text.toLowerCase().match(LATIN_WORD) ?? []));
  const special = [...words].map((word) => ONE_SPECIAL_LETTER.exec(word)).filter((parts) => parts !== null);
  knownWords.set(inputs, special);
  return special;
}
