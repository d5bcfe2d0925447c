import { type Ref, render, type VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Facet, facetsOf } from "../facets.js";
import type { PageData } from "../page-data.js";
import { Chart } from "./chart.js";
import { FacetLists, FilterBar } from "./filters.js";
import { matching, searchableText } from "./matching.js";
import { Records } from "./records.js";
import { Summary, titleOf } from "./summary.js";
import { useView } from "./view.js";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const facets = facetsOf(data);
const texts = data.rows.map(searchableText);
const targets = facets.filter(({ kind }) => kind === "property").map(({ name }) => name);

function Explorer(): VNode {
  const [view, go] = useView(data.choice);
  const { filters, search } = view;
  const matches = useMemo(() => matching(texts, facets, filters, search), [filters, search]);
  const sum = facets.find(({ name, amounts }) => amounts && name === view.sum);
  const listed = useMemo(() => largestFirst(matches(), sum), [matches, sum]);
  const bar = useStickyBar();
  const [heading, showRecords] = useDestination();
  const turnTo = (page: number): void => {
    go({ page });
    showRecords();
  };
  return (
    <main>
      <FilterBar {...{ facets, view, go }} box={bar} />
      <button type="button" class="skip" onClick={showRecords}>
        Skip to the records
      </button>
      <Chart {...{ data, facets, matches, view, go, showRecords }} />
      <div class="browse">
        <FacetLists {...{ facets, matches, view, go }} />
        <Records {...{ data, listed, targets, turnTo, heading }} order={sum?.name} page={view.page} />
      </div>
    </main>
  );
}

function largestFirst(rows: number[], sum?: Facet): number[] {
  const amountOf = (row: number): number => sum?.amounts?.[row] ?? -Number.MAX_VALUE;
  return sum ? rows.toSorted((a, b) => amountOf(b) - amountOf(a)) : rows;
}

/** The bar grows with its chips. The table's header and the focus must stay clear of it. */
function useStickyBar(): Ref<HTMLElement> {
  const bar = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const measure = (): void => document.documentElement.style.setProperty("--bar", `${bar.current?.offsetHeight}px`);
    measure();
    addEventListener("resize", measure);
    return () => removeEventListener("resize", measure);
  });
  return bar;
}

/** A heading, and a way to bring the eye and the focus to it once the page has been drawn anew. */
function useDestination(): [Ref<HTMLHeadingElement>, () => void] {
  const heading = useRef<HTMLHeadingElement>(null);
  const [visits, setVisits] = useState(0);
  useLayoutEffect(() => {
    if (visits === 0) return;
    heading.current?.focus({ preventScroll: true });
    heading.current?.closest("section")?.scrollIntoView();
  }, [visits]);
  return [heading, () => setVisits(visits + 1)];
}

document.title = titleOf(data);
render(
  [<Summary key="summary" data={data} />, <Explorer key="explorer" />],
  document.getElementById("app") ?? document.body,
);
