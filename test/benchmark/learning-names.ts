// What the names of the classes add to a few labels, and to none.
import { classNamesOf } from "../../src/learn/labels/names.js";
import { mean, shuffled, trainedOn } from "./learning-trials.js";
import { atLeast } from "./targets.js";

const share = (number) => number.toFixed(3);

/** As from `allowedValues`. */
export function namesIn(examples, meanings = {}) {
  const values = [...new Set(examples.map(({ value }) => value))].sort();
  const choices = values.map((value) => ({ value, meaning: meanings[value] ?? undefined }));
  return classNamesOf({ type: { type: "text" }, choices });
}

/** Each draw trains on `labels` records, and scores up to 1,000 others. */
function drawsOf(examples, labels) {
  return Array.from({ length: labels > 50 ? 10 : 40 }, (_, seed) => {
    const all = shuffled(examples, 7000 + seed);
    return { training: all.slice(0, labels), unseen: all.slice(labels, labels + 1000) };
  });
}

/** `floors` has the least share right for each number of labels. No value counts as wrong. */
export function withNames(title, examples, floors, meanings) {
  return Object.entries(floors).flatMap(([labels, floor]) => {
    const answers = drawsOf(examples, Number(labels)).flatMap(({ training, unseen }) => {
      const { property } = trainedOn("class", training, namesIn(examples, meanings));
      return unseen.map(({ text, value }) => [property.answer(text).value, value]);
    });
    const right = mean(answers.map(([answer, label]) => answer === label));
    return [
      [`${title}, ${labels} labels and the names`, atLeast(floor, right, share, "right")],
      ["Of those records, with no value", { measured: share(mean(answers.map(([answer]) => answer === null))) }],
    ];
  });
}
