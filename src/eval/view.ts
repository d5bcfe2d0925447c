import { chunks } from "../base/data.js";
import { ExtractorError } from "../base/errors.js";
import { nodeName, propertyPath, viewName } from "../cdf/ids.js";
import { readNodes } from "../cdf/nodes.js";
import { hasDataIn, NodeReader } from "../cdf/queries.js";
import type { Filter, Node, NodeId, View, ViewId, ViewProperty } from "../cdf/types.js";
import { filtersBesides, hasAnyInput, userFilters } from "../extract/plan/filters.js";
import { Findings } from "../extract/plan/findings.js";
import { storyText } from "../extract/plan/snapshot.js";
import type { Input } from "../extract/values/types.js";
import { collectLabels, LABEL_CAP } from "../learn/index.js";
import { ViewDataset } from "../pipeline/learning/dataset.js";
import { askedRules, type Candidate, type Candidates } from "./asking.js";
import type { LabelledSample } from "./evaluate.js";
import { ViewLabels } from "./labels.js";
import { type Coded, codedOf, type TeachingRecord } from "./learning/coded.js";
import { Witness } from "./own.js";
import { IGNORED_FILTERS, isBlankNone, joinedText, labelsOf } from "./scoring/labels.js";
import { shuffled } from "./scoring/sample.js";
import type { Labelled, Sampling } from "./scoring/types.js";

type NodeFinder = (view: ViewId, id: NodeId) => Node | undefined;
type Sampled = Labelled & { inputs: Input[][] };

const DEFAULT_SIZE = 200;
const NODES_AT_ONCE = 100;
/** Each costs a read of RAW, and in a view that the extractor has filled nearly all are passed over. */
const MOST_PASSED_OVER = 10_000;

/** A sample of the view's records that hold a label which the extractor did not write. */
export async function sampleView(candidates: Candidates, draw: Sampling): Promise<LabelledSample> {
  const [first] = candidates;
  const { size = DEFAULT_SIZE } = draw;
  const labels = await ViewLabels.open(candidates, draw);
  const places = [...labels.places].map(([name, { property }]): [string, ViewProperty] => [name, property]);
  const witnesses = await Promise.all(candidates.map((candidate) => Witness.open(candidate, places)));
  const listed = [
    ...(await listIds(first, candidateFilter(candidates, labels, draw))),
    ...(await (witnesses[0] as Witness).emptiedNodes()),
  ];
  const labelledIds = shuffled([...new Map(listed.map((id) => [nodeName(id), id])).values()], draw.seed, nodeName);
  // A run does not read "no value" from a blank or a word, so what teaches must then be read here.
  const isReread = labels.subjects.some(
    (subject) => labels.learns(subject) && (isBlankNone(subject, draw.labelling) || draw.matching.noValue.length > 0),
  );
  const wanted = isReread ? Math.max(size, LABEL_CAP.labels) : size;
  const found: Sampled[] = [];
  for (const ids of chunks(labelledIds.slice(0, wanted + MOST_PASSED_OVER), Math.min(wanted, NODES_AT_ONCE))) {
    if (found.length < wanted) found.push(...(await readLabelled(candidates, witnesses, ids, labels, draw)));
  }
  const notes = passedOverNotes(labels, found.length < size && labelledIds.length > size + MOST_PASSED_OVER);
  if (found.length === 0) throw nothingToScore(first, labels, notes);
  for (const note of notes) first.call.log.warn(note);
  const sample = found.slice(0, size);
  return {
    subjects: labels.subjects,
    records: sample.map(({ inputs, ...record }) => record),
    inputs: candidates.map((_, index) => sample.map(({ inputs }) => inputs[index] ?? [])),
    coded: await Promise.all(
      candidates.map((candidate, index) => {
        const reread = found.map((record) => ({ ...record, inputs: record.inputs[index] ?? [] }));
        return codedIn(candidate, witnesses[index] as Witness, isReread ? reread : undefined);
      }),
    ),
  };
}

/** What would teach a run. With `reread` records, those stand in for all but the corrections. */
async function codedIn(candidate: Candidate, { store }: Witness, reread: TeachingRecord[] | undefined): Promise<Coded> {
  const { call, pipeline } = candidate;
  if (!pipeline.plan.labelled) return new Map();
  const { sets: lessons } = await collectLabels(new ViewDataset(call, pipeline, store), pipeline.plan);
  if (!reread) return new Map(lessons.map(({ name, examples }) => [name, examples]));
  const learnables = (await askedRules(candidate)).filter(({ rule }) => rule.learning);
  const coded = codedOf(reread, learnables, pipeline.plan.guidance);
  return new Map(
    lessons.map(({ name, examples }) => {
      const own = coded.get(name) ?? [];
      const ids = new Set(own.map(({ id }) => id));
      return [name, [...own, ...examples.filter(({ id, measures }) => !measures && !ids.has(id))]];
    }),
  );
}

function candidateFilter(candidates: Candidates, { subjects, places, views }: ViewLabels, draw: Sampling): Filter {
  const [{ call, pipeline }] = candidates;
  const source = views[0] as View;
  const targets = candidates.flatMap(({ rules }) => rules.map(({ target }) => target));
  const decisive = [...targets, ...subjects.map(({ label }) => label), pipeline.config.extraction.aiTimestampProperty];
  const { filters } = pipeline.config.processing;
  const kept = filtersBesides(filters, decisive);
  if (kept.length < filters.length) call.log.warn(IGNORED_FILTERS);
  const isLabelled = subjects.map(({ label }) => ({
    exists: { property: propertyPath(places.get(label)?.view ?? source, label) },
  }));
  const needsLabel = !subjects.some((subject) => isBlankNone(subject, draw.labelling));
  return {
    and: [
      hasDataIn(source),
      hasAnyInput(source, pipeline.plan.inputs),
      ...userFilters(kept, source, new Findings(new Map(), [])),
      ...(needsLabel ? [{ or: isLabelled }] : []),
    ],
  };
}

/** CDF cannot sample, and its own order is far from random, so every id is listed. */
async function listIds({ call }: Candidate, filter: Filter): Promise<NodeId[]> {
  const ids: NodeId[] = [];
  for await (const { nodes } of new NodeReader(call.cdf()).pages({ filter, sources: [] })) {
    ids.push(...nodes.map(({ space, externalId }) => ({ space, externalId })));
  }
  return ids;
}

async function readLabelled(
  candidates: Candidates,
  witnesses: Witness[],
  ids: NodeId[],
  labels: ViewLabels,
  draw: Sampling,
): Promise<Sampled[]> {
  const nodeIn = await readThroughViews(candidates, ids);
  const nodes = ids.flatMap((id) => nodeIn(candidates[0].pipeline.plan.view, id) ?? []);
  await Promise.all(witnesses.map((witness) => witness.cover(nodes)));
  const texts = await Promise.all(
    candidates.map(async ({ call, pipeline: { plan } }) => {
      const stories = await plan.related.whole(
        call.cdf(),
        nodes.flatMap((id) => nodeIn(plan.view, id) ?? []),
      );
      return new Map(stories.map((story) => [nodeName(story), { story, inputs: storyText(plan, story).inputs }]));
    }),
  );
  return nodes.flatMap((id): Sampled[] => {
    const inputs = texts.map((byNode) => byNode.get(nodeName(id))?.inputs ?? []);
    const text = joinedText(inputs[0] ?? []);
    if (text === "") return [];
    const reader = labels.reader(
      (view) => nodeIn(view, id),
      (...label) =>
        candidates.map(({ pipeline: { plan } }, index) =>
          (witnesses[index] as Witness).authorOf(id, nodeIn(plan.targetView, id), ...label),
        ),
      (...label) => witnesses[0]?.decisionOn(texts[0]?.get(nodeName(id))?.story ?? id, ...label),
    );
    const own = labelsOf(labels.subjects, draw.labelling, reader);
    return Object.keys(own).length > 0 ? [{ id: nodeName(id), text, labels: own, inputs }] : [];
  });
}

async function readThroughViews(candidates: Candidates, ids: NodeId[]): Promise<NodeFinder> {
  const nodes = new Map<string, Map<string, Node>>();
  for (const view of candidates.flatMap(({ pipeline: { plan } }) => [plan.view, plan.targetView])) {
    if (!nodes.has(viewName(view))) nodes.set(viewName(view), await readNodes(candidates[0].call.cdf(), view, ids));
  }
  return (view, id) => nodes.get(viewName(view))?.get(nodeName(id));
}

function passedOverNotes(
  { passedOver: { own, corrected, unreadable }, decisions }: ViewLabels,
  gaveUp: boolean,
): string[] {
  return [
    own > 0 && `Values that the extractor wrote are not labels: ${own} passed over.`,
    corrected > 0 &&
      `People correct only what is wrong, so corrections teach and are not scored: ${corrected} passed over.`,
    decisions.chosen > 0 &&
      `${decisions.chosen} labels are decisions about held values. Those are the doubtful ones, so the score is on the low side.`,
    unreadable > 0 && `Labels that do not fit their property's type are not scored: ${unreadable} passed over.`,
    gaveUp && `The search ended after ${MOST_PASSED_OVER} records with no usable label. Narrow processing.filters.`,
  ].filter((note) => note !== false);
}

function nothingToScore({ pipeline }: Candidate, { subjects }: ViewLabels, notes: string[]): ExtractorError {
  const names = subjects.map(({ label }) => label).join(" or ");
  const cause = `No record of ${viewName(pipeline.plan.view)} has both a text and a label in ${names}.`;
  return new ExtractorError([cause, ...notes, "Name another property with --label, or give a labelled CSV."].join(" "));
}
