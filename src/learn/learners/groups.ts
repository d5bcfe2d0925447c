import { signatureOf } from "../../base/data.js";
import type { Likeness } from "./likeness.js";
import { inHashOrder } from "./random.js";
import { type StoredAnswer, type StoredGroup, usableLabels } from "./stored.js";
import { templateHash, textKey } from "./text.js";
import type { Example, LearnerAnswer, TrainingSet, Value } from "./types.js";
import { groupBy, votesOf } from "./values.js";

/** The examples that share a text. `value` is their commonest label, and is absent where all are unfit. */
export type Group = Omit<StoredGroup, "text"> & { key: string; hash: string; text: string; value?: Value };
export type Labelled = Group & { value: Value };

export const isLabelled = (group: Group): group is Labelled => group.value !== undefined;

/** `known` has, by hash, the texts whose templates need not be worked out again. */
export function groupsOf({ shape, examples: given }: TrainingSet, known?: Map<string, StoredGroup>): Group[] {
  const all = inHashOrder(given, ({ id }) => id).filter(
    ({ text, measures, isUnfit }) => text.trim() !== "" && (measures || !isUnfit),
  );
  return inHashOrder([...groupBy(all, ({ text }) => textKey(text))], ([key]) => key).map(([key, alike]) => {
    const examples = alike.map(({ id, value, measures, isUnfit }): Group["examples"][number] =>
      isUnfit ? [id, null, 1, true] : [id, value, measures ? 1 : 0],
    );
    const [commonest] = votesOf(shape, usableLabels({ examples }));
    const { text } = alike[0] as Example;
    const hash = signatureOf(key);
    return {
      key,
      hash,
      text,
      template: known?.get(hash)?.template ?? templateHash(text),
      examples,
      value: commonest?.value,
    };
  });
}

/** Where a template's texts all have one label, their digits say nothing, and the copies would outweigh other texts. */
export function withoutCopies(groups: Labelled[]): Labelled[] {
  return [...groupBy(groups, ({ template }) => template).values()].flatMap((alike) =>
    alike.length > 1 &&
    votesOf(
      "text",
      alike.map(({ value }) => value),
    ).length === 1
      ? alike.slice(0, 1)
      : alike,
  );
}

/** `answer` is that of a learner that was not trained on the text, though the index has it and `copies` in all like it. */
export function heldOutAnswer({ text }: Group, answer: LearnerAnswer, likeness: Likeness, copies = 1): StoredAnswer {
  const { value, score } = likeness.judge(text, answer, copies);
  return [value, Number(score.toPrecision(5))];
}

/** Each has its place in `hashes` for its text. */
export function storedGroups(groups: Group[], hashes: string[]): StoredGroup[] {
  const rows = new Map(hashes.map((hash, row) => [hash, row]));
  return groups.map(({ hash, examples, template, unseen, matched, isAdded }) => {
    return { text: rows.get(hash) as number, examples, template, unseen, matched, isAdded };
  });
}
