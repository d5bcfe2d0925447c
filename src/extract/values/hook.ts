import type { Json } from "../../base/json.js";

/** A value that has passed the extractor's own checks, and is about to be given out or written. */
export interface Proposal {
  /** As the config names it. */
  property: string;
  /** Never null. A list comes whole. */
  value: Json;
  /** The record's text as the model sees it, so redacted. */
  text: string;
  source: "learned" | "model";
}

/** Nothing accepts the value. A `value` replaces it, and null means that there is none. The model is told of `reject`. */
// biome-ignore lint/suspicious/noConfusingVoidType: a hook that only looks has no return statement.
export type HookReply = void | undefined | { value: Json } | { reject: string };

export type Validate = (proposal: Proposal) => HookReply | PromiseLike<HookReply>;
