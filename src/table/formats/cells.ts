import { extended, isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { parseNodeName } from "../../cdf/ids.js";
import type { PropertyType } from "../../cdf/types.js";
import { coerce, isTextual } from "../../extract/values/coerce.js";
import { limitBreach } from "../../extract/values/limits.js";
import { type Conventions, type Reading, shown } from "../../extract/values/reading.js";
import { isListed, itemsIn, type LabelField, leniently } from "./lists.js";
import type { Cell, Row } from "./row.js";

export interface CellFormat extends Conventions {
  /** The space of a direct relation whose cell names none. */
  space?: string;
  field?: LabelField;
  /** For a value that leaves its file. Otherwise a time with no zone is read as UTC, only to be compared. */
  needsZone?: boolean;
}

/** What databases and spreadsheets write for no value. In a text column these are text. */
const NO_VALUE = /^(null|nan|nat|none|#?n\/a|\\n|[-–—])$/i;
const BOOLEANS: [RegExp, boolean][] = [
  [/^(t|x|on|wahr|vrai|sann|sant|waar|verdadero|vero)$/i, true],
  [/^(f|off|falsch|faux|usann|falskt|onwaar|falso|nein)$/i, false],
];

/** #DIV/0!, #WERT!, #¿NOMBRE? and so on have one shape in all of Excel's languages, but for #N/A. */
const FORMULA_ERROR =
  /^\s*(#[¡¿]?\p{Lu}[\p{Lu}_./0]{1,20}[!?]|#(\p{Lu}\/\p{Lu}|NV|YOK|HIÁNYZIK|NENÍ_K_DISPOZICI|NEDOSTUPNÝ|GETTING_DATA)|Err:5\d\d)\s*$/u;
const CURRENCY =
  /(?:\b[A-Z]{1,2})?\p{Sc}|(?<!\p{L})(?:USD|EUR|GBP|[NS][OE]K|DKK|CHF|CAD|AUD|NZD|JPY|CNY|INR|BRL|MXN|PLN|CZK|HUF|ZAR|SAR|AED|SGD|KRW|RUB|[Kk]r\.?|Fr\.|zł|Kč|Ft|руб\.?|[円元])(?!\p{L})/u;

/** ="007", =T("007") and '007 keep a spreadsheet from making 7 of a code, as does an invisible first character. */
const DISGUISED = /^(?:="([^"]*)"|=T\("([^"]*)"\)|['`]([-+]?\d[\w.:/-]*))$/i;

/** The cell as a spreadsheet would show it, trimmed. */
export function undisguised(cell: string): string {
  const text = cell.replace(/^\s*[\u200B-\u200F\u2060]+/, "").trim();
  return DISGUISED.exec(text)?.slice(1).join("").trim() ?? text;
}

export const isFormulaError = (cell: string): boolean => FORMULA_ERROR.test(cell);

/** A number without its currency, and with a leading minus for SAP's "12.5-" and the accountant's "(12.5)". */
export function plainNumber(text: string): string {
  const narrow = text.replace(/[\uFF01-\uFF5E]+/g, (wide) => wide.normalize("NFKC"));
  const amount = narrow
    .replace(CURRENCY, "")
    .trim()
    .replace(/^([-+−])\s+/, "$1");
  // The accounting format shows zero as "$ -", and "50,-" is a whole amount.
  if (amount === "-" && narrow !== "-") return "0";
  return amount
    .replace(/(?<=\d)[.,][-–]$/, "")
    .replace(/^\(([\d.,'\s]+)\)$|^([\d.,'\s]+)-$/, (_, a, b) => `-${(a ?? b).trim()}`);
}

/** `readCell` for a cell in its row. A workbook's number has a decimal point, whatever its column's texts have. */
export function readCellAt({ cells, typed }: Row, column: number, type: PropertyType, format: CellFormat): Reading {
  const isNumber = typeof typed?.[column] === "number";
  return readCell(cells[column] ?? "", type, isNumber ? extended(format, { decimalSeparator: "." as const }) : format);
}

/** The value that a cell stands for. A blank cell is null. */
export function readCell(cell: string, type: PropertyType, format: CellFormat): Reading {
  if (cell.trim() === "") return { value: null };
  const text = undisguised(cell);
  const isList = type.list || (format.field && type.type !== "json" && isListed(text));
  const items = isList ? itemsIn(text, type, format.field) : [text];
  if (!items) return { problem: `${shown(text)} is not a whole list.` };
  const values: Json[] = [];
  for (const item of items) {
    const reading = readItem(item, type.list ? { ...type, list: false } : type, format);
    if ("problem" in reading) return reading;
    if (reading.value !== null) values.push(reading.value);
  }
  if (values.length > 1 && !type.list)
    return { problem: `${shown(text)} is several values, and the property holds one.` };
  const value = type.list && values.length > 0 ? values : (values[0] ?? null);
  const breach = limitBreach(value, type);
  return breach ? { problem: `The value ${breach}.` } : { value };
}

/** As `readCell`, but a cell that does not fit the type, such as "approx. 5", stands for itself. */
export function valueInCell(cell: string, type: PropertyType, format: CellFormat): Json {
  const reading = readCell(cell, type, format);
  return "value" in reading ? reading.value : cell;
}

/** Lists and objects are JSON. */
export function writeCell(value: Json, decimalSeparator: "." | ","): string {
  if (value === null) return "";
  if (typeof value === "number") return String(value).replace(".", decimalSeparator);
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** For a workbook. It has no dates before 1900 and no time zones, so a timestamp stays text if its column has one. */
export function typedCell(value: Json, { type }: PropertyType, timeZone?: string): Cell {
  if (typeof value !== "string") return value;
  const isDate = (type === "date" || (type === "timestamp" && !timeZone)) && value >= "1900-03";
  return isDate ? new Date(value) : value;
}

function readItem(item: unknown, type: PropertyType, format: CellFormat): Reading {
  const text = typeof item === "string" ? undisguised(item) : undefined;
  if (text === "" || item === null) return { value: null };
  if (type.type === "direct") return readRelation(item, format.space);
  const field = { name: "cell", type };
  if (text !== undefined && isTextual(field) && type.type !== "enum") return { value: text };
  const timeZone = format.timeZone ?? (format.needsZone ? undefined : "UTC");
  const result = coerce(text === undefined ? item : respelled(text, type), field, extended(format, { timeZone }));
  if ("value" in result) return result;
  return NO_VALUE.test(text ?? "") ? { value: null } : { problem: result.fault.message };
}

/** Spellings that exports have and models do not. */
function respelled(text: string, { type }: PropertyType): Json {
  if (type === "boolean") return BOOLEANS.find(([words]) => words.test(text))?.[1] ?? text;
  return /^(int|float)/.test(type) ? plainNumber(text) : text;
}

function readRelation(item: unknown, space: string | undefined): Reading {
  const given = typeof item === "string" && item.trim().startsWith("{") ? leniently(item) : item;
  if (isPlainObject(given) && typeof given.space === "string" && typeof given.externalId === "string") {
    return { value: { space: given.space, externalId: given.externalId } };
  }
  const name = typeof given === "object" ? "" : String(given).trim();
  const id = parseNodeName(name) ?? (name && space ? { space, externalId: name } : undefined);
  return id ? { value: id } : { problem: `${shown(item)} is not a node, such as my_space:P-101.` };
}
