import { constants, copyFileSync, existsSync, statSync } from "node:fs";
import { extname } from "node:path";
import { ExtractorError } from "../base/errors.js";
import { accessError } from "../base/files/errors.js";
import { type NamedFile, sha256OfFile } from "../base/files/replace.js";
import type { Log } from "../base/log.js";
import { textCells, workbookCells } from "./file-cells.js";
import { markIn } from "./formats/notes.js";
import type { Cell } from "./formats/row.js";
import { type OpenTable, openTable } from "./formats/table.js";
import { isWorkbookName, writeTable } from "./formats/write-table.js";
import type { InputOfHistory } from "./history/builder.js";
import type { History } from "./history/history.js";
import { RowMatcher } from "./history/matcher.js";
import { columnIndexes } from "./history/pairing.js";
import { type FoundHistory, readHistory } from "./history/read.js";
import { answerKeyOf, type InputTable, targetsOf } from "./input-table.js";
import { type JobFiles, restrict } from "./job-files.js";
import type { FilledRow, Output } from "./output.js";
import { noRows, type RowCounts } from "./row-counts.js";
import type { OutputSnapshot, OutputSnapshots, WrittenRow } from "./store/snapshots.js";

function countOurs(counts: RowCounts, { filled }: FilledRow): void {
  const ours = filled.filter(({ notes }) => notes && markIn(notes));
  counts.learnedRows += Number(ours.length > 0 && ours.every(({ notes }) => notes?.[1] === "learned"));
  for (const { target, notes } of ours) {
    const [{ name }, isHeld] = [target.rule, notes?.[2] !== ""];
    const own = counts.ours[name] ?? { written: 0, held: 0 };
    own[isHeld ? "held" : "written"]++;
    counts.ours[name] = own;
  }
}

/** The output on the disk: what people have done in it, and how it is replaced with none of that lost. */
export class OutputFile {
  /** As of the last `history()`: the file is not one that we wrote, or it replaced an input and so is its only copy. */
  isForeign = false;
  private seen?: { fileHash?: string; history: History };
  /** What the file holds that the next one will not, in words. */
  private losses: string[] = [];

  constructor(
    private readonly location: JobFiles["output"],
    private readonly input: InputTable,
    private readonly snapshots: OutputSnapshots,
    private readonly log: Log,
    private readonly source: OutputSnapshot["input"],
  ) {}

  get exists(): boolean {
    return Boolean(statSync(this.location.path, { throwIfNoEntry: false })?.size);
  }

  /** It is compared again only if it has changed since the last time. */
  async history(): Promise<History> {
    const fileHash = fileHashOf(this.location);
    if (!this.seen || this.seen.fileHash !== fileHash) this.seen = { fileHash, history: await this.search(fileHash) };
    return this.seen.history;
  }

  async replace(output: Output, history: History, mode: number): Promise<RowCounts> {
    const { location, snapshots, input } = this;
    const counts = noRows();
    const cellsOf = isWorkbookName(location.name)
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
      yield { written: history.awayRows(output.shape), cells: [] };
    }
    async function* cells(): AsyncGenerator<Cell[][]> {
      for await (const batch of snapshots.record(output.shape, written())) yield batch.cells;
    }
    restrict(location, mode);
    if (this.losses.length > 0 && this.exists) this.keepCopy();
    const [last] = snapshots.list();
    try {
      await writeTable(location.path, location.name, cells(), { delimiter: input.table.delimiter, mode });
    } catch (error) {
      snapshots.discardAfter(last);
      throw error;
    }
    snapshots.confirmNewest({ fileHash: fileHashOf(location), replacedInput: location.isInput, input: this.source });
    return counts;
  }

  private async search(fileHash: string | undefined): Promise<History> {
    const { location, input, snapshots } = this;
    const saved = { fileHash, isInput: location.isInput, open: () => this.read(snapshots.list()[0]) };
    const found = await readHistory(historyInputOf(input), snapshots, saved);
    this.isForeign = fileHash !== undefined && (!found.match || this.mayBeOnlyCopy(found.match));
    // What the input holds is not lost.
    const isInput = location.isInput && fileHash === (this.seen?.fileHash ?? fileHash);
    this.losses = isInput || fileHash === undefined ? [] : await this.lossesIn(found);
    return found.history;
  }

  /** An earlier release did not record whether it had replaced its input. That matters if this input lacks any of it. */
  private mayBeOnlyCopy(snapshot: OutputSnapshot): boolean {
    if (snapshot.replacedInput !== undefined) return snapshot.replacedInput;
    if (this.location.isInput || /\.extracted\.\w+$/.test(this.location.name)) return false;
    return !new RowMatcher(snapshot, () => this.snapshots.rows(snapshot), this.input.table).hasAllRows();
  }

  private async lossesIn({ match, comparison, history }: FoundHistory): Promise<string[]> {
    if (!match) {
      if (this.snapshots.list().length > 0)
        return ["any corrections, as it cannot be read as the table that was written"];
      if (this.seen) return ["its contents, as it was saved during this run"];
      const names = targetsOf(this.input).map(({ name }) => name);
      const columns = (await this.read(undefined))?.columns ?? [];
      const isAnOutput = columnIndexes(names, columns).some((index) => index >= 0);
      return isAnOutput ? ["any corrections, as there is no record of what was written to it"] : [];
    }
    const counted: [number | undefined, string][] = [
      [comparison?.found.unknownRows, "rows that were added, or whose text was changed"],
      [comparison?.found.otherCells, "changed cells outside the extracted columns"],
      [comparison?.found.suggestions, "values typed as a suggestion, which count only in the property's own column"],
      [history.counts.lostRows, "edited rows that the input no longer has"],
      [history.counts.lostCells, "edited cells for which the input now has a value"],
    ];
    return [
      ...(comparison && isWorkbookName(this.location.name)
        ? ["any formatting, formulas and sheets that were added"]
        : []),
      ...counted.flatMap(([count, what]) => (count ? `${what} (${count})` : [])),
    ];
  }

  private async read(snapshot: OutputSnapshot | undefined): Promise<OpenTable | undefined> {
    const { location, input } = this;
    if (location.isInput && !this.seen) return input.table;
    const named = (columns: number[]): string[] => columns.map((column) => snapshot?.columns[column] ?? "");
    const required = snapshot ? named(snapshot.textColumns) : input.layout.inputs.map(({ name }) => name);
    const expected = [...required, ...named(snapshot?.targets.map(({ column }) => column) ?? [])];
    try {
      return await openTable(location.path, location.name, { required, expected });
    } catch (error) {
      if (!(error instanceof ExtractorError)) throw error;
      this.log.debug(error.message);
      return undefined;
    }
  }

  private keepCopy(): void {
    const { path, name } = this.location;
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

/** Undefined for a file that is missing or empty. */
export function fileHashOf({ path, name }: NamedFile): string | undefined {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return undefined;
  try {
    return sha256OfFile(path);
  } catch (error) {
    throw accessError("read", name, error);
  }
}

export function historyInputOf(input: InputTable): InputOfHistory {
  const { table, pipeline } = input;
  const targets = targetsOf(input).map(({ name, column }) => ({ name, column }));
  return { table, targets, conventions: pipeline.plan.guidance, answerKeyOf: (row) => answerKeyOf(input, row) };
}
