import { render, type VNode } from "preact";
import { describeNextStep } from "../../learn/calibration/basis.js";
import { counted } from "../../report/format.js";
import { about } from "./api.js";
import { Aside } from "./aside.js";
import { listenForKeys, perform } from "./commands.js";
import { Filters } from "./filters.js";
import { PageState } from "./page-state.js";
import { ProgressBar } from "./progress.js";
import { SaveState, Unsaved } from "./unsaved.js";
import { Work } from "./work.js";

const title = `${about.isAudit ? "Audit" : "Review"} of ${about.title}`;

function Page({ state }: { state: PageState }): VNode {
  return (
    <>
      <header class="top">
        <div>
          <h1>{title}</h1>
          <SaveState state={state} />
        </div>
        <ProgressBar state={state} />
      </header>
      <main>
        <Unsaved state={state} />
        {about.isAudit ? (
          <p class="quiet">
            Drawn at random, and shown with no hints. Decide every one: a skipped record counts as wrong.
          </p>
        ) : (
          <Filters state={state} />
        )}
        <Work state={state} ending={<Ending state={state} />} />
      </main>
      <Aside state={state} />
    </>
  );
}

function Ending({ state }: { state: PageState }): VNode {
  const { isExhausted, error, skipped, filter } = state.loader;
  const waiting = filter.text ? "Searching the texts…" : "Loading…";
  if (!isExhausted) return <p class={`ending ${error ? "failure" : "quiet"}`}>{error ?? waiting}</p>;
  const isFiltered = Object.values(filter).some(Boolean);
  const again = (label: string): VNode => (
    <button type="button" onClick={() => perform(() => state.filterBy(filter))}>
      {label}
    </button>
  );
  if (skipped.length > 0) {
    return (
      <div class="ending">
        <h2>You skipped {counted(skipped.length, "text")}</h2>
        {again("Go through them")}
      </div>
    );
  }
  const isSettled = state.saveQueue.pending.length === 0;
  if (isSettled && !isFiltered && state.progress?.left) return <div class="ending">{again("Show what is left")}</div>;
  return (
    <div class="ending">
      <h2>{isFiltered ? "Nothing left matches the filter" : "Nothing left to decide"}</h2>
      {isSettled &&
        about.isAudit &&
        state.progress?.properties.map((property) => (
          <p key={property.name}>{property.minAccuracy && `${property.name}: ${describeNextStep(property)}`}</p>
        ))}
      {isSettled && !isFiltered && <p class="quiet">Close this tab, and stop the command with Ctrl-C.</p>}
    </div>
  );
}

const state = new PageState(() => render(<Page state={state} />, document.getElementById("app") ?? document.body));
document.title = title;
listenForKeys(() => state);
void state.start();
