import { jsonrepair } from "jsonrepair";
import { isPlainObject, jsonIn } from "../../base/data.js";
import type { PropertyType } from "../../cdf/types.js";
import type { Choice } from "../../extract/values/types.js";

/** The property that a cell is a label of. */
export interface LabelField {
  choices?: readonly (Choice | string | number)[];
}

const SEPARATOR = /[;|\n；｜؛]/;
/** Not inside brackets: "FOOT (NOT ANKLE, TOE)" is one item. */
const COMMA = /[,，、،](?![^()（）]{0,200}[)）])/;
/** Allowed values can be told apart at any of these, as in "leak wear" or "leak#wear". */
const ANY_SEPARATOR = /([\s;|,；｜؛，、،#/~]+)/;
/** A list as JSON, Python, R or PostgreSQL prints it. */
const ENCLOSED = /^(?:\[([^[\]]*)]|\{([^{}]*)}|c?\((\s*["'].*|[^()]*,[^()]*)\))$/s;
/** What NumPy, Python and R print around a list, or for an empty one. */
const CONSTRUCTOR = /^(?:array|(?:frozen)?set|character)\((?:([[{].*[\]}])(?:, dtype=\S+)?|0?)\)$/s;
const PYTHON_2_PREFIX = /(?<=^[[{(]|['"], )u(?=['"])/g;
const CUT_OFF = /^[[{][^\]}]*$/;
const QUOTED_ITEM = /(^|,)\s*("[^"]*"|'[^']*')\s*(,|$)/;
const STARTS_AS_JSON = /^[[{\s]+["']/;

const knownChoices = new WeakMap<LabelField, { names: Set<string>; longest: number }>();

/** The items of a list's cell. Undefined for one that is JSON in part, whose fragments are no items. */
export function itemsIn(printed: string, type: PropertyType, field?: LabelField): unknown[] | undefined {
  const allowed = field && allowedItems(printed, type, field);
  if (allowed) return allowed;
  const cell = printed.replace(CONSTRUCTOR, (_, list = "[]") => list).replace(PYTHON_2_PREFIX, "");
  const isObjects = type.type === "json" || type.type === "direct";
  const inner = ENCLOSED.exec(cell)?.slice(1).join("");
  // JSON would take the code 1.10 for 1.1.
  if (inner !== undefined && /^(text|enum)$/.test(type.type) && !/["']/.test(inner)) {
    return (field && allowedItems(inner, type, field)) ?? split(inner, type);
  }
  const listed = /^[[{].*[\]}]$/s.test(cell) ? leniently(cell) : undefined;
  if (Array.isArray(listed)) return isObjects ? listed : listed.flatMap(unwrapped);
  if (isPlainObject(listed) && !/^\{[^:]*}$/.test(cell)) return isObjects ? [cell] : unwrapped(listed);
  if (type.type === "json") return [cell];
  const quoted = inner !== undefined || (QUOTED_ITEM.test(cell) && !/^[[{]/.test(cell));
  const items = quoted ? leniently(`[${inner ?? cell}]`) : undefined;
  if (Array.isArray(items)) return items;
  return STARTS_AS_JSON.test(cell) || CUT_OFF.test(cell) ? undefined : split(cell, type);
}

/** Whether the cell of a single value is written as a list, as labelling tools write every label. */
export const isListed = (cell: string): boolean => STARTS_AS_JSON.test(cell) || cell.includes(";#");

/** JSON, or Python's spelling of it. */
export function leniently(text: string): unknown {
  try {
    // The repair can change valid JSON, such as ["a[x"].
    return jsonIn(text) ?? JSON.parse(jsonrepair(text));
  } catch {
    return undefined;
  }
}

/** Label Studio writes {"choices": ["leak", "wear"]}. */
function unwrapped(item: unknown): unknown[] {
  const [only, ...others] = isPlainObject(item) ? Object.values(item) : [];
  return Array.isArray(only) && others.length === 0 ? only : [item];
}

function split(cell: string, { type }: PropertyType): string[] {
  // SharePoint's, where each item of a lookup follows its id.
  if (cell.includes(";#")) {
    const hasIds = /^(\d+;#(?!\d+(;#|$))[^;]+(;#|$))+$/.test(cell);
    return cell.split(";#").filter((_, at) => !hasIds || at % 2 === 1);
  }
  return cell.split(SEPARATOR.test(cell) ? SEPARATOR : type.startsWith("float") ? /, / : COMMA);
}

/** The items of a cell that is nothing but allowed values, longest first, since they may hold a separator. */
function allowedItems(cell: string, type: PropertyType, field: LabelField): string[] | undefined {
  if (!knownChoices.has(field)) {
    const values = (field.choices ?? Object.keys(type.values ?? {})).map((each) =>
      typeof each === "object" ? each.value : each,
    );
    const names = values.flatMap((value) => (typeof value === "string" ? value.toLowerCase() : []));
    const longest = names.reduce((most, name) => Math.max(most, name.split(ANY_SEPARATOR).length), 0);
    knownChoices.set(field, { names: new Set(names), longest });
  }
  const { names, longest } = knownChoices.get(field) as { names: Set<string>; longest: number };
  if (names.size === 0) return undefined;
  // Words are at the even places, and separators at the odd ones.
  const parts = cell.split(ANY_SEPARATOR);
  const items: string[] = [];
  for (let start = 0; start < parts.length; start += 2) {
    let end = Math.min(start + longest, parts.length);
    while (end > start && !names.has(parts.slice(start, end).join("").toLowerCase())) end -= 2;
    if (end > start) items.push(parts.slice(start, end).join(""));
    else if (parts[start] !== "") return undefined;
    start = Math.max(start, end - 1);
  }
  return items;
}
