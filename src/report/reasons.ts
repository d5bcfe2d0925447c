import type { ReportValue } from "../dataset/listing.js";
import type { Reason } from "../extract/merge/need.js";

const REASONS: Record<Reason, string> = {
  answered: "answered earlier",
  no_text: "no text",
  has_value: "has a value, so not asked",
  protected: "someone's edit is protected",
  held: "held, as it is not measured to reach minAccuracy",
  decided: "decided by a person",
  undone: "undone",
};

/** A few words on a property that did not simply get a new value. */
export function remarkOn({ fault, reason, isChanged, after, suggestion = null }: ReportValue): string {
  if (fault) return `${fault.cause}: ${fault.message}`;
  if (reason) return REASONS[reason];
  if (isChanged !== false || suggestion !== null) return "";
  return after === null ? "nothing found" : "unchanged";
}
