import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { PropertyType } from "../../cdf/types.js";
import type { LockedDatabase } from "./sqlite.js";

/** A row as it was written, and who gave its cells. The numbers are columns. */
export interface WrittenRow {
  cells: string[];
  /** The extractor's values. */
  own?: number[];
  /** What a person set or cleared in the output. */
  edited?: number[];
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
export interface Edition extends OutputShape {
  id: number;
  ownCells: number;
  editedRows: number;
  /** Absent until the file is known to be in place. */
  fileHash?: string;
  /** No review decision has been stored since the file was written. */
  hasAllDecisions?: boolean;
  replacedInput?: boolean;
}

const PARTS_A_WRITE = 20;

/** An edition is stored before its file is put in place, and the one before it is dropped after. */
export class Editions {
  constructor(private readonly database: LockedDatabase) {}

  /** Newest first. There are several only after a kill, which leaves open which of them the file is. */
  list(): Edition[] {
    const sql = "SELECT json_group_array(json(about)) FROM (SELECT about FROM editions ORDER BY id DESC)";
    return this.database.json<Edition[]>(sql) ?? [];
  }

  *rows({ id }: Edition): Generator<WrittenRow[]> {
    const parts = this.database.json<number[]>("SELECT json_group_array(id) FROM written_rows WHERE edition = ?", id);
    for (const part of parts ?? []) {
      const packed = this.database.value<string>("SELECT rows FROM written_rows WHERE id = ?", part) ?? "";
      yield JSON.parse(inflateRawSync(Buffer.from(packed, "base64")).toString());
    }
  }

  /** Passes the rows on while it records them. The edition counts once the last has passed. */
  async *record<Batch extends { written: WrittenRow[] }>(
    shape: OutputShape,
    batches: AsyncIterable<Batch>,
  ): AsyncGenerator<Batch> {
    const { database } = this;
    database.run("DELETE FROM written_rows WHERE edition NOT IN (SELECT id FROM editions)");
    const edition = { ...shape, id: (this.list()[0]?.id ?? 0) + 1, ownCells: 0, editedRows: 0 };
    let parts: string[] = [];
    const store = (): void => {
      const sql = "INSERT INTO written_rows (edition, rows) SELECT CAST(? AS INTEGER), value FROM json_each(?)";
      database.run(sql, edition.id, JSON.stringify(parts));
      parts = [];
    };
    for await (const batch of batches) {
      for (const { own, edited } of batch.written) {
        edition.ownCells += own?.length ?? 0;
        edition.editedRows += Number(edited !== undefined);
      }
      parts.push(deflateRawSync(JSON.stringify(batch.written), { level: 2 }).toString("base64"));
      if (parts.length >= PARTS_A_WRITE) store();
      yield batch;
    }
    store();
    this.save(edition);
  }

  /** The newest edition is the file, so the others go. */
  confirmNewest(fileHash: string | undefined, replacedInput: boolean): void {
    const [newest] = this.list();
    if (!newest) return;
    this.database.transaction(() => {
      this.save({ ...newest, fileHash, replacedInput, hasAllDecisions: true });
      this.database.run("DELETE FROM editions WHERE id != ?", newest.id);
      this.database.run("DELETE FROM written_rows WHERE edition != ?", newest.id);
    });
  }

  markLackingDecisions(): void {
    for (const edition of this.list()) this.save({ ...edition, hasAllDecisions: false });
  }

  /** For editions whose file never came to be. */
  discardAfter(edition: Edition | undefined): void {
    this.database.run("DELETE FROM editions WHERE id > ?", edition?.id ?? 0);
  }

  private save(edition: Edition): void {
    this.database.run("INSERT OR REPLACE INTO editions VALUES (?, ?)", edition.id, JSON.stringify(edition));
  }
}

/** The columns that are not simply the input's, and so cannot tell one row from another. */
export function writtenColumns({ targets, addedColumns, errorColumn = -1, noteColumns = [] }: OutputShape): number[] {
  return [...targets.map(({ column }) => column), ...addedColumns, errorColumn, ...noteColumns];
}
