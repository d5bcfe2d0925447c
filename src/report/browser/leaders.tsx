import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type Axes, classesIn, totalsOf } from "../chart.js";
import { type Facet, shownLabel } from "../facets.js";
import { counted } from "../format.js";
import { bySplit, figureOf } from "../trend.js";
import { describeFigure } from "../trend-wording.js";
import { largestParts } from "./series.js";

const RANKS = ["Largest", "Second", "Third"];
const FIRST_PARTS = 6;
const MORE_PARTS = 20;

/** The largest classes of each machine, which a stacked bar only hints at. */
export function Leaders({ chart, sum, split, rows }: Axes & { split: Facet; rows: number[] }): VNode {
  const [count, setCount] = useState(FIRST_PARTS);
  const parts = useMemo(() => largestParts({ chart, sum }, bySplit(split, rows)), [chart, sum, split, rows]);
  return (
    <div class="leaders">
      <table>
        <thead class="quiet small">
          <tr>
            {[split.name, ...RANKS].map((title, place) => (
              <th key={place}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {parts.slice(0, count).map(([part, own]) => {
            const totals = totalsOf({ chart, sum }, own);
            return (
              <tr key={part}>
                <th scope="row">{shownLabel(part)}</th>
                {classesIn(totals)
                  .slice(0, RANKS.length)
                  .map(({ value }) => (
                    <td key={value}>
                      <bdi>{value}</bdi> <span class="quiet small">{describeFigure(figureOf(totals, value))}</span>
                    </td>
                  ))}
              </tr>
            );
          })}
        </tbody>
      </table>
      {parts.length > count && (
        <button type="button" class="link" onClick={() => setCount(count + MORE_PARTS)}>
          {counted(parts.length - count, "smaller value")}…
        </button>
      )}
    </div>
  );
}
