import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { PropertyType } from "../../cdf/types.js";
import { hashOfCell } from "./cell-hash.js";
import type { LockedDatabase } from "./sqlite.js";

/** What a person set or cleared in one cell. It follows its row for as long as the row is there. */
export interface Correction {
  cell: string;
  /** Hashes of the values that people took out of this cell. */
  removed?: string[];
  /** The row has had another text since, so the write mode decides what a new answer does to it. */
  isOutdated?: boolean;
  /** It was made in an earlier output that is the input, and is read from there in each run. */
  isFromInput?: boolean;
}

/** A review decision as a cell showed it. `key` is that of the text that was decided. */
export type Decided = Pick<Correction, "cell" | "removed"> & { key: string };

/** A row as it was written, and who gave its cells. The numbers are columns. */
export interface WrittenRow {
  /** Those of the text columns are stored as hashes. */
  cells: string[];
  /** The extractor's values. */
  own?: number[];
  /** What a person set or cleared in the output. */
  edited?: number[];
  /** Also where a later answer has filled or replaced the cell. Format 2 has only `edited`. */
  corrections?: Record<number, Correction>;
  decided?: Record<number, Decided>;
  /** What the input held in the extracted columns, where that was not blank. */
  given?: Record<number, string>;
  /** The input no longer has this row. It is remembered for its edits, and is not in the file. */
  isAway?: true;
}

/** The columns of an output, and what each is for. */
export interface OutputShape {
  columns: string[];
  textColumns: number[];
  targets: { column: number; type: PropertyType }[];
  /** The columns that only people fill, and that the input lacks. */
  addedColumns: number[];
  errorColumn?: number;
  /** The confidence, source and suggestion beside each property that learns. */
  noteColumns?: number[];
  decimalSeparator: "." | ",";
}

/** One writing of the output. Comparing the file with it shows what people have changed since. */
export interface OutputSnapshot extends OutputShape {
  id: number;
  ownCells: number;
  /** Rows with an edit, a correction or a decision. */
  editedRows: number;
  /** Absent until the file is known to be in place. */
  fileHash?: string;
  /** No review decision has been stored since the file was written. */
  hasAllDecisions?: boolean;
  replacedInput?: boolean;
  /** The file that it was made from, as it was then. `name` starts from the output's folder. */
  input?: { name: string; fileHash?: string };
}

/** A release that reads up to format 2 would take hashed texts for changed ones, and drop their corrections. */
export const HASHED_TEXTS_FORMAT = 3;
const PARTS_A_WRITE = 20;

/** A snapshot is stored before its file is put in place, and the one before it is dropped after. */
export class OutputSnapshots {
  constructor(private readonly database: LockedDatabase) {}

  /** Newest first. There are several only after a kill, which leaves open which of them the file is. */
  list(): OutputSnapshot[] {
    const sql = "SELECT json_group_array(json(about)) FROM (SELECT about FROM editions ORDER BY id DESC)";
    return this.database.json<OutputSnapshot[]>(sql) ?? [];
  }

  *rows({ id }: OutputSnapshot): Generator<WrittenRow[]> {
    const parts = this.database.json<number[]>("SELECT json_group_array(id) FROM written_rows WHERE edition = ?", id);
    for (const part of parts ?? []) {
      const packed = this.database.value<string>("SELECT rows FROM written_rows WHERE id = ?", part) ?? "";
      yield JSON.parse(inflateRawSync(Buffer.from(packed, "base64")).toString());
    }
  }

  /** Passes the rows on while it records them. The snapshot counts once the last has passed. */
  async *record<Batch extends { written: WrittenRow[] }>(
    shape: OutputShape,
    batches: AsyncIterable<Batch>,
  ): AsyncGenerator<Batch> {
    const { database } = this;
    database.run(`PRAGMA user_version = ${HASHED_TEXTS_FORMAT}`);
    database.run("DELETE FROM written_rows WHERE edition NOT IN (SELECT id FROM editions)");
    const snapshot = { ...shape, id: (this.list()[0]?.id ?? 0) + 1, ownCells: 0, editedRows: 0 };
    let parts: string[] = [];
    const store = (): void => {
      const sql = "INSERT INTO written_rows (edition, rows) SELECT CAST(? AS INTEGER), value FROM json_each(?)";
      database.run(sql, snapshot.id, JSON.stringify(parts));
      parts = [];
    };
    for await (const batch of batches) {
      const rows = batch.written.map((row) => {
        snapshot.ownCells += row.own?.length ?? 0;
        snapshot.editedRows += Number(hasPeoplesWork(row));
        return {
          ...row,
          cells: row.cells.map((cell, at) => (shape.textColumns.includes(at) ? hashOfCell(cell) : cell)),
        };
      });
      parts.push(deflateRawSync(JSON.stringify(rows), { level: 2 }).toString("base64"));
      if (parts.length >= PARTS_A_WRITE) store();
      yield batch;
    }
    store();
    this.save(snapshot);
  }

  /** The newest snapshot is the file, so the others go. */
  confirmNewest(about: Pick<OutputSnapshot, "fileHash" | "replacedInput" | "input">): void {
    const [newest] = this.list();
    if (!newest) return;
    this.database.transaction(() => {
      this.save({ ...newest, ...about, hasAllDecisions: true });
      this.database.run("DELETE FROM editions WHERE id != ?", newest.id);
      this.database.run("DELETE FROM written_rows WHERE edition != ?", newest.id);
    });
  }

  markLackingDecisions(): void {
    for (const snapshot of this.list()) this.save({ ...snapshot, hasAllDecisions: false });
  }

  /** For snapshots whose file never came to be. */
  discardAfter(snapshot: OutputSnapshot | undefined): void {
    this.database.run("DELETE FROM editions WHERE id > ?", snapshot?.id ?? 0);
  }

  private save(snapshot: OutputSnapshot): void {
    this.database.run("INSERT OR REPLACE INTO editions VALUES (?, ?)", snapshot.id, JSON.stringify(snapshot));
  }
}

/** The columns that are not simply the input's, and so cannot tell one row from another. */
export function writtenColumns({ targets, addedColumns, errorColumn = -1, noteColumns = [] }: OutputShape): number[] {
  return [...targets.map(({ column }) => column), ...addedColumns, errorColumn, ...noteColumns];
}

export function hasPeoplesWork({ edited, corrections, decided }: WrittenRow): boolean {
  return (edited ?? corrections ?? decided) !== undefined;
}
