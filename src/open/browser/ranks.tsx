import type { VNode } from "preact";
import { type ClassTotal, FEWEST_CHECKS, sizeOf } from "../../learn/estimates/totals.js";
import type { Ranking } from "../types.js";

type Margin = Ranking["margins"][number];

const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const points = (share: number): string => `±${(share * 100).toFixed(1)}`;

interface VerdictProps {
  ranking?: Ranking;
  /** There are enough decisions for intervals, which are being worked out. */
  isAwaited: boolean;
  /** Some decisions are not of this audit, as those about last month's export. */
  hasEarlier: boolean;
}

/** Whether to go on. */
export function Verdict({ ranking, isAwaited, hasEarlier }: VerdictProps): VNode {
  const { settled = 0, canStop = false, values = [], rivals } = ranking ?? {};
  if (typeof values[0]?.estimate !== "number") {
    const when = isAwaited
      ? "once this training ends. You need not wait"
      : `after about ${FEWEST_CHECKS} ${hasEarlier ? "new " : ""}decisions`;
    return (
      <p class="verdict">
        {hasEarlier && "Your earlier decisions hold and train, but are no sample of these texts. "}
        The totals get their intervals {when}.
      </p>
    );
  }
  const names = values.slice(0, settled).map(({ value }) => value);
  const ranks = settled === 1 ? "The top rank is" : `The top ${settled} ranks are`;
  const pair = rivals?.join(" and ");
  return (
    <p class={canStop ? "verdict settled" : "verdict"}>
      <strong role="status">{canStop ? "You can stop." : "Keep going."}</strong>{" "}
      {settled > 0 && `${ranks} settled: ${names.join(", ")}. `}
      {pair &&
        (canStop
          ? `The totals of ${pair} are precise, but too close to rank. `
          : `The intervals of ${pair} still overlap.`)}
      {canStop && <a href="#report">See the report</a>}
    </p>
  );
}

/** The largest classes with their intervals, and how those have narrowed. */
export function Ranks({ ranking }: { ranking: Ranking }): VNode {
  const { values, total, sum, settled, margins } = ranking;
  const longest = Math.max(...values.map((one) => one.high ?? sizeOf(one)));
  const place = (amount: number): string => `${(100 * Math.max(0, amount)) / (longest || 1)}%`;
  const figure = (one: ClassTotal): string =>
    one.estimate === null
      ? `about ${Math.round((100 * sizeOf(one)) / (total || 1))}%`
      : `${percent(one.estimate / (total || 1))} ${points((Number(one.high) - Number(one.low)) / 2 / (total || 1))}`;
  return (
    <section aria-labelledby="ranks">
      <h2 id="ranks">
        Share of {sum ?? "the records"}, {values[0]?.estimate === null ? "not yet checked" : "with 95% intervals"}
      </h2>
      <ol class="ranks">
        {values.map((one, rank) => (
          <li key={one.value} class={rank < settled ? "settled" : one.estimate === null ? "unchecked" : ""}>
            <bdi>{one.value}</bdi>
            <span class="quiet small">{figure(one)}</span>
            <svg aria-hidden="true">
              <rect width={place(sizeOf(one))} height="10" rx="2" />
              {one.estimate !== null && <line x1={place(Number(one.low))} x2={place(Number(one.high))} y1="5" y2="5" />}
            </svg>
          </li>
        ))}
      </ol>
      {margins.length > 1 && <Narrowing margins={margins} />}
    </section>
  );
}

function Narrowing({ margins }: Pick<Ranking, "margins">): VNode {
  const [first, last] = [margins[0], margins.at(-1)] as [Margin, Margin];
  const widest = Math.max(...margins.map(({ margin }) => margin)) || 1;
  const edge = (sign: number): string[] =>
    margins.map(({ checks, margin }) => {
      return `${(100 * (checks - first.checks)) / (last.checks - first.checks)},${(sign * margin) / widest}`;
    });
  return (
    <figure class="narrowing">
      <svg viewBox="0 -1 100 2" preserveAspectRatio="none" aria-hidden="true">
        <polygon points={[...edge(1), ...edge(-1).reverse()].join(" ")} />
      </svg>
      <figcaption class="quiet small">
        The top intervals were {points(first.margin)} points after {first.checks} checks, and are {points(last.margin)}{" "}
        after {last.checks}.
      </figcaption>
    </figure>
  );
}
