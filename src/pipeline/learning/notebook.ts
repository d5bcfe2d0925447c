import * as z from "zod";
import { isPlainObject } from "../../base/data.js";
import type { Cdf } from "../../cdf/client.js";
import type { Calibrations } from "../../learn/calibration/properties.js";
import type { Method, Obstacle } from "../../learn/index.js";
import type { StoredCheck } from "../../learn/training/checks.js";
import type { Position } from "../changes/feed.js";
import { type Parcel, parcelSchema, Shelf } from "../state/shelf.js";
import type { StateTables } from "../state/tables.js";
import type { TraceListing } from "../state/traces.js";

/** Only this program writes these, whole. */
const written = <T>(): z.ZodType<T> => z.custom<T>(isPlainObject);

/** By property name: how many records had a label, and how many a value that could not be one. */
export type LabelCounts = Record<string, { coded: number; corrected: number; unfit: number; untraced: number }>;
export type Outcomes = Record<string, { labels: number; texts: number; method?: Method; obstacle?: Obstacle }>;

const lessonSchema = z.object({
  /** A signature of what the labels were read and taught by. */
  basis: z.string(),
  generation: z.string(),
  time: z.string(),
  counts: written<LabelCounts>(),
  outcomes: written<Outcomes>(),
  /** `known` has a fingerprint of each node's labels, to notice a change by. */
  parcels: z.object({ learned: parcelSchema, known: parcelSchema }),
  /** How far changes have been looked for, and the fingerprints of the keys of the nodes that had one. */
  position: written<Position>(),
  changed: z.array(z.number()),
  /** The names of the coded nodes whose related texts may have changed, which the next call looks at. */
  touched: z.array(z.string()).optional(),
});

const unfinishedSchema = z.object({
  basis: z.string(),
  stage: z.enum(["watching", "reading", "fitting"]),
  position: written<Position>(),
  counts: written<LabelCounts>(),
  listing: written<TraceListing>().optional(),
  parcels: z.partialRecord(z.enum(["traces", "known", "samples", "teaching"]), parcelSchema),
});

/** What people's decisions came to when they were last read. `measured` names the calibrations that the audits joined. */
const reviewedSchema = z.object({
  readUntilMs: z.number(),
  signature: z.string(),
  measured: z.string(),
  calibrations: written<Calibrations>(),
});

const pageSchema = z.object({
  reviewed: reviewedSchema.optional().catch(undefined),
  lesson: lessonSchema.optional().catch(undefined),
  unfinished: unfinishedSchema.optional().catch(undefined),
  measured: z.object({ signature: z.string(), calibrations: written<Calibrations>() }).optional().catch(undefined),
});

const checksSchema = z.object({ checks: z.array(written<StoredCheck>()) });

export type StoredLesson = z.output<typeof lessonSchema>;
export type Unfinished = z.output<typeof unfinishedSchema>;
type Page = z.output<typeof pageSchema>;

/** The row `_learning`, and the bytes that it points at. One that is read-only, or has no store, keeps changes in memory. */
export class Notebook {
  /** Stored, and not yet pointed at. */
  private loose: Parcel[] = [];

  private constructor(
    private readonly shelf: Shelf,
    readonly isStored: boolean,
    public page: Page,
  ) {}

  static async open(tables: StateTables, cdf: Cdf, isReadOnly: boolean): Promise<Notebook> {
    const shelf = new Shelf(tables);
    return new Notebook(shelf, tables.isOn && !isReadOnly, (await shelf.row(cdf, "", pageSchema)) ?? {});
  }

  async bytes(cdf: Cdf, parcel: Parcel | undefined): Promise<Buffer | undefined> {
    return parcel && this.shelf.get(cdf, parcel);
  }

  /** The bytes count only once `write` has pointed at them. */
  async attach(cdf: Cdf, bytes: Uint8Array): Promise<Parcel> {
    const parcel = Shelf.parcelFor(bytes, [...parcelsIn(this.page), ...this.loose]);
    this.loose.push(parcel);
    if (this.isStored) await this.shelf.put(cdf, parcel, bytes);
    return parcel;
  }

  async write(cdf: Cdf, changes: Page): Promise<void> {
    const before = parcelsIn(this.page);
    const page = { ...this.page, ...changes };
    if (this.isStored) await this.shelf.putRow(cdf, "", page);
    this.page = page;
    this.loose = [];
    const unused = before.filter(({ slot }) => parcelsIn(page).every((parcel) => parcel.slot !== slot));
    if (this.isStored) await this.shelf.discard(cdf, unused);
  }

  /** The model's answers to coded records have a row for each definition, which outlasts lessons and resets. */
  async checks(cdf: Cdf, definition: string): Promise<StoredCheck[]> {
    return (await this.shelf.row(cdf, `checks.${definition}`, checksSchema))?.checks ?? [];
  }

  putChecks(cdf: Cdf, definition: string, checks: StoredCheck[]): Promise<void> {
    return this.shelf.putRow(cdf, `checks.${definition}`, { checks });
  }
}

function parcelsIn({ lesson, unfinished }: Page): Parcel[] {
  return [...Object.values(lesson?.parcels ?? {}), ...Object.values(unfinished?.parcels ?? {})];
}
