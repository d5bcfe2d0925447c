import type { Ref, VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { countsOf, type Facet, ranked, shownLabel } from "../facets.js";
import { counted, formatNumber } from "../format.js";
import { describeRange } from "../trend-wording.js";
import { Choice } from "./choice.js";
import type { RowFinder } from "./matching.js";
import { chosenIn, type Go, type Selection, toggled } from "./view.js";

const FIRST_LABELS = 6;
const MORE_LABELS = 50;
const ALL_DAYS = { from: undefined, to: undefined };

interface Props {
  facets: Facet[];
  view: Selection;
  go: Go;
}

/** The search, and a chip for each filter. A chip that is removed leaves the focus on the bar. */
export function FilterBar({ facets, view, go, box }: Props & { box: Ref<HTMLElement> }): VNode {
  const chips = useRef<HTMLDivElement>(null);
  const remove: Go = (change) => {
    go(change);
    chips.current?.focus({ preventScroll: true });
  };
  const { filters, search, from, to } = view;
  const chip = (text: string, without: Partial<Selection>): VNode => (
    <button
      key={text}
      type="button"
      class="chip removable"
      aria-label={`Remove ${text}`}
      onClick={() => remove(without)}
    >
      <bdi>{text}</bdi>
    </button>
  );
  return (
    <search class="filter-bar" ref={box}>
      <input
        type="search"
        placeholder={'Search words, "a phrase" or an id'}
        aria-label="Search texts and ids"
        value={search}
        onInput={(event) => go({ search: event.currentTarget.value }, { replaces: search !== "" })}
      />
      <div class="chips" ref={chips} tabIndex={-1}>
        {filters.map(([key, label]) =>
          chip(`${nameOf(facets, key)}: ${shownLabel(label)}`, { filters: toggled(filters, [key, label]) }),
        )}
        {(from || to) && chip(`${nameOf(facets, "day")}: ${describeRange(view)}`, ALL_DAYS)}
        {(filters.length > 0 || search || from || to) && (
          <button
            type="button"
            class="link"
            onClick={() => remove({ filters: [], needsAll: [], search: "", ...ALL_DAYS })}
          >
            Clear all
          </button>
        )}
      </div>
    </search>
  );
}

const nameOf = (facets: Facet[], key: string): string => facets.find((facet) => facet.key === key)?.name ?? key;

/** Paper has no controls, so it says what they were set to. */
export function PrintedFilters({ facets, view }: Omit<Props, "go">): VNode | null {
  const { filters, needsAll, search, from, to } = view;
  const conditions = [
    ...[...new Set(filters.map(([key]) => key))].map((key) => {
      const labels = chosenIn(filters, key).map(shownLabel);
      return `${nameOf(facets, key)}: ${labels.join(needsAll.includes(key) ? " and " : " or ")}`;
    }),
    ...(from || to ? [`${nameOf(facets, "day")}: ${describeRange(view)}`] : []),
    ...(search ? [`search: ${search}`] : []),
  ];
  return conditions.length > 0 ? <p class="print-only notice">Filtered by {conditions.join("; ")}</p> : null;
}

export function FacetLists({
  facets,
  heading,
  ...rest
}: Props & { matches: RowFinder; heading: Ref<HTMLElement> }): VNode {
  const [isOpen] = useState(() => matchMedia("(min-width: 60rem)").matches);
  const listed = useMemo(() => facets.filter(isWorthListing), [facets]);
  return (
    <details class="card facets" open={isOpen}>
      <summary ref={heading}>Filters</summary>
      {listed.map((facet) => (
        <FacetList key={facet.key} facet={facet} {...rest} />
      ))}
    </details>
  );
}

/** A column of costs is for adding up. One of priorities or machine numbers has few values. */
function isWorthListing({ kind, labels, amounts }: Facet): boolean {
  const distinct = new Set(labels.flat()).size;
  return (
    distinct > 0 &&
    kind !== "day" &&
    !(kind === "column" && amounts && distinct > Math.min(MORE_LABELS, labels.length / 2))
  );
}

/** Each count is what choosing that label would add (or leave, where all are needed), given the filters on everything else. */
function FacetList({ facet, matches, view, go }: Omit<Props, "facets"> & { facet: Facet; matches: RowFinder }): VNode {
  const [count, setCount] = useState(FIRST_LABELS);
  const [wanted, setWanted] = useState("");
  const needsAll = view.needsAll.includes(facet.key);
  const labels = useMemo(
    () => ranked(countsOf(facet, needsAll ? matches() : matches(facet))),
    [facet, matches, needsAll],
  );
  const isList = useMemo(() => facet.labels.some(({ length }) => length > 1), [facet]);
  const others = view.needsAll.filter((key) => key !== facet.key);
  const chosen = chosenIn(view.filters, facet.key);
  const found = labels.filter(([label]) => shownLabel(label).toLowerCase().includes(wanted.toLowerCase()));
  const shown = found.filter(([label], place) => place < count || chosen.includes(label));
  const most = labels[0]?.[1] ?? 1;
  return (
    <fieldset>
      <legend>{facet.name}</legend>
      {isList && (chosen.length > 1 || needsAll) && (
        <Choice
          label="Records with"
          chosen={needsAll ? "all of these" : "any of these"}
          among={["any of these", "all of these"]}
          choose={() => go({ needsAll: needsAll ? others : [...others, facet.key] })}
        />
      )}
      {shown.map(([label, records]) => (
        <button
          key={label}
          type="button"
          class={label ? "facet" : "facet blank"}
          style={{ "--share": `${(100 * records) / most}%` }}
          aria-pressed={chosen.includes(label)}
          onClick={() => go({ filters: toggled(view.filters, [facet.key, label]) })}
        >
          <bdi>{shownLabel(label)}</bdi> <span class="quiet">{formatNumber(records)}</span>
        </button>
      ))}
      {shown.length === 0 && <p class="quiet small">None in these records.</p>}
      {found.length > shown.length && (
        <button type="button" class="link small" onClick={() => setCount(count + MORE_LABELS)}>
          {counted(found.length - shown.length, "rarer value")}…
        </button>
      )}
      {count > FIRST_LABELS && (
        <input
          type="text"
          placeholder="Find a value"
          aria-label={`Find a value of ${facet.name}`}
          value={wanted}
          onInput={(event) => setWanted(event.currentTarget.value)}
        />
      )}
    </fieldset>
  );
}
