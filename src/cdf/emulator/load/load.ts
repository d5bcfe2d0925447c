import { resolve } from "node:path";
import { parseConfig } from "../../../base/config/load.js";
import type { Config } from "../../../base/config/schema.js";
import { ExtractorError } from "../../../base/errors.js";
import { readBytes, readTextFile, type TextFile } from "../../../base/files/disk.js";
import { namingFile } from "../../../base/files/errors.js";
import type { Log } from "../../../base/log.js";
import { fileIn } from "../../../extract/plan/relations.js";
import { type Invocation, operate } from "../../../run/operation.js";
import { noteColumnsOf } from "../../../table/formats/notes.js";
import { MAX_TABLE_MB } from "../../../table/formats/table.js";
import { NO_HISTORY } from "../../../table/history/history.js";
import { viewName } from "../../ids.js";
import type { ViewId } from "../../types.js";
import { loadDataModel } from "../toolkit-yaml.js";
import { documentsIn, isDataModelPath, readDataModel, requireView } from "./data-model.js";
import { loadDecisions } from "./decisions.js";
import { type DocumentFile, FILE_VIEW, loadDocuments } from "./documents.js";
import { loadEdges } from "./edges.js";
import type { OpenProject } from "./open.js";
import { storeConfig, storedConfig } from "./pipeline.js";
import { type LoadCounts, loadRecords } from "./records.js";
import { type ReadTable, type RowOptions, readRecords } from "./rows.js";

interface LoadFiles {
  modelFiles: ReturnType<typeof readDataModel>;
  tables: { path: string; name: string }[];
  documents: { name: string; files: DocumentFile[] }[];
  configFile?: TextFile & { config: Config };
}

export type LoadOptions = RowOptions & { pipeline: string; view?: ViewId; edges?: string };
export type LoadedTable = LoadCounts & { file: string; view: string; read?: ReadTable };

/** Read apart from loading, so that a wrong name or config leaves no empty project behind. */
export function readLoadFiles(cwd: string, given: string[], configName: string | undefined): LoadFiles {
  const documents = given
    .map((name) => ({ name, files: documentsIn(cwd, name) }))
    .filter(({ files }) => files.length > 0);
  const names = given.filter((name) => !documents.some((folder) => folder.name === name));
  const modelNames = names.filter((name) => isDataModelPath(cwd, name));
  const modelFiles = readDataModel(cwd, modelNames);
  const tables = names.filter((name) => !modelNames.includes(name)).map((name) => ({ path: resolve(cwd, name), name }));
  for (const { path, name } of tables) readBytes(path, name, MAX_TABLE_MB);
  if (configName === undefined) return { modelFiles, tables, documents };
  const file = readTextFile(resolve(cwd, configName), configName);
  const config = namingFile(configName, () => parseConfig(file.text));
  return { modelFiles, tables, documents, configFile: { ...file, config } };
}

/** Puts the data model, then the files and the rows, then the pipeline's config into a project. */
export async function loadFiles(
  opened: OpenProject,
  { modelFiles, tables, documents, configFile }: LoadFiles,
  options: LoadOptions,
  { payload, options: host }: Invocation,
): Promise<{ dataModel: Record<string, number>; records: LoadedTable[]; decisions: number }> {
  const { log } = opened;
  const dataModel = loadDataModel(opened.project, modelFiles);
  const stored =
    configFile || tables.length + documents.length === 0 ? undefined : storedConfig(opened.project, options.pipeline);
  const config = stored ? parseConfig(stored) : configFile?.config;
  const { decimalSeparator, dateOrder, timeZone } = config?.extraction ?? {};
  const settings = {
    view: config?.view,
    space: config?.processing.spaces[0],
    decimalSeparator,
    dateOrder,
    timeZone,
    fields: labelFieldsOf(config),
    ...options,
  };
  const records = [
    ...(documents.length > 0 ? await loadFolders(opened, documents, settings, log) : []),
    ...(tables.length > 0 ? await loadTables(opened, tables, settings, log) : []),
  ];
  if (configFile) storeConfig(opened.project, options.pipeline, configFile.text);
  let decisions = 0;
  for (const read of records.flatMap(({ read }) => (read && isOutput(read) ? read : []))) {
    if (config?.stateStore.enabled) decisions += await operate(payload, host, (call) => loadDecisions(call, read));
    else
      log.warn(`${read.file.name}: any review decisions are left out. Load it with --config, and the state store on.`);
  }
  return { dataModel, records: records.map(({ read, ...counts }) => counts), decisions };
}

function labelFieldsOf(config: Config | undefined): RowOptions["fields"] {
  const entries = (config?.extraction.properties ?? []).flatMap(
    ({ property, targetProperty, learnFrom, allowedValues }) => {
      const choices = allowedValues && (Array.isArray(allowedValues) ? allowedValues : Object.keys(allowedValues));
      return [targetProperty ?? property, learnFrom].flatMap((name) =>
        typeof name === "string" ? [[name, { choices }] as const] : [],
      );
    },
  );
  return new Map(entries);
}

/** By its answers file, or by its notes where it was moved away from that. */
function isOutput({ table, history }: ReadTable): boolean {
  return history !== NO_HISTORY || table.columns.some((name) => !noteColumnsOf(table, name).includes(-1));
}

async function loadFolders(
  opened: OpenProject,
  folders: LoadFiles["documents"],
  options: LoadOptions,
  log: Log,
): Promise<LoadedTable[]> {
  const space = options.space ?? options.view?.space;
  if (!space || space.startsWith("cdf_"))
    throw new ExtractorError("The files need a space. Give --space, or a config with --config.");
  const named = options.view && (await requireView(opened.cdf, options.view));
  const view = named && fileIn(named) ? named : FILE_VIEW;
  const loaded: LoadedTable[] = [];
  for (const { name, files } of folders) {
    loaded.push({ file: name, view: viewName(view), ...(await loadDocuments(opened, files, { view, space }, log)) });
  }
  return loaded;
}

async function loadTables(
  { cdf, project }: OpenProject,
  files: LoadFiles["tables"],
  options: LoadOptions,
  log: Log,
): Promise<LoadedTable[]> {
  if (!options.view)
    throw new ExtractorError("The rows need a view. Give --view SPACE:ID/VERSION, or a config with --config.");
  const view = await requireView(cdf, options.view);
  const loaded: LoadedTable[] = [];
  const connection = options.edges;
  if (connection !== undefined) {
    for (const file of files) {
      const counts = await loadEdges(project, file, { view, connection }, options);
      loaded.push({ file: file.name, view: `${viewName(view)}.${connection}`, ...counts });
    }
    return loaded;
  }
  for (const read of await Promise.all(files.map((file) => readRecords(file, view, options)))) {
    for (const warning of read.warnings) log.warn(warning);
    loaded.push({ file: read.file.name, view: viewName(view), ...(await loadRecords(cdf, view, read.records)), read });
  }
  return loaded;
}
