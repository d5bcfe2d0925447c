import { QUIRK_CHOICES } from "../../../src/cdf/emulator/quirks.js";
import { text, viewId } from "../../support/data-model.js";
import { World } from "../../support/world.js";
import { CDF_FAULTS, MODEL_FAULTS, processingOf, withDefaults, writeOptionsOf } from "../scenario.js";
import { GHOST, MODES } from "./texts.js";

const TARGETS = {
  mode: text,
  sureness: { type: { type: "float64" } },
  provenance: { type: { type: "json" } },
};

/** One property learns. In its `past`, the pipeline ran with no learning, and its model left ghosts. */
export function drawScenario(dice, seed) {
  const hasProvenance = dice.chance(0.5);
  const rule = {
    name: "mode",
    mode: dice.pick(["add_new_only", "overwrite"]),
    protects: dice.chance(0.3),
    refreshes: dice.chance(0.35),
  };
  return {
    rules: [seed % 7 < 3 ? withDefaults(rule, seed) : rule],
    inputs: ["description"],
    learnFrom: dice.chance(0.6) ? "mode" : "coded",
    minAccuracy: dice.pick([undefined, 0.7, 0.8, 0.8, 0.9]),
    /** How often the model is right. Without it there is none. */
    modelSkill: dice.pick([undefined, undefined, 0.3, 0.9]),
    past: dice.chance(0.6) && { hasProvenance: hasProvenance && dice.chance(0.5), clearsHistory: dice.chance(0.3) },
    firstLabels: dice.pick([4, 20, 50, 80]),
    vagueShare: dice.pick([0.1, 0.3]),
    targetView: dice.chance(0.35) ? "Extracted" : "WorkOrder",
    hasProvenance,
    hasConfidence: dice.chance(0.5),
    redacts: dice.chance(0.3),
    mayCreateNodes: false,
    processing: {
      changeFeed: dice.chance(0.4) ? "sync" : "watermark",
      batchSize: dice.pick([3, 10, 100]),
      llmBatchSize: dice.pick([3, 10]),
      concurrency: dice.pick([2, 8, 32]),
      lagSeconds: dice.pick([30, 120, 600]),
    },
    spending: { maxModelCallsPerRun: dice.chance(0.15) ? dice.between(8, 20) : undefined },
    quirks: Object.fromEntries(Object.entries(QUIRK_CHOICES).map(([name, choices]) => [name, dice.pick(choices)])),
    cdfFaults: dice.some(CDF_FAULTS, 0.5),
    modelFaults: dice.some(MODEL_FAULTS, 0.5),
    reviewing: dice.pick([0, 0.5, 1]),
    meddling: dice.pick([0, 0.2, 0.5]),
  };
}

export function openWorld(scenario, seed) {
  const world = new World({ seed, quirks: scenario.quirks, properties: { ...TARGETS, coded: text } });
  world.defineView("Asset", { name: text });
  if (scenario.targetView !== "WorkOrder") world.defineView(scenario.targetView, TARGETS);
  return world;
}

export function configOf(scenario) {
  const { rules, isPast, past, targetView } = scenario;
  const learning = !isPast && {
    learnFrom: scenario.learnFrom,
    minAccuracy: scenario.minAccuracy,
    confidenceProperty: scenario.hasConfidence ? "sureness" : undefined,
  };
  const property = { property: "mode", allowedValues: [...MODES, GHOST], ...learning };
  return {
    llm: isPast || scenario.modelSkill ? undefined : { provider: "none" },
    targetView: targetView === "WorkOrder" ? undefined : viewId(targetView),
    extraction: {
      redact: scenario.redacts ? ["email"] : [],
      provenanceProperty: (isPast ? past : scenario).hasProvenance ? "provenance" : undefined,
      properties: [{ ...property, ...writeOptionsOf(rules[0]) }],
    },
    processing: processingOf(scenario),
    spending: scenario.spending,
  };
}
