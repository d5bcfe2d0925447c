import { configSchema } from "../../../base/config/schema.js";
import { ExtractorError } from "../../../base/errors.js";
import { viewName } from "../../../cdf/ids.js";
import type { View, ViewProperty } from "../../../cdf/types.js";
import { buildPlan } from "../../../extract/plan/plan.js";
import { workingPaths } from "../../../extract/plan/relations.js";
import { underOneName, whyReadOnly } from "../../../extract/plan/writability.js";
import type { Views } from "../pipeline-state.js";

/** Names of properties that usually hold prose, the likeliest first. */
const PROSE = [
  /long_?(text|desc)|free_?text/i,
  /^(text|description)$/i,
  /descr|text$|note|comment|remark|summary|message/i,
];
const TITLE = /^(name|title|subject)$/i;
const BOOKKEEPING = /provenance|(processed|extracted)_?(at|time|timestamp)|^ai_?timestamp/i;

export type Named = [name: string, property: ViewProperty];

/** What a view offers a first config. */
export interface CodingSurvey {
  inputs: string[];
  /** The source's other text properties. */
  otherTexts: string[];
  /** Paths to the texts of related nodes and files. */
  paths: string[];
  suggested: Named[];
  /** These can be filled, but probably come from the source system. */
  unlikely: Named[];
  links: Named[];
}

/** `related` are the views that the source's relations lead to. */
export function survey(views: Views, related: Map<string, View>, givenInputs: string[]): CodingSurvey {
  const texts = Object.entries(views.source.properties)
    .filter(([, { container, type }]) => container && type.type === "text" && !type.list)
    .map(([name]) => name);
  const paths = workingPaths(views.source, related);
  const inputs = givenInputs.length > 0 ? [...new Set(givenInputs)] : [guessText(texts, views.source)];
  const properties = underOneName(views.target);
  const fillable = fillableNames(views, related, inputs);
  const candidates = properties.filter(([name]) => fillable.includes(name));
  const likely = candidates.filter(isLikelyTarget);
  const suggested = likely.length > 0 ? likely : candidates;
  return {
    inputs,
    otherTexts: texts.filter((name) => !inputs.includes(name)),
    paths: paths.filter((path) => !inputs.includes(path)),
    suggested,
    unlikely: candidates.filter((candidate) => !suggested.includes(candidate)),
    links: properties.filter(([, property]) => property.type.type === "direct" && !whyReadOnly(property)),
  };
}

function guessText(texts: string[], source: View): string {
  const [guess = texts[0]] = [...PROSE, TITLE].flatMap((pattern) => texts.filter((name) => pattern.test(name)));
  if (guess !== undefined) return guess;
  throw new ExtractorError(
    `The view ${viewName(source)} has no text property to read. Name the view that holds the text with --view, ` +
      "and this one with --target-view.",
  );
}

/** A config that lists no properties stands for all that can be filled. Its problems would be the new config's too. */
function fillableNames({ source, target }: Views, related: Map<string, View>, textProperty: string[]): string[] {
  const targetView = viewName(target) === viewName(source) ? undefined : target;
  const config = configSchema.parse({ view: source, targetView, extraction: { textProperty } });
  const views = new Map([...related.values(), source, target].map((view) => [viewName(view), view]));
  return buildPlan(config, views, { name: "", problems: [] }).plan.rules.map(({ name }) => name);
}

function isLikelyTarget([name, { container, type, nullable }]: Named): boolean {
  const isProse = type.type === "text" && !type.list && [...PROSE, TITLE].some((pattern) => pattern.test(name));
  return !isProse && !BOOKKEEPING.test(name) && nullable !== false && !container?.space.startsWith("cdf_");
}
