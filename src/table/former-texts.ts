import { cellText, type Row } from "./formats/row.js";
import { answerKeyOf, type InputTable } from "./input-table.js";
import type { AnswersFile } from "./store/answers-file.js";

/** The only formats that version 0.2 applied, and only if the column had them in its first 200 rows. */
const ZEROS = /^00[-0\\ ]*$/;

/**
 * Version 0.2 read most of a workbook's cells without their format, so a text that holds one has another key in its
 * answers file. This copies its answers and decisions to the present key, once.
 */
export function migrateWorkbookTexts(input: InputTable, file: AnswersFile): void {
  if (file.notes.hasFormattedTexts) return;
  file.notes.hasFormattedTexts = true;
  if (file.isEmpty) return;
  const isFormatted = ({ formats }: Row): boolean => input.layout.inputs.some(({ column }) => formats?.[column]);
  const moved = new Map<string, string[]>();
  for (const rows of input.table.batches()) {
    for (const row of rows.filter(isFormatted)) {
      const keys = [row, formerRow(row, true), formerRow(row, false)].map((each) => answerKeyOf(input, each) ?? "");
      const states = file.read(keys);
      const [key = "", former] = [keys[0], keys.find((each) => states.has(each))];
      if (former && former !== key && !moved.get(former)?.includes(key))
        moved.set(former, [...(moved.get(former) ?? []), key]);
    }
  }
  const keysFor = (former: string): string[] => moved.get(former) ?? [];
  const copies = file.reviews.all().flatMap((review) => {
    const present = keysFor(review.text_hash).map((text_hash) => ({ ...review, text_hash }));
    // An audit must count each decision once.
    const unaudited = [...present.slice(1), review].map((one) => ({ ...one, audit: undefined, draw: undefined }));
    return present[0] ? [present[0], ...unaudited] : [];
  });
  file.reviews.put(copies);
  file.write(
    new Map(
      [...file.read([...moved.keys()])].flatMap(([former, state]) =>
        keysFor(former).map((key) => [key, state] as const),
      ),
    ),
  );
}

function formerRow({ line, cells, typed, formats }: Row, keepsZeros: boolean): Row {
  const formerCell = (cell: string, at: number): string => {
    const value = typed?.[at];
    if (typeof value === "string" && formats?.[at]) return value.replace(/\r\n?/g, "\n");
    if (typeof value !== "number" || (keepsZeros && ZEROS.test(formats?.[at] ?? ""))) return cell;
    if (!cell.includes(":")) return cellText(value);
    const seconds = Math.round(value * 86_400);
    return [seconds / 3600, (seconds / 60) % 60, seconds % 60]
      .map((part) => String(Math.floor(part)).padStart(2, "0"))
      .join(":");
  };
  return { line, cells: cells.map(formerCell) };
}
