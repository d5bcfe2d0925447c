// The columns and the code list of an existing config: reading them, and saving them with all else kept.
import { type Document, isMap, isScalar, isSeq, type Pair, parseDocument, Scalar, YAMLMap, type YAMLSeq } from "yaml";
import type { PropertyConfig } from "../../base/config/schema.js";
import { ExtractorError } from "../../base/errors.js";
import { readTextFile, type TextFile, writeTextFile } from "../../base/files/disk.js";
import type { NamedFile } from "../../base/files/replace.js";
import { type CsvConfig, parseCsvConfig } from "../config.js";
import { looseName } from "../formats/columns.js";
import { type Code, type CodeList, descriptionOf, variantsIn } from "./code-list.js";
import type { ColumnChoice } from "./columns.js";
import { MIN_ACCURACY, REPORT_KEYS } from "./starter.js";

export interface Choices {
  columns: ColumnChoice;
  /** The properties that have `allowedValues`. */
  codes: CodeList;
}

export function choicesIn({ config: { extraction, report }, properties }: CsvConfig): Choices {
  const coded = properties.filter(isCodedColumn).map(({ property }) => property);
  return {
    columns: { text: extraction.textProperty, coded, cost: report.sum, asset: report.split, date: report.over },
    codes: properties.flatMap(({ property, allowedValues: values }) => {
      if (!values) return [];
      const entries = Array.isArray(values) ? values.map((value) => [value, ""]) : Object.entries(values);
      return {
        property,
        codes: entries.map(([name, about]) => ({ name: `${name}`, variants: variantsIn(`${about ?? ""}`) })),
      };
    }),
  };
}

export interface EditedConfig {
  text: string;
  config: CsvConfig;
  /** Writes all of it or nothing. */
  save(): void;
}

/** Edits the file's text as it is on disk. */
export function editChoices({ path, name }: NamedFile, choices: Choices): EditedConfig {
  const edited = { name, text: withChoices(readTextFile(path, name), choices) };
  const config = parseCsvConfig(edited);
  const read = choicesIn(config).codes.flatMap(({ codes }) => codes.map((code) => code.name));
  const lost = choices.codes.flatMap(({ codes }) => codes).find((code) => !read.includes(code.name));
  if (lost) throw new ExtractorError(`A code cannot be named "${lost.name}". Choose another name.`);
  return { text: edited.text, config, save: () => writeTextFile(path, edited) };
}

function withChoices(file: TextFile, { columns, codes }: Choices): string {
  checkNames([...columns.coded, ...codes.map(({ property }) => property)], "property", looseName);
  const used = [...columns.text, columns.cost, columns.asset, columns.date].map((name) => name && looseName(name));
  for (const { property, formerName, codes: own } of codes) {
    if (formerName !== undefined && used.includes(looseName(property)))
      throw new ExtractorError(`"${property}" is the column of the text, cost, machine or date. Choose another name.`);
    if (own.length === 0) throw new ExtractorError(`"${property}" has no codes. Add one, or remove the property.`);
    checkNames(
      own.map(({ name }) => name),
      `code of "${property}"`,
      (name) =>
        name
          .replace(/\p{Cf}/gu, "")
          .trim()
          .toLowerCase(),
    );
  }
  const before = parseCsvConfig(file);
  const document = parseDocument(file.text, { compat: "yaml-1.1" });
  if (String(before.config.extraction.textProperty) !== String(columns.text))
    document.setIn(["extraction", "textProperty"], columns.text.length === 1 ? columns.text[0] : columns.text);
  for (const [key, role] of REPORT_KEYS.filter(([key, role]) => before.config.report[key] !== columns[role])) {
    if (!isMap(document.get("report"))) document.set("report", new YAMLMap());
    if (columns[role] === undefined) document.deleteIn(["report", key]);
    else document.setIn(["report", key], columns[role]);
  }
  setProperties(document, before, { columns, codes });
  return document.toString({ lineWidth: 0, nullStr: "", flowCollectionPadding: false });
}

function checkNames(names: string[], kind: string, keyOf: (name: string) => string): void {
  const keys = names.map(keyOf);
  if (keys.includes("")) throw new ExtractorError(`A ${kind} has no name. Give it one.`);
  const twice = names.find((name, at) => keys.indexOf(keyOf(name)) !== at);
  if (twice) throw new ExtractorError(`More than one ${kind} is named "${twice}". Merge them, or rename one.`);
}

const isCodedColumn = ({ learnFrom, allowedValues }: PropertyConfig): boolean => learnFrom === true && !allowedValues;

/** Properties that are neither a code list nor a coded column stay as they are. */
function setProperties(document: Document, { config, properties }: CsvConfig, { columns, codes }: Choices): void {
  const path = ["extraction", "properties"];
  if (!config.extraction.properties?.length || !isSeq(document.getIn(path)))
    document.setIn(path, document.createNode(properties));
  const list = document.getIn(path) as YAMLSeq;
  const nodes = new Map(properties.map(({ property }, at) => [property, list.items[at]]));
  const nodeFor = (name: string, formerName = name, learns = true): YAMLMap => {
    const known = nodes.get(formerName);
    nodes.delete(formerName);
    const learning = learns ? { learnFrom: true, minAccuracy: MIN_ACCURACY } : {};
    const node = isMap(known) ? known : (document.createNode({ property: name, ...learning }) as YAMLMap);
    node.set("property", name);
    return node;
  };
  const lists = codes.map(({ property, formerName, codes: own }) => {
    const node = nodeFor(property, formerName, config.llm?.provider === "none");
    node.set("allowedValues", valuesNode(node.get("allowedValues"), own));
    return node;
  });
  const coded = columns.coded.map((name) => nodeFor(name));
  for (const node of coded) {
    node.set("learnFrom", true);
    node.delete("allowedValues");
  }
  const others = properties.flatMap((each) =>
    each.allowedValues || isCodedColumn(each) ? [] : [nodes.get(each.property)],
  );
  const kept = new Set<unknown>([...others.filter(Boolean), ...coded, ...lists]);
  if (kept.size === 0) throw new ExtractorError("That would leave nothing to code. Add another property first.");
  list.items = [...new Set([...list.items.filter((node) => kept.has(node)), ...kept])];
}

/** A code keeps its comments, and the wording of a description that has not changed. */
function valuesNode(before: unknown, codes: Code[]): YAMLMap | YAMLSeq {
  const textOf = (node: unknown): string => String((isScalar(node) ? node.value : node) ?? "");
  const isAsListed = (items: unknown[]): boolean =>
    items.length === codes.length && codes.every((code, at) => code.name === textOf(items[at]) && !descriptionOf(code));
  if (isSeq(before) && isAsListed(before.items)) return before;
  const values = isMap(before) ? before : new YAMLMap();
  if (isSeq(before)) values.commentBefore = [before.commentBefore, before.comment].filter(Boolean).join("\n") || null;
  const pairs = new Map(values.items.map((pair) => [textOf(pair.key), pair as Pair<Scalar, unknown>]));
  const listed = new Map(isSeq(before) ? before.items.filter(isScalar).map((item) => [textOf(item), item]) : []);
  values.items = [];
  for (const code of codes) {
    const { name, formerName = name } = code;
    const { key = listed.get(formerName) ?? new Scalar(name), value } = pairs.get(formerName) ?? {};
    pairs.delete(formerName);
    listed.delete(formerName);
    if (textOf(key) !== name) key.value = name;
    const about = isScalar(value) ? value : new Scalar<unknown>(null);
    if (variantsIn(textOf(about)).join(", ") !== descriptionOf(code)) about.value = descriptionOf(code) || null;
    values.set(key, about);
  }
  return values;
}
