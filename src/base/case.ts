const BEYOND_ASCII = /[\u0080-\uffff]/;

/** What a text shares with the same in capitals. Lower case alone would part "ß" from "SS", and "ı" from "I". */
export function withoutCase(text: string): string {
  if (!BEYOND_ASCII.test(text)) return text.toLowerCase();
  return text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("i\u0307", "i");
}
