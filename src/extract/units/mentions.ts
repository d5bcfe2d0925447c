import type { Unit } from "../../cdf/types.js";
import { NUMBER_WORDS } from "../values/numbers.js";
import type { Span } from "../values/spans.js";
import type { Input } from "../values/types.js";
import { type Amount, amountsAt } from "./amounts.js";
import { isChange } from "./differences.js";
import type { Scale, WrittenUnit } from "./scale.js";
import { UNCONVERTED } from "./vocabulary.js";

/** A number in a record's text. */
export interface Figure extends Amount {
  input: Input;
  start: number;
}

/** A figure with what the text says about it. */
export interface Mention extends Amount {
  span: Span;
  unit?: WrittenUnit;
  /** The unit is that of a range, a list or a heading. */
  isShared?: boolean;
  /** The unit may be a word or a quotation mark instead: "3 in flange". */
  isDoubtful?: boolean;
  isDifference: boolean;
  hasMinus: boolean;
}

/** `used` has each spelling of `stated` and `loose` once. */
type Survey = { figures: Figure[]; stated: Mention[]; loose: WrittenUnit[]; used: WrittenUnit[] };

const REACH = 60;
const HEADING_REACH = 2000;
const MOST_SHARING = 20;
const FIGURE_START = new RegExp(
  String.raw`(?<!\d[.,]?|(?<![\p{L}\d.])\.)\d|(?<![\p{L}\d.])\.\d|[¼-¾⅐-⅞]|(?<!\p{L})(${NUMBER_WORDS.flat().join("|")})(?!\p{L})`,
  "giu",
);
/** What may stand between a number and its unit. A printed report wraps its lines anywhere, but not before a label. */
const GAP =
  /^(?: ?[([](?=[^\s)\]]{2,}[)\]])| ?\r?\n(?![^\s:]*:|\p{L}[.)])|(?:\+|\*\*)?[ \t\u00a0\u202f]{1,8}|[-_](?=\p{L}))?/u;
const RANGE = /^\s?(?:->|[-–—~±→]|\.{2,3}|\+\/-|(?:up |down )?to|through|thru|til|[x×])\s?[-−+]?(?=\d)/i;
const LIST = /^\s?(?:[,;/&]|,? ?(?:and|og|or|eller))\s?[-−+]?(?=\d)/i;
const EVERYDAY =
  /^(?:in (?:the|an?|this|that|these|each|all|both|total|some|several)|w\/\w*|[ci]\/[wo]|n\/a|and\/or|og\/eller)\b/i;
const MAY_BE_A_WORD = /^(?:in|a) [\p{L}\d]/iu;
const OPEN_QUOTE = /(?:^|[\s(])["“'‘][^"”'’]*$/;
/** Unknown to the catalogue, but plainly a unit: "mm/week", "°Ré", or the thousands of "5k psi". */
const UNIT_SHAPE =
  /^(?:[\p{L}]{1,6}[23²³]?(?:\/\p{L}| per (?:sec|min|hour|day|week|month|year|annum))|°\p{L}|k(?= ))[\p{L}\p{N}]*/iu;
const MULTIPLIER = /^(?:hundred|thousand|million|hundre|tusen|[x×*·] ?10(?:\^|\*\*|[⁻²³⁴-⁹]))[^\s,;]*/i;
const OTHER_UNIT = new RegExp(`^(?:${UNCONVERTED.replaceAll(" ", "|")})$`, "i");
const MINUS = /(?:(?<!\d ?|\S)|[(=:])[-−–]$|\bminus $/i;
/** "(psi)", "in psi" and "psi:", unless the unit is a number's. */
const HEADING = /(?<=[([]|\b(?:in|i) )[^\s\d]|(?<!\d ?|[^\s_])(?=[^\s\d:=][^\s:=]{0,11} ?[:=])\S/giu;

/** "150 psi to", before the 200 that ends the range. */
const RANGE_START = /\d ?([^\s\d]+) ?(?:[-–—]| to| til) ?$/i;

const LOOSE_WORD = /(?<!\d[ -]?|[\p{L}°/])(?:deg\w* [CFK]\b|[\p{L}°][\p{L}/]{1,20})/gu;

/** With no number, these are more often plain words. */
const PLAIN_ALONE = /^(?:foot|yard|um|second|day|week|month|year|dag|uke|måned|år)$/i;

const knownFigures = new WeakMap<Input, Figure[]>();
const knownSurveys = new WeakMap<Input, Map<Unit, Survey>>();

/** Many times quicker than `flat` on the figures of a long report. */
const joined = <T>(lists: T[][]): T[] => ([] as T[]).concat(...lists);

/** Every number of the texts. Where digits can be grouped in several ways, each way is one. */
export function figuresIn(inputs: Input[]): Figure[] {
  const each = inputs.map((input) => {
    const known =
      knownFigures.get(input) ??
      wholeFigures([...input.text.matchAll(FIGURE_START)].flatMap((at) => figuresAt(input, at)));
    knownFigures.set(input, known);
    return known;
  });
  return joined(each);
}

/** The 4 of 3/4" is no figure, nor is the 1/2 of 1-1/2". That of "2 1/2" may be, as in two bolts. */
function wholeFigures(figures: Figure[]): Figure[] {
  let fractionEnd = 0;
  return figures.filter(({ input, start, spelling }) => {
    if (start < fractionEnd && input.text[start - 1] !== " ") return false;
    if (/[/⁄]/.test(spelling)) fractionEnd = start + spelling.length;
    return true;
  });
}

/** The figures that a unit of any quantity follows, the mentions of this quantity, and its units that follow no figure. */
export function unitsIn(inputs: Input[], scale: Scale): Omit<Survey, "used"> {
  const surveys = inputs.map((input) => mentionsIn(input, scale));
  return {
    figures: joined(surveys.map(({ figures }) => figures)),
    stated: joined(surveys.map(({ stated }) => stated)),
    loose: joined(surveys.map(({ loose }) => loose)),
  };
}

export function mentionsIn(input: Input, scale: Scale): Survey {
  const known = knownSurveys.get(input) ?? new Map<Unit, Survey>();
  const survey = known.get(scale.unit) ?? surveyed(input, scale);
  knownSurveys.set(input, known.set(scale.unit, survey));
  return survey;
}

function surveyed(input: Input, scale: Scale): Survey {
  const figures = figuresIn([input]).filter(({ start, spelling }) => {
    const end = start + spelling.length;
    return scale.unitAt(input.text.slice(end, end + REACH).replace(GAP, ""));
  });
  const words = [...new Set(input.text.match(LOOSE_WORD))].filter((word) => !/^(in|min|us)$/i.test(word));
  const isNamed = (unit?: WrittenUnit): boolean => !!unit?.units.length && !unit.isVague;
  // After a fraction or decimals, "in" is hardly a word.
  const isStated = ({ unit, isDoubtful, readings }: Mention): boolean =>
    isNamed(unit) && !(isDoubtful && readings.every(Number.isInteger));
  const stated = figures.flatMap((figure) => mentionOf(figure, scale, () => false) ?? []).filter(isStated);
  const loose = words.flatMap((word) => scale.unitAt(word) ?? []).filter(isNamed);
  const all = [
    ...stated.flatMap(({ unit }) => unit ?? []),
    ...loose.filter(({ spelling }) => !PLAIN_ALONE.test(spelling)),
  ];
  return { figures, stated, loose, used: [...new Map(all.map((unit) => [unit.spelling, unit])).values()] };
}

function figuresAt(input: Input, { 1: word, index: start }: RegExpExecArray): Figure[] {
  const amounts = word
    ? [{ spelling: word, readings: [NUMBER_WORDS.findIndex((words) => words.includes(word.toLowerCase()))] }]
    : amountsAt(input.text.slice(start, start + REACH));
  return amounts.map((amount) => ({ ...amount, input, start }));
}

/** `isUnit` knows of more units than the catalogue does. A number in words is a mention only with a unit after it. */
export function mentionOf(figure: Figure, scale: Scale, isUnit: (word: string) => boolean): Mention | undefined {
  const { input, start, spelling, readings } = figure;
  const before = input.text.slice(Math.max(start - REACH, 0), start);
  const after = input.text.slice(start + spelling.length);
  const gap = GAP.exec(after)?.[0] ?? "";
  const rest = after.slice(gap.length, REACH * 2);
  // Letters that touch a number are its unit, unless the number is part of a tag.
  const isAttached =
    gap === "" && !/[\p{L}\d][-_/]?$/u.test(before) && /^(?!(?:st|nd|rd|th|x)\b)\p{L}{2,}(?![-\d\p{L}])/iu.test(rest);
  const known = (word: string): boolean => isAttached || OTHER_UNIT.test(word) || isUnit(word);
  const written = EVERYDAY.test(rest) ? undefined : (scale.unitAt(rest) ?? unknownUnit(rest, known));
  const isDoubtful = /^["”'’]$/.test(written?.spelling ?? "")
    ? OPEN_QUOTE.test(before)
    : MAY_BE_A_WORD.test(rest) && !written?.spelling.includes(" ") && gap !== "";
  const unit = isDoubtful && written?.units.length === 0 ? undefined : written;
  if (/^\p{L}/u.test(spelling) && (isDoubtful || !unit?.units.length)) return undefined;
  const end = start + spelling.length + (unit ? gap.length + unit.spelling.length : 0);
  const span = { quote: input.text.slice(start, end), input: input.name, start, end };
  const isDifference = isChange(before, input.text.slice(end, end + REACH));
  const mention = { spelling, readings, span, isDifference, hasMinus: MINUS.test(before) && !RANGE_START.test(before) };
  if (unit) return { ...mention, unit, isDoubtful };
  const shared = sharedUnit(after, scale) ?? unitBefore(before, scale) ?? headingUnit(figure, scale);
  return { ...mention, unit: shared, isShared: true };
}

function unknownUnit(text: string, isUnit: (word: string) => boolean): WrittenUnit | undefined {
  const word = /^[^\s\d,.;:)][^\s,.;:)]*/.exec(text)?.[0];
  const spelling = (MULTIPLIER.exec(text) ?? UNIT_SHAPE.exec(text))?.[0] ?? (word && isUnit(word) ? word : undefined);
  return spelling ? { spelling, units: [] } : undefined;
}

/** The unit that ends "100-150 psi" or "100, 120 and 150 psi". After a comma, another quantity is another matter. */
function sharedUnit(after: string, scale: Scale): WrittenUnit | undefined {
  let rest = after.slice(0, REACH * MOST_SHARING);
  let isRange = true;
  for (let count = 0; count < MOST_SHARING; count++) {
    const joint = RANGE.exec(rest) ?? LIST.exec(rest);
    const [amount] = joint ? amountsAt(rest.slice(joint[0].length)) : [];
    if (!joint || !amount) return undefined;
    isRange &&= RANGE.test(rest);
    rest = rest.slice(joint[0].length + amount.spelling.length);
    const unit = EVERYDAY.test(rest.trimStart()) ? undefined : scale.unitAt(rest.replace(GAP, ""));
    if (unit) return isRange || unit.units.length > 0 ? unit : undefined;
  }
  return undefined;
}

/** "PSI 150", or the start of a range. Not for time, as "week 12" is no duration. */
function unitBefore(before: string, scale: Scale): WrittenUnit | undefined {
  const [, started] = RANGE_START.exec(before) ?? [];
  const [, word = ""] = /(?<!\d ?|\S)(\p{L}{3,}|°\p{L}) $/u.exec(before) ?? [];
  const unit = scale.unitAt(started ?? (scale.quantity === "time" ? "" : word));
  return unit?.units.length ? unit : undefined;
}

/** The unit that the text has announced. Of several, only one that stands right before the number counts. */
function headingUnit({ input, start }: Figure, scale: Scale): WrittenUnit | undefined {
  const before = input.text.slice(Math.max(start - HEADING_REACH, 0), start);
  const announced: WrittenUnit[] = [];
  for (const { index } of [...before.matchAll(HEADING)].reverse()) {
    const unit = scale.unitAt(before.slice(index));
    if (!unit) continue;
    const end = index + unit.spelling.length;
    const isBracketed = /^[([].+[)\]]$/.test(before.slice(Math.max(index - 1, 0), end + 1));
    const isLabel = /^[)\]]? ?[:=] ?[-−]?$|^[)\]] ?$/.test(before.slice(end));
    // "(a)" and "in a" are more often a list's item or an article, and "min:" a minimum.
    const isWord = /^(\p{L}|min|in|days?|weeks?|months?|years?)$/iu.test(unit.spelling);
    const isLetter = unit.spelling.length === 1;
    if (isWord && !(isBracketed && (!isLetter || (isLabel && /[:=]/.test(before.slice(end)))))) continue;
    if (isLabel && (unit.units.length > 0 || (isBracketed && !isWord))) return unit;
    if (unit.units.length > 0) announced.push(unit);
  }
  const [nearest] = announced;
  return announced.every(({ units }) => units[0] === nearest?.units[0]) ? nearest : undefined;
}
