import { signatureOf } from "../../base/data.js";
import { DigestIndex } from "../../base/digest-index.js";
import type { Rule } from "../../extract/merge/types.js";
import { Lookups } from "../../extract/plan/lookups.js";
import type { Learnable } from "../../learn/labels/read.js";
import { FORMAT } from "../../learn/learners/pack.js";
import type { Call } from "../../run/call.js";
import type { Pipeline } from "../../run/pipeline.js";
import type { TeachingProgress } from "../../run/types.js";
import { type LabelSource, labelPlaces } from "../select/labels.js";
import { Reviews } from "../state/reviews.js";
import type { Store } from "../state/store.js";
import { Traces } from "../state/traces.js";
import type { Notebook, Unfinished } from "./notebook.js";

export type StateOfCall = Pick<Store, "tables" | "metadata"> & Partial<Pick<Store, "reviews">>;

/** What every step of teaching works with. */
export class Classroom {
  /** Those that learn. */
  readonly rules: Rule[];
  /** A signature of what turns a node into a text. */
  readonly wording: string;
  /** A signature of what decides the labels and how they are taught. */
  readonly basis: string;
  readonly reviews: Reviews;
  onProgress: (progress: TeachingProgress) => void = () => {};
  private readonly lookups: Lookups;

  constructor(
    readonly call: Call,
    readonly pipeline: Pipeline,
    readonly store: StateOfCall,
  ) {
    const { config, plan } = pipeline;
    const { decimalSeparator, dateOrder, timeZone } = plan.guidance;
    this.rules = plan.rules.filter(({ learning }) => learning);
    this.wording = signatureOf([plan.inputs, config.extraction.redact]);
    const subjects = this.rules.map(({ name, field, lookup, learning }) => [
      ...[name, field.type, field.choices?.map(({ value }) => value)],
      ...[lookup, learning?.from, learning?.target],
    ]);
    this.basis = signatureOf([FORMAT, this.wording, plan.labelled, subjects, decimalSeparator, dateOrder, timeZone]);
    this.reviews = store.reviews ?? new Reviews(store.tables);
    this.lookups = new Lookups(() => call.cdf());
  }

  /** A link's lookup is read at first use. */
  readonly learnables = (): Promise<Learnable[]> =>
    Promise.all(this.rules.map(async (rule) => ({ rule, ...(await this.lookups.of(rule)) })));

  /** They go on from an unfinished listing, if there is one. */
  async traces(notebook?: Notebook, unfinished?: Unfinished): Promise<Traces> {
    const { tables, metadata } = this.store;
    const places = labelPlaces(this.rules);
    const bytes = await notebook?.bytes(this.call.cdf(), unfinished?.parcels.traces);
    const saved = bytes && ([DigestIndex.load(bytes), structuredClone(unfinished?.listing)] as const);
    return new Traces(tables, places, metadata.row_estimate, saved?.[0], saved?.[1], this.reviews);
  }

  labelSource(traces: Traces, depth: LabelSource["depth"]): LabelSource {
    const { call, pipeline, store, learnables } = this;
    return { ...pipeline, metadata: store.metadata, traces, depth, learnables, cdf: call.cdf(), log: call.log };
  }
}
