import type { Json } from "../base/json.js";
import { isFreeText, type ReviewSource, type StoredDecision } from "../dataset/review.js";
import { itemsOf } from "../extract/merge/compare.js";
import { votesOf } from "../learn/learners/values.js";
import type { EditedProperty } from "./values.js";

/** The properties as a person edits them. Free text has classes where training found that its labels repeat. */
export async function editedProperties(source: ReviewSource, decisions: StoredDecision[]): Promise<EditedProperty[]> {
  const free = source.properties.filter(isFreeText);
  const trained = free.length > 0 ? await source.trained?.trainedModel() : undefined;
  return source.properties.map((reviewed) => {
    const { name } = reviewed.rule;
    const edited = { ...reviewed, conventions: source.guidance };
    const model = trained?.properties.get(name);
    if (!free.includes(reviewed) || !model?.method?.startsWith("class")) return edited;
    const coded = model.heldOut().flatMap(({ label, isUnfit }) => (isUnfit ? [] : itemsOf(label as Json)));
    const decided = decisions.flatMap((one) => (one.property === name && !one.taken_back ? itemsOf(one.value) : []));
    return {
      ...edited,
      conventions: { ...source.guidance, isLabel: true },
      classes: votesOf("text", [...coded, ...decided]).map(({ value }) => ({ value: String(value) })),
    };
  });
}
