import { lookUp, signatureOf } from "../../base/data.js";
import type { Rule } from "../../extract/merge/types.js";
import type { Predictor } from "../../extract/predictor.js";
import { type Calibrations, calibrateAll } from "../../learn/calibration/properties.js";
import type { TrainedModel } from "../../learn/index.js";
import { type ModelChecks, measureModel, stillToAsk } from "../../learn/training/checks.js";
import { hasModel } from "../../models/create.js";
import type { Classroom } from "./classroom.js";
import type { Notebook, StoredLesson } from "./notebook.js";

/** How long a paid answer may wait to be stored. */
const LINGER_MS = 1000;

/** Changes with whatever a calibration rests on. */
export function measureSignature({ rules, pipeline }: Classroom, { basis, parcels }: StoredLesson): string {
  return signatureOf([
    basis,
    parcels.learned.sha256,
    hasModel(pipeline.config) && rules.map(({ definition }) => definition),
  ]);
}

/** Calibrates a lesson. Without a `model` to ask, it goes by the stored checks, and lists the coded texts still to ask about. */
export async function measure(
  room: Classroom,
  notebook: Notebook,
  learned: TrainedModel,
  model: Predictor | undefined,
): Promise<{ calibrations: Calibrations; openChecks: Record<string, string[]> }> {
  const learnables = await room.learnables();
  if (!hasModel(room.pipeline.config))
    return { calibrations: calibrateAll(learnables, learned, undefined), openChecks: {} };
  const stored = await Promise.all(room.rules.map((rule) => notebook.checks(room.call.cdf(), keyOf(room, rule))));
  const earlier = Object.fromEntries(room.rules.map(({ name }, index) => [name, stored[index] ?? []]));
  const checks = model ? await askModel(room, notebook, learned, model, earlier) : earlier;
  const open = [...learned.properties].map(([name, property]) => [
    name,
    model ? [] : stillToAsk(property.heldOut(), lookUp(checks, name) ?? []).map(({ text }) => text),
  ]);
  return { calibrations: calibrateAll(learnables, learned, checks), openChecks: Object.fromEntries(open) };
}

/** Stores the answers as they come. Throws the cause if the call stops first. */
async function askModel(
  room: Classroom,
  notebook: Notebook,
  learned: TrainedModel,
  model: Predictor,
  earlier: ModelChecks,
): Promise<ModelChecks> {
  const { clock, stop, log, budget } = room.call;
  const storedCounts = new Map(Object.entries(earlier).map(([name, { length }]) => [name, length]));
  async function store(checks: ModelChecks): Promise<void> {
    for (const rule of room.rules) {
      const own = [...(lookUp(checks, rule.name) ?? [])];
      if (own.length === storedCounts.get(rule.name)) continue;
      await notebook.putChecks(room.call.cdf("committing"), keyOf(room, rule), own);
      storedCounts.set(rule.name, own.length);
    }
  }

  let storing: Promise<unknown> = Promise.resolve();
  let cancelTimer: (() => void) | undefined;
  let done = 0;
  const checks = await measureModel(model, await room.learnables(), learned, earlier, stop, (soFar) => {
    if (done === 0) log.info("Measuring the model on coded records.");
    room.onProgress({ stage: "measuring", done: ++done });
    cancelTimer ??= clock.after(LINGER_MS, () => {
      cancelTimer = undefined;
      storing = storing.then(() => store(soFar)).catch(stop.request);
    });
  });
  cancelTimer?.();
  await storing;
  await store(checks);
  if (stop.isRequested) throw stop.cause;
  budget.asking.signal.throwIfAborted();
  return checks;
}

/** A check is known by its text, so it also rests on how texts are worded. */
function keyOf({ wording }: Classroom, { definition }: Rule): string {
  return signatureOf([definition, wording]);
}
