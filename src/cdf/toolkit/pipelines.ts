import { existsSync } from "node:fs";
import { resolve as resolvePath } from "node:path";
import { parseConfig } from "../../base/config/load.js";
import { DEFAULT_PIPELINE } from "../../base/config/payload.js";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile, type TextFile } from "../../base/files/disk.js";
import { namingFile } from "../../base/files/errors.js";
import { isInUse, readEnvironments, type ToolkitEnvironment } from "./environments.js";
import type { PipelineOptions } from "./options.js";
import { withCaps } from "./own-config.js";
import { asSeenBy } from "./own-variables.js";
import {
  ownSection,
  type PipelineConfig,
  parsePipeline,
  partitionPipeline,
  quoted,
  type StagedPipeline,
  scheduleOf,
  withInputsResolved,
} from "./pipeline-config.js";
import type { ToolkitProject } from "./project.js";
import { isVariable, resolve, type Values, variable, variablesIn, withPlaceholders } from "./template.js";

const ID_VARIABLE = "extractionPipelineExternalId";

/** What `--pipeline` calls the default pipeline. A config of the user's own may state the id, as the Toolkit wraps it. */
export function defaultPipelineIds({ root, module, configFiles }: ToolkitProject, config: string | null): string[] {
  const path = resolvePath(root, config ?? "");
  const stated = config !== null && existsSync(path) ? statedId(readTextFile(path, config)) : undefined;
  const environments = configFiles.flatMap((file) => readEnvironments(file, module)).filter(isInUse);
  const all = environments.length > 0 ? environments.map(({ variables }) => variables as Values) : [new Map()];
  const idIn = (values: Values): string =>
    resolve(stated ?? variable(ID_VARIABLE), new Map([[ID_VARIABLE, DEFAULT_PIPELINE], ...values]));
  return [...new Set(all.map(idIn))];
}

/** A broken file is refused when it is staged, and must not stop its own replacement. */
function statedId({ text }: TextFile): string | undefined {
  try {
    return parsePipeline(text).externalId;
  } catch (error) {
    if (error instanceof ExtractorError) return undefined;
    throw error;
  }
}

/** `file` is the user's config, or the shipped one. */
export function readPipeline(
  options: PipelineOptions,
  file: TextFile,
  environments: ToolkitEnvironment[],
): Omit<StagedPipeline, "emptyScopes"> {
  const { id, partitions, pipelineConfig } = options;
  return namingFile(file.name, () => {
    if (variablesIn(file.text).length === 0) parseConfig(file.text);
    const seen = environments.map((environment) => asSeenBy(id, environment));
    const parsed = withInputsResolved(
      parsePipeline(file.text),
      seen.map(({ variables }) => variables as Values),
    );
    const named = id === undefined ? parsed : withId(parsed, id);
    const whole = pipelineConfig === null ? named : withCaps(named, seen);
    const parts = partitions.length > 0 ? partitions.map((part) => partitionPipeline(whole, part)) : [whole];
    return { ...options, externalId: whole.externalId, parts };
  });
}

/** The default table is the default pipeline's, so a config that names none gets one of its own. */
function withId(pipeline: PipelineConfig, id: string): PipelineConfig {
  if (pipeline.externalId !== id && !isVariable(pipeline.externalId)) {
    const stated = withPlaceholders(pipeline.externalId);
    throw new ExtractorError(`Its externalId is ${stated}, and --pipeline is ${id}. Make them the same.`);
  }
  const config = pipeline.config.clone();
  const stated = config.toJS({ maxAliasCount: -1 }).stateStore;
  const rawDatabase = stated?.rawDatabase ? pipeline.rawDatabase : variable("stateStoreDatabase");
  const rawTable = stated?.rawTable ? pipeline.rawTable : `${pipeline.rawTable}_${id}`;
  const store = ownSection(config, "stateStore");
  store.set("rawDatabase", quoted(rawDatabase));
  store.set("rawTable", quoted(rawTable));
  return { ...pipeline, externalId: id, config, rawDatabase, rawTable };
}

/** What staging tells of a pipeline. A value that differs between environments has each, joined by "or". */
export interface PipelineSummary {
  id: string;
  /** Null for the config that is made from variables. */
  config: string | null;
  schedule: string;
  onChange: boolean;
  /** One for each partition, or the only one. */
  extractionPipelines: { externalId: string; stateTable: string }[];
}

export function summarisePipeline(pipeline: StagedPipeline, all: Values[]): PipelineSummary {
  const { externalId, pipelineConfig, onChange, parts } = pipeline;
  const shown = (words: string): string => [...new Set(all.map((values) => resolve(words, values)))].join(" or ");
  return {
    id: shown(externalId),
    config: pipelineConfig,
    schedule: shown(scheduleOf(pipeline)),
    onChange,
    extractionPipelines: parts.map((part) => ({
      externalId: shown(part.externalId),
      stateTable: shown(`${part.rawDatabase}/${part.rawTable}`),
    })),
  };
}
