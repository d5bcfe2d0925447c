import { checkConfig, readConfigDocument } from "../base/config/load.js";
import type { Config, PropertyConfig } from "../base/config/schema.js";
import { isPlainObject, lookUp } from "../base/data.js";
import { ConfigError } from "../base/errors.js";
import type { TextFile } from "../base/files/disk.js";
import { namingFile } from "../base/files/errors.js";
import { statedType } from "../extract/plan/fields.js";
import type { TableOptions } from "./formats/table.js";

export interface CsvConfig {
  config: Config;
  /** Whichever way the config lists them. */
  properties: PropertyConfig[];
  warnings: string[];
}

/** Reads a config for a CSV, where the views mean nothing and may be left out. */
export function parseCsvConfig({ name, text }: TextFile): CsvConfig {
  return namingFile(name, () => {
    const config = checkConfig(withDefaults(readConfigDocument(text)));
    return { config, properties: propertiesOf(config), warnings: [] };
  });
}

/** For a file, a changed definition re-extracts by default, as a user who edits one expects. */
function withDefaults(document: Record<string, unknown>): Record<string, unknown> {
  const stateStore = document.stateStore ?? {};
  return {
    ...document,
    view: { space: "csv", externalId: "Row" },
    targetView: undefined,
    stateStore: isPlainObject(stateStore) ? { onDefinitionChange: "reextract", ...stateStore } : stateStore,
  };
}

function propertiesOf({ extraction }: Config): PropertyConfig[] {
  if (extraction.properties?.length) return extraction.properties;
  if (!extraction.propertiesToExtract?.length) {
    const message = "Missing. A CSV has no view to take them from, so list the properties to extract.";
    throw new ConfigError([{ key: "extraction.properties", message }]);
  }
  return extraction.propertiesToExtract.map((property) => ({
    property,
    targetProperty: lookUp(extraction.aiPropertyMapping, property),
  }));
}

/** The names that the file's header may hold. */
export function columnNames({ config, properties }: CsvConfig): string[] {
  return [
    ...config.extraction.textProperty,
    ...properties.map((each) => each.targetProperty ?? each.property),
    ...properties.flatMap(({ learnFrom }) => (typeof learnFrom === "string" ? learnFrom : [])),
  ];
}

/** The names of the columns that hold lists. */
export function listColumns({ properties }: CsvConfig): string[] {
  return properties
    .filter((each) => statedType(each).list)
    .flatMap(({ property, targetProperty, learnFrom }) => [
      targetProperty ?? property,
      ...(typeof learnFrom === "string" ? [learnFrom] : []),
    ]);
}

/** What the config tells the reader of a table. */
export function tableOptionsOf(config: CsvConfig): TableOptions {
  return { expected: columnNames(config), required: config.config.extraction.textProperty, lists: listColumns(config) };
}
