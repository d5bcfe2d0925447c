// What a table offers a config: its columns, its conventions and its vocabulary.
import { rowError } from "../../base/files/errors.js";
import { type Proposal, proposeConventions } from "../../extract/values/conventions.js";
import { createRedactor } from "../../extract/values/redact.js";
import { requireColumn } from "../formats/columns.js";
import { isSummaryRow } from "../formats/summary.js";
import type { Table } from "../formats/table.js";
import { type ColumnChoice, cellReader, chooseColumns, textReader } from "./columns.js";
import { spread } from "./counts.js";
import type { TextRecord } from "./vocabulary.js";

const SAMPLE_ROWS = 2000;

/** As `chooseColumns`, but it refuses a name that is no column and a table without text. "" stands for none. */
export function columnsOf(table: Table, given: Partial<ColumnChoice> = {}): ColumnChoice {
  if (table.rows.length === 0) throw rowError(table, table.headerLine, "There are no rows below the header.");
  const exact = (role: string, name: string): string =>
    name && (table.columns[requireColumn(table, name, `Name one of them with --${role}.`)] as string);
  const { text, coded, cost, asset, date } = chooseColumns(withoutTotals(table), {
    text: given.text?.map((name) => exact("text", name)).filter(Boolean),
    coded: given.coded?.map((name) => exact("coded", name)).filter(Boolean),
    cost: given.cost && exact("cost", given.cost),
    asset: given.asset && exact("asset", given.asset),
    date: given.date && exact("date", given.date),
  });
  if (text.length === 0) throw rowError(table, table.headerLine, "No column seems to hold text. Name it with --text.");
  return { text, coded, cost: cost || undefined, asset: asset || undefined, date: date || undefined };
}

/** `redact` is as in the config. E-mail addresses and phone numbers are always masked. */
export function recordsOf(table: Table, { text, cost }: ColumnChoice, redact: string[] = []): TextRecord[] {
  const { rows } = withoutTotals(table);
  const [textOf, mask] = [textReader(table, text), createRedactor([...new Set(["email", "phone", ...redact])])];
  const read = cost === undefined ? undefined : cellReader(table, table.columns.indexOf(cost), rows);
  return rows.map((row) => ({ text: mask(textOf(row)), cost: Number(read?.(row, "float64") ?? 0) }));
}

/** What the texts settle, and what the cost and date columns need. */
export function conventionsIn(table: Table, { text, cost, date }: ColumnChoice): Proposal[] {
  const rows = spread(table.rows, SAMPLE_ROWS);
  const columns = [cost, date].flatMap((name) => (name === undefined ? [] : table.columns.indexOf(name)));
  const isTyped = (cell: unknown): boolean => typeof cell === "number" || cell instanceof Date;
  const cells = rows.flatMap((row) => columns.flatMap((at) => (isTyped(row.typed?.[at]) ? [] : (row.cells[at] ?? []))));
  const ofTexts = proposeConventions(rows.map(textReader(table, text)), ["float64", "timestamp"]);
  // Databases write a decimal point in any country, so it says nothing about the texts.
  const ofCells = proposeConventions(cells, ["float64", "date"]).filter(
    ({ isSettled, value }) => !isSettled || value !== ".",
  );
  const all = [...ofTexts.filter(({ isSettled }) => isSettled), ...ofCells];
  return all.filter(({ key }, index) => all.findIndex((other) => other.key === key) === index);
}

function withoutTotals(table: Table): Table {
  return { ...table, rows: table.rows.filter((row) => !isSummaryRow(row)) };
}
