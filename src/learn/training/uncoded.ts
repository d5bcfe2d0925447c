// Scores a sample of the uncoded records before any of them is answered.

import { lookUp } from "../../base/data.js";
import type { ListedRecord } from "../../dataset/training/data.js";
import { memoryTrainingStore } from "../../dataset/training/store.js";
import { recordText } from "../../extract/prompt/build.js";
import { calibrateAll } from "../calibration/properties.js";
import { differs, type Scoring, scoringOf, type UncodedScores, uncodedScoresOf } from "../calibration/shift.js";
import type { LabelCollector } from "../labels/collect.js";
import { pack, unpack } from "../learners/pack.js";
import { inHashOrder } from "../learners/random.js";
import { templateHash } from "../learners/text.js";
import type { TrainedModel } from "../learners/trained-model.js";
import { textReader } from "./examples.js";
import type { TrainingContext } from "./retrain.js";
import { TrainingState } from "./state.js";
import { differenceWarning } from "./summary.js";

const SAMPLE_SIZE = 1000;
/** A run's few new records would vanish among a large Dataset's, so the latest are also judged by themselves. */
const LATEST_SIZE = 100;
/** Each file is a download. */
const SAMPLE_SIZE_WITH_FILES = 100;

/** `scoring` is absent until the record is scored, and null where its answer is "no value". */
type Entry = ListedRecord & { scoring?: (Scoring & { template: string }) | null };
type Tally = { sample: Entry[]; latest: Entry[] };

type TallyContext = Omit<TrainingContext, "host">;

interface UncodedInputs {
  hasModel: boolean;
  /** This run has read all the labels. */
  isReread: boolean;
  trained(): Promise<TrainedModel>;
  labels(): Promise<LabelCollector | undefined>;
}

/** A Dataset with a `version` gives only its new records, so its tally runs on from run to run. */
export async function tallyUncoded(context: TallyContext, inputs: UncodedInputs): Promise<void> {
  const { data, plan, state } = context;
  const { measured, uncoded } = state.now;
  if (!measured) return;
  const names = Object.keys(measured.calibrations);
  const isRunning = data.version !== undefined && uncoded !== undefined;
  const isOutdated = !isRunning || uncoded.signature !== measured.signature;
  // Only minAccuracy needs the evidence before each write. A warning can wait for the next full reading.
  const isNewOnly = isRunning && plan.rules.some(({ learning }) => learning?.minAccuracy);
  if (!isOutdated && !isNewOnly && !inputs.isReread) return;
  const size = plan.related.hasFiles ? SAMPLE_SIZE_WITH_FILES : SAMPLE_SIZE;
  const lowest = (entries: Entry[]): Entry[] => inHashOrder(distinct(entries), ({ id }) => id, 3).slice(0, size);

  let labels: LabelCollector | undefined;
  const uncodedOf = async (name: string, entries: Entry[]): Promise<Entry[]> => {
    if (entries.length > 0) labels ??= await inputs.labels();
    return entries.filter(({ id }) => !labels?.isCoded(name, id));
  };
  const arrivals = new Map(names.map((name) => [name, [] as Entry[]]));
  for await (const records of data.records({ isNewOnly })) {
    for (const [name, own] of arrivals) arrivals.set(name, lowest([...own, ...(await uncodedOf(name, records))]));
  }
  if (!isOutdated && [...arrivals.values()].every((own) => own.length === 0)) return;

  const bytes = isRunning ? await state.store.blob("uncoded") : undefined;
  const stored = bytes && unpack<Record<string, Tally>>(bytes);
  const tallies = new Map<string, Tally>();
  for (const [name, given] of arrivals) {
    const earlier = async (part: keyof Tally): Promise<Entry[]> =>
      (await uncodedOf(name, lookUp(stored, name)?.[part] ?? [])).map((one) => (isOutdated ? { id: one.id } : one));
    const own = given.map((record) => ({ ...record }));
    const latest = distinct([...(await earlier("latest")), ...(isNewOnly ? own.slice(0, LATEST_SIZE) : [])]);
    const sample = lowest([...(await earlier("sample")), ...own]);
    tallies.set(name, { sample, latest: latest.slice(-LATEST_SIZE) });
  }
  if (!(await scoreEntries(context, inputs, tallies)) && !isOutdated) return;

  const scoresOf = (entries: Entry[]): UncodedScores =>
    uncodedScoresOf(entries.flatMap(({ scoring }) => scoring ?? []));
  const scores = [...tallies].map(([name, own]) => [
    name,
    { sample: scoresOf(own.sample), latest: scoresOf(own.latest) },
  ]);
  await state.update(
    { uncoded: { signature: measured.signature, scores: Object.fromEntries(scores) } },
    data.version && { uncoded: pack(Object.fromEntries(tallies)) },
  );
}

/** A warning for each property whose uncoded records look different from its coded ones. It stores nothing. */
export async function differenceWarnings(
  { data, plan }: Omit<TallyContext, "state">,
  trained: TrainedModel,
  labels: LabelCollector,
): Promise<string[]> {
  const calibrations = calibrateAll(await data.learnables(), trained, undefined, []);
  const state = await TrainingState.open(memoryTrainingStore(), true);
  await state.update({ measured: { signature: "", calibrations } });
  const inputs = { hasModel: false, isReread: true, trained: async () => trained, labels: async () => labels };
  await tallyUncoded({ data, plan, state }, inputs);
  return Object.entries(calibrations).flatMap(([name, { coded }]) =>
    differs({ coded, uncoded: lookUp(state.now.uncoded?.scores, name) }) ? differenceWarning(name) : [],
  );
}

/** Gives each entry that lacks one its scoring, and tells whether there was any. */
async function scoreEntries(
  { data, plan, state }: TallyContext,
  { trained, hasModel }: UncodedInputs,
  tallies: Map<string, Tally>,
): Promise<boolean> {
  const open = [...tallies].flatMap(([name, { sample, latest }]) =>
    [...new Set([...sample, ...latest])].flatMap((entry) => (entry.scoring === undefined ? { name, entry } : [])),
  );
  if (open.length === 0) return false;
  const unread = new Set(open.flatMap(({ entry }) => (entry.inputs ? [] : entry.id)));
  const texts = unread.size > 0 ? await textReader(data, plan.guidance)([...unread]) : undefined;
  const { properties } = await trained();
  for (const { name, entry } of open) {
    const text = entry.inputs ? recordText(entry.inputs(), plan.guidance) : texts?.get(entry.id);
    const judge = lookUp(state.now.measured?.calibrations, name);
    const scoring = text && judge && scoringOf(judge, properties.get(name)?.answer(text), hasModel);
    entry.scoring = scoring ? { ...scoring, template: templateHash(text) } : null;
  }
  return true;
}

/** The first entry of each id. */
function distinct(entries: Entry[]): Entry[] {
  const ids = new Set<string>();
  return entries.filter(({ id }) => ids.size < ids.add(id).size);
}
