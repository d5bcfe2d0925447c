import { lookUp } from "../../base/data.js";
import { fingerprint } from "../../base/digest-index.js";
import { staleConfidences } from "../../extract/merge/authorship.js";
import { targetValue, valueKey } from "../../extract/merge/compare.js";
import { needOf } from "../../extract/merge/decide.js";
import type { PropertyStates } from "../../extract/merge/property-state.js";
import { isListed, isProvenanceStale } from "../../extract/merge/provenance.js";
import type { Snapshot } from "../../extract/merge/types.js";
import { decisionSignature, type Plan } from "../../extract/plan/plan.js";
import { UNSETTLED } from "../state/rows.js";
import type { RunContext } from "./context.js";

/** A digest covers all that decides whether a node needs work, so a node that matches its stored one needs none. */
export class Digests {
  private readonly salt: string;

  constructor(private readonly context: RunContext) {
    const { config, plan, validity } = context;
    this.salt = validity.generation + decisionSignature(config, plan.rules, validity.reextractOnDefinitionChange);
  }

  of(key: string, snapshot: Snapshot): number {
    const { rules, provenanceProperty: property } = this.context.plan;
    const targets = rules.map(({ target, type }) => valueKey(targetValue(snapshot, target), type));
    const listed = property ? rules.map(({ target }) => isListed(targetValue(snapshot, property), target)) : [];
    const coded = Object.entries(snapshot.coded ?? {}).map((entry) => JSON.stringify(entry));
    return fingerprint(
      [this.salt, key, snapshot.createdTime, snapshot.textHash, ...targets, ...listed, ...coded].join("\n"),
    );
  }

  /** The digest to store with these states: one that the node matches only if nothing is left to do. */
  toStore(key: string, snapshot: Snapshot | undefined, states: PropertyStates): number {
    if (!snapshot || snapshot.fault) return UNSETTLED;
    const { plan, validity } = this.context;
    const stamp = this.context.stamp();
    const isSettled = plan.rules.every((rule) => {
      const stored = lookUp(states, rule.name);
      const { kind, state } = needOf(rule, snapshot, stored, validity, stamp);
      return kind === "nothing" && state?.target === stored?.target;
    });
    return isSettled && !needsBookkeeping(plan, snapshot, states) ? this.of(key, snapshot) : UNSETTLED;
  }
}

export function needsBookkeeping(
  { rules, provenanceProperty }: Plan,
  snapshot: Snapshot,
  states: PropertyStates,
): boolean {
  if (staleConfidences(rules, states, snapshot).length > 0) return true;
  if (provenanceProperty === undefined) return false;
  return isProvenanceStale(rules, states, snapshot, targetValue(snapshot, provenanceProperty));
}
