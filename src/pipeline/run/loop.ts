import { InFlight } from "../../base/in-flight.js";
import { valuesIn } from "../../cdf/ids.js";
import type { Node } from "../../cdf/types.js";
import type { Plan } from "../../extract/plan/plan.js";
import { relatedCharacters } from "../../extract/related/related.js";
import type { Checkpoints } from "../commit/checkpoints.js";
import { CommitQueue } from "../commit/queue.js";
import type { RunContext } from "../select/context.js";
import type { NodeBatch } from "../select/scan.js";
import { Selector } from "../select/selector.js";
import { rowKey } from "../state/tables.js";
import { Answers } from "./answers.js";
import type { RunProgress } from "./progress.js";

/** Select, predict, commit. Each record goes through by itself, and many go at once. An early end is in `stop`. */
export async function runLoop(context: RunContext, progress: RunProgress, checkpoints: Checkpoints): Promise<void> {
  const { plan, stop, deadline } = context;
  const { scan, predictor, counter } = progress;
  const selector = new Selector(context);
  const answers = new Answers(context, progress.trained ?? predictor);
  const inFlight = new InFlight(predictor.capacity);
  const commits = new CommitQueue(context, inFlight);

  /** True when the cursor may pass the node. */
  async function extract(node: Node, { isRetry, rows }: NodeBatch): Promise<boolean> {
    const selected = await selector.select(node, rows?.get(rowKey(node)));
    if (!selected) counter.skip();
    if (!selected || (selected.isRetryDue && !isRetry)) return true;
    const answered = await answers.predict(selected);
    counter.add(await commits.commit(answered));
    return answered.isComplete;
  }

  async function follow(batches: AsyncIterable<NodeBatch>): Promise<void> {
    for await (const batch of batches) {
      const { nodes, finish } = batch;
      let open = nodes.length;
      if (open === 0) finish();
      for (const node of nodes) {
        await inFlight.room();
        deadline.throwIfOver();
        if (stop.isRequested) return;
        const task = async (): Promise<void> => {
          if ((await extract(node, batch)) && --open === 0) finish();
          checkpoints.request();
          progress.announce();
        };
        inFlight.start(rowKey(node), charactersOf(node, plan), () => task().catch(stop.request));
      }
    }
  }

  // Retries come late, so that records that keep failing never hold up new changes.
  const decided = scan.decided(() => counter.counts.updated > 0);
  for (const batches of [scan.decidedEarlier(), scan.changes(), scan.held(), scan.retries(), decided]) {
    if (!stop.isRequested) await follow(batches).catch(stop.request);
    await inFlight.drained();
  }
  await scan.finish().catch(stop.request);
}

function charactersOf(node: Node, { view, inputs }: Plan): number {
  const values = valuesIn(node, view);
  return inputs.reduce((sum, name) => sum + String(values[name]).length, relatedCharacters(node));
}
