import { isoTime } from "../base/clock.js";
import { lookUp } from "../base/data.js";
import {
  type CandidateReview,
  decidedBy,
  type Refusal,
  type ReviewCandidate,
  type ReviewSource,
  type StoredDecision,
} from "../dataset/review.js";
import { isEmpty } from "../extract/merge/compare.js";
import type { Review, Signature } from "../extract/merge/review.js";
import type { Guidance, Input } from "../extract/values/types.js";
import type { Calibrations } from "../learn/calibration/properties.js";
import type { TrainedModel } from "../learn/index.js";
import type { Learnable } from "../learn/labels/read.js";
import type { Call } from "../run/call.js";
import { isOpen } from "./cells.js";
import { type OpenJob, rewriteOutput, type TableJob, withOpenJob } from "./extract.js";
import { writeCell } from "./formats/cells.js";
import { findColumn } from "./formats/columns.js";
import { lastTaught } from "./learning/teach.js";
import { OutputFile } from "./output-file.js";
import { fits, machineAnswer } from "./records.js";
import { openAnswers } from "./resume.js";
import type { AnswersFile } from "./store/answers-file.js";
import { surveyOf, targetsOf, textIn } from "./survey.js";

type RowCandidate = ReviewCandidate & { rows: string[]; inputs: Input[] };

/** The answers of `extract`. Their file is held only for a moment at a time, so a run or another reviewer can go on. */
export class FileSource implements ReviewSource<RowCandidate> {
  readonly id: string;
  readonly title: string;
  readonly properties: Learnable[];
  readonly guidance: Guidance;
  readonly calibrations: Calibrations;
  private readonly taught: ReturnType<typeof lastTaught>;
  private learner?: TrainedModel;
  private readonly call: Call;
  private reviews: Review[];
  private hasDecided = false;

  private constructor(
    private readonly job: TableJob,
    { call, input, file }: OpenJob,
    private readonly all: RowCandidate[],
  ) {
    this.call = call;
    this.id = job.places.answers.path;
    this.title = job.input.name;
    this.properties = input.pipeline.plan.rules.map((rule) => ({ rule, field: rule.field }));
    this.guidance = input.pipeline.plan.guidance;
    this.reviews = file.reviews.all();
    this.taught = lastTaught(file.lessons);
    this.calibrations = this.taught.calibrations;
  }

  static open(job: TableJob): Promise<FileSource> {
    return withOpenJob(job, async (open) => new FileSource(job, open, await candidatesIn(job, open)));
  }

  /** Brings the decisions into the output. After a kill, the next `extract` does. */
  async close(): Promise<void> {
    if (this.hasDecided) await rewriteOutput(this.job);
  }

  async learned(): Promise<TrainedModel | undefined> {
    this.learner ??= this.taught.learned();
    return this.learner;
  }

  async candidates(includesWritten: boolean): Promise<RowCandidate[]> {
    return this.all.filter(({ isHeld }) => isHeld || includesWritten);
  }

  async decisions(): Promise<StoredDecision[]> {
    return this.reviews.map((review) => ({ ...review, record: review.text_hash }));
  }

  async texts(candidates: RowCandidate[]): Promise<Input[][]> {
    return candidates.map(({ inputs }) => inputs);
  }

  apply(decisions: CandidateReview<RowCandidate>[]): Promise<(Refusal | undefined)[]> {
    return this.changing((file) => {
      const rivals = decisions.map(({ review }) =>
        lookUp(file.reviews.standing().get(review.text_hash), review.property),
      );
      file.reviews.put(decisions.flatMap(({ review }, index) => (rivals[index] ? [] : [review])));
      return rivals.map((rival, index) =>
        rival && rival.id !== decisions[index]?.review.id ? decidedBy(rival) : undefined,
      );
    });
  }

  takeBack(decisions: StoredDecision[], by: Signature): Promise<undefined[]> {
    return this.changing((file) => {
      file.reviews.put(decisions.map(({ record, ...review }) => ({ ...review, taken_back: by })));
      return decisions.map(() => undefined);
    });
  }

  now(): string {
    return isoTime(this.call.clock.now());
  }

  private async changing<T>(change: (file: AnswersFile) => T): Promise<T> {
    const file = await openAnswers(this.call, this.job.places, (message) => this.job.watcher.note(message));
    try {
      const result = change(file);
      this.reviews = file.reviews.all();
      this.hasDecided = true;
      return result;
    } finally {
      file.close();
    }
  }
}

/** Each text's answers, with the rows whose cell they are for: one that people have filled or edited is settled. */
async function candidatesIn({ places }: TableJob, { call, input, file }: OpenJob): Promise<RowCandidate[]> {
  const edits = await new OutputFile(places.output, input, file.editions, call.log).edits();
  const survey = await surveyOf(input, () => false);
  const targets = targetsOf(input);
  const idColumn = ["externalId", "id"]
    .map((name) => findColumn(input.table, name))
    .find((column) => column !== undefined);
  const found = new Map<string, RowCandidate>();
  for await (const batch of survey.rows()) {
    const rows = batch.flatMap(({ row, text }) => (typeof text === "string" ? [{ row, key: text }] : []));
    const states = file.read([...new Set(rows.map(({ key }) => key))]);
    for (const { row, key } of rows) {
      for (const { rule, name, column } of targets) {
        const stored = machineAnswer(input.pipeline, rule, states.get(key));
        if (!stored || isEmpty(stored.value) || edits.byLine.get(row.line)?.has(name)) continue;
        // The config may have changed since the run.
        if (!fits(rule, stored.value)) continue;
        const cell = row.cells[column] ?? "";
        const isOurs = places.output.isInput && cell === writeCell(stored.value, survey.decimalSeparator);
        if (!isOurs && !isOpen(cell, rule)) continue;
        const place = `${key} ${rule.name}`;
        if (!found.has(place)) {
          const { inputs } = textIn(input, row) as { inputs: Input[] };
          const answer = { ...stored, model: stored.by };
          found.set(place, {
            record: key,
            rule,
            textHash: key,
            answer,
            isHeld: stored.isHeld === true,
            rows: [],
            inputs,
          });
        }
        found.get(place)?.rows.push(row.cells[idColumn ?? -1]?.trim() || `line ${row.line}`);
      }
    }
  }
  return [...found.values()];
}
