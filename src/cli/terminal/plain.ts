/** Control characters but the line break, and the marks that reorder a line. */
const UNSAFE = /(?!\n)[\p{Cc}\u202A-\u202E\u2066-\u2069\u2028\u2029]/gu;

/** Text that a terminal can only show. With its first character spelled out, an escape sequence does nothing. */
export function plain(text: string): string {
  return text
    .replace(/\r\n/g, "\n")
    .replace(/\t/g, " ")
    .replace(UNSAFE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
