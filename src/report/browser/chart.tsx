import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Axes, type Choices, totalsOf } from "../chart.js";
import { type Facet, shownLabel } from "../facets.js";
import { counted, formatNumber } from "../format.js";
import type { PageData } from "../page-data.js";
import { caveatsOf, decidingRecords, describeRanks, describeTrust, findingOf } from "../wording.js";
import { Bars, Key } from "./bars.js";
import { Choice } from "./choice.js";
import { Leaders } from "./leaders.js";
import { hueOf } from "./marked-text.js";
import type { RowFinder } from "./matching.js";
import { legendOf, seriesOf } from "./series.js";
import { type Chip, chosenIn, type Go, replaced, type Selection, toggled } from "./view.js";

/** The page of `open` shows the report in a frame. */
const IS_IN_TAB = window !== top;
const NO_LEGEND = { legend: [], others: 0 };
const namesOf = (facets: Facet[]): string[] => facets.map(({ name }) => name);

interface Props {
  data: PageData;
  axes: Axes;
  choices: Choices;
  matches: RowFinder;
  view: Selection;
  go: Go;
  /** Takes the reader to the records. */
  showRecords: () => void;
}

export function Chart({ data, axes, choices, matches, view, go, showRecords }: Props): VNode {
  const { chart, sum, split } = axes;
  const open = (label: string, part?: string): void => {
    const chosen: Chip[] = [[chart.key, label]];
    if (split && part !== undefined) chosen.push([split.key, part]);
    go({ filters: replaced(view.filters, chosen) });
    showRecords();
  };
  return (
    <section class="card chart" aria-labelledby="chart-title">
      <div class="chart-head">
        <h2 id="chart-title">{`${sum?.name ?? "Records"} by ${chart.name}${split ? ` and ${split.name}` : ""}`}</h2>
        <Choice
          label="Chart"
          chosen={chart.name}
          among={namesOf(choices.chart)}
          choose={(name) => go({ chart: name })}
        />
        <Choice
          label="Sum"
          none="Count"
          chosen={sum?.name}
          among={namesOf(choices.sum)}
          choose={(name) => go({ sum: name })}
        />
        <Choice
          label="Split by"
          none="Nothing"
          chosen={split?.name}
          among={namesOf(choices.split.filter((facet) => facet !== chart))}
          choose={(name) => go({ split: name })}
        />
      </div>
      <Plot key={chart.key} {...{ data, chart, sum, split, matches, open, go }} filters={view.filters} />
    </section>
  );
}

type PlotProps = Axes &
  Pick<Props, "data" | "matches" | "go"> & { filters: Chip[]; open(label: string, part?: string): void };

/** The chart's own filter marks bars and hides none, and the legend keeps the series that are filtered out. */
function Plot({ data, chart, sum, split, matches, filters, open, go }: PlotProps): VNode {
  const [axes, rows] = [{ chart, sum, split }, useMemo(() => matches(chart), [chart, matches])];
  const totals = useMemo(() => totalsOf({ chart, sum }, rows), [chart, sum, rows]);
  const chosenSeries = chosenIn(filters, split?.key);
  const { legend, others } = split ? legendOf({ ...axes, split }, matches(chart, split), chosenSeries) : NO_LEGEND;
  const series =
    split &&
    seriesOf(
      { ...axes, split },
      rows,
      legend.map(([label]) => label),
    );
  const trust = data.trust.find(({ property }) => property === chart.property);
  return (
    <>
      <p>
        <strong>{findingOf(totals, sum)}</strong> {describeRanks(totals)}
      </p>
      {trust && <p class="trust">{describeTrust(totals, trust, sum, IS_IN_TAB).join(" ")}</p>}
      {split && (
        <div class="legend">
          {legend.map(([label, total], place) => (
            <button
              key={label}
              type="button"
              class={`chip swatch ${hueOf(place)}`}
              aria-label={`${split.name} ${shownLabel(label)}: ${formatNumber(total)}`}
              aria-pressed={chosenSeries.includes(label)}
              onClick={() => go({ filters: toggled(filters, [split.key, label]) })}
            >
              <bdi>{shownLabel(label)}</bdi> <span class="quiet">{formatNumber(total)}</span>
            </button>
          ))}
          {others > 0 && <span class="swatch rest quiet">{counted(others, "other")}</span>}
        </div>
      )}
      <Bars
        {...{ totals, open, split, series }}
        measure={sum?.name ?? "Records"}
        chosen={chosenIn(filters, chart.key)}
      />
      <Key {...{ totals, split }} />
      {decidingRecords(totals, axes, rows, data.rows).map((warning) => (
        <p key={warning} class="notice">
          {warning}
        </p>
      ))}
      <p class="quiet small">
        <span class="screen-only">Choose a bar to read its records. </span>
        {caveatsOf(totals, axes, rows).join(" ")}
      </p>
      {split && <Leaders {...{ chart, sum, split, rows }} />}
    </>
  );
}
