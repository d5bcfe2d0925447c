import type { PropertyType } from "../../cdf/types.js";
import { Scale, unitOf } from "../units/scale.js";
import { choicesOf } from "../values/choices.js";
import type { Field } from "../values/types.js";

/** A model needs telling only of the limits that an ordinary answer could reach. */
const NOTABLE_TEXT_BYTES = 1000;
const NOTABLE_LIST_ITEMS = 50;

const KINDS: Partial<Record<PropertyType["type"], string>> = {
  int32: "integer",
  int64: "integer",
  float32: "number",
  float64: "number",
  boolean: "true or false",
  date: "date, YYYY-MM-DD",
  timestamp: "date and time, YYYY-MM-DDTHH:MM:SS, with a UTC offset only if the text has one",
  json: "JSON object, in a string",
};

/** A line for each property, with its choices under it where they have meanings. */
export function definitions(fields: Field[]): string {
  return fields.map(definition).join("\n");
}

function definition(field: Field): string {
  const about = [field.title, field.description].filter(Boolean).join(". ");
  const head = `- ${field.name} (${kindOf(field)})${about ? `: ${oneLine(about)}` : ""}`;
  if (field.parts) return `${head}\n${definitions(field.parts).replace(/^/gm, "  ")}`;
  const choices = choicesOf(field) ?? [];
  if (choices.length === 0) return head;
  const lead = `${field.type.list ? "Any" : "One"} of${field.type.unit ? `, in ${unitOf(field.type)}` : ""}`;
  if (!choices.some(({ meaning }) => meaning)) {
    return `${head}\n  ${lead}: ${choices.map(({ value }) => JSON.stringify(value)).join(", ")}`;
  }
  const lines = choices.map(
    ({ value, meaning }) => `  ${JSON.stringify(value)}${meaning ? `: ${oneLine(meaning)}` : ""}`,
  );
  return [head, `  ${lead}:`, ...lines].join("\n");
}

function kindOf(field: Field): string {
  const { type, list, maxListSize = Infinity, maxTextSize = Infinity } = field.type;
  const isFree = !choicesOf(field);
  const plain = field.parts ? "JSON object with the keys below" : (KINDS[type] ?? "text");
  // The property's unit is left out: a small model puts it after any number, or answers null for another.
  const quantity =
    field.type.unit && `text: the number with its unit of ${new Scale(field.type.unit).quantityName}, from the text`;
  const kind = quantity || (field.isTag && isFree ? "tag or code, copied from the text" : plain);
  return [
    list ? `list of ${kind}` : kind,
    isFree && maxTextSize <= NOTABLE_TEXT_BYTES && `at most ${maxTextSize} characters`,
    list && maxListSize <= NOTABLE_LIST_ITEMS && `at most ${maxListSize} items`,
  ]
    .filter(Boolean)
    .join(", ");
}

function oneLine(text: string): string {
  return text.trim().replace(/\s+/g, " ");
}
