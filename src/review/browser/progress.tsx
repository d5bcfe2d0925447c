import type { VNode } from "preact";
import { describeAccuracy, describeNextStep } from "../../learn/calibration/basis.js";
import { hueOf } from "../../report/browser/marked-text.js";
import { formatNumber, formatShare } from "../../report/format.js";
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
  const subject = property.checksNeeded === 0 ? "The values that pass" : "Its answers";
  const nextStep = about.isOpenEnded ? describeOutput(property) : describeNextStep(property);
  const percent = (share: number): string => `${share * 100}%`;
  return (
    <div class={`accuracy ${hueOf(targets().indexOf(name))}`}>
      <h3>
        <span class="swatch">{about.properties.find((one) => one.name === name)?.title ?? name}</span>
      </h3>
      {accuracy && (
        <svg aria-hidden="true">
          <line class="scale" x2="100%" />
          <line class="interval" x1={percent(accuracy.lowerBound)} x2="100%" />
          <circle cx={percent(accuracy.share)} r="4" />
          {minAccuracy && <line class="goal" x1={percent(minAccuracy)} x2={percent(minAccuracy)} y1="-7" y2="7" />}
        </svg>
      )}
      <p class="quiet small">
        {accuracy ? `${subject} are ${describeAccuracy(accuracy)}. ${nextStep}` : "No checks yet."}
      </p>
    </div>
  );
}

/** For an audit that trains as it goes, so that there is no next run to wait for. */
function describeOutput({ minAccuracy, checksNeeded }: PropertyProgress): string {
  if (minAccuracy === undefined) return "";
  if (checksNeeded === 0) return "Those are written to the output, and the others stay suggestions.";
  return `They stay suggestions in the output until ${formatShare(minAccuracy)} is proven. The totals do not wait for that.`;
}
