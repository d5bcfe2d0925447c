import { configSchema } from "../../../base/config/schema.js";
import { ExtractorError } from "../../../base/errors.js";
import { viewName } from "../../../cdf/ids.js";
import type { View, ViewProperty } from "../../../cdf/types.js";
import { buildPlan } from "../../../extract/plan/plan.js";
import { workingPaths } from "../../../extract/plan/relations.js";
import { storageId, underOneName, whyReadOnly } from "../../../extract/plan/writability.js";
import type { Views } from "../pipeline-state.js";

/** Names of properties that usually hold prose, the likeliest first. */
const PROSE = [
  /long_?(text|desc)|free_?text/i,
  /^(text|description)$/i,
  /descr|text$|note|comment|remark|summary|message/i,
];
const TITLE = /^(name|title|subject)$/i;
const CATEGORIES = ["enum", "boolean", "text", "direct"];
/** These match a name's words, as `wordsOf` gives them. */
const BOOKKEEPING = /\b(provenance|confidence|(processed|extracted) (at|by|time|timestamp)|ai timestamp)\b/;
/** What a source system keeps about a record: where it is from, its ids, its status, who handled it, and when. */
const SOURCE_FIELD = new RegExp(
  [
    "^(source|external|sap|erp|cmms|maximo)\\b",
    "\\b(id|uuid|guid|url|version|revision)$",
    "^((work ?)?order|wo|notification|record) (number|no|nr)$",
    "^((system|user|order) )?status$",
    "\\b(created|creation|updated|modified|changed|deleted|ingested|synced|scheduled|planned|due)\\b",
    "^(reported|entered|approved|closed|completed) (at|on|by|date|time)$",
    "^(actual |basic )?(start|end|finish)( (time|date))?$",
  ].join("|"),
);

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
  /** The target's JSON property for where each value came from. */
  provenance?: string;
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
  const [provenance] = properties.find((named) => fillable.includes(named[0]) && holdsProvenance(named)) ?? [];
  const candidates = properties.filter(([name]) => fillable.includes(name) && name !== provenance);
  const likely = candidates.filter(isLikelyTarget);
  const suggested = likely.length > 0 ? likely : candidates.filter(isCoreTags);
  return {
    inputs,
    otherTexts: texts.filter((name) => !inputs.includes(name)),
    paths: paths.filter((path) => !inputs.includes(path)),
    suggested,
    provenance,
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

export function isCategory([, { type }]: Named): boolean {
  return CATEGORIES.includes(type.type);
}

/** The float property, such as causeConfidence, that is meant for the confidence of a target's values. */
export function confidenceOf(name: string, { unlikely }: CodingSurvey): string | undefined {
  const isFor = ([other, { type }]: Named): boolean =>
    wordsOf(other) === `${wordsOf(name)} confidence` && type.type.startsWith("float") && !type.list;
  return unlikely.find(isFor)?.[0];
}

function holdsProvenance([name, { type }]: Named): boolean {
  return type.type === "json" && !type.list && /\bprovenance\b/.test(wordsOf(name));
}

function isLikelyTarget([name, { container, containerPropertyIdentifier = name, type, nullable }]: Named): boolean {
  const isProse = type.type === "text" && !type.list && [...PROSE, TITLE].some((pattern) => pattern.test(name));
  const isKept = [name, containerPropertyIdentifier]
    .map(wordsOf)
    .some((words) => BOOKKEEPING.test(words) || SOURCE_FIELD.test(words));
  return !isProse && !isKept && nullable !== false && !container?.space.startsWith("cdf_");
}

/** The one property of Cognite's own data models that is not the source system's to fill. */
function isCoreTags([, property]: Named): boolean {
  return storageId(property) === "cdf_cdm:CogniteDescribable.tags";
}

/** "sourceId" and "SOURCE_ID" are both "source id". */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, "$1$3 $2$4")
    .replace(/[\s_-]+/g, " ")
    .trim()
    .toLowerCase();
}
