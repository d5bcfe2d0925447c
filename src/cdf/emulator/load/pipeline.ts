import { DEFAULT_PIPELINE } from "../../../base/config/payload.js";
import type { Config } from "../../../base/config/schema.js";
import { isRunning } from "../../../base/files/draft.js";
import { MetadataStore } from "../../../pipeline/state/metadata-store.js";
import { StateTables } from "../../../pipeline/state/tables.js";
import { RawTable } from "../../raw.js";
import { ApiError } from "../errors.js";
import type { LocalProject } from "../project.js";
import type { OpenProject } from "./open.js";

export function storedConfig(project: LocalProject, externalId: string): string | undefined {
  try {
    return project.api<{ config?: string }>("GET", `/extpipes/config?${new URLSearchParams({ externalId })}`).config;
  } catch (error) {
    if (error instanceof ApiError && error.status === 404) return undefined;
    throw error;
  }
}

/** Creates the pipeline if need be. The same config again makes no new revision. */
export function storeConfig(project: LocalProject, externalId: string, config: string): void {
  const lookUp = { items: [{ externalId }], ignoreUnknownIds: true };
  try {
    project.api("POST", "/extpipes", { items: [{ externalId, name: externalId.slice(0, 140) }] });
  } catch (error) {
    // Asked afterwards, since another process could make it between a question and our own attempt.
    if (project.api<{ items: unknown[] }>("POST", "/extpipes/byids", lookUp).items.length === 0) throw error;
  }
  if (storedConfig(project, externalId) !== config) project.api("POST", "/extpipes/config", { externalId, config });
}

const workers = new RawTable<{ pid: number }>("ai_extractor_loads", "workers");

/**
 * Runs `work` as this process's. If the last process to do so was killed, its lease ends first: in CDF one must
 * wait for that, but here it is plain that nobody holds it.
 */
export async function asOnlyWorker<T>(
  { cdf, log }: OpenProject,
  store: Config["stateStore"],
  work: () => Promise<T>,
): Promise<T> {
  const key = `${store.rawDatabase}:${store.rawTable}`;
  const last = await workers.get(cdf, key);
  // In a container, each run may get the same process id.
  if (last && last.pid !== process.pid && isRunning(last.pid)) return work();
  if (last) await new MetadataStore(new StateTables(store, log), DEFAULT_PIPELINE, String(process.pid)).revoke(cdf);
  await workers.put(cdf, [{ key, columns: { pid: process.pid } }]);
  try {
    return await work();
  } finally {
    await workers.delete(cdf, [key]);
  }
}
