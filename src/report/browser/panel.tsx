import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { formatCompact } from "../format.js";
import { changeOf, figureOf, type Period, type Timeline } from "../trend.js";
import { describeChange, describeFigure, describePeriod } from "../trend-wording.js";

/** One class, or all records, of all machines or of the one in `part`. */
export interface PanelSeries {
  title: string;
  value: string | null;
  part?: string;
  timeline: Timeline;
}

interface Props {
  /** The names of the periods, which all panels share. */
  axis: string[];
  series: PanelSeries;
  open(series: PanelSeries, period: Period): void;
}

const MOST_TICKS = 4;

export function Panel({ axis, series, open }: Props): VNode {
  const { title, value, timeline } = series;
  const points = timeline.periods.map((period) => ({ period, ...figureOf(period.totals, value) }));
  const top = Math.max(0, ...points.map(({ amount, high }) => high ?? amount));
  const bottom = Math.min(0, ...points.map(({ amount, low }) => low ?? amount));
  const between = (from: number, to: number): Record<string, string> => ({
    bottom: `${(100 * (Math.min(from, to) - bottom)) / (top - bottom || 1)}%`,
    height: `${(100 * Math.abs(to - from)) / (top - bottom || 1)}%`,
  });
  const change = changeOf(timeline, value);
  const [verdict, grounds] = describeChange(change);
  const step = Math.ceil(axis.length / MOST_TICKS);
  return (
    <figure class="panel">
      <figcaption>
        <bdi>{title}</bdi> <span class={`verdict small ${change?.verdict ?? ""}`}>{verdict}</span>
      </figcaption>
      <div class="plot" style={{ "--periods": axis.length }} aria-hidden="true">
        <span class="scale quiet">{formatCompact(top)}</span>
        {points.map(({ period, ...figure }) => {
          const { amount, low, high } = figure;
          const look = low === null ? "unchecked" : low === high ? "" : period.borrowsChecks ? "borrowed" : "estimated";
          return (
            // The table below has the same figures and links for the keyboard.
            <button
              key={period.name}
              type="button"
              tabIndex={-1}
              class={`column ${look} ${period.isPartial ? "partial" : ""}`}
              style={{ gridColumn: axis.indexOf(period.name) + 1 }}
              title={`${describePeriod(period)}: ${describeFigure(figure)}`}
              onClick={() => open(series, period)}
            >
              <span class="fill" style={between(0, amount)} />
              {low !== null && high !== null && low < high && <span class="whisker" style={between(low, high)} />}
            </button>
          );
        })}
        {axis.map(
          (name, place) =>
            place % step === 0 &&
            (step === 1 || place + step / 2 < axis.length) && (
              <span key={`tick ${name}`} class="tick quiet" style={{ gridColumn: place + 1 }}>
                {name}
              </span>
            ),
        )}
      </div>
      <p class="quiet small">{grounds}</p>
    </figure>
  );
}

export function PanelTable({ axis, shown, open }: Omit<Props, "series"> & { shown: PanelSeries[] }): VNode {
  const [isOpen, setOpen] = useState(false);
  const cell = (series: PanelSeries, name: string): VNode => {
    const period = series.timeline.periods.find((one) => one.name === name);
    return (
      <td>
        {period && (
          <button type="button" class="link" onClick={() => open(series, period)}>
            {describeFigure(figureOf(period.totals, series.value)) + (period.isPartial ? ", partial" : "")}
          </button>
        )}
      </td>
    );
  };
  return (
    <details class="panel-table small" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>The figures</summary>
      {isOpen && (
        <table>
          <thead>
            <tr>
              <th>Period</th>
              {shown.map(({ title }) => (
                <th key={title}>{title}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {axis.map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                {shown.map((series) => cell(series, name))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </details>
  );
}

const MARKS = {
  estimated: "Estimate, with its 95% interval",
  borrowed: "Estimate, with checks from nearby periods",
  unchecked: "Predictions, with no estimate",
  partial: "Partly covered, and not compared",
};

/** What the marks mean. The style sheet hides those that no panel has. */
export function PanelKey(): VNode {
  return (
    <p class="legend key quiet small">
      {Object.entries(MARKS).map(([look, meaning]) => (
        <span key={look} data-look={look}>
          <span class={`column ${look}`}>
            <span class="fill" />
            {meaning.startsWith("Estimate") && <span class="whisker" />}
          </span>
          {meaning}
        </span>
      ))}
    </p>
  );
}
