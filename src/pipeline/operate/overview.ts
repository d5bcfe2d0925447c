import pLimit from "p-limit";
import { DEFAULT_PIPELINE } from "../../base/config/payload.js";
import { ExtractorError, messageOf } from "../../base/errors.js";
import { type ListedPipeline, listPipelines, readPipelineConfig } from "../../cdf/pipelines.js";
import type { Call } from "../../run/call.js";
import type { Invocation } from "../../run/operation.js";
import { operate } from "../../run/operation.js";
import { type Status, statusOf } from "./status.js";

const AT_ONCE = 4;
/** How the name of each pipeline that the Toolkit module deploys begins. */
const STAGED_NAME = "AI Property Extractor";

export type PipelineStatus = Status | { pipeline: string; error: string };

/** The status of each of the extractor's pipelines, by id. One that cannot be read gives its error. */
export async function statusOfAll(invocation: Invocation): Promise<PipelineStatus[]> {
  const ids = await operate(invocation.payload, invocation.options, ourPipelines);
  return pLimit(AT_ONCE).map(ids, (id) => statusOrError(invocation, id));
}

async function ourPipelines(call: Call): Promise<string[]> {
  const listed = await listPipelines(call.cdf());
  const ids = await pLimit(AT_ONCE).map(listed, async (each) => ((await isOurs(call, each)) ? [each.externalId] : []));
  return ids.flat().sort();
}

/** One that was set up by hand is known by a key that each of our configs has, even a broken one. */
async function isOurs(call: Call, { externalId, name }: ListedPipeline): Promise<boolean> {
  if (name.startsWith(STAGED_NAME) || externalId.startsWith(DEFAULT_PIPELINE)) return true;
  try {
    return /\btextProperty["']?\s*:/.test(await readPipelineConfig(call.cdf(), externalId));
  } catch (error) {
    if (!(error instanceof ExtractorError)) throw error;
    // No config, or no right to it, is usual for other programs' pipelines. An outage must not hide one of ours.
    return error.retryable;
  }
}

function statusOrError({ payload, options }: Invocation, pipeline: string): Promise<PipelineStatus> {
  const log: typeof options.log = options.log && ((level, message) => options.log?.(level, `${pipeline}: ${message}`));
  return operate({ ...payload, ExtractionPipelineExtId: pipeline }, { ...options, log }, (call) =>
    statusOf(call).catch((error) => {
      if (options.signal?.aborted) throw error;
      return { pipeline, error: call.log.scrub(messageOf(error)) };
    }),
  );
}
