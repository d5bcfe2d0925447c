import { statSync } from "node:fs";
import { isoTime } from "../base/clock.js";
import { extended, lookUp, stableJson } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { Column } from "../dataset/listing.js";
import {
  type CandidateReview,
  CHANGED,
  decidedBy,
  isFreeText,
  type Refusal,
  type ReviewCandidate,
  type ReviewSource,
  type StoredDecision,
  stale,
} from "../dataset/review.js";
import { type TrainingStore, trainingStoreOver } from "../dataset/training/store.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Review, Signature } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import { OWN_LABEL } from "../extract/values/source.js";
import type { Guidance, Input } from "../extract/values/types.js";
import { lastTrained, type TrainedPredictor } from "../learn/index.js";
import type { Learnable } from "../learn/labels/read.js";
import type { Call } from "../run/call.js";
import type { Pipeline } from "../run/pipeline.js";
import { isOpen, isSettled, peoplesCell } from "./cells.js";
import { copyDecisions } from "./config-decisions.js";
import { datasetOf, type OpenJob, openOutput, rewriteOutput, type TableJob, withOpenJob } from "./extract.js";
import { findColumn } from "./formats/columns.js";
import type { History } from "./history/history.js";
import { rowBatches, targetsOf, textIn } from "./input-table.js";
import { FileColumn } from "./listing/columns.js";
import { decisionsFor, nameOfPopulation } from "./population.js";
import { fits, machineAnswer, type StoredAnswer, type TextState } from "./records.js";
import { openAnswers } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { type DecisionsFile, withDecisions } from "./store/decisions-file.js";
import { standingIn, withWritten } from "./store/reviews.js";

type RowCandidate = ReviewCandidate & { rows: string[]; lines: number[]; inputs: Input[] };

/** `version` stands for the input and the output as they were when they were read. */
type Candidates = { byKey: Map<string, RowCandidate>; history: History; version: string };

const keyOf = (textKey: string, property: string): string => `${textKey} ${property}`;

/** A sheet shows no evidence and no alternatives, which take most of the memory. */
type ReviewJob = TableJob & { isForSheet?: boolean };

/** The file of a finished `extract`, to review. */
export const extractedFile = (job: ReviewJob): { review(): Promise<FileReviewSource> } => ({
  review: () => FileReviewSource.open(job),
});

/** The answers of `extract`. Their file is held only for a moment at a time, so a run or another reviewer can go on. */
class FileReviewSource implements ReviewSource<RowCandidate> {
  readonly id: string;
  readonly title: string;
  readonly properties: Learnable[];
  readonly guidance: Guidance;
  private readonly call: Call;
  readonly population: string;
  /** The present one first. */
  readonly populations: string[];
  private reviews: Review[];
  private hasDecided = false;

  private constructor(
    private readonly job: ReviewJob,
    { call, input, file }: OpenJob,
    private found: Candidates,
    readonly trained: TrainedPredictor | undefined,
  ) {
    this.call = call;
    this.id = job.files.answers.path;
    this.title = job.input.name;
    this.properties = input.pipeline.plan.rules.map((rule) => ({ rule, field: rule.field }));
    this.guidance = input.pipeline.plan.guidance;
    const { population = "", earlierPopulations = [] } = file.notes;
    this.populations = [population, ...earlierPopulations];
    this.population = nameOfPopulation(population);
    this.reviews = file.decisions();
  }

  static open(job: ReviewJob): Promise<FileReviewSource> {
    const version = versionOf(job);
    return withOpenJob(job, async (open) => {
      const found = await candidatesIn(job, open, version);
      const { plan } = open.input.pipeline;
      const needsModel = !job.isForSheet || plan.rules.some((rule) => isFreeText({ rule, field: rule.field }));
      const training = needsModel ? await withModelInMemory(open.file) : undefined;
      const predictor = await lastTrained(await datasetOf(job, open, found.history, { training }), plan, undefined);
      return new FileReviewSource(job, open, found, predictor);
    });
  }

  /** Brings the decisions into the output, also those of an earlier review that could not. */
  async close(): Promise<void> {
    // Writing the output needs the memory.
    this.found.byKey.clear();
    this.reviews = [];
    if (!this.hasDecided && (await this.isOutputCurrent())) return;
    await rewriteOutput(this.job).catch((cause) => {
      if (!(cause instanceof ExtractorError)) throw cause;
      const remedy = 'The decisions are saved, and the next "review" or "extract" writes them to the output.';
      throw new ExtractorError(`${cause.message} ${remedy}`, { cause, code: cause.code });
    });
  }

  async candidates(isAudit: boolean): Promise<RowCandidate[]> {
    return [...this.found.byKey.values()].filter(({ isHeld, answer }) => isAudit || (isHeld && !isEmpty(answer.value)));
  }

  amounts(candidates: RowCandidate[], choose: (columns: Column[]) => Column): Promise<Json[][]> {
    return withOpenJob(this.job, async ({ input }) => {
      const column = choose(FileColumn.allOf(input.table, this.guidance)) as FileColumn;
      const cells = new Map<number, Json>();
      const read = column.reader();
      for await (const rows of rowBatches(input)) for (const row of rows) cells.set(row.line, read(row));
      return candidates.map(({ lines }) => lines.map((line) => cells.get(line) ?? null));
    });
  }

  async decisions(): Promise<StoredDecision[]> {
    return this.reviews.map((review) => extended(review, { record: review.text_hash }));
  }

  async texts(candidates: RowCandidate[]): Promise<Input[][]> {
    return candidates.map(({ inputs }) => inputs);
  }

  async apply(decisions: CandidateReview<RowCandidate>[]): Promise<(Refusal | undefined)[]> {
    const { job } = this;
    const version = versionOf(job);
    if (version !== this.found.version) this.found = await withOpenJob(job, (open) => candidatesIn(job, open, version));
    const drawnFrom = this.populationFinder();
    return this.withDecisions((file) => {
      const known = file.all();
      const standing = standingIn(known);
      const accepted: Review[] = [];
      const refusals = decisions.map(({ candidate, review }) => {
        const rival = lookUp(standing.get(review.text_hash), review.property);
        if (rival) return rival.id === review.id ? undefined : decidedBy(rival);
        const now = this.found.byKey.get(keyOf(review.text_hash, review.property));
        if (!now || stableJson(now.answer.value) !== stableJson(candidate.answer.value)) return CHANGED;
        accepted.push(review.audit ? { ...review, population: drawnFrom(review) } : review);
        const changed = candidate.rows.length - now.rows.length;
        return changed > 0
          ? stale(`${changed} of these rows changed after they were shown. The others are decided.`)
          : undefined;
      });
      file.put(accepted);
      file.noteTexts({ file: job.input, keys: accepted.map(({ text_hash }) => text_hash) });
      this.hasDecided ||= accepted.length > 0;
      return [refusals, withWritten(known, accepted)];
    });
  }

  takeBack(decisions: StoredDecision[], by: Signature): Promise<undefined[]> {
    const ids = new Set(decisions.map(({ id, text_hash }) => `${id} ${text_hash}`));
    return this.withDecisions((file) => {
      file.revise((review) => (ids.has(`${review.id} ${review.text_hash}`) ? { ...review, taken_back: by } : review));
      return [decisions.map(() => undefined), file.all()];
    });
  }

  now(): string {
    return isoTime(this.call.clock.now());
  }

  private async isOutputCurrent(): Promise<boolean> {
    const { files, watcher } = this.job;
    const answers = await openAnswers(this.call, files, (message) => watcher.note(message));
    const areInOutput = copyDecisions(answers, files.decisions).then(() => answers.reviews.areInOutput);
    return areInOutput.finally(() => answers.close());
  }

  /** Finds the texts that a decision's audit was drawn from. A sheet names them, and may be of another export. */
  private populationFinder(): (review: Review) => string {
    const byName = new Map(this.populations.map((one) => [nameOfPopulation(one), one]));
    // An audit that goes on after a few rows have changed stays one sample.
    const byAudit = new Map(this.reviews.map(({ audit, population }) => [audit, population]));
    return ({ audit, population: name = this.population }) =>
      (name === this.population && byAudit.get(audit)) || (byName.get(name) ?? name);
  }

  /** `use` gives its result, and all decisions as it leaves them. */
  private async withDecisions<T>(use: (file: DecisionsFile) => [T, Review[]]): Promise<T> {
    const { decisions, mode } = this.job.files;
    const [result, reviews] = await withDecisions(decisions, use, mode);
    this.reviews = decisionsFor(this.populations[0], reviews);
    return result;
  }
}

/** The file is closed by the time that a page needs the model. */
async function withModelInMemory(file: AnswersFile): Promise<TrainingStore> {
  const store = trainingStoreOver(file.training);
  const learned = await store.blob("learned");
  return { ...store, blob: async (name) => (name === "learned" ? learned : store.blob(name)) };
}

/** Each text's answers, with the rows whose cell they are for: one that people have filled or edited is settled. */
async function candidatesIn(job: ReviewJob, open: OpenJob, version: string): Promise<Candidates> {
  const { input, file } = open;
  const { history } = await openOutput(job, open);
  const targets = targetsOf(input);
  const idColumn = ["externalId", "id"]
    .map((name) => findColumn(input.table, name))
    .find((column) => column !== undefined);
  const found = new Map<string, RowCandidate>();
  for await (const batch of rowBatches(input)) {
    const rows = batch.flatMap((row) => {
      const text = input.isWanted(row) ? textIn(input, row) : undefined;
      return text && "key" in text ? { row, ...text } : [];
    });
    const states = file.read([...new Set(rows.map(({ key }) => key))]);
    for (const { row, key, inputs } of rows) {
      const [lines, names] = [[row.line], [row.cells[idColumn ?? -1]?.trim() || `line ${row.line}`]];
      for (const { rule, name, column } of targets) {
        const stored = shownAnswer(input.pipeline, rule, states.get(key));
        const past = history.at(row, name);
        if (!stored || stored.by === OWN_LABEL || isSettled(past)) continue;
        if (!isOpen(peoplesCell(row.cells[column] ?? "", past), rule)) continue;
        const id = keyOf(key, rule.name);
        const known = found.get(id);
        if (known) {
          // A row's properties share its two lists until a second row comes.
          if (known.rows.length === 1) Object.assign(known, { lines: [...known.lines], rows: [...known.rows] });
          known.lines.push(...lines);
          known.rows.push(...names);
          continue;
        }
        const { value, by: model, definition, confidence, evidence, isHeld = false } = stored;
        const answer = { value, model, definition, confidence, evidence: job.isForSheet ? undefined : evidence };
        found.set(id, {
          record: key,
          rule,
          textHash: key,
          answer,
          isHeld,
          hasEvidence: Boolean(evidence?.length),
          rows: names,
          lines,
          inputs,
        });
      }
    }
  }
  return { byKey: found, history, version };
}

/** The config may have changed since the run. A decided text gets no new answer then, and keeps its place in an audit. */
function shownAnswer(pipeline: Pipeline, rule: Rule, state: TextState | undefined): StoredAnswer | undefined {
  const stored = machineAnswer(pipeline, rule, state);
  if (stored && fits(rule, stored.value)) return stored;
  const { answer } = lookUp(state?.decisions, rule.name) ?? {};
  return answer && { value: answer.value, by: answer.model, definition: answer.definition };
}

function versionOf({ input, files }: TableJob): string {
  const stats = [input, files.output].map(({ path }) => statSync(path, { throwIfNoEntry: false }));
  return JSON.stringify(stats.map((one) => [one?.ino, one?.size, one?.mtimeMs]));
}
