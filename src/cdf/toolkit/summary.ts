import type { StagedPipeline } from "./pipeline-config.js";
import { resolve, type Values, variable } from "./template.js";

/** What staging tells of a pipeline. A value that differs between environments has each, joined by "or". */
export interface PipelineSummary {
  id: string;
  /** Null for the config that is made from variables. */
  config: string | null;
  schedule: string;
  /** One for each partition, or the only one. */
  extractionPipelines: { externalId: string; stateTable: string }[];
}

export function summarisePipeline(
  { externalId, pipelineConfig, schedule, parts }: StagedPipeline,
  all: Values[],
): PipelineSummary {
  const shown = (words: string): string => [...new Set(all.map((values) => resolve(words, values)))].join(" or ");
  return {
    id: shown(externalId),
    config: pipelineConfig,
    schedule: schedule ?? shown(variable("scheduleExpression")),
    extractionPipelines: parts.map((part) => ({
      externalId: shown(part.externalId),
      stateTable: shown(`${part.rawDatabase}/${part.rawTable}`),
    })),
  };
}
