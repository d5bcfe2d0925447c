const BEYOND_ASCII = /[\u0080-\uffff]/;

/** Case folding. Lower case alone would separate "ß" from "SS", and "ı" from "I". */
export function withoutCase(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase();
  return text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("i\u0307", "i");
}
