import type { Json } from "../../base/json.js";
import type { StoredAnswer, TextState } from "../records.js";

export type Origin = [property: string, definition: string, by: string];
type PackedAnswer = [origin: number, value: Json, rest?: Partial<StoredAnswer>];
export type PackedState = [answers: PackedAnswer[], failure?: TextState["failure"]];

/** Nearly all answers share a few origins, so a packed answer names its own by its index in their list. */
export class StatePacker {
  constructor(readonly origins: Origin[] = []) {}

  pack({ answers, failure }: TextState): PackedState {
    const packed = Object.entries(answers).map(([name, { value, definition, by, ...rest }]): PackedAnswer => {
      const known = this.origins.findLastIndex((each) => each[0] === name && each[1] === definition && each[2] === by);
      const origin = known >= 0 ? known : this.origins.push([name, definition, by]) - 1;
      return Object.values(rest).some((each) => each !== undefined) ? [origin, value, rest] : [origin, value];
    });
    return failure ? [packed, failure] : [packed];
  }

  unpack([packed, failure]: PackedState): TextState {
    const answers: TextState["answers"] = {};
    for (const [origin, value, rest] of packed) {
      const [name, definition, by] = this.origins[origin] as Origin;
      answers[name] = { value, definition, by, ...rest };
    }
    return { answers, failure };
  }
}
