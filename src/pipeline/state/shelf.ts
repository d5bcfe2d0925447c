import { hash } from "node:crypto";
import * as z from "zod";
import type { Cdf } from "../../cdf/client.js";
import type { RawTable } from "../../cdf/raw.js";
import { LEARNING_KEY } from "./metadata.js";
import type { StateTables } from "./tables.js";

/** As base64 this is 2,000,000 characters, and RAW takes 2,621,440 in a value. */
const PART_BYTES = 1_500_000;

/** Where some bytes lie. The hash tells if a part is missing, or was overwritten by a call that overlapped. */
export const parcelSchema = z.object({
  slot: z.int().nonnegative(),
  parts: z.int().min(0).max(1000),
  sha256: z.string(),
});
export type Parcel = z.output<typeof parcelSchema>;

/**
 * The rows of the instance table that hold what was learned. Bytes go into a slot that nothing points at, and count
 * once a row does, so a kill leaves the earlier ones whole. Slots are used again, so it leaves no growing litter.
 */
export class Shelf {
  private readonly table: RawTable<object>;

  constructor(private readonly tables: StateTables) {
    this.table = tables.table();
  }

  /** The row `_learning`, or `_learning.<name>`. Undefined where it is missing or malformed. */
  async row<T>(cdf: Cdf, name: string, schema: z.ZodType<T>): Promise<T | undefined> {
    return schema.safeParse(await this.tables.needed(() => this.table.get(cdf, keyOf(name)))).data;
  }

  async putRow(cdf: Cdf, name: string, columns: object): Promise<void> {
    await this.tables.needed(() => this.table.put(cdf, [{ key: keyOf(name), columns }]));
  }

  /** Undefined unless the bytes are just as they were stored. */
  async get(cdf: Cdf, parcel: Parcel): Promise<Buffer | undefined> {
    const rows = await Promise.all(
      namesOf(parcel).map((name) => this.row(cdf, name, z.object({ base64: z.string() }))),
    );
    const bytes = Buffer.concat(rows.map((row) => Buffer.from(row?.base64 ?? "", "base64")));
    return hash("sha256", bytes) === parcel.sha256 ? bytes : undefined;
  }

  static parcelFor(bytes: Uint8Array, inUse: Parcel[]): Parcel {
    let slot = 0;
    while (inUse.some((parcel) => parcel.slot === slot)) slot++;
    return { slot, parts: Math.ceil(bytes.length / PART_BYTES), sha256: hash("sha256", bytes) };
  }

  async put(cdf: Cdf, parcel: Parcel, bytes: Uint8Array): Promise<void> {
    const write = (name: string, part: number): Promise<void> => {
      const base64 = Buffer.from(bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES)).toString("base64");
      return this.putRow(cdf, name, { base64 });
    };
    await Promise.all(namesOf(parcel).map(write));
  }

  async discard(cdf: Cdf, parcels: Parcel[]): Promise<void> {
    await this.tables.wanted("delete what was learned earlier", cdf, () =>
      this.table.delete(cdf, parcels.flatMap(namesOf).map(keyOf)),
    );
  }
}

const keyOf = (name: string): string => (name ? `${LEARNING_KEY}.${name}` : LEARNING_KEY);

function namesOf({ slot, parts }: Parcel): string[] {
  return Array.from({ length: parts }, (_, part) => `${slot}.${part}`);
}
