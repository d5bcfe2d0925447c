import { useLayoutEffect, useState } from "preact/hooks";
import type { ChartChoice } from "../page-data.js";
import type { DayRange } from "../periods.js";

/** A facet's key, and one of its labels. */
export type Chip = [key: string, label: string];

/** All that a reader has chosen. It lives in the address, so that Back, a reload and a bookmark keep it. */
export interface Selection extends ChartChoice, DayRange {
  filters: Chip[];
  /** The keys of the facets of which a record needs all the chosen labels, and not just one. */
  needsAll: string[];
  /** The class whose trend is shown for each machine. */
  of?: string;
  search: string;
  page: number;
}

/** Any change but that of the page goes back to the first page. `replaces` leaves no step for Back. */
export type Go = (change: Partial<Selection>, options?: { replaces: boolean }) => void;

const CHOICES = ["chart", "sum", "split", "per", "of", "from", "to"] as const;

function viewInAddress(first: Partial<Selection>): Selection {
  const query = new URLSearchParams(location.hash.slice(1));
  return {
    ...Object.fromEntries(CHOICES.map((name) => [name, query.get(name) ?? first[name]])),
    filters: [...query].filter(([key]) => key.includes(".")),
    needsAll: query.getAll("all"),
    search: query.get("search") ?? "",
    page: Math.max(1, Number.parseInt(query.get("page") ?? "", 10) || 1),
  };
}

function addressOf(view: Selection): string {
  const query = new URLSearchParams(view.filters);
  for (const name of CHOICES) if (view[name] !== undefined) query.set(name, view[name]);
  for (const key of view.needsAll) query.append("all", key);
  if (view.search) query.set("search", view.search);
  if (view.page > 1) query.set("page", String(view.page));
  return `#${query}`;
}

export function useView(first: ChartChoice): [Selection, Go] {
  const [view, setView] = useState(() => viewInAddress(first));
  useLayoutEffect(() => {
    const follow = (): void => setView(viewInAddress(first));
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, [first]);
  const go: Go = (change, options) => {
    const next = { ...view, page: 1, ...change };
    history[options?.replaces ? "replaceState" : "pushState"](null, "", addressOf(next));
    setView(next);
  };
  return [view, go];
}

export function chosenIn(filters: Chip[], key: string | undefined): string[] {
  return filters.filter(([other]) => other === key).map(([, label]) => label);
}

/** The filters with these chips in place of all others of their facets. */
export function replaced(filters: Chip[], chips: Chip[]): Chip[] {
  return [...filters.filter(([key]) => !chips.some(([other]) => other === key)), ...chips];
}

export function toggled(filters: Chip[], [key, label]: Chip): Chip[] {
  const others = filters.filter((filter) => filter[0] !== key || filter[1] !== label);
  return others.length < filters.length ? others : [...filters, [key, label]];
}
