import type { PropertyConfig } from "../base/config/schema.js";
import { ConfigError, type Problem } from "../base/errors.js";
import { didYouMean } from "../base/suggest.js";
import type { PropertyType } from "../cdf/types.js";
import { statedType } from "../extract/plan/fields.js";
import type { CsvConfig } from "./config.js";
import { findColumn, looseName, requireColumn } from "./formats/columns.js";
import { NOTES } from "./formats/notes.js";
import type { Header } from "./formats/table.js";

interface InputColumn {
  /** As the config has it. */
  name: string;
  /** Its name in a prompt. */
  identifier: string;
  column: number;
}

interface OutputColumn {
  config: PropertyConfig;
  identifier: string;
  header: string;
  type: PropertyType;
  /** Absent if the file has no such column yet. */
  column?: number;
  /** Where `learnFrom` names a column that the file has. */
  labelColumn?: number;
}

/** Which columns the config reads and writes. */
export interface Layout {
  inputs: InputColumn[];
  outputs: OutputColumn[];
}

export const ERROR_COLUMN = "extractionError";

/** CDF keeps these names for itself. They are avoided here too, so that a prompt is the same for a file and a view. */
const RESERVED =
  /^(space|externalId|createdTime|lastUpdatedTime|deletedTime|edge_id|node_id|project_id|property_group|seq|tg_table_name|extensions)$/;

/** Unless it `needsLabels`, the table may lack the columns that `learnFrom` names. */
export function layoutOf(table: Header, { config, properties }: CsvConfig, needsLabels = true): Layout {
  const taken = new Set<string>();
  const outputs = properties.map((property) => {
    const header = property.targetProperty ?? property.property;
    const identifier = identifierFor(property.property, taken);
    const labelColumn = typeof property.learnFrom === "string" ? findColumn(table, property.learnFrom) : undefined;
    return {
      config: property,
      identifier,
      header,
      type: statedType(property),
      column: findColumn(table, header),
      labelColumn,
    };
  });
  const inputs = config.extraction.textProperty.map((name) => ({
    name,
    identifier: identifierFor(name, taken),
    column: requireColumn(table, name, "Set extraction.textProperty to the one that holds the text."),
  }));
  const problems = outputs.flatMap((output, index) => [
    ...clashes(output, index, { inputs, outputs }),
    ...(needsLabels || output.labelColumn !== undefined
      ? labelProblems(table, output, index, { inputs, outputs })
      : []),
  ]);
  if (problems.length > 0) throw new ConfigError(problems);
  return { inputs, outputs };
}

/** By a property's name in the config: the identifier that `layoutOf` gives it. */
export function identifiersOf({ properties }: CsvConfig): Map<string, string> {
  const taken = new Set<string>();
  return new Map(properties.map(({ property }) => [property, identifierFor(property, taken)]));
}

/** A column may be called anything, and a property may not. */
function identifierFor(name: string, taken: Set<string>): string {
  const letters = name.normalize("NFKD").replace(/\p{M}/gu, "").replace(/\W+/g, "_").slice(0, 200);
  const stem = letters.replace(/^[\d_]+|_+$/g, "") || "column";
  let identifier = stem;
  for (let number = 2; taken.has(identifier) || RESERVED.test(identifier); number++) identifier = `${stem}_${number}`;
  taken.add(identifier);
  return identifier;
}

function clashes({ header, column }: OutputColumn, index: number, { inputs, outputs }: Layout): Problem[] {
  const key = `extraction.properties[${index}]`;
  if (inputs.some((input) => input.column === column)) {
    return [{ key, message: `The column "${header}" holds the text itself. Give another targetProperty.` }];
  }
  const isNoteOn = ({ config, header: other }: OutputColumn): boolean =>
    Boolean(config.learnFrom ?? config.minAccuracy) &&
    NOTES.some((end) => looseName(other + end) === looseName(header));
  const learner = outputs.find(isNoteOn);
  if (learner)
    return [{ key, message: `"${header}" holds notes on "${learner.header}". Give another targetProperty.` }];
  const isRepeated = outputs
    .slice(0, index)
    .some(
      (other) => other.column === column && (column !== undefined || looseName(other.header) === looseName(header)),
    );
  return isRepeated ? [{ key, message: `Two properties write to "${header}". Give one another targetProperty.` }] : [];
}

function labelProblems(table: Header, output: OutputColumn, index: number, { inputs, outputs }: Layout): Problem[] {
  const {
    config: { learnFrom },
    column,
    labelColumn,
  } = output;
  if (typeof learnFrom !== "string" || (labelColumn !== undefined && labelColumn === column)) return [];
  const problem = (cause: string): Problem[] => [
    { key: `extraction.properties[${index}].learnFrom`, message: `${cause} Name the column that people have coded.` },
  ];
  if (labelColumn === undefined) {
    return problem(`There is no column "${learnFrom}".${didYouMean(learnFrom, table.columns)}`);
  }
  if (inputs.some((input) => input.column === labelColumn)) {
    return problem(`"${learnFrom}" is also an input, so every row would give its own answer away.`);
  }
  const isWritten = outputs.some((other) => other.column === labelColumn);
  return isWritten
    ? problem(`"${learnFrom}" is filled by another property, whose values must not be used as labels.`)
    : [];
}
