// Decisions belong to the config. An answers file has a copy, so that it explains its output wherever the two are sent.
import { readdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { lookUp } from "../base/data.js";
import type { NamedFile } from "../base/files/replace.js";
import type { Review } from "../extract/merge/review.js";
import type { Rule } from "../extract/merge/types.js";
import { sourceOf } from "../extract/values/source.js";
import type { JobFiles } from "./job-files.js";
import type { KeyList } from "./key-list.js";
import { fits } from "./records.js";
import { AnswersFile } from "./store/answers-file.js";
import { readDecisionsFile, type TableFile, withDecisions } from "./store/decisions-file.js";
import { newsIn } from "./store/reviews.js";

const ANSWERS_NAME = /\.(csv|tsv|txt|xlsx)\.db$/i;

/** Brings the config's decisions into the answers file. */
export async function copyDecisions(answers: AnswersFile, decisions: NamedFile): Promise<void> {
  const reviews = (await readDecisionsFile(decisions, (file) => file.all())) ?? [];
  answers.reviews.put(newsIn(reviews, answers.reviews.all(), { winsTies: true }));
}

/** The same, and the config takes over the decisions that only the answers file has. */
export async function shareDecisions(answers: AnswersFile, files: JobFiles): Promise<void> {
  answers.notes.decisionsFile = relative(dirname(files.answers.path), files.decisions.path);
  const own = answers.reviews.all();
  if (own.length === 0) return copyDecisions(answers, files.decisions);
  const shared = await withDecisions(
    files.decisions,
    (file) => {
      const known = file.all();
      file.put(newsIn(own, known));
      return known;
    },
    files.mode,
  );
  answers.reviews.put(newsIn(shared, own, { winsTies: true }));
}

/** Changes the decisions in both files. */
export async function reviseDecisions(
  answers: AnswersFile,
  { decisions }: JobFiles,
  change: (review: Review) => Review,
): Promise<void> {
  if (answers.reviews.all().length === 0) return;
  await withDecisions(decisions, (file) => file.revise(change));
  await copyDecisions(answers, decisions);
}

/**
 * Keeps the audits of a learner current under `rules`, which ask no model. A new code list changes a property's
 * definition, but each training scores the audited texts afresh. Of a model's audit, the learned part is no sample.
 */
export function auditedUnder(rules: Rule[], reviews: Review[]): (review: Review) => Review {
  const auditOf = ({ audit, property }: Review): string => `${audit} ${property}`;
  const ofModel = new Set(reviews.filter(({ answer }) => sourceOf(answer.model) === "model").map(auditOf));
  return (review) => {
    const rule = rules.find(({ name }) => name === review.property);
    if (!rule || !review.audit || ofModel.has(auditOf(review)) || !fits(rule, review.value)) return review;
    return { ...review, answer: { ...review.answer, definition: rule.definition } };
  };
}

/** Notes which decided texts the input has, so that a later export can be trained on them. */
export async function noteDecidedTexts(
  answers: AnswersFile,
  { decisions }: JobFiles,
  input: TableFile,
  texts: KeyList,
): Promise<void> {
  if (answers.reviews.all().length === 0) return;
  const keys = [...answers.reviews.standing().keys()].filter((key) => texts.has(key));
  await withDecisions(decisions, (file) => file.noteTexts({ file: input, keys }, { isAll: true }));
}

/**
 * Takes over the decisions that version 0.2 kept beside the folder's other outputs. Those files name no config, so a
 * decision must be about one of a property's `definitions`.
 */
export async function adoptReleasedDecisions(files: JobFiles, definitions: Record<string, string[]>): Promise<void> {
  const folder = dirname(files.answers.path);
  const paths = readdirSync(folder).flatMap((name) => (ANSWERS_NAME.test(name) ? join(folder, name) : []));
  for (const path of paths.filter((one) => one !== files.answers.path)) {
    const reviews = (await AnswersFile.releasedDecisions({ path, name: path })).filter(({ property, answer }) =>
      lookUp(definitions, property)?.includes(answer.definition),
    );
    if (reviews.length === 0) continue;
    const output = { path: path.slice(0, -".db".length), name: path };
    await withDecisions(
      files.decisions,
      (file) => {
        file.put(newsIn(reviews, file.all()));
        file.noteTexts({ file: output, keys: reviews.map(({ text_hash }) => text_hash) });
      },
      files.mode,
    );
  }
}
