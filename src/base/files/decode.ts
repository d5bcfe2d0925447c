import iconv from "iconv-lite";
import { detect } from "jschardet";
import { fileError } from "./errors.js";

/** With more to choose from, the detector garbles short Western texts. */
const DETECTED = "ascii utf-8 utf-8-sig utf-16 utf-16le utf-16be utf-32 windows-1252 windows-1251 cp932".split(" ");
/** By their first bytes in hex. */
const NOT_TEXT = {
  "504b0304": "This is an Excel workbook or a zip file, where text is expected.",
  d0cf11e0: "This is an old Excel workbook (.xls), or an encrypted one. Save it as .xlsx, with no password, or as CSV.",
  "1f8b": "This file is compressed. Unpack it first.",
  "50415231": "This is a Parquet file. Export it as CSV.",
};
const SAMPLE_BYTES = 1 << 20;
/** The first piece shows a table's header and habits. The others are small, so that their rows are soon collected. */
const FIRST_PIECE_BYTES = 1 << 18;
const PIECE_BYTES = 1 << 15;
const CTRL_Z = "\x1a";

export function encodingOf(bytes: Buffer): string {
  return detect(sampleOf(bytes), { detectEncodings: DETECTED }).encoding?.replace(/-sig$/i, "") ?? "utf-8";
}

/**
 * The detector weighs pairs of bytes, and only the first of them. So the sample starts where ASCII ends, and long
 * stretches of ASCII, which would outweigh a few Russian rows, lose their middle. Spaces are masked, since "å " in
 * Windows-1252 is one of the commonest pairs in Windows-1251.
 */
function sampleOf(bytes: Buffer): Buffer {
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - 1024) & ~3;
  const text = bytes.toString("latin1", start, start + SAMPLE_BYTES);
  // An even number of bytes goes, which keeps UTF-16 in step.
  const shortened = text.replace(/[ -~\t\r\n]{34,}/g, (run) => run.slice(0, 16 + (run.length % 2)) + run.slice(-16));
  return Buffer.from(shortened.replaceAll(" ", "_"), "latin1");
}

/** Text as editors, Windows and spreadsheets save it, in pieces, with "\n" for every line ending. */
export function* decode(bytes: Buffer, name: string, encoding: string = encodingOf(bytes)): Generator<string> {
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
