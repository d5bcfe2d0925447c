// hucre reads the workbook. Read whole, it needs gigabytes for a million rows, and its row stream drops number
// formats and takes an empty cell for the first shared string. So it is given the workbook in slices of rows, each
// with only its own strings, and each formatted value marked with its style.
import { unzipSync, zipSync } from "fflate";
import { dateToSerial, type MergeRange, readXlsx, streamXlsxRows } from "hucre";
import { type Cell, FormattedValue } from "./row.js";
import { addsToText } from "./workbook-cells.js";

export interface SheetParts {
  name: string;
  isHidden: boolean;
  is1904: boolean;
  merges: MergeRange[];
  /** Whether a formula among the rows read so far has no stored result. */
  lacksResults?: boolean;
  rows(): AsyncIterable<StoredRow[]>;
}

export interface StoredRow {
  /** From 0. */
  index: number;
  values: Cell[];
}

/** XML is handled as Latin-1, which keeps its bytes. */
type Xml = string;

const SLICE_BYTES = 1 << 16;
const MOST_STYLES = 65_536;
const CELL_START =
  /<((?:\w+:)?)c(\s[^<>]*?)?(?:\/>|>(\s*<\1f\b[^<>]*>(?:[^<]*<\/\1f>)?)?(?:\s*<\1v(?:\s[^<>/]*)?>([^<]+)|\s*<\1is>(?:[^<]*<(?!\/?\1(?:is|c)\b))*)?)/g;
const TEXT_START = /<(?:\w+:)?[tv](?:\s[^<>/]*)?>(?=[^<])/;
const TYPE = /\st\s*=\s*["'](\w+)["']/;
const STYLE = /\ss\s*=\s*["'](\d+)["']/;
/** No XML text has this character. */
const MARK = "\x01";

const bytesOf = (xml: Xml): Buffer => Buffer.from(xml, "latin1");
const zipped = (parts: Record<string, Uint8Array>): Uint8Array => zipSync(parts, { level: 0 });
const rootOf = (part: Buffer): string =>
  /<(?:\w+:)?(\w+)[\s/>]/.exec(part.toString("latin1", 0, 2000).replace(/<!--.*?-->/gs, ""))?.[1] ?? "";

export async function sheetsIn(bytes: Buffer): Promise<SheetParts[]> {
  const unzipped = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  const parts = Object.entries(unzipped).map(([path, { buffer, byteOffset, length }]) => {
    const xml = Buffer.from(buffer, byteOffset, length);
    // Older .NET programs write Windows paths, which Excel accepts.
    return { path: path.replaceAll("\\", "/"), xml, root: rootOf(xml) };
  });
  const partOf = (root: string): Buffer => parts.find((part) => part.root === root)?.xml ?? Buffer.alloc(0);
  const strings = sharedStrings(partOf("sst"));
  const styleCount = Math.min(
    partOf("styleSheet")
      .toString("latin1")
      .split(/[<:]xf\b/).length,
    MOST_STYLES,
  );
  // In the outline, a sheet's first row says which part it is, and each further one shows a style's number format.
  const styleRows = Array.from(
    { length: styleCount },
    (_, at) => `<row r="${at + 2}"><c r="A${at + 2}" s="${at}"><v>1</v></c></row>`,
  );
  const firstSheet = parts.findIndex(({ root }) => root === "worksheet");
  const outline = parts.map(({ path, xml, root }, at): [string, Buffer] => {
    // The library takes a tab that is only a chart for a lost sheet.
    if (root === "Relationships")
      return [path, bytesOf(xml.toString("latin1").replace(/\/(chart|dialog|xlMacro)sheet"/g, '/worksheet"'))];
    if (root === "sst") return [path, bytesOf("<sst/>")];
    if (!/^(work|chart|dialog|macro)sheet$/.test(root)) return [path, xml];
    const rows = `<row r="1"><c r="A1" t="str"><v>${at}</v></c></row>${at === firstSheet ? styleRows.join("") : ""}`;
    const tail = xml.toString("latin1", rowsSpan(xml)[1]).match(/<(\w+:)?mergeCell\s[^<>]*>/g) ?? [];
    const merges = tail.map((tag) => tag.replace(/^<(\w+:)?|\/?>$/g, "")).map((tag) => `<${tag}/>`);
    return [
      path,
      bytesOf(`<worksheet><sheetData>${rows}</sheetData><mergeCells>${merges.join("")}</mergeCells></worksheet>`),
    ];
  });
  const book = await readXlsx(zipped(Object.fromEntries(outline)), { readStyles: true });
  const styled = book.sheets.find(({ rows }) => rows.length > 1);
  // East Asian date formats have a number and no pattern.
  const formats = (styled?.rows.slice(1) ?? []).map(
    ([value], at) => styled?.cells?.get(`${at + 1},0`)?.style?.numFmt ?? (value instanceof Date ? "yyyy-mm-dd" : ""),
  );
  return book.sheets.map(({ name, hidden, veryHidden, merges = [], rows }) => {
    const xml = parts[Number(rows[0]?.[0])]?.xml ?? Buffer.alloc(0);
    const sheet: SheetParts = {
      ...{ name, merges, isHidden: Boolean(hidden || veryHidden), is1904: book.dateSystem === "1904" },
      rows: () => rowsOf(xml, sheet, strings, formats),
    };
    return sheet;
  });
}

/** Gives the XML of a shared string by its index. */
function sharedStrings(part: Buffer): (index: number) => Xml {
  const starts: number[] = [];
  for (let start = 0, end = 0; start < part.length; start = end) {
    const cut = part.indexOf("<", start + SLICE_BYTES);
    end = cut < 0 ? part.length : cut;
    for (const { index } of part.toString("latin1", start, end).matchAll(/<(?:\w+:)?si[\s/>]/g))
      starts.push(start + index);
  }
  return (index) => {
    if (starts[index] === undefined) throw new Error(`text ${index} is missing`);
    return part.toString("latin1", starts[index], starts[index + 1] ?? part.lastIndexOf("</"));
  };
}

/** Where the rows start and end in a sheet's XML. */
function rowsSpan(xml: Buffer): [start: number, end: number, rowEnd: string] {
  const open = xml.lastIndexOf("<", xml.indexOf("sheetData"));
  const [tag = "", prefix = "", isEmpty] =
    /^<(\w+:)?sheetData[^<>/]*(\/)?>/.exec(xml.toString("latin1", open, open + 999)) ?? [];
  const end = tag && !isEmpty ? xml.lastIndexOf(`</${prefix}sheetData`) : open + tag.length;
  if (end < 0 && tag) throw new Error("a sheet is cut off");
  return [open + tag.length, end, `</${prefix}row>`];
}

async function* rowsOf(
  xml: Buffer,
  sheet: SheetParts,
  stringAt: (index: number) => Xml,
  formats: string[],
): AsyncGenerator<StoredRow[]> {
  const isTextFormat = formats.map(addsToText);
  const marked = (cell: Xml, style: number): Xml =>
    isTextFormat[style] ? cell.replace(TEXT_START, `$&${MARK}${style}${MARK}${MARK}`) : cell;
  const unmarked = (value: Cell): Cell => {
    if (typeof value !== "string" || !value.startsWith(MARK)) return value;
    const [, style, digits, text] = value.split(MARK);
    const format = formats[Number(style)];
    if (format && text !== undefined) return new FormattedValue(text, format);
    return format && Number.isFinite(Number(digits)) ? new FormattedValue(Number(digits), format) : (digits ?? value);
  };
  const [first, last, rowEnd] = rowsSpan(xml);
  let line = 0;
  for (let start = first, end = 0; start < last; start = end) {
    const cut = xml.indexOf(rowEnd, start + SLICE_BYTES);
    end = cut < 0 ? last : Math.min(cut + rowEnd.length, last);
    const used = new Map<Xml, number>();
    const cells = xml
      .toString("latin1", start, end)
      .replace(CELL_START, (all, _prefix, attributes = "", formula, value?: Xml) => {
        const type = TYPE.exec(attributes)?.[1] ?? "n";
        const style = Number(STYLE.exec(attributes)?.[1] ?? 0);
        if (type === "inlineStr" || type === "str") return marked(all, style);
        if (value === undefined && formula) sheet.lacksResults = true;
        if (!value?.trim() || (type === "s" && Number(value) < 0))
          return all.slice(0, all.length - (value?.length ?? 0)).replace(TYPE, "");
        const head = all.slice(0, -value.length);
        if (type === "s") {
          const text = marked(stringAt(Number(value)), style);
          return head + (used.get(text) ?? used.set(text, used.size).size - 1);
        }
        if (!formats[style] || (type !== "n" && type !== "d")) return all;
        return head + MARK + style + MARK + (type === "d" ? serialOf(value, sheet.is1904) : value);
      });
    const rows: StoredRow[] = [];
    // Rows may have no numbers, so an empty one says where the slice starts.
    const slice = workbookOf(`${line ? `<row r="${line}"/>` : ""}${cells}`, [...used.keys()].join(""));
    for await (const { index, values } of streamXlsxRows(slice)) {
      line = index + 1;
      rows.push({ index, values: values.map(unmarked) });
    }
    yield rows;
  }
}

/** Strict workbooks store a date as ISO text, which is the time on the wall. */
function serialOf(text: string, is1904: boolean): number | string {
  const date = new Date(text.includes("T") ? text.replace(/Z?$/, "Z") : text);
  return Number.isNaN(date.getTime()) ? text : dateToSerial(date, is1904);
}

function workbookOf(rows: Xml, strings: Xml): Uint8Array {
  const link = (type: string, part: string): Xml =>
    `<Relationship Id="${part}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${part}"/>`;
  return zipped({
    "[Content_Types].xml": bytesOf("<Types/>"),
    "_rels/.rels": bytesOf(`<Relationships>${link("officeDocument", "book")}</Relationships>`),
    "_rels/book.rels": bytesOf(
      `<Relationships>${link("worksheet", "rows")}${link("sharedStrings", "strings")}</Relationships>`,
    ),
    book: bytesOf('<workbook><sheets><sheet name="Slice" r:id="rows"/></sheets></workbook>'),
    rows: bytesOf(`<worksheet><sheetData>${rows}</sheetData></worksheet>`),
    strings: bytesOf(`<sst>${strings}</sst>`),
  });
}
