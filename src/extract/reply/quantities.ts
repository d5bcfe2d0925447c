import { type Mention, mentionsIn, mentionWorth, unitsIn } from "../units/mentions.js";
import { converted, parseQuantity, type Quantity, type Term } from "../units/quantity.js";
import type { Scale, WrittenUnit } from "../units/scale.js";
import { isPowerOfTen, withAsciiDigits } from "../values/numbers.js";
import { shown } from "../values/reading.js";
import { findQuote, overlaps, placesOf, type Span } from "../values/spans.js";
import type { Input } from "../values/types.js";
import type { Grounds } from "./grounding.js";

type Problem = { problem: string };

/** A quantity in the property's unit, with its words. */
export type Grounded = { value: number; span: Span } | Problem;

/** `words` are those that the answer cites in brackets, for what cannot be seen in digits and symbols. */
type Setting = Grounds & { scale: Scale; quote?: Span; words?: Span };

const CITING = /^(.*?\S) \((.{3,80})\)$/s;
const CITE = "If the text says it in words, add those words in brackets";
const COPY = "Copy the number and its unit from the text";
/** The most text between two terms of a sum in an unknown language: "2 Stunden und 30 Minuten". */
const LONGEST_JOINT = 20;
/** What follows the hours of "2小时30分" and "2 Std. 30 Min.". */
const MINUTES_FOLLOW = /^ ?\p{L}{1,8}\.? ?[0-5]\d ?\p{L}/u;

/** The model reads the language. We check its digits, sign and unit against the text, and do the arithmetic. */
export function groundQuantity(raw: string | number, given: Setting): Grounded {
  const [, cited, citation = ""] = (typeof raw === "string" && CITING.exec(raw.trim())) || [];
  const words = findQuote(citation, given.inputs);
  const setting = { ...given, words, quote: words ?? given.quote };
  const plain = parseQuantity(raw, given.scale);
  const answer = "problem" in plain && cited ? parseQuantity(cited, given.scale) : plain;
  if ("problem" in answer) return answer;
  if (answer.terms.some(({ unit }) => unit?.units.length === 0)) {
    const reading = converted(answer, given.scale, given.guidance);
    if ("problem" in reading) return reading;
  }
  const runs = likeliest(runsOf(answer, setting), answer, setting);
  if (runs.length === 0) return notInDigits(answer, setting);
  const results = runs.map((run) => valueAt(run, answer, setting));
  const [first, ...others] = results.filter((result) => "value" in result);
  if (!first) return results[0] as Problem;
  const other = others.find(({ value }) => value !== first.value);
  return other ? { problem: `can be ${shown(first.span.quote)} or ${shown(other.span.quote)}. ${COPY}` } : first;
}

/** Each place where the text has the answer's numbers in a row. */
function runsOf({ terms }: Quantity, { inputs, scale }: Setting): Mention[][] {
  return inputs.flatMap((input) => {
    const mentions = mentionsIn(input, scale);
    const fits = (term: Term, at: number, isFirst: boolean): boolean => {
      const [last, mention] = [mentions[at - 1], mentions[at]];
      if (!mention || !hasSameNumber(mention, term)) return false;
      return isFirst || mention.span.start - (last?.span.end ?? 0) <= LONGEST_JOINT;
    };
    const starts = [...mentions.keys()].filter((at) => terms.every((term, n) => fits(term, at + n, n === 0)));
    return starts.map((at) => mentions.slice(at, at + terms.length));
  });
}

/** A third is 0.33 to a model. */
function hasSameNumber(mention: Term, term: Term): boolean {
  const slackOf = (number: number): number => (!Number.isInteger(number) && Number.isInteger(number * 3) ? 0.004 : 0);
  return mention.readings.some((number) => term.readings.some((own) => Math.abs(own - number) <= slackOf(number)));
}

/** For a bare number, a place with a unit counts before one without, so that no unit is dropped. */
function likeliest(runs: Mention[][], { terms, isNegative }: Quantity, { quote, inputs }: Setting): Mention[][] {
  const said = terms[0]?.unit;
  const places = quote ? placesOf(quote, inputs) : [];
  const isBare = !said || said.isVague;
  const preferences: ((mention: Mention) => unknown)[] = [
    ({ hasMinus }) => isNegative && hasMinus && runs.some(([other]) => other?.hasPlus),
    ({ unit }) => agree(unit, said),
    ({ span }) => places.some((place) => overlaps(place, span)),
    ({ unit, isDoubtful }) => isBare && unit?.units.length && !isDoubtful,
    ({ unit, word }) => unit ?? word,
  ];
  return preferences.reduce((left, isPreferred) => {
    const preferred = left.filter(([first]) => first && isPreferred(first));
    return preferred.length > 0 ? preferred : left;
  }, runs);
}

function agree(written: WrittenUnit | undefined, said: WrittenUnit | undefined): boolean {
  return said?.units.length === 1 && !said.isVague && said.units.some((unit) => written?.units.includes(unit));
}

function valueAt(run: Mention[], answer: Quantity, setting: Setting): Grounded {
  const cut = run.find(({ sum }) => sum.some((term) => !run.includes(term)));
  if (cut) return { problem: `is only part of ${shown(spanOf(cut.sum, setting).quote)}. Give all of it` };
  const whole = !setting.words && run[0]?.fraction?.span.quote;
  if (whole) return { problem: `may be part of ${shown(whole)}. Give that as a decimal, or add it in brackets` };
  if (mayLackMinutes(run.at(-1) as Mention, answer, setting)) {
    return { problem: "may lack the minutes after it. Add them, or if it is whole, add its words in brackets" };
  }
  const terms: Term[] = [];
  for (const [index, mention] of run.entries()) {
    const { unit: said } = answer.terms[index] ?? {};
    const unit = unitFor(mention, said?.isVague ? undefined : said, setting);
    if (unit && "problem" in unit) return unit;
    terms.push({ ...mention, unit });
  }
  const quantity = { ...answer, terms, isDifference: answer.isDifference || run[0]?.hasDelta };
  const reading =
    signProblem(quantity, run[0] as Mention, setting) ?? converted(quantity, setting.scale, setting.guidance);
  return "problem" in reading ? reading : { ...reading, span: spanOf(run, setting) };
}

function mayLackMinutes({ word, span }: Mention, { terms }: Quantity, { inputs, words }: Setting): boolean {
  const isHours = terms.at(-1)?.unit?.units[0]?.externalId === "time:hr";
  const text = inputs.find(({ name }) => name === span.input)?.text ?? "";
  return isHours && !!word && !words && MINUTES_FOLLOW.test(withAsciiDigits(text.slice(span.end, span.end + 20)));
}

/** The unit to convert by: the text's where it is known, and the model's where the text has a word for it. */
function unitFor(mention: Mention, said: WrittenUnit | undefined, setting: Setting): WrittenUnit | Problem | undefined {
  const { unit: written, span, isDoubtful, sum } = mention;
  const { scale } = setting;
  if (!written) return unitNotBeside(mention, said, setting);
  if (written.isAmbiguous) return written;
  // The one unit of "1:30 h" is that of its first term.
  if (said && (!sum[0]?.unit || scale.saysMore(said, written))) return said;
  if (said && agree(written, said)) return { ...written, units: said.units };
  if (written.units.length === 0) {
    return { problem: `is in ${written.spelling} in the text, which does not convert to ${scale.symbol}` };
  }
  // One letter stands for another unit in another language: "2 T" is two days in German.
  const isDisputed = isDoubtful || (said && /^\p{L}$/u.test(written.spelling));
  return isDisputed ? { problem: `stands in the text as ${shown(span.quote)}. ${COPY}` } : written;
}

function unitNotBeside(
  { word, span, sum }: Mention,
  said: WrittenUnit | undefined,
  { scale, inputs, words }: Setting,
): WrittenUnit | Problem | undefined {
  if (said && (word || words || sum.length > 1)) return said;
  const used = unitsIn(inputs.find(({ name }) => name === span.input) as Input, scale);
  if (used.some((unit) => agree(unit, said))) return said;
  const other = used.find(({ units }) => !units.includes(scale.unit));
  if (word && !other) {
    const remedy = `If that is its unit, give the number with that unit's symbol. If it has none, use ${scale.symbol}`;
    return { problem: `is labelled or followed by ${shown(word)}. ${remedy}` };
  }
  if (other)
    return { problem: `has no unit beside it, and the text uses ${shown(other.spelling)}. Give it with its unit` };
  if (!said || said.units.includes(scale.unit)) return said;
  return { problem: `has a unit that the text does not. ${CITE}. If not, give the number alone` };
}

function signProblem({ terms: [term], isNegative }: Quantity, own: Mention, setting: Setting): Problem | undefined {
  if (own.hasMinus && !isNegative) return { problem: "has a minus sign in the text. Copy it too" };
  if (own.hasPlus && isNegative) return { problem: "has a plus sign in the text. Copy it too" };
  const isPossible = own.hasMinus || setting.words || setting.scale.canBeNegative(term?.readings[0] ?? 0, term?.unit);
  return isNegative && !isPossible ? { problem: `has a minus sign that the text does not. ${CITE}` } : undefined;
}

/** A number that the text spells in words, or the model's own conversion of one that it has in digits. */
function notInDigits(answer: Quantity, setting: Setting): Grounded {
  const { scale, guidance, inputs, words } = setting;
  const said = converted(answer, scale, guidance);
  if ("problem" in said) return said;
  const same = mentionWorth(said.value, inputs, scale, guidance, answer.isDifference);
  if (same) return { value: same.value, span: spanOf(same.sum, setting) };
  if (words && answer.terms.every((term) => canSpell(words, term, scale))) return { ...said, span: words };
  return { problem: `is not in the text. ${COPY}. ${CITE}` };
}

/** Digits among the words may only lack a multiplier or a half, as in "2 thousand psi" and "2時間半". */
function canSpell({ quote }: Span, term: Term, scale: Scale): boolean {
  const [number = 0] = term.readings;
  const isScaled = ({ readings }: Mention): boolean =>
    readings.some((own) => isPowerOfTen(number / own) || number - own === 0.5);
  const fits = (own: Mention): boolean =>
    own.unit ? agree(own.unit, term.unit) && hasSameNumber(own, term) : isScaled(own);
  return !!term.unit && mentionsIn({ name: "", text: quote }, scale).every(fits);
}

function spanOf(run: Mention[], { inputs }: Setting): Span {
  const { input, start } = (run[0] as Mention).span;
  const { end } = (run.at(-1) as Mention).span;
  return { quote: inputs.find(({ name }) => name === input)?.text.slice(start, end) ?? "", input, start, end };
}
