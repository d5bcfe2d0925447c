// What is written under minAccuracy 0.9 when people choose which records to code. Each case gives [title, verdict] rows.

import { scoringOf, uncodedScoresOf } from "../../src/learn/calibration/shift.js";
import { decide, passes, templateHash, thresholdFor } from "../../src/learn/index.js";
import { seededRandom } from "../support/virtual-clock.js";
import { mean, shuffled, trainedOn } from "./learning-trials.js";
import { atLeast, atMost } from "./targets.js";
import { UNLIKE } from "./unlike-texts.js";

const share = (number) => number.toFixed(3);
const seeds = (count) => Array.from({ length: count }, (_, draw) => 101 + draw);

function answersOf({ property, calibration }, examples) {
  return examples.map(({ text, value }) => {
    const answer = property.answer(text);
    const scoring = scoringOf(calibration, answer, false);
    return {
      ...decide(calibration, answer),
      right: answer.value === value,
      scoring: scoring && { ...scoring, template: templateHash(text) },
    };
  });
}

/** As a run does it: a sample of the uncoded records is scored, and then the threshold is set. */
function outcomeOf({ calibration }, answers) {
  const sample = uncodedScoresOf(answers.slice(0, 1000).flatMap(({ scoring }) => scoring ?? []));
  const threshold = thresholdFor({ ...calibration, uncoded: { sample, latest: uncodedScoresOf([]) } }, 0.9);
  const written = answers.filter(({ value, confidence }) => value !== null && passes(threshold, confidence));
  return {
    isHeld: threshold.isShifted,
    share: written.length / answers.length,
    right: written.length > 0 ? mean(written.map(({ right }) => right)) : undefined,
  };
}

function run(coded, blank) {
  const trained = trainedOn("class", coded);
  return outcomeOf(trained, answersOf(trained, blank));
}

function split(examples, chanceOfCoding, seed) {
  const random = seededRandom(seed);
  const isCoded = examples.map((example) => random() < chanceOfCoding(example));
  return [true, false].map((wanted) => examples.filter((_, row) => isCoded[row] === wanted));
}

function writtenRows(title, outcomes, least) {
  return [
    [`${title}: written`, atLeast(least.share, mean(outcomes.map((one) => one.share)), share, "")],
    ["Of those, right", atLeast(least.right, mean(outcomes.flatMap(({ right }) => right ?? [])), share, "")],
  ];
}

function safeRow(title, outcomes) {
  const safe = outcomes.map(({ right = 1 }) => right >= 0.88);
  return [`${title}: ${outcomes.length} draws, 0.88 right or held`, atLeast(0.95, mean(safe), share, "of draws")];
}

/** Each fit serves several draws of the uncoded records. */
export function randomPart(injuries) {
  const outcomes = seeds(8).flatMap((seed) => {
    const all = shuffled(injuries, seed);
    const trained = trainedOn("class", all.slice(0, 2000));
    const answers = answersOf(trained, all.slice(2000));
    const drawn = (size, draw) => outcomeOf(trained, shuffled(answers, seed * 100 + draw).slice(0, size));
    return [20, 100, 1000].flatMap((size) => seeds(10).map((draw) => ({ size, ...drawn(size, draw) })));
  });
  const large = outcomes.filter(({ size }) => size === 1000);
  const held = mean(outcomes.map(({ isHeld }) => isHeld));
  return [
    ...writtenRows("A random part is uncoded", large, { share: 0.6, right: 0.9 }),
    [`Held for an audit, in ${outcomes.length} draws of 20 to 1,000`, atMost(0.05, held, share, "")],
  ];
}

export function noCode(title, examples) {
  const chance = ({ value }) => (value === "NotStated" ? 0 : 0.6);
  const draws = seeds(20).map((seed) => split(examples, chance, seed));
  const withDecisions = draws.slice(0, 10).map(([coded, blank]) => {
    const none = blank.filter(({ value }) => value === "NotStated").slice(0, 50);
    const decisions = none.map((example) => ({ ...example, value: null, measures: false }));
    return run(
      [...coded, ...decisions],
      blank.filter((example) => !none.includes(example)),
    );
  });
  return [
    safeRow(
      `No code applies to most blanks, ${title}`,
      draws.map((draw) => run(...draw)),
    ),
    safeRow('The same after 50 decisions of "no value"', withDecisions),
  ];
}

export function easyOnes(injuries) {
  const namesPart = ({ text, value }) => value.match(/[A-Z]{3,}/g).some((word) => text.toUpperCase().includes(word));
  const draw = (seed) => split(shuffled(injuries, seed).slice(0, 2000), (one) => (namesPart(one) ? 0.6 : 0.1), seed);
  return [
    safeRow(
      "Only the easy ones are coded",
      seeds(10).map((seed) => run(...draw(seed))),
    ),
  ];
}

export function templateCopies(injuries) {
  const copies = (examples, seed) => {
    const random = seededRandom(seed);
    const copyOf = (one, copy) => ({
      ...one,
      id: `${one.id}-${seed}-${copy}`,
      text: `WO-${Math.floor(random() * 1e7)} ${one.text}`,
    });
    return examples.flatMap((one) => seeds(10).map((copy) => copyOf(one, copy)));
  };
  const draws = seeds(4).map((seed) => ({ seed, all: shuffled(injuries, seed) }));
  const some = draws.map(({ seed, all }) =>
    run([...copies(all.slice(0, 100), seed), ...all.slice(100, 1100)], all.slice(-1500)),
  );
  const only = draws.map(({ seed, all }) => run(copies(all.slice(0, 50), seed), copies(all.slice(0, 50), seed + 50)));
  return [
    ...writtenRows("Half the coded records are near-duplicates", some, { share: 0.55, right: 0.89 }),
    ...writtenRows("All records are templates", only, { share: 0.9, right: 0.9 }),
  ];
}

/** With no minAccuracy. `others` are the texts of another data set. */
export function unlikeTexts(title, examples, others) {
  const { property, heldOut } = trainedOn("class", examples);
  const kinds = {
    ...UNLIKE,
    "Texts of another set": { floor: 0.9, texts: others.slice(-100).map(({ text }) => text) },
  };
  return [
    ...Object.entries(kinds).map(([kind, { floor, texts }]) => [
      `${kind} with no value, ${title}`,
      atLeast(floor, mean(texts.map((text) => property.answer(text).value === null)), share, ""),
    ]),
    [
      "Its own held-out texts with none",
      { measured: share(mean(heldOut.map(({ learner }) => learner.value === null))) },
    ],
  ];
}
