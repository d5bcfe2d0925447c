import type { Json } from "../base/json.js";
import type { Column, Listing } from "../dataset/listing.js";
import { isEmpty } from "../extract/merge/compare.js";
import { labelOf } from "./labels.js";

/** A column with more values than this is no use for splitting a chart, unless the user says so. */
const MOST_CATEGORIES = 200;

export function isNumber({ type }: Column): boolean {
  return /^(int|float)/.test(type.type) && !type.list;
}

/** Finds the columns that are worth a place on the page, and holds no others in memory. */
export class PageColumns {
  /** By place, for the other columns that are still in the running. */
  private readonly valuesSeen = new Map<number, Set<string>>();
  private readonly named = new Set<number>();

  constructor(
    private readonly listing: Listing,
    names: (string | undefined)[],
    addsOthers: boolean,
  ) {
    for (const [place, column] of listing.columns.entries()) {
      const isCandidate = addsOthers && !listing.inputs.includes(column.name) && column.type.type !== "json";
      if (names.includes(column.name)) this.named.add(place);
      else if (isCandidate) this.valuesSeen.set(place, new Set());
    }
  }

  see(cells: Json[]): Json[] {
    return cells.map((cell, place) => {
      const seen = this.valuesSeen.get(place);
      if (isEmpty(cell) || !(seen || this.named.has(place))) return null;
      // Any number of amounts is as good as one.
      seen?.add(typeof cell === "number" ? "" : labelOf(cell));
      if (seen && seen.size > MOST_CATEGORIES && !isNumber(this.listing.columns[place] as Column))
        this.valuesSeen.delete(place);
      return this.redacted(cell);
    });
  }

  kept(records: number): { column: Column; place: number }[] {
    const isUseful = (column: Column, values = 0): boolean => values > 0 && (isNumber(column) || values < records);
    return this.listing.columns
      .map((column, place) => ({ column, place }))
      .filter(({ column, place }) => this.named.has(place) || isUseful(column, this.valuesSeen.get(place)?.size));
  }

  private redacted(cell: Json): Json {
    if (Array.isArray(cell)) return cell.map((item) => this.redacted(item));
    return typeof cell === "string" ? this.listing.redact(cell) : cell;
  }
}
