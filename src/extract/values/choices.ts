import { withoutCase } from "../../base/case.js";
import type { Json } from "../../base/json.js";
import { listNames } from "../../base/suggest.js";
import { bare, type Reading } from "./reading.js";
import type { Choice, Field } from "./types.js";

/** What a field may be, or undefined when it is free. An enum's `unknownValue` is never among them. */
export function choicesOf({ type, choices }: Field): Choice[] | undefined {
  if (type.type !== "enum") return choices;
  const own = Object.entries(type.values ?? {})
    .filter(([value]) => value !== type.unknownValue)
    .map(([value, { name, description }]) => {
      const meaning = [name && bare(name) !== bare(value) ? name : "", description].filter(Boolean).join(": ");
      return { value, meaning: meaning || undefined };
    });
  if (!choices) return own;
  return choices.flatMap(({ value, meaning }) => {
    const choice = only(own, String(value), [exactly, caseless]);
    return choice ? [{ value: choice.value, meaning: meaning ?? choice.meaning }] : [];
  });
}

/** The one choice that `text` names: by value, then ignoring case, then separators, then by its name or meaning. */
export function readChoice(text: string, choices: Choice[], { type }: Field): Reading<string | number> {
  const named: Likeness = ({ value, meaning }, given) =>
    [meaning, type.values?.[value]?.name, meaning && `${value}: ${meaning}`].some((name) => name && alike(name, given));
  const choice = only(choices, text, [exactly, caseless, ({ value }, given) => alike(String(value), given), named]);
  return choice ? { value: choice.value } : notAChoice(choices);
}

/** A person's value in the spelling of the allowed values, so that "leak" and "Leak" count as one. Any other stays. */
export function asAllowed(value: Json, field: Field): Json {
  if (Array.isArray(value)) return value.map((item) => asAllowed(item, field));
  const choices = typeof value === "string" && choicesOf(field);
  const reading = choices && readChoice(value, choices, field);
  return reading && "value" in reading ? reading.value : value;
}

export function notAChoice(choices: Choice[]): { problem: string } {
  return { problem: `is not one of ${listNames(choices.map(({ value }) => JSON.stringify(value)))}` };
}

type Likeness = (choice: Choice, given: string) => boolean;

const exactly: Likeness = ({ value }, given) => String(value) === given;
const caseless: Likeness = ({ value }, given) => String(value).toLowerCase() === given.toLowerCase();

/** Signs and decimal points are kept: "A+" is not "A-", and "1.5" is not "15". */
function alike(name: string, given: string): boolean {
  const essence = (text: string): string =>
    withoutCase(text).replace(/(?<=\p{L})[-/.](?=.)|[\s_():]|\/(?=\s)|\.$/gu, "");
  return given.length <= name.length * 2 + 8 && essence(name) === essence(given);
}

function only(choices: Choice[], given: string, likenesses: Likeness[]): Choice | undefined {
  for (const like of likenesses) {
    const matches = choices.filter((choice) => like(choice, given));
    if (matches.length > 0) return matches.every(({ value }) => value === matches[0]?.value) ? matches[0] : undefined;
  }
  return undefined;
}
