import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import iconv from "iconv-lite";
import type jschardet from "jschardet";
import { fileError } from "./errors.js";

const UNICODE = ["utf-8", "utf-16", "utf-16le", "utf-16be", "utf-32"];
const WESTERN = "windows-1252";
const CODE_PAGES = [WESTERN, "cp874", "cp932", "euc-jp", "gb18030", "big5hkscs", "cp949"].concat(
  [1250, 1251, 1253, 1254, 1255, 1256].map((page) => `windows-${page}`),
);
/** By their first bytes in hex. */
const NOT_TEXT = {
  "504b0304": "This is an Excel workbook or a zip file, where text is expected.",
  d0cf11e0: "This is an old Excel workbook (.xls), or an encrypted one. Save it as .xlsx, with no password, or as CSV.",
  "1f8b": "This file is compressed. Unpack it first.",
  "50415231": "This is a Parquet file. Export it as CSV.",
};
/** Signs, as in "5 m³" and "±2 °C", which the detector takes for Polish letters. */
const SIGN = /(?<=[\d ]|\bS?m)[\xa0-\xbf](?![a-z]?[\x80-\xff]|[a-z]{2})/g;
/** A few Spanish or French words can score a little higher as Czech. */
const WESTERN_MARGIN = 0.8;
/** UTF-8 that no code page gives by chance: a Latin accent, a dash or quote, a byte-order mark, or a phrase. */
const SURELY_UTF8 = /[ -~][\xc2\xc3\xc5][\x80-\xbf](?![\x80-\xff])|\xe2\x80|^\xef\xbb\xbf|[\x80-\xff]{18}/;
const SAMPLE_LINES = 2000;
/** The first piece shows a table's header and habits. The others are small, so that their rows are soon collected. */
const FIRST_PIECE_BYTES = 1 << 18;
const PIECE_BYTES = 1 << 15;
const CTRL_Z = "\x1a";

const require = createRequire(import.meta.url);
/** Few files need the detector, and it is slow to load. */
const detectAll: typeof jschardet.detectAll = (...given) => require("jschardet").detectAll(...given);

/** Throws if the file is partly UTF-8 and partly not. */
export function encodingOf(bytes: Buffer, name: string): string {
  if (bytes.includes(0)) return detectAll(bytes, { detectEncodings: UNICODE })[0]?.encoding ?? "utf-8";
  if (isUtf8(bytes)) return "utf-8";
  // The detector reads only the start of its input, where English rows would outweigh a few Chinese ones.
  const lines = linesBeyondAscii(bytes, name).join("").replace(SIGN, "");
  if (!/[\x80-\xff]/.test(lines)) return WESTERN;
  // It weighs pairs of bytes, and "å ", "à " and "è " are among the commonest in Russian.
  const sample = Buffer.from(lines.replace(/(?<=[\xe0\xe5\xe8]) /g, "_"), "latin1");
  const guesses = detectAll(sample, { detectEncodings: CODE_PAGES, minimumThreshold: 0 });
  const [best, western] = [guesses[0], guesses.find(({ encoding }) => encoding?.toLowerCase() === WESTERN)];
  return !best?.encoding || (western?.confidence ?? 0) >= WESTERN_MARGIN * best.confidence ? WESTERN : best.encoding;
}

/** The first lines that are not ASCII, a character for each byte, in a file that is not all UTF-8. */
function linesBeyondAscii(bytes: Buffer, name: string): string[] {
  const [utf8, other]: [number[], number[]] = [[], []];
  const sample = new Set<string>();
  let [line, sure] = [0, 0];
  for (const [text] of bytes.toString("latin1").matchAll(/[^\r\n]*(?:\r\n?|\n|$)/g)) {
    line++;
    if (!/[\x80-\xff]/.test(text)) continue;
    const isValid = isUtf8(Buffer.from(text, "latin1"));
    (isValid ? utf8 : other).push(line);
    if (isValid && SURELY_UTF8.test(text)) sure ||= line;
    if (sample.size < SAMPLE_LINES) sample.add(text);
  }
  if (!sure && utf8.length <= other.length) return [...sample];
  const cause = `The file mixes encodings: line ${sure || utf8[0]} is UTF-8, and line ${other[0]} is not.`;
  const remedy = "Retype the odd line, or save each part of the file as UTF-8 before you join them.";
  throw fileError(name, utf8.length < other.length ? sure : other[0], `${cause} ${remedy}`);
}

/** Text as editors, Windows and spreadsheets save it, in pieces, with "\n" for every line ending. */
export function* decode(bytes: Buffer, name: string, encoding = encodingOf(bytes, name)): Generator<string> {
  const notText = Object.entries(NOT_TEXT).find(([start]) => bytes.toString("hex", 0, 4).startsWith(start));
  if (notText) throw fileError(name, undefined, notText[1]);
  const decoder = iconv.getDecoder(encoding as iconv.Encoding);
  let [returns, line] = ["", 1];
  for (let start = 0, end = FIRST_PIECE_BYTES; start < bytes.length; start = end, end += PIECE_BYTES) {
    const isLast = end >= bytes.length;
    const raw = returns + decoder.write(bytes.subarray(start, end)) + ((isLast && decoder.end()) || "");
    // The line feed that goes with them may be in the next piece.
    returns = isLast ? "" : (/\r+$/.exec(raw.slice(-2))?.[0] ?? "");
    const kept = raw.slice(0, raw.length - (isLast ? Number(raw.endsWith(CTRL_Z)) : returns.length));
    const text = kept.replace(/\r\r\n|\r\n?/g, "\n").replace(/^\uFEFF+/gm, "");
    line += (text.split("\0", 1)[0] ?? "").split("\n").length - 1;
    if (text.includes("\0")) throw fileError(name, line, "It holds a NUL byte, so it is not text. Save it as UTF-8.");
    yield isLast && start === 0 ? withoutFence(text) : text;
  }
}

/** A file pasted from a chat or a wiki may still be in its code fence. Line numbers stay as they are. */
function withoutFence(text: string): string {
  const isFenced = /^```\w*\n/.test(text) && text.trimEnd().endsWith("\n```");
  return isFenced ? text.slice(text.indexOf("\n"), text.lastIndexOf("```")) : text;
}
