import { lookUp } from "../../base/data.js";
import type { PromptExample } from "../../extract/values/types.js";
import { meansNoValue } from "./match.js";
import type { Labelled, Matching, Subject } from "./types.js";

/** What would make a score misleading. A warning counts records, and quotes none. */
export function labelWarnings(
  records: Labelled[],
  subjects: Subject[],
  examples: PromptExample[],
  matching: Matching,
): string[] {
  return [...subjects.flatMap((subject) => strayLabels(records, subject, matching)), ...leaks(records, examples)];
}

function strayLabels(records: Labelled[], { name, choices }: Subject, matching: Matching): string[] {
  const strays = records.filter(({ labels }) =>
    lookUp(labels, name)?.some((item) => choices?.every((choice) => choice !== item) && !meansNoValue(item, matching)),
  );
  if (strays.length === 0) return [];
  return [
    `${name}: the label is not an allowed value in ${strays.length} of the records (the first is ${strays[0]?.id}), ` +
      "so the model cannot get it right. Add it to allowedValues, or name it in --none.",
  ];
}

function leaks(records: Labelled[], examples: PromptExample[]): string[] {
  const plain = (text: string): string => text.toLowerCase().replace(/\s+/g, " ").trim();
  const shown = new Set(
    examples.map(({ text }) => plain(typeof text === "string" ? text : Object.values(text).join(" "))),
  );
  const leaked = records.filter(({ text }) => shown.has(plain(text)));
  if (leaked.length === 0) return [];
  return [
    `prompt.examples gives away the answer to ${leaked.length} of the records (the first is ${leaked[0]?.id}), ` +
      "which flatters the score. Take the examples from other records.",
  ];
}
