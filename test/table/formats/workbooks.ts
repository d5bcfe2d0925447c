import { strToU8, zipSync } from "fflate";

const MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"';
const RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const BUILT_IN = { general: 0, date: 14, time: 20, duration: 46, chineseDate: 31, twoDecimals: 2 };
const styles = Object.keys(BUILT_IN);

/** A cell is what follows the address in its `c` element. */
export const text = (value) => `t="inlineStr"><is><t xml:space="preserve">${value}</t></is>`;
/** `format` is a key of `BUILT_IN`, or a pattern. */
export function number(value, format = "general") {
  if (!styles.includes(format)) styles.push(format);
  return `s="${styles.indexOf(format)}"><v>${value}</v>`;
}

/** A text cell with a format. */
export const styled = (cell, format) => `${number(0, format).split(">")[0]} ${cell}`;

const each = (items, xml) => items.map(xml).join("");
const letters = (index) =>
  index < 0 ? "" : letters(Math.floor(index / 26) - 1) + String.fromCharCode(65 + (index % 26));
const relations = (targets) =>
  `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">${each(
    targets,
    ([type, target], index) => `<Relationship Id="rId${index + 1}" Type="${RELATION}/${type}" Target="${target}"/>`,
  )}</Relationships>`;

function sheetXml(rows, merged) {
  const cellsXml = (cells, line) => each(cells, (cell, at) => (cell ? `<c r="${letters(at)}${line}" ${cell}</c>` : ""));
  const data = each(rows, (cells, index) => `<row r="${index + 1}">${cellsXml(cells, index + 1)}</row>`);
  const merges = merged ? `<mergeCells><mergeCell ref="${merged}"/></mergeCells>` : "";
  return `<worksheet ${MAIN}><sheetData>${data}</sheetData>${merges}</worksheet>`;
}

/** An .xlsx put together from its XML, so that no test reads only what our own library writes. */
export function workbook(sheets, { strings = [], is1904 = false, merged = "", hidden = "" } = {}) {
  const names = Object.keys(sheets);
  const listed = (name, index) =>
    `<sheet name="${name}" sheetId="${index + 1}" r:id="rId${index + 1}" state="${name === hidden ? "hidden" : "visible"}"/>`;
  const xfs = each(styles, (format, at) => `<xf numFmtId="${BUILT_IN[format] ?? 164 + at}"/>`);
  const patterns = each(styles, (format, at) =>
    format in BUILT_IN ? "" : `<numFmt numFmtId="${164 + at}" formatCode="${format.replaceAll('"', "&quot;")}"/>`,
  );
  const parts = {
    "[Content_Types].xml": '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types"/>',
    "_rels/.rels": relations([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATION}"><workbookPr date1904="${Number(is1904)}"/><sheets>${each(names, listed)}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relations([
      ...names.map((_, index) => ["worksheet", `worksheets/sheet${index + 1}.xml`]),
      ["sharedStrings", "sharedStrings.xml"],
      ["styles", "styles.xml"],
    ]),
    "xl/sharedStrings.xml": `<sst ${MAIN}>${each(strings, (xml) => `<si>${xml}</si>`)}</sst>`,
    "xl/styles.xml": `<styleSheet ${MAIN}><numFmts>${patterns}</numFmts><cellXfs>${xfs}</cellXfs></styleSheet>`,
    ...Object.fromEntries(
      names.map((name, index) => [`xl/worksheets/sheet${index + 1}.xml`, sheetXml(sheets[name], merged)]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
