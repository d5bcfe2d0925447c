import type { VNode } from "preact";
import { counted } from "../../report/format.js";
import { about } from "./api.js";
import type { PageState, Step } from "./page-state.js";
import { Accuracies } from "./progress.js";
import { excerptOf, formatValue } from "./values.js";

const RECENT_STEPS = 5;

export function Aside({ state }: { state: PageState }): VNode {
  return (
    <aside>
      {state.progress && <Accuracies properties={state.progress.properties} />}
      <Legend isList={state.isList} />
      <Recent steps={state.steps} />
    </aside>
  );
}

/** The keys that have no button to show them. */
function Legend({ isList }: { isList: boolean }): VNode {
  const keys = Object.entries({
    ...(isList ? { "↑ ↓": "Move", Space: "Tick or untick" } : { "1–9": "Pick that value" }),
    ...(about.isAudit ? {} : { F: "Filter" }),
    Esc: "Leave a field",
  });
  return (
    <section class="legend" aria-labelledby="keys">
      <h2 id="keys">More keys</h2>
      {keys.map(([key, meaning]) => (
        <p key={key} class="small">
          <kbd class="key">{key}</kbd> {meaning}
        </p>
      ))}
    </section>
  );
}

export function Recent({ steps }: { steps: Step[] }): VNode | null {
  if (steps.length === 0) return null;
  return (
    <section aria-labelledby="recent">
      <h2 id="recent">Just now</h2>
      <ol class="recent small">
        {steps.slice(0, RECENT_STEPS).map((step, index) => (
          <li key={index} class={step.kind}>
            <p>{describeStep(step)}</p>
            <p class="quiet">{step.items.map(({ item }) => excerptOf(item)).join(" · ")}</p>
          </li>
        ))}
      </ol>
    </section>
  );
}

export function describeStep({ kind, items, value }: Step): string {
  const what = value ? formatValue(value) : counted(items.length, "text");
  return {
    confirm: `Confirmed ${what}`,
    correct: `Corrected to ${what}`,
    noValue: "No value",
    skip: `Skipped ${what}`,
  }[kind];
}
