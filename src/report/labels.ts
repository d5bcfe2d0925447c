import { isPlainObject, type Json } from "../base/json.js";
import { nodeName } from "../cdf/ids.js";

/** A value, or an item of a list, as people read it. */
export function labelOf(item: Json): string {
  if (!isPlainObject(item)) return String(item);
  const { space, externalId, ...rest } = item;
  const isLink = typeof space === "string" && typeof externalId === "string" && Object.keys(rest).length === 0;
  return isLink ? nodeName({ space, externalId }) : JSON.stringify(item);
}

export function recordName({ space, externalId }: { space?: string; externalId: string }): string {
  return space === undefined ? externalId : nodeName({ space, externalId });
}

/** Most lists of labels have one or none, and are then not copied. */
export const distinct = (labels: string[]): string[] => (labels.length > 1 ? [...new Set(labels)] : labels);
