import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { COMMAND_CASES } from "./commands.js";
import { EXPORT_CASES } from "./export.js";
import { EXTRACT_CASES } from "./extract.js";
import { GRAPH_CASES } from "./graph.js";
import { OPEN_CASES } from "./open.js";
import { BULK, deploy, load, SITES, workOrder } from "./plant.js";
import { REVIEW_CASES } from "./review.js";
import { MODEL_MS } from "./stage.js";
import { atLeast, atMost, count, holds, percent, perSecond, under } from "./targets.js";
import { TRAINING_CASES } from "./training.js";

/*
 * A case returns its `run` and the `verdicts` on it. `states` names the kept projects that it opens, and `needs` the
 * cases that it is compared with. A rate is records written, over the time from a process's start to its exit.
 */

const EDIT = " Update: a second crew found more damage.";

const limitOf = (admitted, llmBatchSize = 1) => (admitted * llmBatchSize * 1000) / MODEL_MS;

async function backfill(bench, records, config, admitted, habits) {
  const stage = await bench.open();
  deploy(stage.project, config);
  load(stage.project, records * bench.scale, workOrder);
  return stage.measure({ admitted, habits, count: records * bench.scale });
}

function baseline(llmBatchSize) {
  return {
    title: `Baseline: one model call at a time, ${llmBatchSize} a prompt`,
    async measure(bench) {
      return { run: await backfill(bench, 20 * llmBatchSize, { processing: { concurrency: 1, llmBatchSize } }) };
    },
  };
}

function ofLimit(share, run, admitted, llmBatchSize) {
  const limit = limitOf(admitted, llmBatchSize);
  return atLeast(share, run.rate / limit, percent, `of the model's ${perSecond(limit)}`);
}

const seldomThrottled = ({ throttled, modelCalls }) =>
  under(0.05, throttled / (throttled + modelCalls), percent, "of requests throttled");

function defaultBackfill(llmBatchSize) {
  return {
    title: `Backfill at ${llmBatchSize} a prompt, default concurrency`,
    needs: [`baseline-${llmBatchSize}`],
    async measure(bench, slow) {
      const run = await backfill(bench, 2000 * llmBatchSize, { processing: { llmBatchSize } });
      const note = `${(run.rate / slow.rate).toFixed(1)} times the baseline`;
      const requests = under(212, (run.requests / run.written) * 1000, count, "requests for each 1,000 records");
      return { run, note, verdicts: [ofLimit(0.95, run, 32, llmBatchSize), requests] };
    },
  };
}

function idle(state, size) {
  return {
    title: `Idle call on a view of ${size}`,
    states: [state],
    async measure(bench) {
      const run = await (await bench.open(state)).measure({ count: 0 });
      const verdicts = [
        atMost(0, run.modelCalls, count, "model calls"),
        atMost(0, run.applies, count, "writes to nodes"),
        under(15, run.requests, count, "requests"),
      ];
      return { run, verdicts };
    },
  };
}

export const CASES = {
  "baseline-1": baseline(1),
  "baseline-10": baseline(10),
  "backfill-1": defaultBackfill(1),
  "backfill-10": defaultBackfill(10),
  "backfill-short": {
    title: "A backfill of 25 s at 10 a prompt, in which the start and the end count",
    async measure(bench) {
      const run = await backfill(bench, 8000, { processing: { llmBatchSize: 10 } });
      return { run, verdicts: [ofLimit(0.93, run, 32, 10)] };
    },
  },
  throttled: {
    title: "The provider admits only 8, and nobody configured that",
    async measure(bench) {
      const run = await backfill(bench, 500, {}, 8);
      return { run, verdicts: [ofLimit(0.8, run, 8), seldomThrottled(run)] };
    },
  },
  "retry-after": {
    title: "The provider admits 16, and tells the rest to wait 5 s",
    async measure(bench) {
      const run = await backfill(bench, 2000, {}, 16, { retryAfter: 5 });
      return { run, verdicts: [ofLimit(0.85, run, 16), seldomThrottled(run)] };
    },
  },
  tokens: {
    title: "The provider allows 200,000 tokens a minute, and says so in its headers",
    async measure(bench) {
      const tokensPerMinute = 200_000;
      const run = await backfill(bench, 2000, {}, 32, { tokensPerMinute });
      const allowed = tokensPerMinute * (1 + run.seconds / 60);
      return { run, verdicts: [atLeast(0.9, run.tokens / allowed, percent, "of the tokens"), seldomThrottled(run)] };
    },
  },
  stragglers: {
    title: "One model call in 50 takes twenty times as long",
    async measure(bench) {
      const run = await backfill(bench, 6000, {}, 32, { slowEvery: 50 });
      return { run, verdicts: [ofLimit(0.9, run, 32 / ((49 + 20) / 50))] };
    },
  },
  errors: {
    title: "One model call in 20 fails with a 500",
    async measure(bench) {
      const run = await backfill(bench, 2000, {}, 32, { failEvery: 20 });
      return { run, verdicts: [ofLimit(0.9, run, 32 * (19 / 20))] };
    },
  },
  large: {
    title: "100,000 distinct records, 10 a prompt, batchSize 100",
    async measure(bench) {
      const run = await backfill(bench, 100_000, BULK);
      const verdicts = [
        atMost(540, run.seconds, count, "s in one call"),
        under(300, run.megabytes, count, "MB"),
        under(100, (run.requests / run.written) * 1000, count, "requests for each 1,000 records"),
      ];
      return { run, verdicts };
    },
  },
  "idle-small": idle("small", "10,000"),
  "idle-large": idle("whole", "1,000,000"),
  "clean-up": {
    title: "The daily clean-up of a view of 1,000,000",
    states: ["whole"],
    async measure(bench) {
      const run = await (await bench.open("whole")).measure({ count: 0, cleansUp: true });
      return { run, verdicts: [under(1500, run.requests, count, "requests"), under(400, run.megabytes, count, "MB")] };
    },
  },
  edits: {
    title: "50 edits among 1,000,000",
    states: ["whole"],
    async measure(bench) {
      const stage = await bench.open("whole");
      for (let edit = 0; edit < 50; edit++) {
        load(stage.project, 1, () => workOrder(edit * 20_000 * bench.scale + 7, EDIT));
      }
      const run = await stage.measure({ count: 50 });
      const verdicts = [atMost(50, run.asked, count, "records asked"), under(100, run.requests, count, "requests")];
      return { run, verdicts };
    },
  },
  parked: {
    title: "An idle call, and 10 edits, beside 50,000 parked failures",
    states: ["parked"],
    async measure(bench) {
      const stage = await bench.open("parked");
      const run = await stage.measure({ count: 0 });
      load(stage.project, 10, (index) => workOrder(index, EDIT));
      const edits = await stage.measure({ count: 10 });
      const verdicts = [
        under(15, run.requests, count, "requests when idle"),
        under(100, run.kilobytes, count, "kB read when idle"),
        under(100, edits.requests, count, "requests for the edits"),
        under(500, edits.kilobytes, count, "kB read for the edits"),
      ];
      return { run, verdicts };
    },
  },
  middle: {
    title: "A call in the middle of a 1,000,000 backfill",
    states: ["half"],
    needs: ["large"],
    async measure(bench, large) {
      const run = await (await bench.open("half")).measure({ payload: { maxRuntimeSeconds: bench.middleSeconds } });
      const verdicts = [
        atLeast(0.85, run.rate / large.rate, percent, "of the rate at 100,000"),
        under(400, run.megabytes, count, "MB"),
      ];
      return { run, verdicts };
    },
  },
  touched: {
    title: "A source sync touches 400,000 of 1,000,000 nodes and changes no text",
    states: ["touched"],
    async measure(bench) {
      const run = await (await bench.open("touched")).measure({ count: 0 });
      const verdicts = [
        atMost(0, run.modelCalls, count, "model calls"),
        holds(run.isCaughtUp && run.skipped === 400_000 * bench.scale, "caught up in one call"),
      ];
      return { run, note: `${count(run.skipped)} nodes passed over`, verdicts };
    },
  },
  wide: {
    title: "concurrency 128, the provider admitting as many",
    async measure(bench) {
      const run = await backfill(bench, 8000, { processing: { concurrency: 128 } }, 128);
      return { run, verdicts: [ofLimit(0.85, run, 128)] };
    },
  },
  partitions: {
    title: "4 partitions at concurrency 32, the provider admitting 128",
    needs: ["backfill-1"],
    async measure(bench, single) {
      const stage = await bench.open();
      const pipelines = SITES.map((partition) => deploy(stage.project, { partition }));
      load(stage.project, 8000 * bench.scale, workOrder);
      const run = await stage.measure({ admitted: 128, pipelines, count: 8000 * bench.scale });
      const verdict = atLeast(3.5, run.rate / single.rate, (times) => times.toFixed(2), "times one pipeline");
      return { run, note: `CDF throttled ${run.cdfThrottled} requests`, verdicts: [verdict] };
    },
  },
  excavator: {
    title: "5,482 excavator work orders, 10 a prompt",
    whyNot: (bench) => !bench.excavator && "give the path of excavator_work_orders.csv with --excavator",
    async measure(bench) {
      const rows = parse(readFileSync(bench.excavator), { columns: true, bom: true });
      const stage = await bench.open();
      deploy(stage.project, BULK);
      load(stage.project, rows.length, (index) => ({
        externalId: rows[index].externalId,
        values: { description: rows[index].description },
      }));
      const run = await stage.measure({ count: 5482 });
      return { run, verdicts: [atMost(4682, run.asked, count, "records asked")] };
    },
  },
  links: {
    title: "10,000 records linked against 500,000 assets",
    states: ["assets"],
    async measure(bench) {
      const stage = await bench.open("assets");
      deploy(stage.project, { ...BULK, hasLinks: true });
      load(stage.project, 10_000 * bench.scale, workOrder);
      const run = await stage.measure({ count: 10_000 * bench.scale, hasLinks: true });
      const verdict = under(100, (run.requests / run.written) * 1000, count, "requests for each 1,000 records");
      return { run, verdicts: [verdict] };
    },
  },
  ...GRAPH_CASES,
  ...TRAINING_CASES,
  ...EXTRACT_CASES,
  ...EXPORT_CASES,
  ...REVIEW_CASES,
  ...OPEN_CASES,
  ...COMMAND_CASES,
};
