import { type Document, parseDocument } from "yaml";

/* A Toolkit file is YAML only once its `{{ variables }}` are filled in. To edit one, each becomes a plain word. */

const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;
const WORD = /__variable_([\w-]+?)_end__/g;
/** What the Toolkit's YAML parser takes for the end of a line. */
export const LINE_BREAK = /\r\n|[\n\r\u0085\u2028\u2029]/;

export type VariableValue = string | number | boolean | (string | number | boolean)[];
export type Values = ReadonlyMap<string, VariableValue>;

export function variable(name: string): string {
  return `__variable_${name}_end__`;
}

export function withWords(text: string): string {
  return text.replace(PLACEHOLDER, (_, name) => variable(name));
}

export function parseTemplate(text: string): Document {
  return parseDocument(withWords(text));
}

export function printTemplate(document: Document): string {
  return withPlaceholders(document.toString({ lineWidth: 0, flowCollectionPadding: false }));
}

export function withPlaceholders(text: string): string {
  return text.replace(WORD, "{{ $1 }}");
}

/** What an id or a name that is made of variables comes to in one environment. */
export function resolve(words: string, values: Values): string {
  return fill(withPlaceholders(words), values);
}

export function renameVariables(text: string, rename: (name: string) => string): string {
  return text.replace(PLACEHOLDER, (placeholder, name) => placeholder.replace(name, rename(name)));
}

export function variablesIn(text: string): string[] {
  return [...text.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
}

/** Substitutes as the Toolkit does, except that the later lines of a value are indented to stay inside it. */
export function fill(text: string, values: Values): string {
  return text.replace(/^( *)(.*)$/gm, (_, indent: string, rest: string) => {
    const filled = rest.replace(PLACEHOLDER, (placeholder, name) => {
      const value = values.get(name);
      if (value === undefined) return placeholder;
      if (typeof value !== "string") return JSON.stringify(value);
      const lines = value.trim().split(LINE_BREAK);
      return lines.join(`\n${indent}${placeholder === rest ? "" : "  "}`);
    });
    return indent + filled;
  });
}

export function isBlank(value: unknown): boolean {
  return String(value ?? "").trim() === "";
}

export function isVariable(value: unknown): boolean {
  return typeof value === "string" && value !== "" && value.replace(WORD, "") === "";
}
