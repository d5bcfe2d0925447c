import { hash } from "node:crypto";
import { constants, copyFileSync, existsSync, statSync } from "node:fs";
import { extname } from "node:path";
import { ExtractorError } from "../base/errors.js";
import { readBytes } from "../base/files/disk.js";
import { accessError } from "../base/files/errors.js";
import type { Log } from "../base/log.js";
import { Comparison } from "./edits/comparison.js";
import { findEdits } from "./edits/find.js";
import { placesOf } from "./edits/pairing.js";
import { type Edits, noEdits } from "./edits/placing.js";
import { textCells, workbookCells } from "./file-cells.js";
import type { Cell } from "./formats/row.js";
import { type OpenTable, openTable } from "./formats/table.js";
import { isWorkbookName, writeTable } from "./formats/write-table.js";
import type { FilledRow, Output } from "./output.js";
import { type Places, restrict } from "./places.js";
import type { Edition, Editions, WrittenRow } from "./store/editions.js";

import { type InputTable, targetsOf } from "./survey.js";

export interface RowCounts {
  rows: number;
  failedRows: number;
  pendingRows: number;
  /** Rows that keep something that a person did in the output. */
  editedRows: number;
  /** Rows whose values were learned, with no model call. */
  learnedRows: number;
  /** By the name of each property that learns: the values of ours in the output. */
  ours: Record<string, { written: number; held: number }>;
}

export function noRows(): RowCounts {
  return { rows: 0, failedRows: 0, pendingRows: 0, editedRows: 0, learnedRows: 0, ours: Object.create(null) };
}

function countOurs(counts: RowCounts, { ours }: FilledRow): void {
  counts.learnedRows += Number(ours.length > 0 && ours.every(({ source }) => source === "learned"));
  for (const { name, isHeld } of ours) {
    const own = counts.ours[name] ?? { written: 0, held: 0 };
    own[isHeld ? "held" : "written"]++;
    counts.ours[name] = own;
  }
}

/** The output on the disk: what people have done in it, and how it is replaced with none of that lost. */
export class OutputFile {
  /** As of the last `edits()`: the file is not one that we wrote, or it replaced an input and so is its only copy. */
  isForeign = false;
  private seen?: { fileHash?: string; edits: Edits };
  /** What the file holds that the next one will not, in words. */
  private losses: string[] = [];

  constructor(
    private readonly place: Places["output"],
    private readonly input: InputTable,
    private readonly editions: Editions,
    private readonly log: Log,
  ) {}

  get exists(): boolean {
    return Boolean(statSync(this.place.path, { throwIfNoEntry: false })?.size);
  }

  /** It is compared again only if it has changed since the last time. */
  async edits(): Promise<Edits> {
    const fileHash = this.hash();
    if (!this.seen || this.seen.fileHash !== fileHash) this.seen = { fileHash, edits: await this.search(fileHash) };
    return this.seen.edits;
  }

  async replace(output: Output, edits: Edits, mode: number): Promise<RowCounts> {
    const { place, editions, input } = this;
    const counts = noRows();
    const cellsOf = isWorkbookName(place.name)
      ? (row: FilledRow): Cell[] => workbookCells(row, output.shape, input.pipeline.plan.guidance)
      : textCells;
    async function* written(): AsyncGenerator<{ written: WrittenRow[]; cells: Cell[][] }> {
      yield { written: [], cells: [output.shape.columns] };
      for await (const rows of output.batches()) {
        counts.rows += rows.length;
        for (const row of rows) countOurs(counts, row);
        counts.failedRows += rows.filter(({ problems }) => problems.length > 0).length;
        counts.pendingRows += rows.filter(({ isPending }) => isPending).length;
        counts.editedRows += rows.filter(({ written }) => written.edited).length;
        yield { written: rows.map((row) => row.written), cells: rows.map(cellsOf) };
      }
      yield { written: edits.awayRows(output.shape), cells: [] };
    }
    async function* cells(): AsyncGenerator<Cell[][]> {
      for await (const batch of editions.record(output.shape, written())) yield batch.cells;
    }
    restrict(place, mode);
    if (this.losses.length > 0 && this.exists) this.keepCopy();
    const [last] = editions.list();
    try {
      await writeTable(place.path, place.name, cells(), { delimiter: input.table.delimiter, mode });
    } catch (error) {
      editions.discardAfter(last);
      throw error;
    }
    editions.confirmNewest(this.hash(), place.isInput);
    return counts;
  }

  private hash(): string | undefined {
    return this.exists
      ? hash("sha256", readBytes(this.place.path, this.place.name, Number.POSITIVE_INFINITY).bytes)
      : undefined;
  }

  private async search(fileHash: string | undefined): Promise<Edits> {
    const editions = this.editions.list();
    const unchanged = fileHash === undefined ? editions[0] : editions.find((each) => each.fileHash === fileHash);
    const { comparison, losses } = unchanged || !fileHash ? { losses: [] as string[] } : await this.compare(editions);
    const match = comparison?.edition ?? unchanged;
    this.isForeign = fileHash !== undefined && (!match || match.replacedInput === true);
    const edition = match ?? editions[0];
    let edits = edition ? this.editsOf(edition, this.place.isInput, comparison) : noEdits();
    if (comparison && this.place.isInput && isFreshExport(comparison)) edits = this.editsOf(comparison.edition, false);
    const counted: [number | undefined, string][] = [
      [comparison?.found.strangeRows, "rows that were added, or whose text was changed"],
      [comparison?.found.otherCells, "changed cells outside the extracted columns"],
      [comparison?.found.suggestions, "values typed as a suggestion, which count only in the property's own column"],
      [edits.lost.rows, "edited rows that the input no longer has with that text"],
      [edits.lost.cells, "edited cells for which the input now has a value"],
    ];
    if (comparison && isWorkbookName(this.place.name))
      losses.push("any formatting, formulas and sheets that were added");
    // What the input holds is not lost.
    const isInput = this.place.isInput && fileHash === (this.seen?.fileHash ?? fileHash);
    this.losses = isInput
      ? []
      : [...losses, ...counted.flatMap(([count, what]) => (count ? `${what} (${count})` : []))];
    return edits;
  }

  private editsOf(edition: Edition, isInPlace: boolean, comparison?: Comparison): Edits {
    const { input, editions } = this;
    const writtenRows = (): Iterable<WrittenRow[]> => editions.rows(edition);
    return findEdits({ edition, writtenRows, comparison, isInPlace, table: input.table, targets: targetsOf(input) });
  }

  /** With the edition that it is most like. */
  private async compare(editions: Edition[]): Promise<{ comparison?: Comparison; losses: string[] }> {
    const saved = await this.read(editions[0]);
    if (editions.length === 0) {
      const names = targetsOf(this.input).map(({ name }) => name);
      const isAnOutput = saved && placesOf(names, saved.columns).some((place) => place >= 0);
      if (this.seen) return { losses: ["its contents, as it was saved during this run"] };
      return { losses: isAnOutput ? ["any corrections, as there is no record of what was written to it"] : [] };
    }
    const [comparison] = editions
      .flatMap((each) =>
        saved ? new Comparison(each, this.editions.rows(each), saved, this.input.pipeline.plan.guidance) : [],
      )
      .filter(({ textColumns }) => !textColumns.includes(-1))
      .sort((a, b) => a.touched.size - b.touched.size);
    return {
      comparison,
      losses: comparison ? [] : ["any corrections, as it cannot be read as the table that was written"],
    };
  }

  private async read(edition: Edition | undefined): Promise<OpenTable | undefined> {
    const { place, input } = this;
    if (place.isInput && !this.seen) return input.table;
    const named = (columns: number[]): string[] => columns.map((column) => edition?.columns[column] ?? "");
    const required = edition ? named(edition.textColumns) : input.layout.inputs.map(({ name }) => name);
    const expected = [...required, ...named(edition?.targets.map(({ column }) => column) ?? [])];
    try {
      return await openTable(place.path, place.name, { required, expected });
    } catch (error) {
      if (!(error instanceof ExtractorError)) throw error;
      this.log.debug(error.message);
      return undefined;
    }
  }

  private keepCopy(): void {
    const { path, name } = this.place;
    const numbered = (file: string, number: number): string =>
      `${file.slice(0, file.length - extname(file).length)}.edited${number > 1 ? `-${number}` : ""}${extname(file)}`;
    let number = 1;
    while (existsSync(numbered(path, number))) number++;
    try {
      copyFileSync(path, numbered(path, number), constants.COPYFILE_EXCL);
    } catch (error) {
      throw accessError("write", numbered(name, number), error);
    }
    this.log.warn(
      `${name}, as it was, is kept as ${numbered(name, number)}. The new one lacks: ${this.losses.join("; ")}.`,
    );
  }
}

/** Where `--out` is the input, a new export may have been saved over it. Most of our values are then gone at once. */
function isFreshExport({ edition: { ownCells }, found: { ownChanged, ownMissing } }: Comparison): boolean {
  return ownCells > 1 && ownChanged > ownCells - ownChanged - ownMissing;
}
