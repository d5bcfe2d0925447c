import type { Config } from "../../../base/config/schema.js";
import type { Json } from "../../../base/json.js";
import type { Fault } from "../../../extract/values/types.js";
import type { FailureRow } from "../../../pipeline/state/failures.js";
import { rowKey } from "../../../pipeline/state/tables.js";
import type { Cdf } from "../../client.js";
import { nodeName, valuesIn } from "../../ids.js";
import { readNodes } from "../../nodes.js";
import { RawTable } from "../../raw.js";
import type { NodeId } from "../../types.js";

export interface NodeResult {
  values: Record<string, Json>;
  /** By property name. */
  faults: Record<string, Fault>;
}

/** Reads what the nodes now hold in the config's target view, and why any of them failed. */
export async function readResults(cdf: Cdf, config: Config, ids: NodeId[]): Promise<(id: NodeId) => NodeResult> {
  const view = config.targetView ?? config.view;
  const { rawDatabase, rawTable } = config.stateStore;
  const nodes = await readNodes(cdf, view, ids);
  const failures = await new RawTable<FailureRow>(rawDatabase, `${rawTable}_failures`).all(cdf);
  const faults = new Map(failures.map(({ key, columns }) => [key, columns.properties]));
  return (id) => ({ values: valuesIn(nodes.get(nodeName(id)), view), faults: faults.get(rowKey(id)) ?? {} });
}
