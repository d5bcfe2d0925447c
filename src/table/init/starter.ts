// A first config for a table, with comments.
import { stringify } from "yaml";
import { comment, flow, indented } from "../../base/config/yaml-lines.js";
import { conventionLines, type Proposal } from "../../extract/values/conventions.js";
import type { Llm } from "../../models/default-model.js";
import { looseName } from "../formats/columns.js";
import type { Header } from "../formats/table.js";
import { type CodeList, descriptionOf } from "./code-list.js";
import type { ColumnChoice } from "./columns.js";

export const MIN_ACCURACY = 0.9;
/** The keys under `report`, and the columns that they name. */
export const REPORT_KEYS = [
  ["sum", "cost", "Amounts to add up, such as costs."],
  ["split", "asset", "What to split the chart by, such as the machine."],
  ["over", "date", "Dates, for the trend."],
] as const;

export interface TableStarter {
  table: Header;
  columns: ColumnChoice;
  /** The column of order numbers. */
  id?: string;
  codes: CodeList;
  conventions: Proposal[];
  redact?: string[];
  /** Default: none. */
  llm?: Llm;
  /** Where an editor finds config.schema.json. */
  schemaAddress: string;
}

export function tableConfig(starter: TableStarter): string {
  const { table, llm, schemaAddress } = starter;
  const sections = [
    [`# yaml-language-server: $schema=${schemaAddress}`, ...comment(`Codes the texts of ${table.name}.`)],
    [
      "# With provider none, no text is sent anywhere. For a model, set provider (openai, azure or local) and model.",
      `llm: ${flow(llm ?? { provider: "none" })}`,
    ],
    ["extraction:", ...indented(extractionOf(starter))],
    ["# The only other columns that a report or an export carries.", "report:", ...indented(reportOf(starter))],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

/** A property that had the name of a column would take that column's cells for its own. */
export function withFreeNames(codes: CodeList, { columns }: Header): CodeList {
  const taken = new Set(columns.map(looseName));
  return codes.map((group) => {
    let { property } = group;
    while (taken.has(looseName(property))) property += "Code";
    taken.add(looseName(property));
    return { ...group, property };
  });
}

function extractionOf({ columns: { text, coded }, codes, conventions, redact = [], llm }: TableStarter): string[] {
  const learning = ["learnFrom: true", `minAccuracy: ${MIN_ACCURACY}`];
  const entry = (property: string, lines: string[]): string[] => [`- property: ${flow(property)}`, ...indented(lines)];
  const proposed = codes.flatMap(({ property, codes }) => {
    const values = new Map(codes.map((code) => [code.name, descriptionOf(code) || null]));
    const lines = stringify(values, { lineWidth: 0, nullStr: "", compat: "yaml-1.1" }).trimEnd().split("\n");
    return entry(property, [...(llm ? [] : learning), "allowedValues:", ...indented(lines)]);
  });
  const about = [
    "# Each property becomes a column. With learnFrom, it learns from coded rows and from your review decisions.",
    "# With minAccuracy, a value is written only if such values are that often right. The others are held for review.",
    "# Under allowedValues, each code is followed by other words for it. Edit the names and codes.",
  ];
  return [
    "# The columns that hold the text.",
    `textProperty: ${flow(text.length === 1 ? text[0] : text)}`,
    ...(redact.length > 0 ? ["# Masked before a text is sent.", `redact: ${flow(redact)}`] : []),
    ...conventions.flatMap(conventionLines),
    ...(codes.length > 0 ? about : about.slice(0, 2)),
    "properties:",
    ...indented([...coded.flatMap((name) => entry(name, learning)), ...proposed]),
  ];
}

function reportOf({ columns, id }: TableStarter): string[] {
  return [
    ...REPORT_KEYS.map(([key, role, about]) =>
      columns[role] === undefined ? `# ${key}: myColumn # ${about}` : `${key}: ${flow(columns[role])} # ${about}`,
    ),
    `columns: ${flow(id === undefined ? [] : [id])} # Any others, to show and to search.`,
  ];
}
