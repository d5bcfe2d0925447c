import { stableJson } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { didYouMean, listNames } from "../../base/suggest.js";
import { PIPELINE_ID, type PipelineOptions } from "./options.js";

/* Which pipelines the module holds after a request to add, change or remove one. */

export interface PipelineListRequest {
  /** The pipeline that `changes` are for. Without it, the default pipeline. */
  pipeline?: string;
  /** Only what was asked for. The rest stays as it was last staged. */
  changes: Partial<PipelineOptions>;
  removePipeline?: string;
}

export interface PipelineList {
  pipelines: PipelineOptions[];
  /** The external id of the default pipeline, which may differ from one environment to the next. */
  defaultIds: string[];
}

export function updatePipelineList(
  pipelineList: PipelineList,
  request: PipelineListRequest,
): { pipelines: PipelineOptions[]; notes: string[] } {
  const { pipeline: name, changes, removePipeline } = request;
  if (removePipeline !== undefined) return { pipelines: without(pipelineList, removePipeline), notes: [] };
  if (name === undefined && Object.keys(changes).length === 0) return { pipelines: pipelineList.pipelines, notes: [] };
  const before = find(pipelineList, name);
  if (!before && name === undefined) {
    throw new ExtractorError(`Say with --pipeline ID which pipeline this is for. ${describePipelines(pipelineList)}`);
  }
  const after = { ...(before ?? blank(pipelineList, name ?? "")), ...changes };
  if (after.id !== undefined && after.pipelineConfig === null) {
    const cause = before ? "needs a config of its own" : "is not in the module";
    const hint = before ? "" : didYouMean(after.id, namesIn(pipelineList));
    throw new ExtractorError(`The pipeline ${after.id} ${cause}.${hint} Give its config with --pipeline-config FILE.`);
  }
  if (!before) return { pipelines: [...pipelineList.pipelines, after], notes: [] };
  const pipelines = pipelineList.pipelines.map((each) => (each === before ? after : each));
  return { pipelines, notes: adviceOnChange(before, after, name ?? pipelineList.defaultIds.join(" or ")) };
}

function find({ pipelines, defaultIds }: PipelineList, name: string | undefined): PipelineOptions | undefined {
  const isDefault = name === undefined || defaultIds.includes(name);
  return pipelines.find(({ id }) => id === name) ?? pipelines.find(({ id }) => isDefault && id === undefined);
}

function blank({ defaultIds }: PipelineList, id: string): PipelineOptions {
  const options = { pipelineConfig: null, partitions: [], schedule: null, onChange: false };
  if (defaultIds.includes(id)) return options;
  if (PIPELINE_ID.test(id)) return { id, ...options };
  throw new ExtractorError(
    `${JSON.stringify(id)} cannot be a pipeline's id, which also names files and tables. Use a letter, then at most ` +
      "37 letters, digits, dashes or underscores.",
  );
}

function without(pipelineList: PipelineList, name: string): PipelineOptions[] {
  const found = find(pipelineList, name);
  if (!found) {
    throw new ExtractorError(
      `There is no pipeline ${name}.${didYouMean(name, namesIn(pipelineList))} ${describePipelines(pipelineList)}`,
    );
  }
  if (pipelineList.pipelines.length > 1) return pipelineList.pipelines.filter((each) => each !== found);
  throw new ExtractorError(
    `${name} is the module's only pipeline. Add another first, or delete the module's folder and its resources in CDF.`,
  );
}

function namesIn({ pipelines, defaultIds }: PipelineList): string[] {
  return pipelines.flatMap(({ id }) => id ?? defaultIds);
}

function describePipelines(pipelineList: PipelineList): string {
  return `The module holds: ${listNames(namesIn(pipelineList)) || "nothing yet"}.`;
}

function adviceOnChange(before: PipelineOptions, after: PipelineOptions, name: string): string[] {
  const [was, now] = [before.pipelineConfig, after.pipelineConfig];
  const notes: string[] = [];
  if (was !== null && now !== null && was !== now) {
    notes.push(
      `${now} replaces ${was} as the config of the pipeline ${name}, so ${was} will no longer run. To run both, stage ` +
        `${was} for ${name} again, and then ${now} with --pipeline and a new id.`,
    );
  }
  if (stableJson(before.partitions) !== stableJson(after.partitions)) {
    notes.push(
      "The partitions have changed. A node that moves to another pipeline starts without stored answers, and is " +
        "asked about again as far as its write modes allow.",
    );
  }
  return notes;
}
