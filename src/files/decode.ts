import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { fileError } from "./errors.js";

/** By their first bytes in hex. UTF-32's little-endian mark starts like UTF-16's, so it comes first. */
const BYTE_ORDER_MARKS = { fffe0000: "utf-32le", "0000feff": "utf-32be", fffe: "utf-16le", feff: "utf-16be" };
const NOT_TEXT = {
  "504b0304": "This is an Excel workbook or a zip file. Unpack it, or save the sheet as CSV UTF-8.",
  d0cf11e0: "This is an Excel workbook. Save the sheet as CSV UTF-8.",
  "1f8b": "This file is compressed. Unpack it first.",
  "50415231": "This is a Parquet file. Export it as CSV.",
};
const OTHER_SCRIPT =
  "This looks like a local encoding, such as Windows-1251 or Shift JIS, that would be misread. Save the file as UTF-8.";
const SAMPLE_BYTES = 4096;
const CTRL_Z = "\x1a";

/** Text as editors, Windows and spreadsheets save it, with "\n" for every line ending. */
export function decode(bytes: Buffer, name: string): string {
  const notText = byFirstBytes(bytes, NOT_TEXT);
  if (notText) throw fileError(name, undefined, notText);
  const encoding = byFirstBytes(bytes, BYTE_ORDER_MARKS) ?? unmarkedUtf16(bytes) ?? narrowEncoding(bytes, name);
  const text = iconv
    .decode(bytes, encoding)
    .replace(/\r\r\n|\r\n?/g, "\n")
    .replace(/^\uFEFF+/gm, "");
  const nulAt = text.indexOf("\0");
  if (nulAt >= 0) {
    const line = text.slice(0, nulAt).split("\n").length;
    throw fileError(name, line, "It holds a NUL byte, so it is not plain text. Save it again as UTF-8.");
  }
  return withoutFence(text.endsWith(CTRL_Z) ? text.slice(0, -1) : text);
}

/** A file pasted from a chat or a wiki may still be in its code fence. Line numbers stay as they are. */
function withoutFence(text: string): string {
  const isFenced = /^```\w*\n/.test(text) && text.trimEnd().endsWith("\n```");
  return isFenced ? text.slice(text.indexOf("\n"), text.lastIndexOf("```")) : text;
}

function byFirstBytes(bytes: Buffer, table: Record<string, string>): string | undefined {
  const start = bytes.subarray(0, 4).toString("hex");
  return Object.entries(table).find(([signature]) => start.startsWith(signature))?.[1];
}

/** Delimiters, digits and line ends put a zero in every other byte, whatever the script. */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const zerosAt = (parity: number): number => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length;
  const [even, odd] = [zerosAt(0), zerosAt(1)];
  const isTelling = Math.max(even, odd) > Math.max(sample.length / 50, 4 * Math.min(even, odd), 1);
  if (!isTelling) return undefined;
  return odd > even ? "utf-16le" : "utf-16be";
}

/** A file that mixes the two is refused, as either reading would garble some of its lines. */
function narrowEncoding(bytes: Buffer, name: string): string {
  if (isUtf8(bytes)) return "utf-8";
  const lines = bytes.toString("latin1").split(/\r\n?|\n/);
  const otherScriptAt = lineInOtherScript(lines);
  if (otherScriptAt >= 0) throw fileError(name, otherScriptAt + 1, OTHER_SCRIPT);
  // These lead bytes start accents and punctuation in UTF-8, and are all but unknown before such a byte in 1252.
  const utf8At = lines.findIndex((line) => /[\xc2\xc3][\x80-\xbf]|\xe2\x80|^\xef\xbb\xbf/.test(line));
  if (utf8At < 0) return "windows-1252";
  throw fileError(
    name,
    lines.findIndex((line) => !isUtf8Line(line)) + 1,
    `This line is not UTF-8, though line ${utf8At + 1} holds UTF-8. Retype its accents and save the file as UTF-8.`,
  );
}

/** Accents stand among plain letters, whereas Cyrillic, Greek or Japanese makes whole words of high bytes. */
function lineInOtherScript(lines: string[]): number {
  const runs = lines.map((line) => (isUtf8Line(line) ? [] : (line.match(/[\x80-\xff]+/g) ?? [])));
  const isWord = (run: string): boolean => run.length >= 4 && new Set(run).size >= 3;
  const bytesIn = (some: string[]): number => some.reduce((sum, run) => sum + run.length, 0);
  const isTelling = bytesIn(runs.flat().filter(isWord)) > Math.max(bytesIn(runs.flat()) / 3, 7);
  return isTelling ? runs.findIndex((inLine) => inLine.some(isWord)) : -1;
}

function isUtf8Line(line: string): boolean {
  return isUtf8(Buffer.from(line, "latin1"));
}
