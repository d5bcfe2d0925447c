import { isoTime } from "../../base/clock.js";
import type { ThresholdPolicy } from "../../extract/merge/types.js";
import { withLookupsDefined } from "../../extract/plan/definition.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { RunContext } from "../select/context.js";
import type { Store } from "../state/store.js";
import { undoneTest } from "../state/undo-notice.js";

export function contextOf(call: Call, { config, plan }: Pipeline, store: Store, policy?: ThresholdPolicy): RunContext {
  const { runId, clock, log, stop } = call;
  const { trackTextChanges, onDefinitionChange } = config.stateStore;
  const generation = store.metadata.generation ?? "";
  const cdf = call.cdf();
  let isSuspect: ReturnType<typeof undoneTest> | undefined;
  return {
    ...{ config, store, clock, log, stop },
    plan: { ...plan, rules: withLookupsDefined(plan.rules, store.metadata.first_lookups) },
    validity: {
      generation,
      trackTextChanges,
      reextractOnDefinitionChange: onDefinitionChange === "reextract",
      policy,
    },
    deadline: call.budget.asking,
    cdf: (phase) => (phase ? call.cdf(phase) : cdf),
    async mayBeUndone(node) {
      if (store.tables.isOn || !config.stateStore.enabled) return false;
      isSuspect ??= undoneTest(cdf, call.pipelineId, log);
      return (await isSuspect)(node);
    },
    stamp: () => ({ runId, time: isoTime(cdf.serverNow()) }),
    attempt: () => ({ generation, runId, nowMs: cdf.serverNow(), maxAttempts: config.processing.maxAttempts }),
  };
}
