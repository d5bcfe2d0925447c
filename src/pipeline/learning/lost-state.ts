import { isoTime } from "../../base/clock.js";
import { hasStatus } from "../../cdf/errors.js";
import { propertyPath } from "../../cdf/ids.js";
import { listPipelineRuns, MOST_RUNS } from "../../cdf/pipelines.js";
import { NodeReader, narrowed } from "../../cdf/queries.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { Metadata } from "../state/metadata.js";
import { isInstanceKey } from "../state/rows.js";
import type { StateTables } from "../state/tables.js";

/**
 * For a table with no `_metadata`: the present time, if the extractor has written to the view before and neither rows
 * nor provenance tell where. That happens after a change of `rawTable`, or when a pipeline is split into partitions.
 */
export async function stateLostAt(call: Call, pipeline: Pipeline, tables: StateTables): Promise<string | undefined> {
  if (!tables.isOn || !(await hasWrittenBefore(call, pipeline))) return undefined;
  const page = await tables.needed(() =>
    tables
      .table()
      .pages(call.cdf(), { columns: ["digest"], limit: 100 })
      .next(),
  );
  const hasRows = page?.done === false && page.value.some(({ key }) => isInstanceKey(key));
  return hasRows || (await hasProvenance(call, pipeline)) ? undefined : isoTime(call.cdf().serverNow());
}

/** Goes by the run messages of this pipeline, and of the one that it may be a partition of. */
async function hasWrittenBefore(call: Call, { config, plan }: Pipeline): Promise<boolean> {
  const { pipelineId } = call;
  // A partition's name ends both its pipeline's id and its table's name.
  const wholes = [...pipelineId.matchAll(/(?<=.)_/g)]
    .filter(({ index }) => config.stateStore.rawTable.endsWith(pipelineId.slice(index)))
    .map(({ index }) => pipelineId.slice(0, index));
  for (const id of [pipelineId, ...wholes]) {
    try {
      const runs = await listPipelineRuns(call.cdf(), id, ", updated ");
      if (runs.length === MOST_RUNS || runs.some(({ message = "" }) => /, updated [1-9]/.test(message))) return true;
    } catch (error) {
      if (!hasStatus(error, 400, 403, 404)) throw error;
      // A partition's group may not be allowed to see the whole's runs.
      if (hasStatus(error, 403) && id !== pipelineId && !plan.provenanceProperty) return true;
    }
  }
  return false;
}

/** A provenance property that is set together with the new table tells nothing of earlier values. */
async function hasProvenance(call: Call, { plan }: Pipeline): Promise<boolean> {
  if (!plan.provenanceProperty) return false;
  const exists = { property: propertyPath(plan.targetView, plan.provenanceProperty) };
  const selection = { ...narrowed(plan.labelled ?? plan.selection, { exists }), sources: [] };
  for await (const { nodes } of new NodeReader(call.cdf()).pages(selection)) if (nodes.length > 0) return true;
  return false;
}

/** Follows "N values in PROPERTY". */
export function unknownOriginWarning({ state_lost_at }: Metadata): string {
  const copy = "copy the values that people coded to another property, and name it in learnFrom";
  if (!state_lost_at) {
    return `are not trained on, as the history that told the extractor's values from people's was cleared. To use them, ${copy}.`;
  }
  return (
    "are not trained on: the extractor has run before, and this stateStore.rawTable does not know which of them it wrote. " +
    "Go back to the earlier table and pipeline, set extraction.provenanceProperty, let a run finish, and then move to a " +
    `new table. Or ${copy}. If people coded them all, delete the column state_lost_at of the row _metadata.`
  );
}
