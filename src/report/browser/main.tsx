import { type Ref, render, type VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { axesOf, choicesOf, worthOffering } from "../chart.js";
import { type Facet, facetsOf } from "../facets.js";
import type { PageData } from "../page-data.js";
import { hasDates } from "../trend.js";
import { Chart } from "./chart.js";
import { FacetLists, FilterBar, PrintedFilters } from "./filters.js";
import { matching, searcher } from "./matching.js";
import { Records } from "./records.js";
import { Summary, titleOf } from "./summary.js";
import { Trend } from "./trend.js";
import { useView } from "./view.js";

const data: PageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const facets = facetsOf(data);
const choices = worthOffering(choicesOf(facets), data.choice);
const find = searcher(data);
const targets = [...new Set(facets.flatMap(({ property }) => property ?? []))];

function Explorer(): VNode {
  const [view, go] = useView(data.choice);
  const { filters, needsAll, from, to, search, chart, split } = view;
  const found = useMemo(() => find(search), [search]);
  const matches = useMemo(
    () => matching(found, facets, { filters, needsAll, from, to }),
    [found, filters, needsAll, from, to],
  );
  const axes = useMemo(() => axesOf(choices, { chart, split, sum: view.sum }), [chart, split, view.sum]);
  const sum = facets.find(({ name, amounts }) => amounts && name === view.sum);
  const listed = useMemo(() => largestFirst(matches(), sum), [matches, sum]);
  const bar = useStickyBar();
  const [heading, showRecords] = useDestination<HTMLHeadingElement>();
  const [filtersHeading, showFilters] = useDestination<HTMLElement>();
  const turnTo = (page: number): void => {
    go({ page });
    showRecords();
  };
  return (
    <main>
      <FilterBar {...{ facets, view, go }} box={bar} />
      <PrintedFilters {...{ facets, view }} />
      <button type="button" class="skip" onClick={showFilters}>
        Skip to the filters
      </button>
      <button type="button" class="skip" onClick={showRecords}>
        Skip to the records
      </button>
      {axes && <Chart {...{ data, axes, choices, matches, view, go, showRecords }} />}
      {axes && hasDates(axes) && <Trend {...{ axes, facets, matches, view, go, showRecords }} />}
      <div class="browse">
        <FacetLists {...{ facets, matches, view, go }} heading={filtersHeading} />
        <Records
          {...{ data, listed, targets, turnTo, heading, search }}
          charted={axes?.chart.property}
          order={sum?.name}
          page={view.page}
        />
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
function useDestination<Heading extends HTMLElement>(): [Ref<Heading>, () => void] {
  const heading = useRef<Heading>(null);
  const [visits, setVisits] = useState(0);
  useLayoutEffect(() => {
    if (visits === 0) return;
    heading.current?.focus({ preventScroll: true });
    heading.current?.closest("details")?.setAttribute("open", "");
    heading.current?.closest(".card")?.scrollIntoView();
  }, [visits]);
  return [heading, () => setVisits(visits + 1)];
}

document.title = titleOf(data);
render(
  [<Summary key="summary" data={data} />, <Explorer key="explorer" />],
  document.getElementById("app") ?? document.body,
);
