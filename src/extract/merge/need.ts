import type { Json } from "../../base/json.js";
import type { Fault } from "../values/types.js";
import type { Ownership } from "./merge.js";
import type { Held, Pending, PropertyState, Success } from "./property-state.js";

/** Why a property needs nothing. */
export type Reason = "answered" | "no_text" | "has_value" | "protected" | "undone" | "held" | "decided";

/** What one property of one node needs. `state` is the stored one, brought up to date. */
export type Need =
  | { kind: "nothing"; reason: Reason; state?: PropertyState }
  /** `withdraw`: the text is now blank, so our values go without a question. `withdraws` go if the new answer is held. */
  | { kind: "ask" | "withdraw"; ownership: Ownership; state?: PropertyState; withdraws?: Json[] }
  | { kind: "write" | "refill"; state: Pending }
  | { kind: "relink"; state: Success }
  /** More was learned since the answer was held, or a person has coded the record, so it is judged again, with no model request. */
  | { kind: "judge"; state: Held; withdraws?: Json[] }
  /** The stored state cannot be read, and only a person can repair it. */
  | { kind: "repair"; fault: Fault; state?: undefined };
