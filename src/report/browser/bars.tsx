import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type ClassTotal, NO_VALUE, sizeOf, type Totals } from "../../learn/estimates/totals.js";
import { classesIn } from "../chart.js";
import { type Facet, shownLabel } from "../facets.js";
import { counted, formatNumber, formatShare } from "../format.js";
import { isExact, runningShares, TOP_RANKS } from "../wording.js";
import type { Series } from "./series.js";

const MORE_BARS = 40;
const PARTS = [
  { part: "coded", title: "Coded", look: "coded", meaning: "by people" },
  { part: "written", title: "Written", look: "written", meaning: "by the extractor" },
  { part: "held", title: "Held", look: "on-hold hatched", meaning: "as too unsure to write" },
] as const;

interface Props {
  totals: Totals;
  measure: string;
  split?: Facet;
  series?: Series[];
  chosen: string[];
  open(label: string, part?: string): void;
}

type RowProps = Props & { bar: ClassTotal; longest: number; hasInterval: boolean; share?: number };

/** A stretch of a bar. `label` is that of its series. */
type Segment = { name: string; look: string; amount: number; label?: string };

const hasIntervals = (totals: Totals): boolean => totals.isEstimated && !isExact(totals);
const partsOf = ({ coded, written, held }: ClassTotal): number => coded + written + held;

export function Bars(props: Props): VNode {
  const { totals, measure } = props;
  const [count, setCount] = useState(TOP_RANKS);
  const [bars, blank] = [classesIn(totals), totals.values.find(({ value }) => value === NO_VALUE)];
  const rest = bars.slice(count);
  const longest = totals.values.reduce((most, one) => Math.max(most, partsOf(one), one.high ?? 0), 0);
  const [shares, hasInterval] = [totals.isEstimated ? runningShares(totals) : [], hasIntervals(totals)];
  const row = (bar: ClassTotal, share?: number): VNode => (
    <Row key={bar.value} {...props} {...{ bar, longest, hasInterval, share }} />
  );
  return (
    <div class={hasInterval ? "bars estimated" : "bars"}>
      <div class="bar-row head quiet small" aria-hidden="true">
        <span class="amount">{hasInterval ? "Estimate" : totals.isEstimated ? measure : "Together"}</span>
        {hasInterval && <span class="range">95% interval</span>}
        <span class="parts">
          {PARTS.map(({ title }) => (
            <span key={title}>{title}</span>
          ))}
        </span>
        {totals.isEstimated && <span class="share">Running share</span>}
      </div>
      {bars.slice(0, count).map((bar, place) => row(bar, shares[place]))}
      {rest.length > 0 && (
        <div class="bar-row">
          <button type="button" class="link more" onClick={() => setCount(count + MORE_BARS)}>
            {counted(rest.length, "smaller value")}…
          </button>
          <span class="amount quiet">
            {formatTotal(
              rest.reduce((sum, one) => sum + sizeOf(one), 0),
              totals,
            )}
          </span>
        </div>
      )}
      {blank && row(blank)}
    </div>
  );
}

/** More than three digits of an estimate, or a fraction of a large one, would claim more than is known. */
function formatTotal(amount: number, totals: Totals): string {
  if (!hasIntervals(totals)) return formatNumber(amount);
  return formatNumber(Number((Math.abs(totals.total) >= 20 ? Math.round(amount) : amount).toPrecision(3)));
}

function Row(props: RowProps): VNode {
  const { bar, totals, longest, hasInterval, share, chosen, open } = props;
  const { value, low, high } = bar;
  const along = (amount: number | null): string => `${(100 * Math.max(0, amount ?? 0)) / (longest || 1)}%`;
  const isDimmed = chosen.length > 0 && !chosen.includes(value);
  return (
    <div class={`bar-row ${value ? "" : "blank"} ${isDimmed ? "dimmed" : ""}`}>
      <button type="button" class="link name" onClick={() => open(value)}>
        {shownLabel(value)}
      </button>
      <div class="track">
        <div class="stack" style={{ width: along(props.series ? sizeOf(bar) : partsOf(bar)) }}>
          <Segments {...props} />
        </div>
        {hasInterval && <span class="interval" style={{ left: along(low), right: `calc(100% - ${along(high)})` }} />}
        {hasInterval && <span class="estimate" style={{ left: along(bar.estimate) }} />}
      </div>
      <span class="amount">{formatTotal(sizeOf(bar), totals)}</span>
      {hasInterval && (
        <span class="range small">{`${formatTotal(low ?? 0, totals)} to ${formatTotal(high ?? 0, totals)}`}</span>
      )}
      <span class="parts quiet small">
        {value !== NO_VALUE &&
          PARTS.map(({ part }) => (
            <span key={part} data-part={part}>
              {formatNumber(bar[part])}
            </span>
          ))}
      </span>
      {share !== undefined && <span class="share quiet">{formatShare(share)}</span>}
    </div>
  );
}

function segmentsOf({ bar, split, series }: RowProps): Segment[] {
  if (!series && bar.value === NO_VALUE) return [{ name: "blank", look: "rest", amount: partsOf(bar) }];
  if (!series) return PARTS.map(({ part, look }) => ({ name: part, look, amount: bar[part] }));
  return series.flatMap(({ label, hue, classes }) => {
    const own = classes.get(bar.value);
    if (!own) return [];
    const name = `${split?.name} ${label === undefined ? "others" : shownLabel(label)}`;
    const held = own.estimate === null ? own.held : 0;
    return [
      { label, name, look: hue, amount: sizeOf(own) - held },
      { label, name: `${name}, held`, look: `${hue} hatched`, amount: held },
    ];
  });
}

function Segments(props: RowProps): VNode {
  const { bar, totals, open } = props;
  const segments = segmentsOf(props).filter(({ amount }) => amount > 0);
  const drawn = segments.reduce((sum, { amount }) => sum + amount, 0);
  const buttons = segments.map(({ name, look, amount, label }) => {
    const description = `${shownLabel(bar.value)}, ${name}: ${formatTotal(amount, totals)}`;
    return (
      <button
        key={name}
        type="button"
        class={`part ${look}`}
        style={{ width: `${(100 * amount) / drawn}%` }}
        title={description}
        aria-label={description}
        // The bar's name does the same, so the keyboard need not stop here too.
        tabIndex={label === undefined ? -1 : 0}
        onClick={() => open(bar.value, label)}
      />
    );
  });
  return <>{buttons}</>;
}

/** What the marks mean. A split chart has its colours in the legend. */
export function Key({ totals, split }: Pick<Props, "totals" | "split">): VNode {
  const parts = PARTS.filter(({ part }) => !split || (part === "held" && !totals.isEstimated));
  return (
    <p class="legend key quiet small">
      {parts.map(({ title, look, meaning }) => (
        <span key={title}>
          <span class={`part ${look}`} />
          {`${title} ${meaning}`}
        </span>
      ))}
      {hasIntervals(totals) && (
        <span>
          <span class="track">
            <span class="interval" style={{ left: 0, right: 0 }} />
            <span class="estimate" style={{ left: "50%" }} />
          </span>
          Estimate, with its 95% interval
        </span>
      )}
    </p>
  );
}
