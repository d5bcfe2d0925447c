// The one reader of what a person types, in the page or in a sheet.
import { jsonIn } from "../base/data.js";
import type { Json } from "../base/json.js";
import type { PropertyType } from "../cdf/types.js";
import { itemsOf } from "../extract/merge/compare.js";
import { asAllowed } from "../extract/values/choices.js";
import { coerce } from "../extract/values/coerce.js";
import type { Conventions } from "../extract/values/reading.js";
import { readCell } from "../table/formats/cells.js";
import type { Checked, Shown } from "./types.js";
import { type EditedProperty, knownValues, shown, valueCell } from "./values.js";

/** The values that a text can mean. With none, the reason. */
type Readings = { readings: Shown[]; problem?: string };

/** A cell is read loosely, and checked afterwards: an enum by name and meaning too, and "1,500" as one number. */
const CELL_TYPES: Record<string, PropertyType["type"]> = { enum: "text", int32: "float64", int64: "float64" };

/** A link must name exactly one node, and a known class takes its known spelling. */
function checkValue(edited: EditedProperty, given: Json, conventions = edited.conventions): Checked {
  const { field, index, classes } = edited;
  // A catalogue's choices have one tag each, and a node may have more.
  const isLinked = field.isCatalogue && itemsOf(given).every((tag) => index?.find(String(tag)).length === 1);
  const spelled = classes ? asAllowed(given, { ...field, choices: classes }) : given;
  const result = coerce(spelled, isLinked ? { ...field, choices: undefined } : field, conventions);
  if ("fault" in result) return { problem: result.fault.message };
  for (const tag of index ? itemsOf(result.value).map(String) : []) {
    const matches = index?.find(tag) ?? [];
    if (matches.length === 0) return { problem: `"${tag}" matches no node.` };
    if (matches.length > 1) return { problem: `"${tag}" matches several nodes: ${matches.join(", ")}.` };
  }
  return shown(edited, result.value);
}

/** A value in the form of an answer. A person saw it in this spelling, so no known class may respell it. */
export function checkStored(edited: EditedProperty, value: Json): Checked {
  return checkValue({ ...edited, classes: undefined }, value, {
    ...edited.conventions,
    decimalSeparator: ".",
    isLabel: true,
  });
}

/** The value of entries that `shown` wrote. */
export function checkEntries(edited: EditedProperty, entries: string[]): Checked {
  const { conventions } = edited;
  const items = entries.flatMap((entry) => itemsIn(edited, entry));
  return checkValue(edited, items, { ...conventions, decimalSeparator: conventions.decimalSeparator ?? "." });
}

/** What is typed in the page: one item, or the whole of a JSON value. */
export function readEntry(edited: EditedProperty, text: string): Readings {
  return readingsOf(edited, text, (conventions) => checkValue(edited, itemsIn(edited, text), conventions));
}

/** A sheet's cell, where a list's items share the cell and a locale has its own words. Nobody is there to choose. */
export function checkCell(edited: EditedProperty, cell: string): Checked {
  const { type } = edited.field;
  const { readings, problem = "" } = readingsOf(edited, cell, (conventions) => {
    // A class may have a comma in its name.
    const whole = knownValues(edited) && checkValue(edited, cell, conventions);
    if (whole && "value" in whole && newClassesIn(edited, whole.value).length === 0) return whole;
    const items = readCell(
      cell,
      { ...type, type: CELL_TYPES[type.type] ?? type.type },
      { ...conventions, needsZone: true },
    );
    return "problem" in items ? items : checkValue(edited, items.value, conventions);
  });
  const [first, second] = readings;
  if (!first || !second) return first ?? { problem };
  return {
    problem: `"${cell}" can mean ${first.entries.join("; ")} or ${second.entries.join("; ")}. Write one of those.`,
  };
}

export function newClassesIn({ classes }: EditedProperty, value: Json): Json[] {
  return classes ? itemsOf(value).filter((item) => !classes.some((known) => known.value === item)) : [];
}

const itemsIn = ({ field }: EditedProperty, text: string): Json[] =>
  field.type.type === "json" ? [(jsonIn(text) as Json) ?? text].flat() : [text];

/**
 * Reads under each convention that the config leaves open. A person may not follow the config, so where it would
 * take a separator to group thousands, that is open too. An entry that is typed just as it is shown means that value.
 */
function readingsOf(edited: EditedProperty, text: string, read: (conventions: Conventions) => Checked): Readings {
  const { decimalSeparator: stated, dateOrder } = edited.conventions;
  const isSettled = stated && !(stated === "." ? /\d,\d{3}/ : /\d\.\d{3}/).test(text);
  const results = (isSettled ? [stated] : ([".", ","] as const)).flatMap((decimalSeparator) =>
    (dateOrder ? [dateOrder] : (["DMY", "MDY"] as const)).map((order) =>
      read({ ...edited.conventions, decimalSeparator, dateOrder: order }),
    ),
  );
  const values = results.filter((result) => "value" in result);
  const asShown = values.find(({ value, entries }) => entries.join("; ") === text || valueCell(edited, value) === text);
  const readings = asShown ? [asShown] : [...new Map(values.map((one) => [JSON.stringify(one.value), one])).values()];
  return { readings, problem: readings.length > 0 ? undefined : results.find((one) => "problem" in one)?.problem };
}
