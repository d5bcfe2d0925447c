import { type ClassTotal, NO_VALUE } from "../../learn/estimates/totals.js";
import { type Axes, termOf, totalsOf } from "../chart.js";
import { add, ranked } from "../facets.js";
import { HUES, hueOf } from "./marked-text.js";

type SplitAxes = Axes & Required<Pick<Axes, "split">>;

/** One colour of a split chart. Without a label, it is all the labels that have no colour. */
export interface Series {
  label?: string;
  hue: string;
  classes: Map<string, ClassTotal>;
}

/**
 * The labels of the split that get a colour, each with the total of all its records. Where there are colours for all,
 * each keeps its own whatever the filters. Otherwise they go to the chosen and the largest.
 */
export function legendOf(
  axes: SplitAxes,
  rows: number[],
  chosen: string[],
): { legend: [label: string, total: number][]; others: number } {
  const totals = new Map<string, number>();
  for (const row of rows) add(totals, axes.split.labels[row]?.[0] ?? NO_VALUE, termOf(axes, row)?.amount ?? 0);
  const all = new Set(axes.split.labels.flat());
  const wanted = all.size <= HUES ? all : new Set([...chosen, ...ranked(totals).map(([label]) => label)]);
  const labels = [...wanted].slice(0, HUES).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return { legend: labels.map((label) => [label, totals.get(label) ?? 0]), others: wanted.size - labels.length };
}

/** Each is estimated from its own records, so it has the figures that choosing it would show. */
export function seriesOf(axes: SplitAxes, rows: number[], labels: string[]): Series[] {
  const colourOf = (row: number): number => labels.indexOf(axes.split.labels[row]?.[0] ?? NO_VALUE);
  return [...labels.keys(), -1].map((place) => {
    const { values } = totalsOf(
      axes,
      rows.filter((row) => colourOf(row) === place),
    );
    const classes = new Map(values.map((one) => [one.value, one]));
    return { label: labels[place], hue: place < 0 ? "rest" : hueOf(place), classes };
  });
}

/** The labels of a split with their rows, by the amount of those. */
export function largestParts(axes: Axes, parts: Map<string, number[]>): [part: string, rows: number[]][] {
  const amountOf = (rows: number[]): number => rows.reduce((sum, row) => sum + (termOf(axes, row)?.amount ?? 0), 0);
  const amounts = new Map([...parts].map(([part, rows]) => [part, amountOf(rows)]));
  return ranked(amounts).map(([part]) => [part, parts.get(part) ?? []]);
}
