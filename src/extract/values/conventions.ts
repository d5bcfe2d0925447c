import { comment, flow } from "../../base/config/yaml-lines.js";
import type { PropertyType } from "../../cdf/types.js";
import { clocksIn, datesIn, numbersIn } from "./stated.js";

/** A convention that the samples settle, or else one that they need and a person must choose. */
export interface Proposal {
  key: "decimalSeparator" | "dateOrder" | "timeZone";
  /** If it is not settled, only an example of a value. */
  value: string;
  isSettled: boolean;
  /** From the samples: what shows the value, or what cannot be read without one. */
  example: string;
}

/** One spelling in a sample, and the value that it shows. With no value, it is ambiguous. */
type Sign = { spelling: string; value?: string };

/** Texts have list numbers such as "3,4" and versions such as "1.2", so one case settles nothing. */
const FEWEST_CASES = { decimalSeparator: 2, dateOrder: 1, timeZone: 2 };
const LEAST_SHARE = 0.95;
/** Digits that belong to a tag, a date or a time of day. */
const NO_NUMBER = /(?<![\p{LC}\d]|\d[.,])(?:\p{LC}+-?|0(?=\d))\d[\d.,]*|\d\d?\.\d\d?\.(?=\d)\d+/gu;
/** UTC is left out: people name it because their other times are local. */
const ZONES: [abbreviations: RegExp, zone: string][] = [
  [/(?:CES?T|MES?Z)$/i, "Europe/Berlin"],
  [/EES?T$/, "Europe/Helsinki"],
  [/(?<![A-Z])E[SD]T$/, "America/New_York"],
  [/(?<![A-Z])CDT$/, "America/Chicago"],
  [/MDT$/, "America/Denver"],
  [/P[SD]T$/, "America/Los_Angeles"],
  [/JST$/, "Asia/Tokyo"],
  [/KST$/, "Asia/Seoul"],
];

/** The conventions for properties of these types, going by a sample of texts and cells. */
export function proposeConventions(samples: string[], types: PropertyType["type"][]): Proposal[] {
  const signs = (wanted: RegExp, signsIn: (text: string) => Sign[], texts = samples): Sign[] =>
    types.some((type) => wanted.test(type)) ? texts.flatMap(signsIn) : [];
  return [
    ...proposal("decimalSeparator", ".", signs(/^(int|float)/, separatorsIn)),
    ...proposal("dateOrder", "DMY", signs(/^(date|timestamp)$/, ordersIn, [samples.join("\n")])),
    ...proposal("timeZone", "Europe/Oslo", signs(/^timestamp$/, zonesIn)),
  ];
}

/** For a starter config. */
export function conventionLines({ key, value, isSettled, example }: Proposal): string[] {
  const setting = `${key}: ${flow(value)}`;
  if (isSettled) return [...comment(`The records show this, as in "${example}".`), setting];
  return [...comment(`A value such as "${example}" is rejected until this is set. Check it first.`), `# ${setting}`];
}

function proposal(key: Proposal["key"], fallback: string, signs: Sign[]): Proposal[] {
  const telling = signs.filter(({ value }) => value);
  const casesOf = (value?: string): Sign[] => telling.filter((sign) => sign.value === value);
  const [cases = []] = [...new Set(telling.map(({ value }) => value))].map(casesOf).sort((a, b) => b.length - a.length);
  const isSettled = cases.length >= Math.max(FEWEST_CASES[key], telling.length * LEAST_SHARE);
  const sign = isSettled ? cases[0] : signs.find(({ value }) => !value);
  return sign ? [{ key, value: cases[0]?.value ?? fallback, isSettled, example: sign.spelling }] : [];
}

function separatorsIn(text: string): Sign[] {
  return numbersIn(text.replace(NO_NUMBER, "")).flatMap(({ spelling, readings: [number, other] }): Sign[] => {
    const last = spelling.match(/[.,]/g)?.at(-1);
    if (!last || number === undefined) return [];
    if (other !== undefined) return [{ spelling }];
    const isGrouping = spelling.indexOf(last) !== spelling.lastIndexOf(last);
    return [{ spelling, value: (last === ".") === isGrouping ? "," : "." }];
  });
}

/** A date with no year may be a fraction, and one with no separators an order number, so they show nothing. */
function ordersIn(text: string): Sign[] {
  const dates = datesIn(text, 2000).filter(
    ({ spelling, numbers: [first = 0, , third] }) => /\D/.test(spelling) && first < 100 && third !== undefined,
  );
  // Either end of "24/03/04" can be the year. It is the end with fewer values.
  const valuesAt = (at: number): number => new Set(dates.map(({ numbers }) => numbers[at])).size;
  const isYearFirst = valuesAt(0) < valuesAt(2) && dates.every(({ days }) => days.YMD);
  const isYearLast = valuesAt(0) > valuesAt(2) || dates.some(({ days }) => !days.YMD);
  return dates.flatMap(({ spelling, days: { DMY, MDY, YMD } }): Sign[] => {
    if (isYearFirst) return [{ spelling, value: "YMD" }];
    if (DMY === MDY) return [];
    return [{ spelling, value: (DMY && MDY) || (YMD && !isYearLast) ? undefined : DMY ? "DMY" : "MDY" }];
  });
}

function zonesIn(text: string): Sign[] {
  return clocksIn(text).flatMap(({ spelling, offsets }): Sign[] => {
    if (offsets.length === 0) return /\d:\d\d|[ap]\.?m/i.test(spelling) ? [{ spelling }] : [];
    return ZONES.filter(([pattern]) => pattern.test(spelling))
      .slice(0, 1)
      .map(([, value]) => ({ spelling, value }));
  });
}
