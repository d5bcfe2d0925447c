import { numberReadings } from "../values/numbers.js";

/** A number without its sign, as a text has it. */
export interface Amount {
  spelling: string;
  /** "1,500" has two: with a decimal point, then with a decimal comma. "1.2.3" has none. */
  readings: number[];
}

const FRACTION =
  /^(?:(\d{1,4})(?:[ \u00a0-]|(?:\.| - )(?=\d+\/\d+(?:["”″]| ?in))))?(\d\d?)[/⁄](\d\d?|1000?)(?![\d/]|[.,]\d)/;
const FRACTION_SIGN = /^(\d{0,4}) ?([¼-¾⅐-⅞])/;
const DECIMAL =
  /^([1-9]\d{0,2}(?:[ \u00a0\u2009\u202f'’]\d{3}){1,6}(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)(?:e([-+]?\d+)| ?[x×*·] ?10(?:(?:\^|\*\*)(-?\d+)|(⁻?[⁰¹²³⁴-⁹]+)))?/i;
/** A fraction of these counts in its lowest terms: "10/16 bar" is two pressures. */
const DENOMINATORS = [2, 3, 4, 8, 10, 16, 32, 64, 100, 1000];

/** The longest number that `text` begins with. */
export function amountAt(text: string): Amount | undefined {
  return fractionAt(text) ?? powerAt(text) ?? decimalAt(text);
}

/** "10⁻³", with no factor before it. */
function powerAt(text: string): Amount | undefined {
  const power = /^10(?!\d)/.test(text) ? decimalAt(`1×${text}`) : undefined;
  return power && power.spelling !== "1" ? { ...power, spelling: power.spelling.slice(2) } : undefined;
}

function decimalAt(text: string): Amount | undefined {
  const [spelling, digits = "", ...powers] = DECIMAL.exec(text) ?? [];
  const power = powers.find(Boolean)?.normalize("NFKC");
  return spelling ? { spelling, readings: numberReadings(power ? `${digits}e${power}` : digits) } : undefined;
}

function fractionAt(text: string): Amount | undefined {
  const [signed, units = "", sign] = FRACTION_SIGN.exec(text) ?? [];
  const [typed = "", whole = 0, above, below] =
    FRACTION.exec(sign ? `${units || 0} ${sign.normalize("NFKC")}` : text) ?? [];
  const [top, bottom] = [Number(above), Number(below)];
  const isLowest = [2, 5].every((factor) => top % factor || bottom % factor);
  const isFraction = sign || (top < bottom && (top === 1 || (DENOMINATORS.includes(bottom) && isLowest)));
  return isFraction ? { spelling: signed ?? typed, readings: [Number(whole) + top / bottom] } : undefined;
}
