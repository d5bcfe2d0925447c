import { isPlainObject } from "../../base/data.js";
import type { Json } from "../../base/json.js";
import { formatValue } from "../terminal/format.js";

const LONGEST_TEXT = 200;

export function figure(share: number | null): string {
  return share === null ? "-" : share.toFixed(2);
}

export function formatItems(items: Json[]): string {
  const named = (item: Json): Json => (isPlainObject(item) && item.space ? `${item.space}:${item.externalId}` : item);
  return shortened(formatValue(items.map(named)));
}

export function shortened(text: string): string {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > LONGEST_TEXT ? `${characters.slice(0, LONGEST_TEXT).join("")}…` : characters.join("");
}
