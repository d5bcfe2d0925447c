import { chunks } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import { PRIVATE, writeStream } from "../../base/files/disk.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { Cell } from "../../table/formats/row.js";
import { isWorkbookName, writeTable } from "../../table/formats/write-table.js";
import type { Item } from "../items.js";
import { optionsOf } from "../options.js";
import { isOf, type Queue } from "../queue.js";
import { type EditedProperty, valueCell } from "../values.js";
import { SHEET_COLUMNS, textCell, writeKey } from "./layout.js";

const MAX_WORKBOOK_ROWS = 200_000;
const ROWS_A_BATCH = 500;

export function checkSheetName(name: string): void {
  if (!/\.(xlsx|csv)$/i.test(name)) throw new ExtractorError(`--export ${name}: name an .xlsx or a .csv file.`);
}

/** Writes the undecided items, property by property, and returns their number. */
export async function exportSheet(queue: Queue, { path, name }: NamedFile): Promise<number> {
  if (isWorkbookName(name) && queue.openCount > MAX_WORKBOOK_ROWS) {
    throw new ExtractorError(
      `The queue has over 200,000 rows, the limit for a workbook. Name a .csv, or use --property.`,
    );
  }
  const items = await queue.undecided();
  const groups = queue.decisionLog.properties.map((reviewed) => ({
    reviewed,
    own: items.filter((item) => isOf(item, reviewed.rule.name)),
  }));
  function* batches(header: Cell[][]): Generator<Cell[][]> {
    yield header;
    for (const { reviewed, own } of groups)
      for (const some of chunks(own, ROWS_A_BATCH)) yield some.map((item) => rowOf(item, reviewed, queue));
  }
  if (isWorkbookName(name)) {
    const { workbookOf } = await import("./workbook.js");
    const sections = groups.map(({ reviewed, own }) => ({
      rowCount: own.length,
      options: optionsOf(reviewed)?.map(({ entry }) => entry) ?? [],
      isOpenEnded: reviewed.rule.type.list === true,
    }));
    await writeStream(path, name, workbookOf(sections, batches([])), PRIVATE);
  } else {
    await writeTable(path, name, batches([[...SHEET_COLUMNS]]), { delimiter: ",", ...PRIVATE });
  }
  return items.length;
}

/** An audit does not say how sure the answer is: that would steer the verdict. */
function rowOf(item: Item, reviewed: EditedProperty, queue: Queue): Cell[] {
  const { audit } = queue;
  const { id, records, recordCount: count, property, inputs, suggestion, confidence = null } = queue.describe(item);
  const key = writeKey({
    item: id,
    audit,
    draw: item.draw,
    population: queue.decisionLog.source.population,
    count,
  });
  return [
    records[0] ?? "",
    property,
    textCell(inputs),
    valueCell(reviewed, suggestion.value),
    audit ? null : confidence,
    "",
    "",
    count,
    key,
  ];
}
