import { sha256 } from "../../base/data.js";
import { looseName } from "../formats/columns.js";
import { plainSpelling } from "../formats/spelling.js";

type Cells = { cells: string[] };
/** One column's place in each of two tables. */
export type ColumnPair = [left: number, right: number];

/** Rows are first told apart by their text. */
export function textCellsKey({ cells }: Cells, textColumns: number[]): number {
  return numberFor(textColumns.map((column) => plainSpelling(cells[column] ?? "")));
}

/** 48 bits of a hash. Two texts that share a key are merely compared with each other. */
export function numberFor(cells: string[]): number {
  return Number.parseInt(sha256(cells.join("\0")).slice(0, 12), 16);
}

/**
 * Finds, among rows with one text, which on the left is which on the right. `identifying` columns are the input's,
 * and `editable` ones are those that people may have changed. Rows that nothing tells apart stay unpaired.
 */
export function pairRows<Left extends Cells, Right extends Cells>(
  left: Left[],
  right: Right[],
  identifying: ColumnPair[],
  editable: ColumnPair[] = [],
): Map<Left, Right> {
  const pairs = new Map<Left, Right>();
  const open: [Set<Cells>, Set<Cells>] = [new Set(left), new Set(right)];
  const places = new Map<Cells, number>([left, right].flatMap((rows) => rows.map((row, at) => [row, at] as const)));

  const grouped = (side: 0 | 1, columns: ColumnPair[], byPlace = false): Map<string, Cells[]> => {
    const groups = new Map<string, Cells[]>();
    for (const row of open[side]) {
      const spellings = columns.map((column) => plainSpelling(row.cells[column[side]] ?? ""));
      const key = `${byPlace ? places.get(row) : ""}\0${spellings.join("\0")}`;
      if (!groups.get(key)?.push(row)) groups.set(key, [row]);
    }
    return groups;
  };
  const pairBy = (columns: ColumnPair[], { byPlace = false, onlyIfUnique = false } = {}): void => {
    const others = grouped(1, columns, byPlace);
    for (const [key, rows] of grouped(0, columns, byPlace)) {
      const matches = others.get(key) ?? [];
      if (onlyIfUnique && rows.length * matches.length !== 1) continue;
      for (const [at, match] of matches.slice(0, rows.length).entries()) {
        pairs.set(rows[at] as Left, match as Right);
        open[0].delete(rows[at] as Left);
        open[1].delete(match);
      }
    }
  };

  if (left.length * right.length > 1) {
    pairBy([...identifying, ...editable], { byPlace: true });
    pairBy([...identifying, ...editable]);
    pairBy(identifying);
    // Some of their other cells have changed. The column with the most values is the likeliest to be an id.
    const ranked = identifying.map((column) => ({ column, values: grouped(0, [column]).size }));
    for (const { column } of ranked.sort((a, b) => b.values - a.values)) pairBy([column], { onlyIfUnique: true });
  }
  pairBy([], { onlyIfUnique: true });
  return pairs;
}

/** For each of `names`, the column that has it, or -1. Of columns with one name, the first goes with the first. */
export function placesOf(names: string[], columns: string[]): number[] {
  const places = names.map(() => -1);
  const taken = new Set<number>();
  for (const spell of [(name: string): string => name, looseName]) {
    const free = new Map<string, number[]>();
    for (const [at, name] of columns.entries()) {
      if (!taken.has(at) && !free.get(spell(name))?.push(at)) free.set(spell(name), [at]);
    }
    for (const [index, name] of names.entries()) {
      if (places[index] === -1) places[index] = free.get(spell(name))?.shift() ?? -1;
      taken.add(places[index] ?? -1);
    }
  }
  return places;
}
