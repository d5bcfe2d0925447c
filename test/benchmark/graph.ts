import { defineGraph, ref } from "../support/graph.js";
import { answerFor, BULK, deploy, load, ORDER_PROPERTIES, workOrder } from "./plant.js";
import { MODEL_MS } from "./stage.js";
import { atLeast, atMost, count, percent, under } from "./targets.js";

const EACH = 5;
const LIMIT_A_SECOND = (32 * BULK.processing.llmBatchSize * 1000) / MODEL_MS;
const EDIT = " A second crew found more damage.";
const textProperty = ["description", "operations.description"];

const operation = (index, remark = "") => ({
  externalId: `op-${index}`,
  values: {
    order: ref(`wo-${Math.floor(index / EACH)}`),
    description: `Step ${index}: isolate, open and inspect.${remark}`,
  },
});

/** Whether an order holds the answer to all its texts, with or without the edit of its first operation. */
const isAnswered = (remark) => (values) => {
  const first = (Number(/\d+/.exec(values.description)[0]) - 4_000_000) * EACH;
  const steps = Array.from({ length: EACH }, (_, step) => {
    return `operations.description[${step + 1}]: ${operation(first + step, step === 0 ? remark : "").values.description}`;
  });
  return values.component === answerFor([`description: ${values.description}`, ...steps].join("\n")).component;
};

/** With no lag, so that what was just loaded or written is behind the cursor after one call. */
async function plantOf(bench, orders) {
  const stage = await bench.open();
  defineGraph(stage.project, ORDER_PROPERTIES);
  deploy(stage.project, { processing: { ...BULK.processing, lagSeconds: 0 }, textProperty });
  load(stage.project, orders, workOrder);
  load(stage.project, orders * EACH, operation, { view: "Operation" });
  return stage;
}

async function settledPlantOf(bench, orders) {
  const stage = await plantOf(bench, orders);
  const settle = () => stage.measure({ habits: { latencyMs: 0 }, isGood: isAnswered("") });
  for (let run = await settle(); run.written > 0 || !run.isCaughtUp || run.skipped > 0; ) run = await settle();
  return stage;
}

export const GRAPH_CASES = {
  related: {
    title: "20,000 orders with five operations each",
    async measure(bench) {
      const orders = 20_000 * bench.scale;
      const run = await (await plantOf(bench, orders)).measure({ count: orders, isGood: isAnswered("") });
      const verdicts = [
        atLeast(0.85, run.rate / LIMIT_A_SECOND, percent, "of the model's limit"),
        under(150, (run.requests * 1000) / orders, count, "requests for each 1,000 orders"),
      ];
      return { run, verdicts };
    },
  },
  "related-edits": {
    title: "An idle call, then 50 edited operations, among 500,000",
    async measure(bench) {
      const orders = 100_000 * bench.scale;
      const stage = await settledPlantOf(bench, orders);
      const idle = await stage.measure({ count: 0 });
      load(stage.project, 50, (index) => operation(index * (orders / 50) * EACH, EDIT), { view: "Operation" });
      const run = await stage.measure({ count: 50, isGood: isAnswered(EDIT) });
      const verdicts = [
        under(15 + 3, idle.requests, count, "requests when idle"),
        atMost(50, run.calls[0].asked, count, "records asked"),
        under(200, run.requests, count, "requests"),
      ];
      return { run, verdicts };
    },
  },
};
