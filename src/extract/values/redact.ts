import { createContext, Script } from "node:vm";
import type { RE2JS } from "re2js";
import { sha256 } from "../../base/data.js";
import { ExtractorError, messageOf } from "../../base/errors.js";
import { packages } from "../../base/packages.js";
import { MASKS } from "./placeholders.js";

type Range = [start: number, end: number];

interface Mask {
  mask: string;
  find: (text: string) => Range[];
}

/**
 * RE2 finds one match in linear time, but all the matches of a pattern such as `a.*z|a` take quadratic time.
 * A search whose worst case is more steps than this runs under a time limit.
 */
const MOST_UNGUARDED_STEPS = 2_000_000;
const LONGEST_SEARCH_MS = 5000;
/** Each text that runs out of time halves the limit, down to this, so that many such cannot use up a call. */
const SHORTEST_LIMIT_MS = 300;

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

const READY_MADE = new Map<string, Mask>([
  ["email", { mask: MASKS.email, find: (text) => (text.includes("@") ? rangesOf(EMAIL, text) : []) }],
  ["phone", { mask: MASKS.phone, find: (text) => rangesOf(PHONE, text) }],
]);

const MEANT_AS_READY_MADE =
  /^[\s["']*(?:(?:e-?mail|mail|(?:tele)?phone)(?:s|[ _-]?(?:address(?:es)?|numbers?))?[\s,;|"'\]]*){1,4}$/i;

/** `patterns` must be free of `redactionProblems`. All of them see the original text, so their order does not matter. */
export function createRedactor(patterns: string[]): (text: string) => string {
  const rules = patterns.map(
    (pattern, index) => READY_MADE.get(pattern.trim().toLowerCase()) ?? customRule(pattern, index),
  );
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
  // As a regular expression this would mask only the word itself, and the addresses would be sent.
  if (!READY_MADE.has(pattern.trim().toLowerCase()) && MEANT_AS_READY_MADE.test(pattern)) {
    return `"${pattern}" is not a ready-made pattern. Write each as an item of a list: [email, phone].`;
  }
  if (!READY_MADE.has(pattern) && /^[a-z_]+$/.test(pattern)) {
    return `"${pattern}" is not a ready-made pattern: those are email and phone. To mask the word itself, write (${pattern}).`;
  }
  try {
    packages.re2().RE2JS.compile(pattern);
    return undefined;
  } catch (error) {
    return `${messageOf(error)}. Give email, phone or a regular expression in RE2 syntax, which has no lookaround or backreferences.`;
  }
}

function redact(text: string, rules: Mask[]): string {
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

function customRule(pattern: string, index: number): Mask {
  const compiled = packages.re2().RE2JS.compile(pattern);
  const guarded = timeLimited((text) => allMatches(compiled, text));
  const find = (text: string): Range[] => {
    const isQuick = text.length ** 2 * compiled.programSize() <= MOST_UNGUARDED_STEPS;
    const ranges = isQuick ? allMatches(compiled, text) : guarded(text);
    if (ranges) return ranges;
    throw new ExtractorError(
      `extraction.redact[${index}] took over its time limit on a text of ${text.length} characters, ` +
        "which was not sent. Simplify the pattern: replace .* with a narrower class, and lower large repeat counts.",
    );
  };
  return { mask: MASKS.custom, find };
}

function allMatches(compiled: RE2JS, text: string): Range[] {
  const ranges: Range[] = [];
  const matcher = compiled.matcher(text);
  while (matcher.find()) {
    if (matcher.end() > matcher.start()) ranges.push([matcher.start(), matcher.end()]);
  }
  return ranges;
}

/**
 * A script's time-out is the only way to interrupt synchronous work. The result is undefined when it strikes. A slow
 * text's result is remembered, so that it is the same when the node is read again before a write.
 */
function timeLimited(search: (text: string) => Range[]): (text: string) => Range[] | undefined {
  const context = createContext({ search, text: "" });
  const script = new Script("search(text)");
  const slow = new Map<string, Range[] | undefined>();
  let limitMs = LONGEST_SEARCH_MS;
  return (text) => {
    const key = sha256(text);
    if (slow.has(key)) return slow.get(key);
    context.text = text;
    const startMs = performance.now();
    try {
      const ranges: Range[] = script.runInContext(context, { timeout: limitMs });
      if (performance.now() - startMs > SHORTEST_LIMIT_MS / 20) slow.set(key, ranges);
      return ranges;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
      limitMs = Math.max(SHORTEST_LIMIT_MS, Math.ceil(limitMs / 2));
      slow.set(key, undefined);
      return undefined;
    }
  };
}
