import { jsonrepair } from "jsonrepair";
import { jsonIn } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { nestsDeeperThan } from "../values/reading.js";
import type { Fault } from "../values/types.js";

const LONGEST_REPLY = 1_000_000;
/** Repair slows faster than its input grows. */
const LONGEST_REPAIR = 100_000;
const DEEPEST_REPLY = 40;
const MOST_LANDMARKS = 100;

const CUT_OFF: Fault = { cause: "truncated", message: "The answer was cut off." };
const TOO_DEEP = badAnswer(`The answer nests more than ${DEEPEST_REPLY} levels deep.`);

/** A tag around reasoning, or a bracket that opens JSON rather than a remark in prose. */
const LANDMARK =
  /<(\/?)(think|thinking|thought|reasoning)>|\{(?=\s*(?:["'“‘}]|\/[/*]|[\p{L}\d_$]{1,255}\s*:|$))|\[(?=\s*(?:\{|$))/giu;
/** A JSON string holds no raw line break, so this tag is not one that a cut-off answer copied from a record. */
const REASONING_END_OUTSIDE_STRINGS = /\n<\/think>|<\/think>\r?\n/;
const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", "“": '”"', "‘": "’'" };
/** What follows a quote that ends a string. Any other is part of the text, as in `"a 16" pipe"`. */
const AFTER_STRING = /[ \t]*(?:[,:}\]\r\n]|\/[/*]|$)/y;
/** Repair would guess here: at a decimal comma, a space in a number, half a number, an ellipsis or a missing value. */
const UNSAFE_TO_REPAIR = [
  /:\s*-?\d+,\d/,
  /[:,[]\s*-?\d[\d.]*\s+[-.]?\d/,
  /[:,[]\s*(?:-|-?\d[\d.]*e[-+]?)[\s,}\]]/i,
  /\.\.\.|…/,
  /:\s*[,}]/,
];

export function badAnswer(message: string): Fault {
  return { cause: "bad_answer", message };
}

export interface ParsedReply {
  documents: Json[];
  /** The prose before, between and after the JSON, without the reasoning. */
  remarks: string[];
  /** Some of the JSON was repaired, or could not be read. */
  wasBroken: boolean;
}

/** The JSON documents of a reply, outside its reasoning. One that does not close is never completed by guessing. */
export function parseReply(text: string | null): ParsedReply | { fault: Fault } {
  if (!text?.trim()) return { fault: badAnswer("The answer was empty.") };
  if (text.length > LONGEST_REPLY) return { fault: badAnswer(`The answer is over ${LONGEST_REPLY} characters long.`) };
  const whole = jsonIn<Json>(text);
  if (typeof whole === "object") {
    if (nestsDeeperThan(whole, DEEPEST_REPLY)) return { fault: TOO_DEEP };
    return { documents: [whole], remarks: [], wasBroken: false };
  }
  const found = findBlocks(text);
  if ("fault" in found) return found;
  const isRepairable = found.blocks.reduce((sum, block) => sum + block.text.length, 0) <= LONGEST_REPAIR;
  const asGiven = found.blocks.map((block) => jsonIn<Json>(block.text));
  const documents = found.blocks
    .map((block, index) => asGiven[index] ?? (isRepairable ? repaired(block) : undefined))
    .filter((document) => document !== undefined);
  if (documents.some((document) => nestsDeeperThan(document, DEEPEST_REPLY))) return { fault: TOO_DEEP };
  if (documents.length === 0) return { fault: badAnswer("The answer is not valid JSON.") };
  return { documents, remarks: found.remarks, wasBroken: asGiven.includes(undefined) };
}

/** Text between matching brackets. `skeleton` is the same without its strings and comments. */
interface Block {
  text: string;
  skeleton: string;
}

function findBlocks(text: string): { blocks: Block[]; remarks: string[] } | { fault: Fault } {
  const landmarks = new RegExp(LANDMARK);
  // A broken draft inside the reasoning could hide its end from the scan.
  landmarks.lastIndex = Math.max(text.search(REASONING_END_OUTSIDE_STRINGS), 0);
  let blocks: Block[] = [];
  let remarks: string[] = [];
  for (let seen = 0; seen < MOST_LANDMARKS; seen++) {
    const from = landmarks.lastIndex;
    const mark = landmarks.exec(text);
    remarks.push(text.slice(from, mark?.index));
    if (!mark) return { blocks, remarks };
    const [, closes, tag] = mark;
    // Some chat templates open the reasoning themselves, so a closing tag discards all that came before it.
    if (closes) {
      blocks = [];
      remarks = [];
      continue;
    }
    const passage = tag ? reasoningAt(text, mark.index, tag) : blockAt(text, mark.index);
    if ("cause" in passage) return { fault: passage };
    if ("skeleton" in passage) blocks.push(passage as Block);
    landmarks.lastIndex = mark.index + passage.text.length;
  }
  return { fault: badAnswer("The answer is in too many pieces.") };
}

function reasoningAt(text: string, start: number, tag: string): { text: string } | Fault {
  const closer = new RegExp(`</${tag}>`, "gi");
  closer.lastIndex = start;
  return closer.test(text) ? { text: text.slice(start, closer.lastIndex) } : CUT_OFF;
}

function blockAt(text: string, start: number): Block | Fault {
  let skeleton = "";
  let previous = "";
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text.charAt(at);
    const commentEnd = character === "/" && previous !== ":" ? endOfComment(text, at) : undefined;
    if (commentEnd !== undefined) {
      at = commentEnd;
      continue;
    }
    const isApostrophe = /['‘]/.test(character) && !"{[,:".includes(previous);
    const closers = isApostrophe ? undefined : CLOSING_QUOTES[character];
    if (closers) at = endOfString(text, at, closers);
    else if ("{[".includes(character) && ++depth > DEEPEST_REPLY) return TOO_DEEP;
    else if ("}]".includes(character) && --depth === 0)
      return { text: text.slice(start, at + 1), skeleton: skeleton + character };
    skeleton += character;
    if (character.trim()) previous = character;
  }
  return CUT_OFF;
}

function endOfString(text: string, start: number, closers: string): number {
  for (let at = start + 1; at < text.length; at++) {
    AFTER_STRING.lastIndex = at + 1;
    if (text[at] === "\\") at++;
    else if (closers.includes(text.charAt(at)) && AFTER_STRING.test(text)) return at;
  }
  return text.length;
}

function endOfComment(text: string, start: number): number | undefined {
  const closer = { "/": "\n", "*": "*/" }[text.charAt(start + 1)];
  if (!closer) return undefined;
  const end = text.indexOf(closer, start + 2);
  return end < 0 ? text.length : end + closer.length - 1;
}

function repaired({ text, skeleton }: Block): Json | undefined {
  if (UNSAFE_TO_REPAIR.some((pattern) => pattern.test(skeleton))) return undefined;
  try {
    return jsonIn<Json>(jsonrepair(text));
  } catch {
    return undefined;
  }
}
