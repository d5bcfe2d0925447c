import { render, type VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { describeNextStep } from "../../learn/calibration/basis.js";
import { counted } from "../../report/format.js";
import { about } from "./api.js";
import { Aside, describeStep } from "./aside.js";
import { Card, Neighbours } from "./card.js";
import { actionsOf, listenForKeys, perform } from "./commands.js";
import { Filters } from "./filters.js";
import { List, walkList } from "./list.js";
import { PageState } from "./page-state.js";
import { CommandButton } from "./pieces.js";
import { ProgressBar } from "./progress.js";
import { SaveState, Unsaved } from "./unsaved.js";
import { excerptOf, formatValue } from "./values.js";

const title = `${about.isAudit ? "Audit" : "Review"} of ${about.title}`;

function Page({ state }: { state: PageState }): VNode {
  const [item] = state.shown;
  useLayoutEffect(() => perform(), []);
  useLayoutEffect(() => void scrollTo({ top: 0 }), [item?.id]);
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
        <section id="work" class="card" tabIndex={-1} aria-label="To decide" onKeyDown={walkList}>
          {!item ? (
            <Ending state={state} />
          ) : state.isList ? (
            <List state={state} />
          ) : (
            <Card key={item.id} state={state} item={item} />
          )}
          <fieldset class="actions" aria-label="Decide" hidden={state.editing !== undefined}>
            {actionsOf(state).map((command) => (
              <CommandButton key={command.key} command={command} />
            ))}
          </fieldset>
        </section>
        {item && !state.isList && <Neighbours neighbours={state.hints.of(item)?.neighbours} />}
        <p class="spoken" role="status">
          {state.steps[0] && `${describeStep(state.steps[0])}. `}
          {item && `Next: ${excerptOf(item)}. ${item.property}: ${formatValue(item.suggestion)}`}
        </p>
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
listenForKeys(state);
void state.start();
