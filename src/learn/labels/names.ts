import { choicesOf } from "../../extract/values/choices.js";
import type { Field } from "../../extract/values/types.js";
import type { ClassName } from "../learners/types.js";

/** A description such as "cyl, cylinders" lists other words for its class, and a text has just one of them. */
const SEPARATOR = /[,;:\n、，；：]/;

/** Each allowed value's name, and the parts of its description, as texts of that class. */
export function classNamesOf(field: Field): ClassName[] {
  return (choicesOf(field) ?? []).flatMap(({ value, meaning = "" }) =>
    [String(value), ...meaning.split(SEPARATOR)]
      .map(wordsOf)
      .filter((text) => /\p{L}/u.test(text))
      .map((text) => ({ text, value })),
  );
}

/** "FailToOpen" and "FAIL_TO_OPEN" have three words. */
function wordsOf(name: string): string {
  return name
    .replace(/(?<=\p{Ll})(?=\p{Lu}\p{Ll})/gu, " ")
    .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
    .trim();
}
