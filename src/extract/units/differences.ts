const VERB = String.raw`(?:ros|ris|rais|increas|decreas|reduc|lower|drop|fell|fall|climb|jump|exceed|differ|up|down)\w* by`;
const PAST =
  "(?:rose|risen|increased|decreased|dropped|fell|fallen|climbed|jumped|økte?|steg|steget|falt|sank)(?: med)?";
const NOUN =
  "(?:rise|increase|decrease|drop|difference|differential(?: pressure)?|superheat|subcooling|delta[ -]?[tp]?|" +
  "(?:temperatur|trykk)(?:økning|stigning|fall|differanse|forskjell))";
/** "across the cooler", up to the verb that leads to the number. */
const PLACE = String.raw`(?: between \p{L}+ and| across| over| through| in| mellom \p{L}+ og)(?: (?!and |og )[\p{L}-]+){1,3}`;
const LINK = "(?: of| was| is| på| var| er)";
const SUBJECT = String.raw`${NOUN}(?:${LINK}|${PLACE}(?:${LINK}|(?=\s?[:=])))?`;
const BEFORE = new RegExp(
  String.raw`(?:(?<!\p{L})(?:${VERB}|${PAST}|${SUBJECT})|Δ\w?|±|\+/-)(?: about| approx\.?| ca\.?)?[\s:=~+-]*$`,
  "iu",
);
/** In capitals these are as often a design pressure, a design temperature or a dew point. */
const DELTA = /\bd[TPtp](?: of| was| is)?[\s:=]*$/;
const AFTER =
  /^ (?:(?:above|below|over|under) (?:the )?(?:ambient|normal|set ?point|design|limit|baseline)|too (?:high|low|hot|cold)|hotter|colder|warmer|(?:higher|lower|cooler)(?= than|\s*(?:$|[,.;\n])))\b/i;
const NOUN_AFTER = new RegExp(
  String.raw`^ (?:temp\w* )?${NOUN}(?=\s*(?:$|[,.;\n])| (?:in|across|over|between|on|was) )`,
  "iu",
);

/** Whether the words around a quantity make it a change, which takes no offset: "rose by 18 °F". */
export function isChange(before: string, after: string): boolean {
  return BEFORE.test(before) || DELTA.test(before) || AFTER.test(after) || NOUN_AFTER.test(after);
}
