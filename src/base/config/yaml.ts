import { CST, type Document, isPair, Lexer, parseDocument, visit } from "yaml";
import { ExtractorError, messageOf } from "../errors.js";
import { checkedShape, MAX_DEPTH, tooDeep } from "./limits.js";

export interface YamlLimits {
  megabytes: number;
  scalars: number;
  aliases: number;
}

const CONFIG_LIMITS: YamlLimits = { megabytes: 1, scalars: 20_000, aliases: 1_000 };
const MOST_ALIAS_USES = 5_000;
const THE_YAML = "The YAML";

/** Reads one YAML document, within limits that keep a hostile or mistaken one from hanging a run. */
export function parseYamlDocument(text: string, edit?: (document: Document) => void): unknown {
  checkYamlText(text);
  const document = parseDocument(text, { merge: true, logLevel: "silent" });
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep(THE_YAML);
  if (error) {
    const [cause] = error.message.split("\n");
    const remedy =
      error.code === "TAB_AS_INDENT"
        ? "Indent with spaces."
        : 'Check the indentation, and quote text that holds ": " or " #".';
    throw new ExtractorError(`Not valid YAML: ${cause?.replace(/:$/, "")}. ${remedy}`, { code: "invalid_config" });
  }
  keepCodesAsWritten(document);
  edit?.(document);
  return yamlValue(document);
}

/** A document's value, with its aliases expanded. */
export function yamlValue(document: Document, { scalars, aliases }: YamlLimits = CONFIG_LIMITS): unknown {
  try {
    return checkedShape(document.toJS({ maxAliasCount: aliases }), THE_YAML, 10 * scalars);
  } catch (error) {
    if (error instanceof ExtractorError) throw error;
    if (error instanceof RangeError) throw tooDeep(THE_YAML);
    throw new ExtractorError(
      `The YAML's aliases cannot be expanded (${messageOf(error)}). Use at most ${aliases}, or write the values out.`,
      { code: "invalid_config" },
    );
  }
}

/** The parser's time grows steeply with nesting, aliases and a map's keys, so a quick pass bounds them first. */
export function checkYamlText(text: string, limits: YamlLimits = CONFIG_LIMITS): void {
  const tooLarge = (excess: string): ExtractorError =>
    new ExtractorError(
      `The YAML ${excess}. Shorten or split it. A config's long list of codes belongs in a lookup view.`,
      { code: "invalid_config" },
    );
  if (Buffer.byteLength(text) > limits.megabytes * 1e6) throw tooLarge(`is larger than ${limits.megabytes} MB`);
  let [brackets, indicators, scalars, aliases, lines] = [0, 0, 0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") brackets++;
    else if (token === "]" || token === "}") brackets--;
    else if (token === "-" || token === "?") indicators++;
    else if (token.endsWith("\n")) [indicators, lines] = [0, lines + 1];
    else if (token === CST.SCALAR || /^["']/.test(token)) scalars++;
    else if (/^\*\S+$/.test(token)) aliases++;
    if (Math.max(brackets, indicators) > MAX_DEPTH) throw tooDeep(THE_YAML);
    if (scalars > limits.scalars) throw tooLarge(`holds over ${limits.scalars} keys and values`);
    if (lines > 2 * limits.scalars) throw tooLarge(`has over ${2 * limits.scalars} lines`);
    if (aliases > MOST_ALIAS_USES) throw tooLarge(`uses aliases over ${MOST_ALIAS_USES} times`);
  }
}

/** YAML reads the code 0010 as 10, and the version 1.10 as 1.1. A key that wants a number also takes one as text. */
function keepCodesAsWritten(document: Document): void {
  visit(document, {
    Scalar(_key, node, path) {
      const { value, source = "" } = node;
      if (typeof value !== "number" || String(value) === source) return;
      const isLabel = path.some(
        (parent) => isPair(parent) && /^(version|configVersion|allowedValues)$/.test(String(parent.key)),
      );
      if (isLabel || /^\d+$/.test(source)) node.value = source;
    },
  });
}
