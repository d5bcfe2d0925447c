import { numberReadings } from "../values/numbers.js";

/** A number without its sign, as a text has it. */
export interface Amount {
  spelling: string;
  /** "1,500" has two: with a decimal point, then with a decimal comma. */
  readings: number[];
}

const FRACTION = /^(?:(\d{1,4})(?:[ \u00a0-]|(?:\.| - )(?=\d+\/\d+(?:["”″]| ?in))))?(\d\d?)[/⁄](\d\d?)(?![\d/]|[.,]\d)/;
const FRACTION_SIGN = /^(\d{0,4}) ?([¼-¾⅐-⅞])/;
const GROUPED = /^\d{1,3}(?:[ \u00a0\u202f']\d{3}){1,6}(?!\d)(?:[.,]\d+)?/;
const DECIMAL = /^(?:\d+(?:[.,]\d+){0,6}|\.\d+)(?:e[-+]?\d+)?/i;
/** Of inches and hours. "10/16 bar" is two pressures. */
const DENOMINATORS = [2, 3, 4, 8, 16, 32, 64];

/** Each number that `text` can begin with, the longest first: "2 150" is 2150 or 2. */
export function amountsAt(text: string): Amount[] {
  const fraction = fractionAt(text);
  if (fraction.length > 0) return fraction;
  const decimals = [GROUPED, DECIMAL].flatMap((pattern) => pattern.exec(text)?.[0] ?? []);
  const amounts = decimals.map((spelling) => ({ spelling, readings: numberReadings(spelling.replace(/\s/g, " ")) }));
  return amounts.filter(({ readings }) => readings.length > 0);
}

function fractionAt(text: string): Amount[] {
  const [signed, units = "", sign] = FRACTION_SIGN.exec(text) ?? [];
  const [typed = "", whole = 0, above, below] =
    FRACTION.exec(sign ? `${units || 0} ${sign.normalize("NFKC")}` : text) ?? [];
  const [top, bottom] = [Number(above), Number(below)];
  const isFraction = sign || (DENOMINATORS.includes(bottom) && top < bottom && (top % 2 === 1 || bottom === 3));
  return isFraction ? [{ spelling: signed ?? typed, readings: [Number(whole) + top / bottom] }] : [];
}
