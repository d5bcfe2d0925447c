import { DEFAULT_AGENT } from "../../../base/config/payload.js";
import type { Config } from "../../../base/config/schema.js";
import { comment, flow, indented } from "../../../base/config/yaml-lines.js";
import { lookUp } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import { listNames } from "../../../base/suggest.js";
import { hasStatus } from "../../../cdf/errors.js";
import { viewName } from "../../../cdf/ids.js";
import { SpaceFinder } from "../../../cdf/spaces.js";
import type { PropertyType, View, ViewId } from "../../../cdf/types.js";
import { readViews } from "../../../cdf/views.js";
import { farViewOf } from "../../../extract/plan/relations.js";
import { conventionLines, proposeConventions } from "../../../extract/values/conventions.js";
import { describeLlm, isUnchosenDownload } from "../../../models/default-model.js";
import type { Call } from "../../../run/call.js";
import { type Views, viewsOf } from "../pipeline-state.js";
import { type Coding, codingsIn, withCodings } from "./coded.js";
import { Sampler } from "./sample.js";
import { type CodingSurvey, confidenceOf, type Named, survey } from "./survey.js";

type Model = Pick<Config, "agent" | "llm">;

export interface StarterRequest extends Pick<Config, "view" | "targetView">, Model {
  /** Empty: guess. */
  inputs: string[];
  /** False where `llm` is only what the environment suggests. */
  isModelNamed: boolean;
  /** The local project has no agents. */
  isLocal: boolean;
  /** Where an editor finds config.schema.json. */
  schemaAddress: string;
}

export interface Starter {
  yaml: string;
  textProperty: string[];
  properties: string[];
  commentedOut: string[];
  /** From a property that is filled to the one that people have coded. */
  learnFrom: Record<string, string>;
  spaces: string[];
  /** In words. */
  model: string;
}

/** What the records show. */
interface Observed {
  /** Empty where the view has no records. */
  spaces: string[];
  /** By the name of a relation that is read, or of a link that is coded. */
  farSpaces: Map<string, string[]>;
  codings: Map<string, Coding>;
  filled: string[];
  texts: string[];
}

const MIN_ACCURACY = 0.9;
const MODEL_CALLS_PER_MONTH = 10_000;

/** A first config for a view, with comments. */
export async function starterConfig(call: Call, request: StarterRequest): Promise<Starter> {
  const views = await viewsOf(call, request);
  const plain = survey(views, await relatedViews(call, views.source), request.inputs);
  const observed = await observe(call, views, plain).catch((error): Observed => {
    if (!(error instanceof ExtractorError)) throw error;
    call.log.warn(`The records could not be read, so the config rests on the view alone: ${error.message}`);
    return { spaces: [], farSpaces: new Map(), codings: new Map(), filled: [], texts: [] };
  });
  const { codings } = observed;
  const found = withCodings(plain, codings, observed.filled);
  if (found.suggested.length === 0) throw nothingToFill(views.target, found);
  const properties = found.suggested.map(([name]) => name);
  const learned = [...codings].filter(([name]) => properties.includes(name));
  const model = modelFor(request, learned.length === properties.length);
  const spaces = observed.spaces.length > 0 ? observed.spaces : [request.view.space];
  const types = [...found.suggested, ...found.unlikely].map(([, { type }]) => type.type);
  const confidences = learned.map(([name]) => confidenceOf(name, found));
  const unlikely = found.unlikely.filter(([name]) => !confidences.includes(name));
  const sections = [
    headerOf(request),
    modelOf(model),
    viewsIn(request),
    [
      ...extractionOf(found, unlikely, observed),
      ...indented(proposeConventions(observed.texts, types).flatMap(conventionLines)),
    ],
    processingOf(spaces, found, observed),
    spendingOf(model),
    OPTIONAL,
  ].filter((lines) => lines.length > 0);
  return {
    yaml: `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`,
    textProperty: found.inputs,
    properties,
    commentedOut: [...unlikely, ...found.links].map(([name]) => name),
    learnFrom: Object.fromEntries(learned.map(([name, { from }]) => [name, from])),
    spaces,
    model: describeModel(model),
  };
}

async function observe(call: Call, views: Views, found: CodingSurvey): Promise<Observed> {
  const finder = new SpaceFinder(call.cdf());
  const spaces = await finder.spacesOf(views.source);
  const sampler = new Sampler(call.cdf(), views, found.inputs, spaces.length > 0 ? spaces : [views.source.space]);
  const [codings, filled, texts] = await Promise.all([
    codingsIn(sampler, found),
    sampler.filledAmong([...found.suggested, ...found.links]),
    sampler.texts(),
  ]);
  const far = [
    ...relationsIn(found).map((name) => [name, lookUp(views.source.properties, name)] as const),
    ...found.links.filter(([name]) => codings.has(name)),
  ].flatMap(([name, property]): [string, ViewId][] => {
    const view = property && farViewOf(property);
    return view ? [[name, view]] : [];
  });
  const farSpaces = await Promise.all(far.map(async ([name, view]) => [name, await finder.spacesOf(view)] as const));
  return { spaces, farSpaces: new Map(farSpaces), codings, filled, texts };
}

function relationsIn({ inputs }: CodingSurvey): string[] {
  return [...new Set(inputs.flatMap((input) => /^([^.]+)\./.exec(input)?.[1] ?? []))];
}

function nothingToFill(target: View, { unlikely }: CodingSurvey): ExtractorError {
  const names = listNames(unlikely.map(([name]) => name));
  return new ExtractorError(
    `The view ${viewName(target)} has only properties that seem to be the source system's: ${names}. Add a property ` +
      "for the extractor to fill, or name a view that has one with --target-view.",
  );
}

/** One that may not be read is left out. */
async function relatedViews(call: Call, { properties }: View): Promise<Map<string, View>> {
  const ids = Object.values(properties).flatMap((property) => farViewOf(property) ?? []);
  if (ids.length === 0) return new Map();
  return readViews(call.cdf(), ids).catch((error) => {
    if (!hasStatus(error, 403)) throw error;
    call.log.warn(`No related texts are proposed: ${error.message}`);
    return new Map();
  });
}

const OPTIONAL = [
  "# prompt:",
  "#   customInstructions: These are maintenance records. WO means work order.",
  "# stateStore:",
  "#   rawTable: extraction_state  # each pipeline needs a table of its own",
];

function headerOf({ view, schemaAddress }: StarterRequest): string[] {
  return [
    `# yaml-language-server: $schema=${schemaAddress}`,
    ...comment(`Extracts properties from the text of ${viewName(view)}.`),
  ];
}

/** Unless the user names one, no model where none is needed, and otherwise one that a function can ask. */
function modelFor({ agent, llm, isModelNamed, isLocal }: StarterRequest, isAllLearned: boolean): Model {
  if (isModelNamed || !llm) return llm ? { llm } : { agent };
  if (isAllLearned) return { llm: { provider: "none" } };
  return isUnchosenDownload(llm) && !isLocal ? { agent: { externalId: DEFAULT_AGENT } } : { llm };
}

function describeModel({ agent, llm }: Model): string {
  if (llm) return isUnchosenDownload(llm) ? "none yet: set llm" : describeLlm(llm);
  const name = `the agent ${agent?.externalId}`;
  return agent?.externalId === DEFAULT_AGENT ? `${name}, once it is deployed; --agent or --model names another` : name;
}

function modelOf({ agent, llm }: Model): string[] {
  if (!llm) {
    return [
      `# An Atlas AI agent. "ai-extractor stage" deploys ${DEFAULT_AGENT}.`,
      "# For another model, write llm: {provider, model} instead.",
      `agent: ${flow(agent)}`,
    ];
  }
  return [
    ...(llm.provider === "none" ? ["# Every property is learned from coded records, so no text goes to a model."] : []),
    "# provider: openai, azure, cdf, or local (command line only). Addresses and keys come from the environment.",
    "# For an Atlas AI agent, write agent: {externalId: my_agent} instead.",
    ...(isUnchosenDownload(llm)
      ? ["# The local model is a 3.4 GB download. To use it, remove the # below.", `# llm: ${flow(llm)}`]
      : [`llm: ${flow(llm)}`]),
  ];
}

function processingOf(spaces: string[], found: CodingSurvey, observed: Observed): string[] {
  // A relation's edges are mostly in the records' spaces.
  const related = relationsIn(found).map((name) => [
    name,
    [...new Set([...spaces, ...(observed.farSpaces.get(name) ?? [])])],
  ]);
  const body = [
    observed.spaces.length > 0
      ? "# The spaces that have records today. Those in any other space are not read."
      : "# No record was found, so this is the view's own space. Name the spaces that the records will be in.",
    `spaces: ${flow(spaces)}`,
    ...(related.length > 0 ? [`relationSpaces: ${flow(Object.fromEntries(related))}`] : []),
    "# llmBatchSize: 10  # records in one prompt",
    "# filters: [{property: status, value: open}]  # read only some nodes",
  ];
  return ["processing:", ...indented(body)];
}

function spendingOf({ llm }: Model): string[] {
  // Where the user has yet to choose a model, the choice may be a metered one.
  if (llm?.provider === "none" || (llm?.provider === "local" && !isUnchosenDownload(llm))) return [];
  return [
    "spending:",
    '  # Runs stop here until the next month. "ai-extractor preview" tells what the backlog needs.',
    `  maxModelCallsPerMonth: ${MODEL_CALLS_PER_MONTH}`,
  ];
}

function viewsIn({ view, targetView }: StarterRequest): string[] {
  return [`view: ${flow(view)}`, ...(targetView ? [`targetView: ${flow(targetView)}`] : [])];
}

function extractionOf(found: CodingSurvey, unlikely: Named[], { codings, farSpaces }: Observed): string[] {
  const { inputs, paths, otherTexts, suggested, links, provenance } = found;
  const others = otherTexts.length > 0 ? ` Other text properties: ${listNames(otherTexts)}.` : "";
  const entry = (named: Named): string[] => [
    ...entryOf(named, farSpaces.get(named[0])),
    ...indented(learningOf(named[0], codings.get(named[0]), confidenceOf(named[0], found))),
  ];
  const filled = (named: Named): string[] => [...about(named), ...entry(named)];
  const offered = (named: Named): string[] => [
    ...about(named),
    ...entry(named).flatMap((line) => (line.trim().startsWith("#") ? [] : `# ${line}`)),
  ];
  const properties = [
    ...suggested.flatMap(filled),
    ...under("These can be filled too, but probably come from the source system.", unlikely, offered),
    ...under(
      "Links. A tag or code in the text is looked up in a view: check view, matchOn and spaces.",
      links,
      offered,
    ),
  ];
  const body = [
    ...comment(`The text to read: one property, or a list.${others}`),
    `textProperty: ${flow(inputs.length === 1 ? inputs[0] : inputs)}`,
    ...(paths.length > 0
      ? [
          "# The list can also read related nodes and files, in processing.spaces or relationSpaces:",
          ...paths.map((path) => `#   ${flow(path)}`),
        ]
      : []),
    ...(provenance ? ["# Where each written value came from.", `provenanceProperty: ${flow(provenance)}`] : []),
    "# Remove what should not be filled. The model is told each name, type and description.",
    "# Each may have a description, allowedValues, and a writeMode: add_new_only, append or overwrite. With no mode,",
    "# other people's values stay, and the extractor's are replaced or withdrawn when the text changes.",
    "properties:",
    ...indented(properties),
  ];
  return ["extraction:", ...indented(body)];
}

function under(heading: string, properties: Named[], linesOf: (named: Named) => string[]): string[] {
  return properties.length > 0 ? ["", `# ${heading}`, ...properties.flatMap(linesOf)] : [];
}

function entryOf([name, { type }]: Named, spaces: string[] = []): string[] {
  const { space, externalId, version } = type.source ?? PLACEHOLDER_VIEW;
  const lookup = ["  lookup:", `    view: ${flow({ space, externalId, version })}`, "    matchOn: [externalId]"];
  if (spaces.length > 0) lookup.push(`    spaces: ${flow(spaces)}`);
  return [`- property: ${flow(name)}`, ...(type.type === "direct" ? lookup : [])];
}

function learningOf(name: string, coding: Coding | undefined, confidence: string | undefined): string[] {
  if (!coding) return [];
  const { from, records, isMore, classes } = coding;
  return [
    ...comment(
      `${isMore ? "At least " : ""}${records} records already have one of ${classes} values in ${from}. If people ` +
        'coded them, the rest can be learned from them: "ai-extractor eval" shows how well.',
    ),
    `learnFrom: ${from === name ? true : flow(from)}`,
    `minAccuracy: ${MIN_ACCURACY}  # write only what is measured to be this often right, and hold the rest for review`,
    ...(confidence ? [`confidenceProperty: ${flow(confidence)}`] : []),
  ];
}

const PLACEHOLDER_VIEW = { space: "my_space", externalId: "MyView", version: "v1" };

function about([, { type, description }]: Named): string[] {
  const text = `${typeName(type)}. ${description?.trim() || "The view has no description: add one here."}`;
  // The Toolkit takes these for variables, even in a comment.
  return comment(text.replace(/[{$](?=\{)/g, "$& "));
}

function typeName({ type, list, values, unit }: PropertyType): string {
  const details = values ? listNames(Object.keys(values)) : unit?.externalId;
  return `${type}${list ? "[]" : ""}${details ? ` (${details})` : ""}`;
}
