import { CST, type Document, isPair, Lexer, parseDocument, visit } from "yaml";
import { ExtractorError, messageOf } from "../runtime/errors.js";

const MAX_BYTES = 1_000_000;
const MAX_ALIASES = 1_000;
const MAX_DEPTH = 32;
const MAX_SCALARS = 20_000;
/** Counted after aliases are expanded. */
const MAX_VALUES = 200_000;

/** Reads one YAML document, within limits that keep a hostile or mistaken one from hanging a call. */
export function parseYamlDocument(text: string): unknown {
  if (Buffer.byteLength(text) > MAX_BYTES) {
    throw new ExtractorError(
      "The YAML is larger than 1 MB. Shorten it: a long list of codes belongs in a lookup view.",
    );
  }
  const value = toValue(text);
  checkShape(value);
  return value;
}

function toValue(text: string): unknown {
  checkTokens(text);
  const document = parseDocument(text, { merge: true, logLevel: "silent" });
  const [error] = document.errors;
  if (error?.code === "RESOURCE_EXHAUSTION") throw tooDeep();
  if (error) {
    const [cause] = error.message.split("\n");
    const remedy =
      error.code === "TAB_AS_INDENT"
        ? "Indent with spaces."
        : 'Check the indentation, and quote text that holds ": " or " #".';
    throw new ExtractorError(`Not valid YAML: ${cause?.replace(/:$/, "")}. ${remedy}`);
  }
  keepCodesAsWritten(document);
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    if (error instanceof RangeError) throw tooDeep();
    throw new ExtractorError(
      `The YAML's aliases cannot be expanded (${messageOf(error)}). Use at most ${MAX_ALIASES}, or write the values out.`,
    );
  }
}

/** The parser's time grows steeply with nesting and with a map's keys, so a quick pass bounds both before it starts. */
function checkTokens(text: string): void {
  let [brackets, indicators, scalars] = [0, 0, 0];
  for (const token of new Lexer().lex(text)) {
    if (token === "[" || token === "{") brackets++;
    else if (token === "]" || token === "}") brackets--;
    else if (token === "-" || token === "?") indicators++;
    else if (token.endsWith("\n")) indicators = 0;
    else if (token === CST.SCALAR || /^["']/.test(token)) scalars++;
    if (Math.max(brackets, indicators) > MAX_DEPTH) throw tooDeep();
    if (scalars > MAX_SCALARS)
      throw new ExtractorError(`The YAML holds over ${MAX_SCALARS} keys and values. Shorten its lists.`);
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

function checkShape(root: unknown): void {
  let values = 0;
  const count = (value: unknown, depth: number): void => {
    if (depth > MAX_DEPTH) throw tooDeep();
    if (++values > MAX_VALUES)
      throw new ExtractorError(`The YAML expands to over ${MAX_VALUES} values. Use fewer aliases or shorter lists.`);
    if (typeof value === "object" && value !== null) for (const part of Object.values(value)) count(part, depth + 1);
  };
  count(root, 0);
}

function tooDeep(): ExtractorError {
  return new ExtractorError(`The YAML is nested over ${MAX_DEPTH} levels deep, or an alias holds itself. Flatten it.`);
}
