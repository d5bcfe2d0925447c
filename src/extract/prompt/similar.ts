import type { CodedRecord, Field, Guidance } from "../values/types.js";
import { withUnitsAsWritten } from "./examples.js";

const LEAD = "People coded these similar records. Code in the same way, but from each record's own text:";
const LONGEST_TEXT = 600;
const MOST_CHARACTERS = 12_000;

/** Case, spacing and punctuation aside. */
const gistOf = (text: string): string =>
  text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Shows each record's nearest coded records in turn, while there is room. One that repeats a record of this prompt is
 * left out, as it would give away an answer that is being measured.
 */
export function showSimilar(similar: CodedRecord[][], texts: string[], fields: Field[], guidance: Guidance): string {
  if (similar.every(({ length }) => length === 0)) return "";
  const seen = new Set(texts.map(gistOf));
  const ranked = similar.flatMap((own) => [...own.entries()]).sort(([a], [b]) => a - b);
  let room = Math.min(guidance.maxPromptCharacters, MOST_CHARACTERS);
  const lines = ranked.flatMap(([, { text, values }]) => {
    const asked = Object.entries(values).flatMap(([name, value]) => {
      const field = fields.find((one) => one.name === name);
      return field ? [[name, withUnitsAsWritten(value, field, text.slice(0, LONGEST_TEXT), guidance)]] : [];
    });
    const line = JSON.stringify({
      text: [...text.slice(0, 2 * LONGEST_TEXT)].slice(0, LONGEST_TEXT).join(""),
      values: Object.fromEntries(asked),
    });
    if (asked.length === 0 || line.length > room || seen.has(gistOf(text))) return [];
    seen.add(gistOf(text));
    room -= line.length;
    return [line];
  });
  return lines.length > 0 ? [LEAD, ...lines].join("\n") : "";
}
