import { isTextual } from "../values/coerce.js";
import type { Field, Guidance } from "../values/types.js";

/** The most that widely used models accept. */
const MOST_OUTPUT_TOKENS = 16_384;
const FIRST_RAISE_TOKENS = 1024;
/** A code fence, a sentence of prose and the outer object. */
const FRAME_TOKENS = 48;
const RECORD_TOKENS = 20;
/** A text has about one finding in a sentence of this length. More than the likely number take a raised limit. */
const FINDING_TEXT_TOKENS = 20;
const LIKELY_FINDINGS = 12;

/**
 * Room for a full answer, pretty-printed. Azure counts the limit against the quota whether it is used or not,
 * so what can only be copied from a text is allowed in proportion to that text.
 */
export function outputLimit(textLengths: number[], fields: Field[], { evidence }: Guidance): number {
  let tokens = FRAME_TOKENS;
  for (const length of textLengths) {
    const textTokens = length / 3;
    tokens += RECORD_TOKENS;
    for (const field of fields) {
      tokens += fieldTokens(field, textTokens, evidence !== "off");
    }
  }
  return Math.min(Math.ceil(tokens), MOST_OUTPUT_TOKENS);
}

/** The next limit for an answer that was cut off. It starts high because some models reason before they answer. */
export function raisedLimit(tokens: number): number {
  return Math.min(Math.max(tokens * 4, FIRST_RAISE_TOKENS), MOST_OUTPUT_TOKENS);
}

function fieldTokens(field: Field, textTokens: number, isQuoted: boolean): number {
  const keyTokens = 5 + field.name.length / 3;
  if (field.parts) {
    const findings = field.type.list ? Math.min(2 + Math.floor(textTokens / FINDING_TEXT_TOKENS), LIKELY_FINDINGS) : 1;
    const each = field.parts.map((part) => fieldTokens(part, textTokens / findings, isQuoted));
    return 2 * keyTokens + findings * each.reduce((sum, tokens) => sum + tokens);
  }
  const quoteTokens = keyTokens + 8 + Math.min(textTokens, field.type.list ? 300 : 60);
  return keyTokens + valueTokens(field, textTokens) + (isQuoted ? quoteTokens : 0);
}

function valueTokens(field: Field, textTokens: number): number {
  const { type, list } = field.type;
  if (type === "json") return 64 + Math.min(textTokens, 500);
  if (list) return 24 + Math.min(textTokens, 300);
  if (type === "timestamp") return 24;
  const isProse = isTextual(field) && type !== "enum" && !field.choices && !field.isTag;
  return isProse ? 16 + Math.min(textTokens, 120) : 14;
}
