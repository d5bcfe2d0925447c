import type { Json } from "../../base/json.js";
import type { Guidance } from "./types.js";

export type Conventions = Pick<Guidance, "decimalSeparator" | "dateOrder" | "timeZone" | "units"> & {
  /** The value is a person's label, or was learned from one. "Unknown" is then a class. */
  isLabel?: boolean;
};

/** The one thing that a raw value can mean, or the rest of a sentence about it that says why there is none. */
export type Reading<T extends Json = Json> = { value: T } | { problem: string };

const LONGEST_SHOWN = 80;

/** Whether arrays and objects nest more than `levels` deep. It looks no further, so any input is safe. */
export function nestsDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeperThan(inner, levels - 1));
}

/** A short, quoted form for a fault's message, which is also shown to the model. */
export function shown(value: unknown): string {
  if (nestsDeeperThan(value, 8)) return "The value";
  const text = typeof value === "string" || typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.length > LONGEST_SHOWN ? `${[...text.slice(0, LONGEST_SHOWN)].slice(0, -1).join("")}…` : text;
}

/** Letters and digits only, in lower case: what is left of a name when case and separators are ignored. */
export function bare(text: string): string {
  return text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}\p{M}]/gu, "");
}
