import { stableJson } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import type { Lead } from "../../eval/scoring/measures.js";
import type { ConfigScores, Scorecard, ScoredProperty } from "../../eval/scoring/scorecard.js";
import { describeCost } from "../../models/limits/cost-text.js";
import { counted, formatDuration, formatNumber } from "../terminal/format.js";
import { table } from "../terminal/table.js";
import { figure, formatItems, shortened } from "./cells.js";
import { learningTables } from "./print-learning.js";

/** A config under the letter that the tables call it by. A lone config needs none. */
type Shown = ConfigScores & { letter: string };

export function describeReport(report: Scorecard, seed: number, width: number): string {
  const isComparison = report.configs.length > 1;
  const configs = report.configs.map((config, index) => ({
    ...config,
    letter: isComparison ? "AB".charAt(index) : "",
  }));
  const properties = [...new Set(configs.flatMap(({ properties }) => properties.map(({ property }) => property)))];
  const parts = [
    headline(report, seed),
    costs(configs, width),
    configs
      .map(({ letter, usage, costSaved }) => `Cost${letter && ` of ${letter}`}: ${describeCost(usage, costSaved)}.`)
      .join("\n"),
    scores(configs, properties, width),
    "Baseline: the F1 of always giving the majority answer. In brackets: the 95% interval of the lead.",
    isComparison && comparison(configs, width),
    ...properties.flatMap((property) => details(configs, property, width)),
    failures(configs, width),
    ...configs.map((config) => misses(config, width)),
  ];
  return parts.filter(Boolean).join("\n\n");
}

function headline({ records, sampled, stopped, configs }: Scorecard, seed: number): string {
  const unscored = [...new Set(configs.flatMap(({ unscored }) => unscored))];
  const lines = [
    `Scored ${counted(records.length, "record")} (seed ${seed}). Nothing was written.`,
    stopped && `The rest of the ${formatNumber(sampled)} sampled got no answer: ${stopped.replace(/\.$/, "")}.`,
    unscored.length > 0 && `Not scored, as they have no labels: ${unscored.join(", ")}. Name them with --label.`,
  ];
  return lines.filter(Boolean).join("\n");
}

function costs(configs: Shown[], width: number): string {
  const rows = configs.map(({ letter, name, model, recordsPerPrompt, usage, durationMs }) => [
    letter ? `${letter}: ${name}` : name,
    model,
    ...[recordsPerPrompt, usage.modelCalls].map(formatNumber),
    ...[usage.inputTokens, usage.outputTokens].map((tokens) => (usage.estimated ? "~" : "") + formatNumber(tokens)),
    formatDuration(durationMs),
  ]);
  return table(["Config", "Model", "Per prompt", "Calls", "Tokens in", "Tokens out", "Time"], rows, width);
}

function scores(configs: Shown[], properties: string[], width: number): string {
  const rows = properties.flatMap((property) =>
    scoresOf(configs, property).map(({ letter, score }) => [
      `${property} ${letter}`.trim(),
      formatNumber(score.records),
      ...[score.precision, score.recall, score.f1, score.baseline.f1].map(figure),
      verdict(score.overBaseline, score.records),
    ]),
  );
  return table(["Property", "Records", "Precision", "Recall", "F1", "Baseline", "Against the baseline"], rows, width);
}

function comparison([first, second]: Shown[], width: number): string {
  const rows = (second?.properties ?? []).flatMap(({ property, f1, overFirst, records }) => {
    const before = first?.properties.find((score) => score.property === property)?.f1 ?? null;
    return overFirst ? [[property, figure(before), figure(f1), verdict(overFirst, records)]] : [];
  });
  return rows.length > 0 ? table(["Property", "F1 A", "F1 B", "B against A"], rows, width) : "";
}

/** The classes most confused stand in for a table of them all, which --json has. */
function details(configs: Shown[], property: string, width: number): string[] {
  const learning = scoresOf(configs, property).filter(({ score }) => score.learning);
  if (learning.length === 0) return [classes(configs, property, width)];
  return learning.map(({ letter, score }) => learningTables(`${property} ${letter}`.trim(), score, width));
}

function classes(configs: Shown[], property: string, width: number): string {
  const scored = scoresOf(configs, property);
  const all = scored.flatMap(({ score }) => score.classes ?? []);
  const baseline = scored[0]?.score.baseline;
  if (all.length === 0) return "";
  const find = (among: ScoredProperty["classes"], value: Json) => among?.find((each) => each.value === value);
  const rows = [...new Map(all.map((each) => [stableJson(each.value), each])).values()].map(
    ({ value, found, missed }) => [
      formatItems([value]),
      formatNumber(found + missed),
      ...scored.flatMap(({ score }) => {
        const { precision = null, recall = null, f1 = null } = find(score.classes, value) ?? {};
        return [precision, recall, f1].map(figure);
      }),
      figure(find(baseline?.classes, value)?.f1 ?? null),
    ],
  );
  const means = scored.flatMap(({ score }) => ["", "", figure(score.macroF1 ?? null)]);
  const headers = scored.flatMap(({ letter }) =>
    ["Precision", "Recall", "F1"].map((name) => `${name} ${letter}`.trim()),
  );
  const mean = ["(mean of classes)", "", ...means, figure(baseline?.macroF1 ?? null)];
  return table([property, "Labels", ...headers, "Baseline"], [...rows, mean], width);
}

function failures(configs: Shown[], width: number): string {
  const rows = configs.flatMap(({ letter, failures }) =>
    failures.map(({ property, cause, records }) => [`${property} ${letter}`.trim(), cause, formatNumber(records)]),
  );
  return rows.length > 0 ? table(["Failed", "Cause", "Records"], rows, width) : "No answer failed.";
}

function misses({ letter, misses }: Shown, width: number): string {
  const rows = misses.map(({ property, label, answer, failure, records, id, text }) => [
    property,
    formatItems(label),
    failure ? `${formatItems(answer)} (${failure})` : formatItems(answer),
    formatNumber(records),
    `${id}: ${shortened(text)}`,
  ]);
  const title = letter ? `Worst misses of ${letter}` : "Worst misses";
  return rows.length > 0 ? table([title, "Label", "Answer", "Records", "For example"], rows, width) : "";
}

function scoresOf(configs: Shown[], property: string): { letter: string; score: ScoredProperty }[] {
  return configs.flatMap(({ letter, properties }) =>
    properties.filter((score) => score.property === property).map((score) => ({ letter, score })),
  );
}

function verdict({ f1, interval }: Lead, records: number): string {
  if (records === 0) return "no labels";
  if (!interval) return `${signed(f1)}, too few records to tell`;
  const [low, high] = interval;
  const word = low > 0 ? "better" : high < 0 ? "worse" : "no clear difference";
  return `${signed(f1)} (${signed(low)} to ${signed(high)}), ${word}`;
}

function signed(difference: number): string {
  return `${difference < 0 ? "-" : "+"}${Math.abs(difference).toFixed(2)}`;
}
