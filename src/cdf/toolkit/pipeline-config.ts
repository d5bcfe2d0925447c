import { Document, isAlias, isMap, isScalar, parseDocument, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { markAnchorHolders, readConfigDocument } from "../../base/config/load.js";
import { configSchema } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import { CONTENT } from "../../extract/related/relation.js";
import type { PipelineOptions } from "./options.js";
import type { Partition } from "./partitions.js";
import { resolve, type Values, variable, withWords } from "./template.js";

/** A pipeline that no longer reads files still needs `_files`, to delete its copies of them. */
const STATE_TABLE_SUFFIXES = ["", "_failures", "_runs", "_reviews", "_files"];

/** One extraction pipeline of the module. Its ids and its config may hold variables. */
export interface PipelineConfig {
  partition?: string;
  externalId: string;
  config: Document;
  rawDatabase: string;
  rawTable: string;
  /** Its `textProperty`, which decides whether it follows relations or reads files. */
  inputs: string;
}

/** A pipeline as the user stages it: one config, schedule and group. */
export interface StagedPipeline extends PipelineOptions {
  /** Before any partition's name is added. */
  externalId: string;
  /** Its extraction pipelines: one, or one for each partition. */
  parts: PipelineConfig[];
  /** The scope variables that no environment fills in. The config's spaces take their place. */
  emptyScopes: string[];
}

/** Reads a pipeline's config, bare or as the Toolkit's `*.Config.yaml` wraps it. */
export function parsePipeline(text: string): PipelineConfig {
  const outer = parse(withWords(text));
  const isWrapped = outer.has("externalId") && outer.has("config");
  const config = isWrapped ? unwrap(outer.get("config")) : outer;
  const { stateStore: store, extraction } = config.toJS({ maxAliasCount: -1 });
  const defaults = configSchema.shape.stateStore.parse(undefined);
  return {
    externalId: isWrapped ? String(outer.get("externalId")) : variable("extractionPipelineExternalId"),
    config,
    rawDatabase: String(store?.rawDatabase || defaults.rawDatabase),
    rawTable: String(store?.rawTable || defaults.rawTable),
    inputs: String(extraction?.textProperty ?? ""),
  };
}

function parse(text: string): Document {
  readConfigDocument(text);
  const document = parseDocument(text, { merge: true });
  markAnchorHolders(document);
  // Indented under `config:`, a document's markers would be text.
  return Object.assign(document, { directives: undefined });
}

function unwrap(config: unknown): Document {
  return typeof config === "string"
    ? parse(config)
    : Object.assign(new Document(null, { merge: true }), { contents: config });
}

export function partitionPipeline(whole: PipelineConfig, { name, filters }: Partition): PipelineConfig {
  const config = whole.config.clone();
  const rawTable = `${whole.rawTable}_${name}`;
  const processing = ownSection(config, "processing");
  const joined = new YAMLSeq();
  const inherited = config.toJS({ maxAliasCount: -1 }).processing.filters;
  if (inherited) joined.add(processing.get("filters", true) ?? config.createNode(inherited));
  for (const filter of filters) joined.add(config.createNode(filter, { flow: true, aliasDuplicateObjects: false }));
  processing.set("filters", joined);
  ownSection(config, "stateStore").set("rawTable", quoted(rawTable));
  return { ...whole, partition: name, externalId: `${whole.externalId}_${name}`, config, rawTable };
}

/** Gives each variable in `textProperty` the values of all environments, as they share one group and set of tables. */
export function withInputsResolved(pipeline: PipelineConfig, environments: Values[]): PipelineConfig {
  return {
    ...pipeline,
    inputs: [pipeline.inputs, ...environments.map((each) => resolve(pipeline.inputs, each))].join(),
  };
}

export function scheduleOf({ schedule, onChange }: PipelineOptions): string {
  return schedule ?? variable(onChange ? "onChangeScheduleExpression" : "scheduleExpression");
}

export function readsFiles({ inputs }: PipelineConfig): boolean {
  return inputs.includes(CONTENT);
}

export function tablesOf(pipeline: PipelineConfig): string[] {
  const links = pipeline.inputs.includes(".") ? ["_links"] : [];
  const files = readsFiles(pipeline) ? ["_waiting"] : [];
  return [...STATE_TABLE_SUFFIXES, ...links, ...files].map((suffix) => pipeline.rawTable + suffix);
}

/** The section as a block that can be edited, whether it was missing, empty or an alias. */
export function ownSection(config: Document, key: string): YAMLMap {
  const found = config.get(key, true);
  if (isScalar(found) && found.value) throw new ExtractorError(`The config's ${key} is not a map. Write it as one.`);
  const section = isAlias(found) ? config.createNode(found.toJS(config)) : found;
  const map = isMap(section) ? section : new YAMLMap();
  config.set(key, map);
  for (const block of [config.contents, map]) if (isMap(block)) block.flow = false;
  return map;
}

/** In quotes, a variable stays text whatever its value looks like. */
export function quoted(text: string): Scalar {
  return Object.assign(new Scalar(text), { type: Scalar.QUOTE_DOUBLE });
}
