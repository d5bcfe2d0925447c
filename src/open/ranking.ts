// The largest classes of each property, and whether their order is settled.
import type { ClassTotal } from "../learn/estimates/totals.js";
import { axesOf, choicesOf, classesIn, totalsOf } from "../report/chart.js";
import { facetsOf } from "../report/facets.js";
import type { PageData } from "../report/page-data.js";
import type { Ranking } from "./types.js";

const SHOWN_RANKS = 7;
const TOP_RANKS = 3;
/** Equal totals never come apart. Two whose intervals both lie within this share of the total are called a tie. */
const TIE_MARGIN = 0.02;

export type Measured = Omit<Ranking, "margins"> & { checks: number; margin?: number };

/** `property` is the extracted column's name. */
export function rankingsOf(data: PageData): Measured[] {
  const choices = choicesOf(facetsOf(data));
  return choices.chart.map((chart) => {
    const sum = axesOf(choices, data.choice)?.sum;
    const totals = totalsOf({ chart, sum }, [...data.rows.keys()]);
    const classes = classesIn(totals);
    const { checks } = totals;
    const about = {
      property: chart.name,
      sum: sum?.name,
      total: totals.total,
      checks,
      values: classes.slice(0, SHOWN_RANKS),
    };
    if (!totals.isEstimated || classes.length === 0 || totals.total <= 0)
      return { ...about, settled: 0, canStop: false };
    const top = classes.slice(0, TOP_RANKS);
    const margin = top.reduce((all, one) => all + marginOf(one), 0) / top.length / totals.total;
    return { ...about, ...settledRanks(classes, totals.total), margin };
  });
}

const marginOf = ({ low, high }: ClassTotal): number => (Number(high) - Number(low)) / 2;

/** As in the report, a rank is settled where the class's interval overlaps no other's. */
export function settledRanks(classes: ClassTotal[], total: number): Pick<Ranking, "settled" | "canStop" | "rivals"> {
  const ranks = classes.slice(0, SHOWN_RANKS).map((one, rank) => {
    const overlapping = classes.slice(rank + 1).filter(({ high }) => Number(high) >= Number(one.low));
    const isTie = [one, ...overlapping].every((each) => marginOf(each) <= TIE_MARGIN * total);
    return { one, rival: overlapping[0], isOpen: overlapping.length > 0 && !isTie };
  });
  const top = ranks.slice(0, TOP_RANKS);
  const { one, rival } = top.find(({ isOpen }) => isOpen) ?? top.find((rank) => rank.rival) ?? {};
  const firstOverlap = ranks.findIndex((rank) => rank.rival);
  return {
    settled: firstOverlap < 0 ? ranks.length : firstOverlap,
    canStop: !top.some(({ isOpen }) => isOpen),
    rivals: one && rival && [one.value, rival.value],
  };
}
