import type { Json } from "../../base/json.js";
import { sourceOf, type ValueSource } from "../values/source.js";
import { isEmpty } from "./compare.js";
import { answerIn, isHeld, type PropertyState } from "./property-state.js";

/** Who gave a stored answer, how sure it is, and its value if that is held. Previews, reports and exports all ask here. */
export function originOfAnswer(state: PropertyState | undefined): {
  source?: ValueSource;
  confidence?: number;
  suggestion?: Json;
} {
  const answer = answerIn(state);
  if (!answer || isEmpty(answer.value)) return {};
  const { model, confidence, value } = answer;
  return {
    source: sourceOf(model),
    ...(confidence !== undefined && { confidence }),
    ...(isHeld(state) && { suggestion: value }),
  };
}
