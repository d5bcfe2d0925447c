// An audit is a random sample of the records that the config chose when it was drawn. A population is stored as a
// signature of the view and the filters, followed by the spaces, or by none for all.
import { signatureOf } from "../../base/data.js";
import type { NodeReview } from "../../extract/merge/review.js";
import { filtersBesides } from "../../extract/plan/filters.js";
import type { Pipeline } from "../../run/pipeline.js";

/** Filters on labels and on what the extractor writes only pick the records that are yet to be filled. */
export function populationOf({ config, plan }: Pipeline): string {
  const { view, extraction, processing } = config;
  const own = plan.rules.flatMap(({ target, learning }) => [target, learning?.from.name, learning?.confidenceProperty]);
  const marks = [extraction.aiTimestampProperty, extraction.provenanceProperty];
  const filters = filtersBesides(processing.filters, [...own, ...marks]).map((filter) => signatureOf(filter));
  const spaces = [...new Set(processing.spaces)].sort();
  return [signatureOf([view.space, view.externalId, filters.sort()]), ...spaces].join(" ");
}

export function hasSpace(population: string, space: string): boolean {
  const [, ...spaces] = population.split(" ");
  return spaces.length === 0 || spaces.includes(space);
}

/** Whether every record of `part` is one of `whole`. */
export function isWithin(part: string, whole: string): boolean {
  const [[signature, ...spaces], [other, ...others]] = [part.split(" "), whole.split(" ")];
  const hasAllSpaces = others.length === 0 || (spaces.length > 0 && spaces.every((space) => others.includes(space)));
  return signature === other && hasAllSpaces;
}

/**
 * The written decisions, as they count today. Those of an audit of other records stand and train, and are no sample.
 * An audit of more spaces is still a random sample if it drew nothing from the others, as when spaces are first named.
 */
export function decisionsFor(pipeline: Pipeline, reviews: NodeReview[]): NodeReview[] {
  const present = populationOf(pipeline);
  const written = reviews.filter(({ is_written }) => is_written);
  const isOfOthers = ({ population, instance_space }: NodeReview): boolean =>
    (population !== undefined && !isWithin(present, population)) || !hasSpace(present, instance_space);
  const lapsed = new Set(written.filter((one) => one.audit && isOfOthers(one)).map(({ audit }) => audit));
  return written.map((one) => (lapsed.has(one.audit) ? { ...one, audit: undefined, other_audit: one.audit } : one));
}
