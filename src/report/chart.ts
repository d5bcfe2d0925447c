// The chart's figures, for the page and for `report --json`. Nothing imported here may need Node.
import type { Basis } from "../learn/calibration/basis.js";
import {
  type ClassTotal,
  estimateTotals,
  type Measure,
  NO_VALUE,
  type Term,
  type Totals,
} from "../learn/estimates/totals.js";
import { type Facet, facetsOf } from "./facets.js";
import type { ChartChoice, PageData } from "./page-data.js";

const FEW_VALUES = 20;

export interface Axes {
  chart: Facet;
  /** Without it, records are counted. */
  sum?: Facet;
  split?: Facet;
  over?: Facet;
}

export type Choices = Record<keyof Axes, Facet[]>;

export interface ChartSummary {
  property: string;
  sum: string | null;
  total: number;
  basis: Basis | null;
  values: ClassTotal[];
}

export function choicesOf(facets: Facet[]): Choices {
  return {
    chart: facets.filter(({ kind }) => kind === "property"),
    sum: facets.filter(({ amounts }) => amounts),
    split: facets.filter(
      ({ kind, labels }) => ["property", "column"].includes(kind) && labels.every(({ length }) => length <= 1),
    ),
    over: facets.filter(({ kind }) => kind === "day"),
  };
}

/** Without the columns that say nothing as a sum or a split, such as order numbers, unless the user has named them. */
export function worthOffering(choices: Choices, named: ChartChoice): Choices {
  const isVaried = ({ kind, labels }: Facet): boolean =>
    kind === "column" && new Set(labels.flat()).size > Math.max(FEW_VALUES, labels.length / 2);
  const isNumbering = ({ amounts = [] }: Facet): boolean => {
    const numbers = amounts.filter((amount) => amount !== undefined);
    return numbers.every((one) => Number.isInteger(one) && String(one).length === String(numbers[0]).length);
  };
  return {
    ...choices,
    sum: choices.sum.filter((one) => one.name === named.sum || !(isNumbering(one) && isVaried(one))),
    split: choices.split.filter((one) => one.name === named.split || !(one.name === named.sum || isVaried(one))),
  };
}

/** Undefined where there is no property to chart. */
export function axesOf(choices: Choices, chosen: ChartChoice): Axes | undefined {
  const chart =
    choices.chart.find(({ name }) => name === chosen.chart) ??
    choices.chart.find(({ property }) => property === chosen.chart) ??
    choices.chart[0];
  const sum = choices.sum.find(({ name }) => name === chosen.sum);
  const split = choices.split.find((facet) => facet.name === chosen.split && facet !== chart);
  return chart && { chart, sum, split, over: choices.over[0] };
}

/** Undefined where a run left the property alone. */
export function termOf({ chart, sum }: Axes, row: number): Term | undefined {
  const value = chart.values?.[row];
  if (!value) return undefined;
  const { after, suggestion, source, predicted, check, group, hasNoText } = value;
  // With no text there is nothing to predict from, so a blank stays one.
  const isKnown = source === "person" || (hasNoText && after.length === 0);
  const part = isKnown ? "coded" : suggestion && after.length === 0 ? "held" : "written";
  const amount = sum ? (sum.amounts?.[row] ?? 0) : 1;
  return { amount, part, values: chart.labels[row] ?? [], predicted, check, group };
}

export const termsOf = (axes: Axes, rows: number[]): Term[] => rows.flatMap((row) => termOf(axes, row) ?? []);
export const measureOf = ({ sum }: Axes): Measure => (sum ? "sum" : "count");
export const totalsOf = (axes: Axes, rows: number[]): Totals => estimateTotals(termsOf(axes, rows), measureOf(axes));

/** The ranked classes, without the records that have no value. */
export const classesIn = ({ values }: Totals): ClassTotal[] => values.filter(({ value }) => value !== NO_VALUE);

/** Those that the page opens on. */
export const firstAxes = (data: PageData): Axes | undefined => axesOf(choicesOf(facetsOf(data)), data.choice);

export function chartOf(data: PageData, axes = firstAxes(data)): ChartSummary | null {
  if (!axes) return null;
  const totals = totalsOf(axes, [...data.rows.keys()]);
  const { basis } = data.trust.find(({ property }) => property === axes.chart.property) ?? {};
  return {
    property: axes.chart.name,
    sum: axes.sum?.name ?? null,
    total: totals.total,
    basis: (totals.isEstimated && basis) || null,
    values: classesIn(totals),
  };
}
