import { RE2JS } from "re2js";
import { messageOf } from "../runtime/errors.js";

type Range = [start: number, end: number];

interface Rule {
  mask: string;
  find: (text: string) => Range[];
}

/** Matching time grows with the size of the compiled pattern. */
const LARGEST_PROGRAM = 2000;

const EMAIL = /[\p{L}\d][\p{L}\d._%+'-]{0,63}@(?:[\p{L}\d-]{1,63}\.){1,8}\p{L}{2,24}/gu;

const GAP = "[ \\u00a0]";
const SEPARATOR = "[ \\u00a0.-]";
/** Shapes that only a phone number has. */
const PHONE_SHAPES = [
  String.raw`(?:\+47|\(\+47\)|0047(?=${SEPARATOR}))(?:${SEPARATOR}?\d){8}`,
  String.raw`(?:\+(?!\d+[.,]\d+(?![\d.]))|\(\+(?=\d{1,3}\))|00(?=\d{1,3}${GAP}))[1-9](?:\)?${SEPARATOR}?\(?\d){7,14}`,
  String.raw`[2-9]\d{2}${GAP}\d{2}${GAP}\d{3}`,
  String.raw`(?<!\d${GAP})[2-9]\d(?:${GAP}\d{2}){3}(?!${GAP}\d\d\b)`,
  String.raw`(?:1${SEPARATOR})?(?:\(\d{3}\)${GAP}?\d{3}${SEPARATOR}|[2-9]\d{2}-\d{3}-|[2-9]\d{2}\.\d{3}\.)\d{4}`,
  String.raw`(?:0[1-9]\d{0,3}|\(0[1-9]\d{0,3}\))${GAP}\d{3,4}${GAP}\d{3,4}`,
];
/** After one of these words, a plain run of digits is a phone number. Anywhere else it may be an order's. */
const PHONE_CUES = [
  String.raw`(?:tlf|tel|(?:tele)?phone|telefon|mob|mobile?|fax|ph)\.?(?: ?(?:no|nr|number|nummer)\.?)?(?: is| er)?:? {0,2}`,
  "(?:call|(?<!(?:o|seal|wear|piston|snap|lock|slip|retaining)[- ])ring):? ",
  String.raw`(?:call|called|ring|ringte|contact|kontakt)(?: \p{L}{1,20}){0,3} (?:on|at|på) `,
];
const NOT_IN_A_TAG = String.raw`(?<![\p{L}\d_]|[\p{L}\d]-|\d[/.])`;
const PHONE = new RegExp(
  String.raw`(?=[\d+(])(?:(?:${NOT_IN_A_TAG}|(?=\+))(?:${PHONE_SHAPES.join("|")})|` +
    String.raw`(?<=(?<!\p{L})(?:${PHONE_CUES.join("|")}))(?!\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4})\d(?:${SEPARATOR}?\d){6,13})` +
    String.raw`(?![\p{L}\d_]|-[\p{L}\d])`,
  "giu",
);

const READY_MADE = new Map<string, Rule>([
  ["email", { mask: "[email]", find: (text) => (text.includes("@") ? rangesOf(EMAIL, text) : []) }],
  ["phone", { mask: "[phone]", find: (text) => rangesOf(PHONE, text) }],
]);

/** `patterns` must be free of `redactionProblems`. All of them see the original text, so their order does not matter. */
export function createRedactor(patterns: string[]): (text: string) => string {
  const rules = patterns.map((pattern) => READY_MADE.get(pattern.trim().toLowerCase()) ?? customRule(pattern));
  return rules.length === 0 ? (text) => text : (text) => redact(text, rules);
}

export function redactionProblems(patterns: string[]): { index: number; message: string }[] {
  return patterns.flatMap((pattern, index) => {
    const message = patternProblem(pattern);
    return message ? [{ index, message }] : [];
  });
}

function patternProblem(pattern: string): string | undefined {
  if (pattern.trim() === "") return "The pattern is empty. Give email, phone or a regular expression.";
  try {
    if (RE2JS.compile(pattern).programSize() <= LARGEST_PROGRAM) return undefined;
    return "The pattern is too large to run quickly. Lower its repeat counts, or divide it into several.";
  } catch (error) {
    return `${messageOf(error)}. Give email, phone or a regular expression in RE2 syntax, which has no lookaround or backreferences.`;
  }
}

function redact(text: string, rules: Rule[]): string {
  const matches = rules.flatMap(({ mask, find }) => find(text).map(([start, end]) => ({ start, end, mask })));
  let redacted = "";
  let done = 0;
  for (const { start, end, mask } of matches.sort((a, b) => a.start - b.start || a.mask.localeCompare(b.mask))) {
    if (start >= done) redacted += text.slice(done, start) + mask;
    done = Math.max(done, end);
  }
  return redacted + text.slice(done);
}

function rangesOf(pattern: RegExp, text: string): Range[] {
  return [...text.matchAll(pattern)].map((match) => [match.index, match.index + match[0].length]);
}

function customRule(pattern: string): Rule {
  const compiled = RE2JS.compile(pattern);
  const find = (text: string): Range[] => {
    const ranges: Range[] = [];
    const matcher = compiled.matcher(text);
    while (matcher.find()) {
      if (matcher.end() > matcher.start()) ranges.push([matcher.start(), matcher.end()]);
    }
    return ranges;
  };
  return { mask: "[redacted]", find };
}
