import type { VNode } from "preact";
import { FEWEST_CHECKS } from "../../learn/estimates/totals.js";
import { formatNumber } from "../../report/format.js";
import { about } from "../../review/browser/api.js";
import { Recent } from "../../review/browser/aside.js";
import { perform } from "../../review/browser/commands.js";
import type { PageState } from "../../review/browser/page-state.js";
import { Accuracies } from "../../review/browser/progress.js";
import { Unsaved } from "../../review/browser/unsaved.js";
import { Work } from "../../review/browser/work.js";
import type { Status } from "../types.js";
import type { AppState } from "./app-state.js";
import { Ranks, Verdict } from "./ranks.js";
import { Waiting } from "./waiting.js";

export function ReviewTab({ app, status }: { app: AppState; status: Status }): VNode {
  const state = app.activeReview;
  if (!state) return <Waiting status={status} subject="the suggestions" />;
  const { property } = state.loader.filter;
  const ranking = status.rankings.find((one) => one.property === property);
  const place = about.properties.findIndex(({ name }) => name === property);
  const decided = app.decisionsFor(about.properties[place]?.title ?? "");
  const audited = status.review?.audited[place] ?? 0;
  const { cost } = status.columns;
  return (
    <div class="review">
      <main>
        <Unsaved state={state} />
        <fieldset class="properties" aria-label="Property">
          {about.properties.map(({ name, title = name }) => (
            <button
              key={name}
              type="button"
              class="chip"
              aria-pressed={name === property}
              onClick={() => perform(() => state.filterBy({ property: name }))}
            >
              <bdi>{title}</bdi> <span class="quiet small">{formatNumber(app.decisionsFor(title))} decided</span>
            </button>
          ))}
        </fieldset>
        <Work state={state} ending={<Ending state={state} status={status} />} />
        <Verdict
          ranking={ranking}
          isAwaited={status.work !== undefined && audited >= FEWEST_CHECKS}
          hasEarlier={decided > audited}
        />
        <p class="quiet small">
          The texts are drawn at random{cost && ", the costly ones sooner"}, so each decision both trains and measures.
          Choose No value where no code applies. To add a code, choose Other value and type its name.
        </p>
      </main>
      <aside>
        {ranking && <Ranks ranking={ranking} />}
        <Accuracies properties={state.progress?.properties.filter(({ name }) => name === property) ?? []} />
        <Recent steps={state.steps} />
      </aside>
    </div>
  );
}

function Ending({ state: { loader }, status }: { state: PageState; status: Status }): VNode {
  if (loader.error) return <p class="ending failure">{loader.error}</p>;
  if (!loader.isExhausted || status.work) return <p class="ending quiet">Loading…</p>;
  return (
    <div class="ending">
      <h2>Nothing left to decide</h2>
      <a href="#report">See the report</a>
    </div>
  );
}
