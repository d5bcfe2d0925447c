import { isoTime } from "../../base/clock.js";
import { chunks, signatureOf } from "../../base/data.js";
import { ExtractorError } from "../../base/errors.js";
import type { Json } from "../../base/json.js";
import type { Cdf } from "../../cdf/client.js";
import { nodeName } from "../../cdf/ids.js";
import type { Column } from "../../dataset/listing.js";
import type { CandidateReview, Refusal, ReviewSource, StoredDecision } from "../../dataset/review.js";
import type { TrainingData } from "../../dataset/training/data.js";
import { isEmpty } from "../../extract/merge/compare.js";
import type { Signature } from "../../extract/merge/review.js";
import type { Rule } from "../../extract/merge/types.js";
import { Lookups } from "../../extract/plan/lookups.js";
import type { Guidance, Input } from "../../extract/values/types.js";
import { lastTrained, type TrainedPredictor } from "../../learn/index.js";
import type { Learnable } from "../../learn/labels/read.js";
import type { Call } from "../../run/call.js";
import { cleanDecisions } from "../clean-up/outdated.js";
import { readSnapshots } from "../commit/fresh.js";
import { listView } from "../operate/listing.js";
import { type PipelineState, STORE_IS_OFF } from "../operate/pipeline-state.js";
import { decisionsFor, hasSpace, isWithin, populationOf } from "../state/population.js";
import { Reviews } from "../state/reviews.js";
import { candidateOf, changeIn, type NodeCandidate } from "./candidates.js";
import { nodeNamed, ReviewWriter, recordOf } from "./writing.js";

/** Few enough to be finished within the grace that follows a Ctrl-C. */
const DECISIONS_PER_STEP = 1000;
const NOT_ALL_ANSWERED =
  "The view, spaces or filters have changed, and an audit would miss the records that no run has reached yet. " +
  'Let the pipeline catch up, as with "run --until-done", and audit then.';

/** A pipeline's answers, in CDF or the local project. It takes no lease, and writes no row that a run writes. */
export class ViewReviewSource implements ReviewSource<NodeCandidate> {
  readonly id: string;
  readonly title: string;
  readonly guidance: Guidance;
  readonly population: string;
  /** What `population` names. */
  private readonly drawnFrom: string;

  private constructor(
    private readonly call: Call,
    private readonly pipelineState: PipelineState,
    readonly properties: Learnable[],
    readonly trained: TrainedPredictor | undefined,
  ) {
    const { rawDatabase, rawTable } = pipelineState.pipeline.config.stateStore;
    this.id = [call.cdf().project, call.pipelineId, rawDatabase, rawTable].join(" ");
    this.title = call.pipelineId;
    this.guidance = pipelineState.pipeline.plan.guidance;
    this.drawnFrom = populationOf(pipelineState.pipeline);
    this.population = signatureOf(this.drawnFrom).slice(0, 6);
  }

  static async open(call: Call, pipelineState: PipelineState, data: TrainingData): Promise<ViewReviewSource> {
    const { pipeline, store, context } = pipelineState;
    if (!store.tables.isOn) throw new ExtractorError(STORE_IS_OFF);
    store.reviews = new Reviews(store.tables, store.metadata, true);
    await cleanDecisions(call.cdf(), pipeline.plan, store.reviews, call.log);
    const abandoned = (await store.reviews.all(call.cdf())).filter((one) => store.reviews.isAbandoned(call.cdf(), one));
    const lookups = new Lookups(() => call.cdf(), { listsTargets: true });
    const properties = await Promise.all(
      context.plan.rules.map(async (rule) => ({ rule, ...(await lookups.of(rule)) })),
    );
    const trained = pipeline.plan.labelled && (await lastTrained(data, pipeline.plan, undefined));
    const source = new ViewReviewSource(call, pipelineState, properties, trained);
    for (const reviewed of properties) {
      await source.writerFor(reviewed).write(abandoned.filter(({ target_id }) => target_id === reviewed.rule.targetId));
    }
    return source;
  }

  async candidates(isAudit: boolean): Promise<NodeCandidate[]> {
    const answered = this.pipelineState.store.metadata.population;
    if (isAudit && answered && !isWithin(this.drawnFrom, answered)) throw new ExtractorError(NOT_ALL_ANSWERED);
    const rules = new Map(this.properties.map(({ rule }) => [rule.name, rule]));
    const statuses = isAudit ? ["held", "success"] : ["held"];
    const found = await this.pipelineState.store.rows.states(this.call.cdf(), [...rules.keys()], statuses);
    return found
      .filter(({ id }) => hasSpace(this.drawnFrom, id.space))
      .map(({ id, name, state }) => candidateOf(nodeName(id), rules.get(name) as Rule, state))
      .filter((candidate) => candidate !== undefined)
      .filter(({ answer }) => isAudit || !isEmpty(answer.value));
  }

  async amounts(candidates: NodeCandidate[], choose: (columns: Column[]) => Column): Promise<Json[][]> {
    const { columns, pages } = await listView(this.call, this.pipelineState, { skipsFiles: true });
    const place = columns.indexOf(choose(columns));
    const amounts = new Map<string, Json | undefined>();
    for await (const page of pages) {
      for (const { space = "", externalId, cells } of page)
        amounts.set(nodeName({ space, externalId }), cells?.[place]);
    }
    return candidates.map(({ record }) => [amounts.get(record) ?? null]);
  }

  async decisions(): Promise<StoredDecision[]> {
    const names = new Map(this.properties.map(({ rule }) => [rule.targetId, rule.name]));
    const { pipeline, store } = this.pipelineState;
    return decisionsFor(pipeline, await store.reviews.all(this.cdf)).flatMap((review) => {
      const property = names.get(review.target_id);
      return property ? [{ ...review, property, record: recordOf(review) }] : [];
    });
  }

  async texts(candidates: NodeCandidate[]): Promise<(Input[] | undefined)[]> {
    const names = [...new Set(candidates.map(({ record }) => record))];
    const snapshots = await readSnapshots(this.call.cdf(), this.pipelineState.pipeline.plan, names.map(nodeNamed));
    return candidates.map((candidate) => {
      const snapshot = snapshots.get(candidate.record);
      return snapshot?.inputs.length && !snapshot.fault && !changeIn(candidate, snapshot) ? snapshot.inputs : undefined;
    });
  }

  async apply(decisions: CandidateReview<NodeCandidate>[]): Promise<(Refusal | undefined)[]> {
    await this.pipelineState.store.reviews.refresh(this.cdf);
    // A sheet may be of an audit that was drawn under an earlier config, of which only the name is left.
    const marked = decisions.map(({ candidate, review }) => {
      const isPresent = review.audit && (review.population ?? this.population) === this.population;
      return { candidate, review: isPresent ? { ...review, population: this.drawnFrom } : review };
    });
    return this.inSteps(
      marked,
      ({ review }) => review.property,
      (writer, part) => writer.apply(part),
    );
  }

  takeBack(decisions: StoredDecision[], by: Signature): Promise<(Refusal | undefined)[]> {
    const undo = (writer: ReviewWriter, part: StoredDecision[]): Promise<(Refusal | undefined)[]> =>
      writer.takeBack(
        part.map(({ record }) => nodeNamed(record)),
        part[0]?.id ?? "",
        by,
      );
    return this.inSteps(decisions, ({ property }) => property, undo);
  }

  now(): string {
    return isoTime(this.cdf.serverNow());
  }

  private get cdf(): Cdf {
    return this.call.cdf("committing");
  }

  private writerFor(reviewed: Learnable): ReviewWriter {
    return new ReviewWriter(this.cdf, this.pipelineState.pipeline.plan, reviewed, this.pipelineState.store);
  }

  /** Property by property, as one request cannot patch a node twice. */
  private async inSteps<Job>(
    jobs: Job[],
    propertyOf: (job: Job) => string,
    work: (writer: ReviewWriter, part: Job[]) => Promise<(Refusal | undefined)[]>,
  ): Promise<(Refusal | undefined)[]> {
    const refusals = new Map<Job, Refusal | undefined>();
    for (const reviewed of this.properties) {
      for (const part of chunks(
        jobs.filter((job) => propertyOf(job) === reviewed.rule.name),
        DECISIONS_PER_STEP,
      )) {
        this.call.budget.asking.throwIfOver();
        const outcomes = await work(this.writerFor(reviewed), part);
        for (const [index, job] of part.entries()) refusals.set(job, outcomes[index]);
      }
    }
    return jobs.map((job) => refusals.get(job));
  }
}
