import type { Unit } from "../../cdf/types.js";
import { isPowerOfTen, NUMBER_WORDS, withAsciiDigits } from "../values/numbers.js";
import type { Conventions } from "../values/reading.js";
import type { Span } from "../values/spans.js";
import type { Input } from "../values/types.js";
import { type Amount, amountAt } from "./amounts.js";
import { converted, SUMMED, sumRatio, type Term } from "./quantity.js";
import type { Scale, WrittenUnit } from "./scale.js";

/** A number in a record's text, with what can be seen beside it in any language. */
export interface Mention extends Term {
  span: Span;
  /** The word that stands where a unit would, if no known one does. It may be a unit in the text's language. */
  word?: string;
  /** The unit may be a word or a quotation mark instead: "3 in flange". */
  isDoubtful?: boolean;
  hasMinus: boolean;
  hasPlus: boolean;
  /** The fraction that this may be a part of. "5/100 mm" is one, and "6/8 mm" may be two sizes. */
  fraction?: Mention;
  /** The text marks it as a difference: "ΔT = 27 °F". */
  hasDelta: boolean;
  /** The whole that this is a term of: "1 h 30 min", "1h30" or "1:30". A number that stands alone is its only term. */
  sum: Mention[];
}

const REACH = 60;
/** How far a rounded conversion may be from ours and still mean the same quantity. */
const ROUNDING = 0.01;
/** A date, which holds no quantity, or else the start of a number. */
const NUMBER_START = new RegExp(
  String.raw`(\d{4}-\d\d-\d\d|\d\d?([-/])\d\d?\2(?:19|20)\d\d\b)|[\d¼-¾⅐-⅞]|(?<![\p{L}\d.])\.\d|(?<!\p{L})(${NUMBER_WORDS.flat().join("|")})(?!\p{L})`,
  "giu",
);
/** What may stand between a number and its unit. A printed report wraps its lines anywhere, but not before a label. */
const GAP =
  /^(?: ?[([（](?=[^\s)\]]+[)\]）](?<!\(\p{L}\)))| ?\r?\n(?![^\s:]*:|\p{L}[.)])|(?:\+|\*\*)?[\p{Zs}\p{Cf}\t]{1,8}|[-_](?=\p{L}))?/u;
const WORD = /^°?[\p{L}\p{So}][\p{L}\p{M}]{0,19}/u;
const MULTIPLIER = /^(?:k(?= )|[万萬亿億만]|(?:hundred?|thousand|tusen|million|billion)\b)/;
const MAY_BE_A_WORD = /^(?:(?:in|a|mil) [\p{L}\d]|w\/)/iu;
const OPEN_QUOTE = /(?:^|[\s(])["“'‘][^"”'’]*$/;
/** A dash after a digit marks a range, and one after a letter joins a tag. Chinese has no space before a minus. */
const MINUS = /(?<!\+\/?)(?:(?<![\d\p{LC}-])[-–—‐‑‒]|(?<!\d)− ?)\p{Cf}*$/u;
const DELTA = /(?<![\p{L}/]|Y-)[Δ∆](?:[TtPp] ?[:=]? ?|[:=] ?| ?= ?)?[-+−]?$/u;
/** The first number of "5-10 Zoll" has the word of the second. */
const SHARES_UNIT = /^ ?[-–~～〜/] ?$/;
/** The "°C" of "70°C -80°C". */
const RANGE_START = /\d ?([^\s\d]+) ?[-–—]$/;
const LABEL = /[([（]([^()[\]]+)[)\]）] ?([:=：])? ?[-−]?$/;
const LOOSE_WORD = /(?<!\d[ -]?|[\p{LC}°/])[\p{LC}°][\p{LC}/]{1,20}/gu;
/** With no number, these are more often plain words. */
const PLAIN_ALONE = /^(?:in|um|us|min|foot|yard|second|day|week|month|year)$/i;

const known = new WeakMap<Input, Map<Unit, Mention[]>>();

/** Every number of the text, in order. */
export function mentionsIn(input: Input, scale: Scale): Mention[] {
  const byUnit = known.get(input) ?? new Map<Unit, Mention[]>();
  const mentions = byUnit.get(scale.unit) ?? scanned(input, scale);
  known.set(input, byUnit.set(scale.unit, mentions));
  return mentions;
}

/** The units of the property's quantity that the text names, beside a number or not. */
export function unitsIn(input: Input, scale: Scale): WrittenUnit[] {
  const words = [...new Set(input.text.match(LOOSE_WORD))].filter((word) => !PLAIN_ALONE.test(word));
  const stated = mentionsIn(input, scale).filter(
    ({ isDoubtful, readings }) => !isDoubtful || !readings.every(Number.isInteger),
  );
  const units = [...stated.map(({ unit }) => unit), ...words.map((word) => scale.unitAt(word))];
  return units.filter((unit): unit is WrittenUnit => !!unit?.units.length && !unit.isVague);
}

/** The first quantity with a known unit that comes to about `value`, and its exact value. */
export function mentionWorth(
  value: number,
  inputs: Input[],
  scale: Scale,
  conventions: Conventions,
  isDifference = false,
): { value: number; sum: Mention[] } | undefined {
  for (const mention of inputs.flatMap((input) => mentionsIn(input, scale))) {
    const { sum, hasMinus, isDoubtful } = mention;
    if (sum[0] !== mention || isDoubtful || !sum.every(({ unit }) => unit)) continue;
    const exact = converted({ terms: sum, isNegative: hasMinus, isDifference }, scale, conventions);
    if ("value" in exact && Math.abs(exact.value - value) <= Math.abs(exact.value) * ROUNDING) return { ...exact, sum };
  }
  return undefined;
}

function scanned(input: Input, scale: Scale): Mention[] {
  const text = withAsciiDigits(input.text);
  const mentions: Mention[] = [];
  let end = 0;
  for (const { 1: date, 3: word, index: start } of text.matchAll(NUMBER_START)) {
    if (start < end || date) continue;
    const amount = word ? spelledOut(word) : digitsAt(text, start);
    const mention = amount && mentionAt(input, text, start, amount, scale);
    end = mention?.span.end ?? start + (amount?.spelling.length ?? 0);
    if (!mention) continue;
    const last = mentions.at(-1);
    const between = text.slice(last?.span.end, start);
    if (last && isNextTerm(last, between, mention, scale)) mention.sum = last.sum;
    if (last && !last.unit && SHARES_UNIT.test(between)) last.word = mention.word;
    if (last && /^ ?[/⁄] ?$/.test(between)) last.fraction = mention.fraction = fractionOf(last, mention, input, scale);
    mention.sum.push(mention);
    mentions.push(mention, ...(mention.fraction ? [mention.fraction] : []));
  }
  return mentions;
}

/** Only sizes and times are written in fractions that are not the usual ones. */
function fractionOf(above: Mention, below: Mention, { text }: Input, { quantity }: Scale): Mention | undefined {
  const [[top = 0], [bottom = 0]] = [above.readings, below.readings];
  const isProper = !above.unit && Number.isInteger(top) && top < bottom && (top < 10 || isPowerOfTen(bottom));
  if (!isProper || !SUMMED.includes(quantity)) return undefined;
  const span = { ...above.span, end: below.span.end, quote: text.slice(above.span.start, below.span.end) };
  const fraction: Mention = { ...above, unit: below.unit, readings: [top / bottom], span, sum: [] };
  return Object.assign(fraction, { sum: [fraction] });
}

function spelledOut(spelling: string): Amount {
  return { spelling, readings: [NUMBER_WORDS.findIndex((words) => words.includes(spelling.toLowerCase()))] };
}

/** The digits of a tag are not grouped with the next number: "P-101 150 psi". */
function digitsAt(text: string, start: number): Amount | undefined {
  const digits = text.slice(start, start + REACH);
  const isInTag = /\p{Lu}-?$/u.test(text.slice(Math.max(start - 2, 0), start));
  return amountAt(isInTag ? digits.replace(/\s(?=\d{3}).*/s, "") : digits);
}

function mentionAt(input: Input, text: string, start: number, amount: Amount, scale: Scale): Mention | undefined {
  const before = text.slice(Math.max(start - REACH, 0), start);
  const numberEnd = start + amount.spelling.length;
  const gap = GAP.exec(text.slice(numberEnd, numberEnd + REACH))?.[0] ?? "";
  const rest = text.slice(numberEnd + gap.length, numberEnd + gap.length + REACH);
  const written = scale.unitAt(rest);
  const isDoubtful = /^["”'’]$/.test(written?.spelling ?? "")
    ? OPEN_QUOTE.test(before)
    : MAY_BE_A_WORD.test(rest) && !written?.spelling.includes(" ") && gap !== "";
  const unit = written?.isVague || (isDoubtful && !written?.units.length) ? undefined : written;
  // A number in words, or in what looks like a tag, counts only by its unit.
  const needsUnit = /^\p{L}/u.test(amount.spelling) || /\p{Lu}-$/u.test(before);
  if (MULTIPLIER.test(rest) || (needsUnit && (isDoubtful || !unit?.units.length))) return undefined;
  const end = unit ? numberEnd + gap.length + unit.spelling.length : numberEnd;
  const word = unit ? undefined : WORD.exec(written?.isVague ? rest.slice(written.spelling.length).trim() : rest)?.[0];
  const [, rangeUnit] = RANGE_START.exec(before) ?? [];
  return {
    ...amount,
    span: { quote: input.text.slice(start, end), input: input.name, start, end },
    ...(unit ? { unit: withShorter(unit, scale) } : word ? { word } : labelOf(before, scale)),
    isDoubtful: isDoubtful && !!unit,
    hasMinus: MINUS.test(before) && !(rangeUnit && rest.startsWith(rangeUnit)),
    hasPlus: /(?<![-−/])[+＋]$/.test(before),
    hasDelta: DELTA.test(before),
    sum: [],
  };
}

/** Only the model can tell whether a unit's last word belongs to it: "5 bar gauge broken". */
function withShorter(unit: WrittenUnit, scale: Scale): WrittenUnit {
  const shorter = scale.unitAt(/^(\S+) \p{L}{4,}$/u.exec(unit.spelling)?.[1] ?? "");
  return shorter && !shorter.isVague ? { ...unit, units: [...new Set([...unit.units, ...shorter.units])] } : unit;
}

/** "Pressure (psi): 150", but not the letter of a list in "(c) 150". */
function labelOf(before: string, scale: Scale): Pick<Mention, "unit" | "word"> {
  const [, label = "", colon] = LABEL.exec(before) ?? [];
  const unit = scale.unitAt(label);
  if (unit?.spelling !== label) return colon ? { word: WORD.exec(label)?.[0] } : {};
  return unit.units.length > 0 && !unit.isVague && (colon || label.length > 1) ? { unit } : {};
}

/** "6 m 50 mm" is left out, as it is more often two sizes. */
function isNextTerm(last: Mention, between: string, next: Mention, scale: Scale): boolean {
  if (between === ":") return !last.unit && /^[0-5]\d$/.test(next.spelling);
  if (scale.quantity === "time" && /^[dhms]$/i.test(between)) return true;
  if (between === "") return !!last.unit?.units.length;
  const ratio = /^\.?(?:[ -]| and | og )$/.test(between) && !next.isDoubtful && sumRatio(last, next, scale);
  return !!ratio && !isPowerOfTen(ratio);
}
