import type { VNode } from "preact";
import { hueOf } from "../../report/browser/marked-text.js";
import { counted, formatNumber, formatShare } from "../../report/format.js";
import type { PropertyProgress } from "../types.js";
import { about } from "./api.js";
import type { PageState } from "./page-state.js";
import { targets } from "./values.js";

/** Counts unsent decisions too, so that it moves at each key press. */
export function ProgressBar({ state: { progress, saveQueue } }: { state: PageState }): VNode {
  const unsent = saveQueue.pending.reduce((sum, { refusal, valueCount }) => sum + (refusal ? 0 : valueCount), 0);
  const total = progress ? progress.decided + progress.left : 0;
  const decided = Math.max(0, Math.min(total, (progress?.decided ?? 0) + unsent));
  return (
    <div class="tally">
      <p>{progress && `${formatNumber(decided)} decided, ${formatNumber(total - decided)} left`}</p>
      <progress aria-label="Values decided" value={decided} max={total || 1} />
    </div>
  );
}

export function Accuracies({ properties }: { properties: PropertyProgress[] }): VNode {
  return (
    <section aria-labelledby="accuracy">
      <h2 id="accuracy">Measured accuracy</h2>
      {properties.map((property) => (
        <Accuracy key={property.name} {...property} />
      ))}
      {!about.isAudit && (
        <p class="quiet small">
          Your decisions here train the learner. Only coded records and <code>review --audit</code> measure accuracy.
        </p>
      )}
    </section>
  );
}

function Accuracy(property: PropertyProgress): VNode {
  const { name, accuracy, minAccuracy } = property;
  const percent = (share: number): string => `${share * 100}%`;
  const [low = 0, high = 0] = accuracy?.interval ?? [];
  return (
    <div class={`accuracy ${hueOf(targets.indexOf(name))}`}>
      <h3>
        <span class="swatch">{name}</span> {accuracy && <span>{formatShare(accuracy.share)}</span>}
      </h3>
      {accuracy && (
        <svg aria-hidden="true">
          <line class="scale" x2="100%" />
          <line class="interval" x1={percent(low)} x2={percent(high)} />
          <circle cx={percent(accuracy.share)} r="4" />
          {minAccuracy && <line class="goal" x1={percent(minAccuracy)} x2={percent(minAccuracy)} y1="-7" y2="7" />}
        </svg>
      )}
      <p class="quiet small">
        {accuracy
          ? `${formatShare(low)} to ${formatShare(high)}, from ${counted(accuracy.checks, "check")}. `
          : "No checks yet. "}
        {checksNeededText(property)}
      </p>
    </div>
  );
}

function checksNeededText({ minAccuracy, checksNeeded }: PropertyProgress): string {
  if (minAccuracy === undefined || checksNeeded === undefined) return "";
  const goal = `${Number((minAccuracy * 100).toFixed(1))}%`;
  if (checksNeeded === null) return `Too many are wrong for more checks to prove ${goal}.`;
  if (checksNeeded === 0) return `That is for the values that are written, and proves ${goal}.`;
  return `About ${counted(checksNeeded, "more check")} to prove ${goal}.`;
}
