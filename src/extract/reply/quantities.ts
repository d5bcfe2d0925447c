import { exampleInputs } from "../prompt/examples.js";
import { type Figure, figuresIn, type Mention, mentionOf, mentionsIn, unitsIn } from "../units/mentions.js";
import { readQuantity, sumAt, type Term, termValue } from "../units/quantity.js";
import type { Scale, WrittenUnit } from "../units/scale.js";
import { type Reading, shown } from "../values/reading.js";
import { findWords, overlaps, placesOf, type Span } from "../values/spans.js";
import type { Input } from "../values/types.js";
import type { Grounds } from "./grounding.js";

/** A quantity in the property's unit, with its words if the text has them. */
export type Grounded = { value: number; span?: Span } | { problem: string };

type Setting = Grounds & { scale: Scale; quote?: Span };

/** How far a model's own conversion may be from ours and still mean the same figure. */
const ROUNDING = 0.01;
/** Each figure costs a search for its unit. Past this many, those that a unit follows go first. */
const MOST_FIGURES = 200;
const SUM_REACH = 20;
/** Words that often follow a number, and are no unit. */
const PLAIN_WORDS =
  /^(?:a|an|and|after|as|at|before|but|by|during|for|from|i|in|is|med|now|of|og|on|or|på|the|then|til|to|today|ved|was|when|with|without|w\/)$/i;
const COPY = "Copy the number and its unit from the text";

/** The model only points at a quantity. Its unit is the text's, and the arithmetic is ours. */
export function groundQuantity(raw: string | number, setting: Setting): Grounded {
  const spans: Span[] = [];
  const reading = readQuantity(raw, setting.scale, (term) => {
    const grounded = groundTerm(term, setting);
    if ("value" in grounded && grounded.span) spans.push(grounded.span);
    return grounded;
  });
  if ("problem" in reading) return reading;
  const [span, second] = spans;
  const sum =
    span && !second && sumsNear(span, setting).find((one) => one.span.start <= span.start && one.span.end >= span.end);
  if (sum && sum.value !== Math.abs(reading.value)) return onlyPartOf(sum.span);
  return { value: reading.value, span };
}

const onlyPartOf = ({ quote }: Span): Grounded => ({ problem: `is only part of ${shown(quote)}. Copy all of it` });

/** The sums, such as "1 h 30 min", that begin at the span or shortly before it. */
function sumsNear({ input: name, start }: Span, { inputs, scale }: Setting): { value: number; span: Span }[] {
  const { text = "" } = inputs.find((input) => input.name === name) ?? {};
  const from = Math.max(start - SUM_REACH, 0);
  return [...text.slice(from, start + 1).matchAll(/(?<![\d.,/])\d/g)].flatMap(({ index }) => {
    const start = from + index;
    const { quote, value } = sumAt(text.slice(start), scale) ?? {};
    return quote && value ? [{ value, span: { quote, input: name, start, end: start + quote.length } }] : [];
  });
}

function groundTerm(term: Term, setting: Setting): Grounded {
  const { scale, guidance, inputs } = setting;
  if (term.unit?.units.length === 0) return termValue(term, scale, guidance);
  const isSame = ({ readings }: Figure): boolean => readings.some((number) => isReadingOf(term, number));
  const figures = figuresIn(inputs).filter(isSame);
  const withUnits = figures.length > MOST_FIGURES ? unitsIn(inputs, scale).figures.filter(isSame) : [];
  const mentions = mentionsOf([...withUnits, ...figures], setting);
  if (mentions.length === 0) return unstated(term, setting);
  const likeliest = quoted(likeliestOf(mentions, term), setting);
  const results = likeliest.map((mention) => ({ mention, reading: valueAt(mention, term, setting) }));
  const [first] = results;
  if (!first || "problem" in first.reading) return first?.reading ?? { problem: "is not in the text" };
  const { value } = first.reading;
  const other = results.find(({ reading }) => "problem" in reading || reading.value !== value);
  if (!other) return { value, span: first.mention.span };
  return { problem: `can be ${shown(first.mention.span.quote)} or ${shown(other.mention.span.quote)}. ${COPY}` };
}

/** A third is 0.33 to a model. */
function isReadingOf({ readings }: Term, number: number): boolean {
  const isThirds = !Number.isInteger(number) && Number.isInteger(number * 3);
  return readings.some((own) => Math.abs(own - number) <= (isThirds ? 0.004 : 0));
}

function mentionsOf(figures: Figure[], { scale, guidance: { rejected = "" } }: Setting): Mention[] {
  return figures.slice(0, MOST_FIGURES).flatMap((figure) => {
    // What the model first gave as the unit stays one when its second answer leaves it out.
    const isUnit = (word: string): boolean => ["", " "].some((gap) => rejected.includes(figure.spelling + gap + word));
    return mentionOf(figure, scale, isUnit) ?? [];
  });
}

/** Where a number stands several times, one with a unit counts before one without, so that none is taken bare. */
function likeliestOf(mentions: Mention[], term: Term): Mention[] {
  const ranks: ((mention: Mention) => unknown)[] = [
    (mention) => isConfirmed(mention, term),
    ({ unit, isShared, isDoubtful }) => unit?.units.length && !isShared && !isDoubtful,
    ({ unit }) => unit?.units.length,
    ({ unit }) => unit,
  ];
  return ranks.map((rank) => mentions.filter(rank)).find(({ length }) => length > 0) ?? mentions;
}

function isConfirmed({ unit }: Mention, { unit: said }: Term): boolean {
  return said?.units.length === 1 && said.units.some((one) => unit?.units.includes(one));
}

function quoted(mentions: Mention[], { quote, inputs }: Setting): Mention[] {
  const places = quote ? placesOf(quote, inputs) : [];
  const inside = mentions.filter(({ span }) => places.some((place) => overlaps(place, span)));
  return inside.length > 0 ? inside : mentions;
}

function valueAt(mention: Mention, term: Term, setting: Setting): Reading<number> {
  const { scale, guidance } = setting;
  const { isDoubtful, isDifference, hasMinus, span } = mention;
  const unit = mention.unit?.isVague ? undefined : mention.unit;
  const isSettled = isConfirmed(mention, term);
  const isOwn = unit?.units.includes(scale.unit);
  if (unit?.units.length === 0) {
    return { problem: `is in ${unit.spelling} in the text, which does not convert to ${scale.symbol}` };
  }
  if (isDoubtful && !isSettled && !isOwn) return { problem: `stands in the text as ${shown(span.quote)}. ${COPY}` };
  // Elsewhere a dash may be a bullet, or mark a loss.
  if (hasMinus && term.sign > 0 && !isDifference && scale.quantity === "temperature")
    return { problem: "has a minus sign in the text. Copy it too" };
  const problem = unit ? undefined : whyNotBare(mention, term, setting);
  if (problem) return { problem };
  const readings = guidance.decimalSeparator
    ? mention.readings
    : mention.readings.filter((one) => isReadingOf(term, one));
  const meant = unit && isSettled && term.unit ? { ...unit, units: term.unit.units } : (unit ?? term.unit);
  return termValue(
    { spelling: mention.spelling, readings, sign: term.sign, unit: meant },
    scale,
    guidance,
    isDifference,
  );
}

/** A number with no unit of its own is in the property's, unless the text gives reason to doubt it. */
function whyNotBare({ span, unit: degrees }: Mention, term: Term, setting: Setting): string | undefined {
  const { scale, guidance, inputs } = setting;
  const own = inputs.find(({ name }) => name === span.input) as Input;
  const { used } = mentionsIn(own, scale);
  const [said] = term.unit && !term.unit.isVague ? term.unit.units : [];
  if (said && used.some(({ units }) => units.includes(said))) return undefined;
  const other = used.find(({ units }) => !units.includes(scale.unit));
  if (term.unit && !term.unit.units.includes(scale.unit)) {
    if (findWords(term.unit.spelling, inputs)) return undefined;
    if (!other) return "has a unit that the text does not. Give the number alone";
  }
  if (other) return `has no unit of its own, and the text uses ${shown(other.spelling)}. Give it with the text's unit`;
  const [, word = "a"] = /^ (\p{L}+)(?![-\d/\p{L}])/u.exec(own.text.slice(span.end, span.end + 40)) ?? [];
  // Only the model can tell a word from a unit that no catalogue has, so it is asked once.
  const isPlain = degrees || PLAIN_WORDS.test(word) || guidance.rejected !== undefined;
  return isPlain
    ? undefined
    : `is followed by ${shown(word)}. If that is its unit, give it too. If not, give the number again`;
}

/** A number that the text does not spell. Beside a quantity in another unit, it is the model's own arithmetic. */
function unstated(term: Term, setting: Setting): Grounded {
  const { scale, guidance, inputs } = setting;
  const said = termValue(term, scale, guidance);
  if ("problem" in said) return said;
  const { stated, loose } = unitsIn(inputs, scale);
  const isNear = (ours: number): boolean => Math.abs(ours - said.value) <= Math.abs(ours) * ROUNDING;
  for (const mention of stated.slice(0, MOST_FIGURES)) {
    const sum = sumsNear(mention.span, setting).find(({ value }) => isNear(value));
    if (sum) return sum;
    const ours = termValue({ ...mention, sign: term.sign }, scale, guidance, mention.isDifference);
    if ("value" in ours && isNear(ours.value)) return { value: ours.value, span: mention.span };
  }
  const whole = stated.find(({ spelling }) => spelling.endsWith(`-${term.spelling}`));
  if (whole) return onlyPartOf(whole.span);
  const isAsSaid = (unit?: WrittenUnit): boolean => !!unit?.units.includes(term.unit?.units[0] ?? scale.unit);
  // "Twenty psi" has a unit and no figure.
  const other = loose.some(isAsSaid)
    ? undefined
    : (stated.find(({ unit }) => !isAsSaid(unit))?.span.quote ?? loose[0]?.spelling);
  if (other)
    return {
      problem: `is not in the text, which has ${shown(other)}. Give the text's number, in digits, and its unit`,
    };
  return !setting.quote && isInExample(term, setting)
    ? { problem: "is from an example, and is not in the text" }
    : said;
}

function isInExample(term: Term, { guidance: { examples, similar = [] } }: Setting): boolean {
  const figures = figuresIn([...examples, ...similar].flatMap(exampleInputs));
  return figures.some(({ readings }) => readings.some((number) => isReadingOf(term, number)));
}
