import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
import { formatNumber } from "./format.js";
import { plain } from "./plain.js";

const GAP = "  ";
const NARROWEST_COLUMN = 8;

/** Columns that line up within `width`. The widest give way first, and their cells wrap. */
export function table(header: string[], rows: string[][], width: number): string {
  const { blocks, widths } = layOut([header, ...rows], width);
  const [head = [], ...body] = blocks;
  const rule = widths.map((columnWidth) => "─".repeat(columnWidth)).join(GAP);
  const isWrapped = body.some((lines) => lines.length > 1);
  return [...head, rule, body.map((lines) => lines.join("\n")).join(isWrapped ? "\n\n" : "\n")].join("\n").trimEnd();
}

/** The first `limit` rows under a title that counts them all. */
export function titledTable(title: string, header: string[], rows: string[][], limit: number, width: number): string {
  const listed = `${title}: ${formatNumber(rows.length)}\n${table(header, rows.slice(0, limit), width)}`;
  if (rows.length <= limit) return listed;
  return `${listed}\n… and ${formatNumber(rows.length - limit)} more. Raise --limit, or use --json for all.`;
}

/** A label and its value. Anything falsy is left out, so that a list can hold conditions. */
export type Fact = [label: string, value: string] | false | null | undefined | "" | 0;

/** Labels beside their values, with no header. */
export function facts(pairs: Fact[], width: number): string {
  return layOut(pairs.filter(Array.isArray) as string[][], width)
    .blocks.flat()
    .join("\n");
}

/** The same, indented under a heading. */
export function section(heading: string, pairs: Fact[], width: number): string {
  return `${heading}\n${facts(pairs, width - GAP.length).replace(/^/gm, GAP)}`;
}

function layOut(rows: string[][], width: number): { blocks: string[][]; widths: number[] } {
  const cells = rows.map((row) => row.map(plain));
  const natural = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widestLine(row[column] ?? "")), 1),
  );
  const widths = fitWidths(natural, width - GAP.length * (natural.length - 1));
  return { blocks: cells.map((row) => linesOf(row, widths)), widths };
}

function widestLine(cell: string): number {
  return cell.split("\n").reduce((widest, line) => Math.max(widest, stringWidth(line)), 0);
}

function fitWidths(natural: number[], room: number): number[] {
  const capped = (cap: number): number[] => natural.map((columnWidth) => Math.min(columnWidth, cap));
  let cap = Math.max(room, NARROWEST_COLUMN);
  while (cap > NARROWEST_COLUMN && capped(cap).reduce((sum, columnWidth) => sum + columnWidth, 0) > room) cap--;
  return capped(cap);
}

function linesOf(row: string[], widths: number[]): string[] {
  const wrapped = widths.map((width, column) => wrapAnsi(row[column] ?? "", width, { hard: true }).split("\n"));
  const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - stringWidth(text)));
  return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, line) =>
    widths
      .map((width, column) => pad(wrapped[column]?.[line] ?? "", width))
      .join(GAP)
      .trimEnd(),
  );
}
