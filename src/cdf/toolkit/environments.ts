import { posix } from "node:path";
import { type Document, isMap, parseDocument } from "yaml";
import { checkYamlText, yamlValue } from "../../base/config/yaml.js";
import { isPlainObject, lookUp } from "../../base/data.js";
import type { TextFile } from "../../base/files/disk.js";
import { fileError, namingFile } from "../../base/files/errors.js";

type Section = Record<string, unknown>;

/** What one config.<env>.yaml gives the module. */
export interface ToolkitEnvironment {
  file: string;
  isSelected: boolean;
  /** Whether anyone has set the module up in this file. */
  isConfigured: boolean;
  /** Those set for the module alone. */
  own: string[];
  /** With those of the folders above it. The innermost wins. */
  variables: Map<string, unknown>;
}

/** Reads YAML 1.1 and lets a repeated key win, as the Toolkit does. */
function parseConfigFile({ name, text }: TextFile): { document: Document; value: Section } {
  namingFile(name, () => checkYamlText(text));
  const document = parseDocument(text, { version: "1.1", uniqueKeys: false, logLevel: "silent" });
  const [error] = document.errors;
  if (error) {
    // The parser's own message goes on to quote the line, which may hold a secret.
    const cause = error.message.replace(/ at line \d+[\s\S]*/, "");
    const remedy = 'Indent with spaces, and quote text that holds ": " or " #".';
    throw fileError(name, error.linePos?.[0].line, `Not valid YAML: ${cause}. ${remedy}`);
  }
  const value = namingFile(name, () => yamlValue(document)) ?? {};
  if (isPlainObject(value)) return { document, value };
  throw fileError(name, undefined, "Not a Toolkit config. It needs the keys environment and variables.");
}

/** More than one where the file lists several sets of variables, for each of which the Toolkit builds the module. */
export function readEnvironments(file: TextFile, module: string): ToolkitEnvironment[] {
  const { value } = parseConfigFile(file);
  const isSelected = selects(value.environment, module);
  const descend = (sections: Section[], [folder, ...rest]: string[]): Section[][] => {
    if (folder === undefined) return [sections];
    const inner = [lookUp(sections.at(-1), folder)].flat().filter(isPlainObject);
    return (inner.length > 0 ? inner : [{}]).flatMap((section) => descend([...sections, section], rest));
  };
  return descend([value], ["variables", ...module.split("/")]).map(([, ...sections]) => {
    const variables = new Map(sections.flatMap((section) => Object.entries(section)));
    const own = Object.keys(sections.at(-1) ?? {});
    const isConfigured = own.length > 0 || (variables.has("viewExternalId") && variables.has("textProperty"));
    return { file: file.name, isSelected, isConfigured, own, variables };
  });
}

export function isInUse({ isSelected, isConfigured }: ToolkitEnvironment): boolean {
  return isSelected && isConfigured;
}

function selects(environment: unknown, module: string): boolean {
  const selected = isPlainObject(environment) ? environment.selected : undefined;
  if (!Array.isArray(selected) || selected.length === 0) return true;
  return selected.some((item) => {
    const path = posix.normalize(`${String(item).trim()}/`);
    return `${module}/`.startsWith(path) || path === `${posix.basename(module)}/`;
  });
}

/** Adds the entries of `defaults` that `isAdded` accepts, with their comments. It changes no value that is there. */
export function withVariables(
  file: TextFile,
  module: string,
  defaults: Document,
  isAdded: (name: string) => boolean,
): string {
  const { document } = parseConfigFile(file);
  const path = ["variables", ...module.split("/")];
  for (const index of path.keys()) {
    const steps = path.slice(0, index + 1);
    const found = document.getIn(steps);
    if (found === undefined || found === null) document.setIn(steps, document.createNode({}));
    else if (!isMap(found))
      throw fileError(file.name, undefined, `${steps.join(".")} is not a plain map. Add the variables by hand.`);
  }
  const section = document.getIn(path);
  const entries = defaults.clone().contents;
  if (isMap(section) && isMap(entries)) {
    section.flow = false;
    section.items.push(...entries.items.filter(({ key }) => isAdded(String(key))));
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export function emptyConfigFile(env: string, module: string): TextFile {
  const lines = [
    "environment:",
    `  name: ${JSON.stringify(env)}`,
    "  # The Toolkit takes the project from CDF_PROJECT. Name it here, and it will deploy to no other.",
    "  # project: my-project",
    `  validation-type: ${env === "prod" ? "prod" : "dev"}`,
    "  selected:",
    `    - ${JSON.stringify(module)}`,
  ];
  return { name: `config.${env}.yaml`, text: `${lines.join("\n")}\n` };
}
