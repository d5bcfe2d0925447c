import { deserialize, serialize } from "node:v8";
import type { Row } from "./row.js";

/** A table's rows, to go through many times. Serialised, they take a third of the memory, and need no second parsing. */
export class PackedRows {
  private readonly packed: Buffer[] = [];
  bytes = 0;

  add(rows: Row[]): void {
    // A copy, as the serialiser leaves spare room.
    const batch = Buffer.from(serialize(rows));
    this.packed.push(batch);
    this.bytes += batch.length;
  }

  *batches(): Generator<Row[]> {
    for (const batch of this.packed) {
      const rows: Row[] = deserialize(batch);
      // Texts are packed only once.
      for (const row of rows) row.typed &&= row.typed.map((cell, at) => cell ?? (row.cells[at] || null));
      yield rows;
    }
  }
}
