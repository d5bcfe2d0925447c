import { ExtractorError } from "../../base/errors.js";
import { PRIVATE, writeStream } from "../../base/files/disk.js";
import type { NamedFile } from "../../base/files/replace.js";
import type { Cell } from "../../table/formats/row.js";
import { isWorkbookName, writeTable } from "../../table/formats/write-table.js";
import { optionsOf } from "../options.js";
import type { Queue } from "../queue.js";
import type { ReviewItem } from "../types.js";
import { type EditedProperty, valueCell } from "../values.js";
import { SHEET_COLUMNS, textCell, writeKey } from "./layout.js";

/** A workbook with drop-downs is built in memory. */
const MAX_WORKBOOK_ROWS = 200_000;

export function checkSheetName(name: string): void {
  if (!/\.(xlsx|csv)$/i.test(name)) throw new ExtractorError(`--export ${name}: name an .xlsx or a .csv file.`);
}

/** Writes the undecided items, property by property, and returns their number. */
export async function exportSheet(queue: Queue, { path, name }: NamedFile): Promise<number> {
  const { matching } = await queue.page({ filter: {}, limit: 1 });
  if (isWorkbookName(name) && matching > MAX_WORKBOOK_ROWS) {
    throw new ExtractorError(
      `The queue has over 200,000 rows, the limit for a workbook. Name a .csv, or use --property.`,
    );
  }
  const { items } = await queue.page({ filter: {}, limit: matching });
  const sections = queue.decisionLog.properties.map((reviewed) => ({
    rows: items.filter(({ property }) => property === reviewed.rule.name).map((item) => rowOf(item, reviewed, queue)),
    options: optionsOf(reviewed)?.map(({ entry }) => entry) ?? [],
    isOpenEnded: reviewed.rule.type.list === true,
  }));
  if (isWorkbookName(name)) {
    const { workbookOf } = await import("./workbook.js");
    await writeStream(path, name, workbookOf(sections), PRIVATE);
  } else {
    await writeTable(path, name, [[[...SHEET_COLUMNS]], ...sections.map(({ rows }) => rows)], {
      delimiter: ",",
      ...PRIVATE,
    });
  }
  return items.length;
}

/** An audit does not say how sure the answer is: that would steer the verdict. */
function rowOf(item: ReviewItem, reviewed: EditedProperty, queue: Queue): Cell[] {
  const { audit } = queue;
  const { id, records, recordCount: count, property, inputs, suggestion, confidence = null } = item;
  const key = writeKey({
    item: id,
    audit,
    draw: queue.drawOf(id),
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
