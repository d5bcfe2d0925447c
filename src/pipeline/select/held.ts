import { lookUp } from "../../base/data.js";
import type { Node } from "../../cdf/types.js";
import { predatesAudit } from "../../extract/merge/audited.js";
import { needOfHeld } from "../../extract/merge/decide.js";
import type { ThresholdPolicy } from "../../extract/merge/types.js";
import type { Metadata } from "../state/metadata.js";
import type { InstanceRow } from "../state/row-codec.js";
import { idOf } from "../state/rows.js";
import { rowKey } from "../state/tables.js";
import type { RunContext } from "./context.js";
import { selectedNodes } from "./retries.js";

export type HeldJudgement = Metadata["held_judgement"];

/** A digest does not cover the threshold. When that moves, the rows are gone through once for their held values. */
export function judgementFor(stored: HeldJudgement, policy: ThresholdPolicy | undefined): HeldJudgement {
  const signature = policy?.signature;
  if (stored?.signature === signature) return stored;
  const isNothingHeld = !stored || (stored.is_done && stored.signature === undefined);
  return { signature, is_done: isNothingHeld && Object.keys(policy?.audits ?? {}).length === 0 };
}

/** The nodes with a held value that may now be released, with their rows, and the cursor of the page after. */
export async function* heldRecords(
  context: RunContext,
  from: string | undefined,
): AsyncGenerator<{ nodes: Node[]; rows: Map<string, InstanceRow>; cursor?: string }> {
  const { plan, store, validity } = context;
  const isOpen = ({ properties }: InstanceRow): boolean =>
    plan.rules.some((rule) => {
      const state = lookUp(properties, rule.name);
      // A killed run may have released it, and the cursor will not bring its node back.
      if (state?.status === "pending") return true;
      if (state?.target.own.length && predatesAudit(rule, state, validity)) return true;
      return state?.status === "held" && needOfHeld(rule, state, validity).kind !== "nothing";
    });
  for await (const page of store.rows.from(context.cdf(), from, "rewriting")) {
    const open = page.rows.filter(isOpen);
    const rows = new Map(open.map((row) => [rowKey(idOf(row)), row]));
    yield { nodes: await selectedNodes(context, open.map(idOf)), rows, cursor: page.cursor };
  }
}
