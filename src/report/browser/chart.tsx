import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { type Axes, axesOf, choicesOf, totalsOf } from "../chart.js";
import { type Facet, shownLabel } from "../facets.js";
import { counted, formatNumber } from "../format.js";
import type { PageData } from "../page-data.js";
import { caveatsOf, decidingRecords, describeRanks, describeTrust, findingOf } from "../wording.js";
import { Bars, Key } from "./bars.js";
import { hueOf } from "./marked-text.js";
import type { RowFinder } from "./matching.js";
import { legendOf, seriesOf } from "./series.js";
import { type Chip, chosenIn, type Go, type Selection, toggled } from "./view.js";

const NO_LEGEND = { legend: [], others: 0 };

interface Props {
  data: PageData;
  facets: Facet[];
  matches: RowFinder;
  view: Selection;
  go: Go;
  /** Takes the reader to the records. */
  showRecords: () => void;
}

export function Chart({ data, facets, matches, view, go, showRecords }: Props): VNode | null {
  const choices = useMemo(() => choicesOf(facets), [facets]);
  const axes = axesOf(choices, view);
  if (!axes) return null;
  const { chart, sum, split } = axes;
  const open = (label: string, part?: string): void => {
    const chosen: Chip[] = [[chart.key, label]];
    if (split && part !== undefined) chosen.push([split.key, part]);
    go({ filters: [...view.filters.filter(([key]) => !chosen.some(([other]) => other === key)), ...chosen] });
    showRecords();
  };
  return (
    <section class="card chart" aria-labelledby="chart-title">
      <div class="chart-head">
        <h2 id="chart-title">{`${sum?.name ?? "Records"} by ${chart.name}${split ? ` and ${split.name}` : ""}`}</h2>
        <Choice label="Chart" chosen={chart} among={choices.chart} choose={(name) => go({ chart: name })} />
        <Choice label="Sum" none="Count" chosen={sum} among={choices.sum} choose={(name) => go({ sum: name })} />
        <Choice
          label="Split by"
          none="Nothing"
          chosen={split}
          among={choices.split.filter((facet) => facet !== chart)}
          choose={(name) => go({ split: name })}
        />
      </div>
      <Plot key={chart.key} {...{ data, chart, sum, split, matches, open, go }} filters={view.filters} />
    </section>
  );
}

interface ChoiceProps {
  label: string;
  none?: string;
  chosen?: Facet;
  among: Facet[];
  choose: (name: string) => void;
}

function Choice({ label, none, chosen, among, choose }: ChoiceProps): VNode | null {
  if (among.length === 0) return null;
  return (
    <label>
      <span class="quiet small">{label}</span>
      <select value={chosen?.name ?? ""} onChange={(event) => choose(event.currentTarget.value)}>
        {none && <option value="">{none}</option>}
        {among.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </label>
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
  const trust = data.trust.find(({ property }) => property === chart.name);
  return (
    <>
      <p>
        <strong>{findingOf(totals, sum)}</strong> {describeRanks(totals)}
      </p>
      {trust && <p class="trust">{describeTrust(totals, trust, sum).join(" ")}</p>}
      {decidingRecords(totals, axes, rows, data.rows).map((warning) => (
        <p key={warning} class="notice">
          {warning}
        </p>
      ))}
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
      <p class="quiet small">{caveatsOf(totals, axes, rows).join(" ")}</p>
    </>
  );
}
