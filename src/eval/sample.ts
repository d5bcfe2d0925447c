import { chunks } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import type { Json } from "../base/json.js";
import type { ColumnRecord } from "../dataset/columns.js";
import type { Input } from "../extract/values/types.js";
import type { Candidates } from "./candidate.js";
import { isListed, labelOf, type Remark } from "./labels.js";
import { shuffled } from "./scoring/sample.js";
import type { Labelled, Sampling, Subject } from "./scoring/types.js";
import { columnsRead, isBlankNone } from "./subjects.js";

const REMOTE_SAMPLE = 200;
const RECORDS_AT_ONCE = 100;
/** In a view that the extractor has filled, nearly every record is passed over, and each costs a read of the state. */
const MOST_PASSED_OVER = 10_000;

const REMARKS: Record<Remark, (count: number) => string> = {
  machine: (count) => `Values that the extractor wrote are not labels: ${count} passed over.`,
  unknown: (count) =>
    `Values that may be the extractor's, as its history is gone, are not labels: ${count} passed over.`,
  correction: (count) =>
    `People correct only what is wrong, so corrections train and are not scored: ${count} passed over.`,
  heldDecision: (count) =>
    `${count} labels are decisions about held values. Those are the doubtful ones, so the score is on the low side.`,
  unreadable: (count) => `Labels that do not fit their property's type are not scored: ${count} passed over.`,
};

/** `inputs` has the record's inputs under each config. */
export type SampledRecord = Labelled & { inputs: Input[][] };

export function sampleSize([{ columns }]: Candidates, { size }: Sampling): number {
  return size ?? (columns.isRemote ? REMOTE_SAMPLE : Number.POSITIVE_INFINITY);
}

/** Up to `size` records that have a text and a person's label, in the seed's order. The first config chooses them. */
export async function drawSample(
  candidates: Candidates,
  subjects: Subject[],
  sampling: Sampling,
  size: number,
): Promise<SampledRecord[]> {
  const [{ call, columns, pipeline }] = candidates;
  const labels = subjects.map(({ label }) => label);
  const targets = candidates.flatMap((each) => each.columns.properties.map(({ target }) => target));
  const withBlanks = subjects.some((subject) => isBlankNone(subject, sampling.labelling));
  const listed = await columns.list({ labels, withBlanks, ignoredFilters: [...labels, ...targets] }, call.log);
  const ids = shuffled(listed, sampling.seed, ({ key }) => key)
    .slice(0, columns.isRemote ? size + MOST_PASSED_OVER : undefined)
    .map(({ id }) => id);
  const readers = candidates.map((each) => each.columns.reader(columnsRead(subjects, sampling.labelling)));

  const remarks = new Map<Remark, number>();
  const labelsIn = (seen: ColumnRecord[]): [string, Json[]][] =>
    subjects.flatMap((subject) => {
      if (!isListed(subject, seen[0] as ColumnRecord, sampling)) return [];
      const { items, remark } = labelOf(subject, seen, sampling, pipeline.plan.guidance);
      if (remark) remarks.set(remark, (remarks.get(remark) ?? 0) + 1);
      return items ? [[subject.name, items]] : [];
    });
  const sample: SampledRecord[] = [];
  for (const some of chunks(ids, Math.min(size, RECORDS_AT_ONCE))) {
    if (sample.length >= size) break;
    const read = await Promise.all(readers.map((reader) => reader(some)));
    for (const id of some) {
      const inputs = read.map((records) => records.get(id)?.inputs ?? []);
      const text = inputs[0]?.map((input) => input.text).join("\n");
      const found = text && sample.length < size ? labelsIn(read.flatMap((records) => records.get(id) ?? [])) : [];
      if (text && found.length > 0) sample.push({ id, text, labels: Object.fromEntries(found), inputs });
    }
  }

  const notes = [...remarks].map(([remark, count]) => REMARKS[remark](count));
  if (sample.length < size && ids.length < listed.length)
    notes.push(`The search ended after ${MOST_PASSED_OVER} records with no usable label. Narrow processing.filters.`);
  if (sample.length === 0) {
    const cause = `No record of ${columns.datasetName} has both a text and a label in ${labels.join(" or ")}.`;
    const remedy = 'Name the labels with --label. If a blank label means "no value", add --blank-is-none.';
    throw new ExtractorError([cause, ...notes, remedy].join(" "), { code: "too_few_labels" });
  }
  for (const note of notes) call.log.warn(note);
  return sample;
}
