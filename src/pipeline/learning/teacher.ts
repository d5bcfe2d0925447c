import { isoTime } from "../../base/clock.js";
import { DigestIndex, fingerprint } from "../../base/digest-index.js";
import { Stopped } from "../../base/errors.js";
import { sleep } from "../../base/waiting.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName, parseNodeName } from "../../cdf/ids.js";
import type { NodeId } from "../../cdf/types.js";
import { Teaching, type TrainedModel } from "../../learn/index.js";
import { labelsOn, labelsSince, type NodeLabels } from "../select/labels.js";
import { rowKey } from "../state/tables.js";
import type { Traces } from "../state/traces.js";
import type { Classroom } from "./classroom.js";
import type { Notebook, Outcomes, StoredLesson, Unfinished } from "./notebook.js";
import { LabelReading } from "./reading.js";

/** Teaching again pays once this share of the labels has changed, or a day after any has. */
const CHANGED_SHARE = 0.02;
const DAY_MS = 24 * 3_600_000;
/** Past this many coded records with a change in a related node, teaching again costs less than looking at each. */
const MOST_TOUCHED = 2000;
const BREATH_MS = 100;

type Draft = Omit<Unfinished, "basis" | "parcels"> & {
  bytes: Partial<Record<keyof Unfinished["parcels"], Uint8Array>>;
};
type Material = Pick<Unfinished, "position" | "counts"> & { teaching: Teaching; known: Uint8Array };

/** Keeps the stored lesson up to date with people's labels. Work that the budget cuts short is stored, and resumed. */
export class Teacher {
  /** Set where this call has taught. */
  learned?: TrainedModel;
  /** The call ended before the lesson did, and has brought it nearer. */
  hasAdvanced = false;
  private readonly unfinished?: Unfinished;
  private index?: { sha256: string; known: Promise<DigestIndex> };

  constructor(
    private readonly room: Classroom,
    private readonly notebook: Notebook,
  ) {
    const { unfinished } = notebook.page;
    this.unfinished = unfinished?.basis === room.basis ? unfinished : undefined;
  }

  /** The stored lesson, if it is for this config. */
  get lesson(): StoredLesson | undefined {
    const { lesson } = this.notebook.page;
    return lesson?.basis === this.room.basis ? lesson : undefined;
  }

  /** While labels are `wanted`, because too few keep values back, a single new one is reason to teach. */
  async update(areWanted: boolean, decided: string[]): Promise<StoredLesson> {
    const { lesson, unfinished, room, notebook } = this;
    const isUnderWay = unfinished !== undefined && unfinished.stage !== "watching";
    const traces = await room.traces(notebook, unfinished);
    const isOfThisGeneration = lesson?.generation === room.store.metadata.generation;
    if (lesson && isOfThisGeneration && !isUnderWay && !(await this.hasChanged(lesson, traces, areWanted, decided)))
      return lesson;
    const saved = await this.savedMaterial();
    const taught = await this.fit(saved ?? (await this.read(traces)));
    // The labels that it lacks may have come while the work lay unfinished.
    const isOutdated = saved && lacksLabels(taught) && (await this.hasChanged(taught, traces, true, decided));
    return isOutdated ? this.fit(await this.read(traces)) : taught;
  }

  /** A related node's change does not show in the feed of labels, so the call's own scan tells of it. */
  readonly touch = async (ids: NodeId[]): Promise<void> => {
    const { lesson } = this;
    const earlier = lesson?.touched ?? [];
    if (!lesson || earlier.length > MOST_TOUCHED) return;
    const known = await this.indexIn(lesson);
    const touched = [
      ...new Set([...earlier, ...ids.filter((id) => known.get(rowKey(id)) !== undefined).map(nodeName)]),
    ];
    if (touched.length > earlier.length) await this.notebook.write(this.storing, { lesson: { ...lesson, touched } });
  };

  private async hasChanged(
    lesson: StoredLesson,
    traces: Traces,
    areWanted: boolean,
    decided: string[],
  ): Promise<boolean> {
    const { room, notebook } = this;
    const { last_processed_cursor, last_full_run_complete } = room.store.metadata;
    // Amid a backfill nearly every change is ours, and each call would list all the rows to see that.
    if (last_processed_cursor && !last_full_run_complete && !areWanted && decided.length === 0) return false;
    const nowMs = room.call.cdf().serverNow();
    const fewest = Math.min(...Object.values(lesson.outcomes).map(({ labels }) => labels));
    const enough = areWanted || nowMs - Date.parse(lesson.time) > DAY_MS ? 1 : Math.max(1, fewest * CHANGED_SHARE);
    const changed = new Set([...lesson.changed, ...decided.map(fingerprint)]);
    if (decided.length > 0 && changed.size >= enough) return true;
    let { position, touched } = lesson;
    if (touched && touched.length > MOST_TOUCHED) return true;
    const source = room.labelSource(traces, "outline");
    let known: DigestIndex | undefined;
    const watched = (): StoredLesson => ({ ...lesson, position, touched, changed: [...changed] });
    const isEnoughWith = async (found: NodeLabels[]): Promise<boolean> => {
      if (found.length > 0) known ??= await this.indexIn(lesson);
      for (const { key, print } of found) if (print !== known?.get(key)) changed.add(fingerprint(key));
      return changed.size >= enough;
    };
    const watch = async (): Promise<boolean> => {
      const ids = touched?.flatMap((name) => parseNodeName(name) ?? []);
      if (ids && (await isEnoughWith(await labelsOn(ids, source)))) return true;
      touched = undefined;
      for await (const batch of labelsSince(position, source)) {
        if (await isEnoughWith(batch.found)) return true;
        position = batch.position;
      }
      return false;
    };
    const draft = (): Draft => ({ stage: "watching", position, counts: {}, ...listingOf(traces) });
    if (await this.resumable(watch, draft, watched)) return true;
    // An idle call stores nothing, but a sync cursor must be kept from expiring.
    const isStale = nowMs - (lesson.position.timeMs ?? 0) > DAY_MS;
    if (known || lesson.touched || decided.length > 0 || isStale || this.unfinished)
      await notebook.write(this.storing, { lesson: watched(), unfinished: undefined });
    return false;
  }

  /** Where it is lost, every label looks new. */
  private indexIn({ parcels: { known: parcel } }: StoredLesson): Promise<DigestIndex> {
    if (this.index?.sha256 !== parcel.sha256) {
      const bytes = this.notebook.bytes(this.room.call.cdf(), parcel);
      this.index = { sha256: parcel.sha256, known: bytes.then((found) => DigestIndex.load(found ?? new Uint8Array())) };
    }
    return this.index.known;
  }

  private async read(traces: Traces): Promise<Material> {
    const { room } = this;
    room.call.log.info(`Reading people's labels for ${room.rules.map(({ name }) => name).join(", ")}.`);
    const reading = await LabelReading.open(room, traces, this.notebook, this.unfinished);
    const draft = (): Draft => {
      const { listing, bytes } = listingOf(traces);
      const { position, counts, known } = reading;
      return {
        stage: "reading",
        position,
        counts,
        listing,
        bytes: { ...bytes, known: known.save(), samples: reading.saveSamples() },
      };
    };
    const lessons = await this.resumable(() => reading.run().then(() => reading.lessons()), draft);
    return {
      position: reading.position,
      counts: reading.counts,
      known: reading.known.save(),
      teaching: Teaching.start(lessons),
    };
  }

  private async savedMaterial(): Promise<Material | undefined> {
    const { unfinished, notebook, room } = this;
    if (unfinished?.stage !== "fitting") return undefined;
    const { parcels, position, counts } = unfinished;
    const [known, bytes] = await Promise.all(
      [parcels.known, parcels.teaching].map((parcel) => notebook.bytes(room.call.cdf(), parcel)),
    );
    const teaching = bytes && Teaching.resume(bytes);
    return known && teaching && { position, counts, known, teaching };
  }

  private async fit({ teaching, known, position, counts }: Material): Promise<StoredLesson> {
    const { room, notebook, storing } = this;
    room.call.log.info("Teaching.");
    const draft = (): Draft => ({ stage: "fitting", position, counts, bytes: { known, teaching: teaching.save() } });
    const learned = await this.resumable(() => this.stepThrough(teaching), draft);
    const parcels = {
      learned: await notebook.attach(storing, learned.save()),
      known: await notebook.attach(storing, known),
    };
    const about = {
      basis: room.basis,
      generation: room.store.metadata.generation ?? "",
      time: isoTime(storing.serverNow()),
    };
    const lesson = { ...about, counts, outcomes: outcomesOf(learned), parcels, position, changed: [] };
    await notebook.write(storing, { lesson, unfinished: undefined });
    this.learned = learned;
    this.hasAdvanced = true;
    return lesson;
  }

  private async stepThrough(teaching: Teaching): Promise<TrainedModel> {
    const { clock, budget } = this.room.call;
    const steps = teaching.steps();
    for (let done = 0, breathMs = clock.now(); ; done++) {
      if (clock.now() >= breathMs) {
        this.room.onProgress({ stage: "fitting", done });
        await sleep(clock, 0, budget.asking.signal);
        breathMs = clock.now() + BREATH_MS;
      }
      budget.asking.throwIfOver();
      const step = steps.next();
      if (step.done) return step.value;
    }
  }

  private async resumable<T>(work: () => Promise<T>, draft: () => Draft, lesson?: () => StoredLesson): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Stopped && this.notebook.isStored) await this.putAside(draft(), lesson?.());
      throw error;
    }
  }

  private async putAside({ bytes, ...rest }: Draft, lesson = this.notebook.page.lesson): Promise<void> {
    const { notebook, room, storing } = this;
    const parcels = await Promise.all(
      Object.entries(bytes).map(async ([name, content]) => [name, await notebook.attach(storing, content)] as const),
    );
    const unfinished = { ...rest, basis: room.basis, parcels: Object.fromEntries(parcels) };
    this.hasAdvanced = markOf(unfinished) !== markOf(this.unfinished);
    await notebook.write(storing, { lesson, unfinished });
  }

  private get storing(): Cdf {
    return this.room.call.cdf("committing");
  }
}

export function lacksLabels({ outcomes }: StoredLesson): boolean {
  return Object.values(outcomes).some(
    ({ obstacle }) => obstacle?.reason === "tooFewLabels" || obstacle?.reason === "singleClass",
  );
}

function listingOf({ listing, index }: Traces): Pick<Draft, "listing" | "bytes"> {
  return listing ? { listing: { ...listing }, bytes: { traces: index.save() } } : { bytes: {} };
}

/** Equal for two attempts that came equally far. */
function markOf(work: Unfinished | undefined): string {
  return JSON.stringify([work?.stage, work?.position, work?.listing?.cursor, work?.parcels.teaching?.sha256]);
}

export function outcomesOf(learned: TrainedModel): Outcomes {
  return Object.fromEntries(
    [...learned.properties].map(([name, { counts, method, obstacle }]) => [
      name,
      { labels: counts.examples, texts: counts.texts, method, obstacle },
    ]),
  );
}
