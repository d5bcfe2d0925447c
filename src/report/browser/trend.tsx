import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { classesIn, totalsOf } from "../chart.js";
import { type Facet, shownLabel } from "../facets.js";
import { counted } from "../format.js";
import { daysOf, periodName, periodOf, periodsIn, type Span, spanOf, UNITS, type Unit, unitFor } from "../periods.js";
import { bySplit, daysIn, type Period, type Timeline, type TrendAxes, timelineOf } from "../trend.js";
import { describeTurnover, describeUndated, trendCaveats } from "../trend-wording.js";
import { Choice } from "./choice.js";
import { matching, type RowFinder } from "./matching.js";
import { Panel, PanelKey, type PanelSeries, PanelTable } from "./panel.js";
import { largestParts } from "./series.js";
import { type Chip, chosenIn, type Go, replaced, type Selection } from "./view.js";

const FIRST_PANELS = 6;
const MORE_PANELS = 12;
const MOST_CHOICES = 100;

interface Props {
  axes: TrendAxes;
  facets: Facet[];
  matches: RowFinder;
  view: Selection;
  go: Go;
  showRecords: () => void;
}

export function Trend(props: Props): VNode | null {
  const { axes, view, go } = props;
  const { over, sum } = axes;
  const whole = useMemo(() => spanOf(daysIn(over, [...over.labels.keys()])), [over]);
  if (!whole) return null;
  const unit = unitFor(view.per, whole);
  const periods = new Map(periodsIn(whole, unit).map((period) => [periodName(period, unit), daysOf(period, unit)]));
  const bound = (end: "from" | "to", label: string, none: string): VNode => (
    <Choice
      {...{ label, none }}
      chosen={view[end] && periodName(periodOf(view[end], unit), unit)}
      among={[...periods.keys()]}
      choose={(name) => go({ [end]: periods.get(name)?.[end] })}
    />
  );
  return (
    <section class="card chart trend" aria-labelledby="trend-title">
      <div class="chart-head">
        <h2 id="trend-title">{`${sum?.name ?? "Records"} by ${unit} of ${over.name}`}</h2>
        <Choice label="Per" chosen={unit} among={UNITS} choose={(per) => go({ per })} />
        {bound("from", "From", "The first")}
        {bound("to", "To", "The last")}
      </div>
      <Panels {...props} unit={unit} />
    </section>
  );
}

/** A machine's periods are those of all its records. Filters on what the records say leave periods empty. */
function useCoverage({ axes, facets, view }: Props): number[] {
  const { filters, needsAll } = view;
  return useMemo(() => {
    const columns = facets.filter(({ kind }) => kind === "column");
    return matching([...axes.over.labels.keys()], columns, { filters, needsAll })();
  }, [axes.over, facets, filters, needsAll]);
}

/** As in the chart, a chosen class is estimated from all records, since some of its own have another prediction. */
function Panels(props: Props & { unit: Unit }): VNode {
  const { axes, matches, view, go, unit, showRecords } = props;
  const { chart, split, over } = axes;
  const covered = useCoverage(props);
  const rows = useMemo(() => matches(chart, over), [chart, over, matches]);
  const { from, to } = view;
  const span = useMemo(() => spanOf(daysIn(over, covered), { from, to }), [over, covered, from, to]);
  const timeline = useMemo(() => span && timelineOf(axes, rows, span, unit), [axes, rows, span, unit]);
  const ranking = useMemo(
    () => classesIn(totalsOf(axes, matches(chart))).map(({ value }) => value),
    [axes, chart, matches],
  );
  const turnover = useMemo(() => timeline && describeTurnover(axes, covered, timeline), [axes, covered, timeline]);
  if (!span || !timeline) return <p>No record is dated in this period.</p>;

  const chosen = chosenIn(view.filters, chart.key);
  const open = ({ value, part }: PanelSeries, { from, to }: Period): void => {
    const chips: Chip[] = value === null ? [] : [[chart.key, value]];
    if (split && part !== undefined) chips.push([split.key, part]);
    go({ filters: replaced(view.filters, chips), from, to });
    showRecords();
  };
  const shared = { axis: timeline.periods.map(({ name }) => name), open };
  const classes = [null, ...(chosen.length > 0 ? chosen : ranking)];
  const seriesOf = (value: string | null): PanelSeries => ({
    title: value === null ? "All records" : shownLabel(value),
    value,
    timeline,
  });
  return (
    <>
      {turnover && <p class="notice">{turnover}</p>}
      <Grid {...shared} items={classes} seriesOf={seriesOf} />
      {split && <SplitPanels {...props} {...{ shared, split, rows, covered, ranking }} />}
      <PanelKey />
      <p class="quiet small">{[...describeUndated(axes, rows, view), ...trendCaveats(span)].join(" ")}</p>
    </>
  );
}

type Shared = Pick<Parameters<typeof Panel>[0], "axis" | "open">;
type SplitProps = Props & { unit: Unit; shared: Shared; split: Facet; ranking: string[] } & Record<
    "rows" | "covered",
    number[]
  >;

function SplitPanels({ axes, view, go, unit, shared, split, rows, covered, ranking }: SplitProps): VNode {
  const { from, to } = view;
  const wanted = view.of ?? chosenIn(view.filters, axes.chart.key)[0];
  const value = ranking.find((one) => one === wanted) ?? null;
  const { parts, timelineFor } = useMemo(() => {
    const [own, all] = [bySplit(split, rows), bySplit(split, covered)];
    const spanFor = (part: string): Span | undefined => spanOf(daysIn(axes.over, all.get(part) ?? []), { from, to });
    return {
      parts: largestParts(axes, own).flatMap(([part]) => {
        const span = spanFor(part);
        return span ? { part, span } : [];
      }),
      timelineFor: (part: string, span: Span): Timeline => timelineOf(axes, own.get(part) ?? [], span, unit),
    };
  }, [axes, split, rows, covered, from, to, unit]);
  return (
    <div class="split-panels">
      <div class="chart-head">
        <h3>{`${value ?? "All records"}, for each ${split.name}`}</h3>
        <Choice
          label={`For each ${split.name}`}
          none="All records"
          chosen={value ?? ""}
          among={ranking.filter((one, place) => place < MOST_CHOICES || one === value)}
          choose={(of) => go({ of })}
        />
      </div>
      <Grid
        {...shared}
        items={parts}
        seriesOf={({ part, span }) => ({
          title: `${split.name} ${shownLabel(part)}`,
          value,
          part,
          timeline: timelineFor(part, span),
        })}
      />
    </div>
  );
}

type GridProps<Item> = Shared & { items: Item[]; seriesOf: (item: Item) => PanelSeries };

/** Only the series that are shown are estimated. */
function Grid<Item>({ items, seriesOf, ...shared }: GridProps<Item>): VNode {
  const [count, setCount] = useState(FIRST_PANELS);
  const shown = items.slice(0, count).map(seriesOf);
  return (
    <>
      <div class="panels">
        {shown.map((series) => (
          <Panel key={`${series.value} ${series.part}`} {...shared} series={series} />
        ))}
      </div>
      {items.length > count && (
        <button type="button" class="link more" onClick={() => setCount(count + MORE_PANELS)}>
          {counted(items.length - count, "smaller value")}…
        </button>
      )}
      <PanelTable {...shared} shown={shown} />
    </>
  );
}
