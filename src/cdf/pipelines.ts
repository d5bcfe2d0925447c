import { ExtractorError } from "../base/errors.js";
import type { Cdf } from "./client.js";
import { hasStatus } from "./errors.js";

const MAX_MESSAGE_LENGTH = 1000;
export const MOST_RUNS = 1000;

type RunStatus = "success" | "failure" | "seen";
type PipelineRun = { createdTime: number; message?: string };

export interface ListedPipeline {
  externalId: string;
  name: string;
}

/** Every extraction pipeline that the caller may see, whichever program it is for. */
export function listPipelines(cdf: Cdf): Promise<ListedPipeline[]> {
  return cdf.list({
    path: "/extpipes",
    purpose: "list the extraction pipelines",
    needs: "extractionPipelinesAcl READ on the pipelines or their data set",
  });
}

export async function readPipelineConfig(cdf: Cdf, externalId: string): Promise<string> {
  try {
    const { config } = await cdf.call<{ config?: string }>({
      method: "GET",
      path: "/extpipes/config",
      query: { externalId },
      purpose: `read the config of the extraction pipeline ${externalId}`,
      needs: "extractionConfigsAcl READ on the pipeline or its data set",
    });
    return config ?? "";
  } catch (error) {
    if (!hasStatus(error, 400, 404)) throw error;
    throw new ExtractorError(
      `${error.message} Deploy the pipeline and its config, or correct ExtractionPipelineExtId. On the command line, give --config FILE or --pipeline ID.`,
      { code: "invalid_config" },
    );
  }
}

export async function postPipelineRun(cdf: Cdf, externalId: string, status: RunStatus, message: string): Promise<void> {
  const cut = `${message.slice(0, MAX_MESSAGE_LENGTH - 1).replace(/[\ud800-\udbff]$/, "")}…`;
  await cdf.call({
    method: "POST",
    path: "/extpipes/runs",
    body: { items: [{ externalId, status, message: message.length > MAX_MESSAGE_LENGTH ? cut : message }] },
    purpose: `post a run to the extraction pipeline ${externalId}`,
    needs: "extractionRunsAcl WRITE on the pipeline or its data set, and datasetsAcl READ on that data set",
    isUnrepeatable: true,
  });
}

/** The pipeline's latest runs whose message has these words. */
export async function listPipelineRuns(
  cdf: Cdf,
  externalId: string,
  substring: string,
  status?: RunStatus,
): Promise<PipelineRun[]> {
  const { items } = await cdf.call<{ items: PipelineRun[] }>({
    method: "POST",
    path: "/extpipes/runs/list",
    body: { filter: { externalId, statuses: status && [status], message: { substring } }, limit: MOST_RUNS },
    purpose: `list the runs of the extraction pipeline ${externalId}`,
    needs: "extractionRunsAcl READ on the pipeline or its data set",
  });
  return items;
}
