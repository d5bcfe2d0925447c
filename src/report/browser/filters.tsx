import type { Ref, VNode } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { countsOf, type Facet, ranked, shownLabel } from "../facets.js";
import { counted, formatNumber } from "../format.js";
import type { RowFinder } from "./matching.js";
import { chosenIn, type Go, type Selection, toggled } from "./view.js";

const FIRST_LABELS = 6;
const MORE_LABELS = 50;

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
  const { filters, search } = view;
  return (
    <search class="filter-bar" ref={box}>
      <input
        type="search"
        placeholder="Search texts and ids"
        aria-label="Search texts and ids"
        value={search}
        onInput={(event) => go({ search: event.currentTarget.value }, { replaces: search !== "" })}
      />
      <div class="chips" ref={chips} tabIndex={-1}>
        {filters.map(([key, label]) => {
          const text = `${facets.find((facet) => facet.key === key)?.name ?? key}: ${shownLabel(label)}`;
          return (
            <button
              key={key + label}
              type="button"
              class="chip removable"
              aria-label={`Remove ${text}`}
              onClick={() => remove({ filters: toggled(filters, [key, label]) })}
            >
              <bdi>{text}</bdi>
            </button>
          );
        })}
        {(filters.length > 0 || search) && (
          <button type="button" class="link" onClick={() => remove({ filters: [], search: "" })}>
            Clear all
          </button>
        )}
      </div>
    </search>
  );
}

export function FacetLists({ facets, ...rest }: Props & { matches: RowFinder }): VNode {
  const [isOpen] = useState(() => matchMedia("(min-width: 60rem)").matches);
  const listed = useMemo(() => facets.filter(isWorthListing), [facets]);
  return (
    <details class="card facets" open={isOpen}>
      <summary>Filters</summary>
      {listed.map((facet) => (
        <FacetList key={facet.key} facet={facet} {...rest} />
      ))}
    </details>
  );
}

/** A column of costs is for adding up. One of priorities or machine numbers has few values. */
function isWorthListing({ kind, labels, amounts }: Facet): boolean {
  const distinct = new Set(labels.flat()).size;
  return distinct > 0 && !(kind === "column" && amounts && distinct > Math.min(MORE_LABELS, labels.length / 2));
}

/** Each count is what choosing that label would add, given the filters on everything else. */
function FacetList({ facet, matches, view, go }: Omit<Props, "facets"> & { facet: Facet; matches: RowFinder }): VNode {
  const [count, setCount] = useState(FIRST_LABELS);
  const [wanted, setWanted] = useState("");
  const labels = useMemo(() => ranked(countsOf(facet, matches(facet))), [facet, matches]);
  const chosen = chosenIn(view.filters, facet.key);
  const found = labels.filter(([label]) => shownLabel(label).toLowerCase().includes(wanted.toLowerCase()));
  const shown = found.filter(([label], place) => place < count || chosen.includes(label));
  const most = labels[0]?.[1] ?? 1;
  return (
    <fieldset>
      <legend>{facet.name}</legend>
      {shown.map(([label, records]) => (
        <button
          key={label}
          type="button"
          class={label ? "facet" : "facet blank"}
          style={{ "--share": `${(100 * records) / most}%` }}
          title={label}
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
