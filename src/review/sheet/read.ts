// A sheet as it comes back, turned into what its rows say. Nothing is applied here.
import type { Json } from "../../base/json.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import type { ReviewCandidate } from "../../dataset/review.js";
import { isEmpty, itemsOf } from "../../extract/merge/compare.js";
import type { Conventions } from "../../extract/values/reading.js";
import { wordMatcher } from "../../report/search.js";
import { isFormulaError, readCell } from "../../table/formats/cells.js";
import { findColumn, looseName, requireColumn } from "../../table/formats/columns.js";
import { ConventionDetector } from "../../table/formats/conventions.js";
import { isRespelled } from "../../table/formats/spelling.js";
import type { OpenTable, Row } from "../../table/formats/table.js";
import { unguard } from "../../table/formats/write-table.js";
import { checkCell, newClassesIn } from "../entries.js";
import type { Item } from "../items.js";
import { type EditedProperty, valueCell, verdictOn } from "../values.js";
import { type RowKey, readKey, SHEET_COLUMNS, type SheetColumn, textCell } from "./layout.js";

const YES =
  /^(j|ok|okay|oui|s[iíì]|sim|da|да|tak|ano|kyllä|evet|igen|tosi|prawda|истина|是|はい|correct|right|[✓✔☑✅√]\ufe0f?)$/iu;
const NO = /^(nej|nee|non|não|nao|ne|nie|ei|nem|нет|hayır|epätosi|fałsz|ложь|否|いいえ|wrong|incorrect)$/iu;
const NOTHING = /^([-–—]+|none|nothing|no( value)?|blank|empty)$/i;
/** Confirms that a class is new. */
const NEW = /^new:\s*/i;
const NO_VALUE_REMEDY = " For no value, leave it blank and write no under correct.";
const AGAIN = "Keep the columns that the sheet came with, or export it again.";

/** One row. `key` is undefined where the cell has none. */
export type SheetRow = Record<Exclude<SheetColumn, "key" | "confidence" | "records">, string> & {
  line: number;
  key?: RowKey;
  conventions: Conventions;
  /** A formula's error in rightValue, which must not pass for a blank. */
  error?: string;
};

/** Null is no value. Undefined where the row is undecided. */
export type RowDecision = { value: Json } | { problem: string } | undefined;

/** In batches, as a sheet may be long. */
export function* rowsOf(table: OpenTable, stated: Conventions, batchSize: number): Generator<SheetRow[]> {
  for (const name of ["key", "correct", "rightValue"]) requireColumn(table, name, AGAIN);
  const places = new Map(SHEET_COLUMNS.map((name) => [name, findColumn(table, name) ?? -1]));
  const cellOf = ({ cells }: Row, name: SheetColumn): string => unguard(cells[places.get(name) ?? -1] ?? "").trim();
  const detector = new ConventionDetector();
  for (const rows of table.batches()) for (const row of rows) detector.see(cellOf(row, "rightValue"));
  const seen = detector.conventions(table.delimiter, stated);
  // Where the sheet contradicts the config, neither settles an ambiguous cell.
  const agreed = <T>(own: T, other: T): T | undefined => (other === undefined || own === other ? own : undefined);
  const decimalSeparator = agreed(detector.decimalSeparator ?? stated.decimalSeparator, stated.decimalSeparator);
  const conventions = { decimalSeparator, dateOrder: agreed(seen.dateOrder, stated.dateOrder) };
  const rowOf = (row: Row): SheetRow => {
    const typed = row.typed?.[places.get("rightValue") ?? -1];
    const error = typeof typed === "string" && isFormulaError(typed) ? typed.trim() : undefined;
    const own: Conventions = typeof typed === "number" ? { ...conventions, decimalSeparator: "." } : conventions;
    return {
      line: row.line,
      id: cellOf(row, "id"),
      property: cellOf(row, "property"),
      text: cellOf(row, "text"),
      value: cellOf(row, "value"),
      correct: cellOf(row, "correct"),
      rightValue: cellOf(row, "rightValue"),
      key: readKey(cellOf(row, "key")),
      conventions: own,
      error,
    };
  };
  const batch: SheetRow[] = [];
  for (const rows of table.batches()) {
    for (const row of rows) if (batch.push(rowOf(row)) === batchSize) yield batch.splice(0);
  }
  yield batch;
}

export const isMarked = ({ correct, rightValue }: SheetRow): boolean => correct !== "" || rightValue !== "";

export function decisionIn(row: SheetRow, reviewed: EditedProperty, suggestion: Json): RowDecision {
  if (row.error)
    return { problem: `rightValue is ${row.error}, a formula's error. Type the value, or clear the cell.` };
  const isCorrect = verdictIn(row.correct);
  if (isCorrect === undefined)
    return { problem: `correct is "${row.correct.slice(0, 40)}". Write yes or no, or leave it blank.` };
  if (row.rightValue === "") {
    if (isOvertyped(row, reviewed, suggestion)) {
      return { problem: `value was changed from "${valueCell(reviewed, suggestion)}". Put the new one in rightValue.` };
    }
    if (isCorrect === false && isEmpty(suggestion)) {
      return { problem: "correct says no, and value is blank. Put the right value in rightValue." };
    }
    return isCorrect === null ? undefined : { value: isCorrect ? suggestion : null };
  }
  const checked = checkCell(inRow(reviewed, row), row.rightValue.replace(reviewed.classes ? NEW : "", ""));
  const remedy = NOTHING.test(row.rightValue) ? NO_VALUE_REMEDY : "";
  if ("problem" in checked) return { problem: `rightValue: ${checked.problem}${remedy}` };
  if (checked.value === null) return { problem: `rightValue: "${row.rightValue}" is not a value.${NO_VALUE_REMEDY}` };
  const added = newClassesIn(reviewed, checked.value).find((item) => !itemsOf(suggestion).includes(item));
  if (added && !NEW.test(row.rightValue))
    return { problem: unknownClass(String(added), reviewed, row.rightValue) + remedy };
  const isSuggested = verdictOn(reviewed, suggestion, checked.value).verdict === "confirmed";
  if (isCorrect === null || isCorrect === isSuggested) return checked;
  return {
    problem: `correct says ${isCorrect ? "yes, but rightValue is another" : "no, but rightValue is the same"} value. Clear one of them.`,
  };
}

function unknownClass(name: string, { classes = [] }: EditedProperty, cell: string): string {
  const known = classes.map(({ value }) => String(value));
  const found = known.filter(wordMatcher(name) ?? (() => false)).map((one) => `"${one}"`);
  const hint = found.length > 0 ? ` Did you mean ${listNames(found)}?` : didYouMean(name, known);
  return `rightValue: "${name}" is not a known class.${hint} To add it, write "new: ${cell}".`;
}

/** Null for a blank cell, and undefined for one that is neither yes nor no. */
function verdictIn(cell: string): boolean | null | undefined {
  const word = cell.normalize("NFKC").replace(/[.!]$/, "");
  if (YES.test(word) || NO.test(word)) return YES.test(word);
  const reading = readCell(word, { type: "boolean" }, {});
  return "value" in reading ? (reading.value as boolean | null) : undefined;
}

function inRow(reviewed: EditedProperty, { conventions }: SheetRow): EditedProperty {
  return { ...reviewed, conventions: { ...reviewed.conventions, ...conventions } };
}

function isOvertyped(row: SheetRow, reviewed: EditedProperty, suggestion: Json): boolean {
  const { value } = row;
  const written = valueCell(reviewed, suggestion);
  if (value === "" || isRespelled(written, value) || looseName(value) === looseName(written)) return false;
  const checked = checkCell(inRow(reviewed, row), value);
  return "value" in checked && verdictOn(reviewed, suggestion, checked.value).verdict === "corrected";
}

/** Sorting only some columns separates a row from its key. An id or a text may be mangled, but hardly both. */
export function isSeparatedFromKey({ id, text, property }: SheetRow, item: Item): boolean {
  const names = item.candidates.flatMap(({ record, rows }) => rows ?? record);
  const normalised = (words: string): string =>
    words
      // Equal texts may come from different related nodes, whose names are in the labels.
      .replace(/ of [\w-]+:.{1,256}?: /g, "")
      .replace(/[^a-z\d]/gi, "")
      .slice(0, 1000)
      .toLowerCase();
  const { name } = (item.candidates[0] as ReviewCandidate).rule;
  if (property !== "" && property !== name && looseName(property) !== looseName(name)) return true;
  if (text === "" || names.includes(id)) return false;
  return /[a-z]{3}/i.test(text) && normalised(text) !== normalised(textCell(item.inputs ?? []));
}
