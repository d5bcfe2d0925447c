// Pieces of a commented config, line by line.
import { dirname, join, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { stringify } from "yaml";
import { packageRoot } from "../files/package.js";

const COMMENT_WIDTH = 100;
const LONGEST_COMMENT = 600;

/** Whatever a YAML parser could take for the end of a line becomes a space, so the text cannot leave its comment. */
export function comment(text: string): string[] {
  const flat = [...text.replace(/[\s\p{Cc}\p{Cf}\p{Cs}\uFFFE\uFFFF]+/gu, " ").trim()];
  const cut = flat.slice(0, LONGEST_COMMENT).join("") + (flat.length > LONGEST_COMMENT ? "…" : "");
  const lines = cut.match(new RegExp(`\\S.{0,${COMMENT_WIDTH}}(?= |$)|\\S+`, "gu")) ?? [];
  return lines.map((line, index) => `# ${index > 0 ? "… " : ""}${line}`);
}

/** One line of YAML, quoted so that the Toolkit's older YAML reads it alike. */
export function flow(value: unknown): string {
  const style = { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0, blockQuote: false } as const;
  return stringify(value, { ...style, compat: "yaml-1.1" }).trim();
}

export function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}

/** Relative where the package is installed in the project, so that it holds in a colleague's checkout too. */
export function schemaAddressFor(cwd: string, output: string): string {
  const schema = join(packageRoot(), "config.schema.json");
  const path = relative(dirname(resolve(cwd, output)), schema).replaceAll(sep, "/");
  const isInProject = schema.startsWith(resolve(cwd) + sep) && !/\s/.test(path);
  if (!isInProject) return pathToFileURL(schema).href;
  return path.startsWith("../") ? path : `./${path}`;
}
