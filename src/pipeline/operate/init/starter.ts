import type { Config } from "../../../base/config/schema.js";
import { comment, flow, indented } from "../../../base/config/yaml-lines.js";
import { ExtractorError } from "../../../base/errors.js";
import { listNames } from "../../../base/suggest.js";
import { hasStatus } from "../../../cdf/errors.js";
import { viewName } from "../../../cdf/ids.js";
import type { PropertyType, View } from "../../../cdf/types.js";
import { readViews } from "../../../cdf/views.js";
import { farViewOf } from "../../../extract/plan/relations.js";
import { conventionLines, proposeConventions } from "../../../extract/values/conventions.js";
import { isUnchosenDownload } from "../../../models/default-model.js";
import type { Call } from "../../../run/call.js";
import { viewsOf } from "../pipeline-state.js";
import { type Coding, codingsIn, sampleTexts, withCodings } from "./coded.js";
import { type CodingSurvey, type Named, survey } from "./survey.js";

export interface StarterRequest extends Pick<Config, "view" | "targetView" | "agent" | "llm"> {
  /** Empty: guess. */
  inputs: string[];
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
}

/** A first config for a view, with comments. */
export async function starterConfig(call: Call, request: StarterRequest): Promise<Starter> {
  const views = await viewsOf(call, request);
  const plain = survey(views, await relatedViews(call, views.source), request.inputs);
  const reads = Promise.all([codingsIn(call.cdf(), views, plain), sampleTexts(call.cdf(), views.source, plain.inputs)]);
  const [codings, texts] = await reads.catch((error): Awaited<typeof reads> => {
    if (!(error instanceof ExtractorError)) throw error;
    call.log.warn(`The records could not be read, so no learnFrom is proposed: ${error.message}`);
    return [new Map(), []];
  });
  const found = withCodings(plain, codings);
  const types = [...found.suggested, ...found.unlikely].map(([, { type }]) => type.type);
  const extraction = [
    ...extractionOf(found, codings),
    ...indented(proposeConventions(texts, types).flatMap(conventionLines)),
  ];
  const sections = [headerOf(request), modelOf(request), viewsIn(request), extraction, OPTIONAL];
  return {
    yaml: `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`,
    textProperty: found.inputs,
    properties: found.suggested.map(([name]) => name),
    commentedOut: [...found.unlikely, ...found.links].map(([name]) => name),
    learnFrom: Object.fromEntries(
      [...codings]
        .filter(([name]) => found.suggested.some(([own]) => own === name))
        .map(([name, { from }]) => [name, from]),
    ),
  };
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
  "# processing:",
  "#   llmBatchSize: 10            # records in one prompt",
  "#   filters:                    # read only some nodes",
  "#     - {type: equals, property: [node, space], value: my_space}",
  "# prompt:",
  "#   customInstructions: These are maintenance records. WO means work order.",
  "# spending:",
  "#   maxModelCallsPerMonth: 100000",
  "# stateStore:",
  "#   rawTable: extraction_state  # each pipeline needs a table of its own",
];

function headerOf({ view, schemaAddress }: StarterRequest): string[] {
  return [
    `# yaml-language-server: $schema=${schemaAddress}`,
    ...comment(`Extracts properties from the text of ${viewName(view)}.`),
  ];
}

function modelOf({ agent, llm }: StarterRequest): string[] {
  if (!llm)
    return ["# An Atlas AI agent. For another model, write llm: {provider, model} instead.", `agent: ${flow(agent)}`];
  return [
    "# provider: openai, azure, cdf, or local (command line only). Addresses and keys come from the environment.",
    "# For an Atlas AI agent, write agent: {externalId: my_agent} instead.",
    ...(isUnchosenDownload(llm)
      ? ["# The local model is a 3.4 GB download. To use it, remove the # below.", `# llm: ${flow(llm)}`]
      : [`llm: ${flow(llm)}`]),
  ];
}

function viewsIn({ view, targetView }: StarterRequest): string[] {
  return [`view: ${flow(view)}`, ...(targetView ? [`targetView: ${flow(targetView)}`] : [])];
}

function extractionOf(
  { inputs, paths, otherTexts, suggested, unlikely, links }: CodingSurvey,
  codings: Map<string, Coding>,
): string[] {
  const others = otherTexts.length > 0 ? ` Other text properties: ${listNames(otherTexts)}.` : "";
  const filled = (named: Named): string[] => [
    ...about(named),
    ...entryOf(named),
    ...indented(learningOf(named[0], codings.get(named[0]))),
  ];
  const offered = (named: Named): string[] => {
    const learning = learningOf(named[0], codings.get(named[0])).filter((line) => !line.startsWith("#"));
    return [...about(named), ...[...entryOf(named), ...indented(learning)].map((line) => `# ${line}`)];
  };
  const properties = [
    ...suggested.flatMap(filled),
    ...under("These can be filled too, but probably come from the source system.", unlikely, offered),
    ...under("Links. A tag or code in the text is looked up in a view: check view and matchOn.", links, offered),
  ];
  const body = [
    ...comment(`The text to read: one property, or a list.${others}`),
    `textProperty: ${flow(inputs.length === 1 ? inputs[0] : inputs)}`,
    ...(paths.length > 0
      ? ["# The list can also read related nodes and files:", ...paths.map((path) => `#   ${flow(path)}`)]
      : []),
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

function entryOf([name, { type }]: Named): string[] {
  const { space, externalId, version } = type.source ?? PLACEHOLDER_VIEW;
  const lookup = ["  lookup:", `    view: ${flow({ space, externalId, version })}`, "    matchOn: [externalId]"];
  return [`- property: ${flow(name)}`, ...(type.type === "direct" ? lookup : [])];
}

function learningOf(name: string, coding: Coding | undefined): string[] {
  if (!coding) return [];
  const { from, records, isMore, classes } = coding;
  return [
    ...comment(
      `${isMore ? "At least " : ""}${records} records already have one of ${classes} values in ${from}. If people ` +
        'coded them, the rest can be learned from them: "ai-extractor eval" shows how well.',
    ),
    `learnFrom: ${from === name ? true : flow(from)}`,
    "# minAccuracy: 0.9  # write only what is measured to be this often right, and hold the rest for review",
  ];
}

const PLACEHOLDER_VIEW = { space: "my_space", externalId: "MyView", version: "v1" };

function about([, { type, description }]: Named): string[] {
  return comment(`${typeName(type)}. ${description?.trim() || "The view has no description: add one here."}`);
}

function typeName({ type, list, values, unit }: PropertyType): string {
  const details = values ? listNames(Object.keys(values)) : unit?.externalId;
  return `${type}${list ? "[]" : ""}${details ? ` (${details})` : ""}`;
}
