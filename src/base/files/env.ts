import { parse } from "dotenv";
import type { TextFile } from "./disk.js";
import { fileError } from "./errors.js";

export const MAX_ENV_MB = 2;

const IGNORED = /^($|#|;|\/\/|::|rem\b(?!\s*=)|@echo\s|\[.*]$|set\s+[-+]\w+$)/i;
const ASSIGNMENT = /^(?:(?:export|set)\s+|\$env:)?([\w.-]+)\s*(?:=|:\s)\s*(.*)$/i;
const QUOTED_SET = /^set\s+"([\w.-]+=.*)"$/i;

/**
 * Reads a .env file, also in the spellings of sh, cmd and PowerShell. No message repeats a value.
 * dotenv only unquotes: by itself it skips `set` and `$env:` lines, and cuts a bare secret at its #.
 */
export function parseEnv({ name, text }: TextFile): Record<string, string> {
  const variables = new Map<string, string>();
  const lines = text.split("\n");
  for (let index = 0; index < lines.length; index++) {
    const line = (lines[index] ?? "").trim().replace(QUOTED_SET, "$1");
    if (IGNORED.test(line)) continue;
    const [, key, start = ""] = ASSIGNMENT.exec(line) ?? [];
    if (!key) throw fileError(name, index + 1, "Expected NAME=value on one line. Correct it, or start it with #.");
    const written = valueLines(start.replace(/^[“”](.*)[“”]$|^[‘’](.*)[‘’]$/, "'$1$2'"), lines, index + 1);
    if (!written) throw fileError(name, index + 1, `The quote in the value of ${key} is not closed. Close it.`);
    variables.set(key, unquote(written.join("\n")));
    index += written.length - 1;
  }
  return Object.fromEntries(variables);
}

/** The lines that the value takes, or none if its quote does not close at the end of one. */
function valueLines(start: string, lines: string[], next: number): string[] | undefined {
  const quote = /^["'`]/.exec(start)?.[0];
  if (!quote) return [start];
  const bareQuote = new RegExp(`(?<!\\\\)${quote}`);
  const written = [start];
  for (let last = start.slice(1); !bareQuote.test(last) && next < lines.length; written.push(last)) {
    last = lines[next++] ?? "";
  }
  const quoted = /^(["'`])(?:\\\1|(?!\1)[\s\S])*\1(?=[ \t;]*(#.*)?$)/my.exec(written.join("\n"));
  return quoted ? written.slice(0, quoted[0].split("\n").length) : undefined;
}

/** A # inside a bare value belongs to it, as it does for the Toolkit: generated secrets hold them. */
function unquote(written: string): string {
  if (!/^["'`]/.test(written)) return written.replace(/(^#(\s.*)?|(?<!\s)\s+#.*)$/, "");
  return parse(`value=${written.replace(/;\s*$/, "")}`).value ?? "";
}
