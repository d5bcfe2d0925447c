// An audit's random order. This is priority sampling: any first part of the order is a sample whose chances are known.
import { hash } from "node:crypto";
import type { Draw } from "../../extract/merge/review.js";

/** A record with no amount is drawn as if it had this share of the mean, so that every record has a chance. */
const LEAST_SHARE_OF_MEAN = 0.1;

export interface Drawable {
  id: string;
  /** One for each record that a decision would cover. In an even draw they are all 1. */
  amounts: number[];
}

export type Drawn<Item> = Pick<Draw, "key" | "size" | "even_size"> & { item: Item };

const total = (numbers: number[]): number => numbers.reduce((sum, number) => sum + number, 0);
/** Short enough for a sheet's key. */
const short = (number: number): number => Number(number.toPrecision(7));

/** Each item comes early in proportion to its amounts. The order depends only on the seed, the ids and the amounts. */
export function drawOrder<Item extends Drawable>(items: Item[], seed: string): Drawn<Item>[] {
  const all = items.flatMap(({ amounts }) => amounts.map(Math.abs));
  const smallest = all.reduce((least, amount) => Math.min(least, amount), Infinity);
  // Rounded, so that a few new records leave the order as it is.
  const floor = Math.max(smallest, Number(((LEAST_SHARE_OF_MEAN * total(all)) / all.length).toPrecision(1))) || 1;
  const drawn = items.map((item) => {
    const size = short(total(item.amounts.map((amount) => Math.max(Math.abs(amount), floor))));
    const lot = (hash("sha256", `${seed} ${item.id}`, "buffer").readUIntBE(0, 6) + 1) / 2 ** 48;
    return { item, key: short(lot / size), size, even_size: short(floor * item.amounts.length) };
  });
  return drawn.sort((a, b) => a.key - b.key);
}

/** The chance that an item was drawn, where `last` ends the part of the order that was decided. */
export function chanceOf({ size }: Draw, last: Draw): number {
  return Math.min(1, size * (last.next ?? Infinity));
}

/** Whether it would also have been drawn with the least amount. Those items are an even sample of the records. */
export function isDrawnEvenly({ key, size, even_size }: Draw, last: Draw): boolean {
  return key * (size / even_size) <= (last.next ?? Infinity);
}
