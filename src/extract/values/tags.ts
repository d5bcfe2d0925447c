import { bare } from "./reading.js";

const LONGEST_NEIGHBOUR = 60;

/** A separator, and what is joined to it up to the next slash or space. */
const AFTER = /^([-._/])([\p{L}\d][-._\p{L}\d]*)/u;
const BEFORE = /([-._\p{L}\d]*[\p{L}\d])([-._/])$/u;
const TAG_PART = /\d|^[A-ZÆØÅ]{1,2}$/i;
const TAG_OF_ITS_OWN = /[A-Z](?:-\d{2}|\d{3})/i;
/** Too short to be told from a suffix by length: a new sentence's "It", and Norwegian endings as in "P-101-en". */
const WORD_AFTER = /^(?:\.\p{Lu}\p{Ll}|-e[nrt])$/u;
/** "nr.P-101", "w/P-101", and the numbered item "1.P-101". */
const WORD_BEFORE = /^(?:\p{L}?\p{Ll}[./]|\d\.)$/u;

/** A tag without its case and separators, but for those between digits: "P-1-23" is not "P-12-3". */
export function tagKey(tag: string): string {
  const groups = tag.normalize("NFKC").split(/(?<=\p{N})[^\p{L}\p{N}]+(?=\p{N})/u);
  return groups.map(bare).join("-");
}

/** Whether a tag is typed with no separator at all, and so does not say how its digits are grouped. */
export const isCompact = (tag: string): boolean => /^[\p{L}\p{N}]+$/u.test(tag);

/** Whether the tag from `start` to `end` goes on to either side, as "P-101" does in "P-101-A" and "23-P-101". */
export function isPartOfLongerTag(text: string, start: number, end: number): boolean {
  const piece = (from: number, to: number): string => text.slice(Math.max(from, 0), to).replace(/[‐‑]/g, "-");
  const tag = piece(start, end);
  return goesOn(tag, piece(end, end + LONGEST_NEIGHBOUR)) || beganEarlier(tag, piece(start - LONGEST_NEIGHBOUR, start));
}

function goesOn(tag: string, after: string): boolean {
  const [, separator = "", neighbour = ""] = AFTER.exec(after) ?? [];
  const part = /^[a-zæøå\d]*/i.exec(neighbour)?.[0] ?? "";
  if (!TAG_PART.test(part) || WORD_AFTER.test(separator + part)) return false;
  // "P-101A/B" and "P-101/102" each name two.
  const ending = shapeOf(tag).slice(-part.length - 1);
  const isSibling = separator === "/" && ending.slice(1) === shapeOf(part) && ending[0] !== ending[1];
  return !isSibling && !isAnotherTag(neighbour, separator, tag);
}

function beganEarlier(tag: string, before: string): boolean {
  if (/\d$/.test(before) && /^[A-Z]/i.test(tag)) return true;
  const [, neighbour = "", separator = ""] = BEFORE.exec(before) ?? [];
  const part = /[a-zæøå\d]*$/i.exec(neighbour)?.[0] ?? "";
  if (!TAG_PART.test(part) || (WORD_BEFORE.test(part + separator) && !tag.includes(separator))) return false;
  return !isAnotherTag(neighbour, separator, tag);
}

/** After a hyphen only the end of a range is another tag: "P-101-P-103", but not "P-101-M01". */
function isAnotherTag(neighbour: string, separator: string, tag: string): boolean {
  if ("./".includes(separator) && TAG_OF_ITS_OWN.test(neighbour)) return true;
  const series = /^(.*\p{L}.*?)\d+\p{L}*$/u.exec(tag)?.[1];
  return series !== undefined && neighbour.startsWith(series) && /\d/.test(neighbour.charAt(series.length));
}

const shapeOf = (text: string): string => text.replace(/\p{L}/gu, "a").replace(/\d/g, "0");
