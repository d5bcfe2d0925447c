import { lookUp } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import { LABEL_CAP, LabelSample, type SampleState, type TrainingSet } from "../../learn/index.js";
import { shapeOf } from "../../learn/labels/read.js";
import { pack, unpack } from "../../learn/learners/pack.js";
import type { Position } from "../changes/feed.js";
import { labelsSince, type NodeLabels } from "../select/labels.js";
import type { Traces } from "../state/traces.js";
import type { Classroom } from "./classroom.js";
import { decidedLabels } from "./decisions.js";
import type { LabelCounts, Notebook, Unfinished } from "./notebook.js";

/** Reads all the labels of a view into a bounded sample. It can be saved at any point, and resumed by another call. */
export class LabelReading {
  position: Position = {};
  counts: LabelCounts;
  /** A fingerprint of each node's labels. */
  known = new DigestIndex();
  private samples: Map<string, LabelSample>;

  private constructor(
    private readonly room: Classroom,
    readonly traces: Traces,
  ) {
    this.samples = new Map(room.rules.map(({ name }) => [name, new LabelSample()]));
    this.counts = Object.fromEntries(
      room.rules.map(({ name }) => [name, { coded: 0, corrected: 0, unfit: 0, untraced: 0 }]),
    );
  }

  /** It starts over where what was saved is not whole. */
  static async open(room: Classroom, traces: Traces, notebook?: Notebook, saved?: Unfinished): Promise<LabelReading> {
    const reading = new LabelReading(room, traces);
    if (!notebook || saved?.stage !== "reading") return reading;
    const cdf = room.call.cdf();
    const [known, samples] = await Promise.all(
      [saved.parcels.known, saved.parcels.samples].map((parcel) => notebook.bytes(cdf, parcel)),
    );
    const states = samples && unpack<[string, SampleState][]>(samples);
    if (!known || !states) return reading;
    reading.samples = new Map(states.map(([name, state]) => [name, new LabelSample(LABEL_CAP, state)]));
    return Object.assign(reading, { position: saved.position, counts: saved.counts, known: DigestIndex.load(known) });
  }

  async run(): Promise<void> {
    const { room } = this;
    for await (const { found, position } of labelsSince(this.position, room.labelSource(this.traces, "whole"))) {
      for (const node of found) this.add(node);
      this.position = position;
      const done = Math.max(...Object.values(this.counts).map(({ coded, corrected }) => coded + corrected));
      room.onProgress({ stage: "reading", done });
      room.call.budget.asking.throwIfOver();
    }
  }

  /** One for each property that learns. People's decisions join the labels, where the record is not coded as well. */
  async lessons(): Promise<TrainingSet[]> {
    for await (const { name, example } of decidedLabels(this.room)) {
      const sample = this.samples.get(name);
      if (sample && !sample.has(example.id)) sample.add(example);
    }
    return (await this.room.learnables()).map(({ field }) => ({
      name: field.name,
      shape: shapeOf(field),
      examples: this.samples.get(field.name)?.chosen() ?? [],
    }));
  }

  saveSamples(): Uint8Array {
    return pack([...this.samples].map(([name, sample]) => [name, sample.state()]));
  }

  private add(node: NodeLabels): void {
    const { print } = node;
    if (print === undefined) return;
    // The feed may bring a node twice.
    const isNew = this.known.get(node.key) === undefined;
    this.known.set(node.key, print);
    for (const { name, example } of node.labels) this.samples.get(name)?.add(example);
    if (!isNew) return;
    for (const { name, example } of node.labels)
      if (!example.isUnfit) this.count(name, example.measures ? "coded" : "corrected");
    for (const { name, flaw } of node.flaws) if (flaw !== "machine") this.count(name, flaw);
  }

  private count(name: string, kind: keyof LabelCounts[string]): void {
    const counts = lookUp(this.counts, name);
    if (counts) counts[kind]++;
  }
}
