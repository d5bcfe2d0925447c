import { sha256 } from "../../base/data.js";
import { looseName } from "../formats/columns.js";
import { plainSpelling } from "../formats/spelling.js";
import { hashOfCell } from "../store/cell-hash.js";

type Cells = { cells: string[]; isAway?: boolean };
/** One column's index in a snapshot and in a table. */
export type ColumnPair = [written: number, now: number];
/** The text columns, the input's other columns, and the extracted ones. */
export type ColumnRoles = Record<"text" | "other" | "targets", ColumnPair[]>;

/** 48 bits of a hash. */
export function numberFor(cells: string[]): number {
  return Number.parseInt(sha256(cells.join("\0")).slice(0, 12), 16);
}

/** Finds, among rows with one text key, which on the left is which on the right. Rows that nothing tells apart stay unpaired. */
export function pairRows<Left extends Cells, Right extends Cells>(
  left: Left[],
  right: Right[],
  { text, other, targets }: ColumnRoles,
): Map<Left, Right> {
  if (left.length * right.length <= 1) return new Map(right[0] && left[0] ? [[left[0], right[0]]] : []);
  const pairs = new Map<Left, Right>();
  const open: [Set<Cells>, Set<Cells>] = [new Set(left), new Set(right)];
  const positions = new Map<Cells, number>([left, right].flatMap((rows) => rows.map((row, at) => [row, at] as const)));
  // Hashed cells can only be compared with hashes.
  const areHashed = left.some(({ isAway }) => isAway);
  const spell = (cell: string, column: ColumnPair): string =>
    areHashed || text.includes(column) ? hashOfCell(cell) : plainSpelling(cell);

  const grouped = (side: 0 | 1, columns: ColumnPair[], byPosition = false): Map<string, Cells[]> => {
    const groups = new Map<string, Cells[]>();
    for (const row of open[side]) {
      const spellings = columns.map((column) => spell(row.cells[column[side]] ?? "", column));
      const key = `${byPosition ? positions.get(row) : ""}\0${spellings.join("\0")}`;
      if (!groups.get(key)?.push(row)) groups.set(key, [row]);
    }
    return groups;
  };
  const pairBy = (columns: ColumnPair[], { byPosition = false, onlyIfUnique = false } = {}): void => {
    const others = grouped(1, columns, byPosition);
    for (const [key, rows] of grouped(0, columns, byPosition)) {
      const matches = others.get(key) ?? [];
      if (onlyIfUnique && rows.length * matches.length !== 1) continue;
      for (const [at, match] of matches.slice(0, rows.length).entries()) {
        pairs.set(rows[at] as Left, match as Right);
        open[0].delete(rows[at] as Left);
        open[1].delete(match);
      }
    }
  };

  pairBy([...text, ...other, ...targets], { byPosition: true });
  for (const columns of [[...text, ...other, ...targets], [...text, ...other], [...other, ...targets], other])
    pairBy(columns);
  // Some of their other cells have changed. The column with the most values is the likeliest to be an id.
  const ranked = [...other, ...text].map((column) => ({ column, values: grouped(0, [column]).size }));
  for (const { column } of ranked.sort((a, b) => b.values - a.values)) pairBy([column], { onlyIfUnique: true });
  pairBy([], { onlyIfUnique: true });
  return pairs;
}

/** For each of `names`, the column that has it, or -1. Of columns with one name, the first goes with the first. */
export function columnIndexes(names: string[], columns: string[]): number[] {
  const indexes = names.map(() => -1);
  const taken = new Set<number>();
  for (const spell of [(name: string): string => name, looseName]) {
    const free = new Map<string, number[]>();
    for (const [at, name] of columns.entries()) {
      if (!taken.has(at) && !free.get(spell(name))?.push(at)) free.set(spell(name), [at]);
    }
    for (const [index, name] of names.entries()) {
      if (indexes[index] === -1) indexes[index] = free.get(spell(name))?.shift() ?? -1;
      taken.add(indexes[index] ?? -1);
    }
  }
  return indexes;
}
