import { NO_VALUE } from "../learn/estimates/totals.js";
import { byField, inOneSpelling } from "./chart-labels.js";
import { distinct } from "./labels.js";
import type { PageData, PageRow, PageValue, Trust } from "./page-data.js";

/** Something that records can be narrowed by. */
export interface Facet {
  /** Unique, and the same each time that the page is opened. */
  key: string;
  name: string;
  kind: "property" | "column" | "state" | "day";
  /** The extracted property that it is, or is a field of. */
  property?: string;
  /** For each row, its distinct labels. */
  labels: string[][];
  /** For each row, its number. Absent unless there is something to add up. */
  amounts?: (number | undefined)[];
  /** Of a property, for each row. */
  values?: (PageValue | undefined)[];
}

const NONE = [NO_VALUE];

export const shownLabel = (label: string): string => label || "no value";

const STATES: [label: string, test: (value: PageValue) => unknown][] = [
  ["changed", ({ isChanged }) => isChanged],
  ["failed", ({ cause }) => cause],
  ["held", ({ suggestion }) => suggestion],
  ["no evidence", ({ unquoted }) => unquoted],
  ["undone", ({ isUndone }) => isUndone],
];

export function facetsOf({ about, columns, rows, trust, choice }: PageData): Facet[] {
  const targets = new Set<string>();
  for (const { values } of rows) for (const { target } of values) targets.add(target);
  const state = (name: string, labelsOf: (values: PageValue[]) => string[]): Facet => ({
    key: `state.${name}`,
    name,
    kind: "state",
    labels: rows.map(({ values }) => distinct(labelsOf(values))),
  });
  const showsChanges = about.kind === "run" || about.kind === "preview";
  return [
    state("Status", (values) => statesOf(values, showsChanges)),
    state("Failure", (values) => values.map(({ cause }) => cause).filter((one) => one !== undefined)),
    ...[...targets].flatMap((target) => propertyFacets(target, rows, trust)),
    ...columns.flatMap((name, place) => (name === choice.over ? [] : columnFacet(name, place, rows))),
    ...(choice.over ? [dayFacet(choice.over, rows)] : []),
    state("Source", (values) => values.map(({ source }) => source).filter((one) => one !== undefined)),
  ];
}

function statesOf(values: PageValue[], showsChanges: boolean): string[] {
  const states = STATES.filter(([, test]) => values.some(test)).map(([label]) => label);
  return showsChanges && !states.includes("changed") ? [...states, "unchanged"] : states;
}

function propertyFacets(property: string, rows: PageRow[], trust: Trust[]): Facet[] {
  const { isCaseSensitive } = trust.find((one) => one.property === property) ?? {};
  const whole = rows.map((row) => row.values.find(({ target }) => target === property));
  return byField(property, whole).map(([name, values]) => ({
    ...propertyFacet(name, isCaseSensitive ? values : inOneSpelling(values)),
    property,
  }));
}

/** A held value counts under its suggestion, so that "no value" has only the blanks. */
function propertyFacet(name: string, values: (PageValue | undefined)[]): Facet {
  // A run says nothing of a property that it left alone.
  const labels = values.map((one) => distinct(one?.after.length === 0 ? (one.suggestion ?? NONE) : (one?.after ?? [])));
  const amounts = ifAny(values.map((one) => one?.amount));
  return { key: `property.${name}`, name, kind: "property", labels, amounts, values };
}

function columnFacet(name: string, place: number, rows: PageRow[]): Facet {
  const cells = rows.map((row) => row.cells?.[place] ?? null);
  const labels = cells.map((cell) => (cell === null ? NONE : [String(cell)]));
  const amounts = ifAny(cells.map((cell) => (typeof cell === "number" ? cell : undefined)));
  return { key: `column.${name}`, name, kind: "column", labels, amounts };
}

function dayFacet(name: string, rows: PageRow[]): Facet {
  return { key: "day", name, kind: "day", labels: rows.map(({ day }) => (day ? [day] : NONE)) };
}

function ifAny(amounts: (number | undefined)[]): Facet["amounts"] {
  return amounts.some((amount) => amount !== undefined) ? amounts : undefined;
}

/** Largest first. */
export function ranked(totals: Map<string, number>): [label: string, total: number][] {
  return [...totals].sort(([a, aTotal], [b, bTotal]) => bTotal - aTotal || (a < b ? -1 : 1));
}

export function grouped<Key>(rows: number[], keyOf: (row: number) => Key): Map<Key, number[]> {
  const groups = new Map<Key, number[]>();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.get(key)?.push(row)) groups.set(key, [row]);
  }
  return groups;
}

export function add<Label>(totals: Map<Label, number>, label: Label, amount: number): void {
  totals.set(label, (totals.get(label) ?? 0) + amount);
}

/** How many of the rows have each label. */
export function countsOf({ labels }: Facet, rows: number[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const row of rows) for (const label of labels[row] ?? []) add(counts, label, 1);
  return counts;
}
