import { QUIRK_CHOICES } from "../../src/cdf/emulator/quirks.js";
import { SPACE, text, textList, viewId, WORK_ORDER } from "../support/data-model.js";
import { defineGraph } from "../support/graph.js";
import { World } from "../support/world.js";

export const CDF_FAULTS = [
  "throttle",
  "error-before",
  "error-after",
  "reset-before",
  "reset-after",
  "stall-before",
  "stall-after",
  "slow",
  "slow-reply",
  "garbled",
];
export const MODEL_FAULTS = [
  "throttle",
  "error",
  "error-after",
  "stall",
  "slow",
  "garbled",
  "truncated",
  "omission",
  "quota",
];

const PROPERTIES = [
  { name: "component" },
  { name: "priority" },
  { name: "tags", isList: true },
  { name: "asset", isLink: true },
  { name: "assets", isLink: true, isList: true },
];

const TARGETS = {
  component: text,
  priority: { type: { type: "int32" } },
  tags: textList,
  asset: { type: { type: "direct" } },
  assets: { type: { type: "direct", list: true } },
  processedAt: { type: { type: "timestamp" } },
  provenance: { type: { type: "json" } },
};

/** The config, the project's quirks and the kinds of trouble of one seed. Each seed leaves some kinds out. */
export function drawScenario(dice, seed) {
  const chosen = dice.some(PROPERTIES, 0.55);
  const drawn = (chosen.length > 0 ? chosen : [dice.pick(PROPERTIES)]).map((property) => ({
    ...property,
    mode: dice.pick(["add_new_only", "overwrite", "append", property.isList ? "append" : "overwrite"]),
    protects: dice.chance(0.3),
    refreshes: dice.chance(0.35),
  }));
  const rules = seed % 7 < 3 ? drawn.map((rule) => withDefaults(rule, seed)) : drawn;
  const size = sizeOf(seed);
  return {
    rules,
    size,
    /** The long text, where it is read, is that of an operation. */
    hasChildren: seed % 2 === 1,
    /** An edge leads to it, in place of a relation that it holds. */
    hasEdges: seed % 4 === 3,
    hasParkedFailures: seed % 3 === 1,
    inputs: dice.chance(0.4) ? ["description", "longText"] : ["description"],
    targetView: dice.chance(0.35) ? "Extracted" : "WorkOrder",
    redacts: dice.chance(0.3),
    hasProvenance: dice.chance(0.3),
    hasTimestamp: dice.chance(0.3),
    hasFilter: dice.chance(0.2),
    offersChoices: dice.chance(0.5),
    mayCreateNodes: dice.chance(0.5),
    processing: {
      changeFeed: dice.chance(0.4) ? "sync" : "watermark",
      batchSize: dice.pick([1, 3, 10, 100]),
      llmBatchSize: dice.pick([1, 1, 3, 10]),
      concurrency: dice.pick([1, 2, 8, 32]),
      lagSeconds: dice.pick([30, 120, 600]),
      maxAttempts: dice.pick([1, 2, 2, 3]),
      modelTimeoutSeconds: dice.pick([20, 90]),
    },
    spending: {
      maxModelCallsPerRun: dice.chance(0.15) ? dice.between(8, 20) : undefined,
      maxTokensPerRun: dice.chance(0.08) ? dice.between(3000, 8000) : undefined,
      maxModelCallsPerMonth: dice.chance(0.08) ? dice.between(3, 25) : undefined,
    },
    quirks: Object.fromEntries(Object.entries(QUIRK_CHOICES).map(([name, choices]) => [name, dice.pick(choices)])),
    cdfFaults: dice.some(CDF_FAULTS, 0.5),
    modelFaults: dice.some(MODEL_FAULTS, 0.5),
    poisonShare: dice.pick([0, 0, 0.1, 0.3]),
    meddling: dice.pick([0, 0.2, 0.5, 0.9]),
  };
}

/** Neither option is set, and in a third of these seeds no mode is named. */
export function withDefaults(rule, seed) {
  const isUnnamed = seed % 7 === 0;
  const mode = isUnnamed ? "add_new_only" : rule.mode;
  return { ...rule, mode, isUnnamed, isDefault: true, protects: false, refreshes: isUnnamed || mode === "overwrite" };
}

export function writeOptionsOf({ mode, isUnnamed, isDefault, protects, refreshes }) {
  const options = !isDefault && { protectManualEdits: protects, refreshOwnValues: refreshes };
  return { writeMode: isUnnamed ? undefined : mode, ...options };
}

/** The large plants cost the most, so they come at fixed intervals and any range of seeds gets its share. */
function sizeOf(seed) {
  if (seed % 200 === 0) return seed % 400 === 0 ? "spread" : "tied";
  return seed % 20 === 0 ? "pages" : "small";
}

export const readsChildren = ({ hasChildren, inputs }) => hasChildren && inputs.includes("longText");

export function openWorld(scenario, seed) {
  const world = new World({ seed, quirks: scenario.quirks, properties: TARGETS, config: configOf(scenario) });
  world.defineView("Asset", { name: text });
  if (readsChildren(scenario)) defineGraph(world.project, { ...WORK_ORDER, ...TARGETS });
  if (scenario.targetView !== "WorkOrder") world.defineView(scenario.targetView, TARGETS);
  return world;
}

/** Where a read without a space times out, the config names the plant's. */
export function processingOf({ processing, quirks }) {
  return { ...processing, spaces: quirks.readWithoutSpace === "timesOut" ? [SPACE] : [] };
}

function configOf(scenario) {
  const lookup = { view: viewId("Asset"), matchOn: ["name"], offerChoices: scenario.offersChoices };
  return {
    targetView: scenario.targetView === "WorkOrder" ? undefined : viewId(scenario.targetView),
    extraction: {
      textProperty: readsChildren(scenario)
        ? ["description", scenario.hasEdges ? "notes.text" : "operations.description"]
        : scenario.inputs,
      redact: scenario.redacts ? ["email"] : [],
      provenanceProperty: scenario.hasProvenance ? "provenance" : undefined,
      aiTimestampProperty: scenario.hasTimestamp ? "processedAt" : undefined,
      properties: scenario.rules.map((rule) => ({
        property: rule.name,
        ...writeOptionsOf(rule),
        lookup: rule.isLink ? lookup : undefined,
      })),
    },
    processing: {
      ...processingOf(scenario),
      filters: scenario.hasFilter ? [{ property: "site", value: "north" }] : [],
    },
    spending: scenario.spending,
  };
}
