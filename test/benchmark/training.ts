import { MODES, orders } from "../support/coded.js";
import { viewId } from "../support/data-model.js";
import { load, PIPELINE } from "./plant.js";
import { atMost, count, holds, under } from "./targets.js";

const REMARK =
  ". Found on the night round. Isolate the unit, inspect it, replace worn parts and test it before it goes back into service.";

/** A view in which people have coded every `nth` record. The values written must be those that the texts were made from. */
export async function codedView(bench, size, nth, minAccuracy = 0.9) {
  const stage = await bench.open();
  const property = { property: "component", allowedValues: MODES, minAccuracy };
  const config = {
    llm: { provider: "none" },
    view: viewId("WorkOrder"),
    extraction: { textProperty: "description", properties: [property] },
    processing: { batchSize: 100, lagSeconds: 0 },
  };
  stage.project.api("POST", "/extpipes", { items: [{ externalId: PIPELINE, name: PIPELINE }] });
  stage.project.api("POST", "/extpipes/config", { externalId: PIPELINE, config: JSON.stringify(config) });
  const all = orders(size + 1);
  const nodeAt = (index, isCoded) => {
    const { text, mode } = all[index];
    return {
      externalId: `wo-${index}`,
      values: { description: text + REMARK, site: mode, ...(isCoded && { component: mode }) },
    };
  };
  load(stage.project, size, (index) => nodeAt(index, index % nth === 0));
  return {
    project: stage.project,
    measure: (options) => stage.measure({ isGood: ({ site, component }) => site === component, ...options }),
    addOne: () => load(stage.project, 1, () => nodeAt(size, false)),
  };
}

export const TRAINING_CASES = {
  "teach-large": {
    title: "The first call on 500,000 nodes, of which people have coded 100,000",
    async measure(bench) {
      const run = await (await codedView(bench, 500_000 * bench.scale, 5)).measure();
      const [{ learning }] = run.calls;
      const verdicts = [
        holds(learning?.[0].coded === 100_000 * bench.scale && run.written > 0, "trained in the first call"),
        under(512, run.megabytes, count, "MB"),
        atMost(540, run.seconds, count, "s"),
      ];
      return { run, verdicts };
    },
  },
  "teach-idle": {
    title: "An idle call, and one new record, among 20,000 coded ones",
    async measure(bench) {
      const view = await codedView(bench, 20_000 * bench.scale, 1);
      const first = await view.measure({ count: 0 });
      const idle = await view.measure({ count: 0 });
      view.addOne();
      const run = await view.measure({ count: 1 });
      const taughtAt = ({ calls }) => calls[0].learning[0].taughtAt;
      const verdicts = [
        atMost(18, idle.requests, count, "requests when idle"),
        atMost(40, run.requests, count, "requests for the new record"),
        holds(taughtAt(run) === taughtAt(first), "taught only once"),
      ];
      return { run, note: `training took ${first.seconds.toFixed(1)} s`, verdicts };
    },
  },
};
