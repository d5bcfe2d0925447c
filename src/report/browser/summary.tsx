import type { VNode } from "preact";
import { formatCost } from "../../models/limits/cost-text.js";
import { formatDuration, formatNumber, formatTime } from "../format.js";
import type { ListingSummary, PageData, RunSummary } from "../page-data.js";

type Figure = [name: string, value: string];

export function titleOf({ about }: PageData): string {
  if ("name" in about) return about.name;
  return about.kind === "run" ? `Run ${about.runId}` : "Preview";
}

export function Summary({ data }: { data: PageData }): VNode {
  const { about, outcomes, notes } = data;
  const run = "runId" in about ? about : undefined;
  const facts = "runId" in about ? [about.pipeline, about.model] : [scopeOf(about)];
  const records = outcomes.reduce((sum, [, count]) => sum + count, 0);
  const counts = [[run ? "Processed" : "Records", records] as const, ...outcomes].map(
    ([name, count]): Figure => [
      name === "Updated" && about.kind === "preview" ? "Would change" : name,
      formatNumber(count),
    ],
  );
  return (
    <header>
      <h1>{titleOf(data)}</h1>
      <p class="quiet">{[...facts, formatTime(about.time)].join(" · ")}</p>
      {run && <p class={run.status}>{run.message}</p>}
      <div class={run ? "summary" : "summary screen-only"}>
        <Figures figures={counts} caption="Each record counts once, under the first heading that fits it." />
        {run && <Figures figures={costFigures(run)} caption="What it took." />}
        {run?.estimate && <Figures figures={backlogFigures(run.estimate)} caption="What the whole would take." />}
      </div>
      {notes.map((note) => (
        <p key={note} class="notice">
          {note}
        </p>
      ))}
    </header>
  );
}

function scopeOf({ kind, conditions }: ListingSummary): string {
  return conditions.length > 0 ? `Only records with ${conditions.join(" and ")}` : `All records of the ${kind}`;
}

function Figures({ figures, caption }: { figures: Figure[]; caption: string }): VNode {
  return (
    <div class="card">
      <dl class="figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt class="quiet small">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <p class="quiet small">{caption}</p>
    </div>
  );
}

function costFigures({ usage, durationMs, status }: RunSummary): Figure[] {
  const roughly = usage.estimated ? "≈ " : "";
  return [
    ["Model calls", formatNumber(usage.modelCalls)],
    ["Tokens in", roughly + formatNumber(usage.inputTokens)],
    ["Tokens out", roughly + formatNumber(usage.outputTokens)],
    ...moneyFigures(status === "failure" && usage.inputTokens === 0 ? {} : usage),
    ["Time", formatDuration(durationMs / 1000)],
  ];
}

function backlogFigures(estimate: NonNullable<RunSummary["estimate"]>): Figure[] {
  const bound = estimate.isComplete ? "≈ " : "> ";
  return [
    ["Backlog", (estimate.isComplete ? "" : "> ") + formatNumber(estimate.records)],
    ["Model calls", bound + formatNumber(estimate.modelCalls)],
    ["Tokens", bound + formatNumber(estimate.inputTokens + estimate.outputTokens)],
    ...moneyFigures(estimate),
    ["Time", estimate.seconds === null ? "not timed" : bound + formatDuration(estimate.seconds)],
  ];
}

function moneyFigures({ cost, costs, costSaved }: Partial<RunSummary["usage"]>): Figure[] {
  if (!costs) return [["Cost", "unknown"]];
  const amounts: [string, number | null | undefined][] = [
    [costs.isListPrice ? "Estimated cost" : "Cost", cost],
    ["For input", costs.input],
    ["For cached input", costs.cachedInput],
    ["For output", costs.output],
    ["Learned records, at that rate", costSaved],
  ];
  return amounts
    .filter(([, amount], index) => amount || index === 0)
    .map(([name, amount]) => [name, formatCost(amount, costs.isListPrice)]);
}
