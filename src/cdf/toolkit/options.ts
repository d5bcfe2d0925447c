import * as z from "zod";
import { partitionsSchema } from "./partitions.js";

/** It goes into the names of files, and after "extraction_state_" into those of RAW tables. */
export const PIPELINE_ID = /^[a-zA-Z][\w-]{0,37}$/;

const pipelineSchema = z.object({
  /** A file to deploy as the pipeline's config, relative to the folder that holds modules/. */
  pipelineConfig: z.string().nullable().default(null),
  partitions: partitionsSchema.default([]),
  /** A cron expression, in place of the variable's. */
  schedule: z.string().nullable().default(null),
  /** Whether a change to a record starts a run too. */
  onChange: z.boolean().default(false),
});

/** What shapes the module. They are stored with it, so that staging again keeps them. */
export const optionsSchema = z.object({
  scheduler: z.enum(["workflow", "function"]).default("workflow"),
  /** The default pipeline is the one that the variables name. Its options stand at the top. */
  hasDefaultPipeline: z.boolean().default(true),
  ...pipelineSchema.shape,
  pipelines: z
    .array(pipelineSchema.extend({ id: z.string().regex(PIPELINE_ID), pipelineConfig: z.string() }))
    .default([]),
  agent: z.boolean().default(true),
  group: z.boolean().default(true),
  example: z.boolean().default(false),
  dataModelingOnly: z.boolean().default(false),
});

export type ModuleOptions = z.output<typeof optionsSchema>;
/** The default pipeline has no `id` here. */
export type PipelineOptions = z.output<typeof pipelineSchema> & { id?: string };

export function pipelinesIn(options: ModuleOptions): PipelineOptions[] {
  return [...(options.hasDefaultPipeline ? [pipelineSchema.parse(options)] : []), ...options.pipelines];
}

export function withPipelines(options: ModuleOptions, pipelines: PipelineOptions[]): ModuleOptions {
  const unnamed = pipelines.find(({ id }) => id === undefined);
  return optionsSchema.parse({
    ...options,
    ...pipelineSchema.parse(unnamed ?? {}),
    hasDefaultPipeline: unnamed !== undefined,
    pipelines: pipelines.filter((pipeline) => pipeline !== unnamed),
  });
}
