import * as z from "zod";
import { isPlainObject } from "../../base/data.js";
import type { LabelCounts, Position } from "../../dataset/training/data.js";
import type { Blobs, TrainingStore } from "../../dataset/training/store.js";
import type { Calibrations } from "../calibration/properties.js";
import type { Uncoded } from "../calibration/shift.js";
import { TrainedModel } from "../learners/trained-model.js";
import type { Method, Obstacle } from "../learners/types.js";

/** Only this program writes these, whole. */
const written = <T>(): z.ZodType<T> => z.custom<T>(isPlainObject);

/** By property name: how many labels and distinct texts trained, and how. */
export type Outcomes = Record<string, { labels: number; texts: number; method?: Method; obstacle?: Obstacle }>;

const lastTraining = z.object({
  /** The Dataset's `version`. */
  basis: z.string().optional(),
  generation: z.string().optional(),
  time: z.string(),
  counts: written<Record<string, LabelCounts>>(),
  outcomes: written<Outcomes>(),
  /** A hash of the training sets. */
  labels: z.string().optional(),
  /** When all labels were last read, and a hash of the review decisions then. */
  readMs: z.number().catch(0),
  decisions: z.string().optional(),
  /** How far the Dataset has been searched for changed labels since, and fingerprints of the ids that had one. */
  position: written<Position>().optional(),
  changed: z.array(z.number()).catch([]),
});

/** A training that a run's time budget cut short. */
const unfinished = z.object({
  basis: z.string().optional(),
  generation: z.string().optional(),
  readMs: z.number(),
  decisions: z.string(),
  position: written<Position>().optional(),
  /** How many runs have finished reading, and were cut short while fitting. */
  attempts: z.number(),
});

/** What the review decisions came to at `readMs`, for the model and the calibrations that `basis` names. */
const reviewed = z.object({
  basis: z.string(),
  readMs: z.number(),
  /** About how many the model was not trained on. */
  changed: z.number(),
  /** With the audits. */
  calibrations: written<Calibrations>(),
});

const stateSchema = z.object({
  /** The trained model's. State without one has a model that holds texts. */
  format: z.number().optional().catch(undefined),
  lesson: lastTraining.optional().catch(undefined),
  unfinished: unfinished.optional().catch(undefined),
  reviewed: reviewed.optional().catch(undefined),
  /** By property name, for the calibrations that the signature names. */
  uncoded: z.object({ signature: z.string(), scores: written<Record<string, Uncoded>>() }).optional().catch(undefined),
  /** Without the audits. The signature names the model and the definitions that were measured. */
  measured: z.object({ signature: z.string(), calibrations: written<Calibrations>() }).optional().catch(undefined),
});

export type LastTraining = z.output<typeof lastTraining>;
export type Reviewed = z.output<typeof reviewed>;
export type Unfinished = z.output<typeof unfinished>;
type State = z.output<typeof stateSchema>;

/** What is stored about training. One that is read-only keeps its changes in memory. */
export class TrainingState {
  private constructor(
    readonly store: TrainingStore,
    private readonly isReadOnly: boolean,
    public now: State,
  ) {}

  static async open(store: TrainingStore, isReadOnly: boolean): Promise<TrainingState> {
    return new TrainingState(store, isReadOnly, stateSchema.safeParse(await store.state()).data ?? {});
  }

  get last(): LastTraining | undefined {
    return this.now.lesson;
  }

  async update(changes: State, blobs?: Blobs): Promise<void> {
    const next = { ...this.now, ...changes };
    if (!this.isReadOnly) await this.store.save(next, blobs);
    this.now = next;
  }

  /** Undefined where it is missing, damaged or of another format. */
  async trainedModel(): Promise<TrainedModel | undefined> {
    const bytes = await this.store.blob("learned");
    return bytes && TrainedModel.load(bytes);
  }
}
