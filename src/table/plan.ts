import type { Config } from "../base/config/schema.js";
import { viewName } from "../cdf/ids.js";
import type { PropertyType, View, ViewProperty } from "../cdf/types.js";
import { canBeLearned } from "../extract/plan/learning.js";
import { llmWithoutCdf, type ModelChoice } from "../models/default-model.js";
import type { CsvConfig } from "./config.js";
import type { Layout } from "./layout.js";

/** A table's config and columns as a pipeline's config and view, so that both are checked and asked about alike. */
export interface TablePlan {
  config: Config;
  views: Map<string, View>;
  /** From a property's identifier to its name in the config. */
  names: Map<string, string>;
  warnings: string[];
}

const ROW_VIEW = { space: "csv", externalId: "Row", version: "v1" };

/** The properties keep the order of `layout.outputs`, and go by its identifiers. */
export function planTable({ config, properties, warnings }: CsvConfig, layout: Layout, choice: ModelChoice): TablePlan {
  const unresolved = properties
    .filter(({ lookup }) => lookup)
    .map(
      ({ property }) => `${property}: a CSV has no view to look tags up in, so they are written as the text has them.`,
    );
  return {
    config: {
      ...config,
      agent: undefined,
      llm: llmWithoutCdf(config, { ...choice, isNeeded: !layout.outputs.every(learns) }),
      view: ROW_VIEW,
      extraction: extractionOf(config, layout),
      prompt: { ...config.prompt, examples: renamedExamples(config, layout) },
      processing: { ...config.processing, filters: [] },
      stateStore: { ...config.stateStore, enabled: true, onUnavailable: "fail" },
    },
    views: new Map([[viewName(ROW_VIEW), viewOf(layout)]]),
    names: new Map(layout.outputs.map(({ identifier, config }) => [identifier, config.property])),
    warnings: [...warnings, ...unresolved],
  };
}

function learns({ config, type }: Layout["outputs"][number]): boolean {
  return Boolean(config.learnFrom ?? config.minAccuracy) && canBeLearned(config, type);
}

function extractionOf({ extraction }: Config, { inputs, outputs }: Layout): Config["extraction"] {
  const { provenanceProperty, evidence, redact, decimalSeparator, dateOrder, timeZone } = extraction;
  return {
    textProperty: inputs.map(({ identifier }) => identifier),
    properties: outputs.map(({ identifier, config }) => ({
      ...config,
      property: identifier,
      targetProperty: undefined,
      lookup: undefined,
      // The labels are read from the table, and the confidence has a column of its own.
      learnFrom: config.learnFrom === undefined ? undefined : config.learnFrom !== false,
      confidenceProperty: undefined,
    })),
    evidence: evidence ?? (provenanceProperty ? "record" : undefined),
    ...{ redact, decimalSeparator, dateOrder, timeZone },
  };
}

function renamedExamples({ prompt }: Config, { inputs, outputs }: Layout): Config["prompt"]["examples"] {
  const inputNames = new Map(inputs.map(({ name, identifier }) => [name, identifier]));
  const outputNames = new Map(outputs.map(({ config, identifier }) => [config.property, identifier]));
  const renamed = <T>(record: Record<string, T>, names: Map<string, string>): Record<string, T> =>
    Object.fromEntries(Object.entries(record).map(([name, value]) => [names.get(name) ?? name, value]));
  return prompt.examples.map(({ text, values }) => ({
    text: typeof text === "string" ? text : renamed(text, inputNames),
    values: renamed(values, outputNames),
  }));
}

function viewOf({ inputs, outputs }: Layout): View {
  const stored = (identifier: string, name: string, type: PropertyType): [string, ViewProperty] => [
    identifier,
    { name, type, container: ROW_VIEW, containerPropertyIdentifier: identifier },
  ];
  const properties = [
    ...inputs.map(({ identifier, name }) => stored(identifier, name, { type: "text" })),
    ...outputs.map(({ identifier, config, type }) => stored(identifier, config.property, type)),
  ];
  return { ...ROW_VIEW, writable: true, usedFor: "node", properties: Object.fromEntries(properties) };
}
