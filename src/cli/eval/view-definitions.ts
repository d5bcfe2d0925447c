import { readConfigDocument } from "../../base/config/load.js";
import { type Config, configSchema, type PropertyConfig } from "../../base/config/schema.js";
import { lookUp } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { listNames } from "../../base/suggest.js";
import { viewName } from "../../cdf/ids.js";
import type { PropertyType } from "../../cdf/types.js";
import { fieldOf } from "../../extract/plan/fields.js";
import { Findings } from "../../extract/plan/findings.js";
import { UnitCatalogue } from "../../extract/units/catalogue.js";
import { unitOf } from "../../extract/units/scale.js";
import { choicesOf } from "../../extract/values/choices.js";
import { type Views, viewsOf } from "../../pipeline/operate/pipeline-state.js";
import type { Invocation } from "../../run/operation.js";
import { operate } from "../../run/operation.js";
import type { CsvConfig } from "../../table/config.js";

type ViewIds = Pick<Config, "view" | "targetView">;

/** A file can be scored without the view, so a project that does not answer is not waited for long. */
const TIMEOUT_SECONDS = 20;
const CSV_TYPES: Partial<Record<PropertyType["type"], string>> = {
  ...{ int32: "integer", int64: "integer", float32: "number", float64: "number" },
  ...{ boolean: "boolean", date: "date", timestamp: "timestamp", json: "json" },
};

/** The views of a config that was written for a project. One written for files has none. */
export function viewsNamedBy(configText: string): ViewIds | undefined {
  const document = readConfigDocument(configText);
  return configSchema.pick({ view: true, targetView: true }).safeParse(document).data;
}

/**
 * The config, with the descriptions, types and enum values that a run would take from its views, so that a file
 * scores the prompt that is deployed. Where `project` does not have them, a warning says what is missing.
 */
export async function withViewDefinitions(
  csv: CsvConfig,
  ids: ViewIds,
  project: Invocation | undefined,
): Promise<CsvConfig> {
  let cause = "there is no project to read it from.";
  try {
    const payload = { maxRuntimeSeconds: TIMEOUT_SECONDS };
    const views = project && (await operate(payload, project.options, (call) => viewsOf(call, ids)));
    if (views) return { ...csv, properties: csv.properties.map((property) => definedBy(views, property)) };
  } catch (error) {
    if (!(error instanceof ExtractorError)) throw error;
    cause = error.message;
  }
  const lacking = csv.properties.filter(
    ({ description, type, allowedValues }) => !description || !(type ?? allowedValues),
  );
  if (lacking.length === 0) return csv;
  const warning =
    `The descriptions, types and enum values in the view ${viewName(ids.view)} are not used: ${cause} So the scores of ` +
    `${listNames(lacking.map(({ property }) => property))} may differ from a run's. Set CDF's variables, or load the data ` +
    "model and add --local, or give each property its description, and its type or allowedValues, in the config.";
  return { ...csv, warnings: [...csv.warnings, warning] };
}

function definedBy({ source, target }: Views, property: PropertyConfig): PropertyConfig {
  const stored = lookUp(target.properties, property.targetProperty ?? property.property);
  if (!stored?.container) return property;
  const described = [source, target].flatMap((view) => lookUp(view.properties, property.property) ?? []);
  const field = fieldOf({ ...property, key: "" }, [...described, stored], stored.type, new Findings(new Map(), []));
  const unit = field.type.unit && UnitCatalogue.standard.unit(field.type.unit.externalId)?.externalId;
  const unlisted = !unit && unitOf(field.type);
  const values = field.type.type === "enum" ? choicesOf(field) : undefined;
  const type = `${CSV_TYPES[field.type.type] ?? "text"}${field.type.list ? "[]" : ""}` as PropertyConfig["type"];
  return {
    ...property,
    description: [field.title, field.description, unlisted && `In ${unlisted}`].filter(Boolean).join(". ") || undefined,
    type: property.type ?? type,
    unit: property.unit ?? unit,
    allowedValues: values?.length
      ? Object.fromEntries(values.map(({ value, meaning }) => [value, meaning ?? null]))
      : property.allowedValues,
  };
}
