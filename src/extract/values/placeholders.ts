export const MASKS = { email: "[email]", phone: "[phone]", custom: "[redacted]" };

const LONGEST_PLACEHOLDER = 80;
const ABSENT = "(applicable|available|found|given|known|mentioned|provided|specified|stated)( in (the )?text)?";
const PHRASE = [
  String.raw`n ?/ ?a|n\.a|none|null|nil|unknown|unspecified|undefined`,
  `(not|none)[ _]${ABSENT}|no[ _](value|data|information)( ${ABSENT})?`,
  "ukjent|ikke (angitt|funnet|nevnt|oppgitt|spesifisert)",
].join("|");
/** One or more, each perhaps in brackets: "<null>", "n/a (not stated)". */
const PLACEHOLDER = new RegExp(String.raw`^(?:[-–—?.…]+|(?:[(<[]?(?:${PHRASE})\b[)>\]]?[-–—.,:; ]*)+)$`, "i");

/** What models write in place of null. Stored, it would pass for a value. */
export function isPlaceholder(text: string): boolean {
  return text.length <= LONGEST_PLACEHOLDER && PLACEHOLDER.test(text);
}

/** A placeholder in words, such as "Unknown". From a person it says something about the record, unlike "-" or "N/A". */
export function isWordedPlaceholder(text: string): boolean {
  return isPlaceholder(text) && /\p{L}{4}/u.test(text) && text.toLowerCase() !== "null";
}

/** Whether `text` has nothing but what redaction put in place of the real words. */
export function isMask(text: string): boolean {
  const rest = Object.values(MASKS).reduce((left, mask) => left.replaceAll(mask, ""), text.toLowerCase());
  return rest !== text.toLowerCase() && !/[\p{L}\p{N}]/u.test(rest);
}
