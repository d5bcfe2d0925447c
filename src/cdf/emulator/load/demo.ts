import { cpSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseDocument } from "yaml";
import { parseConfig } from "../../../base/config/load.js";
import { DEFAULT_PIPELINE } from "../../../base/config/payload.js";
import type { Config } from "../../../base/config/schema.js";
import { lookUp } from "../../../base/data.js";
import { ExtractorError } from "../../../base/errors.js";
import { readTextFile } from "../../../base/files/disk.js";
import { accessError, namingFile } from "../../../base/files/errors.js";
import { packageRoot } from "../../../base/files/package.js";
import type { Environment } from "../../../base/http.js";
import type { Json } from "../../../base/json.js";
import type { Fault } from "../../../extract/values/types.js";
import { llmWithoutCdf } from "../../../models/default-model.js";
import type { FailureRow } from "../../../pipeline/state/failures.js";
import { rowKey } from "../../../pipeline/state/tables.js";
import type { Cdf } from "../../client.js";
import { nodeName, valuesIn, viewName } from "../../ids.js";
import { readNodes } from "../../nodes.js";
import { RawTable } from "../../raw.js";
import type { NodeId } from "../../types.js";
import { loadDataModel } from "../toolkit-yaml.js";
import { readDataModel, requireView } from "./data-model.js";
import type { OpenProject } from "./open.js";
import { storeConfig, storedConfig } from "./pipeline.js";
import { type FileRecord, loadRecords, removeOtherRecords } from "./records.js";
import { readRecords } from "./rows.js";

export interface Demo {
  /** The CSV that the user may edit. */
  file: string;
  config: Config;
  records: FileRecord[];
}

export interface DemoResult {
  externalId: string;
  text: string;
  values: Record<string, Json>;
  faults: Record<string, Fault>;
}

const SHIPPED = join("examples", "work-orders");
const COPY = join(".ai-extractor", "work-orders");

/** Brings the local project up to date with the sample's files. */
export async function loadDemo(cwd: string, opened: OpenProject, env: Environment, model?: string): Promise<Demo> {
  const { project, cdf } = opened;
  const folder = editableFolder(cwd);
  const text = configWithModel(cwd, join(folder, "config.yaml"), env, model);
  const config = parseConfig(text);
  refuseOtherPipeline(storedConfig(project, DEFAULT_PIPELINE), config);
  loadDataModel(project, readDataModel(cwd, [folder]));
  const view = await requireView(cdf, config.view);
  const file = join(folder, "work-orders.csv");
  const { records } = await readRecords({ path: resolve(cwd, file), name: file }, view, config.extraction);
  await loadRecords(cdf, view, records);
  await removeOtherRecords(cdf, view, records);
  storeConfig(project, DEFAULT_PIPELINE, text);
  return { file, config, records };
}

/** Each record's text, with what its targets now hold. */
export async function demoResults(cdf: Cdf, { config, records }: Demo): Promise<DemoResult[]> {
  const { textProperty, properties } = config.extraction;
  const ids = records.map(({ id }) => id);
  const resultOf = await readResults(cdf, config, ids);
  return records.map((record) => {
    const { values, faults } = resultOf(record.id);
    const targets =
      properties?.map(({ property, targetProperty }) => targetProperty ?? property) ??
      Object.keys(values).filter((name) => !textProperty.includes(name));
    return {
      externalId: record.id.externalId,
      text: textProperty.flatMap((name) => lookUp(record.values, name) ?? []).join("\n"),
      values: Object.fromEntries(targets.map((name) => [name, lookUp(values, name) ?? null])),
      faults,
    };
  });
}

/** In a checkout the sample is used where it lies. Anywhere else it is copied out, and an edited copy is kept. */
function editableFolder(cwd: string): string {
  if (relative(cwd, packageRoot()) === "") return SHIPPED;
  try {
    cpSync(join(packageRoot(), SHIPPED), resolve(cwd, COPY), { recursive: true, force: false });
  } catch (error) {
    throw accessError("write", COPY, error);
  }
  return COPY;
}

function configWithModel(cwd: string, name: string, env: Environment, model: string | undefined): string {
  const { text } = readTextFile(resolve(cwd, name), name);
  const config = namingFile(name, () => parseConfig(text));
  const document = parseDocument(text);
  document.set("llm", llmWithoutCdf(config, { env, model, isNeeded: true }));
  return document.toString();
}

function refuseOtherPipeline(stored: string | undefined, sample: Config): void {
  const view = stored ? viewName(parseConfig(stored).view) : undefined;
  if (view === undefined || view.startsWith(`${sample.view.space}:`)) return;
  throw new ExtractorError(
    `This local project holds your pipeline for ${view}, which the demo would replace. Add --local demo.db.`,
  );
}

interface NodeResult {
  values: Record<string, Json>;
  /** By property name. */
  faults: Record<string, Fault>;
}

/** Reads what the nodes now hold in the config's target view, and why any of them failed. */
async function readResults(cdf: Cdf, config: Config, ids: NodeId[]): Promise<(id: NodeId) => NodeResult> {
  const view = config.targetView ?? config.view;
  const { rawDatabase, rawTable } = config.stateStore;
  const nodes = await readNodes(cdf, view, ids);
  const failures = await new RawTable<FailureRow>(rawDatabase, `${rawTable}_failures`).all(cdf);
  const faults = new Map(failures.map(({ key, columns }) => [key, columns.properties]));
  return (id) => ({ values: valuesIn(nodes.get(nodeName(id)), view), faults: faults.get(rowKey(id)) ?? {} });
}
